//! The prime form of a simple grammar.
//!
//! A simple language is a prefix code, and a prefix code is in exactly one way a product of
//! *primes*: codes that are no product of two others.

use rustc_hash::{FxHashMap, FxHashSet};

use super::equivalence::Equations;
use super::simple::{Nonterminal, Rules, Simple};
use crate::interner::Interner;

impl Simple {
    /// The grammar whose nonterminals are distinct primes. It depends only on the language, so
    /// two of its sequences derive the same words only if they are the same sequence.
    pub fn prime_form(&self) -> Self {
        // Each nonterminal lends its number to its first prime.
        let factors = factorise(self);
        let primes = |sequence: &[Nonterminal]| -> Vec<Nonterminal> {
            sequence.iter().flat_map(|symbol| &factors[symbol.0]).copied().collect()
        };
        let first_prime = |symbol: Nonterminal| -> Rules {
            let later = factors[symbol.0].len() - 1;
            let own_part = |mut body: Vec<Nonterminal>| {
                body.truncate(body.len() - later);
                body
            };
            self.rules(symbol).iter().map(|(&a, body)| (a, own_part(primes(body)))).collect()
        };
        let rules: Vec<Rules> = self.nonterminals().map(first_prime).collect();
        self.rewritten(&primes(self.start()), &rules).merged()
    }

    /// Merges the nonterminals whose rules are the same, up to such merging.
    fn merged(&self) -> Self {
        let mut classes: Vec<usize> = self.nonterminals().map(|own| self.norm(&[own])).collect();
        let mut count = 0;
        loop {
            let rename = |body: &[Nonterminal]| -> Vec<Nonterminal> {
                body.iter().map(|symbol| Nonterminal(classes[symbol.0])).collect()
            };
            let mut signatures = Interner::<(usize, Rules)>::default();
            let mut classify = |symbol: Nonterminal| {
                let rules = self.rules(symbol).iter().map(|(&a, body)| (a, rename(body)));
                signatures.intern((classes[symbol.0], rules.collect()))
            };
            let refined = self.nonterminals().map(&mut classify).collect();
            if signatures.len() == count {
                let rules: Vec<Rules> = (0..count).map(|at| signatures[at].1.clone()).collect();
                return self.rewritten(&rename(self.start()), &rules);
            }
            (classes, count) = (refined, signatures.len());
        }
    }
}

/// Each nonterminal as a product of first primes of nonterminals.
fn factorise(grammar: &Simple) -> Vec<Vec<Nonterminal>> {
    let mut cuts = Cuts { grammar, equations: Equations::new(grammar), known: Default::default() };
    let mut order: Vec<Nonterminal> = grammar.nonterminals().collect();
    order.sort_by_key(|&symbol| grammar.norm(&[symbol]));
    let mut factors = vec![Vec::new(); order.len()];
    for symbol in order {
        let mut candidates = (1..grammar.norm(&[symbol])).rev().map(|below| Cut { symbol, below });
        let first = candidates.find(|&cut| cuts.is_exact(cut));
        let rest = first.map_or(Vec::new(), |cut| cuts.lower_part(&[symbol], cut.below));
        let later = rest.iter().flat_map(|symbol| &factors[symbol.0]).copied();
        factors[symbol.0] = std::iter::once(symbol).chain(later).collect();
    }
    factors
}

/// The place in a nonterminal that leaves the norm `below` to be read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cut {
    symbol: Nonterminal,
    below: usize,
}

struct Cuts<'a> {
    grammar: &'a Simple,
    equations: Equations<'a>,
    known: FxHashMap<Cut, bool>,
}

impl Cuts<'_> {
    /// Whether a cut parts its nonterminal into two factors: it does if cutting each of its bodies
    /// is exact in turn and leaves the same language below.
    fn is_exact(&mut self, first: Cut) -> bool {
        let mut met = FxHashSet::from_iter([first]);
        let mut todo = vec![first];
        while let Some(cut) = todo.pop() {
            let known = self.known.get(&cut).copied();
            let exact = known.unwrap_or_else(|| {
                let lower = self.lower_part(&[cut.symbol], cut.below);
                self.grammar.rules(cut.symbol).values().all(|body| {
                    todo.extend(self.split(body, cut.below).0.filter(|&inner| met.insert(inner)));
                    let other = self.lower_part(body, cut.below);
                    self.equations.equal(&lower, &other)
                })
            });
            if !exact {
                self.known.extend([(first, false), (cut, false)]);
                return false;
            }
        }
        self.known.extend(met.into_iter().map(|cut| (cut, true)));
        true
    }

    /// Cuts a sequence so as to leave the norm `below`. Gives the symbol that is cut through, if
    /// any, and the symbols after it.
    fn split<'s>(
        &self,
        sequence: &'s [Nonterminal],
        mut below: usize,
    ) -> (Option<Cut>, &'s [Nonterminal]) {
        for (at, &symbol) in sequence.iter().enumerate().rev() {
            let norm = self.grammar.norm(&[symbol]);
            if below < norm {
                return ((below > 0).then_some(Cut { symbol, below }), &sequence[at + 1..]);
            }
            below -= norm;
        }
        (None, sequence)
    }

    /// What is left of a sequence when all but `below` letters of its shortest word are read.
    fn lower_part(&self, sequence: &[Nonterminal], below: usize) -> Vec<Nonterminal> {
        let (mut inner, last) = self.split(sequence, below);
        let mut parts = vec![last];
        while let Some(cut) = inner {
            let (next, part) = self.split(self.grammar.shortest_rule(cut.symbol).1, cut.below);
            parts.push(part);
            inner = next;
        }
        parts.into_iter().rev().flatten().copied().collect()
    }
}
