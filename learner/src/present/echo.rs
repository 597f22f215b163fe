//! Keeps an echo in one rule with the token that it repeats, as the notation asks.
//!
//! While rules are rewritten, the two are tokens of their own, numbered after the real ones.

use ostend_grammar::{Count, Expr, TokenId};

use super::rules::Rules;
use super::term::Term;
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

    /// Spells out the rules that have one of a pair without the other.
    pub fn bring_together(&self, rules: &mut Rules) {
        let is_partial =
            |body: &Term, pair| self.has(body, (pair, false)) != self.has(body, (pair, true));
        if !self.tokens.is_empty() {
            rules.inline(|body, _| (0..self.tokens.len()).any(|pair| is_partial(body, pair)));
        }
    }

    /// Whether every way to an echo passes the token that it repeats, in the same rule.
    pub fn are_bound(&self, rules: &Rules) -> bool {
        let is_bound = |body, pair| self.passes(body, pair, false).is_some();
        (0..self.tokens.len()).all(|pair| rules.bodies.iter().all(|body| is_bound(body, pair)))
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
