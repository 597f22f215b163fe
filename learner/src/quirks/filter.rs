//! An oracle that is stricter than the one that it wraps.

use crate::oracle::{Answer, Oracle, Speculator, Stop, Verdict, ask_allowed};

/// Refuses each input that it does not allow, and asks `oracle` about the others.
pub(super) struct Filter<'a, F> {
    pub oracle: &'a mut dyn Oracle,
    pub allows: F,
}

impl<F: Fn(&str) -> bool> Oracle for Filter<'_, F> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let allowed = Vec::from_iter(inputs.iter().map(|input| (self.allows)(input)));
        ask_allowed(inputs, &allowed, |open| self.oracle.ask(open))
    }

    fn speculator(&mut self) -> Option<&mut dyn Speculator> {
        self.oracle.speculator()
    }

    fn peek(&self, input: &str) -> Option<Answer> {
        if (self.allows)(input) { self.oracle.peek(input) } else { Some(Verdict::Reject.into()) }
    }
}
