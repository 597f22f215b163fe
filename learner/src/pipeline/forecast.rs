//! What a run usually has left to ask at each of its milestones.

use super::Run;
use crate::query::{Forecast, Rest};
use crate::structure::are_ample;

/// A point that each run passes once.
#[derive(Clone, Copy, Debug)]
pub(super) enum Milestone {
    /// Nothing but the examples has been asked about.
    Started,
    /// The tokens of the examples are known.
    Surveyed,
    /// The examples parse.
    Read,
    /// Parts are shared and audited.
    Shared,
    /// What no example shows has been looked for.
    Probed,
}

/// For each milestone and for the end, fitted to the languages of `benchmarks/learning`.
type Rests = [Rest; 6];

const AFTER_FILES: Rests = [
    Rest::new(45_000, 0),
    Rest::new(0, 220),
    Rest::new(15_000, 30),
    Rest::new(12_000, 20),
    Rest::new(2_000, 15),
    Rest::new(0, 3),
];

/// What the tokens of a small language have cost says little about its rules: PEP 440 has spent six
/// queries in seven by then, and GraphQL one in five.
fn after_few_examples(for_tokens: usize) -> Rests {
    [
        Rest::new(7_000, 0),
        Rest::new(3_000, 30),
        Rest::new(3_000, 500).ignoring(for_tokens),
        Rest::new(2_000, 350).ignoring(for_tokens),
        Rest::new(800, 70).ignoring(for_tokens),
        Rest::new(0, 3),
    ]
}

impl Run<'_, '_, '_> {
    /// Revises what reports of progress expect.
    pub(super) fn pass(&self, milestone: Milestone) {
        log::debug!("PASSED {milestone:?} after {} queries", self.queries.count());
        let rests = match are_ample(self.texts) {
            true => AFTER_FILES,
            false => after_few_examples(self.queries_for_tokens),
        };
        let [now, next] = [0, 1].map(|ahead| rests[milestone as usize + ahead]);
        let most = self.options.max_queries.unwrap_or(usize::MAX);
        self.queries.expect(Forecast::new(self.queries.count(), now, next, most));
    }
}
