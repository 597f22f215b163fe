//! Chooses the `&(…)` that settles a conflict.
//!
//! A mark takes from its rivals every text that starts with one of its phrases. In
//! `call | target "=" expr`, a mark `&(call)` would take `f().x = 1` from the assignment, while
//! `&(target "=")` takes nothing from the call. Whether a mark takes anything is undecidable, so a
//! bounded search looks for such a text, among the mark's shortest phrases first.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use super::paths::{Moves, Path, Paths};
use super::{NodeId, NodeKind, Tree};
use crate::interpret::Kind;
use crate::{TokenSet, limits};

/// The most places within one way at which a mark is tried.
const CUTS: usize = 32;
/// The steps that one search may take, for each node of the grammar.
const STEPS_PER_NODE: usize = 200;
/// In a search, the way of the mark and that of its rivals.
const MARK: u32 = 0;
const RIVAL: u32 = 1;

/// A look ahead for one way.
pub(super) struct Mark {
    pub way: NodeId,
    /// What it matches, in turn.
    pub parts: Vec<NodeId>,
    /// Unless this is empty, one of these tokens must come after the parts.
    pub then: TokenSet,
}

impl Mark {
    fn whole(way: NodeId) -> Self {
        Mark { way, parts: vec![way], then: TokenSet::new() }
    }

    /// Whether this may come after its parts.
    fn allows(&self, next: Kind) -> bool {
        self.then.is_empty() || next.token().is_some_and(|token| self.then.contains(token))
    }
}

pub(super) struct Marker<'t> {
    tree: &'t Tree,
    paths: Paths<'t>,
    /// For each node, whether there is a conflict at it or within it. A mark copies no such node.
    is_unsettled: &'t [bool],
}

impl<'t> Marker<'t> {
    pub fn new(tree: &'t Tree, is_unsettled: &'t [bool]) -> Self {
        Marker { tree, paths: Paths::new(tree), is_unsettled }
    }

    /// The mark for the `body` of a `repeat`, unless making the repeat greedy does as well.
    pub fn for_repeat(&mut self, repeat: NodeId, body: NodeId) -> Option<Mark> {
        let rivals = [self.paths.past(repeat, RIVAL)];
        let escapes = self.search(&[body], &rivals, |moves, length| {
            let is_lost = moves.taken.values().any(|(_, paths)| paths[0].way == RIVAL);
            if moves.matched == Some(MARK) {
                Some(false)
            } else {
                (is_lost && length > 0).then_some(true)
            }
        });
        // In `suffix* call`, a call that is a suffix too is told by what comes after it.
        let followed = self
            .with_follow(body)
            .filter(|mark| self.overlaps(&[body], &rivals, |next| !mark.allows(next)));
        let last_resort = followed.or(escapes.then(|| Mark::whole(body)))?;
        Some(self.harmless(body, &rivals).unwrap_or(last_resort))
    }

    /// A mark for one of the two `clashing` ways of a `choice`, or for a way that must precede both.
    pub fn for_choice(&mut self, choice: NodeId, clashing: [NodeId; 2]) -> Mark {
        let tree = self.tree;
        let open = Vec::from_iter(tree.open_ways(choice).into_iter().flatten());
        let rivals = |way: NodeId| open.iter().copied().filter(move |&other| other != way);
        let solid = clashing.into_iter().filter(|way| !tree.nodes[way.0].nullable);
        let mut harmless = Vec::new();
        for way in solid.clone() {
            let rivals = Vec::from_iter(rivals(way).map(|it| self.paths.through(it, RIVAL)));
            harmless.extend(self.harmless(way, &rivals));
        }
        if let Some(mark) = harmless.into_iter().min_by_key(|mark| mark.then.len()) {
            return mark;
        }
        // The grammar may be ambiguous here. Then the longer phrase wins, as among tokens.
        let first = solid.clone().next().unwrap_or(clashing[0]);
        let meets = |way: &NodeId| tree.nodes[way.0].first.intersects(&tree.nodes[first.0].first);
        let others = rivals(first).filter(|way| meets(way) && !tree.nodes[way.0].nullable);
        let longest = solid.chain(others).find(|&way| {
            let alone = Vec::from_iter(rivals(way).map(|it| self.paths.alone(&[it], RIVAL)));
            !self.takes(&Mark::whole(way), &alone)
        });
        let way = longest.unwrap_or(first);
        longest.is_none().then(|| self.with_follow(way)).flatten().unwrap_or(Mark::whole(way))
    }

