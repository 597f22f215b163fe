//! When a word that could be a name counts as a keyword.
//!
//! It counts where the oracle needs it, which a name in its place shows. That spares learning every
//! such word at every place for a name. But a parser must decide when it meets the word, so if what
//! follows makes the difference, the word counts in all sentences where it stands like that.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

/// What is known about words after each `Prefix`. A `Stand` is a word with what comes just before.
pub(crate) struct Necessity<Prefix, Stand> {
    answers: RefCell<FxHashMap<Prefix, bool>>,
    always: RefCell<FxHashSet<Stand>>,
    is_revised: Cell<bool>,
}

impl<Prefix, Stand> Default for Necessity<Prefix, Stand> {
    fn default() -> Self {
        let (answers, always, is_revised) = Default::default();
        Necessity { answers, always, is_revised }
    }
}

impl<Prefix: Hash + Eq, Stand: Hash + Eq> Necessity<Prefix, Stand> {
    /// Whether the word counts wherever it stands like this.
    pub fn always_counts(&self, stand: &Stand) -> bool {
        self.always.borrow().contains(stand)
    }

    /// Whether the word that ends `prefix` counts in an accepted sentence. `is_needed` asks the oracle.
    pub fn counts(&self, prefix: Prefix, stand: Stand, is_needed: impl FnOnce() -> bool) -> bool {
        if self.always_counts(&stand) {
            return true;
        }
        let is_needed = is_needed();
        let is_conflict = self.answers.borrow_mut().insert(prefix, is_needed) == Some(!is_needed);
        if is_conflict {
            self.always.borrow_mut().insert(stand);
            self.is_revised.set(true);
        }
        is_needed || is_conflict
    }

    /// Whether some word has begun to count in more sentences since this was last asked.
    pub fn take_revision(&self) -> bool {
        self.is_revised.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_counts_everywhere_only_after_two_answers_for_one_prefix() {
        let necessity = Necessity::default();
        assert!(necessity.counts("a(not", "(not", || true));
        assert!(!necessity.counts("b(not", "(not", || false));
        assert!(!necessity.take_revision());
        assert!(necessity.counts("a(not", "(not", || false));
        assert!(necessity.take_revision() && !necessity.take_revision());
        assert!(necessity.counts("b(not", "(not", || false));
        assert!(!necessity.counts("b,not", ",not", || false));
    }
}
