//! Cuts a sequence down for as long as it keeps a property.

use std::cmp::Reverse;
use std::ops::Range;

use crate::query::{Asked, Queries};

/// Puts something shorter in the place of a part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Cut<T> {
    pub removed: Range<usize>,
    pub inserted: Vec<T>,
}

impl<T: Clone> Cut<T> {
    pub fn deletion(removed: Range<usize>) -> Self {
        Cut { removed, inserted: Vec::new() }
    }

    fn gain(&self) -> usize {
        self.removed.len().saturating_sub(self.inserted.len())
    }

    pub fn apply(&self, items: &[T]) -> Vec<T> {
        [&items[..self.removed.start], &self.inserted, &items[self.removed.end..]].concat()
    }
}

/// Applies `cuts`, the largest first, until none leaves a sequence that `keeps` the property.
/// Every cut must make progress towards an end, as one that shortens does.
pub(crate) fn shrink<T: Clone>(
    queries: &Queries,
    mut items: Vec<T>,
    cuts: impl Fn(&[T]) -> Vec<Cut<T>>,
    keeps: impl Fn(&[T]) -> Asked<bool>,
) -> Asked<Vec<T>> {
    queries.rehearsed(&mut items, |items| {
        in_passes(|largest| {
            let mut offered = cuts(items);
            offered.retain(|cut| cut.gain() <= largest);
            offered.sort_by_key(|cut| Reverse(cut.gain()));
            let cut = queries.find(offered, |cut| keeps(&cut.apply(items)))?;
            Ok(cut.inspect(|cut| *items = cut.apply(items)).map(|cut| cut.gain()))
        })
    })?;
    Ok(items)
}

/// Cuts until no cut of any size is left. `cut` makes the largest one that it can, up to the size
/// that it is given, and returns its size.
pub(crate) fn in_passes<E>(
    mut cut: impl FnMut(usize) -> Result<Option<usize>, E>,
) -> Result<(), E> {
    let mut largest = usize::MAX;
    loop {
        largest = match cut(largest)? {
            // Larger cuts have just failed, so they wait for the next pass.
            Some(size) => size,
            None if largest == usize::MAX => return Ok(()),
            None => usize::MAX,
        };
    }
}

/// Stretches of 1, 2, 4... items out of `length`. They start at odd places as well as even ones, so
/// that some take a list's items together with their separators.
pub(crate) fn deletions(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = (0..usize::BITS).map(|power| 1 << power).take_while(move |&size| size <= length);
    sizes.flat_map(move |size: usize| {
        let starts = (0..length).filter(move |start| start % size < 2);
        starts.map(move |start| start..(start + size).min(length))
    })
}
