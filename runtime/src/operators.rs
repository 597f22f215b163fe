//! Nests the nodes of `operators` rules by precedence.
//!
//! Both engines read such a rule as a loop, so a chain of any length takes no stack, and its node
//! gets a flat row of children: `1 + 2 * 3`. Once the text is read, Dijkstra's shunting-yard
//! algorithm finds the stretches of each row that are operations, here `2 * 3`, and one pass over
//! the tree gives each a node of the rule's kind.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use crate::tree::Slot;
use crate::{Kind, MAX_TREE_TEXT, Tree};

/// Where the operators of one level stand, and how they group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fixity {
    /// Infix, and `a - b - c` is `(a - b) - c`.
    Left,
    /// Infix, and `a ^ b ^ c` is `a ^ (b ^ c)`.
    Right,
    /// Infix, and `a < b < c` is an error.
    NonAssociative,
    /// Before an operand.
    Prefix,
    /// After an operand.
    Postfix,
}

impl Fixity {
    /// Whether the operators stand between two operands.
    pub fn is_infix(self) -> bool {
        !matches!(self, Fixity::Prefix | Fixity::Postfix)
    }
}

/// One operator of one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator<K> {
    /// The `operators` rule.
    pub rule: K,
    /// The token or the rule that is the operator.
    pub symbol: K,
    /// Where it stands.
    pub fixity: Fixity,
    /// A higher level binds more tightly.
    pub level: u32,
}

/// The labels of an operation's children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Labels<L> {
    /// The operand before an infix operator.
    pub lhs: L,
    /// The operator.
    pub op: L,
    /// The operand after an infix operator.
    pub rhs: L,
    /// The operand of a prefix or postfix operator.
    pub operand: L,
}

/// The `operators` rules of a grammar.
#[derive(Clone, Copy, Debug)]
pub struct Precedence<'a, K: Kind> {
    /// The operators, rule by rule.
    pub operators: &'a [Operator<K>],
    /// The labels.
    pub labels: Labels<K::Label>,
}

/// An operation that needs a node.
struct Operation<K: Kind> {
    rule: K,
    /// The slots of its children and their descendants, before any node is added.
    slots: Range<u32>,
    label: Option<K::Label>,
}

/// What an operator applies to.
#[derive(Clone, Copy)]
enum Operand {
    Slot(u32),
    /// A position in [`Yard::operations`].
    Operation(usize),
}

/// An operator whose last operand is not complete yet.
#[derive(Clone, Copy)]
struct Waiting {
    lhs: Option<Operand>,
    slot: u32,
    level: u32,
}

struct Yard<'a, K: Kind> {
    slots: &'a mut [Slot<K>],
    labels: Labels<K::Label>,
    /// Of those that start at one slot, the inner ones come first.
    operations: Vec<Operation<K>>,
    waiting: Vec<Waiting>,
}

impl<K: Kind> Precedence<'_, K> {
    /// Adds the nodes of operations, unless they make the tree too large.
    pub(crate) fn nest(&self, tree: &mut Tree<'_, K>) -> Option<()> {
        let mut by_rule: Vec<&[Operator<K>]> = Vec::new();
        for own in self.operators.chunk_by(|a, b| a.rule == b.rule) {
            let rule = own[0].rule.index();
            by_rule.resize(by_rule.len().max(rule + 1), &[]);
            by_rule[rule] = own;
        }
        let (operations, waiting) = (Vec::new(), Vec::new());
        let mut yard = Yard { slots: &mut tree.slots, labels: self.labels, operations, waiting };
        for node in 0..yard.slots.len() as u32 {
            let kind = yard.slots[node as usize].kind;
            if kind.is_rule()
                && let Some(own @ [_, ..]) = by_rule.get(kind.index())
            {
                yard.row(node, own);
            }
        }
        let operations = yard.operations;
        insert(tree, operations)
    }
}

