//! How each choice and each repeat picks its way, worked out once for all back ends.

use super::{NodeId, NodeKind, Tree};
use crate::TokenSet;

/// An alternative of a choice or the body of a repeat. `None` leaves a repeat.
pub type Way = Option<NodeId>;

/// How a choice or a repeat picks its way. Any other node has the default, which has no ways.
///
/// In `&(a) a | "x" b | "y" | ()`, the first way is `marked`, the next two are `by_token`, and the
/// last is the `default`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// The ways that start with a [mark](super::Checked::mark). They are tried first, in order.
    pub marked: Vec<NodeId>,
    /// The other ways, as the lookahead table numbers them.
    pub unmarked: Vec<Way>,
    /// If one token does not tell the unmarked ways apart, the row of the table that does.
    pub row: Option<u32>,
    /// The unmarked ways that need a token. Without a `row`, each is taken just on its FIRST set.
    pub by_token: Vec<NodeId>,
    /// The union of their FIRST sets.
    pub tokens: TokenSet,
    /// The unmarked way that needs no token, if there is one. Without a `row`, it is taken on
    /// anything but `tokens`.
    pub default: Option<Way>,
}

impl Decision {
    pub(super) fn new(tree: &Tree, id: NodeId, row: Option<u32>) -> Self {
        let marked = tree.ways(id).flatten().filter(|&way| tree.mark(way).is_some()).collect();
        let unmarked = tree.unmarked_ways(id);
        let mut decision = Decision { marked, row, ..Decision::default() };
        for &way in &unmarked {
            match way.filter(|_| !tree.is_nullable(way)) {
                Some(way) => {
                    decision.by_token.push(way);
                    decision.tokens.union_with(&tree.nodes[way.0].first);
                }
                None => decision.default = Some(way),
            }
        }
        Decision { unmarked, ..decision }
    }

    /// Whether it looks at more than the next token.
    pub fn looks_ahead(&self) -> bool {
        self.row.is_some() || !self.marked.is_empty()
    }
}

impl Tree {
    /// The mark that an alternative or a repeat's body starts with.
    pub fn mark(&self, mut way: NodeId) -> Option<NodeId> {
        loop {
            way = match &self.nodes[way.0].kind {
                NodeKind::Ahead(_) => return Some(way),
                NodeKind::Labelled { body, .. } => *body,
                NodeKind::Sequence(parts) => *parts.first()?,
                _ => return None,
            };
        }
    }

    fn ways(&self, id: NodeId) -> impl Iterator<Item = Way> {
        let (parts, leave) = match &self.nodes[id.0].kind {
            NodeKind::Choice(all) => (&all[..], None),
            NodeKind::Repeat { body, .. } => (std::slice::from_ref(body), Some(None)),
            _ => (&[][..], None),
        };
        parts.iter().copied().map(Some).chain(leave)
    }

    fn unmarked_ways(&self, id: NodeId) -> Vec<Way> {
        self.ways(id).filter(|way| way.and_then(|way| self.mark(way)).is_none()).collect()
    }

    /// The ways of a node that can conflict: the unmarked ones, unless it is a greedy repeat.
    pub(super) fn open_ways(&self, id: NodeId) -> Vec<Way> {
        match self.nodes[id.0].kind {
            NodeKind::Repeat { greedy: true, .. } => Vec::new(),
            _ => self.unmarked_ways(id),
        }
    }

    pub(super) fn is_nullable(&self, way: Way) -> bool {
        way.is_none_or(|way| self.nodes[way.0].nullable)
    }

    /// The tokens with which a way of the node `id` can go on: its FIRST set, and the node's FOLLOW
    /// set if the way is nullable.
    pub(super) fn predict_set(&self, id: NodeId, way: Way) -> TokenSet {
        let mut next = way.map(|way| self.nodes[way.0].first.clone()).unwrap_or_default();
        if self.is_nullable(way) {
            next.union_with(&self.nodes[id.0].follow);
        }
        next
    }

    /// The tokens with which more than one of a node's open ways can go on.
    pub fn shared_tokens(&self, id: NodeId) -> TokenSet {
        let (mut seen, mut shared) = (TokenSet::new(), TokenSet::new());
        for way in self.open_ways(id) {
            let next = self.predict_set(id, way);
            if next.intersects(&seen) {
                shared.union_with(&next.iter().filter(|&token| seen.contains(token)).collect());
            }
            seen.union_with(&next);
        }
        shared
    }
}
