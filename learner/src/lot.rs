//! Choices that are arbitrary, but the same each time, so that old answers are used again.

use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

/// A random number that depends only on the seed and the key.
pub(crate) fn lot(seed: u64, key: impl Hash) -> usize {
    Rng::with_seed(FxBuildHasher.hash_one((seed, key))).u32(..) as usize
}
