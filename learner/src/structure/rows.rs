//! A way to make one sentence of many, so that one query can confirm them all.

use super::nonterminal::Site;
use super::{Phrase, START, Structure};
use crate::hypothesis::Symbol;
use crate::query::{Asked, Row, Search};
use crate::tuning;

impl Structure<'_, '_> {
    /// Looks in the hypothesis for a list that takes whole sentences as its items.
    pub fn find_row(&self) -> Asked {
        let stride = self.counterexamples.len().div_ceil(tuning::POOL).max(1);
        let counterexamples = Vec::from_iter(self.counterexamples.keys().step_by(stride).cloned());
        let texts = Vec::from_iter(counterexamples.iter().filter_map(|it| self.text(it)));
        let texts = Vec::from_iter(texts.iter().map(String::as_str));
        if self.queries.adopt_row(Row::of_lines(), &texts, &[])? || self.lexicon.lines.is_some() {
            return Ok(());
        }
        let marks = self.lexicon.ids().filter(|&id| self.lexicon[id].is_literal());
        let marks = Vec::from_iter(marks.map(Symbol::Token));
        let mut glues = vec![Phrase::new()];
        glues.extend(marks.iter().map(|&it| vec![it]));
        // Without trivia, the blanks around a mark are tokens too.
        let blank = marks.iter().find(|&&it| self.text(&[it]).is_some_and(|it| it == " "));
        glues.extend(blank.into_iter().flat_map(|&b| marks.iter().map(move |&it| vec![b, it, b])));
        let strict = self.live().into_iter().filter(|&id| !self[id].is_bag);
        let mut sites = Vec::from_iter(strict.map(|id| &self[id].contexts[0]));
        sites.sort_by_key(|it| (it.left.is_empty(), it.left.len() + it.right.len()));
        // A sentence in a bracket of its own can make up for no fault of its neighbour.
        let apart = sites.iter().flat_map(|&site| {
            glues.iter().map(move |it| (site, [&site.right[..], it, &site.left].concat()))
        });
        let together =
            sites.iter().flat_map(|&site| glues.iter().map(move |it| (site, it.clone())));
        let twice = [&counterexamples[..], &counterexamples].concat();
        let ways = apart.chain(together);
        let ways =
            ways.filter(|(site, glue)| self.derives(START, &site.with(&twice.join(&glue[..]))));
        // A bracket that the oracle only skips would take anything.
        let broken = counterexamples.iter().filter_map(|it| {
            let at =
                (0..it.len()).rev().find(|&at| self.corpus.brackets.depth(&it[at..=at]) == 0)?;
            Some([&it[..=at], &it[at..]].concat()).filter(|it| !self.derives(START, it))
        });
        let broken =
            Vec::from_iter(broken.filter_map(|it| self.text(&it)).take(tuning::ROWS_TRIED));
        let broken =
            broken.iter().map(String::as_str).filter_ok(|it| Ok(!self.queries.accepts(it)?))?;
        ways.take(tuning::ROWS_TRIED)
            .any_ok(|(site, glue)| {
                let mut rows = ["\n", " ", ""].iter().map(|blank| self.row(site, glue, blank));
                rows.by_ref().any_ok(|row| self.queries.adopt_row(row.clone(), &texts, &broken))
            })
            .map(drop)
    }

    fn row(&self, site: &Site, glue: &[Symbol], blank: &str) -> Row {
        let text = |part: &[Symbol]| self.lexicon.render(&self.words(part));
        Row {
            before: text(&site.left) + blank,
            between: [blank, &text(glue), blank].concat(),
            after: [blank, &text(&site.right)].concat(),
        }
    }
}
