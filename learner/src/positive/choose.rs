//! Chooses a minimal grammar among the minimum grammars of all shapes.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use ostend_grammar::decide::{ContextFree, Inclusion, Letter, RightUnique, Simple};

use super::minimum::Minimum;
use super::sample::Sample;
use super::search::{End, Search};
use super::system::System;
use super::{Class, Outcome};

/// How many grammars of equal cost are kept to be compared by inclusion.
const MAX_TIES: usize = 2_000;
/// The first search, each that changes a few letters, and each for a clash get one part in so many
/// of the budget.
const FIRST_SEARCH: usize = 256;
const LOCAL_SEARCH: usize = 16;
const SEARCH_FOR_CLASH: usize = 64;
/// About how many steps a minimum grammar takes for each prefix, and an inclusion for each rule.
const STEPS_PER_PREFIX: usize = 8;
const STEPS_PER_RULE: usize = 200;

/// Every shape that fits `words`, with its minimum grammar, unless listing them takes more than
/// `budget` steps.
pub fn minimum_grammars(
    words: &[Vec<Letter>],
    class: Class,
    budget: usize,
) -> Option<Vec<Minimum>> {
    let sample = Sample::new(words.iter().map(Vec::as_slice));
    let mut found = Vec::new();
    let Some(system) = System::new(&sample) else { return Some(found) };
    let end = Search::new(&system).run(&system.bounds, budget, &mut |shape| {
        found.extend(Minimum::new(&sample, shape, class));
        ControlFlow::Continue(sample.prefixes.len())
    });
    (end == End::Exhausted).then_some(found)
}

/// The paper's Figure 1, for one sample.
pub(super) fn choose(sample: &Sample<'_>, class: Class, budget: usize) -> Outcome {
    let Some(mut system) = System::new(sample) else { return Outcome::Excluded };
    system.skip_repeats(sample);
    let mut cheapest = Cheapest { sample, class, ties: Vec::new(), dropped: false };
    let mut search = Search::new(&system);

    // Short searches first: each learns which letters to branch on, and a bad start costs little.
    let mut end = End::CutShort;
    let mut slice = budget / FIRST_SEARCH + 1;
    while end == End::CutShort && search.work < budget {
        let allowed = if cheapest.ties.is_empty() { slice } else { budget };
        let allowed = allowed.min(budget - search.work);
        end = search.run(&system.bounds, allowed, &mut |shape| cheapest.offer(shape));
        slice += slice / 4;
    }
    if end == End::CutShort {
        descend(&system, &mut search, &mut cheapest, budget);
    }
    match (cheapest.smallest(budget), end) {
        (Some((grammar, true)), End::Exhausted) => Outcome::Minimal(grammar),
        (Some((grammar, _)), _) => Outcome::Consistent(grammar),
        (None, End::Exhausted) if cheapest.ties.is_empty() => Outcome::Excluded,
        (None, _) if cheapest.ties.is_empty() => Outcome::Undecided,
        (None, _) => Outcome::TooLong,
    }
}

/// Lowers the cost by changing one free letter at a time, or two where one does not help.
fn descend(system: &System, search: &mut Search<'_>, cheapest: &mut Cheapest<'_>, budget: usize) {
    let limit = search.work.saturating_add(budget);
    let free = &system.free;
    loop {
        let Some(best) = cheapest.ties.first().map(|best| best.cost) else { return };
        let singles = free.iter().map(|&a| [a, a]);
        let pairs = (0..free.len()).flat_map(|at| free[..at].iter().map(move |&b| [free[at], b]));
        for (tried, changed) in singles.chain(pairs).enumerate() {
            if search.work > limit || (tried >= free.len() && cheapest.ties[0].cost < best) {
                break;
            }
            let mut bounds = system.bounds.clone();
            for kept in free.iter().filter(|letter| !changed.contains(letter)) {
                let value = cheapest.ties[0].shape[kept.0];
                bounds[kept.0] = (value, value);
            }
            search.run(&bounds, budget / LOCAL_SEARCH, &mut |shape| cheapest.offer(shape));
        }
        if cheapest.ties[0].cost == best {
            return;
        }
    }
}

