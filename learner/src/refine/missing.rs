//! A short sentence that only the oracle accepts: its pieces, and what a stretch of them stands
//! for.

use std::ops::Range;

use ostend_grammar::interpret::Kind;
use ostend_grammar::{Count, Expr, Grammar, Pattern, Role, RuleId, Token, TokenId};
use regex_syntax::hir::ClassUnicode;

use super::characters;
use super::chart::{Chart, LONGEST, Spans};
use super::site::Owner;
use super::survey::{Survey, splice};
use crate::lexer::context::is_word;
use crate::present::class;
use crate::present::expr::{repeated, sequence};
use crate::query::{Asked, Queries, Search};

/// How many phrases of a rule are tried in the place of a stretch.
const PHRASES_TRIED: usize = 6;
/// They are spread over so many times as many of its shortest.
const SPREAD: usize = 8;
/// The oracle may refuse one in this many of them for more than syntax.
const PHRASES_PER_REFUSAL: usize = 3;
/// A new kind of token counts for so many symbols, and one more for each byte.
const PRICE_OF_TOKEN: usize = 4;
/// What may stand this often in a row may be repeated.
const REPEATS: [usize; 2] = [2, 5];

/// A token of the sentence, or else a word or a character.
pub struct Piece {
    pub span: Range<usize>,
    /// The oracle needs this very text.
    pub is_fixed: bool,
    /// No blank may come before it.
    pub is_joined: bool,
}

/// A sentence that the grammar lacks, and what the parts of the grammar match in it.
pub struct Missing<'a, 'g, 'o> {
    pub survey: &'a Survey<'g>,
    pub queries: &'a Queries<'o>,
    pub text: &'a str,
    pub pieces: Vec<Piece>,
    pub chart: Chart,
    /// For each rule, the stretches that the others leave to it.
    pub outside: Vec<Spans>,
    /// For each rule, the stretches that it matches.
    inside: Vec<Spans>,
}

impl<'a, 'g, 'o> Missing<'a, 'g, 'o> {
    /// Cuts up a sentence, unless it has too many pieces. A `keyword` is needed as it stands,
    /// though a name would do in its place too.
    pub fn new(
        survey: &'a Survey<'g>,
        queries: &'a Queries<'o>,
        text: &'a str,
        keyword: Option<&str>,
    ) -> Asked<Option<Self>> {
        let cut = cut(survey, text);
        if cut.len() > LONGEST {
            return Ok(None);
        }
        let (mut chart, mut pieces) = (Chart::new(cut.len()), Vec::<Piece>::new());
        for (at, (span, kind)) in cut.iter().cloned().enumerate() {
            let own = &text[span.clone()];
            let is_named =
                kind.token().is_some_and(|it| survey.literal(&Expr::Token(it)).is_none());
            // A name may have to be the same in all its places.
            let occurrences = cut.iter().rev().filter(|it| text[it.0.clone()] == *own);
            let varied = occurrences.fold(text.to_owned(), |text, it| longer(&text, it.0.end));
            let is_fixed = keyword == Some(own)
                || if own.chars().all(is_word) { !queries.accepts(&varied)? } else { !is_named };
            let touches = pieces.last().is_some_and(|it| it.span.end == span.start);
            let apart = splice(text, span.start..span.start, &[], survey.blank);
            let is_joined = touches && !queries.accepts(&apart)?;
            for id in (0..survey.grammar.tokens.len()).map(TokenId) {
                let token = Expr::Token(id);
                let is_apt = !is_fixed
                    || survey.literal(&token).is_some()
                    || !own.starts_with(char::is_alphabetic);
                if is_apt && (kind == id.into() || survey.derives(&token, own)) {
                    chart.insert(token, at..at + 1);
                }
            }
            pieces.push(Piece { span, is_fixed, is_joined });
        }
        let outside = chart.complete(&survey.grammar.rules);
        let inside = (0..outside.len()).map(|id| chart.inside(&Expr::Rule(RuleId(id)))).collect();
        Ok(Some(Missing { survey, queries, text, pieces, chart, outside, inside }))
    }

    /// The bytes of a stretch of pieces.
    pub fn span(&self, stretch: &Range<usize>) -> Range<usize> {
        let start = self.pieces.get(stretch.start).map_or(self.text.len(), |it| it.span.start);
        start..self.pieces[stretch.clone()].last().map_or(start, |it| it.span.end)
    }

    /// Whether a stretch starts or ends where no blank may stand.
    pub fn cuts_a_token(&self, stretch: &Range<usize>) -> bool {
        [stretch.start, stretch.end]
            .iter()
            .any(|&at| self.pieces.get(at).is_some_and(|it| it.is_joined))
    }

    /// Where the token ends that starts with a piece.
    fn token_end(&self, start: usize, limit: usize) -> usize {
        (start + 1..limit).find(|&at| !self.pieces[at].is_joined).unwrap_or(limit)
    }

