//! What is wrong with a grammar, and where.

use std::fmt;
use std::ops::Range;

use crate::escape::quote;

/// Why a text is not a usable grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GrammarError {
    /// The sort of fault.
    pub kind: ErrorKind,
    /// The fault, in one sentence.
    pub message: String,
    /// The name of the grammar's file, if it has one.
    pub file: Option<Box<str>>,
    /// The places involved, the main one first. A grammar that was not read from text has none.
    pub places: Vec<Place>,
    /// For a conflict, the start of an input at whose last token the parser cannot decide.
    pub input: Option<String>,
}

/// The sorts of [`GrammarError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text is not in the notation.
    Syntax,
    /// The first line does not name a format that this release reads.
    Version,
    /// A name is malformed, undefined or defined twice.
    Name,
    /// A token's pattern or guard is unusable.
    Pattern,
    /// A rule is malformed.
    Rule,
    /// A rule can call itself before it has read a token.
    LeftRecursion,
    /// A rule matches no finite text.
    Unproductive,
    /// Lookahead does not settle a decision.
    Conflict,
    /// The grammar is past one of the [`limits`](crate::limits).
    Limit,
}

/// A stretch of a grammar file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Byte offsets into the text.
    pub span: Range<usize>,
    /// The line of its start, from 1.
    pub line: usize,
    /// The column of its start, in characters from 1.
    pub column: usize,
    /// Its part in the fault. It may be empty.
    pub label: String,
}

impl GrammarError {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), file: None, places: Vec::new(), input: None }
    }

    /// Adds a place in `text`.
    pub(crate) fn at(mut self, text: &str, span: Range<usize>, label: &str) -> Self {
        let before = text[..span.start].trim_start_matches('\u{feff}');
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        self.places.push(Place { span, line, column, label: label.to_owned() });
        self
    }
}

impl fmt::Display for GrammarError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.as_ref().map(|file| format!("{file}:")).unwrap_or_default();
        match self.places.first() {
            Some(place) => write!(f, "{file}{}:{}: ", place.line, place.column)?,
            None if file.is_empty() => {}
            None => write!(f, "{file} ")?,
        }
        f.write_str(&self.message)?;
        for place in self.places.iter().filter(|place| !place.label.is_empty()) {
            write!(f, "\n  {file}{}:{}: {}", place.line, place.column, place.label)?;
        }
        match &self.input {
            Some(input) => write!(f, "\n  an input that gets there: {}", quote(input)),
            None => Ok(()),
        }
    }
}

impl std::error::Error for GrammarError {}
