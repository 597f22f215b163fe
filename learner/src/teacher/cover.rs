//! Yokomori's cover graph: the finite part of a grammar's graph of stacks that shows every rule.

use ostend_grammar::decide::{Letter, Nonterminal, Simple};
use rustc_hash::{FxHashMap, FxHashSet};

/// The cover graph of a simple grammar. With each node named by its [`Role`], it is the
/// characteristic cover graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoverGraph {
    /// Stacks in breadth-first order, the top of each first.
    pub nodes: Vec<(Vec<Nonterminal>, Role)>,
    /// Moves from one node to another.
    pub edges: Vec<(usize, Letter, usize)>,
    /// Dotted edges, which pass over any word of a nonterminal.
    pub dotted: Vec<(usize, Nonterminal, usize)>,
}

/// What a node of a [`CoverGraph`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The first stack with this top. It has all the edges of that nonterminal.
    Complete(Nonterminal),
    /// A later stack with this top. It has only the edge of the shortest word, and a dotted one.
    Repeat(Nonterminal),
    /// The empty stack.
    Final,
}

impl CoverGraph {
    /// Gives nothing if there would be more than `max_nodes`.
    pub fn new(grammar: &Simple, max_nodes: usize) -> Option<Self> {
        let mut graph = Self { nodes: Vec::new(), edges: Vec::new(), dotted: Vec::new() };
        let mut positions = FxHashMap::default();
        let mut tops = FxHashSet::default();
        let mut node = |graph: &mut Self, stack: Vec<Nonterminal>| {
            *positions.entry(stack).or_insert_with_key(|stack| {
                let role = match stack.first() {
                    Some(&top) if tops.insert(top) => Role::Complete(top),
                    Some(&top) => Role::Repeat(top),
                    None => Role::Final,
                };
                graph.nodes.push((stack.clone(), role));
                graph.nodes.len() - 1
            })
        };
        node(&mut graph, grammar.start().to_vec());
        let mut repeats = Vec::new();
        let mut from = 0;
        while let Some((stack, role)) = graph.nodes.get(from).cloned() {
            let rules = match role {
                Role::Complete(top) => {
                    grammar.rules(top).iter().map(|(&a, body)| (a, &body[..])).collect()
                }
                Role::Repeat(top) => {
                    repeats.push((from, top));
                    vec![grammar.shortest_rule(top)]
                }
                Role::Final => Vec::new(),
            };
            for (letter, body) in rules {
                let to = node(&mut graph, [body, &stack[1..]].concat());
                graph.edges.push((from, letter, to));
            }
            from += 1;
            if graph.nodes.len() > max_nodes {
                return None;
            }
        }
        // The shortest word has led to each of these stacks already.
        for (from, top) in repeats {
            let below = graph.nodes[from].0[1..].to_vec();
            let to = node(&mut graph, below);
            graph.dotted.push((from, top, to));
        }
        Some(graph)
    }
}
