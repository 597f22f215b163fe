//! Tokens without free text: marks, keywords, names and numbers.

use std::collections::BTreeSet;
use std::ops::Range;

use ostend_grammar::Role;

use super::Lexer;
use super::context::{Context, Sort, gaps, is_mark, is_word};
use super::lexicon::{Kin, Lexeme};
use super::membership::Family;
use super::membership::{Definition, Extent};
use super::tokenise::Cutting;
use crate::present::class;
use crate::query::{Asked, Search, first_failure};
use crate::shrink::{Cut, deletions, shrink};
use crate::tuning;

/// Pairs of texts that differ from `lexeme` in one character, as other names or numbers would. One
/// of a pair might be another keyword, as `proto2` is beside `proto3`.
pub(super) fn variants(lexeme: &str) -> Vec<[String; 2]> {
    let changed = |(at, c): (usize, char), others: &str| {
        let cased = |it: char| if c.is_uppercase() { it.to_ascii_uppercase() } else { it };
        let mut others = others.chars().map(cased).filter(|&it| it != c);
        let mut next =
            || Some(format!("{}{}{}", &lexeme[..at], others.next()?, &lexeme[at + c.len_utf8()..]));
        Some([next()?, next()?])
    };
    let places = Vec::from_iter(lexeme.char_indices().filter(|it| it.1.is_alphanumeric()));
    let mut variants = Vec::new();
    for &place in places.iter().rev().take(2).chain(places.first()) {
        variants.extend(changed(place, if place.1.is_ascii_digit() { "123" } else { "qzx" }));
        variants.extend(
            changed(place, "abc")
                .filter(|_| place.1.is_ascii_hexdigit() && !place.1.is_ascii_digit()),
        );
    }
    // The digits of a small base.
    let last = places.last().filter(|it| it.1.is_ascii_digit());
    variants.extend(last.map(|&(at, c)| {
        [2, 3].map(|it| [&lexeme[..at], &c.to_string().repeat(it), &lexeme[at + 1..]].concat())
    }));
    // A mark by itself, for one of the rarest.
    variants.extend(
        (places.is_empty() && lexeme.chars().count() == 1).then(|| ["~", "$"].map(str::to_owned)),
    );
    // Letters of a script that names are limited to.
    let last = places.last().filter(|it| !it.1.is_ascii());
    variants.extend(last.map(|&(at, c)| {
        [2, 3].map(|it| [&lexeme[..at], &c.to_string().repeat(it), &lexeme[at..]].concat())
    }));
    variants
}

/// The spans at which `word` stands in `text` with no letter or digit next to it.
fn occurrences(text: &str, word: &str) -> Vec<Range<usize>> {
    let spans = text.match_indices(word).map(|(at, _)| at..at + word.len());
    spans
        .filter(|it| !text[..it.start].ends_with(is_word) && !text[it.end..].starts_with(is_word))
        .collect()
}

impl Lexer<'_, '_> {
    /// Makes a token match at a place where none does.
    pub(super) fn mend_unmatched(&mut self, cutting: &Cutting, at: usize) -> Asked {
        let rest = &cutting.text[at..];
        let Some(first) = rest.chars().next() else { return Ok(()) };
        if self.lift_guard(rest) {
            return Ok(());
        }
        let ends_line = is_mark(first) && rest[first.len_utf8()..].starts_with(['\n', '\r']);
        if ends_line && self.admit_continuation(first)? {
            return Ok(());
        }
        let length = match is_word(first) {
            true => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            false => first.len_utf8(),
        };
        match !is_word(first) && self.find_literal(&rest[..length]).is_none() {
            // It may open free text, which is tested next.
            true => self.admit_piece(cutting, at..at + length),
            false => {
                let span = self.unbroken(cutting, at..at + length)?;
                if self.lift_guard(&cutting.text[span.start..]) {
                    Ok(())
                } else {
                    let has_names = self.types.values().any(|it| it.family == Some(Family::Name));
                    let is_odd = !has_names
                        && first.is_alphabetic()
                        && cutting.text[span.clone()].ends_with(is_mark);
                    let plain =
                        if is_odd { self.find_plain_name(cutting, span.end)? } else { None };
                    self.admit_piece(cutting, plain.unwrap_or(span))
                }
            }
        }
    }

