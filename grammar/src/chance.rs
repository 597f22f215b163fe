//! Seeded random choices that are the same on every platform.

use fastrand::Rng;

/// Picks an index with a chance in proportion to its weight.
pub(crate) fn weighted(rng: &mut Rng, weights: impl Iterator<Item = f32> + Clone) -> usize {
    let mut left = rng.f32() * weights.clone().sum::<f32>();
    let mut last = 0;
    for (index, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        if left < weight {
            return index;
        }
        (left, last) = (left - weight, index);
    }
    last
}

/// A number below `bound`, or 0 if that is 0.
pub(crate) fn below(rng: &mut Rng, bound: usize) -> usize {
    rng.u64(..bound.max(1) as u64) as usize
}
