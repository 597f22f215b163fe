//! Mends an error by something that is missing some way before it, as an opening bracket is.
//!
//! In `[1, "a": 2}]` the parser has taken `"a"` for a value when the `:` shows the error, and no
//! repair at the `:` fits the `}`. As in Burke and Fisher's method, a scout that builds nothing runs
//! ahead to the error, so the real parse can still take a `{` before the `"a"` and undoes no node.
//!
//! What is missing is a token, or else [a character](super::opener) that starts a string or a comment.

use super::input::Input;
use super::missing::Missing;
use super::repair::HORIZON;
use super::run::{Halt, Horizon, Run};
use super::trail::{FAR, Trail};
use crate::Lexicon;
use crate::builder::Build;

/// How many tokens before an error one may be missing. The windows of two errors never overlap.
const WINDOW: usize = 512;
/// A scout copies the parser's stack, so there is none where that has more frames than this.
const SCOUT_FRAMES: usize = 1024;

/// What to insert, for the next error.
pub(super) struct Insertion<'a, L: Lexicon> {
    /// How many tokens come before it.
    pub(super) after: usize,
    pub(super) missing: Missing<L::Kind>,
    /// The parse as it would stand at the error.
    pub(super) scout: Run<'a, L, ()>,
}

impl<L: Lexicon> Insertion<'_, L> {
    /// How many tokens come before it and its token, if it adds one to those of the text.
    pub(super) fn token(&self) -> Option<(usize, L::Kind)> {
        let Missing::Token(token) = self.missing else { return None };
        Some((self.after, token))
    }
}

impl<'a, L: Lexicon, B: Build<L::Kind>> Run<'a, L, B> {
    /// The insertion after which the parser gets further than after any repair at the next error.
    /// At least `least` tokens come before it. `fuel` is for [lost openers](super::opener).
    pub(super) fn plan_insertion(
        &self,
        input: &mut Input<'_, L::Kind>,
        mut least: usize,
        fuel: &mut usize,
    ) -> Option<Insertion<'a, L>> {
        let mut scout = (self.frames.len() <= SCOUT_FRAMES).then(|| self.fork())?;
        loop {
            match scout.resume(input, Horizon::NONE) {
                Halt::Unexpected => break,
                // That error comes first, so its token must stay as it is.
                Halt::Breach(_) | Halt::Mismatch(_) => least = least.max(scout.taken + 1),
                Halt::Done | Halt::Horizon | Halt::TooDeep => return None,
            }
        }
        let mut furthest = (least <= scout.taken).then(|| scout.reach_after_repair(input))??;
        let horizon = Horizon::byte(scout.ahead.start.saturating_add(HORIZON).max(furthest));
        let least = least.max(scout.taken.saturating_sub(WINDOW));
        let trail = Trail::new(self, input, least..=scout.taken);

        // Of equally good places, the last one changes the fewest nodes.
        let mut best = None;
        for at in trail.places().rev() {
            for token in trail.candidates(input, at) {
                let reach =
                    if furthest < FAR { trail.reach_with(input, (at, token), horizon) } else { 0 };
                if reach > furthest {
                    (furthest, best) = (reach, Some((at, Missing::Token(token))));
                }
            }
            if furthest == FAR {
                break;
            }
        }
        let opener = scout.find_lost_opener(input, &trail, furthest, fuel);
        opener.or(best).map(|(after, missing)| Insertion { after, missing, scout })
    }
}
