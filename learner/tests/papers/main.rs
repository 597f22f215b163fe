//! The theory of simple grammars and the two learners that rest on it.
//!
//! `cases.json` holds vectors that were checked against brute force. With `OSTEND_FULL` set, the
//! random tests run at the size that `docs/figures/papers.md` reports, and print its figures.

mod cases;
mod compare;
mod decide;
mod person;
mod positive;
mod random;
mod teacher;

/// The seeds of a random test: a few, or the full number.
fn seeds(quick: u64, full: u64) -> std::ops::Range<u64> {
    0..if std::env::var_os("OSTEND_FULL").is_some() { full } else { quick }
}
