//! Restrictions and echoes, which can reject a text but never steer the parser.

use core::mem::replace;

use super::{Descent, Failed, Language, Mode, Outcome};
use crate::builder::Build;

/// The text of a token that a later one must repeat.
#[derive(Clone, Copy)]
pub struct Kept<'s>(&'s [u8]);

impl Kept<'_> {
    /// What is kept at the start of a rule.
    pub const NOTHING: Self = Kept(&[]);
}

impl<'s, L: Language, B: Build<L::Kind>> Descent<'_, 's, L, B> {
    /// Allows the subjects of some restrictions and forbids those of others, each given by its bit.
    /// The result is for [`Descent::leave_scope`].
    #[inline(always)]
    pub fn enter_scope(&mut self, allow: u64, forbid: u64) -> u64 {
        let inner = self.shared.state.allowed & !forbid | allow;
        replace(&mut self.shared.state.allowed, inner)
    }

    /// Undoes [`Descent::enter_scope`].
    #[inline(always)]
    pub fn leave_scope(&mut self, outer: u64) {
        self.shared.state.allowed = outer;
    }

    /// Requires the subjects of the restrictions with these bits to be allowed. A mark ignores them.
    #[inline(always)]
    pub fn require(&mut self, restrictions: u64) -> Outcome {
        match self.shared.state.mode {
            _ if self.shared.state.allowed & restrictions == restrictions => Ok(()),
            Mode::Parsing => Err(Failed),
            Mode::Speculating => self.give_up(),
            Mode::Scouting => Ok(()),
        }
    }

    /// Keeps the text of the next token.
    #[inline]
    pub fn keep(&self, kept: &mut Kept<'s>) {
        kept.0 = self.text();
    }

    /// Requires the next token to have the text that was kept.
    #[inline]
    pub fn echo(&self, kept: Kept<'s>) -> Outcome {
        if kept.0 == self.text() { Ok(()) } else { Err(Failed) }
    }

    fn text(&self) -> &'s [u8] {
        &self.text.as_bytes()[self.ahead.start..self.ahead.end]
    }
}