    /// About how many symbols a stretch takes to write. A new kind of token counts for several.
    pub fn size(&self, stretch: &Range<usize>) -> usize {
        let (mut size, mut at) = (0, stretch.start);
        while at < stretch.end {
            let is_phrase = |&end: &usize| {
                (end == stretch.end || !self.pieces[end].is_joined)
                    && self.inside.iter().any(|it| it.contains(&(at..end)))
            };
            let end = self.token_end(at, stretch.end);
            let end = (end + 1..=stretch.end).rfind(is_phrase).unwrap_or(end);
            let is_new = !is_phrase(&end)
                && !self.is_literal(&(at..end))
                && self.token(&(at..end)).is_none();
            (size, at) =
                (size + if is_new { PRICE_OF_TOKEN + self.span(&(at..end)).len() } else { 1 }, end);
        }
        size
    }

    fn is_literal(&self, stretch: &Range<usize>) -> bool {
        self.pieces[stretch.clone()].iter().all(|it| it.is_fixed)
    }

    /// The token of the grammar that a stretch is, a literal if the oracle needs that.
    fn token(&self, stretch: &Range<usize>) -> Option<Expr> {
        let tokens = self.survey.grammar.tokens.iter().enumerate();
        let tokens =
            tokens.filter(|it| it.1.role != Role::Trivia).map(|it| Expr::Token(TokenId(it.0)));
        let text = &self.text[self.span(stretch)];
        let is_it = |token: &Expr| {
            self.chart.inside(token).contains(stretch) || self.survey.literal(token) == Some(text)
        };
        tokens
            .filter(is_it)
            .min_by_key(|it| self.survey.literal(it).is_some() != self.is_literal(stretch))
    }

