//! Strings, comments and other free text: finds where one starts and ends, and makes its token.

use std::collections::BTreeSet;
use std::ops::Range;

use ostend_grammar::{Role, TokenId};

use super::Lexer;
use super::context::{Context, Tester, gaps, is_word, marks};
use super::delimiters::{self, Delimiters};
use super::lexicon::Lexeme;
use super::membership::{Definition, Extent};
use super::tokenise::Cutting;
use crate::network::Shape;
use crate::query::{Asked, Search, first_failure};
use crate::{Purpose, tuning};

/// The places in `span` of `text` that follow a character.
fn places(text: &str, span: Range<usize>) -> impl DoubleEndedIterator<Item = (usize, char)> {
    let start = span.start;
    text[span].char_indices().map(move |(at, c)| (start + at + c.len_utf8(), c))
}

/// How and where the free text ends whose body starts at `body`.
fn find_end(tester: Tester, text: &str, body: usize) -> Asked<(Extent, usize)> {
    let mut harmless = BTreeSet::new();
    // Where the characters start that take neither junk nor a blank: an escape, or a closer.
    let mut bound = None;
    for (at, c) in places(text, body..text.len()) {
        let start = at - c.len_utf8();
        let pair = (text[..start].chars().next_back(), c);
        if bound.is_none() && (is_word(c) || c == ' ' || harmless.contains(&pair)) {
            continue;
        }
        if tester.is_free(text, at)? {
            // The first character of a closer is harmless only if a later closer takes over.
            harmless.extend(bound.take().is_none().then_some(pair));
        } else if bound.is_none() && matches!(c, '\n' | '\r') {
            return Ok((Extent::Open, start));
        } else if at == text.len()
            || text[at..].starts_with(['\n', '\r'])
                && bound.is_none()
                && !is_word(c)
                && !tester.is_free(text, at + 1)?
            || tester.takes_blank(text, at)?
        {
            let is_glued = text[bound.unwrap_or(start)..at].ends_with(is_word);
            return Ok((if is_glued { Extent::Bare } else { Extent::Closed }, at));
        } else {
            bound.get_or_insert(start);
        }
    }
    Ok((Extent::Open, text.len()))
}

impl Lexer<'_, '_> {
    /// Whether junk may stand at a place between lexemes, though no token says so.
    pub(super) fn is_unknown_free_text(&self, cutting: &Cutting, at: usize) -> Asked<bool> {
        if !self.is_spaced() {
            let is_known = cutting.all.iter().any(|it| {
                it.span.end == at && self.extent(it.readings.first()) == Some(Extent::Closed)
            });
            return Ok(!is_known && self.find_quoted(cutting.text, at)?.is_some());
        }
        let previous = cutting.token_before(at);
        let mut bare = self.lexicon.ids().filter(|&id| self.lexicon[id].is_bare);
        let is_known = bare.any(|id| previous == Some(id) || self.lexicon[id].may_follow(previous));
        let ended = cutting.all.iter().find(|it| it.span.end == at).map(|it| it.readings.first());
        let is_open = ended.is_some_and(|id| self.extent(id) == Some(Extent::Open));
        let is_open =
            is_open && (at == cutting.text.len() || cutting.text[at..].starts_with(['\n', '\r']));
        Ok(!is_known && !is_open && self.tester.is_free(cutting.text, at)?)
    }

    pub(super) fn extent(&self, id: TokenId) -> Option<Extent> {
        match &self.lexicon[id].matcher.terminal.shape {
            Shape::Pattern(pattern) => pattern.is_delimited().then_some(Extent::Closed),
            Shape::Automaton(_) if self.rests.contains_key(&id) => Some(Extent::Open),
            Shape::Automaton(_) => Some(self.types.get(&self.lexicon.loose(id))?.definition.extent),
        }
    }

