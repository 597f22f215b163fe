//! Writes the line breaks and the indentation that a derivation's layout tokens call for.
//!
//! A layout token only notes what the next gap must be like. What is left to the judge is rare,
//! such as a line end that the parser has no need of at the end of the text.

use ostend_runtime::scan::{Bracket, Stands, ends_line};

use super::{Derivation, Style};
use crate::chance::below;
use crate::check::LINE_BREAKS;
use crate::{LayoutTokens, Role, TokenId, TokenSet};

/// The state of the layout after the tokens so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Lines {
    /// The latest token, if it is layout.
    latest: Option<TokenId>,
    brackets: usize,
    /// The innermost block, as a position in [`Notes::blocks`].
    block: Option<usize>,
    /// The position in [`Notes::goes_on`] for the latest line end, if that has to be needed.
    needed: Option<usize>,
}

/// What [`Lines`] refer to. It only grows, so that they stay valid when steps are taken back.
#[derive(Default)]
pub(super) struct Notes {
    /// The indentation of each block, and the block around it.
    blocks: Vec<(String, Option<usize>)>,
    /// The tokens that the parser would have taken in place of a line end.
    goes_on: Vec<TokenSet>,
}

impl Derivation<'_, '_> {
    /// Writes any token of a grammar with layout.
    pub(super) fn write_in_layout(
        &mut self,
        layout: &LayoutTokens,
        token: TokenId,
        echo: Option<String>,
    ) -> bool {
        let Lines { latest, brackets, block, needed } = self.lines;
        if self.sampler.checked.grammar().tokens[token.0].pattern.is_layout() {
            self.lines.latest = Some(token);
            return self.note(layout, token, latest).is_some() && self.text.push_empty(token);
        }
        let is_first = self.text.lexeme_count() == 0;
        let would_end = match layout.stands {
            _ if is_first || brackets > 0 => false,
            Stands::Always => true,
            Stands::IfAllowed | Stands::IfBroken => self.expected.contains(layout.line_end),
            Stands::IfNeeded => false,
        };
        let stays_in_line =
            latest.is_some() && layout.stops.contains(token) && self.sampler.rng.bool();
        let written = if needed.is_some_and(|at| self.notes.goes_on[at].contains(token)) {
            false
        } else if latest.is_some() && !stays_in_line || is_first && layout.blocks.is_some() {
            self.write(token, echo, |this, draw| this.write_line_start(layout, draw))
        } else {
            self.write(token, echo, |this, draw| {
                let start = this.text.lexeme_count();
                this.write_gap(draw) && !(would_end && this.pieces(start).any(ends_line))
            })
        };
        let brackets = match layout.bracket(token) {
            Some(Bracket::Open) => brackets + 1,
            Some(Bracket::Close) => brackets.saturating_sub(1),
            Some(Bracket::Stop) | None => brackets,
        };
        self.lines = Lines { latest: None, brackets, block, needed: None };
        written
    }

    /// Notes a layout token, if it can come after the `latest` one.
    fn note(
        &mut self,
        layout: &LayoutTokens,
        token: TokenId,
        latest: Option<TokenId>,
    ) -> Option<()> {
        let starts_line = latest == Some(layout.line_end);
        match layout.blocks {
            Some((indent, _)) if token == indent => {
                starts_line.then_some(())?;
                let indentation = self.indentation() + &self.indent();
                self.notes.blocks.push((indentation, self.lines.block));
                self.lines.block = Some(self.notes.blocks.len() - 1);
            }
            Some((_, dedent)) if token == dedent => {
                (starts_line || latest == Some(dedent)).then_some(())?;
                self.lines.block = self.notes.blocks[self.lines.block?].1;
            }
            _ if latest.is_some() || self.lines.brackets > 0 => return None,
            _ if layout.stands == Stands::IfNeeded => {
                self.lines.needed = Some(self.notes.goes_on.len());
                self.notes.goes_on.push(self.expected.clone());
            }
            _ => {}
        }
        Some(())
    }

    fn indentation(&self) -> String {
        self.lines.block.map(|at| self.notes.blocks[at].0.clone()).unwrap_or_default()
    }

    /// What a block adds to the indentation.
    fn indent(&mut self) -> String {
        let width = match self.request.style {
            Style::Plain => 1,
            Style::Neat => 4,
            _ => 1 + below(&mut self.sampler.rng, 4),
        };
        match self.skipped(&[" ", "\t"]) {
            " " => " ".repeat(width),
            other => other.to_owned(),
        }
    }

    /// Mostly the first of these texts that is trivia, and in a loose sample now and then another.
    fn skipped(&mut self, texts: &[&'static str]) -> &'static str {
        let texts = Vec::from_iter(texts.iter().filter(|text| self.cut(text).is_some()));
        let rng = &mut self.sampler.rng;
        let varies = self.request.style == Style::Loose && rng.u8(..3) == 0;
        texts.get(if varies { below(rng, texts.len()) } else { 0 }).map_or("", |text| text)
    }

    /// The pieces of a text that is all trivia.
    fn cut<'t>(&self, mut text: &'t str) -> Option<Vec<(TokenId, &'t str)>> {
        let (checked, mut pieces) = (self.sampler.checked, Vec::new());
        while !text.is_empty() {
            let (token, end) = checked.automaton().scan(text, 0, &self.enabled)?;
            (checked.grammar().tokens[token.0].role == Role::Trivia).then_some(())?;
            pieces.push((token, &text[..end]));
            text = &text[end..];
        }
        Some(pieces)
    }

    fn write_trivia(&mut self, text: &str) -> bool {
        let push = |pieces: Vec<_>, this: &mut Self| {
            pieces.into_iter().all(|(token, piece)| this.text.push(token, piece, &this.enabled))
        };
        self.cut(text).is_some_and(|pieces| push(pieces, self))
    }

    /// The lexemes from the one at `start` on.
    fn pieces(&self, start: usize) -> impl DoubleEndedIterator<Item = &str> {
        (start..self.text.lexeme_count()).map(|index| self.text.lexeme(index))
    }

    /// Writes the gap before the first token of a line, with blank lines and comments if it is loose.
    fn write_line_start(&mut self, layout: &LayoutTokens, draw: usize) -> bool {
        let (start, mut gap) = (self.text.lexeme_count(), String::new());
        let is_loose = self.request.style == Style::Loose && draw < 2 || draw > 3;
        let more = if is_loose { below(&mut self.sampler.rng, 5).saturating_sub(2) } else { 0 };
        for _ in 0..usize::from(start > 0) + more {
            if is_loose && self.sampler.rng.bool() {
                gap += &self.any_trivia().1;
            }
            gap += self.skipped(&LINE_BREAKS);
        }
        let is_free = layout.blocks.is_none() && is_loose && self.sampler.rng.bool();
        gap += &if is_free { self.indent() } else { self.indentation() };
        // A comment can swallow the break that was meant to end its line.
        self.write_trivia(&gap)
            && self
                .pieces(start)
                .rfind(|it| it.contains(['\n', '\r']))
                .map_or(start == 0, ends_line)
    }

    /// Whether the last token is a line end for which the end of the text will not do.
    pub(super) fn needs_last_break(&self) -> bool {
        let layout = self.sampler.checked.layout();
        self.lines.latest.is_some() && layout.is_some_and(|it| it.stands == Stands::IfBroken)
    }

    /// Ends the text with a line break, if its last token calls for one.
    pub(super) fn write_last_break(&mut self) {
        if self.lines.latest.is_some() {
            let line_break = self.skipped(&LINE_BREAKS);
            self.write_trivia(line_break);
        }
    }
}
