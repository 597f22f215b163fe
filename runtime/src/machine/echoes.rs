//! The tokens that later ones must repeat.

use alloc::vec::Vec;
use core::ops::Range;

use crate::Kind;

/// What each open rule has kept. A rule is given by its depth, and only the innermost is asked for.
#[derive(Clone)]
pub(super) struct Echoes<K: Kind>(Vec<Kept<K::Label>>);

#[derive(Clone)]
struct Kept<L> {
    depth: usize,
    label: L,
    span: Range<usize>,
}

impl<K: Kind> Echoes<K> {
    pub(super) const fn new() -> Self {
        Echoes(Vec::new())
    }

    fn position(&self, depth: usize, label: K::Label) -> Option<usize> {
        let mut own = self.0.iter().enumerate().rev().take_while(|it| it.1.depth == depth);
        own.find(|it| it.1.label == label).map(|it| it.0)
    }

    pub(super) fn keep(&mut self, depth: usize, label: K::Label, span: Range<usize>) {
        match self.position(depth, label) {
            Some(at) => self.0[at].span = span,
            None => self.0.push(Kept { depth, label, span }),
        }
    }

    /// The token that was kept, if the one at `span` does not repeat it.
    pub(super) fn mismatch(
        &self,
        (depth, label): (usize, K::Label),
        text: &str,
        span: Range<usize>,
    ) -> Option<Range<usize>> {
        let original = &self.0[self.position(depth, label)?].span;
        (text[original.clone()] != text[span]).then(|| original.clone())
    }

    pub(super) fn has_any(&self, depth: usize) -> bool {
        self.0.last().is_some_and(|kept| kept.depth == depth)
    }

    /// Drops what a rule has kept.
    #[inline]
    pub(super) fn forget(&mut self, depth: usize) {
        while self.0.pop_if(|kept| kept.depth == depth).is_some() {}
    }
}
