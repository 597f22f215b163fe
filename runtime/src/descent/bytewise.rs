//! Reading with a [bytewise](crate::Lexicon::IS_BYTEWISE) scanner, where the next token is just a byte.

use core::hint::cold_path;

use super::{Descent, Language};
use crate::builder::Build;
use crate::scan::{FEW_BLANKS, Lexer, contains, pass};

/// Stands for the end of the text. Like the next, it is no byte of UTF-8.
const END: u8 = 0xFF;
/// Stands for a token that broke off.
const BROKEN: u8 = 0xFE;

impl<L: Language, B: Build<L::Kind>> Descent<'_, '_, L, B> {
    /// Matches the next token, and gives its end. If it breaks off, no rule can go on.
    #[inline(always)]
    pub(super) fn finish_token(&mut self, token: L::Kind) -> Option<usize> {
        let scan = &mut self.shared.lexer.contest(self.text, self.ahead.start);
        let end = L::LEXICON.finish(token, scan).ok();
        if end.is_none() {
            cold_path();
            self.byte = BROKEN;
        }
        end
    }

    /// Looks at the first byte from `at` on that is no trivia.
    #[inline(always)]
    pub(super) fn advance_by_byte(&mut self, at: usize) {
        let byte = byte_at(self.text.as_bytes(), at);
        (self.ahead.start, self.byte) = if byte <= L::LAST_TRIVIA {
            // Even indented text is read faster with this out of the way.
            cold_path();
            self.past_trivia(at, byte)
        } else {
            (at, byte)
        };
    }

    /// The place and the value of the first byte that is no trivia. `first` is the byte at `at`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn past_trivia(&mut self, mut at: usize, first: u8) -> (usize, u8) {
        let bytes = self.text.as_bytes();
        // Mostly a blank and a few spaces, whose number the processor predicts.
        if contains(L::BLANKS, b' ')
            && contains(L::BLANKS, first)
            && let Some(few) = bytes.get(at..at + FEW_BLANKS)
        {
            for (offset, &byte) in few.iter().enumerate().skip(1) {
                match byte {
                    b' ' => {}
                    _ if byte > L::LAST_TRIVIA => return (at + offset, byte),
                    _ => break,
                }
            }
        }
        at = pass(bytes, at, L::BLANKS);
        let byte = byte_at(bytes, at);
        if byte <= L::LAST_TRIVIA && L::LEXICON.is_trivia(L::LEXICON.token_of(byte)) {
            at = scan_trivia::<L>(&mut self.shared.lexer, at);
        }
        (at, byte_at(bytes, at))
    }
}

#[inline(always)]
fn byte_at(bytes: &[u8], at: usize) -> u8 {
    let Some(&byte) = bytes.get(at) else {
        cold_path();
        return END;
    };
    byte
}

#[cold]
#[inline(never)]
fn scan_trivia<L: Language>(lexer: &mut Lexer<'_>, start: usize) -> usize {
    lexer.read(&L::LEXICON, start, &()).start
}