    /// A word after `start` that stands apart and may be changed. Names are better learned from it
    /// than from one that is glued to marks, as in `[class*=x]`.
    fn find_plain_name(&self, cutting: &Cutting, start: usize) -> Asked<Option<Range<usize>>> {
        let (text, tester) = (cutting.text, self.tester);
        let words = super::unspaced::runs(text)
            .filter(|it| it.start > start && text[it.clone()].chars().all(char::is_alphabetic));
        words.take(tuning::TEXTS_SURVEYED).find_ok(|it| {
            Ok(tester.takes_blank(text, it.start)?
                && tester.takes_blank(text, it.end)?
                && !tester.is_free(text, it.end)?
                && self.varies(&Context::of(text, it.clone()), &text[it.clone()])?)
        })
    }

    /// Mends a place between two lexemes where no blank may stand. They are one token, or else the
    /// first must touch the second.
    pub(super) fn mend_joint(&mut self, cutting: &Cutting, at: usize) -> Asked {
        // A quote may also open at the joint, after its prefix: `b'a'`.
        if self.is_spaced()
            && (self.admit_affix(cutting, at)?
                || self.admit_character(cutting, at)?
                || self.admit_character(cutting, at + 1)?)
        {
            return Ok(());
        }
        let span = self.unbroken(cutting, at..at)?;
        if self.lift_guard(&cutting.text[span.start..]) {
            return Ok(());
        }
        let before = std::rc::Rc::clone(&self.lexicon);
        let are_two = self.are_two_tokens(cutting, span.clone(), at)?;
        if !are_two {
            let is_harmful = !self.attempt(|lexer| lexer.admit_piece(cutting, span.clone()))?;
            if is_harmful && self.has_many_failures() {
                let (previous, lexeme) =
                    (cutting.token_before(span.start), &cutting.text[span.clone()]);
                let context = Context::of(cutting.text, span);
                self.attempt(|lexer| lexer.admit_gated(previous, context, lexeme))?;
            }
        }
        if before == self.lexicon && (are_two || !self.can_spare_a_text()) {
            self.admit_touching(cutting, at);
        }
        Ok(())
    }

    /// Whether a span that no blank may part has a mark at either end that is a token by itself.
    fn are_two_tokens(&self, cutting: &Cutting, span: Range<usize>, at: usize) -> Asked<bool> {
        let (text, tester) = (cutting.text, self.tester);
        let (head, tail) = (&text[span.start..at], &text[at..span.end]);
        let (context, lexeme) = (Context::of(text, span.clone()), &text[span.clone()]);
        let is_number = tail.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        if !lexeme.contains(is_word)
            || is_number
            || self.name_type_for(cutting.token_before(span.start), lexeme)?.is_some()
        {
            return Ok(false);
        }
        if head.chars().all(is_mark) {
            return Ok(self.stands_alone(head, text)? && self.varies(&context, lexeme)?);
        }
        // `10%` is a value as `10` is, and `f(` is none. Nor is `&lt;` two tokens.
        Ok(head.starts_with(is_word)
            && tail.chars().all(is_mark)
            && !tester.fits(&context, &[head, " "])?)
    }

    /// The span with all around it that no blank can part from it.
    pub(super) fn unbroken(&self, cutting: &Cutting, span: Range<usize>) -> Asked<Range<usize>> {
        let (text, tester) = (cutting.text, self.tester);
        let is_inner =
            |at: usize| cutting.all.iter().any(|it| it.span.start < at && at < it.span.end);
        let touches = |at: usize| {
            let mut lexemes = cutting.words.iter().filter(|it| it.span.end == at);
            lexemes.any(|it| self.lexicon[it.readings.first()].separator.is_empty())
        };
        let takes_two = |at: usize, mark: char| {
            let context = Context::of(text, at..at + mark.len_utf8());
            Ok(!is_word(mark) && tester.fits(&context, &[&format!(" {mark} ")])?)
        };
        let is_boundary = |at: usize| {
            let (left, right) = (text[..at].chars().next_back(), text[at..].chars().next());
            let (Some(left), Some(right)) = (left, right) else { return Ok(true) };
            let in_word = is_word(left) && is_word(right) && Sort::of(left) == Sort::of(right);
            Ok(left.is_whitespace()
                || right.is_whitespace()
                || touches(at)
                || !is_inner(at)
                    && !in_word
                    && (tester.takes_blank(text, at)? || takes_two(at, right)?))
        };
        let places = || (0..=text.len()).filter(|&at| text.is_char_boundary(at));
        let lefts = places().rev().skip_while(|&at| at + usize::from(span.is_empty()) > span.start);
        let rights = places().skip_while(|&at| at < span.end + usize::from(span.is_empty()));
        let start = lefts.find_ok(|&at| is_boundary(at))?.unwrap_or(0);
        Ok(start..rights.find_ok(|&at| is_boundary(at))?.unwrap_or(text.len()))
    }

