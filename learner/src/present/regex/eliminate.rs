//! State elimination, with the order of removal chosen so that little is copied. It is for tangled
//! automata, whose loops have too many ways out to be read as nested statements.

use std::collections::BTreeMap;

use ostend_grammar::Count;

use super::{DEEPEST, LARGEST};
use crate::present::pool::{Pool, START};
use crate::present::term::{Factoring, Term};

/// What is read from one node to another.
type Edges = BTreeMap<(usize, usize), Term>;

/// The expression of a pool without calls, unless it is too large. States that are `late` go last,
/// so that what lies between two of them is written as one part.
pub fn eliminate(pool: &Pool, late: &[bool]) -> Option<Term> {
    let (start, end) = (pool.states.len(), pool.states.len() + 1);
    let mut edges = Edges::from([((start, START.0), Term::EMPTY)]);
    for (id, state) in pool.states.iter().enumerate() {
        edges.extend(state.accepting.then_some(((id, end), Term::EMPTY)));
        for (step, symbols) in state.groups() {
            edges.insert((id, step.target.0), Term::any_of(symbols.iter().map(Term::Token)));
        }
    }
    while let Some(node) = cheapest(&edges, start, late) {
        let again = edges.remove(&(node, node)).map_or(Term::EMPTY, |it| it.repeated(Count::Any));
        let incoming = Vec::from_iter(edges.extract_if(.., |ends, _| ends.1 == node));
        let outgoing = Vec::from_iter(edges.extract_if(.., |ends, _| ends.0 == node));
        for ((from, _), head) in &incoming {
            for ((_, to), tail) in &outgoing {
                let through = Term::sequence([head.clone(), again.clone(), tail.clone()]);
                let both = edges.remove(&(*from, *to)).into_iter().chain([through]);
                let term = Term::choice(both, Factoring::Eager);
                if term.size() > LARGEST || term.depth() > DEEPEST {
                    return None;
                }
                edges.insert((*from, *to), term);
            }
        }
    }
    edges.remove(&(start, end))
}

/// Of the first so many nodes that are left, the one whose removal copies least: each way in once
/// for each further way out, and the reverse, and its loop for each further pair.
fn cheapest(edges: &Edges, states: usize, late: &[bool]) -> Option<usize> {
    // The ways in, the ways out and the loop of each node, each as a count and a total size.
    let mut totals: BTreeMap<usize, [(usize, usize); 3]> = BTreeMap::new();
    for (&(from, to), term) in edges {
        let sides: &[_] = if from == to { &[(from, 2)] } else { &[(to, 0), (from, 1)] };
        for &(node, side) in sides.iter().filter(|it| it.0 < states) {
            let (count, size) = &mut totals.entry(node).or_default()[side];
            (*count, *size) = (*count + 1, *size + term.size());
        }
    }
    let copied = |[(ins, heads), (outs, tails), (_, again)]: [(usize, usize); 3]| {
        let further = |count: usize| count.saturating_sub(1);
        heads * further(outs) + tails * further(ins) + again * further(ins * outs)
    };
    totals
        .into_iter()
        .rev()
        .min_by_key(|it| (late.get(it.0) == Some(&true), copied(it.1)))
        .map(|it| it.0)
}
