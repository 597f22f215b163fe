//! Runs a token's automaton, and remembers where it led nowhere.
//!
//! This is the method of Reps, "Maximal-munch" tokenization in linear time, with one change: a
//! state is recorded once in each block of the text, not at each character.

use alloc::vec::Vec;

use super::{Cursor, Match, Scan, char_at};
use crate::Kind;

/// The bytes in a block. A scan wastes at most about twice as many before it is cut short.
const BLOCK: usize = 64;

/// States from which no match follows, at the first character of a block.
#[derive(Default)]
pub(super) struct DeadEnds {
    /// For each block, its newest entry.
    newest: Vec<Option<usize>>,
    entries: Vec<Entry>,
}

struct Entry {
    /// A token's index and a state of its automaton.
    key: (usize, u32),
    /// Where the automaton sticks in the end.
    stuck: usize,
    /// The block's previous entry.
    older: Option<usize>,
}

impl DeadEnds {
    fn find(&self, block: usize, key: (usize, u32)) -> Option<usize> {
        let mut entry = &self.entries[(*self.newest.get(block)?)?];
        while entry.key != key {
            entry = &self.entries[entry.older?];
        }
        Some(entry.stuck)
    }

    fn insert(&mut self, block: usize, key: (usize, u32), stuck: usize) {
        if self.newest.len() <= block {
            self.newest.resize(block + 1, None);
        }
        let older = self.newest[block].replace(self.entries.len());
        self.entries.push(Entry { key, stuck, older });
    }
}

impl<K: Kind> Scan<'_, K> {
    /// Matches `token` by its automaton, which starts in state 0. A match does not count before a
    /// character for which `guard` holds. `skip` may pass characters that lead from a state to itself.
    #[inline]
    pub fn automaton(
        &mut self,
        token: K,
        step: impl Fn(u32, char) -> Option<u32>,
        skip: impl Fn(u32, &mut Cursor<'_>),
        accepts: impl Fn(u32) -> bool,
        guard: Option<&dyn Fn(char) -> bool>,
    ) -> Match {
        let (mut state, mut at) = (0, self.start);
        let mut accepted = (state, at);
        // With no dead end to watch for, a state's loop needs no look at each character.
        let hurries = guard.is_none() && self.memo.dead_ends.newest.len() <= at / BLOCK;
        let stuck = loop {
            if hurries {
                let mut cursor = Cursor::new(self.text, at);
                skip(state, &mut cursor);
                at = cursor.at;
            }
            let next = char_at(self.text, at);
            if accepts(state) && !guard.zip(next).is_some_and(|(guard, next)| guard(next)) {
                accepted = (state, at);
            }
            let Some((c, target)) = next.and_then(|c| Some((c, step(state, c)?))) else { break at };
            let block = at / BLOCK;
            (state, at) = (target, at + c.len_utf8());
            if at / BLOCK != block
                && let Some(stuck) = self.memo.dead_ends.find(at / BLOCK, (token.index(), state))
            {
                break stuck;
            }
        };
        if at - accepted.1 > BLOCK {
            let walk = Walk { text: self.text, from: accepted, to: at, stuck };
            walk.record(&mut self.memo.dead_ends, token.index(), &step);
        }
        if accepted.1 > self.start { Ok(accepted.1) } else { Err(stuck) }
    }
}

/// The part of a run that came after its last match.
struct Walk<'a> {
    text: &'a str,
    from: (u32, usize),
    to: usize,
    stuck: usize,
}

impl Walk<'_> {
    #[cold]
    fn record(
        &self,
        dead_ends: &mut DeadEnds,
        token: usize,
        step: &dyn Fn(u32, char) -> Option<u32>,
    ) {
        let (mut state, mut at) = self.from;
        for c in self.text[at..self.to].chars() {
            let Some(target) = step(state, c) else { return };
            let block = at / BLOCK;
            (state, at) = (target, at + c.len_utf8());
            if at / BLOCK != block && at < self.to {
                dead_ends.insert(at / BLOCK, (token, state), self.stuck);
            }
        }
    }
}
