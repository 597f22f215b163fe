//! A nonterminal as a flow graph, in which states that can do the same share one node for it.
//!
//! In the automaton of `a? b? c`, each state repeats the moves of the next. Here it has an empty
//! edge to the next instead, so that `b? c` is written once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pool::Pool;
use super::term::Term;
use crate::network::StateId;
use crate::network::graph::{self, Numbering};

/// The node where the nonterminal has returned.
pub const END: usize = 0;
/// The node of the nonterminal's entry.
pub const ENTRY: usize = 1;

/// What is read, which may be nothing, and the node that follows.
pub type Edge = (Term, usize);

/// The edges of each node. Empty edges form no cycle, and keep the graph deterministic.
pub struct Flow {
    pub edges: Vec<Vec<Edge>>,
    /// For each node, the nearest other one that all its paths pass.
    pub join: Vec<usize>,
}

impl Flow {
    /// The nonterminal that starts at `entry`, with the term for each callee taken from `rule`.
    pub fn new(pool: &Pool, entry: StateId, mut rule: impl FnMut(StateId) -> Term) -> Self {
        let members = pool.members(entry);
        let node: FxHashMap<StateId, usize> = members.iter().copied().zip(ENTRY..).collect();
        let mut edges = vec![Vec::new()];
        for state in members.iter().map(|&id| &pool[id]) {
            let moves = state.moves.iter().map(|(&symbol, step)| {
                (step.call.map_or(Term::Token(symbol), &mut rule), node[&step.target])
            });
            let mut list: Vec<Edge> = moves.collect();
            list.extend(state.accepting.then_some((Term::EMPTY, END)));
            list.sort();
            list.dedup();
            edges.push(list);
        }
        Self::with_edges(edges)
    }

    fn with_edges(edges: Vec<Vec<Edge>>) -> Self {
        let successors: Vec<Vec<usize>> =
            edges.iter().map(|list| list.iter().map(|edge| edge.1).collect()).collect();
        Self { join: graph::post_dominators(&successors, END), edges }
    }

    /// The same graph with each set of edges that several nodes have given to one of them.
    pub fn shared(&self) -> Self {
        let mut all = Numbering::new();
        let numbered = self.edges.iter().map(|list| list.iter().map(|it| all.number(it)).collect());
        let mut sets: Vec<Vec<usize>> = numbered.collect();
        sets.iter_mut().for_each(|set| set.sort_unstable());

        // The edges that never come without a given one deserve a node, even if no state is it.
        let mut companions: Vec<Option<Vec<usize>>> = vec![None; all.len()];
        for set in &sets {
            for &edge in set {
                let common = companions[edge].get_or_insert_with(|| set.clone());
                common.retain(|other| set.binary_search(other).is_ok());
            }
        }
        let mut known: FxHashSet<Vec<usize>> = sets.iter().cloned().collect();
        sets.extend(companions.into_iter().flatten().filter(|set| known.insert(set.clone())));

        let mut starting_with = vec![Vec::new(); all.len()];
        for (node, set) in sets.iter().enumerate().skip(ENTRY) {
            set.first().into_iter().for_each(|&edge| starting_with[edge].push(node));
        }
        let cover = |set: &Vec<usize>| {
            let mut smaller: Vec<usize> =
                set.iter().flat_map(|&edge| &starting_with[edge]).copied().collect();
            smaller.retain(|&node| sets[node].len() < set.len());
            smaller.sort_by_key(|&node| std::cmp::Reverse(sets[node].len()));
            let mut rest = set.clone();
            let mut list = Vec::new();
            for node in smaller {
                if sets[node].iter().all(|edge| rest.binary_search(edge).is_ok()) {
                    rest.retain(|edge| sets[node].binary_search(edge).is_err());
                    list.push((Term::EMPTY, node));
                }
            }
            list.extend(rest.into_iter().map(|edge| all[edge].clone()));
            list
        };
        Self::with_edges(sets.iter().map(cover).collect()).untangled()
    }

    /// Undoes the sharing that gives a loop a second way out, which no expression has.
    fn untangled(mut self) -> Self {
        const ROUNDS: usize = 4;
        for _ in 0..ROUNDS {
            let component = graph::components(&self.needs());
            let tangled = |node: usize, (term, next): &Edge| {
                *term == Term::EMPTY && component[*next] == component[node]
            };
            if !self.edges.iter().enumerate().any(|(at, it)| it.iter().any(|it| tangled(at, it))) {
                break;
            }
            let expand = |(node, list): (usize, &Vec<Edge>)| {
                let edges = list.iter().flat_map(|edge| match tangled(node, edge) {
                    true => self.edges[edge.1].as_slice(),
                    false => std::slice::from_ref(edge),
                });
                edges.cloned().collect()
            };
            self = Self::with_edges(self.edges.iter().enumerate().map(expand).collect());
        }
        self
    }

    /// The nodes that every path passes from `next`, a successor of `node`, until it is back at
    /// `node` or at its join; and whether it is back.
    pub fn path(&self, node: usize, next: usize) -> (Vec<usize>, bool) {
        let mut path = Vec::new();
        let mut at = next;
        while at != node && at != self.join[node] && at != END {
            path.push(at);
            at = self.join[at];
        }
        (path, at == node)
    }

    /// For each node, those whose expressions are parts of its own. [`END`] stands for the whole.
    pub fn needs(&self) -> Vec<Vec<usize>> {
        let mut needs = vec![self.path(END, ENTRY).0];
        for (node, list) in self.edges.iter().enumerate().skip(ENTRY) {
            let mut next: Vec<usize> = list.iter().map(|edge| edge.1).collect();
            next.sort_unstable();
            next.dedup();
            needs.push(next.into_iter().flat_map(|next| self.path(node, next).0).collect());
        }
        needs
    }

    /// Whether a node can get to its join without reading anything.
    pub fn is_optional(&self, node: usize) -> bool {
        let mut pending = vec![node];
        while let Some(at) = pending.pop() {
            if at == self.join[node] {
                return true;
            }
            pending.extend(self.edges[at].iter().filter(|it| it.0 == Term::EMPTY).map(|it| it.1));
        }
        false
    }
}
