//! Finds out what some work is going to ask, so that a slow oracle's workers can answer at once.
//!
//! The work is done on a copy, with a guess for each answer that is not at hand. Once there is a
//! query for each worker, the oracle gets them. If a guess was wrong, the rehearsal starts again and
//! gets further. Then all trace of it is removed, and the real work finds its answers waiting.

use std::time::{Duration, Instant};

use super::predictor::{History, Situation};
use super::{Asked, Queries, Row, Search};
use crate::oracle::{Capacity, Stop, Verdict};
use crate::{Effort, Progress, tuning};

/// One attempt to get through some work.
#[derive(Default)]
pub(super) struct Rehearsal {
    workers: usize,
    /// The queries that the oracle has not got yet.
    pending: Vec<Pending>,
    /// What it has changed among the answers, with what was there before.
    undo: Vec<(Box<str>, Option<bool>)>,
    history: History,
    /// Whether it has followed a wrong guess, and so is to end.
    is_astray: bool,
    /// The time that the oracle has taken.
    waited: Duration,
}

struct Pending {
    text: String,
    situation: Situation,
    /// What the work was told, unless it is still waiting.
    guess: Option<bool>,
}

/// Whether work is being rehearsed.
#[derive(Default)]
pub(super) enum Stage {
    #[default]
    Open,
    Rehearsing(Rehearsal),
    /// It has been, to its end, so no part of it needs to be.
    Performing,
}

/// All that a rehearsal may change besides the answers.
struct Counts {
    efforts: Vec<Effort>,
    progress: Progress,
    pooling_credit: usize,
    row: Row,
    longest_accepted: usize,
}

