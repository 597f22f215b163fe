//! Equivalence of simple grammars, in time polynomial in their sizes and norms.
//!
//! If `A x` and `B y` derive the same words and `B` has the smaller norm, then `A` equals `B r`,
//! where `r` is what `A` leaves after a shortest word of `B`. Each nonterminal is decomposed in
//! this way at most once, and each decomposition is checked rule by rule.

use super::simple::{Nonterminal, Simple, reversed};

type Pair = (Vec<Nonterminal>, Vec<Nonterminal>);

impl Simple {
    /// Whether two grammars over one alphabet have the same language.
    pub fn is_equivalent_to(&self, other: &Self) -> bool {
        let (both, other_start) = self.beside(other);
        Equations::new(&both).equal(both.start(), &other_start)
    }
}

/// Compares sequences of one grammar, and remembers the decompositions that it has proved.
pub(super) struct Equations<'a> {
    grammar: &'a Simple,
    decompositions: Vec<Option<Vec<Nonterminal>>>,
}

impl<'a> Equations<'a> {
    pub fn new(grammar: &'a Simple) -> Self {
        Self { grammar, decompositions: vec![None; grammar.nonterminals().len()] }
    }

    /// Whether two sequences derive the same words.
    pub fn equal(&mut self, left: &[Nonterminal], right: &[Nonterminal]) -> bool {
        let mut assumed = Vec::new();
        let mut pairs = vec![(left.to_vec(), right.to_vec())];
        while let Some((left, right)) = pairs.pop() {
            if self.align(&left, &right, &mut assumed, &mut pairs).is_none() {
                for symbol in assumed {
                    self.decompositions[symbol.0] = None;
                }
                return false;
            }
        }
        true
    }

    /// Cancels two sequences against each other. What it must assume for that is added to
    /// `assumed`, and what follows from the assumptions to `pairs`.
    fn align(
        &mut self,
        left: &[Nonterminal],
        right: &[Nonterminal],
        assumed: &mut Vec<Nonterminal>,
        pairs: &mut Vec<Pair>,
    ) -> Option<()> {
        if self.grammar.norm(left) != self.grammar.norm(right) {
            return None;
        }
        let (mut left, mut right) = (reversed(left), reversed(right));
        while let (Some(&a), Some(&b)) = (left.last(), right.last()) {
            if a == b {
                left.pop();
                right.pop();
            } else if !self.expand(&mut left) && !self.expand(&mut right) {
                let rank = |symbol| (self.grammar.norm(&[symbol]), symbol);
                let (greater, lesser) = if rank(a) > rank(b) { (a, b) } else { (b, a) };
                self.decompose(greater, lesser, pairs)?;
                assumed.push(greater);
            }
        }
        Some(())
    }

    /// Replaces the top of `stack` by its decomposition, if it has one.
    fn expand(&self, stack: &mut Vec<Nonterminal>) -> bool {
        let parts = stack.last().and_then(|top| self.decompositions[top.0].as_ref());
        if let Some(parts) = parts {
            stack.pop();
            stack.extend(parts.iter().rev());
        }
        parts.is_some()
    }

    /// Assumes that `whole` starts with `head`, unless that is plainly false.
    fn decompose(
        &mut self,
        whole: Nonterminal,
        head: Nonterminal,
        pairs: &mut Vec<Pair>,
    ) -> Option<()> {
        let grammar = self.grammar;
        let rest = grammar.after(&[whole], &grammar.shortest_word(&[head]))?;
        let parts = [&[head], &rest[..]].concat();
        let (long, short) = (grammar.rules(whole), grammar.rules(head));
        if grammar.norm(&parts) != grammar.norm(&[whole]) || !long.keys().eq(short.keys()) {
            return None;
        }
        for (long, short) in long.values().zip(short.values()) {
            pairs.push((long.clone(), [&short[..], &rest].concat()));
        }
        self.decompositions[whole.0] = Some(parts);
        Some(())
    }
}
