//! An oracle that is stricter than the one that it wraps.

use crate::oracle::{Oracle, Stop, Verdict};

/// Refuses each input that it does not allow, and asks `oracle` about the others.
pub(super) struct Filter<'a, F> {
    pub oracle: &'a mut dyn Oracle,
    pub allows: F,
}

impl<F: Fn(&str) -> bool> Oracle for Filter<'_, F> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let allowed = Vec::from_iter(inputs.iter().map(|input| (self.allows)(input)));
        let open =
            inputs.iter().zip(&allowed).filter_map(|(input, allowed)| allowed.then_some(*input));
        let mut verdicts = self.oracle.ask(&open.collect::<Vec<_>>())?.into_iter();
        let verdict = |allowed: &bool| allowed.then(|| verdicts.next()).flatten();
        Ok(allowed.iter().map(verdict).map(|it| it.unwrap_or(Verdict::Reject)).collect())
    }
}
