//! Makes a hypothesis fit a recursive-descent parser, and keeps its language.
//!
//! | step | what it does |
//! | --- | --- |
//! | `automata` | trims and minimises, and merges equal nonterminals |
//! | `left_recursion` | turns left recursion into loops |
//! | `inclusion` | drops the ways that another edge of the same state has too |
//! | `conflicts`, `factor` | spell out or unite the calls that lookahead does not tell apart |
//! | `recursion` | opens the loops that are still undecided, so that a mark can look through them |
//! | `keywords` | drops the edges on which a keyword is only a name |
//!
//! What is left after that is ambiguous, or needs more than any number of tokens. The grammar gets
//! a mark there when it is written.

pub mod automata;
mod conflicts;
mod factor;
mod inclusion;
mod keywords;
mod left_recursion;
mod recursion;
mod stacks;

use std::collections::BTreeMap;

use ostend_grammar::limits::LOOKAHEAD;
use ostend_grammar::{TokenId, TokenSet};

use self::factor::Goal;
use self::inclusion::Inclusions;
use self::keywords::Places;
pub use self::stacks::echoes;
use self::stacks::{Effort, Machine};
use crate::hypothesis::Hypothesis;
use crate::network::StateId;

/// The edges that each step may look at, which takes some tenths of a second.
const EFFORT: usize = 1_500_000;
/// To do without lookahead, one conflict may add this much to the size of a grammar, and all
/// together twice that. It is enough for `x ("," x)* ","?`, but not to copy `expr` for
/// `NAME "=" expr | expr`.
const PRICE_OF_LL1: usize = 8;
/// Factoring may make a grammar so many times as large, and add the size of a small one.
const MOST_GROWTH: usize = 3;
const SMALL: usize = 200;
/// A copy of a nonterminal that is larger than this becomes a call.
const LEAST_CALLED: usize = 20;

fn effort() -> Effort {
    Effort::new(EFFORT)
}

/// A hypothesis with the same language, in which one token settles every decision if that copies
/// little. Otherwise only what the notation's lookahead does not settle is factored.
///
/// Nonterminals keep their ids, though some are no longer called and others are new.
pub fn determinise(mut grammar: Hypothesis) -> Hypothesis {
    automata::trim(&mut grammar);
    if left_recursion::remove(&mut grammar, &effort()) {
        automata::trim(&mut grammar);
    }
    automata::merge_equal(&mut grammar);
    let inclusions = Inclusions::new(&Machine::new(&grammar, &effort()));
    inclusions.drop_covered(&mut grammar, &effort());
    automata::merge_equal(&mut grammar);

    let size = automata::total_size(&grammar);
    let price = if grammar.prefers_marks { factor::PRICE_OF_MARK } else { SMALL };
    let goal = Goal { lookahead: LOOKAHEAD, price, largest: size * MOST_GROWTH + SMALL };
    let is_mended = factor::factor(&mut grammar, &inclusions, goal, &effort());
    automata::merge_equal(&mut grammar);
    if !is_mended {
        recursion::open_loops(&mut grammar, &effort());
        automata::call_copies(&mut grammar, LEAST_CALLED);
        return grammar;
    }

    let (mut plain, size) = (grammar.clone(), automata::total_size(&grammar));
    let goal = Goal { lookahead: 1, price: PRICE_OF_LL1, largest: size + 2 * PRICE_OF_LL1 };
    if factor::factor(&mut plain, &inclusions, goal, &effort()) {
        automata::merge_equal(&mut plain);
        return plain;
    }
    grammar
}

/// What the next token does not settle in a determinised hypothesis, dangling conflicts aside.
#[derive(Clone)]
pub struct Undecided {
    /// The tokens that some decision must look past.
    pub tokens: TokenSet,
    /// Those of them at which even lookahead does not settle some decision.
    pub marked: TokenSet,
}

/// Finds the conflicts that are left in a determinised hypothesis.
pub fn undecided(grammar: &Hypothesis) -> Undecided {
    let effort = effort();
    let machine = Machine::new(grammar, &effort);
    let mut undecided = Undecided { tokens: TokenSet::new(), marked: TokenSet::new() };
    for frame in automata::frames(grammar) {
        let edges = machine.edges([&vec![frame]]);
        for conflict in machine.conflicts(&edges) {
            let is_settled = machine.is_settled(&edges, conflict, LOOKAHEAD);
            if is_settled || !machine.is_dangling(&edges, conflict) {
                let shared = machine.shared(&edges, conflict);
                undecided.tokens.union_with(&shared);
                if !is_settled {
                    undecided.marked.union_with(&shared);
                }
            }
        }
    }
    undecided
}

/// Where a determinised hypothesis reads its tokens.
pub fn places(grammar: &Hypothesis) -> Places {
    let effort = effort();
    Places::new(&Machine::new(grammar, &effort), !undecided(grammar).tokens.is_empty())
}

/// For each nonterminal, the tokens that can start it.
pub fn first_tokens(grammar: &Hypothesis) -> Vec<TokenSet> {
    Machine::new(grammar, &effort()).first
}

/// For each token that a determinised hypothesis reads, those that can come next.
pub fn successors(grammar: &Hypothesis) -> BTreeMap<TokenId, TokenSet> {
    let effort = effort();
    let (machine, mut successors) =
        (Machine::new(grammar, &effort), BTreeMap::<_, TokenSet>::new());
    for rule in automata::reachable(grammar) {
        let states = &grammar.nonterminals[rule.0].states;
        let after =
            |id| machine.first_of(machine.onward([vec![(rule, StateId(id))]].into()).0.keys());
        let next = Vec::from_iter((0..states.len()).map(after));
        for (&symbol, target) in states.iter().flat_map(|state| &state.edges) {
            if let Some(token) = automata::token(symbol) {
                successors.entry(token).or_default().union_with(&next[target.0]);
            }
        }
    }
    successors
}
