//! Following a route to its end, and saying truthfully where that is.

use std::collections::BTreeSet;

use ostend_grammar::Caveat;
use ostend_grammar::interpret::Interpreter;

use crate::asker::Asker;
use crate::ending::{self, Candidate, Trial};
use crate::excerpt::{SHORT, excerpt};
use crate::oracle::Stop;
use crate::route::Route;
use crate::{LearnError, Learned, Options, Stage};

/// The number of queries at which learning ends with what it has.
const MAX_QUERIES: usize = 230_000;

/// A grammar that is nearly right may cost this many more queries, or half as many again.
const FOR_CORNERS: usize = 50_000;

/// A route that errs on more than this share of the tests or examples is compared with the other one.
const TOLERABLE_ERROR: f64 = 0.12;

/// After no more queries than this, any error is reason enough to try the other route.
const CHEAP: usize = 20_000;

/// Error rates that differ by less than this are alike, as far as a trial can tell.
const NOISE: f64 = 0.01;

/// So many more rules do not make a grammar harder to read.
const FEW_RULES: usize = 10;

/// A grammar that is nearly right is corrected so many more times without getting better.
const PATIENCE: usize = 5;

/// How often a route is tested and corrected.
const MAX_ROUNDS: u64 = 40;

/// What all routes work from.
pub(crate) struct Job<'a, 'o> {
    pub asker: &'a Asker<'o>,
    pub examples: Vec<&'a str>,
    pub preview: Vec<String>,
    pub seed: u64,
}

/// Where a route has led.
pub(crate) struct Attempt {
    candidate: Candidate,
    trial: Trial,
    predicted: usize,
    end: End,
    notices: Vec<String>,
}

/// Why a route ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    /// There was nothing more to learn from.
    Settled,
    /// The hypothesis kept growing.
    Outgrown,
    OutOfQueries,
}

impl Job<'_, '_> {
    /// Learns, tests and corrects, until a test shows nothing that can be corrected.
    pub fn follow(&self, route: &mut dyn Route) -> Result<Attempt, LearnError> {
        let asker = self.asker;
        asker.halt_at(MAX_QUERIES);
        let preview: Vec<&str> = self.preview.iter().map(String::as_str).collect();
        route.preview(&preview);
        route.survey(&preview, &self.examples);
        let mut taught = vec![0; self.examples.len()];
        let mut best: Option<(Candidate, Trial)> = None;
        let mut allowance = MAX_QUERIES;
        let (mut tried, mut lowest, mut idle) = (BTreeSet::new(), f64::MAX, 0);
        for round in 0.. {
            asker.halt_at(allowance);
            self.teach_examples(route, &mut taught);
            asker.enter(Stage::Grammar);
            let forced = self.examples.iter().filter(|text| !route.parses(text)).count();
            let (network, terminals) = route.export(&self.examples);
            let candidate =
                match Candidate::new(route, &network, &terminals, &self.examples, forced) {
                    Ok(candidate) => candidate,
                    Err(_) if best.is_some() => break,
                    Err(error) => return Err(error),
                };

            // The verdict on a grammar is worth its few queries even when the allowance is spent.
            asker.halt_at(usize::MAX);
            asker.enter(Stage::Testing);
            let trial = Trial::run(
                asker,
                &candidate.grammar,
                &self.preview,
                self.seed.wrapping_add(round),
                round > 1,
            );
            // The last corners of a language can cost more than all the rest of it.
            if trial.error_rate() <= NOISE && forced == 0 {
                allowance = allowance.min(asker.queries() + (asker.queries() / 2).max(FOR_CORNERS));
            }
            asker.halt_at(allowance);
            idle = if trial.error_rate() < lowest { 0 } else { idle + 1 };
            lowest = lowest.min(trial.error_rate());
            let goes_on = round < MAX_ROUNDS
                && (idle < PATIENCE || lowest > NOISE)
                && !route.is_exhausted()
                && self.teach_differences(route, &candidate, &trial, &mut tried);
            // A rare character shows a fault of the alphabet, which no deeper search would find.
            let plain = trial.differences.iter().filter(|text| text.is_ascii()).count();
            let is_rough =
                plain as f64 > 2.0 * NOISE * trial.texts.len() as f64 || round > 0 && plain > 0;
            if best
                .as_ref()
                .is_none_or(|(old, earlier)| self.supersedes((&candidate, &trial), (old, earlier)))
            {
                best = Some((candidate, trial));
            }
            if !goes_on {
                break;
            }
            if is_rough {
                route.deepen();
            }
        }
        let (candidate, trial) = best.ok_or(LearnError::NoExamples)?;
        let end = match (asker.is_short() || asker.is_halted(), route.is_exhausted()) {
            (true, _) => End::OutOfQueries,
            (false, true) => End::Outgrown,
            (false, false) => End::Settled,
        };
        asker.halt_at(usize::MAX);
        let predicted =
            taught.iter().filter(|&&lessons| lessons == 0).count().saturating_sub(candidate.forced);
        Ok(Attempt { candidate, trial, predicted, end, notices: route.notices() })
    }

