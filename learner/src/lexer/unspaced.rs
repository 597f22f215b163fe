//! Tokens of a language that takes no blanks between them, so that no blank shows where one ends.
//!
//! A run of letters and digits is one token, and so is each other character and each quoted text.
//! From there on a word is a keyword or a member of a type, as in any language. So is a mark: those
//! that can replace each other freely, as in a field of a table, are a type.

use std::collections::BTreeSet;
use std::ops::Range;

use regex_syntax::hir::ClassUnicode;

use super::Lexer;
use super::context::{Context, is_word, word_characters};
use super::membership::{Definition, Extent};
use super::tokenise::Cutting;
use crate::dfa::unicode;
use crate::present::class;
use crate::query::{Asked, Search};
use crate::tuning;

/// The characters that a word may hold, besides the marks of its compounds.
pub(super) fn run_characters() -> ClassUnicode {
    class::union([&word_characters(), &unicode::wide()])
}

/// The runs of letters and digits in `text`.
pub(super) fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let runs = text.split(|c| !is_word(c)).filter(|it| !it.is_empty());
    runs.map(move |it| it.as_ptr().addr() - text.as_ptr().addr())
        .map(|start| start..end_of_run(text, start))
}

fn end_of_run(text: &str, start: usize) -> usize {
    text[start..].find(|c| !is_word(c)).map_or(text.len(), |it| start + it)
}

impl Lexer<'_, '_> {
    /// Whether `texts` have only fixed words, and more of them than letters (`aca`, `abcba`) or one
    /// that may be doubled. Then the letters are the tokens.
    pub(super) fn are_letters_tokens(&self, texts: &[&str]) -> Asked<bool> {
        let mut seen = BTreeSet::new();
        let all = texts.iter().flat_map(|&text| runs(text).map(move |span| (text, span)));
        let distinct = all.filter(|(text, span)| seen.insert(&text[span.clone()]));
        let places = Vec::from_iter(distinct.take(tuning::TEXTS_SURVEYED));
        let words = Vec::from_iter(places.iter().map(|(text, span)| &text[span.clone()]));
        let letters = BTreeSet::from_iter(words.iter().flat_map(|it| it.chars()));
        let holds_another = |word: &&&str| words.iter().any(|it| it != *word && word.contains(it));
        let is_repeatable = |(text, span): &&(&str, Range<usize>)| {
            self.tester.fits(&Context::of(text, span.clone()), &[&text[span.clone()].repeat(2)])
        };
        Ok((words.len() + words.iter().filter(holds_another).count() > letters.len()
            || places.iter().any_ok(is_repeatable)?)
            && !places.iter().any_ok(|(text, span)| {
                self.varies(&Context::of(text, span.clone()), &text[span.clone()])
            })?)
    }

    /// What keeps a word from matching only a part of a run.
    pub(super) fn guard_for(&self, lexeme: &str) -> ClassUnicode {
        let is_word =
            lexeme.contains(is_word) && lexeme.chars().filter(|&c| !is_word(c)).count() < 2;
        let is_run = is_word && !self.is_spaced() && !self.are_letters_tokens;
        if is_run { word_characters() } else { ClassUnicode::empty() }
    }

    /// Makes a token match at a place where none does.
    pub(super) fn mend_unspaced(&mut self, cutting: &Cutting, at: usize) -> Asked {
        let text = cutting.text;
        let Some(first) = text[at..].chars().next() else { return Ok(()) };
        if is_word(first) && !self.are_letters_tokens {
            let (span, before) = (at..end_of_run(text, at), text[..at].char_indices().next_back());
            if before.into_iter().any_ok(|it| self.admit_link(cutting, it.0, span.clone()))? {
                return Ok(());
            }
            return self.admit_piece(cutting, span);
        }
        let span = at..at + first.len_utf8();
        let (context, mark) = (Context::of(text, span.clone()), &text[span]);
        if first.is_whitespace()
            && first != '\n'
            && first != '\r'
            && self.tester.fits(&context, &[mark, mark])?
            && !self.varies(&context, mark)?
        {
            let mut definition = Definition::new(Extent::Tight, context);
            definition.within = unicode::named(r"[\s\x00-\x1F]");
            definition.admits_marks = true;
            return self.new_type_at(definition, mark, None).map(drop);
        }
        let name = self.name_type_for(None, mark)?.filter(|_| !first.is_ascii());
        if let Some(id) = name {
            return self.extend_type(id, mark);
        }
        let classes = self.types.iter().filter(|it| it.1.definition.is_single);
        let mut witnesses = classes.map(|it| self.lexicon[*it.0].witness.text(0));
        // A class that has its place and lacks it has been tried with it.
        let is_special = witnesses.by_ref().any_ok(|it| self.tester.fits(&context, &[it]))?;
        if is_word(first) || !first.is_ascii() || is_special || !self.varies(&context, mark)? {
            self.literal(mark);
            return Ok(());
        }
        let mut definition = Definition::new(Extent::Tight, context);
        definition.within = class::of(('\0'..='\x7F').filter(|&c| !is_word(c)));
        (definition.is_single, definition.admits_marks) = (true, true);
        self.new_type_at(definition, mark, None).map(drop)
    }

    /// The quoted text whose opener ends at `body`, if junk may stand in it and on neither side.
    pub(super) fn find_quoted(&self, text: &str, body: usize) -> Asked<Option<Range<usize>>> {
        let is_free = |at: usize| self.tester.is_free(text, at);
        let Some((mut start, opener)) = text[..body].char_indices().next_back() else {
            return Ok(None);
        };
        // Where a text may start with junk, as a table may, quotes only change what else is text.
        if is_word(opener)
            || !is_free(body)?
            || is_free(start)?
            || self
                .examples
                .iter()
                .take(tuning::LINKS_TRIED)
                .any_ok(|it| self.tester.is_free(it, 0))?
        {
            return Ok(None);
        }
        let tripled = opener.to_string().repeat(3);
        let is_tripled = text[..body].ends_with(&tripled);
        start = if is_tripled { body - tripled.len() } else { start };
        // A fixed word before the quote belongs to it: `r"…"`.
        let prefix = runs(&text[..start]).last().filter(|it| it.end == start);
        let prefix = prefix
            .into_iter()
            .find_ok(|it| Ok(!self.varies(&Context::of(text, it.clone()), &text[it.clone()])?))?;
        start = prefix.map_or(start, |it| it.start);
        if is_tripled {
            let closers =
                text[body..].match_indices(&tripled).map(|it| body + it.0 + tripled.len());
            return Ok(closers.find_ok(|&end| Ok(!is_free(end)?))?.map(|end| start..end));
        }
        let places = Vec::from_iter(
            text[body..].char_indices().map(|(at, c)| (body + at + c.len_utf8(), c)),
        );
        let mut rest = &places[..];
        loop {
            let marks = rest.iter().enumerate().filter(|it| !is_word(it.1.1));
            let Some((bound, &(end, first))) = marks.find_ok(|it| Ok(!is_free(it.1.0)?))? else {
                return Ok(None);
            };
            let near = rest[bound..].iter().take(tuning::LONGEST_ESCAPE).enumerate();
            // In `«a»,«b»` junk may soon stand again, as it may after an escape.
            match near.find_ok(|it| is_free(it.1.0))? {
                Some((length, last)) if first != opener && (last.1 != opener || length < 2) => {
                    rest = &rest[bound + length..]
                }
                _ => return Ok(Some(start..end)),
            }
        }
    }
}
