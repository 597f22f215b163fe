//! An LL(1) parser whose stack is plain data, so that any top part of it can run alone.

use crate::decide::Obstacle;
use crate::decide::interner::Interner;
use crate::{Checked, Count, NodeId, NodeKind, RuleId, TokenId, TokenSet};

/// A grammar whose stack can pass this height is taken to nest without bound.
const MAX_FLAT_HEIGHT: usize = 32;
/// The most nullable parts in a row that each get a frame of their own.
const LONGEST_RUN: usize = 4;

/// Something that is yet to be read, together with the tokens that the stack below it can take.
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
}

/// An item, in terms of positions in [`Parser::items`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Token(TokenId),
    Rule(RuleId),
    /// An optional part has an empty alternative.
    Choice(Vec<Branch>),
    Loop(Branch),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Branch {
    first: TokenSet,
    pub items: Vec<usize>,
}

pub(super) struct Parser {
    pub items: Vec<Item>,
    bodies: Vec<Branch>,
    /// The start rule and then the end.
    pub start: Vec<usize>,
    /// Each frame's item, and the position in `sets` of what can follow it.
    frames: Interner<(usize, usize)>,
    /// For each frame, the position in `sets` of what can come next with it on top.
    expected: Vec<usize>,
    sets: Interner<TokenSet>,
}

impl Parser {
    pub fn new(checked: &Checked, end: TokenId) -> Result<Self, Obstacle> {
        let mut kinds = Interner::default();
        let mut items = Vec::new();
        let mut item = |kind: Kind, first: &TokenSet, nullable: bool, rule: RuleId| {
            let position = kinds.intern(kind.clone());
            if position == items.len() {
                items.push(Item { kind, first: first.clone(), nullable, rule, trails: nullable });
            }
            position
        };
        let mut branches = vec![Branch::default(); checked.nodes().len()];
        for (id, node) in checked.nodes().iter().enumerate().rev() {
            let mut own = |kind, nullable| vec![item(kind, &node.first, nullable, node.rule)];
            let branch = |id: &NodeId| branches[id.0].clone();
            let items = match &node.kind {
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
                                let kind = Kind::Choice(vec![rest.clone()]);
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
                    own(Kind::Choice(all.iter().map(branch).collect()), node.nullable)
                }
                NodeKind::Repeat { body, count: Count::Optional, .. } => {
                    own(Kind::Choice(vec![branch(body), Branch::default()]), true)
                }
                NodeKind::Repeat { body, count, .. } => {
                    let once = if *count == Count::Any { Vec::new() } else { branch(body).items };
                    [once, own(Kind::Loop(branch(body)), true)].concat()
                }
                NodeKind::Labelled { body, .. } => branch(body).items,
                NodeKind::Ahead(_) => return Err(Obstacle::NotLl1),
                NodeKind::Echo { .. } => {
                    return Err(Obstacle::Echo(checked.grammar().rules[node.rule.0].name.clone()));
                }
            };
            branches[id] = Branch { first: node.first.clone(), items };
        }
        let rules = (0..checked.grammar().rules.len()).map(RuleId);
        let bodies = rules.map(|rule| branches[checked.body(rule).0].clone()).collect();
        let root = checked.node(checked.body(RuleId(0)));
        let start = vec![
            item(Kind::Rule(RuleId(0)), &root.first, root.nullable, RuleId(0)),
            item(Kind::Token(end), &TokenSet::from_iter([end]), false, RuleId(0)),
        ];
        let (frames, expected, mut sets) = (Interner::default(), Vec::new(), Interner::default());
        sets.intern(TokenSet::new());
        let mut parser = Self { items, bodies, start, frames, expected, sets };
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
            Kind::Choice(branches) => branches,
            Kind::Loop(branch) => std::slice::from_ref(branch),
        }
    }

    pub fn is_loop(&self, item: usize) -> bool {
        matches!(self.items[item].kind, Kind::Loop(_))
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
        self.push(&mut stack, &self.start.clone(), 0);
        stack
    }

    pub fn item(&self, frame: Frame) -> &Item {
        &self.items[self.frames[frame.0].0]
    }

    /// Whether only the next token shows where a frame ends.
    pub fn trails(&self, frame: Frame) -> bool {
        self.item(frame).trails
    }

    /// The tokens that a stack with this top can take.
    pub fn expected(&self, frame: Frame) -> &TokenSet {
        &self.sets[self.expected[frame.0]]
    }

    /// Takes an expected token. Says whether it was read before the stack ran out.
    pub fn take(&mut self, stack: &mut Vec<Frame>, token: TokenId) -> bool {
        while let Some(frame) = stack.pop() {
            let (item, mut follow) = self.frames[frame.0];
            if self.items[item].kind == Kind::Token(token) {
                return true;
            }
            let Some(branch) = self.branches(item).iter().find(|it| it.first.contains(token))
            else {
                continue;
            };
            let parts = branch.items.clone();
            if self.is_loop(item) {
                stack.push(frame);
                follow = self.expected[frame.0];
            }
            self.push(stack, &parts, follow);
        }
        false
    }

    fn push(&mut self, stack: &mut Vec<Frame>, items: &[usize], mut follow: usize) {
        for &item in items.iter().rev() {
            // A greedy loop leaves nothing for the same loop below it.
            if self.is_loop(item) && stack.last().is_some_and(|top| self.frames[top.0].0 == item) {
                continue;
            }
            let Item { first, nullable, trails, .. } = &self.items[item];
            let frame = self.frames.intern((item, if *trails { follow } else { 0 }));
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
