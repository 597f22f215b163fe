//! Mends a string or a comment whose opener has lost a character.
//!
//! In Lua's `s = [ some prose ]]`, the prose is cut into tokens, and no repair of tokens gets through
//! it. So the text at each of the last few tokens is [scanned again](respellings) with a character
//! put in. One error node then holds the whole string.

use alloc::vec::Vec;

use super::input::Input;
use super::missing::Missing;
use super::repair::{HORIZON, SETTLED};
use super::run::{Horizon, Run};
use super::trail::{FAR, Trail};
use crate::Lexicon;
use crate::scan::{Lexeme, Phase, respellings};

/// How many tokens before an error the opener may be.
const WINDOW: usize = 16;
/// How many tokens must follow the closer without an error. A stray quote turns all later strings
/// inside out, which seldom goes well for so long.
const SEQUEL: usize = 8;
/// A stretch that takes more repairs than this is not code.
const REPAIRS: usize = 4;

/// The bytes that all searches in a text may read. A guess that is never closed reads to the end.
pub(super) fn fuel_for(text: &str) -> usize {
    const PASSES: usize = 32;
    text.len().saturating_add(HORIZON).saturating_mul(PASSES)
}

impl<L: Lexicon> Run<'_, L, ()> {
    /// The opener with which the parser gets from this error to beyond `furthest`, and how many
    /// tokens come before it. `trail` leads to the error.
    pub(super) fn find_lost_opener(
        &self,
        input: &mut Input<'_, L::Kind>,
        trail: &Trail<'_, L>,
        mut furthest: usize,
        fuel: &mut usize,
    ) -> Option<(usize, Missing<L::Kind>)> {
        let mut best = None;
        for run in trail.places().rev().take(WINDOW + 1).map(|at| trail.run(at)) {
            if furthest == FAR {
                break;
            }
            for guess in run.guesses(input, fuel) {
                let mut trial = run.branch();
                trial.insert(input, Missing::Opener(guess));
                let reach = trial.reach(input, Horizon::byte(guess.end.saturating_add(HORIZON)));
                *fuel = fuel.saturating_sub(trial.behind.at.saturating_sub(guess.start));
                let goes_on = reach.is_none() || trial.taken > run.taken + SEQUEL;
                let reach = reach.unwrap_or(FAR);
                if goes_on && reach > furthest && !self.is_code_up_to(input, guess.end) {
                    (furthest, best) = (reach, Some((run.taken, Missing::Opener(guess))));
                }
            }
        }
        best
    }

    /// What the next token, or a comment before it, could have been meant to start.
    fn guesses(&self, input: &mut Input<'_, L::Kind>, fuel: &mut usize) -> Vec<Lexeme<L::Kind>> {
        let (mut at, mut guesses, next) = (self.behind.at, Vec::new(), self.next());
        while self.ahead.spot().phase == Phase::Text && at <= self.ahead.start && *fuel > 0 {
            let (piece, _) = input.lexer.inspect(self.lexicon, at, &next);
            if !input.lexer.text[piece.span()].trim().is_empty() {
                guesses.extend(respellings(self.lexicon, (input.lexer.text, at), &next, fuel));
            }
            at = piece.end.max(at + 1);
        }
        guesses
    }

    /// Whether a few repairs, from this error on, lead to a token that ends at `end` and is in its
    /// place. In `t[i j] … a[b[c]]`, the `]]` is no sign of a long string.
    fn is_code_up_to(&self, input: &mut Input<'_, L::Kind>, end: usize) -> bool {
        let mut run = self.branch();
        for _ in 0..REPAIRS {
            if !run.repair(input) || run.behind.at >= end {
                return false;
            }
            let repaired = run.taken;
            if run.reach(input, Horizon::byte(end - 1)).is_none() {
                return run.behind.at == end && run.taken > repaired + SETTLED;
            }
        }
        false
    }
}
