//! Calls of rule functions: how deep they may go, and how the cursor is handed over.

use core::mem::ManuallyDrop;

use super::{Descent, Language, Outcome};
use crate::Kind;
use crate::builder::Build;
use crate::scan::Lexeme;

/// The bytes of call stack that rule functions may use.
pub(super) const STACK: usize = 64 * 1024;

/// The most rule functions that may call each other with no [`Descent::enter`] among them.
pub const UNWATCHED: usize = 8;

/// The address of a local variable of the caller.
#[inline(always)]
pub(super) fn stack_position() -> usize {
    let marker = core::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

impl<'s, L: Language, B: Build<L::Kind>> Descent<'_, 's, L, B> {
    /// Runs a rule of a small parser as a function of its own.
    ///
    /// The caller and the rule each work on a local copy of the cursor, which the compiler keeps in
    /// registers. Behind a reference, it would read all fields anew after writing each node.
    #[inline(always)]
    pub fn apart(&mut self, rule: impl FnOnce(&mut Descent<'_, 's, L, B>) -> Outcome) -> Outcome {
        #[inline(never)]
        fn call<'s, L: Language, B: Build<L::Kind>>(
            p: &mut Descent<'_, 's, L, B>,
            rule: impl FnOnce(&mut Descent<'_, 's, L, B>) -> Outcome,
        ) -> Outcome {
            p.on_copy(rule)
        }
        if cfg!(debug_assertions) {
            return rule(self);
        }
        self.on_copy(
            #[inline(always)]
            |p| call(p, rule),
        )
    }

    #[inline(always)]
    fn on_copy(&mut self, read: impl FnOnce(&mut Descent<'_, 's, L, B>) -> Outcome) -> Outcome {
        let is_plain =
            const { L::LOOKAHEAD.is_empty() && L::MARKS.is_empty() && L::PRECEDENCE.is_none() };
        let (text, ahead) = (self.text, Lexeme::new(L::Kind::ERROR, 0, 0));
        let copy =
            Descent { text, ahead, byte: self.byte, builder: B::default(), shared: self.shared };
        // A destructor would need the copy to have an address.
        let mut copy = ManuallyDrop::new(copy);
        copy.builder.take_over(&mut self.builder, text.len(), is_plain);
        Self::copy_token(&self.ahead, &mut copy.ahead);
        let outcome = read(&mut copy);
        Self::copy_token(&copy.ahead, &mut self.ahead);
        self.byte = copy.byte;
        self.builder.take_over(&mut copy.builder, text.len(), is_plain);
        outcome
    }

    /// Copies the parts that are in use. A copy of the whole would wait for each to be written.
    #[inline(always)]
    fn copy_token(from: &Lexeme<L::Kind>, to: &mut Lexeme<L::Kind>) {
        to.start = from.start;
        if !L::IS_BYTEWISE {
            (to.kind, to.end) = (from.kind, from.end);
        }
    }

    /// Makes sure that the stack and the nesting limit allow so many more rules to be open.
    #[inline(always)]
    pub fn enter(&mut self, rules: usize) -> Outcome {
        // The stack may grow either way.
        let is_within = stack_position().wrapping_sub(self.shared.stack_floor) <= 2 * STACK;
        if self.shared.state.room < rules || !is_within {
            core::hint::cold_path();
            return self.give_up();
        }
        self.shared.state.room -= rules;
        Ok(())
    }

    /// Undoes [`Descent::enter`].
    #[inline(always)]
    pub fn leave(&mut self, rules: usize) {
        self.shared.state.room += rules;
    }
}