    /// Makes a token of `span`, which lies between two boundaries.
    pub(super) fn admit_piece(&mut self, cutting: &Cutting, span: Range<usize>) -> Asked {
        let (text, tester) = (cutting.text, self.tester);
        let lexeme = &text[span.clone()];
        let Some(first_letter) = lexeme.find(is_word) else {
            if tester.takes_any_word()
                && let Some(name) = self.name_type_for(None, lexeme)?
            {
                return self.extend_type(name, lexeme);
            }
            let id = self.literal(lexeme);
            if lexeme.chars().count() == 1 && self.spacing.is_trivia(tester, lexeme)? {
                self.change(id, |token| token.matcher.terminal.role = Role::Trivia);
            }
            return Ok(());
        };
        if first_letter > 0
            && self.admit_link(cutting, span.start, span.start + first_letter..span.end)?
        {
            return Ok(());
        }
        if first_letter > 0
            && self.is_unknown_free_text(cutting, span.end)?
            && lexeme.ends_with(is_word)
        {
            // It is an opener with a name in it, as `<?php` is.
            let whole = Lexeme { span: span.clone(), readings: Default::default() };
            return self.recut(cutting, &whole);
        }
        let context = Context::of(text, span.clone());
        if !self.varies(&context, lexeme)? {
            return self.admit_keyword(&context, lexeme);
        }
        // A command and its number may touch, as in `f100`.
        let seams = gaps(lexeme)
            .filter(|it| (Sort::of(it.1), Sort::of(it.2)) == (Sort::Letter, Sort::Digit));
        let seam = seams.take(1).find_ok(|&(at, ..)| {
            let head = Context::of(text, span.start..span.start + at);
            Ok(tester.takes_blank(text, span.start + at)? && !self.varies(&head, &lexeme[..at])?)
        })?;
        if let Some((at, ..)) = seam {
            return self
                .admit_keyword(&Context::of(text, span.start..span.start + at), &lexeme[..at]);
        }
        self.admit_member(&context, cutting.token_before(span.start), lexeme, None).map(drop)
    }

    /// Whether similar text may stand in the place of `lexeme`, and mean the same sort of thing.
    pub(super) fn varies(&self, context: &Context, lexeme: &str) -> Asked<bool> {
        let tester = self.tester;
        let opens = |text: &str| tester.fits(context, &[text, tester.junk]);
        variants(lexeme).iter().any_ok(|[first, second]| {
            Ok(tester.fits(context, &[first])?
                && tester.fits(context, &[second])?
                && opens(first)? == opens(lexeme)?)
        })
    }

    /// Mends a lexeme that the witness of its type cannot replace.
    pub(super) fn mend_needed_text(&mut self, cutting: &Cutting, occurrences: &[Lexeme]) -> Asked {
        let (text, tester) = (cutting.text, self.tester);
        let spans = Vec::from_iter(occurrences.iter().map(|it| it.span.clone()));
        let (id, lexeme) =
            (self.lexicon.loose(occurrences[0].readings.first()), &text[spans[0].clone()]);
        let witness = self.lexicon[id].witness.text(0);
        log::debug!("needed {lexeme:?}, not {witness:?}");
        let holds =
            |count: usize| tester.fits(&Context::around(text, &spans[..count]), &[&witness]);
        let needed = match holds(spans.len())? {
            true => &occurrences[0],
            false => &occurrences[first_failure(spans.len(), holds)? - 1],
        };
        let (context, extent) = (Context::of(text, needed.span.clone()), self.extent(id));
        if matches!(extent, Some(Extent::Open | Extent::Closed | Extent::Bare)) {
            let before = std::rc::Rc::clone(&self.lexicon);
            let is_enclosed =
                extent == Some(Extent::Closed) && !lexeme.contains(char::is_whitespace);
            if !is_enclosed {
                self.mend_overlong(cutting, needed)?;
            }
            if !is_enclosed && before != self.lexicon {
                return Ok(());
            }
        }
        if self.is_unknown_free_text(cutting, needed.span.end)? {
            return self.mend_free_text(cutting, needed.span.end);
        }
        // Parts of it may be tokens of their own.
        if !lexeme.chars().all(is_word) {
            self.correct_type(id, lexeme)?;
        }
        if !self.lexicon[id].matcher.matches(lexeme) {
            return Ok(());
        }
        if extent == Some(Extent::Bare) {
            return Ok(());
        }
        if self.is_two_tokens_here(&context, lexeme)? {
            // In `#fade {…}` there is no colour.
            let mut gate = self.seen.predecessors.get(&id).cloned().unwrap_or_default();
            gate.remove(&cutting.token_before(needed.span.start));
            self.change(id, |token| token.gate = Some(gate));
            return Ok(());
        }
        let all = Context::around(text, &spans);
        match extent {
            Some(_) if !tester.fits(&context, &[&witness])? && self.varies(&all, lexeme)? => {
                let previous = cutting.token_before(needed.span.start);
                let is_moved = extent == Some(Extent::Tight)
                    && lexeme.contains(is_word)
                    && self.admit_member(&context, previous, lexeme, Some(id))?;
                if is_moved { Ok(()) } else { self.admit_narrower(id, &context, lexeme) }
            }
            _ => self.admit_keyword(&all, lexeme),
        }
    }

