//! Oracles that stop reading where a document is complete, as a reader of streams does.
//!
//! Anything may follow the last `}`, so that mark would pass for the opener of a comment. The
//! grammar is learned for the texts that have only trivia there, and records that the oracle takes more.

use super::leniency::{JUNK, shortest_example};
use crate::oracle::{Answer, Oracle, Speculator, Stop, Verdict};
use crate::query::first_failure;
use crate::{Example, Learned};

/// Refuses the texts that `oracle` takes without reading them to their end.
pub(super) struct ToTheEnd<'a> {
    oracle: &'a mut dyn Oracle,
    /// An example, before which trivia may stand.
    document: &'a str,
    /// What it has asked besides the inputs that it was given.
    queries: usize,
}

impl<'a> ToTheEnd<'a> {
    /// That oracle, if `oracle` takes junk after an example but not before it, and needs all of each.
    pub fn new(examples: &'a [Example], oracle: &'a mut dyn Oracle) -> Option<Self> {
        let mut this = ToTheEnd { oracle, document: shortest_example(examples)?, queries: 0 };
        let mut texts = Vec::from_iter(examples.iter().map(|it| it.text.as_str()));
        texts.sort_unstable();
        let is_lenient = this.takes(&format!("{}\n{JUNK}", this.document)).ok()?
            && !this.takes(&format!("{JUNK}\n{}", this.document)).ok()?
            && this.ask(&texts).ok()?.iter().all(|&it| it == Verdict::Accept);
        is_lenient.then_some(this)
    }

    fn takes(&mut self, text: &str) -> Result<bool, Stop> {
        self.queries += 1;
        Ok(self.oracle.ask_one(text)? == Verdict::Accept)
    }

    /// Whether only trivia follows the shortest part of an accepted text that is accepted too.
    fn ends_with_document(&mut self, text: &str) -> Result<bool, Stop> {
        let text = text.trim_end();
        let head = |length| &text[..text.floor_char_boundary(length)];
        let Some(last) = text.len().checked_sub(1) else { return Ok(true) };
        if !self.takes(head(last))? {
            return Ok(true);
        }
        let rest = &text[head(first_failure(last, |it| Ok(!self.takes(head(it))?))?).len()..];
        // A word that may start a document may not do so twice.
        Ok(!self.takes(rest)? && self.takes(&format!("{rest}\n{rest}\n{}", self.document))?)
    }

    /// Says in the grammar what it leaves out.
    pub fn record(&self, learned: &mut Learned) {
        learned.queries += self.queries;
        super::leave_out(learned, "the oracle takes any text after a complete document");
    }
}

impl Oracle for ToTheEnd<'_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let mut verdicts = self.oracle.ask(inputs)?;
        for (input, verdict) in inputs.iter().zip(&mut verdicts) {
            if *verdict == Verdict::Accept && !self.ends_with_document(input)? {
                *verdict = Verdict::Reject;
            }
        }
        Ok(verdicts)
    }

    fn speculator(&mut self) -> Option<&mut dyn Speculator> {
        self.oracle.speculator()
    }

    fn peek(&self, input: &str) -> Option<Answer> {
        self.oracle.peek(input)
    }
}