    /// Examples are tests first: only one that fails is learned from, and only a short part of it.
    /// `taught` counts the lessons that each has given.
    fn teach_examples(&self, route: &mut dyn Route, taught: &mut [usize]) {
        let mut explored = false;
        loop {
            let mut learned = false;
            for (&example, lessons) in self.examples.iter().zip(&mut *taught) {
                // What is learned from a short example may spare cutting a long one.
                if example.len() > 2 * SHORT
                    && !explored
                    && *lessons == 0
                    && self.preview.iter().any(|text| route.parses(text))
                {
                    route.explore();
                    explored = true;
                }
                while *lessons < 4 + example.len().min(20 * SHORT) / 100
                    && !route.is_exhausted()
                    && !self.asker.is_halted()
                    && !route.parses(example)
                {
                    let part = if example.len() <= 2 * SHORT {
                        example.to_owned()
                    } else {
                        excerpt(self.asker, example, |part| !route.parses(part))
                    };
                    route.teach(&part);
                    *lessons += if route.parses(&part) { 1 } else { 2 + example.len() / 300 };
                    learned = true;
                }
            }
            if explored && !learned {
                return;
            }
            route.explore();
            explored = true;
        }
    }

    /// Teaches the shortest differences that have not been `tried`, as two may undo each other.
    /// Returns whether the route has taken any of them in.
    fn teach_differences(
        &self,
        route: &mut dyn Route,
        candidate: &Candidate,
        trial: &Trial,
        tried: &mut BTreeSet<String>,
    ) -> bool {
        const TAUGHT: usize = 20;
        let mut learned = false;
        for text in trial.mistakes().filter(|&text| tried.insert(text.clone())).take(TAUGHT) {
            let is_wrong =
                |route: &dyn Route, text: &str| route.parses(text) != self.asker.accepts(text);
            if self.asker.is_halted() || !is_wrong(route, text) || route.leaves_out(text) {
                continue;
            }
            let is_long = text.len() > SHORT / 2;
            let text = if is_long {
                ending::shrink(self.asker, &candidate.grammar, text)
            } else {
                text.clone()
            };
            if !self.exceeds_length_limit(&text) {
                route.teach(&text);
                learned |= !is_wrong(route, &text);
            }
        }
        learned
    }

    /// Whether a refusal may be for length alone. Formats of fixed size are shorter than this.
    fn exceeds_length_limit(&self, text: &str) -> bool {
        text.len() > self.asker.longest_accepted().max(SHORT / 4)
    }

    /// Whether there is no point in trying another route.
    pub fn is_final(&self, attempt: &Attempt) -> bool {
        let forced = attempt.candidate.forced as f64 / self.examples.len() as f64;
        match attempt.end {
            End::Settled => {
                let tolerable = if self.asker.queries() > CHEAP { TOLERABLE_ERROR } else { 0.0 };
                attempt.trial.error_rate().max(forced) <= tolerable
            }
            End::Outgrown => false,
            End::OutOfQueries => true,
        }
    }

