//! Tokens that must touch the next one, as the name of a function in a style sheet must its `(`.
//!
//! Such a token gets a variant that matches only there. Like a soft keyword,
//! the variant is taken where the parser expects it.

use ostend_grammar::{Role, TokenId};

use super::Lexer;
use super::context::{Context, gaps, is_mark, is_word};
use super::lexicon::Kin;
use super::matcher::Matcher;
use super::tokenise::Cutting;
use crate::network::{Shape, Terminal};
use crate::present::class;
use crate::query::{Asked, Search};
use crate::tuning;

impl Lexer<'_, '_> {
    /// Lets the lexeme that ends at `at` be written without a blank before what follows it there.
    pub(super) fn admit_touching(&mut self, cutting: &Cutting, at: usize) {
        let lexeme = cutting.words.iter().find(|it| it.span.end == at);
        let Some((lexeme, next)) = lexeme.zip(cutting.text[at..].chars().next()) else { return };
        let (id, token) = (lexeme.readings.first(), &self.lexicon[lexeme.readings.first()]);
        if self.linked.contains(&token.model.unwrap_or(id)) {
            // A variant could be no echo, so the name itself touches what follows.
            self.change(id, |token| {
                token.separator = "";
                token.matcher.terminal.not_before.union(&class::of(" \t\r\n".chars()));
            });
        } else if token.kin != Some(Kin::Touching) {
            self.add_touching(id, next);
        }
    }

    fn add_touching(&mut self, model: TokenId, next: char) {
        log::debug!("{:?} touches {next:?}", self.lexicon[model].witness.text(0));
        // A variant of every name that touches anything would double most edges.
        let all = class::range('\0', char::MAX);
        let guard = match self.lexicon[model].matcher.literal().filter(|it| !it.contains(is_word)) {
            Some(_) => class::of(" \t\r\n".chars()),
            None if is_word(next) => class::of(('\0'..='\x7F').filter(|&c| !is_word(c))),
            None => class::without(&all, &class::of([next])),
        };
        let id =
            self.push(self.lexicon[model].matcher.terminal.shape.clone(), Role::Contextual, "");
        let gate = self.lexicon[model].gate.clone();
        self.change(id, |token| {
            token.matcher.terminal.not_before = guard;
            (token.model, token.kin) = (Some(model), Some(Kin::Touching));
            (token.separator, token.gate) = ("", gate);
        });
    }

    /// Whether some example has `mark` after a word and before a blank, outside free text.
    pub(super) fn stands_alone(&self, mark: &str, text: &str) -> Asked<bool> {
        let texts = self.examples.iter().map(|it| &**it).chain([text]);
        let places = texts.flat_map(|text| {
            let ends = text.match_indices(mark).map(|(at, _)| at + mark.len());
            let is_last = move |&end: &usize| text[end..].starts_with(' ');
            ends.filter(is_last).take(2).map(move |end| (text, end))
        });
        let is_code = |&(text, end): &(&str, usize)| Ok(!self.tester.is_free(text, end)?);
        places.take(tuning::MARKS_TRIED).any_ok(is_code)
    }

    /// A doubled mark that is two brackets in this text, as `]]` is in `[[1]]`: a blank may part
    /// them, and neither may be left out.
    pub(super) fn find_doubled_bracket(&self, cutting: &Cutting) -> Asked<Option<TokenId>> {
        let text = cutting.text;
        let mut kinds = std::collections::BTreeSet::new();
        let doubled = cutting.words.iter().filter(|word| {
            let (id, lexeme) = (word.readings.first(), &text[word.span.clone()]);
            let is_doubled = gaps(lexeme).all(|it| is_mark(it.1) && it.1 == it.2)
                && lexeme.len() == 2
                && lexeme.is_ascii();
            let kind = (id, cutting.token_before(word.span.start));
            is_doubled
                && self.lexicon[id].is_literal()
                && !self.seen.pairs.contains(&kind)
                && kinds.insert(kind)
        });
        let parted = doubled.find_ok(|word| {
            let (context, half) =
                (Context::of(text, word.span.clone()), &text[word.span.start..][..1]);
            Ok(self.tester.fits(&context, &[half, " ", half])?
                && !self.tester.fits(&context, &[half])?
                && !self.tester.fits(&context, &[half, self.tester.junk, half])?)
        })?;
        Ok(parted.map(|it| it.readings.first()))
    }

    /// Replaces a doubled mark by the mark alone, and a variant that touches the second.
    pub(super) fn part_doubled(&mut self, id: TokenId) {
        let Some(half) = self.lexicon[id].witness.text(0).chars().next() else { return };
        self.retire(id);
        let model = self.literal(&half.to_string());
        self.add_touching(model, half);
    }

    /// Makes a token match nothing.
    pub(super) fn retire(&mut self, id: TokenId) {
        self.types.remove(&id);
        let variants = self.lexicon.ids().filter(|&it| self.lexicon[it].model == Some(id));
        Vec::from_iter(variants).into_iter().for_each(|it| self.retire(it));
        self.change(id, |token| {
            let shape = Shape::nothing();
            token.matcher =
                Matcher::new(Terminal { shape, not_before: class::of([]), role: Role::Trivia });
        });
    }
}
