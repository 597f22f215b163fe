//! Quoted text that is more than a body between two quotes.
//!
//! | it has | as in | and so |
//! | --- | --- | --- |
//! | one character only | `'a'` | it is found without junk |
//! | a prefix | `f"…"` | the prefix is a token that must touch a quote |
//! | a suffix | `/…/gi` | its type takes that in |
//! | code inside | `` `a ${b} c` `` | its type takes the code for text, and is unchecked |
//! | an operator for its opener | `/…/`, `<…>` | it is read only after some tokens |

use std::collections::BTreeSet;
use std::ops::Range;

use ostend_grammar::{Role, TokenId};

use super::Lexer;
use super::code::Code;
use super::context::{Context, gaps, is_mark, is_word};
use super::membership::{Definition, Extent};
use super::token_type::TokenType;
use super::tokenise::Cutting;
use super::witness::Witness;
use crate::present::class;
use crate::query::{Asked, Search};
use crate::tuning;

impl Lexer<'_, '_> {
    /// The quote that closes what `opener` opens, which may have a mark before it: `$"`.
    pub(super) fn closer_of<'t>(&self, opener: &'t str) -> &'t str {
        let mut quotes = self.types.keys().filter_map(|&id| self.quote(id));
        let quote = quotes.find(|&it| opener.ends_with(it) && !opener.starts_with(it));
        quote.map_or(opener, |it| &opener[opener.len() - it.len_utf8()..])
    }

    /// The end of the text that the mark in `quote` opens, if the same mark closes it. Junk may
    /// replace the whole body, even where it may not stand in some part of it.
    pub(super) fn find_closing_quote(
        &self,
        text: &str,
        quote: Range<usize>,
    ) -> Asked<Option<usize>> {
        let (mark, body) = (self.closer_of(&text[quote.clone()]), quote.end);
        let closers = text[body..].match_indices(mark).map(|it| body + it.0);
        let closers = closers.take(if mark.len() == 1 { tuning::MARKS_TRIED } else { 0 });
        let closer = closers.find_ok(|&at| {
            let context = Context::of(text, body..at);
            // In `<a>one</a>`, a later `>` would pass for the end, but the text can do without it.
            Ok(self.tester.fits(&context, &[self.tester.junk])?
                && self.tester.fits(&context, &["q"])?
                && !self.tester.fits(&Context::of(text, body..at + mark.len()), &["q"])?)
        })?;
        Ok(closer.map(|at| at + mark.len()))
    }

    /// Makes a token of one quoted character, if the mark that ends at `at` opens such a text. No
    /// junk fits there, but any one character does. Returns whether it has.
    pub(super) fn admit_character(&mut self, cutting: &Cutting, at: usize) -> Asked<bool> {
        let (text, tester) = (cutting.text, self.tester);
        let opener = cutting.words.iter().find(|it| it.span.end == at && it.span.len() == 1);
        let Some(quote) =
            opener.map(|it| &text[it.span.clone()]).filter(|it| !it.contains(is_word))
        else {
            return Ok(false);
        };
        let closers = text[at..]
            .match_indices(quote)
            .map(|it| it.0)
            .take_while(|&it| it <= tuning::LONGEST_ESCAPE);
        let contexts = closers
            .filter(|&it| it > 0)
            .map(|it| (at - 1..at + it + 1, Context::of(text, at - 1..at + it + 1)));
        let takes_any = |context: &Context| {
            tester
                .junk
                .split(' ')
                .filter(|it| !it.is_empty())
                .all_ok(|it| tester.fits(context, &[quote, it, quote]))
        };
        let Some((span, context)) = contexts.find_ok(|it| takes_any(&it.1))? else {
            return Ok(false);
        };
        let is_known = |it: &(&TokenId, &TokenType)| {
            it.1.definition.extent == Extent::Closed && it.1.definition.opener == quote
        };
        let id = match self.types.iter().find(is_known) {
            Some((&id, _)) => id,
            None => {
                let plain = format!("{quote}q{quote}");
                let mut definition =
                    Definition::new(Extent::Closed, self.short_context(&context, &[&plain], &[])?);
                definition.opener = quote.to_owned();
                self.new_type(definition, &plain)?
            }
        };
        let previous = cutting.token_before(span.start);
        self.extend_type(id, &text[span])?;
        self.change(id, |token| token.gate.iter_mut().for_each(|it| _ = it.insert(previous)));
        Ok(true)
    }

    /// Mends the place `at` between a word and quoted text that touch. Returns whether it is one.
    pub(super) fn admit_affix(&mut self, cutting: &Cutting, at: usize) -> Asked<bool> {
        let (text, tester) = (cutting.text, self.tester);
        let index = cutting.words.partition_point(|it| it.span.start < at);
        let Some([left, right]) =
            index.checked_sub(1).and_then(|it| cutting.words[it..].first_chunk())
        else {
            return Ok(false);
        };
        let [head, tail] = [left, right].map(|it| &text[it.span.clone()]);
        let [first, second] = [left, right].map(|it| it.readings.first());
        let is_quoted =
            |id| self.types.contains_key(&id) && self.extent(id) == Some(Extent::Closed);
        let whole = Context::of(text, left.span.start..right.span.end);
        if is_quoted(first) && tail.chars().all(is_word) && tester.fits(&whole, &[head])? {
            self.extend_type(first, &text[left.span.start..right.span.end])?;
            return Ok(true);
        }
        let is_prefix = is_quoted(second)
            && self.quote(second).is_some()
            && head.chars().all(is_word)
            && !self.varies(&Context::of(text, left.span.clone()), head)?;
        if !is_prefix {
            return Ok(false);
        }
        // Bytes may have to be ASCII, and a format may have to hold code.
        let members = [self.types[&second].richest(), self.types[&second].cover()].concat();
        let is_unchecked = !members.iter().all_ok(|it| tester.fits(&whole, &[head, it]))?;
        let is_known = self.find_literal(head).is_some();
        let (id, quotes) = (self.literal(head), class::of(tail.chars().take(1)));
        self.change(id, |token| {
            let guard = &mut token.matcher.terminal.not_before;
            let all = if is_known { guard.clone() } else { class::range('\0', char::MAX) };
            *guard = class::without(&all, &quotes);
            (token.separator, token.is_unchecked) = ("", is_unchecked);
        });
        self.classified.insert(id);
        Ok(true)
    }

    /// Tells a closed type the marks around code in `lexeme`, if it has any.
    pub(super) fn overlook_code(&mut self, id: TokenId, lexeme: &str) -> Asked {
        let learner = self
            .types
            .get(&id)
            .filter(|it| it.definition.extent == Extent::Closed && it.definition.code.is_none());
        let Some(TokenType { definition, .. }) = learner else { return Ok(()) };
        let (quotes, junk) = (self.closer_of(&definition.opener), self.tester.junk);
        if !self.is_spaced() || self.quote(id).is_none() && quotes == definition.opener {
            return Ok(());
        }
        let fits = |parts: &[&str]| self.tester.fits(&definition.context, parts);
        let is_inner = |c: char| is_mark(c) && !definition.opener.contains(c);
        let mut seen = BTreeSet::new();
        let places = gaps(lexeme).filter(|it| is_inner(it.1) && seen.insert(it.1));
        for (at, opener, _) in Vec::from_iter(places) {
            let head = &lexeme[..at];
            if fits(&[head, junk, quotes])? {
                continue;
            }
            let closers = lexeme[at..].matches(is_inner).take(tuning::MARKS_TRIED);
            let closes = |it: &&str| {
                Ok(fits(&[head, " q ", it, junk, quotes])? && !fits(&[head, junk, it, quotes])?)
            };
            if let Some(close) = closers.find_ok(closes)?.and_then(|it| it.chars().next()) {
                let is_plain = fits(&[&definition.opener, &opener.to_string(), junk, quotes])?;
                let code = Code {
                    sigil: head.chars().nth_back(1).filter(|_| is_plain),
                    open: opener,
                    close,
                };
                log::debug!("{code:?}");
                self.change(id, |token| token.is_unchecked = true);
                return self.update_type(id, |it, tester| {
                    it.definition.code = Some(code);
                    it.relearn(tester)
                });
            }
        }
        Ok(())
    }

    /// The closed type that the literal `id` would open, were it not an operator there.
    pub(super) fn opened_by(&self, id: TokenId) -> Option<TokenId> {
        let mark = self.lexicon[id].matcher.literal()?;
        let mut closed = self.types.iter().filter(|it| it.1.definition.extent == Extent::Closed);
        Some(*closed.find(|it| it.1.definition.opener == mark)?.0)
    }

    /// Reads each closed type whose opener is also an operator only after the tokens that it has
    /// followed, and after `previous` if it has followed none.
    pub(super) fn gate_quoted(&mut self, previous: Option<TokenId>) -> Asked {
        let operators =
            BTreeSet::from_iter(self.seen.predecessors.keys().filter_map(|&id| self.opened_by(id)));
        let closed = self.types.iter().filter(|(id, it)| {
            let token = &self.lexicon[**id];
            it.definition.extent == Extent::Closed
                && token.gate.is_none()
                && token.role() != Role::Trivia
        });
        // `<…>` would swallow the first `a < b && c > d`, before `<` is known.
        let gated = closed.filter_ok(|&(id, TokenType { definition, .. })| {
            let is_new = !self.seen.predecessors.contains_key(id) && self.quote(*id).is_none();
            Ok(operators.contains(id)
                || is_new
                    && definition.opener.len() == 1
                    && self.is_spaced()
                    && self.stands_alone(&definition.opener, "")?)
        })?;
        for id in Vec::from_iter(gated.into_iter().map(|it| *it.0)) {
            let gate = self.seen.predecessors.get(&id).cloned().unwrap_or([previous].into());
            // With junk in it, the oracle cannot take it for operators.
            let (witness, junk) = (self.lexicon[id].witness.text(0), self.tester.junk.trim_start());
            let tail = witness
                .chars()
                .next_back()
                .map(|it| String::from_iter(junk.chars().take(1).chain([it])));
            let witness = Witness::Lettered(
                format!("{}q", self.types[&id].definition.opener),
                tail.unwrap_or_default(),
            );
            self.change(id, |token| {
                token.gate = Some(gate);
                if token.matcher.matches(&witness.text(0)) {
                    (token.witness, token.is_chosen, token.has_junk) = (witness, true, true);
                }
            });
        }
        Ok(())
    }
}
