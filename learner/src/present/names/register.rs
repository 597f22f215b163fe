//! Hands out each name once.

use std::collections::{BTreeMap, BTreeSet};

/// The most characters in a name that is made of words.
const LONGEST: usize = 28;

/// The names that are in use.
#[derive(Default)]
pub struct Register {
    pub taken: BTreeSet<String>,
    /// The last number that each name was given.
    numbered: BTreeMap<String, usize>,
}

impl Register {
    /// The first of the wishes that is free and well formed, or else `plain` with a number.
    pub fn claim(&mut self, wishes: impl IntoIterator<Item = String>, plain: &str) -> String {
        let mut wishes =
            wishes.into_iter().filter(|it| is_well_formed(it)).chain([plain.to_owned()]);
        wishes.find(|name| self.taken.insert(name.clone())).unwrap_or_else(|| {
            let count = self.numbered.entry(plain.to_owned()).or_insert(1);
            let mut numbered = std::iter::repeat_with(|| {
                *count += 1;
                format!("{plain}_{count}")
            });
            numbered.find(|name| self.taken.insert(name.clone())).unwrap_or_default()
        })
    }
}

/// Whether the notation allows a name, and it is short enough to read.
pub fn is_well_formed(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_';
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(allowed)
        && name.len() <= LONGEST
}
