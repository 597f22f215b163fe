//! Nests the nodes of `operators` rules by precedence.
//!
//! Both engines read such a rule as a loop, so a chain of any length takes no stack, and its node
//! gets a flat row of children: `1 + 2 * 3`. Dijkstra's shunting-yard algorithm then finds the
//! stretches of the row that are operations, here `2 * 3`, and each gets a node of the rule's kind.
//!
//! A new node moves all that comes after it. So a rule function nests a short row at once, while
//! that is the end of the tree, and one pass over the finished tree serves all other rows.

use alloc::vec::Vec;
use core::ops::Range;

use crate::tree::{Cases, Slot, past};
use crate::{Kind, MAX_TREE_TEXT};

/// The most nodes in a row that is nested at once. No node is thus moved more often than this.
const SHORT_ROW: usize = 256;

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

/// How an operator binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator {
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
pub trait Precedence<K: Kind> {
    /// The labels of an operation's children.
    fn labels(&self) -> Labels<K::Label>;

    /// Whether this is an `operators` rule.
    fn has_operators(&self, rule: K) -> bool;

    /// The operator that a token or a rule is in `rule`, before an operand or else after one.
    fn operator(&self, rule: K, symbol: K, is_prefix: bool) -> Option<Operator>;
}

/// A tree that is being built.
type Nodes<'a, K> = (&'a mut Vec<Slot<K>>, &'a mut Cases);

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
    /// A position in [`Nesting::operations`].
    Operation(usize),
}

/// An operator whose last operand is not complete yet.
#[derive(Clone, Copy)]
struct Waiting {
    lhs: Option<Operand>,
    slot: u32,
    level: u32,
}

/// The operations that have no node yet, and room to work in.
pub(crate) struct Nesting<K: Kind> {
    /// Of those that start at one slot, the inner ones come first.
    operations: Vec<Operation<K>>,
    waiting: Vec<Waiting>,
    places: Vec<u32>,
}

impl<K: Kind> Nesting<K> {
    pub(crate) const fn new() -> Self {
        Nesting { operations: Vec::new(), waiting: Vec::new(), places: Vec::new() }
    }

    /// Nests the row of the node that has just been closed.
    #[inline(always)]
    pub(crate) fn last_row(
        &mut self,
        (slots, cases): Nodes<'_, K>,
        node: usize,
        precedence: &impl Precedence<K>,
    ) {
        if has_row(slots, node) {
            self.nest_last_row((slots, cases), node, precedence);
        }
    }

    #[inline(never)]
    fn nest_last_row(
        &mut self,
        (slots, cases): Nodes<'_, K>,
        node: usize,
        table: &impl Precedence<K>,
    ) {
        let known = self.operations.len();
        self.row(slots, node, table);
        if slots.len() - node <= SHORT_ROW {
            self.insert((slots, cases), node, known);
        }
    }

    /// Adds the nodes of all operations. With `precedence`, no row has been looked at so far.
    #[inline]
    pub(crate) fn finish(
        &mut self,
        (slots, cases): Nodes<'_, K>,
        precedence: Option<&dyn Precedence<K>>,
    ) {
        if let Some(precedence) = precedence {
            for node in 0..slots.len() {
                let kind = slots[node].kind;
                if kind.is_rule() && has_row(slots, node) && precedence.has_operators(kind) {
                    self.row(slots, node, precedence);
                }
            }
        }
        self.insert((slots, cases), 0, 0);
    }

    /// Finds the operations among the children of `node`.
    #[inline(always)]
    fn row(&mut self, slots: &mut [Slot<K>], node: usize, table: &(impl Precedence<K> + ?Sized)) {
        let (rule, row) = (slots[node].kind, node as u32 + 1..slots[node].end);
        let (known, Nesting { operations, waiting, .. }) = (self.operations.len(), self);
        let mut yard = Yard { slots, labels: table.labels(), operations, waiting };
        let find = |symbol, is_prefix| table.operator(rule, symbol, is_prefix);
        if yard.shunt(rule, row.clone(), find).is_some() {
            // The node itself stands for the outermost one.
            operations.pop();
        } else {
            operations.truncate(known);
            waiting.clear();
            let mut child = row.start;
            while child < row.end {
                slots[child as usize].label = None;
                child = past(slots, child);
            }
        }
    }

