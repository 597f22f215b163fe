//! Counting queries, and stopping.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::{Answer, Oracle, Speculator, Stop, Verdict};

/// When to stop asking. Clones share their interruption.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    max_queries: Option<usize>,
    deadline: Option<Instant>,
    interrupted: Arc<AtomicBool>,
}

impl Limits {
    /// Stops before query number `max_queries + 1`, and at the `deadline`.
    pub fn new(max_queries: Option<usize>, deadline: Option<Instant>) -> Self {
        Limits { max_queries, deadline, interrupted: Arc::default() }
    }

    /// Stops as soon as possible. Any thread may call this.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    /// Fails after an interruption or the deadline.
    pub fn check(&self) -> Result<(), Stop> {
        if self.interrupted.load(Ordering::Relaxed) {
            Err(Stop::Interrupted)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stop::Time)
        } else {
            Ok(())
        }
    }
}

/// An oracle that stops at its [`Limits`], and then stays stopped.
#[derive(Debug)]
pub struct Budget<O> {
    oracle: O,
    limits: Limits,
    asked: usize,
}

impl<O> Budget<O> {
    /// Wraps `oracle`.
    pub fn new(oracle: O, limits: Limits) -> Self {
        Budget { oracle, limits, asked: 0 }
    }

    fn spend(&mut self, inputs: &[&str]) -> Result<(), Stop> {
        self.limits.check()?;
        self.asked += inputs.len();
        if !inputs.is_empty() && self.limits.max_queries.is_some_and(|max| self.asked > max) {
            return Err(Stop::Queries);
        }
        Ok(())
    }
}

impl<O: Oracle> Oracle for Budget<O> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        self.spend(inputs)?;
        self.oracle.ask(inputs)
    }

    fn ask_with_output(&mut self, inputs: &[&str]) -> Result<Vec<Answer>, Stop> {
        self.spend(inputs)?;
        self.oracle.ask_with_output(inputs)
    }

    /// Whoever limits the queries wants none of them wasted on a wrong guess.
    fn speculator(&mut self) -> Option<&mut dyn Speculator> {
        self.oracle.speculator().filter(|_| self.limits.max_queries.is_none())
    }

    fn peek(&self, input: &str) -> Option<Answer> {
        self.oracle.peek(input)
    }
}
