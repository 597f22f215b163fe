//! A predictive parser whose stack is plain data, so that any top part of it can run alone.

use ostend_runtime::lookahead::Goal;

use crate::decide::Obstacle;
use crate::interner::Interner;
use crate::kind::Kind as Symbol;
use crate::{Checked, Count, NodeId, NodeKind, RuleId, TokenId, TokenSet};

/// A grammar whose stack can pass this height is taken to nest without bound.
const MAX_FLAT_HEIGHT: usize = 32;
/// The most nullable parts in a row that each get a frame of their own.
const LONGEST_RUN: usize = 4;

/// Something that is yet to be read, together with the tokens that the stack below it can take and
/// the restricted subjects that it may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::decide) struct Frame(usize);

/// A part of a rule other than a sequence. Parts that are spelt alike are one item.
pub(super) struct Item {
    pub kind: Kind,
    pub first: TokenSet,
    pub nullable: bool,
    /// A rule that has it.
    pub rule: RuleId,
    /// Whether it can end in something nullable, so that only the next token shows its end.
    trails: bool,
    /// The bits of the restrictions on it.
    restricted: u64,
}

/// An item, in terms of positions in [`Parser::items`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Token(TokenId),
    Rule(RuleId),
    /// The first rule where it starts the parse, and no restriction on it applies.
    Start,
    /// An optional part has an empty alternative.
    Choice(Vec<Branch>, Root),
    Loop(Branch, Root),
}

/// The first row in the lookahead table, for a decision that one token does not settle.
type Root = Option<u32>;

/// What became of the first token in hand.
pub(super) enum Progress {
    Taken,
    /// The stack ran out, or its top needs to see more tokens.
    Held,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Branch {
    first: TokenSet,
    pub items: Vec<usize>,
}

pub(super) struct Parser<'g> {
    checked: &'g Checked,
    end: TokenId,
    /// The tokens of each row of the lookahead table.
    rows: Vec<TokenSet>,
    pub items: Vec<Item>,
    bodies: Vec<Branch>,
    /// The start rule and then the end.
    pub start: Vec<usize>,
    /// Each frame's item, the position in `sets` of what can follow it, and the bits of the
    /// restrictions whose subjects may stand there.
    frames: Interner<(usize, usize, u64)>,
    /// For each frame, the position in `sets` of what can come next with it on top.
    expected: Vec<usize>,
    sets: Interner<TokenSet>,
    /// The frames taken off stacks since this was last reset.
    pub popped: usize,
}

