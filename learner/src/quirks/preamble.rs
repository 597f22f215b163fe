//! Oracles that take any text until a word starts the code in it, as a template engine does.
//!
//! Whatever breaks that word is accepted, so no token could be told from free text. The grammar is
//! learned for the texts that start with it, and records that the oracle takes more.

use super::leniency::{JUNK, shortest_example};
use crate::oracle::{Oracle, Verdict};
use crate::{Example, Learned};

/// One example in so many may start otherwise. It is not learned.
const EXAMPLES_PER_EXCEPTION: usize = 10;

/// The first word of the examples, if the oracle refuses junk after it and takes all junk without it.
pub(super) fn find<'e>(examples: &'e [Example], oracle: &mut dyn Oracle) -> Option<&'e str> {
    let shortest = shortest_example(examples)?;
    let (word, rest) = shortest.split_once(char::is_whitespace)?;
    let exceptions = examples.iter().filter(|it| !it.text.starts_with(word)).count();
    if word.is_empty() || exceptions * EXAMPLES_PER_EXCEPTION > examples.len() {
        return None;
    }
    let mut is = |text: &str, verdict| oracle.ask_one(text) == Ok(verdict);
    let mut junk = JUNK.char_indices().map(|(at, _)| format!("{}\n{rest}", &JUNK[at..]));
    let is_preamble = junk.all(|it| is(&it, Verdict::Accept))
        && is(&format!("{word}\n{JUNK}\n{rest}"), Verdict::Reject);
    is_preamble.then_some(word)
}

/// Says in the grammar what it leaves out.
pub(super) fn record(learned: &mut Learned) {
    super::leave_out(learned, "the oracle takes any text before the word that starts the examples");
}
