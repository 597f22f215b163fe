//! A token and its place.

use core::ops::Range;

/// A token in the text. An error and the end of the input come with no text.
// With the offsets side by side, the compiler reads both at once just after writing each, which
// stalls the processor.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Lexeme<K, S = ()> {
    pub(crate) start: usize,
    pub(crate) kind: K,
    pub(crate) end: usize,
    pub(crate) lines: S,
}

impl<K> Lexeme<K> {
    #[inline(always)]
    pub(crate) fn new(kind: K, start: usize, end: usize) -> Self {
        Lexeme { start, kind, end, lines: () }
    }
}

impl<K, S> Lexeme<K, S> {
    pub(crate) fn span(&self) -> Range<usize> {
        self.start..self.end
    }

    #[inline(always)]
    pub(crate) fn with_lines<T>(self, lines: T) -> Lexeme<K, T> {
        Lexeme { kind: self.kind, start: self.start, end: self.end, lines }
    }
}
