//! Mending a grammar that a user already has, by the smallest edits that its oracle calls for.
//!
//! [`Options::refine`](crate::Options::refine) asks for it. What no difference touches stays as it
//! is.
//!
//! | module | its job |
//! | --- | --- |
//! | `repair`, `evidence` | test the grammar, shrink each difference, and keep the verdicts |
//! | `survey`, `probe` | find where accepted sentences use each part, and vary them there |
//! | `site`, `regex`, `chart` | the places in a rule or a token, and what each can match |
//! | `missing`, `propose`, `widen` | mend a grammar that rejects a sentence |
//! | `narrow` | mends one that accepts too much |
//! | `keywords` | finds the names that are keywords to the oracle, and gives each its place |
//! | `declarations`, `levels`, `characters` | edits of guards, comments, operators and classes |
//! | `tidy` | takes back needless edits, and drops what has lost its use |

mod characters;
mod chart;
mod declarations;
mod evidence;
mod keywords;
mod levels;
mod missing;
mod narrow;
mod probe;
mod propose;
mod regex;
mod repair;
mod seal;
mod site;
mod survey;
mod tidy;
mod widen;

use ostend_grammar::{Caveat, Grammar};

pub(crate) use self::repair::repair;
pub use self::seal::{checksum, is_seal, is_untouched, sealed};
pub use self::tidy::names;
use crate::Learned;
pub use crate::verify::rejects;

/// Puts the caveats in their earlier order. A grammar that is as inexact as it was keeps its
/// reasons.
pub(crate) fn keep_caveats(earlier: &Grammar, learned: &mut Learned) {
    let is_inexact = |caveat: &Caveat| matches!(caveat, Caveat::Inexact(_));
    let is_same = Grammar { caveats: earlier.caveats.clone(), ..learned.grammar.clone() }
        == *earlier
        && learned.stopped.is_none()
        && learned.unlearned.is_empty()
        && earlier.inexact_reasons().all(|it| !it.starts_with("unfinished"));
    let caveats = &mut learned.grammar.caveats;
    if is_same && earlier.caveats.iter().any(is_inexact) && caveats.iter().any(is_inexact) {
        caveats.retain(|it| !is_inexact(it));
        caveats.extend(earlier.caveats.iter().filter(|it| is_inexact(it)).cloned());
    }
    let place = |caveat: &Caveat| earlier.caveats.iter().position(|it| it == caveat);
    caveats.sort_by_key(|it| {
        place(it).map_or(if is_inexact(it) { 0 } else { usize::MAX }, |at| at + 1)
    });
}
