//! The learner's line to the oracle. It remembers answers, counts queries by purpose, and says so
//! when it can ask no more: an input that was not asked about never passes for a refused one.

mod forecast;
mod pooling;
mod predictor;
mod rehearsal;
mod search;

use std::cell::{Cell, OnceCell, RefCell};
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::forecast::{Forecast, Rest};
pub(crate) use self::pooling::Row;
use self::predictor::Predictor;
use self::rehearsal::Stage;
pub(crate) use self::search::{Search, first_failure};
use crate::oracle::{Oracle, Stop, Verdict};
use crate::{Effort, Progress, Purpose};

/// What was found by asking, unless the oracle stopped first.
pub(crate) type Asked<T = ()> = Result<T, Stop>;

type OnProgress<'a> = &'a mut dyn FnMut(&Progress);

/// After this many answers from memory, the oracle is asked whether the run must stop.
const ANSWERS_PER_POLL: usize = 512;

/// Asks about each text at most once.
pub(crate) struct Queries<'a> {
    oracle: RefCell<&'a mut dyn Oracle>,
    on_progress: RefCell<OnProgress<'a>>,
    answers: RefCell<FxHashMap<Box<str>, bool>>,
    efforts: RefCell<Vec<Effort>>,
    purpose: Cell<Purpose>,
    progress: Cell<Progress>,
    forecast: Cell<Option<Forecast>>,
    budget: Cell<usize>,
    /// When the work at hand must end, if that is before the oracle stops.
    cutoff: Cell<Option<Instant>>,
    lookups: Cell<usize>,
    /// The queries that pooling may still waste.
    pooling_credit: Cell<usize>,
    row: RefCell<Row>,
    longest_accepted: Cell<usize>,
    /// The shortest example that is not empty.
    first_accepted: OnceCell<String>,
    stage: RefCell<Stage>,
    predictor: RefCell<Predictor>,
}

/// Counts queries for one purpose until it is dropped.
pub(crate) struct Charge<'q> {
    purpose: &'q Cell<Purpose>,
    outer: Purpose,
}

impl Drop for Charge<'_> {
    fn drop(&mut self) {
        self.purpose.set(self.outer);
    }
}

impl<'a> Queries<'a> {
    pub fn new(oracle: &'a mut dyn Oracle, on_progress: OnProgress<'a>) -> Self {
        let purpose = Purpose::Examples;
        let efforts = Purpose::ALL.map(|purpose| Effort { purpose, queries: 0, findings: 0 });
        Queries {
            oracle: RefCell::new(oracle),
            on_progress: RefCell::new(on_progress),
            answers: RefCell::default(),
            efforts: RefCell::new(efforts.to_vec()),
            purpose: Cell::new(purpose),
            progress: Cell::new(Progress {
                stage: purpose.stage(),
                queries: 0,
                queries_left: None,
                symbols: 0,
                states: 0,
            }),
            forecast: Cell::new(None),
            budget: Cell::new(usize::MAX),
            cutoff: Cell::new(None),
            lookups: Cell::new(0),
            pooling_credit: Cell::new(0),
            row: RefCell::default(),
            longest_accepted: Cell::new(0),
            first_accepted: OnceCell::new(),
            stage: RefCell::default(),
            predictor: RefCell::default(),
        }
    }

    /// Whether the oracle accepts `text`.
    pub fn accepts(&self, text: &str) -> Asked<bool> {
        if let Some(answer) = self.known(text) {
            return self.recalled(answer);
        }
        self.prefetch(&[text])?;
        Ok(self.known(text) == Some(true))
    }

    /// An answer from memory, unless the run must stop.
    pub fn recalled(&self, answer: bool) -> Asked<bool> {
        self.lookups.set(self.lookups.get() + 1);
        if self.lookups.get().is_multiple_of(ANSWERS_PER_POLL) {
            self.poll()?;
        }
        Ok(answer)
    }

    /// The answer about `text`, if there has been one.
    pub fn known(&self, text: &str) -> Option<bool> {
        self.answers.borrow().get(text).copied()
    }

    /// Asks about many texts in one batch, which the oracle may spread over its workers.
    pub fn prefetch(&self, texts: &[impl AsRef<str>]) -> Asked {
        let mut distinct = FxHashSet::default();
        let texts = texts.iter().map(AsRef::as_ref);
        let new: Vec<&str> =
            texts.filter(|&text| self.known(text).is_none() && distinct.insert(text)).collect();
        if new.is_empty() {
            return Ok(());
        }
        if self.count() >= self.budget.get() {
            return Err(Stop::Queries);
        }
        self.check_cutoff()?;
        for (&text, is_accepted) in new.iter().zip(self.verdicts(&new)?) {
            self.record(text, is_accepted);
            if is_accepted && !text.is_empty() {
                self.first_accepted.get_or_init(|| text.to_owned());
                self.longest_accepted.update(|it| it.max(text.len()));
            }
        }
        self.efforts.borrow_mut()[self.purpose.get() as usize].queries += new.len();
        self.report(|progress| progress.queries += new.len());
        Ok(())
    }

