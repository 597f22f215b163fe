//! Numbers values in the order in which they are first seen.

use std::hash::Hash;
use std::ops::Index;

use rustc_hash::FxHashMap;

/// A list without repeats. Walking it by position while it grows is a breadth-first search.
#[derive(Clone, Debug)]
pub(crate) struct Interner<T> {
    values: Vec<T>,
    positions: FxHashMap<T, usize>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), positions: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    /// The position of `value`, which is added at the end if it is new.
    pub fn intern(&mut self, value: T) -> usize {
        *self.positions.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }

    #[cfg(feature = "decide")]
    pub fn get(&self, position: usize) -> Option<&T> {
        self.values.get(position)
    }

    #[cfg(feature = "decide")]
    pub fn len(&self) -> usize {
        self.values.len()
    }
}

impl<T> Index<usize> for Interner<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        &self.values[position]
    }
}