    /// Gives nodes to the operations from the one at `first` on, which lie in the slots from `from`
    /// on. A tree that would be too large gets none, and the builder refuses it.
    #[inline(always)]
    fn insert(&mut self, (slots, cases): Nodes<'_, K>, from: usize, first: usize) {
        let added = &mut self.operations[first..];
        if !added.is_empty() && slots.len().saturating_add(added.len()) <= MAX_TREE_TEXT {
            insert((slots, cases), from, added, &mut self.places);
            self.operations.truncate(first);
        }
    }

    /// How many operations have no node yet.
    pub(crate) fn pending(&self) -> usize {
        self.operations.len()
    }

    /// Forgets all but so many of those.
    pub(crate) fn truncate(&mut self, pending: usize) {
        self.operations.truncate(pending);
    }
}

/// Whether a rule's node has several children.
#[inline(always)]
fn has_row<K: Kind>(slots: &[Slot<K>], node: usize) -> bool {
    let (first, end) = (node as u32 + 1, slots[node].end);
    first < end && past(slots, first) < end
}

struct Yard<'a, K: Kind> {
    slots: &'a mut [Slot<K>],
    labels: Labels<K::Label>,
    operations: &'a mut Vec<Operation<K>>,
    waiting: &'a mut Vec<Waiting>,
}

impl<K: Kind> Yard<'_, K> {
    /// Fails where recovery has left no node for an operand. Such a row stays flat.
    #[inline(always)]
    fn shunt(
        &mut self,
        rule: K,
        row: Range<u32>,
        find: impl Fn(K, bool) -> Option<Operator>,
    ) -> Option<()> {
        let (mut next, mut operand) = (row.start, None);
        while next < row.end {
            let (child, kind) = (next, self.slots[next as usize].kind);
            next = past(self.slots, child);
            let Some(before) = operand else {
                match find(kind, true) {
                    Some(Operator { level, .. }) => {
                        self.waiting.push(Waiting { lhs: None, slot: child, level });
                    }
                    None if find(kind, false).is_some() => return None,
                    None => operand = Some(Operand::Slot(child)),
                }
                continue;
            };
            let Some(Operator { fixity, level }) = find(kind, false) else {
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
    #[inline(always)]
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
fn insert<K: Kind>(
    (slots, cases): Nodes<'_, K>,
    from: usize,
    operations: &mut [Operation<K>],
    places: &mut Vec<u32>,
) {
    let (old, base) = (slots.len() - from, from as u32);
    let index = |slot: u32| slot.wrapping_sub(base) as usize;
    // Where each slot, with the new nodes that start there, will begin.
    places.clear();
    places.resize(old + 1, 1);
    places[0] = base;
    operations.iter().for_each(|it| places[index(it.slots.start) + 1] += 1);
    let mut sum = 0;
    for place in places.iter_mut() {
        sum += *place;
        *place = sum;
    }

    slots.resize(slots.len() + operations.len(), slots[from]);
    for at in (0..old).rev() {
        let mut slot = slots[from + at];
        // Rules and tokens follow each other in no order that a branch could predict.
        let moved = places[index(slot.end).min(old)];
        slot.end = core::hint::select_unpredictable(slot.kind.is_rule(), moved, slot.end);
        slots[places[at + 1] as usize - 1] = slot;
    }
    for case in cases.iter_mut().rev().take_while(|case| case.0 >= base) {
        case.0 = places[index(case.0) + 1] - 1;
    }
    operations.iter_mut().for_each(|it| it.slots.end = places[index(it.slots.end)]);
    // From here on, `places[at + 1] - 1` is the outermost node so far that starts with slot `at`.
    for &mut Operation { rule, slots: ref within, label } in operations {
        let place = &mut places[index(within.start) + 1];
        *place -= 1;
        let start = slots[*place as usize].start;
        slots[*place as usize - 1] = Slot { kind: rule, label, start, end: within.end };
    }
}
