//! Sets of tokens, with a bit for each index.

use alloc::vec::Vec;

use crate::{Context, Kind};

/// The tokens that the parser can take, given its whole stack.
#[derive(Default)]
pub(super) struct Next<'a> {
    pub(super) first: &'a [u64],
    pub(super) follow: &'a [u64],
}

impl<'a> Next<'a> {
    /// The tokens of one set.
    pub(super) fn of(set: &'a [u64]) -> Self {
        Next { first: set, follow: &[] }
    }

    /// Its tokens as one set.
    pub(super) fn words(&self) -> Vec<u64> {
        let mut words = Vec::new();
        self.add_to(&mut words);
        words
    }

    /// Adds its tokens to a set, which may have no words yet.
    pub(super) fn add_to(&self, set: &mut Vec<u64>) {
        set.resize(self.first.len(), 0);
        unite(set, self.first);
        unite(set, self.follow);
    }
}

impl<K: Kind> Context<K> for Next<'_> {
    #[inline]
    fn allows(&self, token: K) -> bool {
        contains(self.first, token) || contains(self.follow, token)
    }
}

#[inline]
pub(super) fn contains(set: &[u64], token: impl Kind) -> bool {
    set.get(token.index() / 64).is_some_and(|word| word >> (token.index() % 64) & 1 == 1)
}

pub(super) fn insert(set: &mut [u64], token: impl Kind) {
    set[token.index() / 64] |= 1 << (token.index() % 64);
}

pub(super) fn unite(set: &mut [u64], other: &[u64]) {
    set.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
}

/// The indices of the tokens in a set.
pub(super) fn indices(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(word, &bits)| {
        let rests = core::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
        rests.take_while(|&bits| bits != 0).map(move |it| 64 * word + it.trailing_zeros() as usize)
    })
}