    /// Makes a token of free text that starts at or before the place `at`, which is in free text.
    pub(super) fn mend_free_text(&mut self, cutting: &Cutting, at: usize) -> Asked {
        if !self.is_spaced() {
            let span = self.find_quoted(cutting.text, at)?;
            return span
                .map_or(Ok(()), |span| self.admit_free_text(cutting, Extent::Closed, span, at));
        }
        let before =
            cutting.all.iter().filter(|it| it.span.start < at && it.readings.first().0 > 0);
        let before = Vec::from_iter(before.rev());
        let is_free = |back: usize| match back {
            0 => Ok(true),
            _ => self.is_unknown_free_text(cutting, before[back - 1].span.start),
        };
        let steps = (0..usize::BITS).map(|power| before.len().min(1 << power));
        let Some(far) = steps.find_ok(|&it| Ok(!is_free(it)?))? else { return Ok(()) };
        let opener = before[first_failure(far, is_free)? - 1];
        let lexicon = std::rc::Rc::clone(&self.lexicon);
        self.recut(cutting, opener)?;
        if lexicon == self.lexicon && self.tester.is_free(cutting.text, opener.span.end)? {
            // The lexeme is right, so the text that follows it has no opener.
            self.admit_bare(cutting, opener.span.end)?;
        }
        Ok(())
    }

    /// Mends a lexeme of free text that reaches too far, or is no free text at all.
    pub(super) fn mend_overlong(&mut self, cutting: &Cutting, lexeme: &Lexeme) -> Asked {
        let id = lexeme.readings.first();
        let inner = places(cutting.text, lexeme.span.clone()).take(tuning::LONGEST_DELIMITER);
        let mut inner =
            inner.filter(|it| it.0 < lexeme.span.end || self.extent(id) == Some(Extent::Open));
        if inner.by_ref().any_ok(|it| self.tester.is_free(cutting.text, it.0))? {
            self.correct_type(id, &cutting.text[lexeme.span.clone()])?;
            return self.recut(cutting, lexeme);
        }
        // Its opener is an operator here, as `#` is anywhere but in the first line of a script.
        let mut gate = self.seen.predecessors.get(&id).cloned().unwrap_or_default();
        gate.remove(&cutting.token_before(lexeme.span.start));
        if self.lexicon[id].role() != Role::Trivia && !self.lexicon[id].is_bare {
            log::debug!("gate {} {gate:?}", id.0);
            self.change(id, |token| token.gate = Some(gate));
        }
        Ok(())
    }

    /// Makes a token of the free text that opens in or just after `lexeme`.
    pub(super) fn recut(&mut self, cutting: &Cutting, lexeme: &Lexeme) -> Asked {
        let (text, tester) = (cutting.text, self.tester);
        let inner = places(text, lexeme.span.start..text.len()).take(2 * tuning::LONGEST_DELIMITER);
        let Some((body, _)) = inner.find_ok(|it| tester.is_free(text, it.0))? else {
            return Ok(());
        };

        // Junk in the body keeps `- -x` from passing for `--x`.
        let with_junk = [&text[..body], tester.junk, &text[body..]].concat();
        let starts = gaps(&text[..body]).rev().filter(|it| it.0 <= lexeme.span.start);
        let start = starts
            .find_ok(|it| Ok(it.1.is_whitespace() || tester.takes_blank(&with_junk, it.0)?))?;
        let start = start.map_or(0, |it| it.0);
        // Quoted text is better learned without its prefix.
        let quote = body - text[start..body].trim_start_matches(is_word).len();
        let plain = [&text[..start], &text[quote..]].concat();
        let closed = self.find_closing_quote(text, quote..body)?;
        if start < quote
            && closed.is_some()
            && self.lexicon.next(&text[quote..], None).is_none_or(|it| it.1 == 1)
            && tester.queries.accepts(&plain)?
        {
            let opener = Lexeme { span: start..start + 1, readings: Default::default() };
            return self.recut(&self.cut(&plain).0, &opener);
        }
        let (mut extent, mut end) = find_end(tester, text, body)?;
        // Junk may not stand in the code of a template, nor before the flags of a pattern.
        if let Some(closed) =
            closed.filter(|_| extent != Extent::Open && !text[..end].ends_with(&text[quote..body]))
        {
            (extent, end) = (Extent::Closed, closed);
        }
        if let Some(bare) =
            self.lexicon.tokens.iter().find(|it| it.is_bare && extent == Extent::Bare)
        {
            // Only junk that bare text refuses can show the end of a comment that stands in it.
            let refused = marks().filter(|c| !bare.matcher.matches(&format!("q{c}q")));
            let junk = String::from_iter(tester.junk.chars().chain(refused).chain([' ']));
            let strict = Tester { junk: &junk, ..tester };
            if strict.is_free(text, body)? {
                (extent, end) = find_end(strict, text, body)?;
            }
        }
        let is_inside = |it: &&Lexeme| start < it.span.start && it.span.end < body;
        let names = cutting
            .words
            .iter()
            .filter(is_inside)
            .filter(|it| self.linked.contains(&self.lexicon.loose(it.readings.first())));
        let line = text[..start].rsplit('\n').next().unwrap_or_default();
        let is_value = extent == Extent::Open
            && !line.trim().is_empty()
            && !self.is_surveyed
            && !self.spacing.is_line_trivia(tester, &format!("{}q", &text[start..body]))?;
        // Neither `<a>` nor the `=` of `key = some value` is a part of the text that follows it.
        if names.count() > 0 || is_value {
            extent = Extent::Bare;
        }
        match (extent, end) {
            (Extent::Bare, _) if lexeme.span.end == body && lexeme.span.start >= start => {
                self.admit_bare(cutting, body)
            }

            (Extent::Bare, _) if text[start..body].ends_with(is_word) => Ok(()),
            (Extent::Bare, _) => self.admit_piece(cutting, start..body),
            (extent, end) => self.admit_free_text(cutting, extent, start..end, body),
        }
    }

