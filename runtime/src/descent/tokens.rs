//! Looking at tokens, and taking them.
//!
//! If a grammar has tokens whose context matters, each method that takes a token is told which of
//! them can come after it. Those methods end in `_before`.

use super::{Descent, Failed, Language, Outcome, Shared};
use crate::Context;
use crate::builder::Build;
use crate::scan::{Lead, Lexeme, Lexer, Point, Token, lead_past_blanks};

impl<L: Language, B: Build<L::Kind>> Descent<'_, '_, L, B> {
    /// Looks at the first token.
    #[inline]
    pub fn begin(&mut self, next: impl Context<L::Kind>) -> Outcome {
        self.advance(0, next);
        if L::LEXICON.tight_start() && self.ahead.start > 0 { Err(Failed) } else { Ok(()) }
    }

    #[inline(always)]
    fn advance(&mut self, from: usize, next: impl Context<L::Kind>) {
        if L::IS_BYTEWISE {
            return self.advance_by_byte(from);
        }
        if L::LEXICON.layout().is_some() {
            return read_in_layout::<L>(self.shared, &mut self.ahead, from, next);
        }
        // Taken apart, the token stays in registers. As a whole it would be copied through the stack.
        let parts = |Lexeme { kind, start, end, .. }| (kind, start, end);
        let (kind, start, end) = match lead_past_blanks(&L::LEXICON, self.text, from) {
            (Lead::Whole(kind), start) => (kind, start, start + 1),
            (_, start) if const { L::COPIES_SCANNER && !cfg!(debug_assertions) } => {
                parts(self.shared.lexer.read(&L::LEXICON, start, &next))
            }
            (_, start) => parts(read::<L>(&mut self.shared.lexer, start, next)),
        };
        (self.ahead.kind, self.ahead.start, self.ahead.end) = (kind, start, end);
    }

    /// The next token.
    #[inline(always)]
    pub fn peek(&self) -> L::Kind {
        if L::IS_BYTEWISE { L::LEXICON.token_of(self.byte) } else { self.ahead.kind }
    }

    /// Whether this is the next token.
    #[inline(always)]
    pub fn at(&self, token: L::Kind) -> bool {
        L::LEXICON.only_byte(token).map_or(self.peek() == token, |byte| self.byte == byte)
    }

    /// The next token, with the layout after it.
    #[inline(always)]
    pub(super) fn token(&self) -> Token<L::Kind> {
        self.ahead.with_lines(self.shared.state.lines)
    }

    /// Takes the next token.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bump(&mut self) {
        self.bump_before(());
    }

    /// Takes the next token, if it is this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat(&mut self, token: L::Kind) -> bool {
        self.eat_before(token, ())
    }

    /// Takes the next token, which must be this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect(&mut self, token: L::Kind) -> Outcome {
        self.expect_before(token, ())
    }

    /// [`Descent::bump`], with the tokens that can come after.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bump_before(&mut self, next: impl Context<L::Kind>) {
        self.take(self.peek(), next);
    }

    /// Takes the next token, which is known to be this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(&mut self, token: L::Kind, next: impl Context<L::Kind>) {
        let end = if L::IS_BYTEWISE { self.finish_token(token) } else { Some(self.ahead.end) };
        let Some(end) = end else { return };
        self.builder.token(token, self.ahead.start, end);
        if L::LEXICON.tight_end() {
            self.shared.state.behind = end;
        }
        self.advance(end, next);
    }

    /// [`Descent::eat`], with the tokens that can come after.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat_before(&mut self, token: L::Kind, next: impl Context<L::Kind>) -> bool {
        let is_next = self.at(token);
        if is_next {
            self.take(token, next);
        }
        is_next
    }

    /// [`Descent::expect`], with the tokens that can come after.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect_before(&mut self, token: L::Kind, next: impl Context<L::Kind>) -> Outcome {
        if !self.eat_before(token, next) {
            core::hint::cold_path();
            return Err(Failed);
        }
        Ok(())
    }
}

/// The one copy of a language's scanner that rule functions call, with or without a tree.
#[inline(never)]
fn read<L: Language>(
    lexer: &mut Lexer<'_>,
    start: usize,
    next: impl Context<L::Kind>,
) -> Lexeme<L::Kind> {
    lexer.read(&L::LEXICON, start, &next)
}

/// The same for a language with layout. It replaces `token`, which ends at `at`, by the next one.
#[inline(never)]
fn read_in_layout<L: Language>(
    Shared { lexer, state, .. }: &mut Shared<'_, L::Kind>,
    token: &mut Lexeme<L::Kind>,
    at: usize,
    next: impl Context<L::Kind>,
) {
    let Some(layout) = L::LEXICON.layout() else { return };
    let found =
        lexer.read_in_layout((&L::LEXICON, layout), Point { at, lines: state.lines }, &next);
    (*token, state.lines) = (found.with_lines(()), found.lines);
}
