//! Chooses the `&(…)` that settles a conflict.
//!
//! A mark takes from its competitors every text that starts with one of its phrases. In
//! `call | target "=" expr`, a mark `&(call)` would take `f().x = 1` from the assignment, while
//! `&(target "=")` takes nothing from the call. Whether a mark takes anything is undecidable, so a
//! bounded search looks for such a text, among the mark's shortest phrases first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::paths::{Moves, Path, Paths};
use super::{NodeId, NodeKind, Tree};
use crate::kind::Kind;
use crate::{TokenSet, limits};

/// The most *cuts* of one way that are tried as its mark. Those of `a "=" b ";" c` include `a "="`.
const CUTS: usize = 32;
/// The steps that one search may take, for each node of the grammar.
const STEPS_PER_NODE: usize = 200;
/// The paths of a search: through a whole way, through a beginning of it, and through its competitors.
const WHOLE: u32 = 0;
const CUT: u32 = 1;
const COMPETITOR: u32 = 2;

/// A look ahead for one way.
pub(super) struct Mark {
    pub way: NodeId,
    /// What it matches, in turn.
    pub parts: Vec<NodeId>,
    /// Unless this is empty, one of these tokens must come after the parts.
    pub then: TokenSet,
}

impl Mark {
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
    reach: Reach,
}

/// How much of its way a mark reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// As little as is not seen to take a text from another way. The search for one is bounded.
    #[default]
    Short,
    /// All of it, and the token after it. That is harder to read, and takes the fewest texts.
    Whole,
}

impl<'t> Marker<'t> {
    pub fn new(tree: &'t Tree, is_unsettled: &'t [bool], reach: Reach) -> Self {
        Marker { tree, paths: Paths::new(tree), is_unsettled, reach }
    }

    /// The mark for the `body` of a `repeat`, unless making the repeat greedy does as well.
    pub fn for_repeat(&mut self, repeat: NodeId, body: NodeId) -> Option<Mark> {
        let competitors = [self.paths.past(repeat, COMPETITOR)];
        // In `suffix* call`, a call that is a suffix too is told by what comes after it.
        let followed = self.with_follow(body);
        followed.filter(|mark| self.takes(body, &competitors, |next| !mark.allows(next))).or_else(
            || {
                self.cut_takes_more(body, &[], &competitors)
                    .then(|| self.shortened(body, &competitors))
            },
        )
    }

    /// A mark for one of the two `clashing` ways of a `choice`, or for a way that must precede both.
    pub fn for_choice(&mut self, choice: NodeId, clashing: [NodeId; 2]) -> Mark {
        let tree = self.tree;
        let open = Vec::from_iter(tree.open_ways(choice).into_iter().flatten());
        let competitors = |way: NodeId| open.iter().copied().filter(move |&other| other != way);
        let through = |this: &mut Self, way| {
            Vec::from_iter(competitors(way).map(|it| this.paths.through(it, COMPETITOR)))
        };
        let non_nullable = clashing.into_iter().filter(|way| !tree.nodes[way.0].nullable);
        for way in non_nullable.clone() {
            let competitors = through(self, way);
            if !self.takes(way, &competitors, |_| true) {
                return self.shortened(way, &competitors);
            }
        }
        for way in non_nullable.clone() {
            let (competitors, mark) = (through(self, way), self.with_follow(way));
            if let Some(mark) =
                mark.filter(|it| !self.takes(way, &competitors, |next| it.allows(next)))
            {
                return mark;
            }
        }
        // The grammar may be ambiguous here. Then the longer phrase wins, as among tokens.
        let first = non_nullable.clone().next().unwrap_or(clashing[0]);
        let meets = |way: &NodeId| tree.nodes[way.0].first.intersects(&tree.nodes[first.0].first);
        let others = competitors(first).filter(|way| meets(way) && !tree.nodes[way.0].nullable);
        let longest = non_nullable.chain(others).find(|&way| {
            let alone =
                Vec::from_iter(competitors(way).map(|it| self.paths.alone(&[it], COMPETITOR)));
            !self.takes(way, &alone, |_| true)
        });
        let way = longest.unwrap_or(first);
        let (competitors, followed) = (through(self, way), self.with_follow(way));
        followed.filter(|_| longest.is_none()).unwrap_or_else(|| self.shortened(way, &competitors))
    }

    /// The shortest mark within reach that is not seen to take more texts than the whole way does.
    fn shortened(&mut self, way: NodeId, competitors: &[Path]) -> Mark {
        let plain = |parts| Mark { way, parts, then: TokenSet::new() };
        let mark = match self.reach {
            Reach::Short => {
                let mut cuts = self.cuts(way).into_iter();
                cuts.find(|cut| !self.cut_takes_more(way, cut, competitors)).map(plain)
            }
            Reach::Whole => self.with_follow(way),
        };
        mark.unwrap_or_else(|| plain(vec![way]))
    }

