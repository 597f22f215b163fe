//! Marks the decisions that lookahead does not settle.

use std::collections::BTreeMap;

use super::lookahead::Decider;
use super::marks::{Mark, Marker, Reach};
use super::{NodeId, NodeKind, Tree};
use crate::{Clash, Conflict, Count, Expr, Grammar, GrammarError, Rule, TokenSet};

/// Replacements for some nodes. One within another has no effect.
type Edits = BTreeMap<NodeId, Expr>;

impl Grammar {
    /// Marks as greedy exactly the repeats that lookahead does not settle. A grammar with other
    /// faults may be left without marks, for [`Checked::new`](super::Checked::new) to report.
    pub fn mark_greedy(&mut self) {
        let Ok(tree) = Tree::new(self) else { return };
        self.set_greedy(&tree, |_| None);
        let Ok(conflicts) = self.conflicts() else { return };
        let repeats = conflicts.iter().filter(|conflict| conflict.clash == Clash::EnterOrLeave);
        let repeats: Vec<NodeId> = repeats.map(|conflict| conflict.node(&tree)).collect();
        self.set_greedy(&tree, |id| repeats.binary_search(&id).ok().map(|_| true));
    }

    /// Marks as greedy exactly the repeats that one token does not settle, so that none looks
    /// further. A grammar with other faults may be left as it is.
    pub fn mark_greedy_ll1(&mut self) {
        self.mark_greedy_on(|_| true);
    }

    /// The same for just those repeats that `wins` picks, given the tokens that can both start a
    /// repeat and follow it.
    pub fn mark_greedy_on(&mut self, mut wins: impl FnMut(&TokenSet) -> bool) {
        let Ok(tree) = Tree::new(self) else { return };
        self.set_greedy(&tree, |id| {
            let node = &tree.nodes[id.0];
            let shared: TokenSet =
                node.first.iter().filter(|&it| node.follow.contains(it)).collect();
            (!shared.is_empty()).then(|| wins(&shared))
        });
    }

    /// Removes every conflict, and changes no decision that has none. Rules and tokens keep their ids.
    ///
    /// A repeat becomes greedy if that loses no more than a look ahead would. Otherwise one way gets
    /// the shortest `&(…)` that is not seen to take a text from the others, and moves behind the
    /// ways that have one. Where the empty text matches twice, as in `(a?)*`, it is left out once.
    ///
    /// The language never grows. It can shrink, for not every context-free language has such a
    /// parser, and where the grammar is ambiguous the longer phrase wins.
    ///
    /// Shorthand that cannot hold its marks is [spelled out](Expr::spelled_out).
    ///
    /// Left recursion and other faults in the rules are errors, as is passing a limit.
    pub fn settle_conflicts(&mut self) -> Result<(), GrammarError> {
        self.settle_conflicts_with(Reach::Short)
    }

    /// As [`Grammar::settle_conflicts`], with marks of the given reach.
    pub fn settle_conflicts_with(&mut self, reach: Reach) -> Result<(), GrammarError> {
        Tree::new(self).map_err(|fault| *fault.error)?;
        let spelled = |rule: &Rule| rule.body.spelled_out().unwrap_or_else(|| rule.body.clone());
        let mut plain = self.clone();
        plain.rules.iter_mut().for_each(|rule| rule.body = spelled(rule));
        plain.settle_plain(reach)?;
        for (id, settled) in plain.rules.iter().enumerate() {
            let rule = &mut self.rules[id];
            if spelled(rule) == settled.body {
                continue;
            }
            match &mut rule.body {
                Expr::Operators(table) if plain.wins_throughout(id) => table.greedy = true,
                body => body.clone_from(&settled.body),
            }
        }
        Ok(())
    }

    /// Whether a rule has no `&(…)`, and each of its repeats that one token does not settle is greedy.
    fn wins_throughout(&self, rule: usize) -> bool {
        let (body, mut greedy) = (&self.rules[rule].body, self.clone());
        greedy.mark_greedy_ll1();
        greedy.rules[rule].body == *body && !body.preorder().any(|it| matches!(it, Expr::Ahead(_)))
    }

