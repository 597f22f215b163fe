//! Further runs for a few short examples, which may mislead the survey of blanks. Markup that takes
//! none inside its tags is still cut like a language with blanks, and a date is best not cut at all.

use ostend_grammar::{Checked, Grammar, Pattern, Sampler};

use super::run;
use super::trial::Candidate;
use crate::lexer::spacing::{Grain, Spacing};
use crate::query::{Queries, Search};
use crate::structure::are_ample;
use crate::{LearnError, Learned, Options, Purpose, tuning};

/// Learns from `texts`, which the oracle accepts and which come shortest first.
pub(crate) fn learn(
    queries: &Queries,
    spacing: Spacing,
    texts: &[&str],
    options: &Options,
) -> Result<Learned, LearnError> {
    let is_stopped = |result: &Result<Learned, LearnError>| {
        result.as_ref().map_or_else(|it| *it != LearnError::Nothing, |it| it.stopped.is_some())
    };
    let is_short = texts.iter().all(|it| it.len() <= tuning::LONGEST_WHOLE_TEXT);
    let is_numeric = texts.iter().all(|it| 2 * it.matches(char::is_numeric).count() > it.len());
    let mut others = spacing.alternatives();
    others.retain(|it| is_short || it.grain != Grain::Whole);
    let mut best = run(queries, spacing, texts, options);
    if is_stopped(&best) || are_ample(texts) {
        return best;
    }
    let mut fewest = faults(queries, &best, texts);
    for other in others {
        // A compound that has swallowed a separator spoils only the examples that need it.
        let is_poor = match other.grain {
            Grain::Runs => fewest.unlearned > 0.0,
            Grain::Whole if is_numeric => fewest.all > 0.0,
            Grain::Compounds | Grain::Whole => fewest.all >= tuning::FAULTS_OF_POOR_GRAMMAR,
        };
        if !is_poor {
            continue;
        }
        let next = run(queries, other, texts, options);
        let (is_last, faults) = (is_stopped(&next), faults(queries, &next, texts));
        if faults.all < fewest.all {
            (best, fewest) = (next, faults);
        }
        if is_last {
            break;
        }
    }
    best.map(|it| Learned { queries: queries.count(), efforts: queries.efforts(), ..it })
}

/// What is wrong with a grammar.
struct Faults {
    /// The share of the examples that it rejects.
    unlearned: f64,
    /// If it is inexact or large, its refused samples, memorised examples and length count too.
    all: f64,
}

fn faults(queries: &Queries, learned: &Result<Learned, LearnError>, texts: &[&str]) -> Faults {
    let checked =
        learned.as_ref().ok().and_then(|it| Some((it, Checked::new(it.grammar.clone()).ok()?)));
    let Some((learned, grammar)) = checked else { return Faults { unlearned: 1.0, all: f64::MAX } };
    let candidate = Candidate::new(grammar, texts);
    let unlearned = candidate.unlearned as f64 / texts.len() as f64;
    if learned.disagreements.is_empty()
        && learned.grammar.rules.len() < tuning::RULES_OF_SMALL_GRAMMAR
    {
        return Faults { unlearned, all: unlearned };
    }
    let (mut sampler, _charge) =
        (Sampler::new(&candidate.grammar, 0), queries.charge(Purpose::Testing));
    let samples =
        Vec::from_iter((0..tuning::SAMPLES_PER_TRIAL / 2).map_while(|_| sampler.sample()));
    let refused = queries
        .prefetch(&samples)
        .and_then(|()| samples.iter().filter_ok(|it| Ok(!queries.accepts(it)?)));
    let imprecision =
        refused.map_or(1.0, |it| it.len() as f64 * 2.0 / tuning::SAMPLES_PER_TRIAL as f64);
    let bytes: usize = texts.iter().map(|it| it.len()).sum();
    let bulk = learned.grammar.to_string().len() as f64 / bytes.max(1) as f64;
    let rest = imprecision * tuning::WEIGHT_OF_IMPRECISION + bulk * tuning::WEIGHT_OF_BULK;
    Faults { unlearned, all: unlearned + memorised(&learned.grammar, texts) + rest }
}

/// The share of `texts` that are mostly one literal, which no other has. A grammar that lists the
/// dates of the examples as keywords has learned none of them.
fn memorised(grammar: &Grammar, texts: &[&str]) -> f64 {
    let texts = Vec::from_iter(texts.iter().map(|it| it.to_lowercase()));
    let literals = grammar.tokens.iter().filter_map(|it| match &it.pattern {
        Pattern::Literal { text, .. } => Some(text.to_lowercase()),
        _ => None,
    });
    let is_memorised = |literal: &String| {
        let holders = Vec::from_iter(texts.iter().filter(|it| it.contains(literal)));
        matches!(holders[..], [only] if 2 * literal.len() > only.len())
    };
    literals.filter(is_memorised).count() as f64 / texts.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_that_is_a_literal_is_memorised_and_one_that_shares_a_keyword_is_not() {
        let text = r#"ostend 1
            s = ("2000-01-27t04"i | "noon") ("+" /[0-9]+/)? ;"#;
        let texts = ["2000-01-27T04+1", "noon", "noon+2", "noon+30"];
        assert_eq!(memorised(&Grammar::read(text).unwrap(), &texts), 0.25);
    }
}
