//! What goes into learning from an oracle, and what comes out.

use ostend_grammar::{Checked, Grammar};

use crate::oracle::{Checks, Stop};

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
    /// The number of queries at which learning ends with what it has, if not the usual 230,000.
    pub max_queries: Option<usize>,
    /// A grammar to [mend](crate::refine), in place of learning one. Examples are then optional.
    pub refine: Option<Checked>,
    /// What [`learn_checked`](crate::oracle::learn_checked) does about checks beyond syntax.
    pub checks: Checks,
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

/// What a query is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Checking that the oracle accepts the examples.
    Examples,
    /// Finding blanks, and where tokens start and end.
    Boundaries,
    /// Telling keywords from names.
    Keywords,
    /// Learning names, numbers, strings and comments.
    TokenTypes,
    /// Cutting an example that does not parse down to a short sentence.
    Shrinking,
    /// Finding the parts of that sentence that known nonterminals hold.
    Explaining,
    /// Merging states.
    Merging,
    /// Finding new nonterminals.
    Nonterminals,
    /// Finding parts that several places share.
    Sharing,
    /// Finding phrases that are legal only in some surroundings.
    Restrictions,
    /// Looking for what the hypothesis accepts wrongly.
    Auditing,
    /// Looking for what no example shows.
    Probing,
    /// Testing the grammar on samples and near misses.
    Testing,
}

impl Purpose {
    /// All purposes, in the order of their declaration.
    pub const ALL: [Purpose; 13] = {
        use Purpose::*;
        [
            Examples,
            Boundaries,
            Keywords,
            TokenTypes,
            Shrinking,
            Explaining,
            Merging,
            Nonterminals,
            Sharing,
            Restrictions,
            Auditing,
            Probing,
            Testing,
        ]
    };

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Purpose::Examples => "examples",
            Purpose::Boundaries => "boundaries",
            Purpose::Keywords => "keywords",
            Purpose::TokenTypes => "token-types",
            Purpose::Shrinking => "shrinking",
            Purpose::Explaining => "explaining",
            Purpose::Merging => "merging",
            Purpose::Nonterminals => "nonterminals",
            Purpose::Sharing => "sharing",
            Purpose::Restrictions => "restrictions",
            Purpose::Auditing => "auditing",
            Purpose::Probing => "probing",
            Purpose::Testing => "testing",
        }
    }

    /// The stage that it belongs to.
    pub fn stage(self) -> Stage {
        match self {
            Purpose::Examples | Purpose::Boundaries | Purpose::Keywords | Purpose::TokenTypes => {
                Stage::Tokens
            }
            Purpose::Testing => Stage::Testing,
            _ => Stage::Structure,
        }
    }
}

/// The queries for one purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// What they were for.
    pub purpose: Purpose,
    /// How many there were.
    pub queries: usize,
    /// How often they changed the hypothesis.
    pub findings: usize,
}

/// An example that the learned grammar rejects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unlearned {
    /// The example's name.
    pub name: String,
    /// The line of the first error, from 1.
    pub line: usize,
    /// Its column, in characters from 1.
    pub column: usize,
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
    /// The grammar. Its caveats say why it is inexact, if it is.
    pub grammar: Grammar,
    /// Inputs on which it is known to differ from the oracle.
    pub disagreements: Vec<Disagreement>,
    /// The examples that it rejects.
    pub unlearned: Vec<Unlearned>,
    /// Why the oracle stopped early, if it did.
    pub stopped: Option<Stop>,
    /// Sentences about what was noticed of the oracle: limits, leniency, checks beyond syntax.
    pub notices: Vec<String>,
    /// Distinct inputs asked about.
    pub queries: usize,
    /// Those queries by purpose.
    pub efforts: Vec<Effort>,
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
    /// Not one sentence was learned.
    #[error(
        "nothing could be learned: no example could be cut into tokens that the oracle confirms"
    )]
    Nothing,
    /// The result is not a valid grammar, which is a fault in ostend.
    #[error("internal error: the learned grammar is invalid: {0}")]
    Invalid(String),
}
