//! What a learned grammar says of itself. It names what is known to be wrong, and quotes nothing
//! of the examples, which may be private.

use std::collections::BTreeSet;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Caveat, Checked, Pattern};

use crate::{Disagreement, Example, LearnError, Learned, Options, Unlearned};

/// A word of this many letters or digits is hardly made up twice.
const TELLING_WORD: usize = 4;

/// A reason takes up to this many characters once it is quoted, so that its line has at most 160.
const WIDTH: usize = 149;

/// How the reason for a difference starts, by whether the oracle accepts it.
const ONLY: [&str; 2] = ["only the oracle rejects", "only the oracle accepts"];
const NOT_LEARNED: &str = " examples were not learned";

/// The input of a reason that quotes a difference in full.
pub(crate) fn quoted_input(reason: &str) -> Option<&str> {
    let input = ONLY.iter().find_map(|it| reason.strip_prefix(it)?.strip_prefix(": "));
    input.filter(|it| !it.ends_with('…'))
}

/// Whether a reason is one that a new run finds again if it still holds.
pub(crate) fn is_finding(reason: &str) -> bool {
    ONLY.iter().chain(&["unfinished", "untested"]).any(|it| reason.starts_with(it))
        || reason.ends_with(NOT_LEARNED)
}

/// A reason, cut off where its line would be too long.
fn abridged(reason: &str) -> String {
    let fits = |text: &String| {
        Pattern::Literal { text: text.clone(), any_case: false }.to_string().chars().count()
            <= WIDTH
    };
    let ends = Vec::from_iter(reason.char_indices().take(WIDTH).map(|it| it.0));
    let shorter = ends.into_iter().rev().map(|end| format!("{}…", &reason[..end]));
    [reason.to_owned()].into_iter().chain(shorter).find(fits).unwrap_or_default()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.chars().count() >= TELLING_WORD)
}

/// Names the examples that the grammar rejects, and adds its differences and rejects to its caveats.
pub(crate) fn finish(
    mut learned: Learned,
    examples: &[Example],
    options: &Options,
) -> Result<Learned, LearnError> {
    let checked =
        Checked::new(learned.grammar.clone()).map_err(|it| LearnError::Invalid(it.to_string()))?;
    let parser = Interpreter::new(&checked);
    learned.unlearned.extend(examples.iter().filter_map(|example| {
        let position = parser.validate(&example.text).err()?.position();
        Some(Unlearned { name: example.name.clone(), line: position.line, column: position.column })
    }));
    learned.unlearned.sort_by(|a, b| a.name.cmp(&b.name));
    learned.predicted =
        learned.predicted.min(learned.examples.saturating_sub(learned.unlearned.len()));
    let (unlearned, all) = (learned.unlearned.len(), examples.len());
    let mut reasons =
        Vec::from_iter((unlearned > 0).then(|| format!("{unlearned} of {all}{NOT_LEARNED}")));

    let literals = checked.grammar().tokens.iter().filter_map(|token| match &token.pattern {
        Pattern::Literal { text, .. } => Some(text.to_lowercase()),
        _ => None,
    });
    let literals = Vec::from_iter(literals);
    let mut suspects =
        BTreeSet::from_iter(learned.disagreements.iter().flat_map(|it| words(&it.text)));
    suspects.retain(|word| {
        !literals.iter().any(|it| it.contains(&word.to_lowercase()))
            && examples.iter().any(|it| it.text.contains(word))
    });
    for Disagreement { text, oracle_accepts } in &learned.disagreements {
        let only = ONLY[usize::from(*oracle_accepts)];
        let reason = match words(text).any(|it| suspects.contains(it)) {
            true => format!("{only} an input that was made from an example"),
            false => format!("{only}: {text}"),
        };
        reasons.extend((!reasons.contains(&reason)).then_some(reason));
    }
    learned.grammar.caveats.extend(reasons.into_iter().map(Caveat::Inexact));
    for caveat in learned.grammar.caveats.iter_mut() {
        // A user's own words stay as they are.
        if let Caveat::Inexact(reason) = caveat
            && (options.refine.is_none() || is_finding(reason))
        {
            *reason = abridged(reason);
        }
    }
    learned.grammar.caveats.extend(options.rejects.iter().cloned().map(Caveat::Reject));
    Ok(learned)
}
