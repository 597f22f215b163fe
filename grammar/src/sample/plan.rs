//! What the sampler works out about a grammar once.

use std::collections::BTreeSet;

use super::routes::Routes;
use crate::lexeme::Speller;
use crate::{Checked, Count, NodeId, NodeKind, RuleId, TokenId};

/// On the way out, a restricted token or rule counts as so many bytes: it may not be allowed there.
const RESTRICTED: u64 = 1 << 20;

/// Sizes are in bytes, with each token at its shortest.
pub(super) struct Plan {
    /// The size of each node's smallest phrase.
    pub least: Vec<u64>,
    /// The size of its largest, or `u64::MAX`.
    pub most: Vec<u64>,
    /// The size of its smallest phrase that is sure to breach no restriction.
    pub exit: Vec<u64>,
    /// The restrictions that must be allowed around it, whichever phrase it takes.
    pub needs: Vec<u64>,
    /// The fewest calls of unchecked rules that it can do with.
    pub unchecked: Vec<u64>,
    /// How readily it is chosen.
    pub weight: Vec<f32>,
    /// The shortest routes that take no needless unchecked rule.
    pub routes: Routes,
    /// The leaves on those routes.
    pub leaves: Vec<NodeId>,
    /// The parser reads a derivation as it was meant, whatever comes later in the text.
    pub is_foreseeable: bool,
}

impl Plan {
    pub fn new(checked: &Checked, spellers: &[Speller<'_>], unchecked: &[RuleId]) -> Self {
        let tree = &checked.tree;
        let sizes = |own: &dyn Fn(NodeId) -> u64| -> Vec<u64> {
            tree.least_sizes(own).into_iter().map(|size| size.unwrap_or(u64::MAX)).collect()
        };
        // Layout has no text of its own, but takes line breaks and indentation.
        let size = |token: TokenId| spellers[token.0].plainest.len().max(1) as u64;
        let bytes = |id| checked.node(id).kind.token().map_or(0, size);
        let least = sizes(&bytes);
        let exit = sizes(&|id| bytes(id) + RESTRICTED * u64::from(checked.restricted(id) != 0));
        let unchecked = BTreeSet::from_iter(unchecked);
        let unchecked = sizes(&|id| {
            u64::from(
                matches!(&checked.node(id).kind, NodeKind::Rule(it) if unchecked.contains(it)),
            )
        });
        let weights: Vec<f32> = spellers.iter().map(Speller::weight).collect();
        let weight = tree.nodes.iter().map(|node| {
            node.first.iter().take(16).map(|token| weights[token.0]).reduce(f32::max).unwrap_or(1.0)
        });

        let needs = needed_restrictions(checked);
        let routes = Routes::new(checked, &needs, |above, part| {
            (unchecked[part.0] <= unchecked[above.0]).then_some(1)
        });
        let leaves = routes.goals().filter(|&id| tree.below(id).is_empty()).collect();
        let (most, weight) = (most_sizes(checked, &least), weight.collect());
        let is_foreseeable = checked.is_ll1() && checked.layout().is_none();
        Self { least, most, exit, needs, unchecked, weight, routes, leaves, is_foreseeable }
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
            NodeKind::Ahead(_) => 0,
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

/// Starts from all restrictions, and drops each one that some phrase turns out to do without.
fn needed_restrictions(checked: &Checked) -> Vec<u64> {
    let tree = &checked.tree;
    if checked.grammar().restrictions.is_empty() {
        return vec![0; tree.nodes.len()];
    }
    tree.fixpoint(u64::MAX, |id, needs| {
        let parts = tree.derived(id).iter().map(|part| needs[part.0]);
        let below = match checked.node(id).kind {
            NodeKind::Choice(_) => parts.fold(u64::MAX, |all, part| all & part),
            NodeKind::Repeat { count: Count::Optional | Count::Any, .. } => 0,
            NodeKind::Rule(rule) => needs[checked.body(rule).0] & !checked.scope(rule).allows,
            _ => parts.fold(0, |any, part| any | part),
        };
        below | checked.restricted(id)
    })
}
