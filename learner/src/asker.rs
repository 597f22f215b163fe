//! The learner's line to the oracle: remembers answers, counts queries and reports progress.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::oracle::{Oracle, Stop, Verdict};
use crate::{Progress, Stage};

/// One query in this many is kept for checking.
const RESERVE: usize = 6;

/// Asks about each text at most once.
///
/// Once the oracle has stopped, or the allowance is spent, every new text gets a no. That keeps
/// error handling out of the method's many small searches; in return, whoever draws a conclusion
/// must check [`Asker::is_halted`] before keeping it.
pub(crate) struct Asker<'a> {
    oracle: RefCell<&'a mut dyn Oracle>,
    on_progress: RefCell<&'a mut dyn FnMut(&Progress)>,
    answers: RefCell<FxHashMap<Box<str>, bool>>,
    progress: Cell<Progress>,
    allowance: Cell<usize>,
    stop: RefCell<Option<Stop>>,
}

impl<'a> Asker<'a> {
    pub fn new(oracle: &'a mut dyn Oracle, on_progress: &'a mut dyn FnMut(&Progress)) -> Self {
        Asker {
            oracle: RefCell::new(oracle),
            on_progress: RefCell::new(on_progress),
            answers: RefCell::default(),
            progress: Cell::new(Progress {
                stage: Stage::Tokens,
                queries: 0,
                symbols: 0,
                states: 0,
            }),
            allowance: Cell::new(usize::MAX),
            stop: RefCell::new(None),
        }
    }

    pub fn accepts(&self, text: &str) -> bool {
        self.known(text).or_else(|| {
            self.prefetch(&[text]);
            self.known(text)
        }) == Some(true)
    }

    /// The answer about `text`, if there has been one.
    pub fn known(&self, text: &str) -> Option<bool> {
        self.answers.borrow().get(text).copied()
    }

    /// Asks about many texts in one batch, which the oracle may spread over its workers.
    pub fn prefetch(&self, texts: &[impl AsRef<str>]) {
        let mut distinct = FxHashSet::default();
        let texts = texts.iter().map(AsRef::as_ref);
        let new: Vec<&str> =
            texts.filter(|&text| self.known(text).is_none() && distinct.insert(text)).collect();
        if new.is_empty() || self.is_halted() {
            return;
        }
        match self.oracle.borrow_mut().ask(&new) {
            Ok(verdicts) => {
                let answers = new.iter().zip(verdicts);
                let answers =
                    answers.map(|(&text, verdict)| (text.into(), verdict == Verdict::Accept));
                self.answers.borrow_mut().extend(answers);
            }
            Err(stop) => *self.stop.borrow_mut() = Some(stop),
        }
        self.report(|progress| progress.queries += new.len());
    }

    /// Settles the answer about `text` without asking.
    pub fn overrule(&self, text: &str, accepted: bool) {
        self.answers.borrow_mut().insert(text.into(), accepted);
    }

    pub fn queries(&self) -> usize {
        self.progress.get().queries
    }

    /// Every text that was accepted, in no particular order.
    pub fn accepted(&self) -> Vec<String> {
        self.answers
            .borrow()
            .iter()
            .filter(|(_, accepted)| **accepted)
            .map(|(text, _)| text.to_string())
            .collect()
    }

    /// The texts whose answer is not that of `accepts`, shortest first.
    pub fn contradicting(&self, accepts: impl Fn(&str) -> bool) -> Vec<String> {
        let answers = self.answers.borrow();
        let wrong = answers.iter().filter(|&(text, &accepted)| accepts(text) != accepted);
        let mut wrong: Vec<String> = wrong.map(|(text, _)| text.to_string()).collect();
        wrong.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        wrong
    }

    /// The length in bytes of the longest text that was accepted.
    pub fn longest_accepted(&self) -> usize {
        self.answers
            .borrow()
            .iter()
            .filter(|(_, accepted)| **accepted)
            .map(|(text, _)| text.len())
            .max()
            .unwrap_or(0)
    }

    /// Halts once there have been this many queries in all.
    pub fn halt_at(&self, queries: usize) {
        self.allowance.set(queries);
    }

    /// Whether new texts get a no without being asked about.
    pub fn is_halted(&self) -> bool {
        self.queries() >= self.allowance.get() || self.stop.borrow().is_some()
    }

    /// Whether what is left of the allowance is needed for checking what has been learned.
    pub fn is_short(&self) -> bool {
        self.queries() >= self.allowance.get() - self.allowance.get() / RESERVE
    }

    pub fn stop(&self) -> Option<Stop> {
        self.stop.borrow().clone()
    }

    pub fn report_size(&self, symbols: usize, states: usize) {
        let progress = Progress { stage: Stage::Structure, symbols, states, ..self.progress.get() };
        self.progress.set(progress);
    }

    pub fn enter(&self, stage: Stage) {
        self.report(|progress| progress.stage = stage);
    }

    /// Changes the progress and tells the caller of `learn`.
    fn report(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = self.progress.get();
        change(&mut progress);
        self.progress.set(progress);
        (self.on_progress.borrow_mut())(&progress);
    }
}