    /// The shortest mark for a way that is not seen to take anything from its rivals.
    fn harmless(&mut self, way: NodeId, rivals: &[Path]) -> Option<Mark> {
        let cuts = self.cuts(way).into_iter().map(|parts| Mark { parts, ..Mark::whole(way) });
        let mut marks = cuts.chain([Mark::whole(way)]).chain(self.with_follow(way));
        marks.find(|mark| !self.takes(mark, rivals))
    }

    /// The beginnings of a way that end in a token, shortest first. They may end within a call.
    fn cuts(&self, way: NodeId) -> Vec<Vec<NodeId>> {
        /// Bounds the walk through recursive rules.
        const VISITS: usize = 8 * CUTS;
        let (tree, mut cuts) = (self.tree, Vec::new());
        let mut pending = vec![(Vec::new(), way)];
        for _ in 0..VISITS {
            let Some((mut before, id)) = pending.pop().filter(|_| cuts.len() < CUTS) else { break };
            let is_token = |id: &NodeId| tree.nodes[id.0].kind.token().is_some();
            match &tree.nodes[id.0].kind {
                NodeKind::Sequence(_) | NodeKind::Rule(_) | NodeKind::Labelled { .. } => {
                    let from = pending.len();
                    for &part in tree.below(id) {
                        pending.push((before.clone(), part));
                        if self.is_unsettled[part.0] || pending.len() - from == CUTS {
                            break;
                        }
                        before.push(part);
                    }
                    pending[from..].reverse();
                }
                NodeKind::Choice(all) if !all.iter().all(is_token) || self.is_unsettled[id.0] => {}
                NodeKind::Repeat { .. } | NodeKind::Ahead(_) => {}
                _ => cuts.push([before, vec![id]].concat()),
            }
        }
        cuts
    }

    /// A whole way and the token after it, if there always is one.
    fn with_follow(&mut self, way: NodeId) -> Option<Mark> {
        let moves = self.paths.moves(&[self.paths.past(way, MARK)], None);
        let then = moves.taken.keys().map(|kind| kind.token()).collect::<Option<_>>()?;
        moves.matched.is_none().then_some(Mark { then, ..Mark::whole(way) })
    }

    /// Whether a phrase of the mark is found with which the rivals can go on.
    fn takes(&mut self, mark: &Mark, rivals: &[Path]) -> bool {
        self.overlaps(&mark.parts, rivals, |next| mark.allows(next))
    }

    /// Whether a phrase of `parts` is found after which the rivals can take a token that `fits`.
    fn overlaps(&mut self, parts: &[NodeId], rivals: &[Path], fits: impl Fn(Kind) -> bool) -> bool {
        self.search(parts, rivals, |moves, _| {
            let goes_on = |paths: &[Path]| paths.iter().any(|path| path.way == RIVAL);
            let mut taken = moves.taken.iter();
            let is_taken = taken.any(|(&kind, (_, paths))| fits(kind) && goes_on(paths));
            (moves.matched == Some(MARK) && is_taken).then_some(true)
        })
    }

    /// Extends the texts that `parts` and `rivals` can both start with. Given the moves after a text
    /// and its length, `judge` says that it is the one sought, or that no extension can be, or neither.
    fn search(
        &mut self,
        parts: &[NodeId],
        rivals: &[Path],
        judge: impl Fn(&Moves, u64) -> Option<bool>,
    ) -> bool {
        let start = [&[self.paths.alone(parts, MARK)], rivals].concat();
        let steps = limits::DECISION_STEPS.min(STEPS_PER_NODE * self.tree.nodes.len());
        let (mut seen, deadline) = (HashSet::new(), self.paths.work + steps);
        let mut pending = BinaryHeap::from([(Reverse(0), 0, start)]);
        while let Some((_, length, paths)) = pending.pop().filter(|_| self.paths.work < deadline) {
            let moves = self.paths.moves(&paths, None);
            match judge(&moves, length) {
                Some(true) => return true,
                Some(false) => continue,
                None => {}
            }
            for (_, paths) in moves.taken.into_values() {
                let own = &paths[..paths.partition_point(|path| path.way == MARK)];
                let rest = own.iter().map(|&path| self.paths.least_tokens(path)).min();
                if let Some(rest) = rest.filter(|_| own.len() < paths.len())
                    && seen.insert(paths.clone())
                {
                    pending.push((Reverse(rest.saturating_add(length)), length + 1, paths));
                }
            }
        }
        false
    }
}
