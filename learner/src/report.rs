//! What goes into learning from an oracle, and what comes out.

use ostend_grammar::Grammar;

use crate::oracle::Stop;

/// A text that belongs to the language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// Where it came from, for messages: a path, or a path and a line.
    pub name: String,
    /// Its exact content.
    pub text: String,
}

/// What the user knows beyond the examples.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Seeds every random choice.
    pub seed: u64,
    /// Words that may be part of the syntax though no example shows them, likeliest first.
    pub dictionary: Vec<String>,
    /// Inputs to reject, with others like them, whatever the oracle says.
    pub rejects: Vec<String>,
}

/// What the learner is busy with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Finding trivia, literals and token types.
    Tokens,
    /// Finding states, loops and recursion.
    Structure,
    /// Rewriting the result for people.
    Grammar,
    /// Testing the result against the oracle.
    Testing,
}

/// A snapshot of a run, given after each batch of queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The current stage. Stages recur.
    pub stage: Stage,
    /// Distinct inputs asked about so far.
    pub queries: usize,
    /// Kinds of token, or classes of characters, in the hypothesis.
    pub symbols: usize,
    /// States in the hypothesis.
    pub states: usize,
}

/// An input on which a grammar and its oracle differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disagreement {
    /// The input, shrunk.
    pub text: String,
    /// The oracle's verdict; the grammar gives the other.
    pub oracle_accepts: bool,
}

/// A learned grammar, and how far to trust it.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The grammar. It accepts every example, and its caveats say why it is inexact, if it is.
    pub grammar: Grammar,
    /// Inputs on which it is known to differ from the oracle.
    pub disagreements: Vec<Disagreement>,
    /// Why the oracle stopped early, if it did.
    pub stopped: Option<Stop>,
    /// Sentences about what was noticed of the oracle: limits, leniency, checks beyond syntax.
    pub notices: Vec<String>,
    /// Distinct inputs asked about.
    pub queries: usize,
    /// Distinct examples.
    pub examples: usize,
    /// How many of them parsed before anything was learned from them.
    pub predicted: usize,
}

impl Learned {
    /// Whether learning ran to its end and knows of no difference from the oracle.
    pub fn is_exact(&self) -> bool {
        let inexact = |caveat| matches!(caveat, &ostend_grammar::Caveat::Inexact(_));
        !self.grammar.caveats.iter().any(inexact)
    }
}

/// Why no grammar was learned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LearnError {
    /// There is nothing to learn from.
    #[error("there are no examples to learn from")]
    NoExamples,
    /// The oracle does not accept the examples with these names.
    #[error("the oracle rejects {}", .0.join(", "))]
    RejectedExamples(Vec<String>),
    /// The oracle cannot be run.
    #[error("{0}")]
    Oracle(String),
    /// The result is not a valid grammar, which is a fault in ostend.
    #[error("internal error: the learned grammar is invalid: {0}")]
    Invalid(String),
}
