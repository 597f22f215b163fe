//! Mends an error by one token that is missing some way before it, as an opening bracket is.
//!
//! In `[1, "a": 2}]` the parser has taken `"a"` for a value when the `:` shows the error, and no
//! repair at the `:` fits the `}`. As in Burke and Fisher's method, a scout that builds nothing runs
//! ahead to the error, so the real parse can still take a `{` before the `"a"` and undoes no node.

use super::miss::Miss;
use super::repair::HORIZON;
use super::run::{Halt, Horizon, Run};
use crate::builder::Build;
use crate::scan::Lexer;
use crate::{Kind, Lexicon};

/// How many tokens before an error one may be missing.
const WINDOW: usize = 16;
/// A scout copies the parser's stack, so there is none where that has more frames than this.
const SCOUT_FRAMES: usize = 1024;

/// A token to insert, for the next error.
pub(super) struct Insertion<'a, L: Lexicon> {
    /// How many tokens come before it.
    pub(super) after: usize,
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
            match scout.resume(lexer, Horizon::NONE) {
                Halt::Unexpected => break,
                // That error comes first, so its token must stay as it is.
                Halt::Breach(_) | Halt::Mismatch(_) => least = least.max(scout.taken + 1),
                Halt::Done | Halt::Horizon | Halt::TooDeep => return None,
            }
        }
        let mut furthest = (least <= scout.taken).then(|| scout.reach_after_repair(lexer))??;
        let horizon = Horizon::byte(scout.ahead.start.saturating_add(HORIZON).max(furthest));

        let (mut follower, mut best) = (self.fork(), None);
        loop {
            if follower.taken >= least.max(scout.taken.saturating_sub(WINDOW)) {
                for token in self.program.members(&follower.next()) {
                    let mut trial = follower.excerpt(follower.frames.len(), follower.state);
                    trial.behind = follower.behind;
                    trial.insert(token);
                    let reach = if token == L::Kind::END {
                        0
                    } else {
                        trial.reach(lexer, horizon).unwrap_or(usize::MAX)
                    };
                    // Of equally good places, the last one changes the fewest nodes.
                    if reach > furthest
                        || reach == furthest && best.is_some_and(|(at, _)| at < follower.taken)
                    {
                        (furthest, best) = (reach, Some((follower.taken, token)));
                    }
                }
            }
            if follower.taken == scout.taken || !follower.take_one(lexer) {
                return best.map(|(after, token)| Insertion { after, token, scout });
            }
        }
    }

    /// Makes a token without text the next one. Its node will be an error.
    pub(super) fn insert(&mut self, token: L::Kind) {
        self.ahead = self.behind.insert(token, self.lexicon.bracket(token));
        self.miss = Miss::default();
    }

    /// Takes the next token, if it can.
    fn take_one(&mut self, lexer: &mut Lexer<'_>) -> bool {
        loop {
            match self.resume(lexer, Horizon::taken(self.taken + 1)) {
                Halt::Horizon => break,
                Halt::Breach(_) | Halt::Mismatch(_) => {}
                Halt::Done | Halt::Unexpected | Halt::TooDeep => return false,
            }
        }
        self.look(lexer, self.behind);
        true
    }
}
