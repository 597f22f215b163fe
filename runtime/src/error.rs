//! Why a text was rejected.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use crate::{Kind, MAX_TREE_TEXT};

/// A place in a text. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line. Lines end at LF, CRLF or CR.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl Position {
    pub(crate) const START: Position = Position { line: 1, column: 1 };

    /// The place after the bytes `span` of `text`, if they start here.
    pub(crate) fn after(self, text: &str, span: Range<usize>) -> Position {
        text[span.clone()].char_indices().fold(self, |Position { line, column }, (at, c)| {
            // A span can end inside a CRLF, so the LF is looked for in the whole text.
            if c == '\n' || c == '\r' && !text[span.start + at..].starts_with("\r\n") {
                Position { line: line + 1, column: 1 }
            } else {
                Position { line, column: column + 1 }
            }
        })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// The sort of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause<K> {
    /// The grammar does not allow what was found.
    Unexpected,
    /// A token breaks off. The error's span is the character at which it does.
    Malformed {
        /// The token that was being read.
        token: K,
        /// The byte at which it starts.
        start: usize,
    },
    /// A token must repeat an earlier one, and does not.
    Mismatch {
        /// The bytes of the earlier token.
        original: Range<usize>,
    },
    /// A token or a rule stands outside the rules that the grammar confines it to.
    Misplaced,
    /// The first line is indented, or a line's indentation is that of no block around it.
    Indentation,
    /// The input is nested too deeply.
    TooDeep {
        /// The limit that it passes.
        limit: usize,
    },
    /// The input is too long for a tree: see [`MAX_TREE_TEXT`].
    TooLong,
}

/// Why a text was rejected. It prints as ``3:14: expected `,` or `]`, found `}` ``.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error<K>(pub(crate) Box<Details<K>>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Details<K> {
    pub(crate) cause: Cause<K>,
    pub(crate) span: Range<usize>,
    pub(crate) position: Position,
    pub(crate) found: K,
    pub(crate) expected: Vec<K>,
    pub(crate) message: String,
}

impl<K: Kind> Error<K> {
    pub(crate) fn too_long() -> Self {
        Error(Box::new(Details {
            cause: Cause::TooLong,
            span: 0..0,
            position: Position::START,
            found: K::ERROR,
            expected: Vec::new(),
            message: format!("the input is too long: a tree holds {MAX_TREE_TEXT} bytes or nodes"),
        }))
    }

    /// What sort of error this is.
    pub fn cause(&self) -> &Cause<K> {
        &self.0.cause
    }

    /// The bytes that are at fault; empty at the end of the input, and for layout.
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }

    /// The line and column at which the span starts.
    pub fn position(&self) -> Position {
        self.0.position
    }

    /// The token that was found: [`Kind::END`] at the end, [`Kind::ERROR`] if there is none.
    pub fn found(&self) -> K {
        self.0.found
    }

    /// Every token that the parser could have taken, and [`Kind::END`] if it could have ended.
    pub fn expected(&self) -> &[K] {
        &self.0.expected
    }

    /// The message, without the position.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl<K> fmt::Display for Error<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.0.position, self.0.message)
    }
}

impl<K: fmt::Debug> core::error::Error for Error<K> {}
