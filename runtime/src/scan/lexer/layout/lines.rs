//! Positions in a text, where several layout tokens can share one byte offset.

use core::cmp::Reverse;

use crate::scan::{Bracket, Lexeme};

/// A lexeme as a parser sees it.
pub(crate) type Token<K> = Lexeme<K, Lines>;

/// The state of the layout after a token. Without layout it stays as it starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lines {
    /// After a layout token, where the rest of its gap starts.
    pub(super) resume: usize,
    /// The stack of indentations.
    pub(super) level: u32,
    /// How many brackets are open.
    pub(super) brackets: u32,
    pub(super) phase: Phase,
    /// Recovery has made the token up.
    pub(crate) is_inserted: bool,
}

/// The sort of a token, in the order in which they come between two lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    LineEnd,
    /// An error: the first line is indented.
    IndentedStart,
    /// An error: an indentation matches no level. So many levels are closed after it.
    Misaligned(u32),
    /// An error: an indent would pass the nesting limit.
    TooDeep,
    Indent,
    /// So many more levels are closed after it.
    Dedent(Reverse<u32>),
    /// Any token that is not layout.
    #[default]
    Text,
}

impl Lines {
    /// The state after a token that may be a bracket.
    pub(super) fn past(self, bracket: Option<Bracket>) -> Self {
        let brackets = match bracket {
            Some(Bracket::Open) => self.brackets.saturating_add(1),
            Some(Bracket::Close) => self.brackets.saturating_sub(1),
            Some(Bracket::Stop) | None => self.brackets,
        };
        Lines { brackets, ..self }
    }

    /// The state once a gap is over.
    pub(super) fn in_text(self) -> Self {
        Lines { resume: 0, phase: Phase::Text, ..self }
    }
}

/// A place between two tokens, from which a lexer can read on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Point {
    /// The end of the token before.
    pub(crate) at: usize,
    pub(crate) lines: Lines,
}

impl Point {
    /// A token without text here, as recovery makes one up.
    pub(crate) fn insert<K>(self, kind: K, bracket: Option<Bracket>) -> Token<K> {
        let lines = Lines { is_inserted: true, ..self.lines.past(bracket) };
        Lexeme::new(kind, self.at, self.at).with_lines(lines)
    }

    /// The next token, if recovery takes some of the text for this one.
    pub(crate) fn respell<K>(self, lexeme: Lexeme<K>) -> Token<K> {
        lexeme.with_lines(Lines { is_inserted: true, ..self.lines.in_text() })
    }

    /// The place within the same gap, if recovery takes the text up to `at` for trivia.
    pub(crate) fn past_trivia(self, at: usize) -> Self {
        let resume = if self.lines.phase == Phase::Text { 0 } else { at };
        Point { at, lines: Lines { resume, ..self.lines } }
    }

    /// This point as it is, with one bracket closed, and with all closed. A repair that gives up the
    /// rule for `f(a` must also get its line ends back.
    pub(crate) fn with_brackets_closed(self) -> impl Iterator<Item = Point> {
        let open = self.lines.brackets;
        let counts =
            [Some(open), open.checked_sub(1), (open > 1).then_some(0)].into_iter().flatten();
        counts.map(move |brackets| Point { lines: Lines { brackets, ..self.lines }, ..self })
    }
}

/// Where a token is shown in an error. Later tokens have greater spots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spot {
    pub(crate) at: usize,
    pub(crate) phase: Phase,
}

impl<K> Token<K> {
    /// The place after it.
    #[inline]
    pub(crate) fn after(&self) -> Point {
        Point { at: self.end, lines: self.lines }
    }

    /// Its start, or for a change of indentation the start of the line's first token.
    #[inline]
    pub(crate) fn spot(&self) -> Spot {
        let Lines { resume, phase, .. } = self.lines;
        let at = if matches!(phase, Phase::Text | Phase::LineEnd) { self.start } else { resume };
        Spot { at, phase }
    }
}
