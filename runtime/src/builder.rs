//! Where both engines send what they have read.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::{forget, replace, take};

use crate::operators::{Nesting, Precedence};
use crate::tree::{Cases, Memory, Slot, last_end};
use crate::{Kind, MAX_TREE_TEXT, Tree};

/// Receives the nodes of a parse in document order. `()` drops them, which is validation.
pub trait Build<K: Kind>: Default {
    /// Stands for a node that is not closed yet.
    type Open: Copy;
    /// Stands for all that has been built so far.
    type Checkpoint: Copy;

    /// Labels the next node.
    fn label(&mut self, label: K::Label);
    /// Starts a rule's node.
    fn open(&mut self, rule: K, start: usize) -> Self::Open;
    /// Notes which alternative of its rule the node that was just started matches.
    fn case(&mut self, alternative: u32);
    /// Ends a rule's node.
    fn close(&mut self, node: Self::Open);
    /// Ends a rule's node that has children.
    #[inline(always)]
    fn close_filled(&mut self, node: Self::Open) {
        self.close(node);
    }
    /// Nests the children of an `operators` rule's node, which has just been closed.
    fn nest(&mut self, _node: Self::Open, _precedence: &impl Precedence<K>) {}
    /// Adds a node without children.
    fn token(&mut self, token: K, start: usize, end: usize);
    /// Notes what has been built, at a place where no label waits for its node.
    fn checkpoint(&self) -> Self::Checkpoint;
    /// Drops all that has been built since.
    fn roll_back(&mut self, to: Self::Checkpoint);
    /// Moves here what another builder has for a text of so many `bytes`. This one has no nodes.
    /// For a grammar that `is_plain`, with neither cases nor operators, that is less to move.
    #[inline(always)]
    fn take_over(&mut self, _from: &mut Self, _bytes: usize, _is_plain: bool) {}
}

impl<K: Kind> Build<K> for () {
    type Open = ();
    type Checkpoint = ();

    #[inline(always)]
    fn label(&mut self, _: K::Label) {}
    #[inline(always)]
    fn open(&mut self, _: K, _: usize) {}
    #[inline(always)]
    fn case(&mut self, _: u32) {}
    #[inline(always)]
    fn close(&mut self, (): ()) {}
    #[inline(always)]
    fn token(&mut self, _: K, _: usize, _: usize) {}
    #[inline(always)]
    fn checkpoint(&self) {}
    #[inline(always)]
    fn roll_back(&mut self, (): ()) {}
}

/// Builds a [`Tree`]. Offsets are cut to 32 bits, so [`TreeBuilder::finish`] checks that they fit.
///
/// Rule functions move it in and out of registers, so it is kept small.
pub(crate) struct TreeBuilder<K: Kind> {
    slots: Vec<Slot<K>>,
    label: Option<K::Label>,
    /// The length of the text.
    bytes: u32,
    extras: Option<Box<Extras<K>>>,
}

/// What only grammars need that look ahead or have operators.
struct Extras<K: Kind> {
    cases: Cases,
    nesting: Nesting<K>,
}

impl<K: Kind> Extras<K> {
    #[cold]
    fn boxed(cases: Cases) -> Box<Self> {
        Box::new(Extras { cases, nesting: Nesting::new() })
    }

    #[inline(always)]
    fn of(extras: &mut Option<Box<Self>>) -> &mut Self {
        extras.get_or_insert_with(|| Self::boxed(Cases::new()))
    }

    /// The slots with the nodes of all operations, and the cases, unless that is too many nodes.
    #[inline(never)]
    fn finish(
        mut extras: Option<Box<Self>>,
        mut slots: Vec<Slot<K>>,
        precedence: Option<&dyn Precedence<K>>,
    ) -> Option<(Vec<Slot<K>>, Cases)> {
        let Extras { cases, nesting } = Self::of(&mut extras);
        nesting.finish((&mut slots, cases), precedence);
        (nesting.pending() == 0).then(|| (slots, take(cases)))
    }
}

impl<K: Kind> Default for TreeBuilder<K> {
    #[inline(always)]
    fn default() -> Self {
        TreeBuilder { slots: Vec::new(), label: None, bytes: 0, extras: None }
    }
}

impl<K: Kind> TreeBuilder<K> {
    /// A builder for this text, unless it is too long.
    pub(crate) fn new(text: &str) -> Option<Self> {
        Self::reusing(text, Memory::default())
    }

    /// The same, with the memory of an earlier tree.
    #[inline]
    pub(crate) fn reusing(text: &str, Memory { mut slots, mut cases }: Memory<K>) -> Option<Self> {
        let bytes = u32::try_from(text.len()).ok()?;
        slots.clear();
        cases.clear();
        if slots.capacity() == 0 {
            // Spares small inputs the first few reallocations; a large one may be a single token.
            slots = Vec::with_capacity((text.len() / 3).clamp(8, 4096));
        }
        let extras = (cases.capacity() > 0).then(|| Extras::boxed(cases));
        Some(TreeBuilder { slots, label: None, bytes, extras })
    }

