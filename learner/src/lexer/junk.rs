//! Chooses the text that the oracle takes in free text and nowhere else.

use super::context::Tester;
use crate::query::{Asked, Queries, Search};
use crate::tuning;

const USUAL: &str = " ¿ = , ? q ";
/// For oracles that take nothing but ASCII, or pass over what follows a character that is no token.
const ASCII: &str = " ? = , @ q ";
/// For oracles that take any word anywhere and only match brackets, as readers of S-expressions do.
const UNBALANCED: &str = " ¿ = , ? ) q ";

/// The junk that tells free text from code at `places`, each a text and an offset into it.
pub(super) fn choose(
    queries: &Queries,
    texts: &[&str],
    places: &[(&str, usize)],
) -> Asked<&'static str> {
    let takes = |junk, &(text, at): &(&str, usize)| {
        Tester { queries, junk, is_spaced: true }.is_free(text, at)
    };
    let free = places.iter().filter_ok(|it| takes(USUAL, it))?;
    let plain = USUAL.replace(|c: char| !c.is_ascii(), "");
    let needs_ascii = match free.is_empty() {
        true => places.iter().any_ok(|it| takes(ASCII, it))?,
        false => !free.iter().all_ok(|it| takes(&plain, it))?,
    };
    if needs_ascii {
        return Ok(ASCII);
    }
    // A regular expression takes any word too, but does not part its words with blanks.
    let has_words = |it: &&&str| it.split_whitespace().count() > tuning::FEWEST_WITNESSES;
    let bound = places.len() - free.len();
    let takes_any_word = 2 * texts.iter().filter(has_words).count() > texts.len()
        && free.len() > bound
        && free.iter().filter_ok(|it| Ok(!takes(UNBALANCED, it)?))?.len()
            > bound.max(tuning::FEWEST_WITNESSES);
    Ok(if takes_any_word { UNBALANCED } else { USUAL })
}

impl Tester<'_, '_> {
    /// Whether any word may stand anywhere, so that no blank shows where a name ends.
    pub fn takes_any_word(&self) -> bool {
        self.junk == UNBALANCED
    }
}