impl<'g> Parser<'g> {
    pub fn new(checked: &'g Checked, end: TokenId) -> Result<Self, Obstacle> {
        let mut kinds = Interner::default();
        let mut items = Vec::new();
        let mut item = |kind: Kind, first: &TokenSet, nullable: bool, rule: RuleId| {
            let position = kinds.intern(kind.clone());
            if position == items.len() {
                let (first, trails) = (first.clone(), nullable);
                items.push(Item { kind, first, nullable, rule, trails, restricted: 0 });
            }
            position
        };
        let mut subjects = Vec::new();
        let mut branches = vec![Branch::default(); checked.nodes().len()];
        for (id, node) in checked.nodes().iter().enumerate().rev() {
            let mut own = |kind, nullable| vec![item(kind, &node.first, nullable, node.rule)];
            let branch = |id: &NodeId| branches[id.0].clone();
            let (root, restricted) =
                (checked.lookahead(NodeId(id)), checked.restricted(NodeId(id)));
            let name = |rule: RuleId| checked.grammar().rules[rule.0].name.clone();
            let items = match &node.kind {
                NodeKind::Ahead(_) => return Err(Obstacle::Mark(name(node.rule))),
                &NodeKind::Rule(rule) if node.nullable && restricted != 0 => {
                    return Err(Obstacle::EmptySubject(name(rule)));
                }
                _ if node.nullable && node.first.is_empty() => Vec::new(),
                NodeKind::Token(token) => own(Kind::Token(*token), false),
                NodeKind::Rule(rule) => own(Kind::Rule(*rule), node.nullable),
                NodeKind::Sequence(parts) => {
                    let is_nullable = |id: &NodeId| checked.node(*id).nullable;
                    let mut items = Vec::new();
                    for run in parts.chunk_by(|a, b| is_nullable(a) && is_nullable(b)) {
                        // `a? b? c?` is read as `a? (b? (c?))`, which keeps the stack low.
                        let mut rest = Branch::default();
                        for part in run.iter().rev().map(branch) {
                            if run.len() > LONGEST_RUN && rest.items.len() > 1 {
                                let kind = Kind::Choice(vec![rest.clone()], None);
                                rest.items = vec![item(kind, &rest.first, true, node.rule)];
                            }
                            rest.first.union_with(&part.first);
                            rest.items.splice(..0, part.items);
                        }
                        items.extend(rest.items);
                    }
                    items
                }
                NodeKind::Choice(all) => {
                    own(Kind::Choice(all.iter().map(branch).collect(), root), node.nullable)
                }
                NodeKind::Repeat { body, count: Count::Optional, .. } => {
                    own(Kind::Choice(vec![branch(body), Branch::default()], root), true)
                }
                NodeKind::Repeat { body, count, .. } => {
                    let once = if *count == Count::Any { Vec::new() } else { branch(body).items };
                    [once, own(Kind::Loop(branch(body), root), true)].concat()
                }
                NodeKind::Labelled { body, .. } => branch(body).items,
                NodeKind::Echo { .. } => {
                    return Err(Obstacle::Echo(name(node.rule)));
                }
            };
            subjects.extend(items.first().filter(|_| restricted != 0).map(|&it| (it, restricted)));
            branches[id] = Branch { first: node.first.clone(), items };
        }
        let rules = (0..checked.grammar().rules.len()).map(RuleId);
        let bodies = rules.map(|rule| branches[checked.body(rule).0].clone()).collect();
        let root = checked.node(checked.body(RuleId(0)));
        let start = vec![
            item(Kind::Start, &root.first, root.nullable, RuleId(0)),
            item(Kind::Token(end), &TokenSet::from_iter([end]), false, RuleId(0)),
        ];
        let (frames, expected, mut sets) = (Interner::default(), Vec::new(), Interner::default());
        sets.intern(TokenSet::new());
        subjects.into_iter().for_each(|(item, bits)| items[item].restricted = bits);
        let token = |symbol: Symbol| symbol.token().unwrap_or(end);
        let table = checked.lookahead_table().iter();
        let rows = table.map(|row| row.iter().map(|edge| token(edge.0)).collect()).collect();
        let mut parser =
            Self { checked, end, rows, items, bodies, start, frames, expected, sets, popped: 0 };
        parser.find_trailing();
        Ok(parser)
    }