    /// Fails if the time is up or the user has interrupted. Long computations call this.
    pub fn poll(&self) -> Asked {
        self.oracle.borrow_mut().ask(&[])?;
        self.check_cutoff()
    }

    fn check_cutoff(&self) -> Asked {
        let is_past = self.cutoff.get().is_some_and(|it| Instant::now() >= it);
        if is_past { Err(Stop::Time) } else { Ok(()) }
    }

    /// Settles the answer about `text` without asking.
    pub fn overrule(&self, text: &str, accepted: bool) {
        self.record(text, accepted);
    }

    /// Counts queries for `purpose` from here on, for as long as the result lives.
    #[must_use]
    pub fn charge(&self, purpose: Purpose) -> Charge<'_> {
        Charge { purpose: &self.purpose, outer: self.purpose.replace(purpose) }
    }

    /// Records that queries for `purpose` have changed the hypothesis.
    pub fn found(&self, purpose: Purpose) {
        self.efforts.borrow_mut()[purpose as usize].findings += 1;
    }

    /// The queries so far.
    pub fn count(&self) -> usize {
        self.progress.get().queries
    }

    /// The queries and findings so far, by purpose.
    pub fn efforts(&self) -> Vec<Effort> {
        self.efforts.borrow().clone()
    }

    /// Asks nothing new once there have been this many queries in all.
    pub fn set_budget(&self, queries: usize) {
        self.budget.set(queries);
    }

    /// Does `work`, unless that takes more than so many further queries. Then it is left half done.
    pub fn within<T>(&self, queries: usize, work: impl FnOnce() -> Asked<T>) -> Asked<Option<T>> {
        let (outer, own) = (self.budget.get(), self.count().saturating_add(queries));
        self.budget.set(outer.min(own));
        let result = work();
        self.budget.set(outer);
        match result {
            Err(Stop::Queries) if (own..outer).contains(&self.count()) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Does `work`, and stops that alone at the `cutoff`.
    pub fn until<T>(&self, cutoff: Option<Instant>, work: impl FnOnce() -> Asked<T>) -> Asked<T> {
        let outer = self.cutoff.replace(cutoff);
        let result = work();
        self.cutoff.set(outer);
        result
    }

    /// Sets what later reports of progress expect.
    pub fn expect(&self, forecast: Forecast) {
        self.forecast.set(Some(forecast));
    }

    /// Sets the size of the hypothesis for later reports of progress.
    pub fn set_size(&self, symbols: usize, states: usize) {
        self.progress.set(Progress { symbols, states, ..self.progress.get() });
    }

    /// Whether the oracle refuses even a short sentence that is padded to the length of `text`.
    pub fn is_too_long(&self, text: &str) -> Asked<bool> {
        let Some(short) = self.first_accepted.get() else { return Ok(false) };
        let takes = |blanks: usize| self.accepts(&format!("{short}{}", " ".repeat(blanks)));
        Ok(text.len() > self.longest_accepted() && takes(2)? && !takes(text.len() - short.len())?)
    }

    /// The length of the longest text that has been accepted.
    pub fn longest_accepted(&self) -> usize {
        self.longest_accepted.get()
    }

    fn report(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = Progress { stage: self.purpose.get().stage(), ..self.progress.get() };
        change(&mut progress);
        progress.queries_left = self.forecast.get().map(|it| it.left(progress.queries));
        self.progress.set(progress);
        if !self.are_provisional() {
            (self.on_progress.borrow_mut())(&progress);
        }
    }
}

/// Answers through the learner's memory.
pub(crate) struct Remembering<'q, 'o>(pub &'q Queries<'o>);

impl Oracle for Remembering<'_, '_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let verdict = |accepted| if accepted { Verdict::Accept } else { Verdict::Reject };
        self.0.prefetch(inputs)?;
        inputs.iter().map(|input| self.0.accepts(input).map(verdict)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cutoff_stops_one_piece_of_work_and_leaves_the_oracle_for_the_next() {
        let (mut oracle, mut on_progress) = (|_: &str| true, |_: &Progress| {});
        let queries = Queries::new(&mut oracle, &mut on_progress);
        let past = Some(Instant::now());
        assert_eq!(queries.until(past, || queries.accepts("a")), Err(Stop::Time));
        assert_eq!(queries.until(past, || queries.poll()), Err(Stop::Time));
        assert_eq!((queries.accepts("a"), queries.count()), (Ok(true), 1));
    }
}
