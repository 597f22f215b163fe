//! Mends an error by one token that is missing some way before it, as an opening bracket is.
//!
//! In `[1, "a": 2}]` the parser has taken `"a"` for a value when the `:` shows the error, and no
//! repair at the `:` fits the `}`. As in Burke and Fisher's method, a scout that builds nothing runs
//! ahead to the error, so the real parse can still take a `{` before the `"a"` and undoes no node.

use super::miss::Miss;
use super::repair::HORIZON;
use super::run::{Halt, Run};
use crate::builder::Build;
use crate::scan::{Lexeme, Lexer};
use crate::{Kind, Lexicon};

/// How many tokens before an error one may be missing.
const WINDOW: usize = 16;
/// A scout copies the parser's stack, so there is none where that has more frames than this.
const SCOUT_FRAMES: usize = 1024;

/// A token to insert, for the next error.
pub(super) struct Insertion<'a, L: Lexicon> {
    /// The end of the token before it.
    pub(super) at: usize,
    pub(super) token: L::Kind,
    /// The parse as it would stand at the error.
    pub(super) scout: Run<'a, L, ()>,
}

impl<'a, L: Lexicon, B: Build<L::Kind>> Run<'a, L, B> {
    /// The insertion after which the parser gets further than after any repair at the next error.
    /// At least `least` tokens come before it.
    pub(super) fn plan_insertion(
        &self,
        lexer: &mut Lexer<'_>,
        mut least: usize,
    ) -> Option<Insertion<'a, L>> {
        let mut scout = (self.frames.len() <= SCOUT_FRAMES).then(|| self.fork())?;
        loop {
            match scout.resume(lexer, usize::MAX) {
                Halt::Unexpected => break,
                // That error comes first, so its token must stay as it is.
                Halt::Breach(_) | Halt::Mismatch(_) => least = least.max(scout.taken + 1),
                Halt::Done | Halt::Horizon | Halt::TooDeep => return None,
            }
        }
        let mut furthest = (least <= scout.taken).then(|| scout.reach_after_repair(lexer))??;
        let horizon = scout.ahead.start.saturating_add(HORIZON).max(furthest);

        let (mut follower, mut best) = (self.fork(), None);
        loop {
            if follower.taken >= least.max(scout.taken.saturating_sub(WINDOW)) {
                for token in self.program.members(&follower.next()) {
                    let mut trial = follower.excerpt(follower.frames.len(), follower.state);
                    trial.insert(token, follower.behind);
                    let reach = if token == L::Kind::END {
                        0
                    } else {
                        trial.reach(lexer, horizon).unwrap_or(usize::MAX)
                    };
                    // Of equally good places, the last one changes the fewest nodes.
                    if reach > furthest
                        || reach == furthest && best.is_some_and(|(at, _)| at < follower.behind)
                    {
                        (furthest, best) = (reach, Some((follower.behind, token)));
                    }
                }
            }
            if follower.taken == scout.taken || !follower.take_one(lexer) {
                return best.map(|(at, token)| Insertion { at, token, scout });
            }
        }
    }

    /// Makes a token without text the next one. Its node will be an error.
    pub(super) fn insert(&mut self, token: L::Kind, at: usize) {
        (self.ahead, self.miss) = (Lexeme { kind: token, start: at, end: at }, Miss::default());
    }

    /// Takes the next token, if it can.
    fn take_one(&mut self, lexer: &mut Lexer<'_>) -> bool {
        loop {
            match self.resume(lexer, self.ahead.start) {
                Halt::Horizon => break,
                Halt::Breach(_) | Halt::Mismatch(_) => {}
                Halt::Done | Halt::Unexpected | Halt::TooDeep => return false,
            }
        }
        self.look(lexer, self.behind);
        true
    }
}
