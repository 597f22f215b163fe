//! Marks that no given sentence holds.
//!
//! Most are learned in a few moves, as an operator or an escape is. One that opens a second language,
//! which is then learned over again at each place where it may stand, would use up the queries that
//! the first one needs. It is left out, and reported if a test finds it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Flow, Interrupt, Kind, Learner};
use crate::network::Symbol;

/// A stranger may lead to this many states.
const STATES_PER_STRANGER: usize = 20;

#[derive(Default)]
pub(super) struct Strangers {
    familiar: BTreeSet<Symbol>,
    banned: BTreeSet<Symbol>,
    /// The size of the network when its states were last counted.
    counted_at: usize,
}

impl Strangers {
    pub fn note(&mut self, given: &[Symbol]) {
        self.familiar.extend(given);
    }

    /// Whether the sentence holds a mark that has proved too costly.
    pub fn bans(&self, sentence: &[Symbol]) -> bool {
        sentence.iter().any(|symbol| self.banned.contains(symbol))
    }
}

impl Learner<'_> {
    /// Bans a stranger if too much of the network lies behind it.
    pub(super) fn ban_costly_stranger(&mut self) -> Flow {
        let Strangers { familiar, banned, counted_at } = &mut self.strangers;
        if std::mem::replace(counted_at, self.hypothesis.size()) == self.hypothesis.size() {
            return Ok(());
        }
        let is_stranger = |symbol: &&Symbol| {
            self.language.kind(**symbol) == Kind::Mark
                && !familiar.contains(symbol)
                && !banned.contains(symbol)
        };
        let mut counts = BTreeMap::<Symbol, usize>::new();
        for place in self.hypothesis.network.reachable() {
            if let Some(&stranger) = self.hypothesis[place].access.iter().find(is_stranger) {
                *counts.entry(stranger).or_default() += 1;
            }
        }
        let costly = counts.into_iter().find(|&(_, count)| count > STATES_PER_STRANGER);
        let Some((costly, _)) = costly else { return Ok(()) };
        banned.insert(costly);
        self.lessons.retain(|(_, lesson)| !lesson.contains(&costly));
        Err(Interrupt::Rebuild)
    }
}