impl<K: Kind> Yard<'_, K> {
    /// The slot after a node's last descendant.
    fn past(&self, node: u32) -> u32 {
        let slot = &self.slots[node as usize];
        if slot.kind.is_rule() { slot.end } else { node + 1 }
    }

    /// Finds the operations among the children of `node`.
    fn row(&mut self, node: u32, operators: &[Operator<K>]) {
        let (rule, end) = (self.slots[node as usize].kind, self.past(node));
        let known = self.operations.len();
        if node + 1 == end || self.past(node + 1) == end {
            return;
        }
        if self.shunt(rule, node + 1..end, operators).is_some() {
            // The node itself stands for the outermost one.
            self.operations.pop();
        } else {
            self.operations.truncate(known);
            self.waiting.clear();
            let mut child = node + 1;
            while child < end {
                self.slots[child as usize].label = None;
                child = self.past(child);
            }
        }
    }

    /// Fails where recovery has left no node for an operand. Such a row stays flat.
    fn shunt(&mut self, rule: K, row: Range<u32>, operators: &[Operator<K>]) -> Option<()> {
        let (mut next, mut operand) = (row.start, None);
        while next < row.end {
            let (child, kind) = (next, self.slots[next as usize].kind);
            next = self.past(child);
            let find = |is_prefix: bool| {
                let fits = |it: &&Operator<K>| (it.fixity == Fixity::Prefix) == is_prefix;
                operators.iter().filter(|it| it.symbol == kind).find(fits)
            };
            let Some(before) = operand else {
                match find(true) {
                    Some(&Operator { level, .. }) => {
                        self.waiting.push(Waiting { lhs: None, slot: child, level });
                    }
                    None if find(false).is_some() => return None,
                    None => operand = Some(Operand::Slot(child)),
                }
                continue;
            };
            let Some(&Operator { fixity, level, .. }) = find(false) else {
                // An error node, or what recovery went on with, stays with the operand before it.
                operand = Some(self.operation(rule, self.start(before)..next));
                continue;
            };
            let least = level + u32::from(fixity == Fixity::Right);
            let before = self.reduce(rule, before, child, least);
            operand = if fixity == Fixity::Postfix {
                self.label(before, self.labels.operand);
                self.label(Operand::Slot(child), self.labels.op);
                Some(self.operation(rule, self.start(before)..next))
            } else {
                self.waiting.push(Waiting { lhs: Some(before), slot: child, level });
                None
            };
        }
        self.reduce(rule, operand?, row.end, 0);
        Some(())
    }

    /// Applies the waiting operators of level `least` or more to an operand that ends at `end`.
    fn reduce(&mut self, rule: K, mut operand: Operand, end: u32, least: u32) -> Operand {
        while let Some(Waiting { lhs, slot, .. }) = self.waiting.pop_if(|it| it.level >= least) {
            self.label(Operand::Slot(slot), self.labels.op);
            self.label(operand, if lhs.is_some() { self.labels.rhs } else { self.labels.operand });
            lhs.into_iter().for_each(|lhs| self.label(lhs, self.labels.lhs));
            operand = self.operation(rule, lhs.map_or(slot, |lhs| self.start(lhs))..end);
        }
        operand
    }

    fn operation(&mut self, rule: K, slots: Range<u32>) -> Operand {
        self.operations.push(Operation { rule, slots, label: None });
        Operand::Operation(self.operations.len() - 1)
    }

    fn start(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Slot(slot) => slot,
            Operand::Operation(at) => self.operations[at].slots.start,
        }
    }

    fn label(&mut self, operand: Operand, label: K::Label) {
        match operand {
            Operand::Slot(slot) => self.slots[slot as usize].label = Some(label),
            Operand::Operation(at) => self.operations[at].label = Some(label),
        }
    }
}

/// Makes room before the first slot of each operation, and puts its node there.
fn insert<K: Kind>(tree: &mut Tree<'_, K>, mut operations: Vec<Operation<K>>) -> Option<()> {
    let (old, slots) = (tree.slots.len(), &mut tree.slots);
    let Some(&filler) = slots.first().filter(|_| !operations.is_empty()) else { return Some(()) };
    let new = old.checked_add(operations.len()).filter(|&it| it <= MAX_TREE_TEXT)?;
    // Where each slot, with the new nodes that start there, will begin.
    let mut places = vec![1_u32; old + 1];
    places[0] = 0;
    operations.iter().for_each(|it| places[it.slots.start as usize + 1] += 1);
    let mut sum = 0;
    for place in &mut places {
        sum += *place;
        *place = sum;
    }

    slots.resize(new, filler);
    for at in (0..old).rev() {
        let mut slot = slots[at];
        if slot.kind.is_rule() {
            slot.end = places[slot.end as usize];
        }
        slots[places[at + 1] as usize - 1] = slot;
    }
    tree.cases.iter_mut().for_each(|case| case.0 = places[case.0 as usize + 1] - 1);
    operations.iter_mut().for_each(|it| it.slots.end = places[it.slots.end as usize]);
    // From here on, `places[at + 1] - 1` is the outermost node so far that starts with slot `at`.
    for Operation { rule, slots: within, label } in operations {
        let place = &mut places[within.start as usize + 1];
        *place -= 1;
        let start = slots[*place as usize].start;
        slots[*place as usize - 1] = Slot { kind: rule, label, start, end: within.end };
    }
    Some(())
}
