//! What a generated function reads one token with.

use super::{Index, Match, Window, char_at, runs};

/// A position inside a token, and the longest match so far.
pub struct Cursor<'a> {
    text: &'a str,
    pub(super) at: usize,
    /// Where the character that was read last starts.
    last: usize,
    accepted: Option<usize>,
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

    /// Passes the token's first byte, by which the scanner has chosen it.
    #[inline(always)]
    pub fn skip_first(&mut self) {
        self.at += 1;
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

    /// Skips the next character if it is in these inclusive ranges of ASCII, with no branch on that.
    #[inline(always)]
    pub fn skip_optional(&mut self, ranges: &[(u8, u8)]) {
        let next = self.text.as_bytes().get(self.at);
        self.at += usize::from(next.is_some_and(|&byte| runs::contains(ranges, byte)));
    }

    /// Skips the ASCII characters in these inclusive ranges.
    #[inline(always)]
    pub fn skip_while(&mut self, ranges: &[(u8, u8)]) {
        self.at = runs::pass(self.text.as_bytes(), self.at, ranges);
    }

    /// Skips to an ASCII character in these inclusive ranges.
    #[inline(always)]
    pub fn skip_until(&mut self, ranges: &[(u8, u8)]) {
        self.at = runs::seek(self.text.as_bytes(), self.at, ranges);
    }

    /// [`Cursor::skip_until`], with an index that is always asked for the same ranges.
    #[inline(always)]
    pub fn skip_by_index(
        &mut self,
        index: &mut Index,
        ranges: impl Fn() -> &'static [(u8, u8)] + Copy,
    ) {
        self.at = index.seek(self.text.as_bytes(), self.at, ranges);
    }

    /// The next bytes, if enough are left.
    #[inline(always)]
    pub fn window(&self) -> Option<Window<'a>> {
        Window::new(self.text.as_bytes(), self.at)
    }

    /// Reads the token with `read`, which is seldom needed and so is not inlined.
    #[inline(always)]
    pub fn seldom(self, read: impl FnOnce(Self) -> Match) -> Match {
        #[cold]
        #[inline(never)]
        fn call<'a>(text: &'a str, at: usize, read: impl FnOnce(Cursor<'a>) -> Match) -> Match {
            read(Cursor::new(text, at))
        }
        call(self.text, self.at, read)
    }

    /// Skips the ASCII characters that pass a test, one by one.
    #[inline(always)]
    pub fn skip_each(&mut self, test: impl Fn(char) -> bool) {
        while self.text.as_bytes().get(self.at).is_some_and(|&it| it.is_ascii() && test(it.into()))
        {
            self.at += 1;
        }
    }
}
