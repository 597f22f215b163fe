//! Keeps an echo in one rule with the token that it repeats, as the notation asks.
//!
//! While rules are rewritten, the two are tokens of their own, numbered after the real ones.

use ostend_grammar::{Count, Expr, RuleId, TokenId};

use super::rules::Rules;
use super::term::{Factoring, Term};
use super::vocabulary::Vocabulary;

/// The tokens that are echoed. The one at position `n` has the stand-ins `first + 2 * n`, where it is
/// first read, and the next id, where it is repeated.
#[derive(Default)]
pub struct Echoes {
    first: usize,
    tokens: Vec<TokenId>,
}

impl Echoes {
    /// For a grammar with so many real tokens.
    pub fn after(tokens: usize) -> Self {
        Self { first: tokens, tokens: Vec::new() }
    }

    /// Makes the two stand-ins for a token, which look as it does.
    pub fn add(&mut self, token: TokenId, vocabulary: &mut Vocabulary) -> [TokenId; 2] {
        let id = self.first + 2 * self.tokens.len();
        self.tokens.push(token);
        vocabulary.looks.extend([(); 2].map(|()| vocabulary.looks[token.0].clone()));
        [TokenId(id), TokenId(id + 1)]
    }

    /// The token that an id stands for.
    pub fn real(&self, id: TokenId) -> TokenId {
        self.pair(id).map_or(id, |(pair, _)| self.tokens[pair])
    }

    /// The pair of a stand-in, and whether it is the echo.
    fn pair(&self, id: TokenId) -> Option<(usize, bool)> {
        let offset = id.0.checked_sub(self.first).filter(|it| *it < 2 * self.tokens.len())?;
        Some((offset / 2, offset % 2 == 1))
    }

    fn has(&self, term: &Term, wanted: (usize, bool)) -> bool {
        term.preorder().any(|it| matches!(it, Term::Token(id) if self.pair(*id) == Some(wanted)))
    }

    /// Whether a body has one of some pair without the other.
    fn is_partial(&self, body: &Term) -> bool {
        (0..self.tokens.len()).any(|it| self.has(body, (it, false)) != self.has(body, (it, true)))
    }

    /// Spells out the rules that have one of a pair without the other.
    pub fn bring_together(&self, rules: &mut Rules) {
        if !self.tokens.is_empty() {
            rules.inline(|body, _| self.is_partial(body));
        }
    }

    /// The same, even for those that end by calling themselves: `r = a r | b` is `a* b`. It may
    /// then take more than one token to leave the loop.
    pub fn force_together(&self, rules: &mut Rules) {
        loop {
            self.bring_together(rules);
            let looped = rules.bodies.iter().enumerate().find_map(|(id, body)| {
                let rule = RuleId(id);
                let recurs = body.rules().any(|it| it == rule) && !rules.is_pinned(rule);
                let body = (recurs && self.is_partial(body)).then(|| body.clone())?;
                Some((id, body.looped(rule, Factoring::Gentle)?))
            });
            let Some((id, body)) = looped else { return };
            rules.bodies[id] = body;
        }
    }

    /// Whether every way to an echo passes the token that it repeats, in the same rule.
    pub fn are_bound(&self, rules: &Rules) -> bool {
        let is_bound =
            |body| (0..self.tokens.len()).all(|it| self.passes(body, it, false).is_some());
        rules.bodies.iter().all(|body| is_bound(body) && !self.is_partial(body))
    }

    /// Whether a pair's token has been read after a term, or nothing if an echo can come before it.
    fn passes(&self, term: &Term, pair: usize, read: bool) -> Option<bool> {
        match term {
            Term::Token(id) if self.pair(*id) == Some((pair, true)) => read.then_some(true),
            Term::Token(id) => Some(read || self.pair(*id) == Some((pair, false))),
            Term::Rule(_) => Some(read),
            Term::Sequence(parts) => {
                parts.iter().try_fold(read, |read, it| self.passes(it, pair, read))
            }
            Term::Choice(list) => {
                list.iter().try_fold(true, |all, it| Some(self.passes(it, pair, read)? && all))
            }
            Term::Repeat(body, count) => {
                Some(self.passes(body, pair, read)? && (read || *count == Count::AtLeastOne))
            }
        }
    }

    /// What a token or a stand-in is written as in a rule with this body. An echo that is not bound
    /// there is a plain token.
    pub fn expression(&self, id: TokenId, body: &Term) -> Expr {
        let token = Expr::Token(self.real(id));
        let is_used =
            |pair| self.has(body, (pair, true)) && self.passes(body, pair, false).is_some();
        let Some((pair, is_echo)) = self.pair(id).filter(|it| is_used(it.0)) else { return token };
        let label = match (0..pair).filter(|&it| is_used(it)).count() {
            0 => "name".to_owned(),
            earlier => format!("name_{}", earlier + 1),
        };
        if is_echo { Expr::Echo(label) } else { Expr::Labelled(label, Box::new(token)) }
    }
}
