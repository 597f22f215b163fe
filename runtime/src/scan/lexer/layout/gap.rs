//! Reads the trivia between two tokens, and finds the line breaks in it that count.

use crate::scan::{Lead, Lexeme, Lexer, lead_past_blanks};
use crate::{Context, Kind, Lexicon};

const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// Whether a character is white space or a byte order mark.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == BYTE_ORDER_MARK
}

/// Whether a piece of trivia ends a line. A comment that holds a line break does not.
pub fn ends_line(trivia: &str) -> bool {
    trivia.chars().all(is_blank) && trivia.contains(['\n', '\r'])
}

/// The trivia before a token.
pub(super) struct Gap<K> {
    /// Where the first piece starts that ends a line.
    pub(super) first_break: Option<usize>,
    /// Where the line starts that comes after the last such piece's last break.
    line: Option<usize>,
    pub(super) next: Lexeme<K>,
}

impl<K: Kind> Gap<K> {
    /// The white space that starts the token's line. Without a break, that line starts at `line`.
    pub(super) fn indentation<'s>(&self, text: &'s str, line: usize) -> &'s str {
        if self.next.kind == K::END {
            return "";
        }
        let before = &text[self.line.unwrap_or(line)..self.next.start];
        if before.bytes().all(|byte| byte == b' ') {
            return before;
        }
        let before = before.trim_start_matches(BYTE_ORDER_MARK);
        &before[..before.len() - before.trim_start().len()]
    }
}

impl Lexer<'_> {
    /// The trivia from `from` on, and the token after it.
    #[inline(always)]
    pub(super) fn gap<L: Lexicon>(
        &mut self,
        lexicon: &L,
        from: usize,
        context: &impl Context<L::Kind>,
    ) -> Gap<L::Kind> {
        let (text, mut at, mut first_break, mut line) = (self.text, from, None, None);
        let mut note = |start: usize, end: usize| {
            let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
            if let Some(last) = text.as_bytes()[start..end].iter().rposition(is_break) {
                (first_break, line) = (first_break.or(Some(start)), Some(start + last + 1));
            }
        };
        let next = loop {
            // In a grammar with layout, a line break is a blank only as part of white space.
            let (lead, start) = lead_past_blanks(lexicon, text, at);
            note(at, start);
            let (kind, end) = match lead {
                Lead::Whole(kind) => (kind, start + 1),
                _ if start == text.len() => (L::Kind::END, start),
                _ => self.longest(lexicon, start, context),
            };
            if !lexicon.is_trivia(kind) {
                break Lexeme::new(kind, start, end);
            }
            if ends_line(&text[start..end]) {
                note(start, end);
            } else if end == text.len() && text[start..].ends_with(['\n', '\r']) {
                // The line is continued, and nothing follows.
                break Lexeme::new(L::Kind::ERROR, start, end);
            }
            at = end;
        };
        Gap { first_break, line, next }
    }
}
