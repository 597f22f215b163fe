//! A second run for a few short examples, which may mislead the survey of blanks. Markup that takes
//! none inside its tags is still cut like a language with blanks.

use ostend_grammar::Checked;

use super::run;
use super::trial::Candidate;
use crate::lexer::spacing::Spacing;
use crate::query::Queries;
use crate::structure::are_ample;
use crate::{LearnError, Learned, Options, tuning};

/// Learns from `texts`, which the oracle accepts and which come shortest first.
pub(crate) fn learn(
    queries: &Queries,
    spacing: Spacing,
    texts: &[&str],
    options: &Options,
) -> Result<Learned, LearnError> {
    let other = spacing.opposite();
    let first = run(queries, spacing, texts, options);
    let is_stopped =
        first.as_ref().map_or_else(|it| *it != LearnError::Nothing, |it| it.stopped.is_some());
    let (unlearned, length) = faults(&first, texts);
    let bytes: usize = texts.iter().map(|it| it.len()).sum();
    let is_poor = unlearned * tuning::EXAMPLES_PER_MISJUDGED > texts.len()
        || length > bytes * tuning::GRAMMAR_PER_EXAMPLES;
    if is_stopped || are_ample(texts) || !is_poor {
        return first;
    }
    let second = run(queries, other, texts, options);
    let best = if faults(&second, texts) < (unlearned, length) { second } else { first };
    best.map(|it| Learned { queries: queries.count(), efforts: queries.efforts(), ..it })
}

/// How many of `texts` a grammar rejects, and its length if it is inexact.
fn faults(learned: &Result<Learned, LearnError>, texts: &[&str]) -> (usize, usize) {
    let checked =
        learned.as_ref().ok().and_then(|it| Some((it, Checked::new(it.grammar.clone()).ok()?)));
    let Some((learned, grammar)) = checked else { return (texts.len(), usize::MAX) };
    let length =
        if learned.disagreements.is_empty() { 0 } else { learned.grammar.to_string().len() };
    (Candidate::new(grammar, texts).unlearned, length)
}