    /// The share of both trials' texts, and of the examples, that a candidate gets wrong. The other's
    /// samples show what it lacks.
    fn errors(&self, candidate: &Candidate, trials: [&Trial; 2]) -> f64 {
        let parser = Interpreter::new(&candidate.grammar);
        let rate = |trial: &Trial| {
            let wrong =
                trial.texts.iter().filter(|text| parser.accepts(text) != self.asker.accepts(text));
            wrong.count() as f64 / trial.texts.len().max(1) as f64
        };
        trials.map(rate).iter().sum::<f64>() + candidate.forced as f64 / self.examples.len() as f64
    }

    /// Whether a later grammar takes the place of an earlier one. Rates from a few hundred tests are
    /// rough, so it must be clearly worse to lose, or else far longer for little gain.
    fn supersedes(
        &self,
        (new, trial): (&Candidate, &Trial),
        (old, earlier): (&Candidate, &Trial),
    ) -> bool {
        let [new_errors, old_errors] = [new, old].map(|it| self.errors(it, [trial, earlier]));
        let rules = |candidate: &Candidate| candidate.grammar.grammar().rules.len();
        let is_bloated =
            3 * rules(new) > 4 * (rules(old) + FEW_RULES) && !trial.differences.is_empty();
        !trial.texts.is_empty()
            && if is_bloated {
                new_errors + 4.0 * NOISE < old_errors
            } else {
                new_errors <= old_errors + NOISE
            }
    }

    /// The attempt that does better on the tests of both, or else the first.
    pub fn better(&self, first: Attempt, second: Attempt) -> Attempt {
        let errors =
            |attempt: &Attempt| self.errors(&attempt.candidate, [&first.trial, &second.trial]);
        if !second.trial.texts.is_empty() && errors(&second) + NOISE < errors(&first) {
            second
        } else {
            first
        }
    }

    pub fn conclude(&self, attempt: Attempt, options: &Options) -> Result<Learned, LearnError> {
        let Attempt { candidate, trial, predicted, end, mut notices } = attempt;
        let mut disagreements = ending::disagreements(self.asker, &candidate.grammar, &trial);
        if disagreements.iter().any(|found| self.exceeds_length_limit(&found.text)) {
            notices.push(format!(
                "The oracle seems to limit length: it accepted nothing over {} bytes.",
                self.asker.longest_accepted()
            ));
        }
        if let Some(limit) = trial.limit {
            notices.push(limit.notice);
            disagreements.push(crate::Disagreement { text: limit.witness, oracle_accepts: false });
        }
        let stopped = self.asker.stop();
        let mut caveats = Vec::new();
        match &stopped {
            Some(Stop::Failed(cause)) => return Err(LearnError::Oracle(cause.clone())),
            Some(stop) => caveats.push(Caveat::Inexact(format!("unfinished: {stop}"))),
            None if end == End::OutOfQueries => {
                caveats.push(Caveat::Inexact(
                    "unfinished: the learner used all the queries that it allows itself".to_owned(),
                ));
            }
            None if end == End::Outgrown => {
                let reason =
                    "unfinished: the grammar kept growing, so the language is probably not LL(1)";
                caveats.push(Caveat::Inexact(reason.to_owned()));
            }
            None => {}
        }
        if trial.texts.is_empty() && stopped.is_none() {
            caveats.push(Caveat::Inexact(
                "untested: no sample could be drawn from the grammar".to_owned(),
            ));
        }
        if candidate.forced > 0 {
            let (forced, all) = (candidate.forced, self.examples.len());
            caveats.push(Caveat::Inexact(format!(
                "{forced} of {all} examples could not be learned and were patched in"
            )));
        }
        caveats.extend(disagreements.iter().map(ending::caveat));
        caveats.extend(options.rejects.iter().cloned().map(Caveat::Reject));
        let mut grammar = candidate.grammar.into_grammar();
        grammar.caveats = caveats;
        let (queries, examples) = (self.asker.queries(), self.examples.len());
        Ok(Learned { grammar, disagreements, stopped, notices, queries, examples, predicted })
    }
}
