//! Marked look aheads in rule functions.
//!
//! What a mark means is defined by the machine's [trial](Trials), which is slow. Two short cuts
//! come before it, and each gives up where it could differ from the trial:
//!
//! - A way that repeats its mark, as in `&(call ";") call`, is parsed at once, and its nodes are
//!   dropped if the mark turns out not to match. So nested marks read a text once, not 2ⁿ times.
//! - Any mark has a function that builds nothing, its scout.

use alloc::boxed::Box;
use core::mem::take;

use super::{Descent, Failed, Language, Mode, Outcome, Shared, program};
use crate::builder::Build;
use crate::machine::Trials;
use crate::scan::Token;

/// The function that reads what is inside a mark.
type Scout<'s, L> = fn(&mut Descent<'_, 's, L, ()>) -> Outcome;

impl<'s, L: Language, B: Build<L::Kind>> Descent<'_, 's, L, B> {
    /// Whether the mark with this number matches here.
    #[inline(never)]
    pub fn ahead(&mut self, mark: u32, scout: Scout<'s, L>) -> Result<bool, Failed> {
        let (text, ahead, shared) = (self.text, self.ahead, &mut *self.shared);
        let mut p = Descent { text, ahead, byte: 0, builder: (), shared };
        match p.attempt(mark, Mode::Scouting, scout) {
            Some(matched) => Ok(matched),
            None if self.shared.state.mode == Mode::Parsing => {
                Ok(self.try_mark(mark, self.token()))
            }
            None => self.give_up(),
        }
    }

    /// Calls `read` if the mark with this number matches here, and tells whether it does.
    ///
    /// The mark is the phrase that `read` reads, before a token for which `ends_mark` holds.
    /// `is_alike` says that the phrase has the same tokens within the mark as outside it.
    #[inline]
    pub fn take_marked(
        &mut self,
        (mark, scout): (u32, Scout<'s, L>),
        is_alike: bool,
        ends_mark: impl Fn(L::Kind) -> bool,
        read: impl Fn(&mut Self) -> Outcome,
    ) -> Result<bool, Failed> {
        let both =
            |p: &mut Self| read(p).and_then(|()| ends_mark(p.peek()).then_some(()).ok_or(Failed));
        if is_alike && let Some(matched) = self.attempt(mark, Mode::Speculating, both) {
            return Ok(matched);
        }
        Ok(self.ahead(mark, scout)? && read(self).map(|()| true)?)
    }

    /// Whether `read` finds the mark to match, unless it gives up. All is put back as it was, except
    /// after a speculation that holds.
    #[inline(always)]
    fn attempt(
        &mut self,
        mark: u32,
        mode: Mode,
        read: impl Fn(&mut Self) -> Outcome,
    ) -> Option<bool> {
        (self.shared.mark_fuel > 0).then_some(())?;
        let (first, state, built) = (self.token(), self.shared.state, self.builder.checkpoint());
        let work = self.shared.lexer.work;
        self.shared.state.mode = mode;
        let matched = read(self).is_ok();
        let is_unsure = matched && self.ahead.start < self.shared.state.trusted_to;
        let verdict = (!(take(&mut self.shared.undecided) || is_unsure)).then_some(matched);
        if mode == Mode::Speculating && verdict == Some(true) {
            self.shared.state.mode = state.mode;
        } else {
            let spent = 1 + (self.ahead.end - first.end) + (self.shared.lexer.work - work);
            self.shared.mark_fuel = self.shared.mark_fuel.saturating_sub(spent);
            (self.ahead, self.shared.state) = (first.with_lines(()), state);
            self.builder.roll_back(built);
        }
        debug_assert!(
            state.mode != Mode::Parsing
                || verdict.is_none_or(|it| it == self.try_mark(mark, first)),
            "marks disagree"
        );
        verdict
    }

    #[cold]
    fn try_mark(&mut self, mark: u32, first: Token<L::Kind>) -> bool {
        let Shared { lexer, trials, .. } = self.shared;
        let (program, trials) =
            &mut **trials.get_or_insert_with(|| Box::new((program::<L>(), Trials::default())));
        trials.forget_before(first.start);
        trials.try_mark((&L::LEXICON, program), lexer, mark, first).is_ok()
    }
}