    /// Whether a blank may follow the mark that a lexeme starts with.
    fn is_two_tokens_here(&self, context: &Context, lexeme: &str) -> Asked<bool> {
        let at = lexeme.find(is_word).filter(|&at| at > 0 && lexeme[at..].chars().all(is_word));
        at.into_iter().any_ok(|&at| self.tester.fits(context, &[&lexeme[..at], " ", &lexeme[at..]]))
    }

    /// If the name in `span` must recur later or earlier in the text, as that of a tag does, makes
    /// tokens for both places and for the marks that touch them. The first marks start at `start`.
    pub(super) fn admit_link(
        &mut self,
        cutting: &Cutting,
        start: usize,
        span: Range<usize>,
    ) -> Asked<bool> {
        let (text, tester) = (cutting.text, self.tester);
        let marks = &text[start..span.start];
        let names = text.match_indices(marks).map(|(at, _)| at + marks.len()).filter_map(|at| {
            let length = text[at..].find(|c| !is_word(c))?;
            let spans = occurrences(text, text.get(at..at + length).filter(|it| !it.is_empty())?);
            let has_other_marks = spans.iter().any(|it| !text[..it.start].ends_with(marks));
            has_other_marks.then_some((at..at + length, spans))
        });
        let takes_name = |spans: &[Range<usize>]| {
            let context = Context::around(text, spans);
            let others = variants(&text[spans[0].clone()]).into_iter().map(|[it, _]| it);
            others.take(2).any_ok(|it| tester.fits(&context, &[it]))
        };
        let linked = names.take(tuning::LINKS_TRIED).find_ok(|(own, all)| {
            Ok(!takes_name(std::slice::from_ref(own))? && takes_name(all)?)
        })?;
        let Some((own, all)) = linked else { return Ok(false) };
        let cuts = |it: &[Range<usize>]| deletions(it.len()).map(Cut::deletion).collect();
        let pair =
            shrink(self.tester.queries, all, cuts, |it| Ok(it.contains(&own) && takes_name(it)?))?;
        let [first, second] = &pair[..] else { return Ok(false) };

        let mut gates = Vec::new();
        for name in [first, second] {
            let lefts = gaps(&text[..name.start]).rev();
            // Without blanks, the marks before both names start alike, as `<` and `</` do.
            let is_first = |it: &(usize, char, char)| {
                !tester.is_spaced && (marks.starts_with(it.2) || is_word(it.1))
            };
            let start = lefts
                .find_ok(|it| {
                    Ok(it.0 < name.start && is_first(it) || tester.takes_blank(text, it.0)?)
                })?
                .map_or(0, |it| it.0);
            if start == name.start || text[start..name.start].contains(is_word) {
                return Ok(false);
            }
            gates.push(&text[start..name.start]);
        }
        let mut definition = Definition::new(Extent::Tight, Context::around(text, &pair));
        if !tester.is_spaced {
            definition.within = super::unspaced::run_characters();
        }
        let Some(name) = self.new_type_at(definition, &text[own], None)? else {
            return Ok(false);
        };
        self.linked.insert(name);
        let shape = self.lexicon[name].matcher.terminal.shape.clone();
        let echo = self.push(shape, Role::Global, "");
        self.change(name, |token| token.is_chosen = false);
        self.change(echo, |token| (token.model, token.kin) = (Some(name), Some(Kin::Echo)));
        let blanks = class::of(" \t\r\n".chars());
        for (id, marks) in [name, echo].into_iter().zip(gates) {
            let mark = self.literal(marks);
            self.change(mark, |token| {
                token.separator = "";
                token.matcher.terminal.not_before.union(&blanks);
            });
            self.change(id, |token| token.gate = Some(BTreeSet::from([Some(mark)])));
        }
        Ok(true)
    }
}
