//! What the sampler works out about a grammar once.

use std::collections::VecDeque;

use super::lexeme::Speller;
use crate::{Checked, Count, NodeId, NodeKind};

/// Sizes are in bytes, with each token at its shortest.
pub(super) struct Plan {
    /// The size of each node's smallest phrase.
    pub least: Vec<u64>,
    /// The size of its largest, or `u64::MAX`.
    pub most: Vec<u64>,
    /// How readily it is chosen.
    pub appeal: Vec<f32>,
    /// The node above it on a shortest way from the start rule.
    above: Vec<Option<NodeId>>,
    /// The leaves that the start rule can reach. To pass them all is to take every alternative.
    pub leaves: Vec<NodeId>,
}

impl Plan {
    pub fn new(checked: &Checked, spellers: &[Speller<'_>]) -> Self {
        let tree = &checked.tree;
        let least = tree.least_sizes(|token| spellers[token.0].plainest.len() as u64);
        let least: Vec<u64> = least.into_iter().map(|size| size.unwrap_or(u64::MAX)).collect();
        let appeals: Vec<f32> = spellers.iter().map(Speller::appeal).collect();
        let appeal = tree.nodes.iter().map(|node| {
            node.first.iter().take(16).map(|token| appeals[token.0]).reduce(f32::max).unwrap_or(1.0)
        });

        let root = tree.bodies[0];
        let mut above = vec![None; tree.nodes.len()];
        let mut leaves = Vec::new();
        let mut pending = VecDeque::from([root]);
        while let Some(id) = pending.pop_front() {
            leaves.extend(tree.below(id).is_empty().then_some(id));
            for &part in tree.below(id).iter().filter(|&&part| part != root) {
                if above[part.0].is_none() {
                    above[part.0] = Some(id);
                    pending.push_back(part);
                }
            }
        }
        Self { most: most_sizes(checked, &least), least, appeal: appeal.collect(), above, leaves }
    }

    /// The nodes from the start rule down to `goal`.
    pub fn route(&self, goal: NodeId) -> Vec<NodeId> {
        let mut route: Vec<NodeId> =
            std::iter::successors(Some(goal), |id| self.above[id.0]).collect();
        route.reverse();
        route
    }

    /// By how much a node's phrases can exceed its smallest.
    pub fn room(&self, id: NodeId) -> u64 {
        self.most[id.0].saturating_sub(self.least[id.0])
    }
}

/// Works upwards from the leaves. What recursion keeps waiting has no largest phrase.
fn most_sizes(checked: &Checked, least: &[u64]) -> Vec<u64> {
    let tree = &checked.tree;
    let ids = (0..tree.nodes.len()).map(NodeId);
    let mut waiting: Vec<usize> = ids.clone().map(|id| tree.below(id).len()).collect();
    let mut ready: Vec<NodeId> = ids.filter(|id| waiting[id.0] == 0).collect();
    let users = tree.users();
    let mut most = vec![u64::MAX; tree.nodes.len()];
    while let Some(id) = ready.pop() {
        let parts = tree.below(id).iter().map(|part| most[part.0]);
        most[id.0] = match checked.node(id).kind {
            NodeKind::Repeat { count: Count::Any | Count::AtLeastOne, .. } => u64::MAX,
            NodeKind::Sequence(_) => parts.fold(0, u64::saturating_add),
            _ => parts.max().unwrap_or(least[id.0]),
        };
        for &user in &users[id.0] {
            waiting[user] -= 1;
            ready.extend((waiting[user] == 0).then_some(NodeId(user)));
        }
    }
    most
}
