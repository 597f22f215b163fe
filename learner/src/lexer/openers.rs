//! The openers of free text: those that start alike, and those that no example shows.

use ostend_grammar::Role;

use super::Lexer;
use super::context::{is_word, marks};
use super::delimiters::{self, Delimiters};
use super::membership::{Definition, Extent};
use crate::Purpose;
use crate::network::Shape;
use crate::query::{Asked, Search};

impl Lexer<'_, '_> {
    /// The tripled quote, if it opens another token in the context of the quoted text `plain`.
    pub(super) fn longer_openers(
        &self,
        definition: &Definition,
        plain: &str,
    ) -> Asked<Vec<String>> {
        let delimiters = Delimiters { tester: self.tester, context: &definition.context };
        let tripled = plain.ends_with(&definition.opener).then(|| definition.opener.repeat(3));
        tripled.into_iter().filter_ok(|it| delimiters.is_tripled_quote(it))
    }

    /// Keeps free text from taking in a longer opener, as `--…` would `--[[`, or a literal that
    /// starts like it, as `<?…?>` would `<?xml`.
    pub(super) fn part_from_longer_openers(&mut self) -> Asked {
        let mut texts = Vec::new();
        for token in &self.lexicon.tokens {
            let Shape::Pattern(pattern) = &token.matcher.terminal.shape else { continue };
            texts.extend(
                delimiters::pairs(pattern)
                    .into_iter()
                    .flat_map(|(open, close)| [format!("{open}q"), format!("{open}q{close}q")]),
            );
        }
        let literals = self.lexicon.tokens.iter().filter_map(|it| it.matcher.literal());
        let literals = literals.filter(|it| !it.starts_with(is_word) && it.ends_with(is_word));
        let comments = self.types.iter().filter(|it| self.lexicon[*it.0].role() == Role::Trivia);
        let literals = Vec::from_iter(
            literals.chain(comments.map(|it| &it.1.definition.opener[..])).map(str::to_owned),
        );
        for id in Vec::from_iter(self.types.keys().copied()) {
            let definition = &self.types[&id].definition;
            let is_excluded = |it: &&String| {
                definition.extent == Extent::Closed
                    && definition.is_of_family(it)
                    && **it != definition.opener
            };
            let excluded_prefixes = Vec::from_iter(literals.iter().filter(is_excluded).cloned());
            if !excluded_prefixes.is_empty() {
                self.update_type(id, |it, _| {
                    it.definition.excluded_prefixes.extend(excluded_prefixes);
                    Ok(())
                })?;
            }
        }
        for (text, id) in Vec::from_iter(
            texts.iter().flat_map(|text| self.types.keys().map(move |&id| (text, id))),
        ) {
            if matches!(self.extent(id), Some(Extent::Open | Extent::Closed))
                && self.lexicon[id].matcher.matches(text)
            {
                self.correct_type(id, text)?;
            }
        }
        Ok(())
    }

    /// Tries other marks in the place of a quote, and as the opener of a comment, as no example may
    /// have them.
    pub(super) fn try_other_openers(&mut self) -> Asked {
        let (tester, _charge) = (self.tester, self.tester.queries.charge(Purpose::Probing));
        let quoted = self
            .types
            .iter()
            .filter(|it| it.1.definition.extent == Extent::Closed && self.quote(*it.0).is_some());
        let quoted = quoted
            .min_by_key(|it| it.1.definition.opener.len())
            .map(|it| it.1.definition.context.clone());
        let mut texts = Vec::new();
        for mark in marks().map(String::from) {
            texts.extend(quoted.as_ref().map(|it| it.with(&[&mark, tester.junk, &mark])));
            // A mark may be skipped like a blank.
            if tester.is_spaced
                && self.lexicon.next(&mark, None).is_none()
                && self.spacing.is_trivia(tester, &mark)?
            {
                let id = self.literal(&mark);
                self.change(id, |token| token.matcher.terminal.role = Role::Trivia);
            }
            if self.lexicon.lines.is_some()
                && self.lexicon.next(&format!("{mark}\n"), None).is_none()
            {
                mark.chars().any_ok(|&it| self.admit_continuation(it))?;
            }
            for comment in [mark.clone(), mark.repeat(2)].map(|it| it + tester.junk) {
                let text = self
                    .spacing
                    .boundaries()
                    .next()
                    .filter(|_| tester.is_spaced)
                    .map(|it| it.with(&[" ", &comment, "\n"]));
                let is_comment = |text: &String| {
                    Ok(tester.queries.accepts(text)?
                        && self.spacing.is_line_trivia(tester, &comment)?)
                };
                texts.extend(text.into_iter().find_ok(is_comment)?);
            }
        }
        for text in texts {
            // The last word of the junk is a lexeme unless known free text holds it.
            let lexemes = self.lexicon.lexemes(&text);
            let is_new = lexemes.is_none_or(|it| it.iter().any(|it| &text[it.span.clone()] == "q"));
            if is_new && tester.queries.accepts(&text)? && self.tokenise(&text)? {
                self.suggestions.push(text);
            }
        }
        Ok(())
    }
}
