//! Whatever says whether an input belongs to the language.
//!
//! A closure is an [`Oracle`], and so is a program ([`CommandOracle`]). Every other concern is an
//! oracle that wraps an oracle. From the learner inwards, the command stacks them like this:
//!
//! | wrapper | its job |
//! | --- | --- |
//! | [`Supervisor`] | remembers answers, infers some from error positions, sits out an outage, and votes if the oracle is flaky |
//! | [`SyntaxOnly`] | accepts what is refused only for checks beyond syntax |
//! | [`Budget`] | counts queries, and stops at the [`Limits`] |
//! | [`Speculative`] | gives idle workers the queries that are likely to come next |
//! | [`Pool`] | shares a batch among workers |
//! | [`Journalled`] | writes each answer down, and replays those of an unfinished run |
//!
//! [`learn_checked`] is all that a build script needs.

mod audit;
mod budget;
pub(crate) mod command;
mod journal;
mod message;
mod pool;
mod positions;
mod sentinel;
mod speculation;
mod supervisor;
mod syntax;
mod vet;

pub use budget::{Budget, Limits};
pub use command::{
    Command, CommandError, CommandOracle, Identity, Judge, Log, Mode, Observation, Pattern, Trace,
};
pub use journal::{Journal, JournalError, Journalled, Start};
pub use pool::Pool;
pub use speculation::{Capacity, Speculative, Speculator};
pub use supervisor::Supervisor;
pub use syntax::{Checks, SyntaxOnly};
pub use vet::Unfit;

pub use crate::learn::learn_checked;

/// An oracle's answer about one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The input is in the language.
    Accept,
    /// It is not.
    Reject,
    /// The oracle timed out or crashed. This never counts as a yes.
    NoAnswer,
}

/// A verdict, and what the oracle printed with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The verdict.
    pub verdict: Verdict,
    /// All of its messages, one a line, or else none.
    pub output: String,
}

impl From<Verdict> for Answer {
    fn from(verdict: Verdict) -> Self {
        Answer { verdict, output: String::new() }
    }
}

/// Why an oracle will answer no more.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// The limit on queries was reached.
    #[error("the limit on queries was reached")]
    Queries,
    /// The limit on time was reached.
    #[error("the limit on time was reached")]
    Time,
    /// The user asked to stop.
    #[error("learning was interrupted")]
    Interrupted,
    /// The oracle cannot be run.
    #[error("{0}")]
    Failed(String),
}

/// Says which inputs belong to a language.
pub trait Oracle {
    /// Gives one verdict for each input, in order.
    ///
    /// An empty batch is a poll for whoever computes at length without asking. It costs no query
    /// and little more than a look at the clock, and fails if time is up or the user has
    /// interrupted, but never for the limit on queries. A wrapper must pass it on.
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop>;

    /// Like [`Oracle::ask`], with the messages that [`SyntaxOnly`] goes by. By default there are none.
    fn ask_with_output(&mut self, inputs: &[&str]) -> Result<Vec<Answer>, Stop> {
        Ok(self.ask(inputs)?.into_iter().map(Answer::from).collect())
    }

    /// What can answer queries ahead of time, if that pays now. A wrapper should pass this on.
    fn speculator(&mut self) -> Option<&mut dyn Speculator> {
        None
    }

    /// The likely answer about `input`, if there is one at hand. This is only a hint, and changes
    /// nothing. A wrapper that passes on [`Oracle::speculator`] must pass this on too.
    fn peek(&self, _input: &str) -> Option<Answer> {
        None
    }

    /// Gives the verdict on one input.
    fn ask_one(&mut self, input: &str) -> Result<Verdict, Stop> {
        Ok(self.ask(&[input])?.pop().unwrap_or(Verdict::NoAnswer))
    }
}

impl<F: FnMut(&str) -> bool> Oracle for F {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let verdict = |accepted| if accepted { Verdict::Accept } else { Verdict::Reject };
        Ok(inputs.iter().map(|input| verdict(self(input))).collect())
    }
}

/// An oracle whose output is equal just for inputs that mean the same: a value, a tree, compiled
/// code.
pub trait Meaning {
    /// What it prints for an input, if it accepts that.
    fn output(&mut self, input: &str) -> Result<Option<String>, Stop>;
}

impl<F: FnMut(&str) -> Result<Option<String>, Stop>> Meaning for F {
    fn output(&mut self, input: &str) -> Result<Option<String>, Stop> {
        self(input)
    }
}

/// Refuses each of `inputs` that is not `allowed`, and has `ask` give the verdicts on the others.
pub(crate) fn ask_allowed(
    inputs: &[&str],
    allowed: &[bool],
    ask: impl FnOnce(&[&str]) -> Result<Vec<Verdict>, Stop>,
) -> Result<Vec<Verdict>, Stop> {
    let open = inputs.iter().zip(allowed).filter_map(|(input, allowed)| allowed.then_some(*input));
    let mut verdicts = ask(&Vec::from_iter(open))?.into_iter();
    let verdict = |allowed: &bool| allowed.then(|| verdicts.next()).flatten();
    Ok(allowed.iter().map(verdict).map(|it| it.unwrap_or(Verdict::Reject)).collect())
}

/// The answers about `inputs`, with the output only if that is wanted.
fn answers(
    oracle: &mut (impl Oracle + ?Sized),
    inputs: &[&str],
    with_output: bool,
) -> Result<Vec<Answer>, Stop> {
    if with_output {
        return oracle.ask_with_output(inputs);
    }
    Ok(oracle.ask(inputs)?.into_iter().map(Answer::from).collect())
}

/// The same for one input.
fn answer(oracle: &mut impl Oracle, input: &str, with_output: bool) -> Result<Answer, Stop> {
    Ok(answers(oracle, &[input], with_output)?.pop().unwrap_or(Verdict::NoAnswer.into()))
}

/// Locks `mutex`. What the oracles keep behind one stays sound if a thread panics.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
