//! Line breaks that stand for a mark, as they may for `;`. The rules are learned with the mark alone.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ostend_grammar::{RuleId, TokenId};

use super::nonterminal::Site;
use super::parser::Input;
use super::piece::Piece;
use super::{Phrase, START, Structure};
use crate::dfa::State;
use crate::hypothesis::Symbol;
use crate::lexer::lexicon::Lexeme;
use crate::query::Asked;
use crate::shrink::Cut;

impl Structure<'_, '_> {
    /// The sentences of `texts` with the mark where a line break stands for it, if it always does. The
    /// oracle is asked once for each two tokens that a break parts.
    pub(super) fn marked_sentences(&mut self, texts: &[&str]) -> Asked<Option<Vec<Phrase>>> {
        let Some((mark, true)) = self.lexicon.implied_mark() else { return Ok(None) };
        let spelled = self.lexicon[mark].witness.text(0);
        let cut = Vec::from_iter(
            texts.iter().filter_map(|&text| Some((text, self.lexicon.lexemes(text)?))),
        );
        // For each two, whether the mark may stand between them, and whether a blank may.
        let mut pairs: BTreeMap<[Option<TokenId>; 2], [bool; 2]> = BTreeMap::new();
        let sides = |text: &str, lexemes: &[Lexeme], at: usize| {
            let (left, right) = (&lexemes[at], lexemes.get(at + 1));
            let gap = left.span.end..right.map_or(text.len(), |it| it.span.start);
            let is_broken =
                right.is_none() || self.lexicon.line_break(&text[gap.clone()]).is_some();
            is_broken.then(|| ([Some(left), right].map(|it| Some(it?.readings.first())), gap))
        };
        for (text, lexemes) in &cut {
            for (pair, gap) in (0..lexemes.len()).filter_map(|at| sides(text, lexemes, at)) {
                if let Entry::Vacant(entry) = pairs.entry(pair) {
                    let takes = |it: &str| {
                        self.queries
                            .accepts(&[&text[..gap.start], it, " ", &text[gap.end..]].concat())
                    };
                    let takes_mark = takes(&spelled)?;
                    entry.insert([takes_mark, !takes_mark || takes("")?]);
                }
            }
        }
        let lasts = BTreeSet::from_iter(pairs.iter().filter(|it| !it.1[1]).map(|it| it.0[0]));
        let unmarked = pairs.iter().filter(|it| !it.1[0] && !lasts.contains(&it.0[0]));
        self.corpus.continued = unmarked.filter_map(|it| it.0[0]).collect();
        let marked = cut.iter().map(|(text, lexemes)| {
            let symbols = lexemes.iter().enumerate().flat_map(|(at, it)| {
                let pair = sides(text, lexemes, at).map(|it| it.0);
                let is_end = pair.is_some_and(|it| pairs[&it][0] && lasts.contains(&it[0]));
                [it.readings.first()].into_iter().chain(is_end.then_some(mark))
            });
            symbols.map(Symbol::Token).collect()
        });
        Ok(Some(marked.collect()))
    }

