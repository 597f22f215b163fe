//! The sizes past which a grammar is refused with [`ErrorKind::Limit`](crate::ErrorKind::Limit).

/// Bytes in a grammar file.
pub const FILE_BYTES: usize = 4 << 20;
/// Levels of groups, repeats and labels within one rule.
pub const NESTING: usize = 200;
/// Tokens, literals included.
pub const TOKENS: usize = 4096;
/// Tokens, calls and operators in all the rules together.
pub const NODES: usize = 200_000;
/// States in the automaton of one token, or of all tokens together.
pub const STATES: usize = 65_000;
/// Elementary steps in building the token automaton.
pub const AUTOMATON_STEPS: usize = 40_000_000;
