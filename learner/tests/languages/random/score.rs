//! Learns a language, and measures the result against the target.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Sampler};
use ostend_learner::oracle::{Oracle, Stop, Verdict};
use ostend_learner::{LearnError, Learned, Options};

use super::Language;

/// Samples of the learned grammar on which precision is measured.
const SAMPLES: usize = 500;

/// The texts that were tried, and those that got the wrong verdict, shortest first.
pub struct Trial {
    tried: usize,
    pub mistakes: Vec<String>,
}

impl Trial {
    fn new<'t>(texts: impl IntoIterator<Item = &'t String>, right: impl Fn(&str) -> bool) -> Self {
        let texts: Vec<&String> = texts.into_iter().collect();
        let mut mistakes: Vec<String> =
            texts.iter().filter(|it| !right(it)).map(|&it| it.clone()).collect();
        mistakes.sort_by_key(String::len);
        Self { tried: texts.len(), mistakes }
    }

    /// The share of right verdicts.
    pub fn share(&self) -> f64 {
        (self.tried - self.mistakes.len()) as f64 / self.tried.max(1) as f64
    }
}

pub struct Score {
    pub learned: Learned,
    /// Held-out sentences, which the learned grammar should accept.
    pub recall: Trial,
    /// Samples of the learned grammar, which the target should accept.
    pub precision: Trial,
    /// Near misses, which the learned grammar should reject.
    pub near_miss: Trial,
    pub queries: usize,
    pub time: Duration,
}

/// The target's interpreter, which counts its answers and stops at a limit.
struct Target<'g> {
    interpreter: Interpreter<'g>,
    queries: usize,
    most_queries: usize,
    deadline: Instant,
}

impl Oracle for Target<'_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        if self.queries >= self.most_queries {
            return Err(Stop::Queries);
        } else if Instant::now() > self.deadline {
            return Err(Stop::Time);
        }
        self.queries += inputs.len();
        (|text: &str| self.interpreter.accepts(text)).ask(inputs)
    }
}

impl Score {
    pub fn new(
        language: &Language,
        most_queries: usize,
        most_time: Duration,
    ) -> Result<Self, LearnError> {
        let Language { grammar, corpus, .. } = language;
        let began = Instant::now();
        let interpreter = Interpreter::new(grammar);
        let mut target =
            Target { interpreter, queries: 0, most_queries, deadline: began + most_time };
        let learned =
            ostend_learner::learn(&corpus.examples, &mut target, &Options::default(), &mut |_| {})?;
        let time = began.elapsed();

        let checked = Checked::new(learned.grammar.clone())
            .map_err(|error| LearnError::Invalid(error.to_string()))?;
        let result = Interpreter::new(&checked);
        let mut sampler = Sampler::new(&checked, 1);
        let samples: BTreeSet<String> = (0..SAMPLES).map_while(|_| sampler.sample()).collect();
        Ok(Self {
            recall: Trial::new(&corpus.held_out, |text| result.accepts(text)),
            precision: Trial::new(&samples, |text| target.interpreter.accepts(text)),
            near_miss: Trial::new(&corpus.near_misses, |text| !result.accepts(text)),
            queries: target.queries,
            learned,
            time,
        })
    }

    /// The harmonic mean of recall and precision.
    pub fn f1(&self) -> f64 {
        let (recall, precision) = (self.recall.share(), self.precision.share());
        2.0 * recall * precision / (recall + precision).max(f64::MIN_POSITIVE)
    }

    /// Whether F1 and the share of near misses rejected are both at least 0.99.
    pub fn is_good(&self) -> bool {
        self.f1().min(self.near_miss.share()) >= 0.99
    }
}
