//! Ways from the start rule down to each node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Checked, NodeId, NodeKind, RuleId};

/// A node is visited under at most so many different sets of allowed restrictions.
const SCOPES: usize = 64;

/// A node, as some route reaches it.
struct Step {
    node: NodeId,
    /// The restrictions whose subjects may stand there.
    allowed: u64,
    above: Option<usize>,
}

#[derive(Default)]
pub(super) struct Routes {
    steps: Vec<Step>,
    /// For each node, its steps, cheapest first.
    visits: Vec<Vec<usize>>,
}

impl Routes {
    /// The cheapest routes that breach no restriction, where each node `needs` some to be allowed.
    /// `edge_cost` gives the cost of going from a node to one below it, unless that is barred.
    pub fn new(
        checked: &Checked,
        needs: &[u64],
        mut edge_cost: impl FnMut(NodeId, NodeId) -> Option<u64>,
    ) -> Self {
        let mut routes = Routes { steps: Vec::new(), visits: vec![Vec::new(); needs.len()] };
        let root = (checked.body(RuleId(0)), checked.scope(RuleId(0)).allows);
        let mut pending = BinaryHeap::from([Reverse((0_u64, None, root))]);
        while let Some(Reverse((cost, above, (node, allowed)))) = pending.pop() {
            let visits = &mut routes.visits[node.0];
            let is_known = visits.iter().any(|&it| allowed & !routes.steps[it].allowed == 0);
            if is_known || visits.len() == SCOPES || needs[node.0] & !allowed != 0 {
                continue;
            }
            let here = Some(routes.steps.len());
            visits.extend(here);
            routes.steps.push(Step { node, allowed, above });
            let allowed = match checked.node(node).kind {
                NodeKind::Rule(rule) => checked.scope(rule).within(allowed),
                _ => allowed,
            };
            for &part in checked.tree.derived(node) {
                let more = edge_cost(node, part);
                pending.extend(more.map(|more| Reverse((cost + more, here, (part, allowed)))));
            }
        }
        routes
    }

    /// The nodes that have a route, nearest first.
    pub fn goals(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        let steps = self.steps.iter().enumerate();
        steps.filter(|(at, step)| self.visits[step.node.0][0] == *at).map(|(_, step)| step.node)
    }

    /// The nodes from the start rule down to `goal`.
    pub fn to(&self, goal: NodeId) -> Vec<NodeId> {
        let last = self.visits[goal.0].first().copied();
        let steps = std::iter::successors(last, |&step| self.steps[step].above);
        let mut route: Vec<NodeId> = steps.map(|step| self.steps[step].node).collect();
        route.reverse();
        route
    }
}
