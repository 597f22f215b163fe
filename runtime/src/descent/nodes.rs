//! What rule functions tell the builder.

use super::{Descent, Language, Outcome};
use crate::Kind;
use crate::builder::Build;
use crate::operators::Precedence;

impl<L: Language, B: Build<L::Kind>> Descent<'_, '_, L, B> {
    /// Starts a rule's node.
    #[inline(always)]
    pub fn open(&mut self, rule: L::Kind) -> B::Open {
        self.builder.open(rule, self.ahead.start)
    }

    /// Ends the node of a rule that cannot be empty.
    #[inline(always)]
    pub fn close_filled(&mut self, node: B::Open) -> Outcome {
        self.builder.close_filled(node);
        Ok(())
    }

    /// Ends a rule's node.
    #[inline(always)]
    pub fn close(&mut self, node: B::Open) -> Outcome {
        self.builder.close(node);
        Ok(())
    }

    /// Ends the node of an `operators` rule.
    #[inline(always)]
    pub fn close_and_nest(&mut self, node: B::Open) -> Outcome
    where
        L: Precedence<L::Kind>,
    {
        self.builder.close(node);
        self.builder.nest(node, &L::LEXICON);
        Ok(())
    }

    /// Labels the next node.
    #[inline(always)]
    pub fn label(&mut self, label: <L::Kind as Kind>::Label) {
        self.builder.label(label);
    }

    /// Notes which alternative of its rule the node that was just started matches.
    #[inline(always)]
    pub fn case(&mut self, alternative: u32) {
        self.builder.case(alternative);
    }
}
