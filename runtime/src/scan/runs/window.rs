//! Runs a token's automaton on 32 bytes at once, as Parabix does (Cameron et al., "Bitwise data
//! parallelism in regular expression matching").
//!
//! A state is a marker: a bit at the position where the automaton is in that state, or 0 if it never
//! is. So no branch depends on whether a number has a sign or a fraction.
//!
//! ```text
//! text              -12.5,
//! digits            .11.1.
//! after the sign    .1....
//! after its run     ...1..
//! ```

use super::{HAS_VECTORS, Ranges, members_of_32};

const WIDTH: usize = 32;

/// The first bytes of a token.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    bytes: &'a [u8; WIDTH],
    start: usize,
}

impl<'a> Window<'a> {
    /// The marker of the automaton's first state.
    pub const START: u64 = 1;

    /// The window at `start`, if the text is long enough and the target has vectors.
    #[inline(always)]
    pub(crate) fn new(bytes: &'a [u8], start: usize) -> Option<Self> {
        let bytes = bytes.get(start..start + WIDTH)?.first_chunk()?;
        HAS_VECTORS.then_some(Window { bytes, start })
    }

    /// The marker, if its byte is in these inclusive ranges.
    #[inline(always)]
    pub fn at(self, marker: u64, ranges: &Ranges) -> u64 {
        marker & u64::from(members_of_32(self.bytes, ranges))
    }

    /// The marker after its byte, if that is in these inclusive ranges.
    #[inline(always)]
    pub fn step(self, marker: u64, ranges: &Ranges) -> u64 {
        self.at(marker, ranges) << 1
    }

    /// The marker after the run of such bytes, which may be empty. The carry of a sum takes it there.
    #[inline(always)]
    pub fn run(self, marker: u64, ranges: &Ranges) -> u64 {
        let members = self.at(u64::MAX, ranges);
        (marker + members) & !members
    }

    /// The first byte outside `alphabet`, if the token ends there: the automaton is in an `accepting`
    /// state, and that byte is none of the `exits` to states whose moves `alphabet` lacks.
    ///
    /// The byte is found long before the markers are. They only confirm it, in a branch that is
    /// predicted, so the parser reads on without waiting for them.
    #[inline(always)]
    pub fn end_at_break(self, alphabet: &Ranges, accepting: u64, exits: u64) -> Option<usize> {
        let others = !members_of_32(self.bytes, alphabet);
        let first = u64::from(others & others.wrapping_neg());
        (accepting & !exits & first != 0).then(|| self.start + others.trailing_zeros() as usize)
    }

    /// The end of the longest match, from the markers of the accepting states and of the others.
    /// There is none if nothing matches, or if the automaton has left the window.
    #[inline(always)]
    pub fn end(self, accepting: u64, others: u64) -> Option<usize> {
        let length = accepting.checked_ilog2().filter(|_| (accepting | others) >> WIDTH == 0)?;
        Some(self.start + length as usize)
    }
}
