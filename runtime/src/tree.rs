//! The syntax tree: one vector of nodes in document order.

use alloc::vec::Vec;
use core::fmt;
use core::iter::FusedIterator;
use core::ops::Range;

use crate::Kind;

/// A node as it is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Slot<K: Kind> {
    pub(crate) kind: K,
    pub(crate) label: Option<K::Label>,
    pub(crate) start: u32,
    /// A token's last byte plus one, or a rule's last descendant plus one.
    pub(crate) end: u32,
}

impl<K: Kind> Slot<K> {
    /// Where this node ends in the text, if it has no children. `index` is its own.
    fn leaf_end(&self, index: usize) -> Option<u32> {
        if self.kind.is_rule() {
            (self.end as usize == index + 1).then_some(self.start)
        } else {
            Some(self.end)
        }
    }
}

/// The slot after a node's last descendant.
#[inline(always)]
pub(crate) fn past<K: Kind>(slots: &[Slot<K>], node: u32) -> u32 {
    let slot = &slots[node as usize];
    if slot.kind.is_rule() { slot.end } else { node + 1 }
}

/// Where the last token among `slots` ends.
pub(crate) fn last_end<K: Kind>(slots: &[Slot<K>]) -> u32 {
    slots.iter().enumerate().rev().find_map(|(index, slot)| slot.leaf_end(index)).unwrap_or(0)
}

/// Nodes in order, each with the alternative that it matched, where its children may not tell.
pub(crate) type Cases = Vec<(u32, u32)>;

/// The memory of a tree that is no longer needed, for [`Parser::parse_in`](crate::Parser::parse_in).
pub struct Memory<K: Kind> {
    pub(crate) slots: Vec<Slot<K>>,
    pub(crate) cases: Cases,
}

/// No memory yet.
impl<K: Kind> Default for Memory<K> {
    fn default() -> Self {
        Memory { slots: Vec::new(), cases: Vec::new() }
    }
}

impl<K: Kind> fmt::Debug for Memory<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memory").field("nodes", &self.slots.capacity()).finish()
    }
}

/// A syntax tree that borrows its source. Nothing about it is recursive, not even dropping it.
///
/// Trivia has no nodes. It is the text between tokens: see [`Node::leading_trivia`].
#[derive(Clone, PartialEq, Eq)]
pub struct Tree<'s, K: Kind> {
    pub(crate) source: &'s str,
    pub(crate) slots: Vec<Slot<K>>,
    pub(crate) cases: Cases,
    pub(crate) has_errors: bool,
}

impl<'s, K: Kind> Tree<'s, K> {
    /// The bytes that each node takes.
    pub const NODE_SIZE: usize = size_of::<Slot<K>>();

    /// A tree that holds nothing but an error.
    pub(crate) fn failed(source: &'s str, rule: K) -> Self {
        let slot = |kind, end| Slot { kind, label: None, start: 0, end };
        let slots = [slot(rule, 2), slot(K::ERROR, 0)].into();
        Tree { source, slots, cases: Vec::new(), has_errors: true }
    }

    /// The node of the start rule.
    pub fn root(&self) -> Node<'_, K> {
        Node { tree: self, index: 0 }
    }

    /// Gives up the tree, and keeps its memory.
    pub fn into_memory(self) -> Memory<K> {
        Memory { slots: self.slots, cases: self.cases }
    }

    /// The text that was parsed.
    pub fn source(&self) -> &'s str {
        self.source
    }

    /// The trivia after the last token.
    pub fn trailing_trivia(&self) -> &'s str {
        &self.source[last_end(&self.slots) as usize..]
    }
}

/// One line a node, with its depth.
impl<K: Kind> fmt::Debug for Tree<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Keeps the output linear in the size of the tree.
        const DEEPEST_INDENT: usize = 64;
        let mut depth = 0;
        for event in self.root().walk() {
            match event {
                Event::Enter(node) => {
                    writeln!(f, "{:1$}{node:?}", "", 2 * DEEPEST_INDENT.min(depth))?;
                    depth += 1;
                }
                Event::Leave(_) => depth -= 1,
            }
        }
        Ok(())
    }
}

