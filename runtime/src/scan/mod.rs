//! Longest-match lexing in linear time.
//!
//! At each position a [`Lexicon`] picks the tokens that can start with the next byte, and offers
//! each one's match to a [`Scan`], which keeps the longest. The only work that is not paid for by
//! input consumed is reading past the end of a match, as in a comment that is never closed.
//! [`Scan::automaton`], [`Scan::nested`] and [`Scan::counted`] remember such work, so it is done
//! once.

mod chars;
mod cursor;
mod dead_ends;
mod delimited;
mod lexeme;
mod lexer;
mod lexicon;
mod runs;

use chars::char_at;
pub use chars::within;
pub use cursor::Cursor;
pub use delimited::Counted;
pub(crate) use lexeme::Lexeme;
pub(crate) use lexer::{
    FEW_BLANKS, LayoutState, Lexer, Lines, Phase, Point, Spot, Token, lead_past_blanks, respellings,
};
pub use lexer::{ends_line, is_blank};
pub use lexicon::{Bracket, Layout, Lead, Lexicon, Stands};
pub use runs::{Index, Window};
pub(crate) use runs::{contains, pass};

use crate::Kind;

/// Where a token's longest match ends, or else how far its text could be read.
pub type Match = Result<usize, usize>;

/// The contest for the longest match at one position.
pub struct Scan<'a, K> {
    text: &'a str,
    start: usize,
    memo: &'a mut Memo,
    /// The best match so far, and its end.
    best: (K, usize),
    /// The failed token that got furthest, and where it stuck.
    nearest: (K, usize),
}

/// What earlier scans have found out about the text ahead.
#[derive(Default)]
struct Memo {
    dead_ends: dead_ends::DeadEnds,
    closers: delimited::Closers,
    index: Index,
}

impl<'a, K: Kind> Scan<'a, K> {
    /// The first byte.
    #[inline(always)]
    pub fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.start).copied()
    }

    /// A cursor at the start.
    #[inline(always)]
    pub fn cursor(&self) -> Cursor<'a> {
        Cursor::new(self.text, self.start)
    }

    /// The index of the one run in the grammar that has one.
    #[inline(always)]
    pub fn index(&mut self) -> &mut Index {
        &mut self.memo.index
    }

    /// Enters a match into the contest. It must be longer than earlier ones to win.
    #[inline(always)]
    pub fn offer(&mut self, token: K, found: Match) {
        match found {
            Ok(end) if end > self.best.1 => self.best = (token, end),
            Err(stuck) if stuck > self.nearest.1 => self.nearest = (token, stuck),
            _ => {}
        }
    }

    /// Offers a word, or the keyword that `lookup` finds for its text.
    #[inline(always)]
    pub fn offer_word(&mut self, word: K, found: Match, lookup: impl Fn(&[u8]) -> Option<K>) {
        let keyword = found.ok().and_then(|end| lookup(&self.text.as_bytes()[self.start..end]));
        self.offer(keyword.unwrap_or(word), found);
    }

    /// Matches the first byte alone, which the caller has seen to be ASCII.
    #[inline(always)]
    pub fn single(&self) -> Match {
        Ok(self.start + 1)
    }

    /// Matches fixed text.
    #[inline(always)]
    pub fn literal(&self, text: &str) -> Match {
        // Text that is no constant is compared by a call, which its last byte mostly spares.
        self.fixed(text, |found| found.last() == text.as_bytes().last() && found == text.as_bytes())
    }

    /// Matches fixed text, with its ASCII letters in either case.
    #[inline(always)]
    pub fn any_case(&self, text: &str) -> Match {
        self.fixed(text, |found| found.eq_ignore_ascii_case(text.as_bytes()))
    }

    #[inline(always)]
    fn fixed(&self, text: &str, is_it: impl Fn(&[u8]) -> bool) -> Match {
        let found = self.text.as_bytes().get(self.start..).and_then(|it| it.get(..text.len()));
        if found.is_some_and(is_it) { Ok(self.start + text.len()) } else { Err(self.start) }
    }

    /// Drops a match that is followed by a character for which `guard` holds.
    #[inline]
    pub fn not_before(&self, found: Match, guard: impl Fn(char) -> bool) -> Match {
        found.and_then(|end| match char_at(self.text, end) {
            Some(next) if guard(next) => Err(self.start),
            _ => Ok(end),
        })
    }

    /// Drops how far a failed match got, which for a literal tells the user nothing.
    #[inline]
    pub fn whole(&self, found: Match) -> Match {
        found.map_err(|_| self.start)
    }
}