    /// Lets free text without an opener follow the lexeme that ends at `at`.
    fn admit_bare(&mut self, cutting: &Cutting, at: usize) -> Asked {
        let tester = self.tester;
        let id = match self.lexicon.ids().find(|&id| self.lexicon[id].is_bare) {
            Some(id) => id,
            None => {
                let is_free = |it: &Context| tester.fits(it, &[tester.junk]);
                let keeps = |it: &Context| {
                    Ok(it.pieces[0].ends_with(
                        &cutting.text[cutting.text.floor_char_boundary(at.saturating_sub(1))..at],
                    ) && is_free(it)?)
                };
                let context = tester.shorten(&Context::of(cutting.text, at..at), keeps)?;
                self.new_type(Definition::new(Extent::Bare, context), "q")?
            }
        };
        self.change(id, |token| {
            token.is_bare = true;
            token.gate.get_or_insert_default().insert(cutting.token_before(at));
        });
        Ok(())
    }

    fn admit_free_text(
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
                let has_rival = is_comment && !self.spacing.is_trivia(tester, &other)?;
                if has_rival && !is_strict(&context)? {
                    let place = self
                        .spacing
                        .boundaries()
                        .find_ok(|it| Ok(is_strict(it)? && tester.fits(it, &[lexeme])?))?;
                    context = place.cloned().unwrap_or(context);
                }
                let has_rival = has_rival && is_strict(&context)?;
                let with_junk = if has_rival { [lexeme, "", ""] } else { with_junk };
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
                        && (!has_rival || is_strict(it)?)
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
        if extent == Extent::Open && !is_trivia && self.is_surveyed && self.is_ample {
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
                definition.rivals = longer;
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
        if let Some(Definition { rivals, context, .. }) =
            self.types.get(&id).map(|it| it.definition.clone())
        {
            for tripled in rivals {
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

    /// The tripled quote, if it opens another token in the context of the quoted text `plain`.
    fn longer_openers(&self, definition: &Definition, plain: &str) -> Asked<Vec<String>> {
        let delimiters = Delimiters { tester: self.tester, context: &definition.context };
        let tripled = plain.ends_with(&definition.opener).then(|| definition.opener.repeat(3));
        tripled.into_iter().filter_ok(|it| delimiters.is_tripled_quote(it))
    }

    /// Keeps free text from taking in a longer opener, as `--…` would `--[[`, or a literal that
    /// starts like it, as `<?…?>` would `<?xml`.
    fn part_from_longer_openers(&mut self) -> Asked {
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
            let is_rival = |it: &&String| {
                definition.extent == Extent::Closed
                    && definition.is_of_family(it)
                    && **it != definition.opener
            };
            let rivals = Vec::from_iter(literals.iter().filter(is_rival).cloned());
            if !rivals.is_empty() {
                self.update_type(id, |it, _| {
                    it.definition.rivals.extend(rivals);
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
