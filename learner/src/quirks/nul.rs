//! Oracles that stop reading at a NUL, as programs in C often do.
//!
//! Such an oracle accepts anything after one. That is no syntax, and would be costly to learn as if
//! it were, so the grammar refuses every NUL and records that it means to.

use super::leniency::{JUNK, shortest_example};
use crate::Example;
use crate::oracle::{Oracle, Stop, Verdict};

pub(super) const NOTICE: &str =
    "The oracle is lenient: it stops reading at a NUL. The grammar refuses any input with a NUL.";

/// A short input that the oracle accepts only because it stops at a NUL, if it does so.
pub(super) fn witness(examples: &[Example], oracle: &mut dyn Oracle) -> Option<String> {
    let has_nul = examples.iter().any(|example| example.text.contains('\0'));
    let one = shortest_example(examples).filter(|_| !has_nul)?;
    let mut accepts = |text: &str| oracle.ask_one(text) == Ok(Verdict::Accept);
    (accepts(&format!("{one}\0{JUNK}")) && !accepts(&format!("{one}\u{1}{JUNK}"))).then_some(())?;
    ["\0".to_owned(), format!("{one}\0")].into_iter().find(|text| accepts(text))
}

/// An oracle that is not asked about inputs with a NUL, and refuses them.
pub(super) struct WithoutNul<'a>(pub &'a mut dyn Oracle);

impl Oracle for WithoutNul<'_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let allowed: Vec<bool> = inputs.iter().map(|input| !input.contains('\0')).collect();
        super::ask_allowed(self.0, inputs, &allowed)
    }
}
