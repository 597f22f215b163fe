//! Guesses the oracle's next answer, as a processor's branch predictor does.
//!
//! A text is likely to be refused if it has a short run of words that no accepted text has had, and
//! answers come in streaks. A counter for each such situation remembers how it has gone of late.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Purpose;

/// The lengths of the runs of words that are remembered.
const RUNS: [usize; 3] = [2, 3, 5];
/// Only so many words of a text are looked at.
const WORDS: usize = 100;
/// A counter goes no further from zero, so that a few answers turn it.
const SATURATION: i8 = 3;

/// The two latest answers.
pub(super) type History = [bool; 2];

/// What a guess goes by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Situation {
    purpose: usize,
    history: History,
    /// The length of the shortest run of words that is new.
    novelty: Option<usize>,
}

#[derive(Default)]
pub(super) struct Predictor {
    accepted_runs: FxHashSet<u64>,
    counters: FxHashMap<Situation, i8>,
}

impl Predictor {
    pub fn situation(&self, text: &str, purpose: Purpose, history: History) -> Situation {
        let words = words(text);
        let is_new = |run: &[&str]| !self.accepted_runs.contains(&FxBuildHasher.hash_one(run));
        let novelty = RUNS.into_iter().find(|&length| words.windows(length).any(is_new));
        Situation { purpose: purpose as usize, history, novelty }
    }

    pub fn guess(&self, situation: Situation) -> bool {
        self.counters.get(&situation).map_or(situation.novelty.is_none(), |&it| it >= 0)
    }

    pub fn learn(&mut self, text: &str, situation: Situation, is_accepted: bool) {
        let counter = self.counters.entry(situation).or_default();
        *counter = (*counter + if is_accepted { 1 } else { -1 }).clamp(-SATURATION, SATURATION - 1);
        if is_accepted {
            let words = words(text);
            let runs = RUNS.into_iter().flat_map(|length| words.windows(length));
            self.accepted_runs.extend(runs.map(|it| FxBuildHasher.hash_one(it)));
        }
    }
}

/// The words and marks of a text, between two empty ones. All numbers count as one, and so do the
/// learner's made-up names.
fn words(text: &str) -> Vec<&str> {
    let mut rest = text;
    let words = std::iter::from_fn(|| {
        rest = rest.trim_start_matches(' ');
        let first = rest.chars().next()?;
        let length = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(length.max(first.len_utf8()));
        Some(match first {
            'q' => "q",
            '0'..='9' => "1",
            _ => word,
        })
    });
    [""].into_iter().chain(words.take(WORDS)).chain([""]).collect()
}