    /// Settles a grammar without shorthand, which has a node for each expression.
    fn settle_plain(&mut self, reach: Reach) -> Result<(), GrammarError> {
        loop {
            let tree = Tree::new(self).map_err(|fault| *fault.error)?;
            let exprs = self.rules.iter().flat_map(|rule| rule.body.preorder()).collect();
            let editor = Editor { tree: &tree, exprs };
            let mut edits = editor.for_empty_texts();
            if edits.is_empty() {
                edits = editor.for_conflicts(reach);
            }
            if edits.is_empty() {
                return Ok(());
            }
            let mut next = 0;
            self.rules.iter_mut().for_each(|rule| apply(&mut rule.body, &mut next, &mut edits));
        }
    }

    /// Makes a repeat greedy just if `wins` says so of its node. An `operators` rule has several,
    /// and needs a yes for one and a no for none.
    fn set_greedy(&mut self, tree: &Tree, mut wins: impl FnMut(NodeId) -> Option<bool>) {
        let mut picked = BTreeMap::new();
        for (id, node) in tree.nodes.iter().enumerate() {
            if matches!(node.kind, NodeKind::Repeat { .. })
                && let Some(wins) = wins(NodeId(id))
            {
                *picked.entry(tree.origins[id]).or_insert(true) &= wins;
            }
        }
        let mut positions = 0..;
        for rule in &mut self.rules {
            rule.body.for_each_mut(|expr| {
                let is_picked = positions.next().is_some_and(|it| picked.get(&it) == Some(&true));
                match expr {
                    Expr::Repeat { greedy, .. } => *greedy = is_picked,
                    Expr::Operators(table) => table.greedy = is_picked,
                    _ => {}
                }
            });
        }
    }
}

/// Edits `expr`, whose id is `next`, and counts its nodes.
fn apply(expr: &mut Expr, next: &mut usize, edits: &mut Edits) {
    let replacement = edits.remove(&NodeId(*next));
    *next += 1;
    expr.children_mut().iter_mut().for_each(|child| apply(child, next, edits));
    if let Some(replacement) = replacement {
        *expr = replacement;
    }
}

struct Editor<'g> {
    tree: &'g Tree,
    /// The expression of each node.
    exprs: Vec<&'g Expr>,
}

