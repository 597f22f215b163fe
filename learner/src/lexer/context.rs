//! A place in an accepted text, and the two tests that say what kind of place it is.
//!
//! | a blank may stand there | junk may stand there | the place is |
//! | --- | --- | --- |
//! | yes | no | a boundary between tokens: `x =▮1` |
//! | yes | yes | in free text: `"a▮b"` |
//! | no | no | in a token: `<▮=` |

use std::ops::Range;

use regex_syntax::hir::ClassUnicode;

use crate::query::{Asked, Queries};
use crate::shrink::{Cut, deletions, shrink};
use crate::tuning;

/// A text with a hole, or with several that take the same text, as a tag and its end do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Context {
    /// What stands before, between and after the holes.
    pub pieces: Vec<String>,
}

impl Context {
    /// The rest of `text`, without `spans`, which are in order.
    pub fn around(text: &str, spans: &[Range<usize>]) -> Self {
        let starts = [0].into_iter().chain(spans.iter().map(|span| span.end));
        let ends = spans.iter().map(|span| span.start).chain([text.len()]);
        Context { pieces: starts.zip(ends).map(|(start, end)| text[start..end].into()).collect() }
    }

    /// The rest of `text`, without `span`.
    pub fn of(text: &str, span: Range<usize>) -> Self {
        Context::around(text, &[span])
    }

    /// The text with `parts` in each hole.
    pub fn with(&self, parts: &[&str]) -> String {
        self.pieces.join(&parts.concat())
    }

    /// Whether nothing touches the first hole on its left, and the last on its right.
    pub fn is_apart(&self) -> [bool; 2] {
        let sides = [self.pieces[0].chars().next_back(), self.right().chars().next()];
        sides.map(|it| it.is_none_or(char::is_whitespace))
    }

    /// The context with a blank on the left of each hole, if `side` is 0, or else on the right.
    pub fn padded(&self, side: usize) -> Self {
        let mut pieces = self.pieces.clone();
        let holes = pieces.len() - 1;
        for piece in &mut pieces[side..side + holes] {
            piece.insert(if side == 0 { piece.len() } else { 0 }, ' ');
        }
        Context { pieces }
    }

    /// What follows the last hole.
    pub fn right(&self) -> &str {
        self.pieces.last().map_or("", String::as_str)
    }
}

/// The oracle, with the texts that the two tests insert.
#[derive(Clone, Copy)]
pub(crate) struct Tester<'q, 'o> {
    pub queries: &'q Queries<'o>,
    /// Text that no syntax allows, with nothing in it that is likely to end free text.
    pub junk: &'q str,
    /// Whether blanks may stand between tokens.
    pub is_spaced: bool,
}

impl Tester<'_, '_> {
    pub fn fits(&self, context: &Context, parts: &[&str]) -> Asked<bool> {
        self.queries.accepts(&context.with(parts))
    }

    pub fn takes(&self, text: &str, at: usize, insert: &str) -> Asked<bool> {
        self.queries.accepts(&[&text[..at], insert, &text[at..]].concat())
    }

    pub fn takes_blank(&self, text: &str, at: usize) -> Asked<bool> {
        Ok(self.is_spaced && self.takes(text, at, " ")?)
    }

    pub fn is_free(&self, text: &str, at: usize) -> Asked<bool> {
        self.takes(text, at, self.junk)
    }

    /// Cuts a context down for as long as it passes a test, so that queries in it are short and
    /// nothing in it happens to close what a query opens.
    pub fn shorten(
        &self,
        context: &Context,
        keeps: impl Fn(&Context) -> Asked<bool>,
    ) -> Asked<Context> {
        let deadline = self.queries.count() + tuning::QUERIES_PER_CONTEXT;
        let mut context = context.clone();
        for is_end in [|c| c == '\n', |c: char| c.is_whitespace() || is_mark(c)] {
            let pieces = context.pieces.iter().enumerate();
            let parts =
                pieces.flat_map(|(id, it)| it.split_inclusive(is_end).map(move |it| (id, it)));
            let joined = |parts: &[(usize, &str)]| {
                let mut pieces = vec![String::new(); context.pieces.len()];
                parts.iter().for_each(|&(id, part)| pieces[id].push_str(part));
                Context { pieces }
            };
            let cuts = |parts: &[(usize, &str)]| {
                let sides = parts.chunk_by(|a, b| a.0 == b.0).scan(0, |at, side| {
                    let start = std::mem::replace(at, *at + side.len());
                    Some(deletions(side.len()).map(move |it| start + it.start..start + it.end))
                });
                sides.flatten().map(Cut::deletion).collect()
            };
            let kept = shrink(self.queries, parts.collect(), cuts, |parts| {
                Ok(self.queries.count() < deadline && keeps(&joined(parts))?)
            })?;
            context = joined(&kept);
        }
        Ok(context)
    }
}

/// What a character is, as far as cutting a text into runs goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sort {
    Letter,
    Digit,
    Blank,
    Mark(char),
}

impl Sort {
    pub fn of(c: char) -> Self {
        match c {
            _ if c.is_ascii_digit() => Sort::Digit,
            _ if c.is_alphanumeric() || c == '_' => Sort::Letter,
            _ if c.is_whitespace() => Sort::Blank,
            _ => Sort::Mark(c),
        }
    }

    pub fn is_word(self) -> bool {
        matches!(self, Sort::Letter | Sort::Digit)
    }
}

pub(crate) fn is_word(c: char) -> bool {
    Sort::of(c).is_word()
}

pub(crate) fn is_mark(c: char) -> bool {
    matches!(Sort::of(c), Sort::Mark(_))
}

/// The characters that pass [`is_word`].
pub(crate) fn word_characters() -> ClassUnicode {
    crate::dfa::unicode::named(r"[\p{Alphabetic}\p{N}_]")
}

/// The ASCII marks.
pub(crate) fn marks() -> impl Iterator<Item = char> + Clone {
    ('!'..='~').filter(|&c| is_mark(c))
}

/// Each place between two characters of `text`, with the two.
pub(crate) fn gaps(text: &str) -> impl DoubleEndedIterator<Item = (usize, char, char)> {
    text.char_indices().filter_map(|(at, right)| Some((at, text[..at].chars().next_back()?, right)))
}