    fn find_trailing(&mut self) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for item in 0..self.items.len() {
                let mut lasts = self.branches(item).iter().filter_map(|branch| branch.items.last());
                if !self.items[item].trails && lasts.any(|&last| self.items[last].trails) {
                    (self.items[item].trails, changed) = (true, true);
                }
            }
        }
    }

    /// The ways to read an item once.
    pub fn branches(&self, item: usize) -> &[Branch] {
        match &self.items[item].kind {
            Kind::Token(_) => &[],
            Kind::Rule(rule) => std::slice::from_ref(&self.bodies[rule.0]),
            Kind::Start => &self.bodies[..1],
            Kind::Choice(branches, _) => branches,
            Kind::Loop(branch, _) => std::slice::from_ref(branch),
        }
    }

    pub fn is_loop(&self, item: usize) -> bool {
        matches!(self.items[item].kind, Kind::Loop(..))
    }

    /// Whether the stack stays low, as it does for most grammars of regular languages.
    pub fn is_flat(&self) -> bool {
        let mut heights = vec![1; self.items.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for item in 0..heights.len() {
                let parts =
                    self.branches(item).iter().flat_map(|it| it.items.iter().rev().enumerate());
                let own = parts.map(|(below, &part)| below + heights[part]).max().unwrap_or(0);
                let height = own + usize::from(self.is_loop(item));
                if height > MAX_FLAT_HEIGHT {
                    return false;
                }
                changed |= height > heights[item];
                heights[item] = heights[item].max(height);
            }
        }
        true
    }

    pub fn initial_stack(&mut self) -> Vec<Frame> {
        let mut stack = Vec::new();
        self.push(&mut stack, &self.start.clone(), 0, 0);
        stack
    }

    pub fn item(&self, frame: Frame) -> &Item {
        &self.items[self.frames[frame.0].0]
    }

    /// Whether only the next token shows where a frame ends.
    pub fn trails(&self, frame: Frame) -> bool {
        self.item(frame).trails
    }

    /// The tokens that a stack with this top can take, after those that it `holds` to look ahead.
    pub fn expected(&self, frame: Frame, holds: &[TokenId]) -> &TokenSet {
        match self.predict(self.frames[frame.0].0, holds) {
            Some(Goal::Row(row)) if !holds.is_empty() => &self.rows[row as usize],
            _ => &self.sets[self.expected[frame.0]],
        }
    }

    /// Where `tokens` lead in the lookahead table of an item, if it has one and they fit it.
    fn predict(&self, item: usize, tokens: &[TokenId]) -> Option<Goal> {
        let (Kind::Choice(_, root) | Kind::Loop(_, root)) = self.items[item].kind else {
            return None;
        };
        tokens.iter().try_fold(Goal::Row(root?), |goal, &token| {
            let Goal::Row(row) = goal else { return Some(goal) };
            let symbol = if token == self.end { Symbol::END } else { token.into() };
            let row = &self.checked.lookahead_table()[row as usize];
            row.binary_search_by_key(&symbol, |edge| edge.0).ok().map(|at| row[at].1)
        })
    }

    /// Tries to take the first of `tokens`, and looks at the others if need be. Gives nothing if
    /// the text is rejected.
    pub fn take(&mut self, stack: &mut Vec<Frame>, tokens: &[TokenId]) -> Option<Progress> {
        while let Some(frame) = stack.pop() {
            self.popped += 1;
            let (item, mut follow, mut allowed) = self.frames[frame.0];
            let Item { kind, first, restricted, .. } = &self.items[item];
            if !self.expected(frame, &[]).contains(tokens[0]) || restricted & !allowed != 0 {
                return None;
            }
            let mut branches = self.branches(item).iter();
            let branch = match kind {
                Kind::Token(_) => return Some(Progress::Taken),
                _ if !first.contains(tokens[0]) => None,
                Kind::Choice(_, Some(_)) | Kind::Loop(_, Some(_)) => {
                    let Goal::Way(way) = self.predict(item, tokens)? else {
                        stack.push(frame);
                        break;
                    };
                    branches.nth(way as usize)
                }
                _ => branches.find(|it| it.first.contains(tokens[0])),
            };
            let Some(parts) = branch.map(|it| it.items.clone()) else { continue };
            match *kind {
                Kind::Rule(rule) => allowed = self.checked.scope(rule).within(allowed),
                Kind::Start => allowed = self.checked.scope(RuleId(0)).within(allowed),
                Kind::Loop(..) => {
                    stack.push(frame);
                    follow = self.expected[frame.0];
                }
                _ => {}
            }
            self.push(stack, &parts, follow, allowed);
        }
        Some(Progress::Held)
    }

    fn push(&mut self, stack: &mut Vec<Frame>, items: &[usize], mut follow: usize, allowed: u64) {
        for &item in items.iter().rev() {
            // A greedy loop leaves nothing for the same loop below it.
            let is_same = |top: &Frame| matches!(self.frames[top.0], (it, _, bits) if (it, bits) == (item, allowed));
            if self.is_loop(item) && stack.last().is_some_and(is_same) {
                continue;
            }
            let Item { kind, first, nullable, trails, restricted, .. } = &self.items[item];
            let matters = if matches!(kind, Kind::Token(_)) { *restricted } else { u64::MAX };
            let frame =
                self.frames.intern((item, if *trails { follow } else { 0 }, allowed & matters));
            if frame == self.expected.len() {
                let mut expected =
                    if *nullable { self.sets[follow].clone() } else { TokenSet::new() };
                expected.union_with(first);
                self.expected.push(self.sets.intern(expected));
            }
            stack.push(Frame(frame));
            follow = self.expected[frame];
        }
    }
}
