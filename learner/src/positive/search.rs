//! Lists the shapes that meet a [`System`], depth first, narrowing intervals at each step.
//!
//! Whether any shape fits is NP-complete, so every search has a budget.

use std::ops::ControlFlow;

use super::system::{Interval, System};

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// Every shape was visited.
    Exhausted,
    /// The budget ran out, or the visitor had seen enough.
    CutShort,
}

/// Takes a shape, and gives the work that it spent on it or stops the search.
type Visitor<'v> = &'v mut dyn FnMut(&[i64]) -> ControlFlow<(), usize>;

/// A search that can be run again and again, and remembers which letters made it fail.
pub(super) struct Search<'s> {
    system: &'s System,
    /// The constraints that each letter is in.
    watchers: Vec<Vec<usize>>,
    /// How often each letter was in a constraint that failed, plus one. A later search branches
    /// on such letters first.
    failures: Vec<i64>,
    intervals: Vec<Interval>,
    /// The intervals that were replaced, latest last.
    trail: Vec<(usize, Interval)>,
    queued: Vec<bool>,
    /// Terms read so far, in all searches.
    pub work: usize,
}

impl<'s> Search<'s> {
    pub fn new(system: &'s System) -> Self {
        let mut watchers = vec![Vec::new(); system.bounds.len()];
        for (index, constraint) in system.constraints.iter().enumerate() {
            for (letter, _) in &constraint.terms {
                watchers[letter.0].push(index);
            }
        }
        let (failures, queued) = (vec![1; watchers.len()], vec![false; system.constraints.len()]);
        Self { system, watchers, failures, intervals: vec![], trail: vec![], queued, work: 0 }
    }

    /// Visits the shapes within `bounds`, values near 0 first.
    pub fn run(&mut self, bounds: &[Interval], budget: usize, visit: Visitor<'_>) -> End {
        let limit = self.work.saturating_add(budget);
        self.intervals = bounds.to_vec();
        self.trail.clear();
        // Each branch still to take: how much of the trail to keep, a letter and its interval.
        let mut branches: Vec<(usize, usize, Interval)> = Vec::new();
        let mut woken: Vec<usize> = (0..self.system.constraints.len()).collect();
        loop {
            self.work += self.intervals.len();
            if self.propagate(woken) {
                if let Some(letter) = self.narrowest() {
                    let (low, high) = self.intervals[letter];
                    let first = 0.clamp(low, high);
                    let parts = [(first + 1, high), (low, first - 1), (first, first)];
                    let parts = parts.into_iter().filter(|(low, high)| low <= high);
                    branches.extend(parts.map(|part| (self.trail.len(), letter, part)));
                } else {
                    let shape: Vec<i64> =
                        self.intervals.iter().map(|interval| interval.0).collect();
                    let ControlFlow::Continue(work) = visit(&shape) else { return End::CutShort };
                    self.work += work;
                }
            }
            let Some((kept, letter, interval)) = branches.pop() else { return End::Exhausted };
            if self.work > limit {
                return End::CutShort;
            }
            for (letter, old) in self.trail.drain(kept..).rev() {
                self.intervals[letter] = old;
            }
            self.narrow(letter, interval);
            woken = self.watchers[letter].clone();
        }
    }

    fn narrowest(&self) -> Option<usize> {
        let width = |letter: usize| self.intervals[letter].1 - self.intervals[letter].0;
        let open = (0..self.intervals.len()).filter(|&letter| width(letter) > 0);
        open.min_by(|&a, &b| (width(a) * self.failures[b]).cmp(&(width(b) * self.failures[a])))
    }

    fn narrow(&mut self, letter: usize, interval: Interval) {
        self.trail.push((letter, std::mem::replace(&mut self.intervals[letter], interval)));
    }

    /// Narrows intervals until the constraints in `queue`, and those that this wakes, have nothing
    /// to add. Says whether they can all hold.
    fn propagate(&mut self, queue: Vec<usize>) -> bool {
        let mut queue = std::collections::VecDeque::from(queue);
        queue.iter().for_each(|&index| self.queued[index] = true);
        while let Some(index) = queue.pop_front() {
            self.queued[index] = false;
            let constraint = &self.system.constraints[index];
            self.work += constraint.terms.len() + 1;
            let most = constraint.terms.iter().map(|&(letter, weight)| {
                let (low, high) = self.intervals[letter.0];
                weight * if weight > 0 { high } else { low }
            });
            let slack = most.sum::<i64>() - constraint.least;
            if slack < 0 {
                constraint.terms.iter().for_each(|(letter, _)| self.failures[letter.0] += 1);
                queue.iter().for_each(|&index| self.queued[index] = false);
                return false;
            }
            for &(letter, weight) in &constraint.terms {
                let (low, high) = self.intervals[letter.0];
                if weight.abs() * (high - low) > slack {
                    let play = slack / weight.abs();
                    self.narrow(
                        letter.0,
                        if weight > 0 { (high - play, high) } else { (low, low + play) },
                    );
                    self.work += self.watchers[letter.0].len();
                    let watchers = self.watchers[letter.0].iter();
                    queue.extend(
                        watchers
                            .filter(|&&other| !std::mem::replace(&mut self.queued[other], true)),
                    );
                }
            }
        }
        true
    }
}
