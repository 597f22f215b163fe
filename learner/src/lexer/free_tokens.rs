//! Makes or extends the token for a string or a comment whose extent is known.

use std::ops::Range;

use ostend_grammar::{Role, TokenId};

use super::Lexer;
use super::context::{Context, gaps, is_word};
use super::delimiters::Delimiters;
use super::membership::{Definition, Extent};
use super::tokenise::Cutting;
use crate::network::Shape;
use crate::query::{Asked, Search};
use crate::{Purpose, tuning};

impl Lexer<'_, '_> {
    /// Lets a token match the free text in `span`, whose opener ends at `body`.
    pub(super) fn admit_free_text(
        &mut self,
        cutting: &Cutting,
        extent: Extent,
        span: Range<usize>,
        body: usize,
    ) -> Asked {
        let (text, tester) = (cutting.text, self.tester);
        let (lexeme, opener) = (&text[span.clone()], &text[span.start..body]);
        log::debug!("free text {extent:?} {:?}", lexeme.chars().take(60).collect::<String>());
        let previous = cutting.token_before(span.start);
        if let Some(id) = self.lexicon.ids().find(|&id| {
            self.lexicon[id].matcher.matches(lexeme)
                && !self.lexicon[id].is_bare
                && !self.rests.contains_key(&id)
                && !self.lexicon[id].is_literal()
        }) {
            self.change(id, |token| token.gate.iter_mut().for_each(|it| _ = it.insert(previous)));
            return self.end_longer_matches(text, span);
        }
        // At the start of a statement, `/* a */` would pass for a pattern.
        let is_comment = extent == Extent::Closed
            && self.is_spaced()
            && self.spacing.is_trivia(tester, lexeme)?;
        let alike = self.types.iter().filter(|it| it.1.definition.extent == extent);
        let alike = alike.filter(|it| {
            !is_comment
                || it.1.definition.opener.len() > 1
                || self.lexicon[*it.0].role() == Role::Trivia
        });
        let known = alike.find_ok(|(_, it)| {
            Ok(it.definition.is_of_family(opener) && it.membership(tester).holds(lexeme)?)
        })?;
        match known.map(|it| *it.0) {
            Some(id) => {
                self.extend_type(id, lexeme)?;
                self.change(id, |token| {
                    token.gate.iter_mut().for_each(|it| _ = it.insert(previous))
                });
                self.part_from_longer_openers()?;
            }
            // Another type would be no better for text whose code this one cannot follow.
            None if self
                .types
                .values()
                .any(|it| it.definition.code.is_some() && it.definition.is_of_family(opener)) => {}
            None if self.is_mark_of_most_texts(opener) => {}
            None => {
                let _charge = tester.queries.charge(Purpose::TokenTypes);
                let with_junk = [opener, tester.junk, &text[body..span.end]];
                let mut context = Context::of(text, span.clone());
                // Its first and last mark alone may make another token, which its place must not take.
                let mut chars = lexeme.chars();
                let other = String::from_iter(
                    [chars.next(), Some('q'), chars.next_back()].into_iter().flatten(),
                );
                let is_strict = |it: &Context| {
                    let nexts =
                        " ".chars().chain(opener.chars()).chain(lexeme.chars().skip(1).take(1));
                    Ok(!nexts
                        .map(String::from)
                        .any_ok(|next| tester.fits(it, &[" ", &other, " ", next, " "]))?)
                };
                let has_lookalike = is_comment && !self.spacing.is_trivia(tester, &other)?;
                if has_lookalike && !is_strict(&context)? {
                    let place = self
                        .spacing
                        .boundaries()
                        .find_ok(|it| Ok(is_strict(it)? && tester.fits(it, &[lexeme])?))?;
                    context = place.cloned().unwrap_or(context);
                }
                let has_lookalike = has_lookalike && is_strict(&context)?;
                let with_junk = if has_lookalike { [lexeme, "", ""] } else { with_junk };
                let is_needed = !tester.fits(&context, &[" "])?;
                if tester.fits(&context, &[tester.junk])? {
                    context =
                        self.spacing.place_for(tester, &with_junk.concat())?.unwrap_or(context);
                }
                let is_in_free_text = tester.fits(&context, &[tester.junk])?;
                let context = tester.shorten(&context, |it| {
                    Ok(tester.fits(it, &with_junk)?
                        && tester.fits(it, &[tester.junk])? == is_in_free_text
                        && !(is_needed && tester.fits(it, &[" "])?)
                        && (!has_lookalike || is_strict(it)?)
                        && (extent == Extent::Closed
                            || it.right().starts_with(['\n', '\r'])
                            || span.end == text.len()))
                })?;
                self.new_free_text(extent, context, lexeme, opener)?;
                self.gate_quoted(previous)?;
                self.shape_rests();
            }
        }
        self.end_longer_matches(text, span)
    }

    /// Corrects the types that match more of `text` than the lexeme in `span`.
    fn end_longer_matches(&mut self, text: &str, span: Range<usize>) -> Asked {
        for id in Vec::from_iter(self.types.keys().copied()) {
            let rest = &text[span.start..];
            if let Some(length) =
                self.lexicon[id].matcher.longest(rest).filter(|&it| it > span.len())
            {
                self.correct_type(id, &rest[..length])?;
            }
        }
        Ok(())
    }

