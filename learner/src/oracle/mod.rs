//! Whatever says whether an input belongs to the language.

/// An oracle's answer about one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The input is in the language.
    Accept,
    /// It is not.
    Reject,
    /// The oracle timed out or crashed. This never counts as a yes.
    NoAnswer,
}

/// Why an oracle will answer no more.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// The limit on queries was reached.
    #[error("the limit on queries was reached")]
    Queries,
    /// The limit on time was reached.
    #[error("the limit on time was reached")]
    Time,
    /// The user asked to stop.
    #[error("learning was interrupted")]
    Interrupted,
    /// The oracle cannot be run.
    #[error("{0}")]
    Failed(String),
}

/// Says which inputs belong to a language.
pub trait Oracle {
    /// Gives one verdict for each input, in order.
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop>;
}

impl<F: FnMut(&str) -> bool> Oracle for F {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let verdict = |accepted| if accepted { Verdict::Accept } else { Verdict::Reject };
        Ok(inputs.iter().map(|input| verdict(self(input))).collect())
    }
}
