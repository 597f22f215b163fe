//! From a text to the tokens that the hypothesis parses, and back.

use std::collections::BTreeSet;

use ostend_grammar::TokenId;

use super::parser::{Chart, Input};
use super::{Phrase, START, Structure};
use crate::hypothesis::Symbol;
use crate::lexer::lexicon::{Lexeme, Readings, Word};

/// A lexeme of a sentence. Without a text it gets a made-up one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Piece<'t> {
    pub readings: Readings,
    pub text: Option<&'t str>,
    /// Whether the example's first error is here.
    pub is_error: bool,
    /// Whether a line break follows that may stand for a mark.
    pub ends_line: bool,
}

pub(super) fn symbols(pieces: &[Piece]) -> Phrase {
    pieces.iter().map(|it| Symbol::Token(it.readings.first())).collect()
}

impl Structure<'_, '_> {
    pub(super) fn pieces<'t>(&self, text: &'t str) -> Option<Vec<Piece<'t>>> {
        let (lexemes, has_breaks) =
            (self.lexicon.lexemes(text)?, self.lexicon.implied_mark().is_some());
        let piece = |(index, it): (usize, &Lexeme)| {
            let gap = lexemes.get(index + 1).map(|next| &text[it.span.end..next.span.start]);
            Piece {
                readings: it.readings,
                text: Some(&text[it.span.clone()]).filter(|it| !it.is_empty()),
                is_error: false,
                ends_line: has_breaks && gap.is_none_or(|it| self.lexicon.line_break(it).is_some()),
            }
        };
        Some(self.with_implied(&Vec::from_iter(lexemes.iter().enumerate().map(piece))))
    }

    pub(super) fn made_up(&self, symbols: &[Symbol]) -> Vec<Piece<'static>> {
        self.words(symbols)
            .iter()
            .map(|it| Piece {
                readings: self.lexicon[it.0].readings,
                text: None,
                is_error: false,
                ends_line: false,
            })
            .collect()
    }

    pub(super) fn chart(&self, pieces: &[Piece]) -> Chart<'_> {
        self.parser.parse(START, pieces.iter().map(|it| Input::Lexeme(it.readings)))
    }

    pub(super) fn is_parsed(&self, pieces: &[Piece]) -> bool {
        if pieces.is_empty() { self.accepts_empty } else { self.chart(pieces).accepts() }
    }

    pub(super) fn written(&self, pieces: &[Piece]) -> Option<String> {
        let end = self.lexicon.lines.as_ref().map(|it| (it.end, None));
        let words = pieces
            .iter()
            .flat_map(|it| [Some((it.readings.first(), it.text)), end.filter(|_| it.ends_line)]);
        let words: Vec<Word> = words.flatten().collect();
        self.render(&words)
    }

    /// The tokens of a text, with the marks that its line breaks stand for.
    pub(super) fn sentence(&self, text: &str) -> Option<Phrase> {
        self.pieces(text).map(|it| symbols(&it))
    }

    /// For each witness of the start, the index of the first of `texts` that it is a part of.
    pub fn sources(&self, texts: &[&str]) -> BTreeSet<usize> {
        let mut witnesses = self[START].witnesses.clone();
        let is_source = |&at: &usize| {
            let count = witnesses.len();
            let sentence =
                (count > 0).then(|| self.sentence(texts[at])).flatten().unwrap_or_default();
            witnesses.retain(|it| !sentence.windows(it.len().max(1)).any(|part| part == it));
            witnesses.len() < count
        };
        (0..texts.len()).filter(is_source).collect()
    }

    /// Whether the last token of a text is a line end that no line break shows.
    pub fn lacks_last_break(&self, text: &str) -> bool {
        let has_break = text[text.trim_end().len()..].contains('\n');
        !has_break
            && self.pieces(text).is_some_and(|it| it.last().is_some_and(|it| it.text.is_none()))
    }

    /// The tokens that the parser takes the lexemes of `text` as, if it parses.
    pub fn tokens(&self, text: &str) -> Option<Vec<TokenId>> {
        let pieces = self.pieces(text).filter(|it| self.is_parsed(it))?;
        Some(self.words(&self.chart(&pieces).taken).into_iter().map(|it| it.0).collect())
    }

    /// As [`Structure::tokens`], without those that have no text.
    pub fn spelled_tokens(&self, text: &str) -> Option<Vec<TokenId>> {
        let tokens = self.pieces(text)?.into_iter().zip(self.tokens(text)?);
        Some(tokens.filter(|it| it.0.text.is_some()).map(|it| it.1).collect())
    }
}
