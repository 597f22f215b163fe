//! Finds a shortest input that brings a parser to a conflict.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Checked, NodeId, NodeKind};
use crate::lexeme::plain_text;
use crate::{Count, TokenId};

/// An input with more parts than this would explain nothing.
const LONGEST: usize = 10_000;

pub(super) struct Witness {
    /// The text up to and including the token in dispute.
    pub input: Option<String>,
    /// The node that can read the token if the conflicting node leaves it.
    pub follower: Option<NodeId>,
}

/// A node about to be parsed, and whether the disputed token can follow it there.
type Spot = (NodeId, bool);

/// The way to `goal` with `token` next. If `follows`, the token must also be able to follow it.
pub(super) fn find(checked: &Checked, goal: NodeId, token: TokenId, follows: bool) -> Witness {
    let tree = &checked.tree;
    let sizes: Vec<u64> = tree.least_tokens().into_iter().map(|it| it.unwrap_or(0)).collect();
    // Any rule can be a start rule, but a way from the first is always preferred.
    let starts = tree.bodies.iter().enumerate();
    let mut queue: BinaryHeap<_> = starts
        .map(|(rule, &body)| Reverse(((rule > 0, 0_u64), (body, false), None, None)))
        .collect();
    let mut came_from: BTreeMap<Spot, Option<Spot>> = BTreeMap::new();
    while let Some(Reverse(((other, mut cost), spot, from, follower))) = queue.pop() {
        if came_from.contains_key(&spot) {
            continue;
        }
        came_from.insert(spot, from);
        if spot.0 == goal && (spot.1 || !follows) {
            let way = std::iter::successors(Some(spot), |spot| came_from[spot]);
            let way: Vec<NodeId> = way.map(|spot| spot.0).collect();
            return Witness { input: spell(checked, &way, token, &sizes), follower };
        }
        let (node, below) = (checked.node(spot.0), tree.below(spot.0));
        let in_sequence = matches!(node.kind, NodeKind::Sequence(_));
        let loops = matches!(node.kind, NodeKind::Repeat { count, .. } if count != Count::Optional);
        let mut after = if loops && node.first.contains(token) { Some(spot.0) } else { follower };
        let mut followers = Vec::new();
        for &part in below.iter().rev() {
            followers.push(after);
            if in_sequence && checked.node(part).first.contains(token) {
                after = Some(part);
            } else if in_sequence && !checked.node(part).nullable {
                after = None;
            }
        }
        for (&part, after) in below.iter().zip(followers.into_iter().rev()) {
            queue.push(Reverse(((other, cost), (part, after.is_some()), Some(spot), after)));
            cost = cost.saturating_add(if in_sequence { sizes[part.0] } else { 0 });
        }
    }
    Witness { input: None, follower: None }
}

/// Spells all that comes before `way[0]`, where each node of `way` lies below the next.
fn spell(checked: &Checked, way: &[NodeId], last: TokenId, sizes: &[u64]) -> Option<String> {
    let mut pending = Vec::new();
    if let NodeKind::Repeat { body, count: Count::AtLeastOne, .. } = checked.node(way[0]).kind {
        pending.push(body);
    }
    for pair in way.windows(2) {
        if let NodeKind::Sequence(parts) = &checked.node(pair[1]).kind {
            pending.extend(parts.iter().rev().skip_while(|&&part| part != pair[0]).skip(1));
        }
    }
    let mut tokens = Vec::new();
    for _ in 0..LONGEST {
        let Some(id) = pending.pop() else {
            tokens.push(last);
            return Some(plain_text(&checked.grammar().tokens, checked.automaton(), &tokens));
        };
        let below = checked.tree.below(id).iter();
        match &checked.node(id).kind {
            _ if sizes[id.0] == 0 => {}
            NodeKind::Choice(_) => pending.extend(below.min_by_key(|part| sizes[part.0])),
            kind => {
                tokens.extend(kind.token());
                pending.extend(below.rev());
            }
        }
    }
    None
}