impl Queries<'_> {
    /// Does `work` on `state`, after rehearsing it if that saves time. The outcome is the same.
    pub fn rehearsed<S: Clone, T>(
        &self,
        state: &mut S,
        work: impl Fn(&mut S) -> Asked<T>,
    ) -> Asked<T> {
        while let Some(Capacity { workers, latency }) = self.capacity() {
            let (start, mut copy, counts) = (Instant::now(), state.clone(), self.counts());
            let new = Rehearsal { workers, ..Rehearsal::default() };
            self.stage.replace(Stage::Rehearsing(new));
            let outcome = work(&mut copy);
            let Stage::Rehearsing(mut rehearsal) = self.stage.take() else { break };
            if rehearsal.undo.is_empty() && !rehearsal.is_astray {
                // It has needed no new answer, so it was as good as the real work.
                *state = copy;
                return outcome;
            }
            let all = rehearsal.pending.len();
            let is_right = !rehearsal.is_astray && self.resolve(&mut rehearsal, all);
            self.restore(counts, rehearsal.undo);
            self.poll()?;
            if is_right {
                self.stage.replace(Stage::Performing);
                let outcome = work(state);
                self.stage.take();
                return outcome;
            }
            // Long work is left to the rehearsals of its parts.
            if start.elapsed() > rehearsal.waited + latency {
                break;
            }
        }
        work(state)
    }

    /// As [`Queries::rehearsed`], for work that changes nothing.
    pub fn rehearse<T>(&self, work: impl Fn() -> Asked<T>) -> Asked<T> {
        self.rehearsed(&mut (), |()| work())
    }

    /// The index of the first of `items` that passes a `test`, which may change `state`. A long
    /// search is rehearsed a part at a time.
    pub fn position<S: Clone, T>(
        &self,
        state: &mut S,
        items: &[T],
        test: impl Fn(&mut S, &T) -> Asked<bool>,
    ) -> Asked<Option<usize>> {
        for start in (0..items.len()).step_by(tuning::ITEMS_REHEARSED) {
            let part = start..items.len().min(start + tuning::ITEMS_REHEARSED);
            let search = |state: &mut S| part.clone().find_ok(|&at| test(state, &items[at]));
            if let Some(found) = self.rehearsed(state, search)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Does `work` on `state` for each of `items`.
    pub fn for_each<S: Clone, T>(
        &self,
        state: &mut S,
        items: &[T],
        work: impl Fn(&mut S, &T) -> Asked,
    ) -> Asked {
        self.position(state, items, |state, it| work(state, it).map(|()| false)).map(drop)
    }

    /// The first of `items` that passes a `test`.
    pub fn find<T>(&self, mut items: Vec<T>, test: impl Fn(&T) -> Asked<bool>) -> Asked<Option<T>> {
        Ok(self.position(&mut (), &items, |(), it| test(it))?.map(|at| items.swap_remove(at)))
    }

    /// Whether answers are being given that will be taken back, and must not be kept elsewhere.
    pub fn are_provisional(&self) -> bool {
        matches!(&*self.stage.borrow(), Stage::Rehearsing(it) if !it.undo.is_empty())
    }

    fn capacity(&self) -> Option<Capacity> {
        let is_open = matches!(*self.stage.borrow(), Stage::Open);
        Some(self.oracle.borrow_mut().speculator().filter(|_| is_open)?.capacity())
    }

    /// Whether each of `texts` is accepted, as the oracle says or else as a rehearsal has it.
    pub(super) fn verdicts(&self, texts: &[&str]) -> Asked<Vec<bool>> {
        let Stage::Rehearsing(rehearsal) = &mut *self.stage.borrow_mut() else {
            let verdicts = self.oracle.borrow_mut().ask(texts)?;
            return Ok(verdicts.into_iter().map(|it| it == Verdict::Accept).collect());
        };
        for &text in texts.iter().filter(|it| self.peek(it).is_none()) {
            let (purpose, history) = (self.purpose.get(), rehearsal.history);
            let situation = self.predictor.borrow().situation(text, purpose, history);
            rehearsal.pending.push(Pending { text: text.to_owned(), situation, guess: None });
        }
        while !rehearsal.is_astray && rehearsal.pending.len() >= rehearsal.workers {
            // A large batch waits until the guesses before it have proved right.
            let is_sure = rehearsal.pending[0].guess.is_none();
            let rounds = if is_sure { rehearsal.pending.len() / rehearsal.workers } else { 1 };
            rehearsal.is_astray = !self.resolve(rehearsal, rounds * rehearsal.workers);
        }
        if rehearsal.is_astray {
            return Err(Stop::Interrupted);
        }
        let mut verdict = |text: &str| {
            let pending = rehearsal.pending.iter_mut().find(|it| it.text == text);
            let verdict = match pending {
                Some(it) => *it.guess.insert(self.predictor.borrow().guess(it.situation)),
                None => self.peek(text) == Some(true),
            };
            rehearsal.history = [rehearsal.history[1], verdict];
            verdict
        };
        Ok(texts.iter().map(|it| verdict(it)).collect())
    }

    /// Keeps an answer, for good or until the rehearsal ends.
    pub(super) fn record(&self, text: &str, is_accepted: bool) {
        let before = self.answers.borrow_mut().insert(text.into(), is_accepted);
        if let Stage::Rehearsing(rehearsal) = &mut *self.stage.borrow_mut() {
            rehearsal.undo.push((text.into(), before));
        }
    }

    fn peek(&self, text: &str) -> Option<bool> {
        Some(self.oracle.borrow().peek(text)?.verdict == Verdict::Accept)
    }

    /// Has the first `count` pending queries answered. Returns whether all guesses were right.
    fn resolve(&self, rehearsal: &mut Rehearsal, count: usize) -> bool {
        let (start, batch) = (Instant::now(), Vec::from_iter(rehearsal.pending.drain(..count)));
        let texts = Vec::from_iter(batch.iter().map(|it| it.text.as_str()));
        // The real work meets whatever has stopped the oracle.
        let is_answered =
            self.oracle.borrow_mut().speculator().is_some_and(|it| it.speculate(&texts).is_ok());
        rehearsal.waited += start.elapsed();
        let mut is_right = is_answered;
        for Pending { text, situation, guess } in batch {
            let Some(verdict) = self.peek(&text) else { return false };
            self.predictor.borrow_mut().learn(&text, situation, verdict);
            is_right &= guess.is_none_or(|it| it == verdict);
        }
        is_right
    }

    fn counts(&self) -> Counts {
        Counts {
            efforts: self.efforts(),
            progress: self.progress.get(),
            pooling_credit: self.pooling_credit.get(),
            row: self.row.borrow().clone(),
            longest_accepted: self.longest_accepted.get(),
        }
    }

    fn restore(&self, counts: Counts, undo: Vec<(Box<str>, Option<bool>)>) {
        let Counts { efforts, progress, pooling_credit, row, longest_accepted } = counts;
        self.efforts.replace(efforts);
        self.progress.set(progress);
        self.pooling_credit.set(pooling_credit);
        self.row.replace(row);
        self.longest_accepted.set(longest_accepted);
        let mut answers = self.answers.borrow_mut();
        for (text, before) in undo.into_iter().rev() {
            match before {
                Some(answer) => answers.insert(text, answer),
                None => answers.remove(&text),
            };
        }
    }
}