    fn new_free_text(
        &mut self,
        extent: Extent,
        mut context: Context,
        lexeme: &str,
        opener: &str,
    ) -> Asked {
        let (tester, mut plain, mut pattern, mut opener) =
            (self.tester, format!("{opener}q"), None, opener);
        if extent == Extent::Closed {
            let delimiters = Delimiters { tester, context: &context };
            plain = lexeme.to_owned();
            // Where strings may stand in a row, `"""a"""` would pass for `""`, `"a"` and `""`.
            let tripled = lexeme.get(..3).filter(|it| lexeme.len() >= 6 && lexeme.ends_with(it));
            let tripled = tripled.into_iter().find_ok(|it| delimiters.is_tripled_quote(it))?;
            if let Some(quotes) = tripled {
                (plain, opener) = (format!("{quotes}q{quotes}"), quotes);
            } else if let Some((open, close)) = delimiters.of(lexeme)? {
                (plain, pattern) = (format!("{open}q{close}"), delimiters.pattern(open, close)?);
                opener = open;
            } else if self.is_ample && lexeme.contains('\n') {
                // It is code that the oracle passes over, and its type would be the whole language.
                return Ok(());
            }
        } else if context.right().is_empty() && tester.fits(&context, &[&plain, "\n"])? {
            context.pieces.last_mut().into_iter().for_each(|it| it.push('\n'));
        }
        // In `<a id="x">` any name may open the text.
        let rest = plain.trim_start_matches(char::is_alphabetic);
        let is_named = extent == Extent::Closed
            && tester.is_spaced
            && rest.len() < plain.len()
            && tester.fits(&context, &["qq", rest])?
            && !tester.fits(&context, &["qq ", rest])?;
        let is_trivia = match extent {
            _ if is_named => false,
            Extent::Open => self.spacing.is_line_trivia(tester, &plain)?,
            // A string may stand at nearly every boundary of a list, but not after it.
            _ => {
                tester.is_spaced
                    && self.spacing.is_trivia(tester, &plain)?
                    && self.may_end_examples(&plain)?
            }
        };
        let is_odd = match extent {
            Extent::Open => self.is_surveyed,
            _ => self.is_guessing && plain.starts_with(is_word),
        };
        if is_odd && !is_trivia && self.is_ample {
            // No example has it, and it would be offered to every rule.
            return Ok(());
        }
        let id = match pattern {
            Some(pattern) => self.push(Shape::Pattern(pattern), Role::Global, &plain),
            None => {
                let mut definition = Definition::new(extent, context);
                // A name in an opener is only an instance: `<?php`.
                let ends =
                    gaps(opener).map(|it| it.0).rev().take_while(|_| extent == Extent::Closed);
                let is_needed = |&end: &usize| {
                    Ok(!tester.fits(
                        &definition.context,
                        &[&opener[..end], "q", tester.junk, &plain[opener.len()..]],
                    )?)
                };
                let last = ends
                    .find_ok(is_needed)?
                    .and_then(|it| opener[it..].chars().next().map(|c| it + c.len_utf8()));
                let is_short = opener.chars().count() == 1
                    || extent != Extent::Closed
                    || opener.chars().all(|c| opener.starts_with(c));
                definition.opener =
                    opener[..last.filter(|_| !is_short).unwrap_or(opener.len())].to_owned();
                if is_named {
                    definition.opener.clear();
                }
                let longer = self.longer_openers(&definition, &plain)?;
                definition.excluded_prefixes = longer;
                let id = self.new_type(definition, &plain)?;
                self.extend_type(id, lexeme)?;
                id
            }
        };
        for literal in self.lexicon.ids() {
            // It stood for the opener, and would win an empty comment.
            let text = self.lexicon[literal].matcher.literal();
            if text.is_some_and(|it| !it.contains(is_word) && self.lexicon[id].matcher.matches(it))
                && !self.seen.predecessors.contains_key(&literal)
            {
                self.retire(literal);
            }
        }
        let ends_line = extent == Extent::Open && self.lexicon[TokenId(0)].matcher.matches("\n");
        self.change(id, |token| {
            if ends_line {
                token.separator = "\n";
            }
            token.is_open = extent == Extent::Open && !ends_line;
            if is_trivia {
                token.matcher.terminal.role = Role::Trivia;
            }
        });
        if let Some(Definition { excluded_prefixes, context, .. }) =
            self.types.get(&id).map(|it| it.definition.clone())
        {
            for tripled in excluded_prefixes {
                let lexeme = format!("{tripled}q{tripled}");
                if self.lexicon.next(&lexeme, None).is_none_or(|it| it.1 < lexeme.len()) {
                    self.suggestions.push(context.with(&[&lexeme]));
                    self.new_free_text(extent, context.clone(), &lexeme, &tripled)?;
                }
            }
        }
        self.part_from_longer_openers()
    }

    /// Whether `text` may stand at both ends of the first few examples, wherever a blank may. A
    /// string may follow `msgstr "a"`, but cannot come before the first entry.
    fn may_end_examples(&self, text: &str) -> Asked<bool> {
        self.examples.iter().take(tuning::LINKS_TRIED).all_ok(|it| {
            [it.len(), 0].into_iter().all_ok(|&at| {
                Ok(self.tester.takes(it, at, text)? || !self.tester.takes_blank(it, at)?)
            })
        })
    }
}
