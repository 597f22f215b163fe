//! Puts a derivation's tokens into its text, with trivia between them.

use super::{Derivation, Style};
use crate::TokenId;
use crate::chance::below;

/// Texts tried for one token, or for one gap.
const DRAWS: usize = 6;

impl Derivation<'_, '_> {
    /// Writes a gap and a token, whose text is `echo` if that is given. `write_gap` is told how
    /// often it has failed.
    pub(super) fn write(
        &mut self,
        token: TokenId,
        echo: Option<String>,
        write_gap: impl Fn(&mut Self, usize) -> bool,
    ) -> bool {
        let Some(text) = echo.or_else(|| self.draw(token)) else { return false };
        let count = self.text.lexeme_count();
        let tight = count == 0 && self.sampler.checked.grammar().tight_start;
        if tight || self.sampler.trivia.is_empty() {
            return self.text.push(token, &text, &self.enabled);
        }
        for draw in 0..DRAWS {
            if write_gap(self, draw) && self.text.push(token, &text, &self.enabled) {
                return true;
            }
            self.text.truncate(count);
        }
        false
    }

    /// Writes trivia in the sample's style, and after failed draws in any other.
    pub(super) fn write_gap(&mut self, draw: usize) -> bool {
        let is_first = self.text.lexeme_count() == 0;
        let spaced = matches!(self.request.style, Style::Spaced | Style::Neat) && !is_first;
        match draw {
            0 if self.request.style == Style::Loose => self.write_any_gap(),
            0 if spaced => self.write_plain_gap(),
            0 => true,
            1 if !spaced => self.write_plain_gap(),
            _ => self.write_any_gap(),
        }
    }

    /// Perhaps writes trivia after the last token.
    pub(super) fn write_end(&mut self) {
        let grammar = self.sampler.checked.grammar();
        let tight = grammar.tight_end || grammar.tight_start && self.text.lexeme_count() == 0;
        match self.request.style {
            _ if tight || self.sampler.trivia.is_empty() => {}
            _ if self.needs_last_break() => self.write_last_break(),
            Style::Loose => _ = self.write_any_gap(),
            Style::Spaced => self.write_last_break(),
            Style::Plain | Style::Neat | Style::Dense => {}
        }
    }

    /// A text that the token wins, and if possible one that the sample does not have yet.
    fn draw(&mut self, token: TokenId) -> Option<String> {
        let is_literal = self.sampler.checked.grammar().tokens[token.0].pattern.is_literal();
        let (speller, rng) = (&mut self.sampler.spellers[token.0], &mut self.sampler.rng);
        let plain = matches!(self.request.style, Style::Plain | Style::Neat);
        let mut repeated = None;
        for draw in 0..DRAWS {
            let mut text = String::new();
            if plain && draw == 0 && self.tries < 2 {
                text.push_str(&speller.plainest);
            } else {
                let length = match rng.u8(..16) {
                    _ if plain => below(rng, draw + 1),
                    0..=2 => below(rng, 3),
                    3 => below(rng, 20),
                    _ => 2 + below(rng, 6),
                };
                speller.spell(rng, length, &mut text);
            }
            if self.text.is_token(token, &text, &self.enabled) {
                // A single character is seldom a whole name, and there are few to choose from.
                let tolerable = plain || is_literal || repeated.is_some() && text.len() == 1;
                if tolerable || !self.text.has_recently(&text) {
                    return Some(text);
                }
                repeated = Some(text);
            }
        }
        repeated
    }

    fn write_plain_gap(&mut self) -> bool {
        let token = self.sampler.trivia[0];
        self.text.push(token, &self.sampler.spellers[token.0].plainest, &self.enabled)
    }

    /// Writes up to three pieces of trivia, and says whether all lexed as they were meant to.
    fn write_any_gap(&mut self) -> bool {
        let pieces = match self.sampler.rng.u8(..16) {
            0..=4 => 0,
            5..=9 => return self.write_plain_gap(),
            10..=13 => 1,
            14 => 2,
            _ => 3,
        };
        (0..pieces).all(|_| {
            let (token, text) = self.any_trivia();
            self.text.push(token, &text, &self.enabled)
        })
    }

    /// A piece of trivia, in a grammar that has some.
    pub(super) fn any_trivia(&mut self) -> (TokenId, String) {
        let sampler = &mut *self.sampler;
        let token = sampler.trivia[below(&mut sampler.rng, sampler.trivia.len())];
        let longest = if token == sampler.trivia[0] { 4 } else { 12 };
        let (length, mut text) = (below(&mut sampler.rng, longest), String::new());
        sampler.spellers[token.0].spell(&mut sampler.rng, length, &mut text);
        (token, text)
    }
}
