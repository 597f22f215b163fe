//! What a learned grammar says of itself. It names what is known to be wrong, and quotes nothing
//! of the examples, which may be private.

use std::collections::BTreeSet;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Caveat, Checked, Pattern};

use crate::{Disagreement, Example, LearnError, Learned, Options, Unlearned};

/// A word of this many letters or digits is hardly made up twice.
const TELLING_WORD: usize = 4;

/// A difference is quoted up to this many characters.
const SHOWN: usize = 120;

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
    let mut reasons = Vec::from_iter(
        (unlearned > 0).then(|| format!("{unlearned} of {all} examples were not learned")),
    );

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
        let verb = if *oracle_accepts { "accepts" } else { "rejects" };
        let shown = String::from_iter(text.chars().take(SHOWN));
        let reason = match words(text).any(|it| suspects.contains(it)) {
            true => format!("only the oracle {verb} an input that was made from an example"),
            false => format!(
                "only the oracle {verb}: {shown}{}",
                if shown.len() < text.len() { "…" } else { "" }
            ),
        };
        reasons.extend((!reasons.contains(&reason)).then_some(reason));
    }
    learned.grammar.caveats.extend(reasons.into_iter().map(Caveat::Inexact));
    learned.grammar.caveats.extend(options.rejects.iter().cloned().map(Caveat::Reject));
    Ok(learned)
}
