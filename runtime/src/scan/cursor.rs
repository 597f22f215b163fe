//! What a generated function reads one token with.

use super::{Match, char_at};

/// A position inside a token, and the longest match so far.
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    /// Where the character that was read last starts.
    last: usize,
    accepted: Option<usize>,
}

const ONES: u64 = u64::from_ne_bytes([0x01; 8]);
const HIGH_BITS: u64 = ONES << 7;

/// Marks bytes under `limit`, which is at most 128, by their high bit. Only the lowest mark is
/// exact: a borrow can add others above it.
#[inline(always)]
fn mark_below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(limit)) & !word & HIGH_BITS
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub(super) fn new(text: &'a str, at: usize) -> Self {
        Cursor { text, at, last: at, accepted: None }
    }

    /// Reads a byte, in a state that goes on with ASCII only.
    #[inline(always)]
    pub fn byte(&mut self) -> Option<u8> {
        self.last = self.at;
        self.at += 1;
        self.text.as_bytes().get(self.last).copied()
    }

    /// Reads a character.
    #[inline(always)]
    pub fn char(&mut self) -> Option<char> {
        self.last = self.at;
        let next = char_at(self.text, self.at)?;
        self.at += next.len_utf8();
        Some(next)
    }

    /// Notes that the token may end here.
    #[inline(always)]
    pub fn accept(&mut self) {
        self.accepted = Some(self.at);
    }

    /// Ends the token here.
    #[inline(always)]
    pub fn done(&self) -> Match {
        Ok(self.at)
    }

    /// Gives the longest match, since what was read last does not belong to the token.
    #[inline(always)]
    pub fn stop(&self) -> Match {
        self.accepted.ok_or(self.last)
    }

    /// Skips bytes of a set, which holds all bytes beyond ASCII or none.
    #[inline(always)]
    pub fn skip(&mut self, set: &ByteSet) {
        self.skip_bytes(|byte| set.0[usize::from(byte)]);
    }

    /// Skips ASCII characters from `low` to `high`, eight at a time.
    #[inline(always)]
    pub fn skip_range(&mut self, low: u8, high: u8) {
        let above =
            |word: u64| (word.wrapping_add(ONES * u64::from(127 - high)) | word) & HIGH_BITS;
        self.skip_words(
            |word| mark_below(word, low) | above(word),
            |byte| (low..=high).contains(&byte),
        );
    }

    /// Skips to a byte that is under `floor` or one of the ASCII `stops`, eight bytes at a time.
    #[inline(always)]
    pub fn skip_until<const N: usize>(&mut self, floor: u8, stops: &[u8; N]) {
        let mark = |word: u64| {
            let equal = |stop: u8| mark_below(word ^ (ONES * u64::from(stop)), 1);
            stops.iter().fold(mark_below(word, floor), |marks, &stop| marks | equal(stop))
        };
        self.skip_words(mark, |byte| byte >= floor && !stops.contains(&byte));
    }

    #[inline(always)]
    fn skip_words(&mut self, mark_stops: impl Fn(u64) -> u64, skips: impl Fn(u8) -> bool) {
        while let Some(word) = self.text.as_bytes().get(self.at..).and_then(<[u8]>::first_chunk) {
            let stops = mark_stops(u64::from_le_bytes(*word));
            if stops != 0 {
                self.at += stops.trailing_zeros() as usize / 8;
                return;
            }
            self.at += 8;
        }
        self.skip_bytes(skips);
    }

    #[inline(always)]
    fn skip_bytes(&mut self, skips: impl Fn(u8) -> bool) {
        while self.text.as_bytes().get(self.at).is_some_and(|&byte| skips(byte)) {
            self.at += 1;
        }
    }
}

/// A set of bytes, as a table.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    /// The bytes in these inclusive ranges.
    pub const fn new(mut ranges: &[(u8, u8)]) -> Self {
        let mut table = [false; 256];
        while let [(low, high), rest @ ..] = ranges {
            let mut byte = *low as usize;
            while byte <= *high as usize {
                table[byte] = true;
                byte += 1;
            }
            ranges = rest;
        }
        ByteSet(table)
    }
}
