//! Texts one edit away from a sentence.

use std::ops::Range;

use super::indentation::indentation_at;
use super::{ATTEMPTS, Sample, Sampler};
use crate::RuleId;
use crate::chance::below;

impl Sampler<'_> {
    /// A text that the grammar rejects, one edit away from a sentence.
    pub fn near_miss(&mut self) -> Option<String> {
        for _ in 0..ATTEMPTS {
            let sample = self.sample_lexemes()?;
            for _ in 0..ATTEMPTS / 4 {
                let text = self.mutate(&sample);
                if text.len() <= self.bounds.bytes() && !self.parser(RuleId(0)).accepts(&text) {
                    return Some(text);
                }
            }
        }
        None
    }

    /// The sample with a character or a token deleted, inserted, replaced, doubled or swapped with
    /// the next, or with its end cut off. With layout, a line may also be split, joined to the next
    /// or indented otherwise. The grammar may or may not accept the result.
    pub fn mutate(&mut self, sample: &Sample) -> String {
        let text = sample.text.as_str();
        if self.checked.layout().is_some() && self.rng.u8(..3) == 0 {
            return self.mutate_gap(sample);
        }
        let by_token = self.rng.bool();
        let pieces: Vec<Range<usize>> = if by_token {
            self.token_spans(sample)
        } else {
            text.char_indices().map(|(at, c)| at..at + c.len_utf8()).collect()
        };
        let index = below(&mut self.rng, pieces.len());
        let piece = pieces.get(index).cloned().unwrap_or(0..0);
        let (before, old, after) = (&text[..piece.start], &text[piece.clone()], &text[piece.end..]);
        match (self.rng.u8(..12), pieces.get(index + 1)) {
            (0..=2, _) => [before, after].concat(),
            (3, _) => [before, old, old, after].concat(),
            (4, _) => before.to_owned(),
            (5, Some(next)) => {
                let gap = &text[piece.end..next.start];
                [before, &text[next.clone()], gap, old, &text[next.end..]].concat()
            }
            (5..=6, _) => [before, old, &self.random_piece(by_token), after].concat(),
            (7..=8, _) => [before, &self.random_piece(by_token), old, after].concat(),
            _ => [before, &self.random_piece(by_token), after].concat(),
        }
    }

    /// The bytes of the tokens that are neither trivia nor layout.
    fn token_spans(&self, sample: &Sample) -> Vec<Range<usize>> {
        let tokens = sample.lexemes.iter().filter(|(token, _)| !self.trivia.contains(token));
        tokens.map(|(_, span)| span.clone()).filter(|span| !span.is_empty()).collect()
    }

    /// The sample with other line breaks or another indentation before one token.
    fn mutate_gap(&mut self, sample: &Sample) -> String {
        let (text, tokens) = (sample.text.as_str(), self.token_spans(sample));
        let ends = std::iter::once(0).chain(tokens.iter().map(|span| span.end));
        let mut gaps = Vec::from_iter(ends.zip(&tokens).map(|(end, next)| end..next.start));
        // Most gaps lie within a line, where there is less to get wrong.
        if self.rng.bool() {
            gaps.retain(|gap| gap.start == 0 || text[gap.clone()].contains(['\n', '\r']));
        }
        let gap = gaps.get(below(&mut self.rng, gaps.len())).cloned().unwrap_or(0..0);
        let other = tokens.get(below(&mut self.rng, tokens.len())).map_or(0, |span| span.start);
        let old = &text[gap.clone()];
        let new = match self.rng.u8(..6) {
            0 => " ".to_owned(),
            1 => format!("{old} "),
            2 => old.strip_suffix([' ', '\t']).unwrap_or("\n").to_owned(),
            3 => format!("\n{}", indentation_at(text, gap.start)),
            4 => format!("\n{} ", indentation_at(text, gap.start)),
            _ => format!("\n{}", indentation_at(text, other)),
        };
        [&text[..gap.start], &new, &text[gap.end..]].concat()
    }

    /// The text of any token, or any one character.
    fn random_piece(&mut self, by_token: bool) -> String {
        let mut text = String::new();
        let token = below(&mut self.rng, self.spellers.len());
        if let Some(speller) = self.spellers.get_mut(token) {
            speller.spell(&mut self.rng, 3, &mut text);
        }
        if by_token && !text.is_empty() {
            return text;
        }
        let own = text.chars().nth(below(&mut self.rng, text.chars().count()));
        match (self.rng.u8(..16), own) {
            (0, _) => self.rng.char('\0'..' '),
            (1, _) => self.rng.char('\x7F'..='\u{3FF}'),
            (2..=7, Some(own)) => own,
            _ => self.rng.char(' '..='~'),
        }
        .to_string()
    }
}