    /// The pieces with the mark wherever the parser takes a line break for it. From its first
    /// error on they keep their line breaks.
    pub(super) fn with_implied<'t>(&self, pieces: &[Piece<'t>]) -> Vec<Piece<'t>> {
        let implied = self.lexicon.implied_mark();
        let Some((mark, is_eager)) = implied else { return pieces.to_vec() };
        let mark = self.made_up(&[Symbol::Token(mark)])[0];
        let (mut chart, mut all) = (self.parser.start(START), Vec::<Piece>::new());
        for (at, &piece) in pieces.iter().enumerate() {
            let mut read = |it: &Piece| chart.read(Input::Lexeme(it.readings));
            let is_end = |it: &Piece| !self.corpus.continued.contains(&it.readings.first());
            let is_broken = all.last().is_some_and(|it| it.ends_line && is_end(it));
            let may_imply = is_broken || self.is_closer(&piece);
            let mut is_implied = is_broken && is_eager && read(&mark);
            let mut is_read = read(&piece);
            if !is_read && may_imply && !is_implied {
                is_implied = read(&mark);
                is_read = is_implied && read(&piece);
            }
            if !is_read {
                all.extend(&pieces[at..]);
                return all;
            }
            all.last_mut().into_iter().for_each(|it| it.ends_line = false);
            all.extend(is_implied.then_some(mark).into_iter().chain([piece]));
        }
        all.last_mut().into_iter().for_each(|it| it.ends_line = false);
        let is_implied = !chart.accepts() && chart.read(Input::Lexeme(mark.readings));
        all.extend((is_implied && chart.accepts()).then_some(mark));
        all
    }

    /// The cut, changed to leave the line break or the mark that ends what it removes.
    pub(super) fn keeping_end<'t>(
        &self,
        pieces: &[Piece<'t>],
        mut cut: Cut<Piece<'t>>,
    ) -> Cut<Piece<'t>> {
        let Some((mark, _)) = self.lexicon.implied_mark() else { return cut };
        let is_end = |it: &Piece| it.ends_line || it.readings.first() == mark;
        let Range { start, end } = cut.removed;
        let kept = cut.inserted.last().or(pieces[..start].last());
        if pieces[start..end].last().is_some_and(is_end) && kept.is_some_and(|it| !is_end(it)) {
            if cut.inserted.is_empty() {
                cut.removed.start -= 1;
                cut.inserted.push(pieces[start - 1]);
            }
            cut.inserted.last_mut().into_iter().for_each(|it| it.ends_line = true);
        }
        cut
    }

    /// The pieces of an accepted text without line breaks: with the mark for those that it needs,
    /// and after the last item of each list.
    pub(super) fn without_breaks<'t>(&self, pieces: &[Piece<'t>]) -> Asked<Vec<Piece<'t>>> {
        let mut pieces = self.with_implied(pieces);
        let Some((mark, _)) = self.lexicon.implied_mark() else { return Ok(pieces) };
        for at in (0..pieces.len()).rev() {
            let is_broken = std::mem::take(&mut pieces[at].ends_line);
            let id = pieces[at].readings.first();
            let is_open = id != mark && !self.corpus.brackets.encloses(Symbol::Token(id));
            let is_last = is_open && pieces.get(at + 1).is_none_or(|it| self.is_closer(it));
            let marked =
                [&pieces[..=at], &self.made_up(&[Symbol::Token(mark)]), &pieces[at + 1..]].concat();
            if is_last && self.is_lacking(&marked)? || is_broken && !self.is_lacking(&pieces)? {
                pieces = marked;
            }
        }
        Ok(pieces)
    }

    /// Whether a piece closes a bracket that some example has the mark before.
    fn is_closer(&self, piece: &Piece) -> bool {
        let (closer, mark) = (Symbol::Token(piece.readings.first()), self.lexicon.implied_mark());
        self.corpus.brackets.depth(&[closer]) < 0
            && self.corpus.are_neighbours(mark.map(|it| Symbol::Token(it.0)), Some(closer))
    }

    /// Whether a nonterminal is a list whose last item the oracle takes without the mark. Counterexamples
    /// have the mark there too, so that no item is learned twice.
    pub(super) fn needs_last_mark(&self, id: RuleId) -> bool {
        self.lexicon.implied_mark().is_some() && self[id].is_list && self.has_cores()
    }

    pub(super) fn may_end_item(&self, last: Symbol) -> bool {
        self.lexicon.implied_mark().is_some_and(|it| Symbol::Token(it.0) == last)
            || self.corpus.brackets.depth(&[last]) < 0
    }

    /// Whether a symbol closes a list whose last item may do without the mark, as `}` does.
    pub(super) fn ends_items(&self, closer: Symbol) -> bool {
        let mut texts = self.without_last_marks().into_iter();
        texts.any(|(it, text)| it == closer && self.queries.known(&text) != Some(false))
    }

    /// Each bracket that closes a list, with a text in which the last item lacks the mark.
    fn without_last_marks(&self) -> Vec<(Symbol, String)> {
        let Some((mark, _)) = self.lexicon.implied_mark() else { return Vec::new() };
        let text = |id: RuleId, state: &State<Symbol>, closer: Symbol, to: usize| {
            let (&last, head) = state.access.split_last()?;
            let list = &self[self.callee(last).filter(|&it| self[it].is_list)?];
            let mut items =
                list.witnesses.iter().filter_map(|it| it.strip_suffix(&[Symbol::Token(mark)]));
            let item = items.find(|it| !it.is_empty())?;
            let tail = self.fill(&self[id].dfa.ending_via(closer, to));
            let phrase = [&self.fill(head)[..], item, &tail].concat();
            Some(self.lexicon.render(&self.words(&self[id].contexts.first()?.with(&phrase))))
        };
        let mut texts = Vec::new();
        for id in self.live() {
            for state in &self[id].dfa.states {
                let closers =
                    state.edges.iter().filter(|it| self.corpus.brackets.depth(&[*it.0]) < 0);
                texts.extend(closers.filter_map(|(&it, &to)| Some((it, text(id, state, it, to)?))));
            }
        }
        texts
    }

    /// The texts that show whether a line break may stand for the mark after a state. There are none
    /// where the mark stands alone, as an empty statement does, or may end neither a phrase nor a bracket's inside.
    pub(super) fn with_break(&self, id: RuleId, state: usize) -> Option<Vec<String>> {
        let (states, end) = (&self[id].dfa.states, self.lexicon.lines.as_ref()?.end);
        let &target = states[state].edges.get(&Symbol::Token(self.lexicon.implied_mark()?.0))?;
        let text = |site: &Site| {
            let left = self.words(&[&site.left[..], &self.fill(&states[state].access)].concat());
            let right = self.words(&[&self.fill(&states[target].ending)[..], &site.right].concat());
            self.lexicon.render(&[left, vec![(end, None)], right].concat())
        };
        let is_closed =
            states[target].edges.keys().any(|&it| self.corpus.brackets.depth(&[it]) < 0);
        let is_end = state != 0
            && state != target
            && (states[target].accepting || is_closed)
            && self[id].restricted.is_none();
        is_end.then(|| self[id].contexts.iter().map(text).collect())
    }

    /// Asks at each edge of the mark whether a line break or a closing bracket may stand for it.
    pub fn try_breaks(&self) -> Asked {
        let states = self
            .live()
            .into_iter()
            .flat_map(|id| (0..self[id].dfa.states.len()).map(move |it| (id, it)));
        let broken = states.filter_map(|(id, it)| self.with_break(id, it)).flatten();
        let closed = self.without_last_marks().into_iter().map(|it| it.1);
        self.queries.prefetch(&Vec::from_iter(broken.chain(closed)))
    }
}
