//! Lexemes that hold a mark, as `3.14` and `max-size` do, in a language without blanks.
//!
//! Such a compound is one token if it may stand wherever its first word may, and its mark takes
//! nothing but words beside it. `1+1` may stand wherever `1` may, but so may `1+(1)`.

use std::collections::BTreeSet;
use std::ops::Range;

use ostend_grammar::TokenId;

use super::Lexer;
use super::context::{Context, gaps, is_word};
use super::lexicon::Lexeme;
use super::membership::Extent;
use crate::query::{Asked, Search};
use crate::tuning;

/// A lexeme of an example, and where it stands.
#[derive(Clone)]
pub(super) struct Compound {
    pub context: Context,
    pub lexeme: String,
}

/// A word of a type, a mark that touches it, and the word beyond that mark if there is one.
struct Candidate<'t> {
    text: &'t str,
    word: TokenId,
    mark: Lexeme,
    span: Range<usize>,
}

impl Lexer<'_, '_> {
    /// The first compound of `texts` that no token matches.
    pub(super) fn find_compound(&self, texts: &[&str]) -> Asked<Option<Compound>> {
        let mut kinds = BTreeSet::new();
        let candidates = texts.iter().flat_map(|text| self.candidates(text)).filter(|it| {
            let sides = [it.span.start < it.mark.span.start, it.mark.span.end < it.span.end];
            kinds.insert((it.word, it.mark.readings, sides))
        });
        let found = candidates
            .find_ok(|it| Ok(self.fits_everywhere(it)? && !self.is_operator(it, texts)?))?;
        Ok(found.map(|Candidate { text, span, .. }| Compound {
            context: Context::of(text, span.clone()),
            lexeme: text[span].to_owned(),
        }))
    }

    fn candidates<'t>(&self, text: &'t str) -> Vec<Candidate<'t>> {
        let lexemes = self.lexicon.lexemes(text).unwrap_or_default();
        let word = |index: Option<usize>| {
            let lexeme =
                lexemes.get(index?).filter(|it| text[it.span.clone()].contains(is_word))?;
            (self.extent(lexeme.readings.first()) != Some(Extent::Closed)).then_some(lexeme)
        };
        let candidate = |(index, mark): (usize, &Lexeme)| {
            let (before, after) = (word(index.checked_sub(1)), word(Some(index + 1)));
            let id = before.or(after)?.readings.first();
            let is_mark =
                text[mark.span.clone()].chars().all(|c| c.is_ascii_punctuation() && !is_word(c));
            let is_plain = self.types.contains_key(&id) && !self.linked.contains(&id);
            let span = before.unwrap_or(mark).span.start..after.unwrap_or(mark).span.end;
            (is_mark && is_plain && self.lexicon[mark.readings.first()].is_literal())
                .then(|| Candidate { text, word: id, mark: mark.clone(), span })
        };
        lexemes.iter().enumerate().filter_map(candidate).collect()
    }

    /// Whether the places of its first word take it, those aside that its mark leads to.
    fn fits_everywhere(&self, candidate: &Candidate) -> Asked<bool> {
        let Candidate { text, word, mark, span } = candidate;
        let sites = self.seen.sites.get(word).into_iter().flatten();
        let others = sites.filter(|it| it.0[0] != Some(mark.readings.first()));
        let is_open = |site: &&Context| !site.right().starts_with(&text[mark.span.clone()]);
        let (lexeme, own) = (&text[span.clone()], Context::of(text, span.clone()));
        let sites = Vec::from_iter(others.map(|it| &**it.1).filter(is_open));
        let plain = self.lexicon[*word].witness.text(0);
        Ok(self.tester.fits(&own, &[&plain])?
            && (!sites.is_empty() || own.with(&[]).is_empty())
            && sites.into_iter().all_ok(|site| {
                Ok(self.tester.fits(site, &[lexeme])? || !self.tester.fits(site, &[&plain])?)
            })?)
    }

    /// Whether what stands beside its mark in some example, and is no word, may do so here too.
    fn is_operator(&self, candidate: &Candidate, texts: &[&str]) -> Asked<bool> {
        let Candidate { text, mark, span, .. } = candidate;
        let sign = &text[mark.span.clone()];
        let (head, tail) = (&text[span.start..mark.span.start], &text[mark.span.end..span.end]);
        let mut compounds = BTreeSet::new();
        for other in texts {
            let marks = self.lexicon.lexemes(other).into_iter().flatten();
            for Lexeme { readings, span: at } in
                marks.filter(|it| !other[it.span.clone()].contains(is_word))
            {
                // Beside another mark, only what looks like a bracket counts.
                let is_operand = |it: &&str| {
                    readings == mark.readings
                        || it.contains(is_word)
                            && !it.starts_with(is_word)
                            && !it.ends_with(is_word)
                };
                let at = if readings == mark.readings {
                    at
                } else {
                    Range { start: at.end, end: at.start }
                };
                let (before, after) = (&other[..at.start], &other[at.end..]);
                let is_cut = |it: &(usize, char, char)| !is_word(it.1) || !is_word(it.2);
                let ends = gaps(after).filter(is_cut).map(|it| it.0).chain([after.len()]);
                let rights = ends.take(tuning::LONGEST_OPERAND).map(|end| &after[..end]);
                let starts = gaps(before).rev().filter(is_cut).map(|it| it.0).chain([0]);
                let lefts = starts.take(tuning::LONGEST_OPERAND).map(|start| &before[start..]);
                let rights =
                    rights.filter(|it| !tail.is_empty() && it.starts_with(|c| !is_word(c)));
                compounds.extend(rights.filter(is_operand).map(|it| [head, sign, it].concat()));
                let lefts = lefts.filter(|it| !head.is_empty() && it.ends_with(|c| !is_word(c)));
                compounds.extend(lefts.filter(is_operand).map(|it| [it, sign, tail].concat()));
            }
        }
        let mut compounds = Vec::from_iter(compounds);
        // A number may end where a name starts, as in `1-x`, but no number holds a name.
        compounds.extend(
            (head.starts_with(char::is_numeric) && !tail.is_empty())
                .then(|| [head, sign, "qq"].concat()),
        );
        compounds.extend(head.is_empty().then(|| [sign, sign, tail].concat()));
        compounds.sort_by_key(String::len);
        let context = Context::of(text, span.clone());
        compounds.iter().take(tuning::OPERANDS_TRIED).any_ok(|it| self.tester.fits(&context, &[it]))
    }
}
