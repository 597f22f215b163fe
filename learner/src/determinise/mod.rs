//! Makes a hypothesis fit a recursive-descent parser, and keeps its language.
//!
//! | step | what it does |
//! | --- | --- |
//! | `automata` | trims and minimises, and merges equal nonterminals |
//! | `left_recursion` | turns left recursion into loops |
//! | `inclusion` | drops the ways that another edge of the same state has too |
//! | `conflicts`, `factor` | spell out or unite the calls that lookahead does not tell apart |
//!
//! What is left after that is ambiguous, or needs more than any number of tokens. The grammar gets a
//! mark there when it is written.

pub mod automata;
mod conflicts;
mod factor;
mod inclusion;
mod left_recursion;
mod stacks;

use std::cell::Cell;
use std::collections::BTreeMap;

use ostend_grammar::{TokenId, TokenSet};

use self::inclusion::Inclusions;
pub use self::stacks::echoes;
use self::stacks::{Effort, Machine};
use crate::hypothesis::{Hypothesis, Symbol};
use crate::network::StateId;

/// The edges that each step may look at, which takes some tenths of a second.
const EFFORT: usize = 1_500_000;
/// Doing without lookahead may add this much to the size of a grammar, and a tenth of that size.
const PRICE_OF_LL1: usize = 10;

/// A hypothesis that is as deterministic as it could be made.
pub struct Determinised {
    /// Its nonterminals keep their ids, though some are no longer called and others are new.
    pub grammar: Hypothesis,
    /// The next token settles every decision, given that a callee goes on whenever it can.
    pub is_ll1: bool,
}

/// Factors until one token settles every decision if that copies little, and otherwise only where
/// `lookahead` tokens do not.
pub fn determinise(hypothesis: &Hypothesis, lookahead: usize) -> Determinised {
    let effort = || Effort(Cell::new(EFFORT));
    let mut grammar = hypothesis.clone();
    automata::trim(&mut grammar);
    if left_recursion::remove(&mut grammar, &effort()) {
        automata::trim(&mut grammar);
    }
    automata::merge_equal(&mut grammar);
    let inclusions = Inclusions::new(&Machine::new(&grammar, &effort()));
    inclusions.drop_covered(&mut grammar, &effort());
    automata::merge_equal(&mut grammar);

    let factored = |lookahead| {
        let mut grammar = grammar.clone();
        let is_mended = factor::factor(&mut grammar, &inclusions, lookahead, &effort());
        automata::merge_equal(&mut grammar);
        Determinised { grammar, is_ll1: is_mended && lookahead == 1 }
    };
    let plain = factored(1);
    let is_cheap =
        |other: &Hypothesis| size(&plain.grammar) <= size(other) * 11 / 10 + PRICE_OF_LL1;
    if plain.is_ll1 && is_cheap(&grammar) {
        return plain;
    }
    let ahead = factored(lookahead);
    if plain.is_ll1 && is_cheap(&ahead.grammar) { plain } else { ahead }
}

/// For each token that a determinised hypothesis reads, those that can come next.
pub fn successors(grammar: &Hypothesis) -> BTreeMap<TokenId, TokenSet> {
    let effort = Effort(Cell::new(EFFORT));
    let (machine, mut successors) =
        (Machine::new(grammar, &effort), BTreeMap::<_, TokenSet>::new());
    for rule in automata::reachable(grammar) {
        let states = &grammar.nonterminals[rule.0].states;
        let after =
            |id| machine.first_of(machine.onward([vec![(rule, StateId(id))]].into()).0.keys());
        let next = Vec::from_iter((0..states.len()).map(after));
        for (&symbol, target) in states.iter().flat_map(|state| &state.edges) {
            if let Symbol::Token(token) | Symbol::Echo(token) = symbol {
                successors.entry(token).or_default().union_with(&next[target.0]);
            }
        }
    }
    successors
}

fn size(grammar: &Hypothesis) -> usize {
    automata::reachable(grammar).iter().map(|it| automata::size(&grammar.nonterminals[it.0])).sum()
}
