//! Parses a way while its mark is being tried, where the way [repeats](super::Speculable) the mark.
//!
//! A [trial](super::trial) first, and the way after it, would read the text within n marks up to 2ⁿ
//! times. Here it is read once. The outcome is always that of the trial:
//!
//! - The two differ only in what can follow the phrase. Where the lexer or a decision has asked for
//!   that, a trial takes over the parser's stack and reads the rest of the mark.
//! - If anything halts the parser, it goes back to the mark and asks a trial. So no error is ever met
//!   in a speculation, and none outlasts a call of [`Run::resume`].

use core::mem::{replace, take};

use super::input::Input;
use super::run::{Halt, Horizon, Run, Speculation};
use super::sets::contains;
use super::step::Step;
use super::trial::Onset;
use crate::Lexicon;
use crate::builder::Build;
use crate::lookahead::MAX_TOKENS;

/// The most speculations that are open at once. Each may cost a copy of the stack.
const MOST_OPEN: usize = 64;
/// Past so many rules that can all end, any mark around them is taken to be able to end too.
const LONGEST_CHAIN: usize = 32;

impl<L: Lexicon, B: Build<L::Kind>> Run<'_, L, B> {
    /// Starts on the phrase of the mark in the current state, if it has one and that is worth while.
    #[inline]
    pub(super) fn speculate(
        &mut self,
        input: &Input<'_, L::Kind>,
        mark: u32,
        horizon: Horizon,
    ) -> bool {
        let Some(way) = self.program.speculable[mark as usize] else { return false };
        if input.mark_fuel == 0
            || self.ahead.start < self.speculates_from
            || self.speculations.len() == MOST_OPEN
            || self.frames.len() >= self.max_depth
            || horizon.taken.saturating_sub(self.taken) <= MAX_TOKENS
        {
            return false;
        }
        self.push(way.way_rest);
        self.speculations.push(Speculation {
            state: replace(&mut self.state, way.phrase),
            mark_rest: way.mark_rest,
            depth: self.frames.len(),
            is_proven: false,
            ahead: self.ahead,
            behind: self.behind,
            taken: self.taken,
            seen: self.seen,
            work: input.lexer.work,
            miss: take(&mut self.miss),
            built: self.builder.checkpoint(),
        });
        true
    }

    /// Ends the innermost speculation at the end of its phrase, if the mark matches.
    #[inline]
    pub(super) fn commit(&mut self) -> bool {
        let (program, token) = (self.program, self.ahead.kind);
        let holds = |it: &mut Speculation<_, _>| {
            it.is_proven
                || program.can_end(it.mark_rest)
                || contains(program.first(it.mark_rest), token)
        };
        let Some(Speculation { miss, .. }) = self.speculations.pop_if(holds) else { return false };
        let newer = replace(&mut self.miss, miss);
        self.miss.update(&newer);
        self.pop();
        true
    }

    /// Settles by trials the marks that could end where the current rule does, or else `all`. If one
    /// fails, it is left as the innermost speculation, and this gives false.
    #[inline(never)]
    pub(super) fn prove(
        &mut self,
        Input { lexer, trials, .. }: &mut Input<'_, L::Kind>,
        onset: Onset<L::Kind>,
        all: bool,
    ) -> bool {
        let mut chain = self.frames.iter().enumerate().rev().take(LONGEST_CHAIN);
        let barrier = chain.find(|(_, frame)| !all && !self.program.can_end(frame.state));
        for at in (0..self.speculations.len()).rev() {
            let open = &mut self.speculations[at];
            if barrier.is_some_and(|(barrier, _)| barrier >= open.depth) {
                break;
            }
            let callers = self.frames[open.depth..].iter().map(|frame| frame.state);
            let stack = ([open.mark_rest].into_iter().chain(callers), self.state);
            open.is_proven = open.is_proven
                || trials.finish_mark((self.lexicon, self.program), lexer, stack, onset);
            if !open.is_proven {
                self.speculations.truncate(at + 1);
                return false;
            }
        }
        true
    }

    /// Undoes the speculation that has met this halt, and takes the way that a trial calls for. Gives
    /// false if there is none.
    pub(super) fn roll_back(&mut self, input: &mut Input<'_, L::Kind>, halt: &Halt) -> bool {
        if !matches!(halt, Halt::Unexpected) {
            // No other way would avoid it.
            self.speculations.truncate(1);
        }
        let Some(from) = self.speculations.pop() else { return false };
        let reached = self.ahead.end;
        let spent = 1 + (reached - from.ahead.end) + (input.lexer.work - from.work);
        input.mark_fuel = input.mark_fuel.saturating_sub(spent);
        self.unwind(from.depth - 1);
        self.builder.roll_back(from.built);
        (self.ahead, self.behind, self.miss) = (from.ahead, from.behind, from.miss);
        (self.taken, self.seen) = (from.taken, from.seen);
        if let Step::Ahead(test, matched, failed) = self.program.step(from.state) {
            self.state = if self.try_mark(input, test.0) {
                // The halt will come again, and would undo each mark on the way to it.
                self.speculates_from = self.speculates_from.max(reached);
                matched
            } else {
                failed
            };
        }
        true
    }
}
