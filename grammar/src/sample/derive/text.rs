//! A text under construction, which always lexes as it was meant to.

use std::ops::Range;

use crate::{Automaton, Sample, TokenId, TokenSet};

struct Lexeme {
    token: TokenId,
    span: Range<usize>,
    /// The tokens that compete for it, as a position in [`Text::masks`].
    mask: usize,
    /// The lexemes up to this one that more text could still change, as a range of `Text::open`.
    open: Range<usize>,
}

pub(super) struct Text<'g> {
    automaton: &'g Automaton,
    text: String,
    lexemes: Vec<Lexeme>,
    masks: Vec<TokenSet>,
    open: Vec<usize>,
    /// A bound on the bytes scanned so far.
    pub work: usize,
}

impl<'g> Text<'g> {
    pub fn new(automaton: &'g Automaton) -> Self {
        Self {
            automaton,
            text: String::new(),
            lexemes: vec![],
            masks: vec![],
            open: vec![],
            work: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn lexemes(&self) -> impl Iterator<Item = (TokenId, Range<usize>)> {
        self.lexemes.iter().map(|it| (it.token, it.span.clone()))
    }

    pub fn lexeme_count(&self) -> usize {
        self.lexemes.len()
    }

    pub fn lexeme(&self, index: usize) -> &str {
        &self.text[self.lexemes[index].span.clone()]
    }

    /// Whether a recent lexeme has this text.
    pub fn has_recently(&self, text: &str) -> bool {
        let mut recent = self.lexemes.iter().rev().take(200);
        recent.any(|it| it.span.len() == text.len() && self.text[it.span.clone()] == *text)
    }

    /// Whether `text` alone is one `token`.
    pub fn is_token(&self, token: TokenId, text: &str, enabled: &TokenSet) -> bool {
        self.automaton.scan(text, 0, enabled) == Some((token, text.len()))
    }

    /// Appends a lexeme, unless it would lex otherwise or change how an earlier one does.
    pub fn push(&mut self, token: TokenId, text: &str, enabled: &TokenSet) -> bool {
        let count = self.lexemes.len();
        let unsettled = self.lexemes.last().map_or(0..0, |last| last.open.clone());
        if self.masks.last() != Some(enabled) {
            self.masks.push(enabled.clone());
        }
        let span = self.text.len()..self.text.len() + text.len();
        self.text.push_str(text);
        self.lexemes.push(Lexeme { token, span, mask: self.masks.len() - 1, open: 0..0 });
        for position in unsettled.start..=unsettled.end {
            let index = if position < unsettled.end { self.open[position] } else { count };
            let Lexeme { token, span, mask, .. } = &self.lexemes[index];
            let scan = self.automaton.scan_prefix(&self.text, span.start, &self.masks[*mask]);
            self.work += self.text.len() - span.start;
            if scan.best != Some((*token, span.end)) {
                self.truncate(count);
                return false;
            }
            self.open.extend(scan.open.then_some(index));
        }
        self.lexemes[count].open = unsettled.end..self.open.len();
        true
    }

    /// Appends a token without text, unless it would be the first.
    pub fn push_empty(&mut self, token: TokenId) -> bool {
        let Some(Lexeme { span, mask, open, .. }) = self.lexemes.last() else { return false };
        let empty = Lexeme { token, span: span.end..span.end, mask: *mask, open: open.clone() };
        self.lexemes.push(empty);
        true
    }

    /// Keeps the first `count` lexemes.
    pub fn truncate(&mut self, count: usize) {
        self.lexemes.truncate(count);
        let last = self.lexemes.last();
        self.text.truncate(last.map_or(0, |last| last.span.end));
        self.masks.truncate(last.map_or(0, |last| last.mask + 1));
        self.open.truncate(last.map_or(0, |last| last.open.end));
    }

    pub fn finish(self) -> Sample {
        Sample { lexemes: self.lexemes().collect(), text: self.text }
    }
}