/// A rule's phrase or a token, in a [`Tree`].
#[derive(Clone, Copy)]
pub struct Node<'t, K: Kind> {
    tree: &'t Tree<'t, K>,
    index: usize,
}

impl<'t, K: Kind> Node<'t, K> {
    fn slot(self) -> &'t Slot<K> {
        &self.tree.slots[self.index]
    }

    /// The alternative that it matched, if that was recorded.
    pub(crate) fn case(self) -> Option<u32> {
        let cases = &self.tree.cases;
        Some(cases[cases.binary_search_by_key(&self.index, |case| case.0 as usize).ok()?].1)
    }

    /// The text of the whole tree.
    pub(crate) fn source(self) -> &'t str {
        self.tree.source
    }

    /// The index after the last descendant.
    fn past(self) -> usize {
        past(&self.tree.slots, self.index as u32) as usize
    }

    /// This node. On a typed view, it gives the untyped node.
    pub fn node(self) -> Self {
        self
    }

    /// Its rule or token.
    pub fn kind(self) -> K {
        self.slot().kind
    }

    /// The label that the parent's rule gives it.
    pub fn label(self) -> Option<K::Label> {
        self.slot().label
    }

    /// The bytes from its first token to its last. A rule that matched nothing has an empty span
    /// at the end of the token before it.
    pub fn span(self) -> Range<usize> {
        let end = last_end(&self.tree.slots[..self.past()]);
        self.slot().start.min(end) as usize..end as usize
    }

    /// The text of its span.
    pub fn text(self) -> &'t str {
        &self.tree.source[self.span()]
    }

    /// The trivia between the token before and this node.
    pub fn leading_trivia(self) -> &'t str {
        &self.tree.source[last_end(&self.tree.slots[..self.index]) as usize..self.span().start]
    }

    /// Its children, in order.
    pub fn children(self) -> Children<'t, K> {
        Children { tree: self.tree, indices: self.index + 1..self.past() }
    }

    /// This node and all below it, parents first.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (self.index..self.past()).map(move |index| Node { tree: self.tree, index })
    }

    /// The tokens at or below it, in order.
    pub fn tokens(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.descendants().filter(|node| !node.kind().is_rule())
    }

    /// Enters and leaves this node and all below it, without recursion.
    pub fn walk(self) -> impl Iterator<Item = Event<'t, K>> {
        let mut ahead = self.descendants().peekable();
        let mut open: Vec<Self> = Vec::new();
        core::iter::from_fn(move || {
            let limit = open.last().map_or(usize::MAX, |node| node.past());
            let Some(node) = ahead.next_if(|node| node.index < limit) else {
                return open.pop().map(Event::Leave);
            };
            open.push(node);
            Some(Event::Enter(node))
        })
    }

    /// Whether recovery left an error node at or below it.
    pub fn has_errors(self) -> bool {
        self.tree.has_errors && self.descendants().any(|node| node.kind() == K::ERROR)
    }
}

/// Nodes are equal if they are the same node of the same tree.
impl<K: Kind> PartialEq for Node<'_, K> {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.slot(), other.slot())
    }
}

impl<K: Kind> Eq for Node<'_, K> {}

impl<K: Kind> fmt::Debug for Node<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = self.label() {
            write!(f, "{label:?}:")?;
        }
        write!(f, "{:?}@{:?}", self.kind(), self.span())?;
        if self.kind().is_rule() { Ok(()) } else { write!(f, " {:?}", self.text()) }
    }
}

/// A step of [`Node::walk`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'t, K: Kind> {
    /// Before the node's children.
    Enter(Node<'t, K>),
    /// After them.
    Leave(Node<'t, K>),
}

/// The children of a [`Node`].
#[derive(Clone)]
pub struct Children<'t, K: Kind> {
    tree: &'t Tree<'t, K>,
    indices: Range<usize>,
}

impl<'t, K: Kind> Iterator for Children<'t, K> {
    type Item = Node<'t, K>;

    fn next(&mut self) -> Option<Self::Item> {
        let node = Node { tree: self.tree, index: self.indices.next()? };
        self.indices.start = node.past();
        Some(node)
    }
}

impl<K: Kind> FusedIterator for Children<'_, K> {}
