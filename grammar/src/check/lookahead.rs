//! Builds the lookahead table, and finds the decisions that it cannot settle.
//!
//! Most decisions are settled by the next token, and need nothing but the FIRST sets. For the others, only
//! the sequences of tokens that several ways share are extended, and become rows of the
//! [lookahead table](ostend_runtime::lookahead).

use std::collections::{BTreeMap, HashMap};

use ostend_runtime::lookahead::{Edge, Goal, Reach};

use super::paths::{Path, Paths};
use super::{Clash, Conflict, NodeId, NodeKind, Tree, Way};
use crate::kind::Kind;
use crate::{TokenId, TokenSet, limits};

/// An edge of the table counts as so many steps, since every parser carries it.
const EDGE_WORK: usize = 10;

/// Two ways that looking ahead does not tell apart.
struct Unsettled {
    ways: [u32; 2],
    tokens: Vec<TokenId>,
}

/// Settles decisions one at a time.
pub(super) struct Decider<'t> {
    tree: &'t Tree,
    /// An LL(1) grammar needs none.
    paths: Option<Paths<'t>>,
    /// The rows of the table.
    pub rows: Vec<Vec<Edge<Kind>>>,
    /// The first row of each decision that one token does not settle.
    pub roots: BTreeMap<NodeId, u32>,
    /// The position of each row, so that equal rows are one.
    positions: HashMap<Vec<Edge<Kind>>, u32>,
    /// The row for some paths of the current decision, by the tokens that they have taken.
    known: HashMap<(usize, Vec<Path>), u32>,
    /// The work at which the current decision is given up.
    deadline: usize,
}

impl<'t> Decider<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let (rows, roots, positions, known) = Default::default();
        Decider { tree, paths: None, rows, roots, positions, known, deadline: 0 }
    }

    /// Settles every decision, and yields those that it cannot.
    pub fn conflicts(&mut self) -> impl Iterator<Item = Conflict> {
        (0..self.tree.nodes.len()).map(NodeId).filter_map(|id| {
            let Unsettled { ways, tokens } = self.settle(id).err()?;
            let (node, open) = (&self.tree.nodes[id.0], self.tree.open_ways(id));
            let index =
                |way| node.kind.children().partition_point(|&it| Some(it) < open[way as usize]);
            let clash = match node.kind {
                NodeKind::Choice(_) => Clash::Alternatives(index(ways[0]), index(ways[1])),
                _ => Clash::EnterOrLeave,
            };
            let position = id.0 - self.tree.bodies[node.rule.0].0;
            Some(Conflict { rule: node.rule, position, clash, tokens })
        })
    }

    fn paths(&mut self) -> &mut Paths<'t> {
        self.paths.get_or_insert_with(|| Paths::new(self.tree))
    }

    fn settle(&mut self, id: NodeId) -> Result<(), Unsettled> {
        let (tree, ways) = (self.tree, self.tree.open_ways(id));
        let ways = || (0_u32..).zip(ways.iter().copied());
        let mut empty = ways().filter(|(_, way)| tree.is_nullable(*way));
        let otherwise = empty.next().map(|(way, _)| way);
        if let (Some(first), Some((second, _))) = (otherwise, empty.next()) {
            return Err(Unsettled { ways: [first, second], tokens: Vec::new() });
        }
        let shared = tree.shared_tokens(id);
        if shared.is_empty() {
            return Ok(());
        }

        let mut goals = BTreeMap::from_iter(otherwise.map(|way| (Kind::ERROR, Goal::Way(way))));
        let mut starts = Vec::new();
        for (way, node) in ways() {
            let first = node.iter().flat_map(|node| tree.nodes[node.0].first.iter());
            goals.extend(first.map(|token| (token.into(), Goal::Way(way))));
            starts.push(match node {
                Some(node) => self.paths().through(node, way),
                None => self.paths().past(id, way),
            });
        }
        self.known.clear();
        self.deadline = limits::LOOKAHEAD_STEPS.min(self.paths().work + limits::DECISION_STEPS);
        if self.paths().work > self.deadline {
            return Err(first_overlap(tree, id, &shared));
        }
        for (token, (_, paths)) in self.paths().moves(&starts, Some(&shared)).taken {
            goals.insert(token, self.goal(token, paths, 1)?);
        }
        let edges = goals.into_iter().map(|(token, goal)| Edge(token, goal, Reach::Inside));
        let root = self.row(edges.collect());
        self.roots.insert(id, root);
        Ok(())
    }

    /// Where `token` leads, if it is the last of `depth` that `paths` have taken.
    fn goal(&mut self, token: Kind, paths: Vec<Path>, depth: usize) -> Result<Goal, Unsettled> {
        let first = paths[0].way;
        let Some(second) = paths.iter().map(|path| path.way).find(|&way| way != first) else {
            return Ok(Goal::Way(first));
        };
        let key = (depth, paths);
        if let Some(&row) = self.known.get(&key) {
            return Ok(Goal::Row(row));
        }
        if token == Kind::END || depth == limits::LOOKAHEAD || self.paths().work > self.deadline {
            return Err(Unsettled { ways: [first, second], tokens: Vec::from_iter(token.token()) });
        }
        let moves = self.paths().moves(&key.1, None);
        let matched = moves.matched.map(|way| Edge(Kind::ERROR, Goal::Way(way), Reach::Inside));
        let mut edges = Vec::from_iter(matched);
        for (next, (reach, paths)) in moves.taken {
            let goal = self.goal(next, paths, depth + 1).map_err(|mut unsettled| {
                unsettled.tokens.splice(..0, token.token());
                unsettled
            })?;
            edges.push(Edge(next, goal, reach));
        }
        let row = self.row(edges);
        self.known.insert(key, row);
        Ok(Goal::Row(row))
    }

    fn row(&mut self, edges: Vec<Edge<Kind>>) -> u32 {
        if let Some(&row) = self.positions.get(&edges) {
            return row;
        }
        self.paths().work += EDGE_WORK * edges.len();
        let row = self.rows.len() as u32;
        self.rows.push(edges.clone());
        self.positions.insert(edges, row);
        row
    }
}

/// The first of the `shared` tokens of a decision, and two ways that share it.
fn first_overlap(tree: &Tree, id: NodeId, shared: &TokenSet) -> Unsettled {
    let tokens = Vec::from_iter(shared.iter().take(1));
    let goes_on = |way: Way| tree.predict_set(id, way).contains(tokens[0]);
    let mut ways = (0..).zip(tree.open_ways(id)).filter(|it| goes_on(it.1)).map(|it| it.0);
    Unsettled { ways: [(); 2].map(|()| ways.next().unwrap_or(0)), tokens }
}
