//! What a look ahead has learned about an error that the parser has yet to meet.

use alloc::vec::Vec;

use super::sets::{Next, unite};
use crate::scan::Spot;

/// A token with which looking ahead could not go on.
///
/// With `NAME "=" expr | expr` on `a ?`, the parser takes one way and finds only that way's tokens
/// missing. This has those of both.
#[derive(Clone, Default)]
pub(crate) struct Miss {
    /// The token that it could not take.
    pub(super) at: Spot,
    /// The tokens that it could have taken there. Without words, nothing was missed.
    pub(super) expected: Vec<u64>,
}

impl Miss {
    /// Notes that the token at `at` is none of the `expected`, unless an earlier miss got further.
    pub(super) fn note(&mut self, at: Spot, expected: &Next<'_>) {
        if at > self.at {
            self.at = at;
            self.expected.clear();
        }
        if at == self.at {
            expected.add_to(&mut self.expected);
        }
    }

    /// Keeps the miss that got further.
    #[inline]
    pub(super) fn update(&mut self, newer: &Miss) {
        if !newer.expected.is_empty() {
            self.note(newer.at, &Next::of(&newer.expected));
        }
    }

    /// Forgets the miss, and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.at = Spot::default();
        self.expected.clear();
    }

    /// Where to report an error at the token at `at`, and what was expected there if
    /// the parser itself could take `own`.
    pub(super) fn explain(&self, at: Spot, mut own: Vec<u64>) -> (Spot, Vec<u64>) {
        if self.at > at {
            return (self.at, self.expected.clone());
        }
        if self.at == at {
            unite(&mut own, &self.expected);
        }
        (at, own)
    }
}
