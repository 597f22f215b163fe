//! The sizes past which a grammar is refused with [`ErrorKind::Limit`](crate::ErrorKind::Limit).

use std::fmt;

/// Bytes in a grammar file.
pub const FILE_BYTES: usize = 4 << 20;
/// Levels of groups, repeats and labels within one rule.
pub const NESTING: usize = 200;
/// Tokens, literals included.
pub const TOKENS: usize = 4096;
/// Tokens, calls and operators in all the rules together, with lists and `operators` spelled out.
pub const NODES: usize = 200_000;
/// States in the automaton of one token, or of all tokens together.
pub const STATES: usize = 65_000;
/// Elementary steps in building the token automaton.
pub const AUTOMATON_STEPS: usize = 40_000_000;
/// Fragments.
pub const FRAGMENTS: usize = 1024;
/// Restrictions.
pub const RESTRICTIONS: usize = u64::BITS as usize;
/// Tokens that a decision may look at. One that needs more is a conflict.
pub const LOOKAHEAD: usize = ostend_runtime::lookahead::MAX_TOKENS;
/// Elementary steps in working out one decision's lookahead. One that needs more is a conflict.
pub const DECISION_STEPS: usize = 1_000_000;
/// The same for all decisions together.
pub const LOOKAHEAD_STEPS: usize = 20_000_000;

/// A limit that both the reader and the checker enforce. It shows as the message for passing it.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Nesting,
    Nodes,
    Tokens,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Nesting => write!(f, "a rule may nest at most {NESTING} levels"),
            Limit::Nodes => write!(f, "the rules may have at most {NODES} parts"),
            Limit::Tokens => write!(f, "a grammar may have at most {TOKENS} tokens"),
        }
    }
}
