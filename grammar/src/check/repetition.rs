//! Finds the ways that repeat their marks, and so can be parsed while the mark is tried.

use std::collections::BTreeSet;

use super::{Checked, NodeId, NodeKind};

/// A way of the form `&(phrase last?) phrase rest`.
#[derive(Clone, Copy, Debug)]
pub struct Repetition<'g> {
    /// The parts of the way that the mark has too. They decide by the next token alone.
    pub phrase: &'g [NodeId],
    /// The token, or the choice of tokens, with which the mark then ends.
    pub last: Option<NodeId>,
    /// The other parts of the way.
    pub rest: &'g [NodeId],
}

impl Checked {
    /// What an alternative or a repeat's body has in common with its [mark](Checked::mark).
    pub fn repetition(&self, way: NodeId) -> Option<Repetition<'_>> {
        let node = |id: NodeId| self.node(id);
        let NodeKind::Sequence(parts) = &node(way).kind else { return None };
        let NodeKind::Ahead(inside) = &node(*parts.first()?).kind else { return None };
        let marked = match &node(*inside).kind {
            NodeKind::Sequence(marked) => marked,
            _ => std::slice::from_ref(inside),
        };
        let common = marked.iter().zip(&parts[1..]).take_while(|it| self.are_alike(*it.0, *it.1));
        let (phrase, rest) = parts[1..].split_at(common.count());
        let last = match marked[phrase.len()..] {
            [] => None,
            [last] if self.is_one_token(last) => Some(last),
            _ => return None,
        };
        // What an echo keeps is not put back when the mark fails.
        let fits = self.slots(node(way).rule) == 0 && phrase.iter().any(|&it| !node(it).nullable);
        fits.then_some(Repetition { phrase, last, rest })
    }

    /// Whether a node is a token, or a choice of tokens that needs no look further.
    pub fn is_one_token(&self, id: NodeId) -> bool {
        let is_token = |id: &NodeId| matches!(self.node(*id).kind, NodeKind::Token(_));
        match &self.node(id).kind {
            NodeKind::Choice(all) => all.iter().all(is_token) && !self.looks_ahead(id),
            _ => is_token(&id),
        }
    }

    /// Whether a part of a mark reads what a part of a way does, deciding by the next token alone.
    fn are_alike(&self, marked: NodeId, way: NodeId) -> bool {
        let (one, other) = (&self.node(marked).kind, &self.node(way).kind);
        let is_same_sort = match (one, other) {
            (_, NodeKind::Labelled { body, .. }) => return self.are_alike(marked, *body),
            (NodeKind::Token(_) | NodeKind::Rule(_), _) => one == other,
            (NodeKind::Repeat { count, .. }, NodeKind::Repeat { count: other, .. }) => {
                count == other
            }
            (NodeKind::Sequence(one), NodeKind::Sequence(other))
            | (NodeKind::Choice(one), NodeKind::Choice(other)) => one.len() == other.len(),
            _ => false,
        };
        is_same_sort
            && !self.looks_ahead(marked)
            && !self.looks_ahead(way)
            && one.children().iter().zip(other.children()).all(|(&a, &b)| self.are_alike(a, b))
    }
}

impl Repetition<'_> {
    /// Whether the mark's verdict and the phrase's tokens are the same whatever can follow them:
    /// the phrase cannot go on where it can end, and no decision looks past its end.
    pub fn is_self_delimiting(&self, checked: &Checked) -> bool {
        let (mut pending, mut seen) =
            (Vec::from_iter(self.phrase.last().copied()), BTreeSet::new());
        while let Some(id) = pending.pop() {
            match &checked.node(id).kind {
                _ if checked.node(id).nullable => return false,
                NodeKind::Repeat { .. } => return false,
                NodeKind::Sequence(parts) => pending.extend(parts.last()),
                &NodeKind::Rule(rule) => {
                    pending.extend(seen.insert(rule).then(|| checked.body(rule)))
                }
                kind => pending.extend(kind.children()),
            }
        }
        let mut nodes = checked.nodes().iter().enumerate();
        self.last.is_none()
            && !nodes
                .any(|(id, it)| seen.contains(&it.rule) && checked.lookahead(NodeId(id)).is_some())
    }
}
