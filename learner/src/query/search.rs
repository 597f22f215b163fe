//! Searches whose test asks the oracle, and so can be stopped.

use super::Asked;

/// The searches of [`Iterator`], with a test that can fail.
pub(crate) trait Search: Iterator + Sized {
    fn find_ok(
        self,
        mut test: impl FnMut(&Self::Item) -> Asked<bool>,
    ) -> Asked<Option<Self::Item>> {
        for item in self {
            if test(&item)? {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    fn any_ok(self, test: impl FnMut(&Self::Item) -> Asked<bool>) -> Asked<bool> {
        Ok(self.find_ok(test)?.is_some())
    }

    fn all_ok(self, mut test: impl FnMut(&Self::Item) -> Asked<bool>) -> Asked<bool> {
        Ok(!self.any_ok(|item| Ok(!test(item)?))?)
    }

    fn filter_ok(self, mut test: impl FnMut(&Self::Item) -> Asked<bool>) -> Asked<Vec<Self::Item>> {
        let mut kept = Vec::new();
        for item in self {
            if test(&item)? {
                kept.push(item);
            }
        }
        Ok(kept)
    }
}

impl<I: Iterator> Search for I {}

/// A number in `1..=end` at which `holds` fails though it holds just before, given that it holds at
/// 0 and fails at `end`. There may be several, as answers need not be monotone.
pub(crate) fn first_failure(
    end: usize,
    mut holds: impl FnMut(usize) -> Asked<bool>,
) -> Asked<usize> {
    let (mut good, mut bad) = (0, end);
    while bad > good + 1 {
        let middle = good.midpoint(bad);
        *(if holds(middle)? { &mut good } else { &mut bad }) = middle;
    }
    Ok(bad)
}
