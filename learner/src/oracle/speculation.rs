//! Answering queries before they are asked.
//!
//! Most queries depend on the answer before, so all workers but one would idle. The learner guesses
//! what it will ask next, and the answers wait here. No wrapper further out sees one until it is
//! really asked for, so the grammar is the same with any number of workers.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::sentinel::{Health, Sentinel};
use super::{Answer, Oracle, Stop, Verdict, answers};

/// An oracle that answers sooner is faster than guessing.
const SLOW: Duration = Duration::from_millis(1);
/// So many rounds in a row must be that slow, since a busy machine delays some.
const SLOW_ROUNDS: usize = 16;
/// Hardly any guess is right after more than this many others.
const MOST_WORKERS: usize = 32;

/// How much an oracle can do at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// The inputs that it answers in one round.
    pub workers: usize,
    /// The time that a round takes.
    pub latency: Duration,
}

/// Answers queries ahead of time.
pub trait Speculator {
    /// How much it can do at once.
    fn capacity(&self) -> Capacity;

    /// Gets the answers about `inputs` ready, for [`Oracle::peek`] and for a later query.
    fn speculate(&mut self, inputs: &[&str]) -> Result<(), Stop>;
}

/// An oracle with several workers, such as a [`Pool`](super::Pool), as a [`Speculator`].
#[derive(Debug)]
pub struct Speculative<O> {
    oracle: O,
    jobs: NonZeroUsize,
    /// The answers that have not been asked for yet.
    ready: FxHashMap<Box<str>, Answer>,
    /// Whether they have the oracle's output, as the last query wanted.
    with_output: bool,
    latency: Duration,
    slow_rounds: usize,
    /// Watches the answers as they come, for an outage may be over when they are asked for.
    sentinel: Sentinel,
}

impl<O: Oracle> Speculative<O> {
    /// Wraps an `oracle` that answers `jobs` inputs at once.
    pub fn new(oracle: O, jobs: NonZeroUsize) -> Self {
        let (ready, with_output, latency, slow_rounds) = Default::default();
        let sentinel = Sentinel::patient();
        Speculative { oracle, jobs, ready, with_output, latency, slow_rounds, sentinel }
    }

    fn run(&mut self, inputs: &[&str]) -> Result<Vec<Answer>, Stop> {
        let start = Instant::now();
        let answers = answers(&mut self.oracle, inputs, self.with_output)?;
        let rounds = inputs.len().div_ceil(self.jobs.get());
        if let Some(latency) = start.elapsed().checked_div(rounds as u32) {
            self.latency = (self.latency * 7 + latency) / 8;
            self.slow_rounds = if latency < SLOW { 0 } else { self.slow_rounds + rounds };
        }
        Ok(answers)
    }

    /// An answer that is ready serves once, so that a query that is repeated does reach the oracle.
    fn answers(&mut self, inputs: &[&str], with_output: bool) -> Result<Vec<Answer>, Stop> {
        if std::mem::replace(&mut self.with_output, with_output) != with_output {
            self.ready.clear();
        }
        let ready = Vec::from_iter(inputs.iter().map(|&input| self.ready.remove(input)));
        let open = inputs.iter().zip(&ready).filter(|it| it.1.is_none()).map(|it| *it.0);
        let open = Vec::from_iter(open);
        let fresh = self.run(&open)?;
        open.iter().zip(&fresh).for_each(|(input, it)| self.sentinel.trust(input, it.verdict));
        let mut fresh = fresh.into_iter();
        Ok(ready.into_iter().filter_map(|it| it.or_else(|| fresh.next())).collect())
    }
}

impl<O: Oracle> Oracle for Speculative<O> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        if inputs.is_empty() {
            return self.oracle.ask(inputs);
        }
        Ok(self.answers(inputs, false)?.into_iter().map(|it| it.verdict).collect())
    }

    fn ask_with_output(&mut self, inputs: &[&str]) -> Result<Vec<Answer>, Stop> {
        self.answers(inputs, true)
    }

    fn speculator(&mut self) -> Option<&mut dyn Speculator> {
        let pays =
            self.jobs.get() > 1 && self.slow_rounds >= SLOW_ROUNDS && self.sentinel.outages == 0;
        pays.then_some(self)
    }

    fn peek(&self, input: &str) -> Option<Answer> {
        self.ready.get(input).cloned()
    }
}

impl<O: Oracle> Speculator for Speculative<O> {
    fn capacity(&self) -> Capacity {
        Capacity { workers: self.jobs.get().min(MOST_WORKERS), latency: self.latency }
    }

    fn speculate(&mut self, mut inputs: &[&str]) -> Result<(), Stop> {
        while !inputs.is_empty() && self.sentinel.outages == 0 {
            let room = self.sentinel.room();
            let whole_rounds = if room < self.jobs.get() { room } else { room - room % self.jobs };
            let batch;
            (batch, inputs) = inputs.split_at(inputs.len().min(whole_rounds));
            for (&input, answer) in batch.iter().zip(self.run(batch)?) {
                self.sentinel.note(input, answer.verdict);
                self.ready.insert(input.into(), answer);
            }
            if self.sentinel.is_due()
                && let Health::Down(_) = self.sentinel.control(&mut self.oracle)?
            {
                self.ready.clear();
            }
        }
        Ok(())
    }
}
