//! Why a network or a hypothesis has no grammar.

/// Why a network or a hypothesis has no grammar.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PresentError {
    /// A grammar accepts at least one input.
    #[error("the network accepts nothing")]
    Empty,
    /// A move names a symbol, a state or a nonterminal that does not exist.
    #[error("state {state} of nonterminal {nonterminal} refers to something that does not exist")]
    Dangling {
        /// The nonterminal of the move.
        nonterminal: usize,
        /// The state of the move.
        state: usize,
    },
    /// The terminal at this position is no valid token, or needs too large a regular expression.
    #[error("token {0} cannot be written as a regular expression of reasonable size")]
    Unwritable(usize),
    /// The rules pass a limit of the notation, or cannot be made deterministic.
    #[error("the learned rules are no valid grammar: {0}")]
    Invalid(String),
}
