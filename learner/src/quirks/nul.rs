//! Oracles that stop reading at a NUL, as programs in C often do.
//!
//! Such an oracle accepts anything after one. That is no syntax, and would be costly to learn as if
//! it were, so the grammar refuses every NUL and records that it means to.

use ostend_grammar::{Caveat, Checked, RuleId, Sampler};

use super::leniency::{JUNK, shortest_example};
use crate::oracle::{Oracle, Verdict};
use crate::{Example, Learned};

const NOTICE: &str = "The oracle is lenient: it ignores what follows a NUL. The grammar refuses any input with a NUL.";

/// Whether the oracle takes junk after a NUL and after no other control character, though no
/// example holds one.
pub(super) fn ends_input(examples: &[Example], oracle: &mut dyn Oracle) -> bool {
    let has_nul = examples.iter().any(|example| example.text.contains('\0'));
    let mut accepts = |text: String| oracle.ask_one(&text) == Ok(Verdict::Accept);
    shortest_example(examples).filter(|_| !has_nul).is_some_and(|one| {
        // Some programs cut the whole input at a NUL, and some only the word that holds it.
        [JUNK, "qzq"]
            .into_iter()
            .any(|junk| accepts(format!("{one}\0{junk}")) && !accepts(format!("{one}\u{1}{junk}")))
    })
}

/// Tells the user, and records in the grammar its shortest sentence with a NUL after it.
pub(super) fn record(learned: &mut Learned) {
    learned.notices.push(NOTICE.to_owned());
    let Ok(grammar) = Checked::new(learned.grammar.clone()) else { return };
    let shortest = Sampler::new(&grammar, 0).shortest(RuleId(0)).unwrap_or_default();
    let caveat = Caveat::Reject(format!("{shortest}\0"));
    if !learned.grammar.caveats.contains(&caveat) {
        learned.grammar.caveats.push(caveat);
    }
}
