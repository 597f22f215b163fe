//! Tokens with nested or counted delimiters, which no finite automaton matches.

use std::convert::identity;

use super::Guarded;
use crate::competitors::successors;
use crate::export::Result;
use crate::export::productions::{Origin, Productions};
use crate::export::term::Term;
use crate::export::tokens::refuse_token;
use crate::{Checked, Pattern, TokenId, TokenSet};

impl Guarded<'_> {
    /// The match of a delimited token that beats all `competitors`, by its length or in a tie.
    pub(super) fn delimited(
        &self,
        out: &mut Productions,
        token: TokenId,
        competitors: &TokenSet,
    ) -> Result<Term> {
        let checked = self.longest_match.checked;
        // Only a regular expression can compare the lengths of two matches.
        let is_comparable = |it: TokenId| !self.is_peg && self.nested(it).is_none();
        if let Some(competitor) =
            competitors.iter().find(|&it| !is_comparable(token) || !is_comparable(it))
        {
            let label = checked.grammar().token_label(competitor);
            return Err(refuse_token(
                checked,
                token,
                &format!("that {label} can match past the opener"),
            ));
        }
        let own = match self.nested(token) {
            Some((open, close)) if self.is_peg => self.recursive(out, token, open, close),
            Some((open, close)) => self.as_rules(out, token, open, close),
            None => self.any_match(token)?,
        };
        if competitors.is_empty() {
            return Ok(own);
        }

        // The text after the token is kept. A shorter match still has all of it ahead.
        let keep_rest = Term::sequence([own.clone(), Term::Keep(Box::new(Term::any().star()))]);
        let rest_ahead = through(Term::sequence([Term::Kept, Term::End]));
        let mut winners = Vec::new();
        for competitor in competitors.iter() {
            let wins_tie = checked.automaton().rank(competitor) < checked.automaton().rank(token);
            let loses =
                Term::sequence(wins_tie.then(Term::any).into_iter().chain([rest_ahead.clone()]));
            winners.push(Term::sequence([self.any_match(competitor)?, loses.absent()]));
        }
        Ok(Term::sequence([keep_rest.ahead(), Term::choice(winners).absent(), Term::Forget, own]))
    }

    /// What a regular expression for `token` can look out for in place of a nested `competitor`.
    ///
    /// It cannot see whether the opener is ever closed. That makes no difference, unless a sentence
    /// can spell the opener with other tokens.
    pub(super) fn opener(&self, token: TokenId, competitor: TokenId, open: &str) -> Result<Term> {
        let checked = self.longest_match.checked;
        if can_spell(checked, token, open) {
            let label = checked.grammar().token_label(token);
            let what = format!("that {label} and what follows it can spell an unclosed opener");
            return Err(refuse_token(checked, competitor, &what));
        }
        Ok(Term::text(open))
    }

    /// The opener and the closer of a nested token.
    pub(super) fn nested(&self, token: TokenId) -> Option<(&str, &str)> {
        match &self.longest_match.checked.grammar().tokens[token.0].pattern {
            Pattern::Nested { open, close } => Some((open, close)),
            _ => None,
        }
    }

    /// A nested token as a terminal that calls itself.
    fn recursive(&self, out: &mut Productions, token: TokenId, open: &str, close: &str) -> Term {
        let id = out.reserve(Origin::Token(token), true);
        let (open, close) = (Term::text(open), Term::text(close));
        let other = Term::sequence([open.clone().absent(), Term::any()]);
        let inside =
            Term::sequence([close.clone().absent(), Term::choice([Term::Call(id), other])]);
        out.list[id.0].body = Term::sequence([open, inside.star(), close]);
        Term::sequence([Term::Call(id), self.guard(token)])
    }

    /// A nested token as rules, whose terminals are its delimiters and the text between them.
    fn as_rules(&self, out: &mut Productions, token: TokenId, open: &str, close: &str) -> Term {
        let inside = out.reserve(Origin::Nest(token), true);
        let mut terminal = |parts: [Term; 2]| match Term::sequence(parts) {
            text @ Term::Text(_) => text,
            body => Term::Call(out.add(Origin::Token(token), true, body)),
        };
        let (open, close) = (Term::text(open), Term::text(close));
        let plain =
            Term::sequence([Term::choice([close.clone(), open.clone()]).absent(), Term::any()]);
        let text = terminal([plain.clone(), plain.star()]);
        let inner_open = terminal([close.clone().absent(), open.clone()]);
        let last_close = terminal([close.clone(), self.guard(token)]);
        let pair = Term::sequence([inner_open, Term::Call(inside), close]);
        out.list[inside.0].body = Term::choice([text, pair]).star();
        Term::sequence([open, Term::Call(inside), last_close])
    }

    /// Every match of a token that is not nested, whether it wins or not.
    fn any_match(&self, token: TokenId) -> Result<Term> {
        let languages = &self.longest_match.languages;
        let body = match &self.longest_match.checked.grammar().tokens[token.0].pattern {
            Pattern::Counted { open, fill, close } => Term::sequence([
                Term::text(&open.0),
                Term::Keep(Box::new(Term::Text((*fill).into()).star())),
                Term::text(&open.1),
                through(Term::sequence([Term::text(&close.0), Term::Kept, Term::text(&close.1)])),
                Term::Forget,
            ]),
            _ => languages.term(languages.tokens[token.0], identity)?,
        };
        Ok(Term::sequence([body, self.guard(token)]))
    }

    fn guard(&self, token: TokenId) -> Term {
        let guard = self.longest_match.checked.automaton().guard(token);
        guard
            .filter(|it| !it.ranges().is_empty())
            .map_or(Term::EMPTY, |it| Term::class(it).absent())
    }
}

/// Any text up to the first match of `last`, and that match.
fn through(last: Term) -> Term {
    Term::sequence([Term::sequence([last.clone().absent(), Term::any()]).star(), last])
}

/// Whether `first` and the tokens after it can start with `text`. The answer errs towards yes.
fn can_spell(checked: &Checked, first: TokenId, text: &str) -> bool {
    let (chars, successors) = (Vec::from_iter(text.chars()), successors(checked));
    // For each character, the tokens that can start at it.
    let mut starts = vec![TokenSet::new(); chars.len() + 1];
    starts[0].insert(first);
    for start in 0..chars.len() {
        for token in starts[start].clone().iter() {
            let dfa = checked.automaton().token(token);
            let is_delimited = checked.grammar().tokens[token.0].pattern.is_delimited();
            let (mut state, mut end) = (0, start);
            while let Some(next) = dfa.next(state, chars[end]) {
                (state, end) = (next, end + 1);
                if end == chars.len() || is_delimited && dfa.states[state].accepting {
                    return true;
                }
                if dfa.states[state].accepting {
                    starts[end].union_with(&successors[token.0]);
                }
            }
        }
    }
    false
}
