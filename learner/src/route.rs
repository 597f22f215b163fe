//! The two ways from text to a network, through tokens or through characters, seen from outside.

use ostend_grammar::Grammar;

use crate::network::{Network, Terminals};

/// A hypothesis about texts that can be corrected.
pub(crate) trait Route {
    /// Looks at short examples before any structure is learned.
    /// Returns whether the route looks right for them.
    fn preview(&mut self, _examples: &[&str]) -> bool {
        true
    }

    /// Looks for words that need symbols of their own, before any structure is learned.
    fn survey(&mut self, _preview: &[&str], _examples: &[&str]) {}

    /// Makes later exploration more thorough, and costlier.
    fn deepen(&mut self);

    /// Tries to make the hypothesis agree with the oracle about `text`.
    fn teach(&mut self, text: &str);

    /// Whether the text belongs to a part of the language that has been left out as too costly.
    fn leaves_out(&self, _text: &str) -> bool {
        false
    }

    /// Looks for counterexamples and learns from them, until it finds no more.
    fn explore(&mut self);

    fn parses(&self, text: &str) -> bool;

    /// Whether the hypothesis has outgrown its limits, or the oracle has stopped.
    fn is_exhausted(&self) -> bool;

    /// The hypothesis, made to accept `examples` where it does not.
    fn export(&mut self, examples: &[&str]) -> (Network, Terminals);

    /// Adds to the readable grammar of an export what a network cannot say.
    fn finish(&self, _grammar: &mut Grammar, _examples: &[&str]) {}

    /// What was noticed about the oracle, in sentences for the user.
    fn notices(&self) -> Vec<String> {
        Vec::new()
    }
}
