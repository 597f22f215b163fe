//! Finds the next token: skips trivia, and takes the longest match.

mod layout;
mod respell;

pub(crate) use layout::{LayoutState, Lines, Phase, Point, Spot, Token};
pub use layout::{ends_line, is_blank};
pub(crate) use respell::respellings;

use super::{Lead, Lexeme, Lexicon, Memo, Scan, runs};
use crate::{Context, Kind};

/// Up to so many blanks are passed sooner one by one than by vectors.
pub(crate) const FEW_BLANKS: usize = 8;

/// Reads tokens from a text, at any position and in any context.
pub(crate) struct Lexer<'s> {
    pub(crate) text: &'s str,
    memo: Memo,
    pub(crate) layout: LayoutState<'s>,
    /// Counts the reading that a parser's position does not show: tokens that are empty, that break
    /// off, or that are only looked at.
    pub(crate) work: usize,
}

impl<'s> Lexer<'s> {
    #[inline]
    pub(crate) fn new(text: &'s str, layout: LayoutState<'s>) -> Self {
        Lexer { text, memo: Memo::default(), layout, work: 0 }
    }

    /// `text` is this lexer's own, which a caller may have in registers.
    #[inline(always)]
    pub(crate) fn contest<K: Kind>(&mut self, text: &'s str, start: usize) -> Scan<'_, K> {
        let none = (K::ERROR, start);
        Scan { text, start, memo: &mut self.memo, best: none, nearest: none }
    }

    #[inline(always)]
    fn scan<L: Lexicon>(
        &mut self,
        lexicon: &L,
        start: usize,
        context: &impl Context<L::Kind>,
    ) -> Scan<'_, L::Kind> {
        let mut scan = self.contest(self.text, start);
        lexicon.scan(&mut scan, context);
        scan
    }

    /// The token that wins at `start`, and its end.
    #[inline(always)]
    fn longest<L: Lexicon>(
        &mut self,
        lexicon: &L,
        start: usize,
        context: &impl Context<L::Kind>,
    ) -> (L::Kind, usize) {
        let Scan { best, nearest: (_, stuck), .. } = self.scan(lexicon, start, context);
        if best.0 == L::Kind::ERROR {
            self.work += stuck - start;
        }
        best
    }

    /// Skips blanks, and gives the next token if it is one byte, or else where it starts.
    #[inline(always)]
    fn glance<L: Lexicon>(&self, lexicon: &L, start: usize) -> Result<Lexeme<L::Kind>, usize> {
        match lead_past_blanks(lexicon, self.text, start) {
            (Lead::Whole(kind), start) => Ok(Lexeme::new(kind, start, start + 1)),
            (_, start) => Err(start),
        }
    }

    /// The first token that is not trivia, from a `start` that [`lead_past_blanks`] has given.
    #[inline(always)]
    pub(crate) fn read<L: Lexicon>(
        &mut self,
        lexicon: &L,
        mut start: usize,
        context: &impl Context<L::Kind>,
    ) -> Lexeme<L::Kind> {
        while start < self.text.len() {
            let (kind, end) = self.longest(lexicon, start, context);
            if !lexicon.is_trivia(kind) {
                return Lexeme::new(kind, start, end);
            }
            match self.glance(lexicon, end) {
                Ok(lexeme) => return lexeme,
                Err(next) => start = next,
            }
        }
        Lexeme::new(L::Kind::END, start, start)
    }

    /// The first token after `from` that is not trivia.
    #[inline(always)]
    pub(crate) fn next<L: Lexicon>(
        &mut self,
        lexicon: &L,
        from: Point,
        context: &impl Context<L::Kind>,
    ) -> Token<L::Kind> {
        match lexicon.layout() {
            Some(layout) => self.next_in_layout((lexicon, layout), from, context),
            None => self.next_plain(lexicon, from.at, context).with_lines(Lines::default()),
        }
    }

    /// [`Lexer::next`] for a grammar without layout, which has no [`Lines`] to pass in and out.
    #[inline]
    fn next_plain<L: Lexicon>(
        &mut self,
        lexicon: &L,
        start: usize,
        context: &impl Context<L::Kind>,
    ) -> Lexeme<L::Kind> {
        self.glance(lexicon, start).unwrap_or_else(|start| self.read(lexicon, start, context))
    }

    /// What stands at `start`, for a message or to be skipped: a token, even if it is trivia, or
    /// else the part of one that could be read, a word or a character. The second result is the
    /// token that broke off.
    #[cold]
    pub(crate) fn inspect<L: Lexicon>(
        &mut self,
        lexicon: &L,
        start: usize,
        context: &impl Context<L::Kind>,
    ) -> (Lexeme<L::Kind>, Option<L::Kind>) {
        let rest = &self.text[start..];
        let Some(first) = rest.chars().next() else {
            return (Lexeme::new(L::Kind::END, start, start), None);
        };
        if let Lead::Blank(kind) | Lead::Whole(kind) = lexicon.lead(rest.as_bytes()[0]) {
            return (Lexeme::new(kind, start, start + 1), None);
        }
        let Scan { best: (kind, end), nearest: (broken, stuck), .. } =
            self.scan(lexicon, start, context);
        if end > start {
            (Lexeme::new(kind, start, end), None)
        } else if stuck > start {
            (Lexeme::new(kind, start, stuck), Some(broken))
        } else {
            /// Bounds the work, should recovery step through a long word.
            const LONGEST_WORD: usize = 64;
            let word = rest.chars().take(LONGEST_WORD).take_while(|c| c.is_alphanumeric());
            let length = word.map(char::len_utf8).sum::<usize>().max(first.len_utf8());
            (Lexeme::new(kind, start, start + length), None)
        }
    }
}

/// Skips blanks, and gives what the next byte says and where it is.
#[inline(always)]
pub(crate) fn lead_past_blanks<L: Lexicon>(
    lexicon: &L,
    text: &str,
    start: usize,
) -> (Lead<L::Kind>, usize) {
    let lead = |at| text.as_bytes().get(at).map_or(Lead::Undecided, |&byte| lexicon.lead(byte));
    let (mut found, mut at) = (lead(start), start);
    while let Lead::Blank(_) = found {
        at += 1;
        if at - start == FEW_BLANKS {
            at = pass_blanks::<L>(text.as_bytes(), at);
        }
        found = lead(at);
    }
    (found, at)
}

#[inline(never)]
fn pass_blanks<L: Lexicon>(bytes: &[u8], at: usize) -> usize {
    runs::pass(bytes, at, L::BLANKS)
}