    /// The proper beginnings of a way that end in a token, shortest first. They may end within a call.
    fn cuts(&self, way: NodeId) -> Vec<Vec<NodeId>> {
        /// Bounds the walk through recursive rules.
        const VISITS: usize = 8 * CUTS;
        let (tree, mut cuts) = (self.tree, Vec::new());
        let mut pending = vec![(Vec::new(), way, true)];
        for _ in 0..VISITS {
            let Some((mut before, id, is_last)) = pending.pop().filter(|_| cuts.len() < CUTS)
            else {
                break;
            };
            let is_token = |id: &NodeId| tree.nodes[id.0].kind.token().is_some();
            match &tree.nodes[id.0].kind {
                NodeKind::Sequence(_) | NodeKind::Rule(_) | NodeKind::Labelled { .. } => {
                    let from = pending.len();
                    for &part in tree.below(id) {
                        pending.push((
                            before.clone(),
                            part,
                            is_last && tree.below(id).last() == Some(&part),
                        ));
                        if self.is_unsettled[part.0] || pending.len() - from == CUTS {
                            break;
                        }
                        before.push(part);
                    }
                    pending[from..].reverse();
                }
                NodeKind::Choice(all) if !all.iter().all(is_token) || self.is_unsettled[id.0] => {}
                NodeKind::Repeat { .. } | NodeKind::Ahead(_) => {}
                _ => cuts.extend((!is_last).then(|| [before, vec![id]].concat())),
            }
        }
        cuts
    }

    /// A whole way and the token after it, if there always is one.
    fn with_follow(&mut self, way: NodeId) -> Option<Mark> {
        let moves = self.paths.moves(&[self.paths.past(way, WHOLE)], None);
        let then = moves.taken.keys().map(|kind| kind.token()).collect::<Option<_>>()?;
        moves.matched.is_none().then_some(Mark { way, parts: vec![way], then })
    }

    /// Whether a phrase of `way` is found after which the competitors can take a token that `fits`.
    fn takes(&mut self, way: NodeId, competitors: &[Path], fits: impl Fn(Kind) -> bool) -> bool {
        self.search(way, &[], competitors, |moves, _| {
            let has_competitor = |paths: &[Path]| paths.iter().any(|path| path.way == COMPETITOR);
            let is_taken =
                moves.taken.iter().any(|(&kind, (_, paths))| fits(kind) && has_competitor(paths));
            (moves.matched == Some(WHOLE) && is_taken).then_some(true)
        })
    }

    /// Whether a text is found that starts with a phrase of `cut`, and with which the competitors can go
    /// on but `way` cannot. An empty `cut` stands for the way's first token.
    fn cut_takes_more(&mut self, way: NodeId, cut: &[NodeId], competitors: &[Path]) -> bool {
        self.search(way, cut, competitors, |moves, is_past_cut| {
            let is_lost = moves.taken.values().any(|(_, paths)| paths[0].way == COMPETITOR);
            if moves.matched == Some(WHOLE) {
                Some(false)
            } else {
                (is_lost && is_past_cut).then_some(true)
            }
        })
    }

    /// Extends the texts that `way` and `competitors` can both start with. `judge` gets the moves
    /// after a text, and whether that starts with a phrase of `cut`. It says that the text is the one
    /// sought, or that no extension can be, or neither.
    fn search(
        &mut self,
        way: NodeId,
        cut: &[NodeId],
        competitors: &[Path],
        judge: impl Fn(&Moves, bool) -> Option<bool>,
    ) -> bool {
        let mut start = vec![self.paths.alone(&[way], WHOLE)];
        start.extend((!cut.is_empty()).then(|| self.paths.alone(cut, CUT)));
        start.extend(competitors);
        let steps = limits::DECISION_STEPS.min(STEPS_PER_NODE * self.tree.nodes.len());
        let (mut seen, deadline) = (FxHashSet::default(), self.paths.work + steps);
        let mut pending = BinaryHeap::from([(Reverse(0), 0, false, start)]);
        while let Some((_, length, was_past, paths)) =
            pending.pop().filter(|_| self.paths.work < deadline)
        {
            let moves = self.paths.moves(&paths, None);
            let is_past_cut = was_past || moves.matched == Some(CUT);
            match judge(&moves, is_past_cut) {
                Some(true) => return true,
                Some(false) => continue,
                None => {}
            }
            let is_past_cut = is_past_cut || cut.is_empty();
            for (_, mut paths) in moves.taken.into_values() {
                paths.retain(|path| path.way != CUT || !is_past_cut);
                let own = paths.iter().take_while(|path| path.way == WHOLE);
                let rest = own.map(|&path| self.paths.least_tokens(path)).min();
                if let Some(rest) = rest.filter(|_| paths.iter().any(|path| path.way == COMPETITOR))
                    && seen.insert((is_past_cut, paths.clone()))
                {
                    pending.push((
                        Reverse(rest.saturating_add(length)),
                        length + 1,
                        is_past_cut,
                        paths,
                    ));
                }
            }
        }
        false
    }
}
