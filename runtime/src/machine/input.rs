//! A text, and what the machine keeps about it.

use super::trial::Trials;
use crate::Kind;
use crate::scan::{LayoutState, Lexer};

/// How often the short cuts for marks may read the text in vain. They remember nothing, so past this
/// the trials take over, which do.
pub(crate) const MARK_PASSES: usize = 4;

/// What all runs over one text share.
pub(super) struct Input<'s, K: Kind> {
    pub(super) lexer: Lexer<'s>,
    pub(super) trials: Trials<K>,
    /// The bytes that speculations may still read in vain.
    pub(super) mark_fuel: usize,
}

impl<'s, K: Kind> Input<'s, K> {
    /// For a text that must match `rule`.
    pub(super) fn new(text: &'s str, rule: K, max_depth: usize) -> Self {
        let lexer = Lexer::new(text, LayoutState::new(rule, max_depth));
        Input {
            lexer,
            trials: Trials::default(),
            mark_fuel: text.len().saturating_mul(MARK_PASSES),
        }
    }
}
