//! Finds out whether a token or a decision depended on its context.

use core::cell::Cell;

use super::sets::Next;
use crate::{Context, Kind};

/// A context that notes whether it was consulted.
pub(super) struct Watched<'a> {
    pub(super) next: Next<'a>,
    asked: Cell<bool>,
}

impl<'a> Watched<'a> {
    #[inline]
    pub(super) fn new(next: Next<'a>) -> Self {
        Watched { next, asked: Cell::new(false) }
    }

    #[inline]
    pub(super) fn was_asked(&self) -> bool {
        self.asked.get()
    }
}

impl<K: Kind> Context<K> for Watched<'_> {
    #[inline]
    fn allows(&self, token: K) -> bool {
        self.asked.set(true);
        self.next.allows(token)
    }
}
