//! Binary search for a change of answer.

/// An index in `0..end` where `is_early` holds and after which it does not, given that it holds at 0
/// and fails at `end`. There may be several, as answers need not be monotone.
pub(crate) fn last_before_change(end: usize, is_early: impl Fn(usize) -> bool) -> usize {
    let (mut early, mut late) = (0, end);
    while late > early + 1 {
        let middle = early.midpoint(late);
        if is_early(middle) {
            early = middle;
        } else {
            late = middle;
        }
    }
    early
}
