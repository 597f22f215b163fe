//! Strings, comments and other free text: finds where one starts and ends.

use std::collections::BTreeSet;
use std::ops::Range;

use ostend_grammar::{Role, TokenId};

use super::Lexer;
use super::context::{Context, Tester, gaps, is_mark, is_word, marks};
use super::delimiters::is_among_fills;
use super::lexicon::Lexeme;
use super::membership::{Definition, Extent};
use super::tokenise::Cutting;
use crate::network::Shape;
use crate::query::{Asked, Search, first_failure};
use crate::tuning;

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
        // The line break after `#[[` opens nothing: that has been mistaken for a line comment.
        let ends_comment = |it: &Lexeme| {
            let last = cutting.all[..cutting.all.partition_point(|a| a.span.end <= it.span.start)]
                .last()
                .map(|it| it.readings.first());
            last.is_some_and(|id| {
                self.extent(id) == Some(Extent::Open) && self.lexicon[id].role() == Role::Trivia
            }) && cutting.text[it.span.clone()].trim().is_empty()
        };
        let before = cutting.all.iter().filter(|it| it.span.start < at);
        let before = before.filter(|it| it.readings.first().0 > 0 && !ends_comment(it));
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
        let inner = places(text, lexeme.span.start..text.len());
        let inner =
            inner.filter(|it| !is_among_fills(text, it.0)).take(2 * tuning::LONGEST_DELIMITER);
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
        let is_closed = text[..end].ends_with(self.closer_of(&text[quote..body]));
        if let Some(closed) = closed.filter(|_| extent != Extent::Open && !is_closed) {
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
        // `#` may open a comment, and `#[` be a mark: with junk inside, nothing closes it.
        let is_one_mark = extent == Extent::Closed
            && text[start..end].chars().all(is_mark)
            && tester.is_free(&with_junk, end + tester.junk.len())?
            && !self.spacing.is_trivia(tester, &text[start..end])?;
        match (extent, end) {
            _ if is_one_mark => self.admit_piece(cutting, start..end),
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
            // No example has it, and it would be offered to every rule: `#!` in a script's first line.
            None if self.is_guessing && self.is_ample => return Ok(()),
            // It would swallow the other files' tokens, so the one odd file is better left out.
            None if self.can_spare_a_text() => return Ok(()),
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
}