    /// The tree. `precedence` is for an engine that does not call [`Build::nest`].
    #[inline]
    pub(crate) fn finish<'s>(
        mut self,
        source: &'s str,
        precedence: Option<&dyn Precedence<K>>,
        has_errors: bool,
    ) -> Option<Tree<'s, K>> {
        (self.slots.len() <= MAX_TREE_TEXT).then_some(())?;
        if has_errors {
            start_at_first_tokens(&mut self.slots);
        }
        let (slots, cases) = match (self.extras, precedence) {
            (None, None) => (self.slots, Cases::new()),
            (extras, _) => Extras::finish(extras, self.slots, precedence)?,
        };
        Some(Tree { source, slots, cases, has_errors })
    }
}

/// Adds a slot to a full vector. It grows to what the whole text needs at the rate so far, which
/// spares most of the copying that doubling would do.
///
/// The vector is passed by value: were its address to escape, the compiler would have to assume
/// that writing a slot can change the parser's other fields. The slot is passed in parts, or the
/// fast path too would build it on the stack and copy it.
#[cold]
#[inline(never)]
fn grown<K: Kind>(
    mut slots: Vec<Slot<K>>,
    (kind, label): (K, Option<K::Label>),
    (start, end): (u32, u32),
    bytes: u32,
) -> Vec<Slot<K>> {
    /// The rest of a text can be much sparser than its start.
    const MOST_GROWTH: usize = 8;
    let (count, read) = (slots.len(), start);
    let rest = count as u64 * bytes.saturating_sub(read) as u64 / (read as u64 + 1);
    let rest = rest.min((count as u64) * MOST_GROWTH as u64) as usize;
    slots.reserve_exact(rest + rest / 8 + count / 4 + 8);
    slots.push(Slot { kind, label, start, end });
    slots
}

impl<K: Kind> Build<K> for TreeBuilder<K> {
    type Open = usize;
    /// The numbers of slots, of cases and of operations without a node.
    type Checkpoint = [usize; 3];

    #[inline(always)]
    fn label(&mut self, label: K::Label) {
        self.label = Some(label);
    }

    #[inline(always)]
    fn open(&mut self, rule: K, start: usize) -> usize {
        let node = self.slots.len();
        self.token(rule, start, 0);
        node
    }

    #[inline]
    fn case(&mut self, alternative: u32) {
        Extras::of(&mut self.extras).cases.push((self.slots.len() as u32 - 1, alternative));
    }

    #[inline(always)]
    fn close(&mut self, node: usize) {
        self.close_filled(node);
        if self.slots.len() == node + 1 {
            place_empty(&mut self.slots);
        }
    }

    #[inline(always)]
    fn close_filled(&mut self, node: usize) {
        self.slots[node].end = self.slots.len() as u32;
    }

    #[inline]
    fn nest(&mut self, node: usize, precedence: &impl Precedence<K>) {
        if self.slots.len() <= MAX_TREE_TEXT {
            let Extras { cases, nesting } = Extras::of(&mut self.extras);
            nesting.last_row((&mut self.slots, cases), node, precedence);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn token(&mut self, kind: K, start: usize, end: usize) {
        let (label, start, end) = (self.label.take(), start as u32, end as u32);
        let slots = &mut self.slots;
        if slots.len() < slots.capacity() {
            slots.push(Slot { kind, label, start, end });
        } else {
            *slots = grown(take(slots), (kind, label), (start, end), self.bytes);
        }
    }

    #[inline(always)]
    fn checkpoint(&self) -> [usize; 3] {
        let extras = self.extras.as_ref().map(|it| (it.cases.len(), it.nesting.pending()));
        let (cases, operations) = extras.unwrap_or_default();
        [self.slots.len(), cases, operations]
    }

    #[inline]
    fn roll_back(&mut self, [slots, cases, operations]: [usize; 3]) {
        self.label = None;
        self.slots.truncate(slots);
        if let Some(extras) = &mut self.extras {
            extras.cases.truncate(cases);
            extras.nesting.truncate(operations);
        }
    }

    #[inline(always)]
    fn take_over(&mut self, from: &mut Self, bytes: usize, is_plain: bool) {
        // What is forgotten is empty, which the compiler cannot tell.
        forget(replace(&mut self.slots, take(&mut from.slots)));
        (self.label, self.bytes) = (from.label, bytes as u32);
        if !is_plain {
            forget(replace(&mut self.extras, from.extras.take()));
        }
    }
}

/// Makes each rule's node start no later than its text. Recovery can find a token in what was
/// trivia when the node was opened, as in a comment that is the start of a string.
#[cold]
fn start_at_first_tokens<K: Kind>(slots: &mut [Slot<K>]) {
    let mut text_start = u32::MAX;
    for slot in slots.iter_mut().rev() {
        if slot.kind.is_rule() {
            slot.start = slot.start.min(text_start);
        } else if slot.start < slot.end {
            text_start = slot.start;
        }
    }
}

/// Moves the last node, which is empty, from the token after it to the one before, where its parent
/// may end.
#[cold]
fn place_empty<K: Kind>(slots: &mut [Slot<K>]) {
    if let [before @ .., empty] = slots {
        empty.start = last_end(before);
    }
}