/// The minimum grammars of least cost so far.
struct Cheapest<'s> {
    sample: &'s Sample<'s>,
    class: Class,
    ties: Vec<Minimum>,
    /// Whether there were more ties than are kept.
    dropped: bool,
}

impl Cheapest<'_> {
    fn offer(&mut self, shape: &[i64]) -> ControlFlow<(), usize> {
        if let Some(new) = Minimum::new(self.sample, shape, self.class) {
            if self.ties.first().is_some_and(|best| new.cost < best.cost) {
                (self.ties, self.dropped) = (Vec::new(), false);
            }
            let as_cheap = self.ties.first().is_none_or(|best| best.cost == new.cost);
            if as_cheap && !self.dropped && self.ties.iter().all(|tie| tie.shape != shape) {
                self.dropped = self.ties.len() == MAX_TIES;
                self.ties.push(new);
            }
        }
        ControlFlow::Continue(STEPS_PER_PREFIX * self.sample.prefixes.len() + self.ties.len())
    }

    /// A tie whose language holds no other's, and whether that was shown against all of them.
    fn smallest(&mut self, mut budget: usize) -> Option<(Simple, bool)> {
        // Of incomparable languages, prefer the one that counts brackets to the one that does not.
        self.ties.sort_by_key(|tie| (Reverse(tie.height), tie.shape.clone()));
        let mut proved = !self.dropped;
        let mut best: Option<Simple> = None;
        for tie in &self.ties {
            let Ok(grammar) = tie.grammar() else {
                proved = false;
                continue;
            };
            let smaller = best.as_ref().map_or(Some(true), |best| {
                let rules: usize =
                    grammar.nonterminals().map(|head| grammar.rules(head).len()).sum();
                budget = budget.checked_sub(STEPS_PER_RULE * rules)?;
                Some(includes(best, &grammar)? && !best.is_equivalent_to(&grammar))
            });
            match smaller {
                Some(true) => best = Some(grammar),
                Some(false) => {}
                None => proved = false,
            }
        }
        best.map(|best| (best, proved))
    }
}

fn includes(outer: &Simple, inner: &Simple) -> Option<bool> {
    match RightUnique::new(outer)?.includes(&ContextFree::from(inner)) {
        Inclusion::TooLarge => None,
        answer => Some(answer == Inclusion::Included),
    }
}

/// A few of the words of `sample`, which no shape fits, that no shape fits either.
///
/// Each round finds by bisection the fewest short words that clash with those already kept, and
/// keeps the last of them.
pub(super) fn excluding_words<'w>(sample: &Sample<'w>, budget: usize) -> Vec<&'w [Letter]> {
    let excluded = |kept: &[&[Letter]], more: &[&[Letter]]| {
        let sample = Sample::new(kept.iter().chain(more).copied());
        let Some(system) = System::new(&sample) else { return true };
        let mut fits = |shape: &[i64]| match Minimum::new(&sample, shape, Class::RightUnique) {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(sample.prefixes.len()),
        };
        Search::new(&system).run(&system.bounds, budget / SEARCH_FOR_CLASH, &mut fits)
            == End::Exhausted
    };
    let mut kept = Vec::new();
    // `kept` and `rest` together are always known to be excluded.
    let mut rest = &sample.words[..];
    while !rest.is_empty() && !excluded(&kept, &[]) {
        let (mut too_few, mut enough) = (0, rest.len());
        while too_few + 1 < enough {
            let middle = (2 * too_few + 1).min(too_few.midpoint(enough));
            *if excluded(&kept, &rest[..middle]) { &mut enough } else { &mut too_few } = middle;
        }
        kept.push(rest[enough - 1]);
        rest = &rest[..enough - 1];
    }
    kept.reverse();
    kept
}