impl Editor<'_> {
    fn copy(&self, id: NodeId) -> Expr {
        self.exprs[id.0].clone()
    }

    /// Rewrites repeats of what can be empty, and choices with two ways that can be.
    fn for_empty_texts(&self) -> Edits {
        let is_nullable = |id: &NodeId| self.tree.nodes[id.0].nullable;
        let edit = |id: NodeId| match &self.tree.nodes[id.0].kind {
            &NodeKind::Repeat { body, count, greedy } if is_nullable(&body) => {
                let count = if count == Count::AtLeastOne { Count::Any } else { count };
                let repeat = |body| Expr::Repeat { body: Box::new(body), count, greedy };
                Some(self.nonempty(body).map_or(Expr::Sequence(Vec::new()), repeat))
            }
            NodeKind::Choice(all) => {
                let second =
                    self.tree.open_ways(id).into_iter().flatten().filter(is_nullable).nth(1)?;
                let way = |&it: &NodeId| {
                    if it == second { self.nonempty(it) } else { Some(self.copy(it)) }
                };
                choice(all.iter().filter_map(way).collect())
            }
            _ => None,
        };
        (0..self.exprs.len()).map(NodeId).filter_map(|id| Some((id, edit(id)?))).collect()
    }

    /// An expression for the phrases of a node that have a token, if there are any.
    fn nonempty(&self, id: NodeId) -> Option<Expr> {
        let (node, mut body) = (&self.tree.nodes[id.0], id);
        if node.first.is_empty() || !node.nullable {
            return (!node.nullable).then(|| self.copy(id));
        }
        match &node.kind {
            NodeKind::Sequence(parts) => {
                let from = |at: usize| {
                    let rest = parts[at + 1..].iter().map(|&part| self.copy(part));
                    Some(sequence([self.nonempty(parts[at])?].into_iter().chain(rest)))
                };
                choice((0..parts.len()).filter_map(from).collect())
            }
            NodeKind::Choice(all) => {
                choice(all.iter().filter_map(|&it| self.nonempty(it)).collect())
            }
            &NodeKind::Repeat { body, count: Count::Optional, .. } => self.nonempty(body),
            &NodeKind::Repeat { body, greedy, .. } => {
                let body = Box::new(self.nonempty(body)?);
                Some(Expr::Repeat { body, count: Count::AtLeastOne, greedy })
            }
            NodeKind::Labelled { label, body, .. } => {
                Some(Expr::Labelled(label.clone(), Box::new(self.nonempty(*body)?)))
            }
            _ => {
                while let NodeKind::Rule(rule) = self.tree.nodes[body.0].kind {
                    body = self.tree.bodies[rule.0];
                }
                self.nonempty(body)
            }
        }
    }

    /// One mark for each conflict that has no other within it.
    fn for_conflicts(&self, reach: Reach) -> Edits {
        let tree = self.tree;
        let conflicts: Vec<Conflict> = Decider::new(tree).conflicts().collect();
        let mut is_unsettled = vec![false; tree.nodes.len()];
        conflicts.iter().for_each(|conflict| is_unsettled[conflict.node(tree).0] = true);
        let has_unsettled = |id: usize, is_unsettled: &[bool]| {
            tree.nodes[id].kind.children().iter().any(|child| is_unsettled[child.0])
        };
        for id in (0..tree.nodes.len()).rev() {
            is_unsettled[id] |= has_unsettled(id, &is_unsettled);
        }
        let mut marker = Marker::new(tree, &is_unsettled, reach);
        let innermost =
            conflicts.iter().filter(|it| !has_unsettled(it.node(tree).0, &is_unsettled));
        let edits = innermost.map(|conflict| {
            let id = conflict.node(tree);
            let (ways, mut edited) = (tree.below(id), self.copy(id));
            if let Clash::Alternatives(first, second) = conflict.clash {
                let mark = marker.for_choice(id, [ways[first], ways[second]]);
                let at = ways.partition_point(|&way| way < mark.way);
                let last_marked = ways.iter().rposition(|&way| tree.mark(way).is_some());
                edited.children_mut()[at] = self.marked(&mark);
                edited.children_mut()[at..=at.max(last_marked.unwrap_or(0))].rotate_left(1);
            } else if let Expr::Repeat { body, greedy, .. } = &mut edited {
                match marker.for_repeat(id, ways[0]) {
                    Some(mark) => **body = self.marked(&mark),
                    None => *greedy = true,
                }
            }
            (id, edited)
        });
        edits.collect()
    }

    /// A way with its mark in front.
    fn marked(&self, mark: &Mark) -> Expr {
        let then = choice(mark.then.iter().map(Expr::Token).collect());
        let parts = mark.parts.iter().filter(|&&part| self.tree.mark(part) != Some(part));
        let ahead = sequence(parts.map(|&part| self.bare(part)).chain(then));
        sequence([Expr::Ahead(Box::new(ahead)), self.copy(mark.way)])
    }

    /// A node without labels and echoes, which a mark cannot have.
    fn bare(&self, id: NodeId) -> Expr {
        match &self.tree.nodes[id.0].kind {
            NodeKind::Labelled { body, .. } => self.bare(*body),
            NodeKind::Echo { token, .. } => Expr::Token(*token),
            kind => {
                let mut bare = self.copy(id);
                let pairs = bare.children_mut().iter_mut().zip(kind.children());
                pairs.for_each(|(expr, &child)| *expr = self.bare(child));
                bare
            }
        }
    }
}

/// The parts in turn, with those of inner sequences spliced in.
fn sequence(parts: impl IntoIterator<Item = Expr>) -> Expr {
    let spliced = parts.into_iter().flat_map(|part| match part {
        Expr::Sequence(inner) => inner,
        part => vec![part],
    });
    <[Expr; 1]>::try_from(Vec::from_iter(spliced)).map_or_else(Expr::Sequence, |[only]| only)
}

fn choice(mut ways: Vec<Expr>) -> Option<Expr> {
    if ways.len() > 1 { Some(Expr::Choice(ways)) } else { ways.pop() }
}
