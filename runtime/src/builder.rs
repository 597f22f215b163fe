//! Where both engines send what they have read.

use alloc::vec::Vec;

use crate::operators::Precedence;
use crate::tree::{Slot, last_end};
use crate::{Kind, MAX_TREE_TEXT, Tree};

/// Receives the nodes of a parse in document order. `()` drops them, which is validation.
pub trait Build<K: Kind> {
    /// Stands for a node that is not closed yet.
    type Open: Copy;

    /// Labels the next node.
    fn label(&mut self, label: K::Label);
    /// Starts a rule's node.
    fn open(&mut self, rule: K, start: usize) -> Self::Open;
    /// Notes which alternative of its rule the node that was just started matches.
    fn case(&mut self, alternative: u32);
    /// Ends a rule's node.
    fn close(&mut self, node: Self::Open);
    /// Adds a node without children.
    fn token(&mut self, token: K, start: usize, end: usize);
}

impl<K: Kind> Build<K> for () {
    type Open = ();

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
}

/// Builds a [`Tree`]. Offsets are cut to 32 bits, so [`TreeBuilder::finish`] checks that they fit.
pub(crate) struct TreeBuilder<K: Kind> {
    slots: Vec<Slot<K>>,
    cases: Vec<(u32, u32)>,
    label: Option<K::Label>,
}

impl<K: Kind> TreeBuilder<K> {
    /// A builder for this text, unless it is too long.
    pub(crate) fn new(text: &str) -> Option<Self> {
        // Spares small inputs the first few reallocations; a large one may be a single token.
        let capacity = (text.len() / 4).clamp(8, 4096);
        (text.len() <= MAX_TREE_TEXT).then(|| TreeBuilder {
            slots: Vec::with_capacity(capacity),
            cases: Vec::new(),
            label: None,
        })
    }

    pub(crate) fn finish<'s>(
        self,
        source: &'s str,
        precedence: Option<Precedence<'_, K>>,
        has_errors: bool,
    ) -> Option<Tree<'s, K>> {
        (self.slots.len() <= MAX_TREE_TEXT).then_some(())?;
        let mut tree = Tree { source, slots: self.slots, cases: self.cases, has_errors };
        precedence.map_or(Some(()), |precedence| precedence.nest(&mut tree))?;
        Some(tree)
    }

    /// Moves an empty node from the token after it to the one before, where its parent may end.
    #[cold]
    fn place_empty(&mut self, node: usize) {
        self.slots[node].start = last_end(&self.slots[..node]);
    }
}

impl<K: Kind> Build<K> for TreeBuilder<K> {
    type Open = usize;

    #[inline]
    fn label(&mut self, label: K::Label) {
        self.label = Some(label);
    }

    #[inline]
    fn open(&mut self, rule: K, start: usize) -> usize {
        let node = self.slots.len();
        self.token(rule, start, 0);
        node
    }

    #[inline]
    fn case(&mut self, alternative: u32) {
        self.cases.push((self.slots.len() as u32 - 1, alternative));
    }

    #[inline]
    fn close(&mut self, node: usize) {
        let past = self.slots.len();
        self.slots[node].end = past as u32;
        if past == node + 1 {
            self.place_empty(node);
        }
    }

    #[inline]
    fn token(&mut self, kind: K, start: usize, end: usize) {
        let label = self.label.take();
        self.slots.push(Slot { kind, label, start: start as u32, end: end as u32 });
    }
}
