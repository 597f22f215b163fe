//! The core of values, which ample examples show before any counterexample does.
//!
//! The examples give places for a number or a string, and phrases that stand in such places. The
//! oracle says which place takes which phrase, and the core is what the wide places agree on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::nonterminal::{Core, Nonterminal, Site};
use super::{Phrase, Structure};
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::tuning;

/// Whether the examples have proved too much to learn without cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Unproven,
    Proven,
}

/// A place for a value, and which of the phrases that were tried it takes.
struct Column {
    site: Site,
    taken: BTreeSet<Phrase>,
}

/// The phrases that all `columns` take.
fn common(columns: &[Column]) -> BTreeSet<Phrase> {
    let sets = columns.iter().map(|it| it.taken.clone());
    sets.reduce(|a, b| &a & &b).unwrap_or_default()
}

impl Structure<'_, '_> {
    /// Adds a nonterminal for what may stand in most places of a string or a number, if that nests.
    pub(super) fn find_value_core(&mut self, need: Need) -> Asked {
        let plain =
            Vec::from_iter(self.corpus.values.iter().copied().skip(1).take(tuning::VALUES_PLACED));
        let mut places: BTreeMap<[Symbol; 2], Vec<(&Phrase, usize)>> = BTreeMap::new();
        for sentence in self.corpus.sentences.iter() {
            for (at, three) in sentence.windows(3).enumerate().filter(|it| plain.contains(&it.1[1]))
            {
                places.entry([three[0], three[2]]).or_default().push((sentence, at + 1));
            }
        }
        let mut places = Vec::from_iter(places);
        places.sort_by_key(|it| Reverse(it.1.len()));
        let (mut sites, mut phrases) = (Vec::new(), Vec::new());
        for ([before, after], occurrences) in places.into_iter().take(tuning::PLACES_OF_VALUES) {
            // An example that needs its line breaks is no sentence without them.
            if let Some((sentence, at)) =
                occurrences.into_iter().find_ok(|it| self.is_valid(it.0))?
            {
                sites.extend(self.short_site(sentence, at)?);
            }
            phrases
                .extend(self.corpus.between(before, after).into_iter().take(tuning::WITNESSES / 2));
        }
        let Some(&value) = plain.first() else { return Ok(()) };
        let neighbours =
            sites.iter().flat_map(|it| it.left.last().into_iter().chain(it.right.first()));
        let joined = |&it: &Symbol| vec![value, it, value];
        phrases
            .extend(neighbours.filter(|&&it| self.corpus.brackets.depth(&[it]) == 0).map(joined));
        phrases
            .extend(self.corpus.values.iter().take(tuning::VALUES_PLACED + 1).map(|&it| vec![it]));
        let phrases = BTreeSet::from_iter(phrases);
        // The examples may have numbers only in lists, whose separator would pass for an operator.
        // After a soft keyword, a group would pass for the arguments of a call.
        let outer = sites.iter().min_by_key(|Site { left, right }| {
            let is_called = left.last().is_some_and(|&it| self.is_keyword(it));
            (self.corpus.brackets.depth(left) == 0, is_called, left.len() + right.len())
        });
        let grouped = self.corpus.brackets.pairs().filter_map(|[opener, closer]| {
            let Site { left, right } = outer?;
            Some(Site {
                left: [&left[..], &[opener]].concat(),
                right: [&[closer], &right[..]].concat(),
            })
        });
        sites.extend(grouped.filter_ok(|it| self.is_valid(&it.with(&[value])))?);
        let mut columns = Vec::new();
        for site in sites {
            let taken = self.fitting(&site, phrases.clone())?;
            // The arguments of a macro may be any tokens, and so say nothing about values.
            if !self.is_order_free(&taken, |it| self.is_valid(&site.with(it)))? {
                columns.push(Column { site, taken: taken.into_iter().collect() });
            }
        }
        // The widest few are lists of pairs, beside which a place for one value would seem narrow.
        let mut widths = Vec::from_iter(columns.iter().map(|it| Reverse(it.taken.len())));
        widths.sort();
        let wide = widths.get(widths.len() / 4).map_or(0, |it| it.0);
        columns.retain(|it| 2 * it.taken.len() > wide);
        // The number in `a . 1` stands where no string may.
        let takers =
            |phrase: &Phrase| columns.iter().filter(|it| it.taken.contains(phrase)).count();
        let mut usual = phrases.clone();
        usual.retain(|it| it.len() == 1 && 4 * takers(it) >= 3 * columns.len());
        columns.retain(|it| it.taken.is_superset(&usual));
        // Beside an operator, less may stand than in a place for a whole value.
        let operands = common(&columns);
        let count = columns.len();
        columns.retain(|Column { site, .. }| {
            !site
                .left
                .last()
                .into_iter()
                .chain(site.right.first())
                .any(|it| operands.contains(&joined(it)))
        });
        let held = common(&columns);
        let nests = |it: &&Phrase| it.iter().any(|&it| self.corpus.brackets.encloses(it));
        log::debug!("CORE of {} phrases, at {} of {count} places", held.len(), columns.len());
        let nested = held.iter().filter(nests).count();
        self.may_have_cores = columns.len() >= tuning::FEWEST_WITNESSES && nested > 0;
        if !self.may_have_cores || nested < tuning::FEWEST_WITNESSES && need == Need::Unproven {
            return Ok(());
        }
        // A second context with other neighbours keeps out what only the first one takes.
        let (mut contexts, mut left) = (Vec::<Site>::new(), phrases);
        for _ in 0..tuning::CONTEXTS_OF_CORE {
            let rank = |Column { site, taken }: &&Column| {
                let is_alike = |it: &Site| {
                    it.left.last() == site.left.last() || it.right.first() == site.right.first()
                };
                let is_enclosed =
                    site.left.last().is_some_and(|&it| self.corpus.brackets.encloses(it));
                (
                    contexts.iter().any(is_alike),
                    (taken & &left).len(),
                    !is_enclosed,
                    site.left.len() + site.right.len(),
                )
            };
            let Some(best) = columns.iter().min_by_key(rank) else { break };
            left = &left & &best.taken;
            contexts.push(best.site.clone());
        }
        let core = Nonterminal { contexts, core: Some(Core::Value), ..Nonterminal::default() };
        self.add_core(core, held.into_iter().collect()).map(drop)
    }
}
