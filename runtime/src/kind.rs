//! What the runtime needs to know about a grammar's symbols.

use core::fmt::Debug;

/// A token or a rule of one grammar.
pub trait Kind: Copy + Eq + Debug + 'static {
    /// The labels that the grammar gives to parts of its rules.
    type Label: Copy + Eq + Debug + 'static;

    /// Text that is no token and, in a recovered tree, text that is skipped or missing.
    const ERROR: Self;
    /// The end of the input.
    const END: Self;

    /// Whether nodes of this kind have children.
    fn is_rule(self) -> bool;

    /// The position of a rule among the rules, or of anything else among the rest.
    fn index(self) -> usize;
}

/// The tokens that the parser can take next.
pub trait Context<K> {
    /// Whether a contextual token competes here.
    fn allows(&self, token: K) -> bool;
}

/// The context of a grammar in which no token depends on its context.
impl<K> Context<K> for () {
    #[inline]
    fn allows(&self, _: K) -> bool {
        true
    }
}