    /// The symbols for a stretch, with rules where they `may_stand`. New tokens go into `grammar`.
    pub fn symbols(
        &self,
        stretch: &Range<usize>,
        grammar: &mut Grammar,
        may_stand: bool,
    ) -> Asked<Expr> {
        let (mut symbols, mut at) = (Vec::new(), stretch.start);
        'symbols: while at < stretch.end {
            let token = at..self.token_end(at, stretch.end);
            for end in (token.end..=stretch.end).rev().filter(|_| may_stand) {
                if let Some(rule) = self.widest_rule(&(at..end))? {
                    symbols.push(rule);
                    at = end;
                    continue 'symbols;
                }
            }
            symbols.push(self.token(&token).map_or_else(|| self.new_token(&token, grammar), Ok)?);
            at = token.end;
        }
        Ok(sequence(symbols))
    }

    /// The widest rule that matches a stretch, and whose other phrases may take its place.
    fn widest_rule(&self, stretch: &Range<usize>) -> Asked<Option<Expr>> {
        let Missing { survey, queries, text, .. } = *self;
        let rules = (0..self.inside.len()).filter(|&id| self.inside[id].contains(stretch));
        let mut rules =
            Vec::from_iter(rules.map(|id| (RuleId(id), survey.texts(Owner::Rule(RuleId(id))))));
        // A rule that takes in another derives the phrases of both.
        let all = Vec::from_iter(rules.iter().flat_map(|it| spread(&it.1, PHRASES_TRIED)));
        let width = |rule| all.iter().filter(|it| survey.derives(&Expr::Rule(rule), it)).count();
        rules.sort_by_cached_key(|it| (width(it.0), std::cmp::Reverse(it.0)));

        let (mut widest, span) = (None, self.span(stretch));
        for (rule, mut phrases) in rules {
            // A whole construct that no sentence uses yet has only been left out of a choice.
            if phrases.is_empty() && stretch.len() > 1 {
                widest.get_or_insert(Expr::Rule(rule));
            }
            let known = widest.clone().or_else(|| self.token(stretch));
            phrases.retain(|it| known.as_ref().is_none_or(|known| !survey.derives(known, it)));
            let tests = spread(&phrases, PHRASES_TRIED);
            let (mut failures, most) = (0, tests.len() / PHRASES_PER_REFUSAL);
            let is_refuted = tests.iter().any_ok(|phrase| {
                let test = splice(text, span.clone(), &[phrase], survey.blank);
                failures += usize::from(!queries.accepts(&test)?);
                Ok(failures > most)
            })?;
            // Two items make no list, unless there may be a third.
            let own = &text[span.clone()];
            let ends = stretch.clone().map(|at| &text[self.span(&(at..stretch.end))]);
            let grown = ends.map(|end| [own, end].join(survey.blank));
            let grown = grown.filter(|it| survey.derives(&Expr::Rule(rule), it));
            let fits =
                |it: &String| queries.accepts(&splice(text, span.clone(), &[it], survey.blank));
            if !is_refuted && !tests.is_empty() && grown.all_ok(fits)? {
                widest = Some(Expr::Rule(rule));
            }
        }
        Ok(widest)
    }

    /// Adds a literal like the others of its sort, or a token for texts like that of the stretch.
    fn new_token(&self, stretch: &Range<usize>, grammar: &mut Grammar) -> Asked<Expr> {
        let span = self.span(stretch);
        let text = &self.text[span.clone()];
        let token = if self.is_literal(stretch) {
            let is_keyword = text.ends_with(is_word);
            let model = grammar.tokens.iter().find_map(|token| match &token.pattern {
                Pattern::Literal { text, any_case } if text.ends_with(is_word) == is_keyword => {
                    Some((token.role, token.not_before.clone().filter(|_| is_keyword), *any_case))
                }
                _ => None,
            });
            let model = model.filter(|it| it.0 != Role::Trivia);
            let (role, not_before, any_case) = model.unwrap_or((Role::Global, None, false));
            Token {
                not_before,
                ..Token::new(Pattern::Literal { text: text.into(), any_case }, role)
            }
        } else {
            let show = |(class, is_repeated): (ClassUnicode, bool)| {
                class::show(&class) + if is_repeated { "+" } else { "" }
            };
            let regex = self.classes(span)?.into_iter().map(show).collect();
            let name = if text.starts_with(char::is_numeric) { "NUMBER" } else { "WORD" };
            let name = Some(super::tidy::fresh_name(grammar, name));
            Token { name, ..Token::new(Pattern::Regex(regex), Role::Global) }
        };
        let known = grammar.tokens.iter().position(|it| *it == token);
        grammar.tokens.extend(known.is_none().then_some(token));
        Ok(Expr::Token(TokenId(known.unwrap_or(grammar.tokens.len() - 1))))
    }

    /// For each character of some bytes, those that may take its place, and whether it may repeat.
    pub fn classes(&self, span: Range<usize>) -> Asked<Vec<(ClassUnicode, bool)>> {
        let Missing { survey, queries, text, .. } = *self;
        let class = |(at, own): (usize, char)| {
            let place = span.start + at..span.start + at + own.len_utf8();
            let with = |new: &str| splice(text, place.clone(), &[new], "");
            let is_apart = |c: char| queries.accepts(&with(&format!(" {c} ")));
            // What the grammar accepts anyway, or the oracle with blanks around it, is another
            // token.
            let class = characters::sweep(|c| {
                let test = with(&c.to_string());
                let is_new = !survey.parser.accepts(&test) && queries.accepts(&test)?;
                Ok(is_new && (is_word(c) || !is_apart(c)? || is_apart(own)?))
            })?;
            let is_repeated = self.repeats(place.clone(), "")?;
            Ok((class::union([&class, &class::of([own])]), is_repeated))
        };
        text[span.clone()].char_indices().map(class).collect()
    }

    /// Whether some bytes may stand many times in a row.
    pub fn repeats(&self, span: Range<usize>, blank: &str) -> Asked<bool> {
        let own = &self.text[span.clone()];
        let with = |times: usize| splice(self.text, span.clone(), &vec![own; times], blank);
        REPEATS.into_iter().all_ok(|&times| self.queries.accepts(&with(times)))
    }

    /// `new`, which stands for some bytes, as a part that may be left out and perhaps be repeated.
    pub fn optional(&self, new: Expr, span: Range<usize>, blank: &str) -> Asked<Expr> {
        Ok(repeated(new, if self.repeats(span, blank)? { Count::Any } else { Count::Optional }))
    }
}

/// `text` with the character before `at` doubled.
pub fn longer(text: &str, at: usize) -> String {
    let last = String::from_iter(text[..at].chars().next_back());
    splice(text, at..at, &[&last], "")
}

/// Up to `count` of some items, evenly spaced over the first ones.
fn spread<T: Copy>(items: &[T], count: usize) -> Vec<T> {
    let items = &items[..items.len().min(SPREAD * count)];
    items.iter().step_by(items.len().div_ceil(count).max(1)).copied().collect()
}

/// The tokens of a text that does not parse, as far as the grammar has them.
fn cut(survey: &Survey, text: &str) -> Vec<(Range<usize>, Kind)> {
    let (tree, mut pieces) = (survey.parser.recover(text).0, Vec::new());
    for token in tree.root().tokens() {
        let Range { mut start, end } = token.span();
        if token.kind() != Kind::ERROR {
            pieces.push((start..end, token.kind()));
            continue;
        }
        while let Some(first) = text[start..end].chars().next() {
            let rest = &text[start..end];
            let word = rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
            let found = survey.longest_match(rest, |role| role != Role::Contextual);
            let found = found.filter(|it| it.0 >= word);
            let length = found.map_or(word, |it| it.0);
            if found.is_none_or(|it| survey.grammar.tokens[it.1.0].role != Role::Trivia) {
                pieces.push((start..start + length, found.map_or(Kind::ERROR, |it| it.1.into())));
            }
            start += length;
        }
    }
    pieces
}
