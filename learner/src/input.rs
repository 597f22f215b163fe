//! What goes into learning from an oracle.

use std::time::Instant;

use ostend_grammar::Checked;

use crate::oracle::Checks;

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
    /// When the oracle will [stop](crate::oracle::Limits). A large grammar takes time to finish, and
    /// that is begun early enough.
    pub deadline: Option<Instant>,
    /// A grammar to [mend](crate::refine), in place of learning one. Examples are then optional.
    pub refine: Option<Checked>,
    /// What [`learn_checked`](crate::oracle::learn_checked) does about checks beyond syntax.
    pub checks: Checks,
}
