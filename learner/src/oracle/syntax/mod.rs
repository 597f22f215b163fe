//! Getting at the syntax of a compiler that also refuses undeclared names, duplicates and the like.
//!
//! The learner renames names and cuts files down, so such a tool refuses nearly all that it is
//! asked. But it says why, and experiments show which of its messages are not about syntax.
//!
//! | module | its job |
//! | --- | --- |
//! | `kinds` | remembers what each template means |
//! | `junk` | tells from junk at the end of a text whether the tool has parsed all of it |
//! | `survey`, `edits` | find out from the examples whether the tool checks names |
//! | `sorter` | decides whether a refusal is about syntax |

mod edits;
mod junk;
mod kinds;
mod sorter;
mod survey;

use ostend_grammar::{Caveat, Checked, Sampler};

use self::sorter::Sorter;
use super::{Answer, Oracle, Pattern, Speculator, Stop, Verdict};
use crate::{Example, Learned};

/// How the reason starts that a grammar gives for each check that it does not make.
const REASON: &str = "beyond syntax, the oracle checks: ";

/// How many samples of a grammar may stand in for examples.
const SAMPLES: usize = 100;

/// What to do about an oracle's checks beyond syntax.
#[derive(Clone, Debug, Default)]
pub enum Checks {
    /// Learn the syntax without them, and mark the grammar inexact for each.
    #[default]
    Report,
    /// Only syntax is wanted, so they leave the grammar exact. A message that matches the pattern
    /// is such a check, whatever experiments say.
    Ignore(Option<Pattern>),
    /// Take every refusal as it is.
    Follow,
}

enum State {
    /// The oracle has refused nothing yet.
    Waiting,
    /// Its verdicts pass through, and it is not asked for messages.
    Off,
    /// All its messages seem to be about syntax, so its answers pass through.
    Idle,
    On(Box<Sorter>),
}

/// An oracle that accepts what another refuses only for checks beyond syntax.
///
/// It goes by [`Oracle::ask_with_output`], and asks nothing of its own if the first refusal comes
/// without a message. Its experiments depend only on the order of the queries.
pub struct SyntaxOnly<'a> {
    oracle: &'a mut dyn Oracle,
    checks: Checks,
    /// Texts to experiment on, the most suitable first.
    texts: Vec<String>,
    state: State,
}

impl<'a> SyntaxOnly<'a> {
    /// Wraps `oracle`. It experiments on `examples`, or failing that on samples of `grammar`.
    pub fn new(
        oracle: &'a mut dyn Oracle,
        checks: Checks,
        examples: &[Example],
        grammar: Option<&Checked>,
    ) -> Self {
        if matches!(checks, Checks::Follow) {
            return SyntaxOnly { oracle, checks, texts: Vec::new(), state: State::Off };
        }
        let mut texts = survey::candidates(examples.iter().map(|it| it.text.as_str()));
        if let Some(grammar) = grammar {
            let mut sampler = Sampler::new(grammar, 0);
            let samples = Vec::from_iter((0..SAMPLES).map_while(|_| sampler.sample()));
            texts.extend(survey::candidates(samples.iter().map(String::as_str)));
        }
        SyntaxOnly { oracle, checks, texts, state: State::Waiting }
    }

    /// The message of each kind of check that has been overruled, without any text of the inputs.
    pub fn overruled(&self) -> Vec<String> {
        match &self.state {
            State::On(sorter) => sorter.overruled(),
            State::Waiting | State::Off | State::Idle => Vec::new(),
        }
    }

    /// Adds the checks that were overruled to the caveats of `learned`, or if they are to be
    /// ignored, to its notices.
    pub fn disclose(&self, learned: &mut Learned) {
        let (overruled, caveats) = (self.overruled(), &mut learned.grammar.caveats);
        if matches!(self.checks, Checks::Report) {
            let mut reasons =
                Vec::from_iter(overruled.iter().map(|it| Caveat::Inexact(format!("{REASON}{it}"))));
            reasons.retain(|it| !caveats.contains(it));
            let place = caveats.iter().take_while(|it| matches!(it, Caveat::Inexact(_))).count();
            caveats.splice(place..place, reasons);
            return;
        }
        // A grammar that is refined may have them from an earlier run.
        caveats.retain(|it| !matches!(it, Caveat::Inexact(reason) if reason.starts_with(REASON)));
        if !overruled.is_empty() {
            let list = overruled.join("; ");
            learned.notices.push(format!("These checks of the oracle are left out: {list}."));
        }
    }
}

impl Oracle for SyntaxOnly<'_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        Ok(self.ask_with_output(inputs)?.into_iter().map(|it| it.verdict).collect())
    }

    fn ask_with_output(&mut self, inputs: &[&str]) -> Result<Vec<Answer>, Stop> {
        if inputs.is_empty() || matches!(self.state, State::Off) {
            return Ok(self.oracle.ask(inputs)?.into_iter().map(Answer::from).collect());
        }
        let mut answers = self.oracle.ask_with_output(inputs)?;
        let refusal = answers.iter().find(|it| it.verdict == Verdict::Reject);
        if let (State::Waiting, Some(refusal)) = (&self.state, refusal) {
            self.state = match refusal.output.trim() {
                "" => State::Off,
                _ => survey::run(self.oracle, &self.texts, &self.checks)?
                    .map_or(State::Idle, |it| State::On(Box::new(it))),
            };
        }
        if let State::On(sorter) = &mut self.state {
            for (input, answer) in inputs.iter().zip(&mut answers) {
                answer.verdict = sorter.verdict(self.oracle, input, answer)?;
            }
        }
        Ok(answers)
    }

    fn speculator(&mut self) -> Option<&mut dyn Speculator> {
        self.oracle.speculator()
    }

    fn peek(&self, input: &str) -> Option<Answer> {
        let mut answer = self.oracle.peek(input)?;
        if let State::On(sorter) = &self.state {
            answer.verdict = sorter.likely_verdict(input, &answer);
        }
        Some(answer)
    }
}
