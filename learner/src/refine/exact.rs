//! Keeps an earlier grammar that the oracle gives no reason to change.

use std::collections::BTreeSet;

use ostend_grammar::decide::{Effort, Excess, compare};
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Caveat, Checked, Grammar, Sampler};

use super::{is_seal, rejects};
use crate::oracle::{Oracle, Verdict};
use crate::{Example, Learned};

/// How many sentences of each grammar are tried, each also with an edit.
const SAMPLES: usize = 500;
/// A sixteenth of what `ostend compare` spends, since the samples find most differences.
const EFFORT: Effort = Effort { steps: 500_000, bytes: 2_000_000, seed: 0 };
/// The oracle is asked in batches of this size, so that the first mistake ends the test.
const BATCH: usize = 32;

/// What was `learned`, with the `earlier` grammar in its place if no input shows that to be wrong.
///
/// Where an exact new grammar agrees with the earlier one, the oracle has been asked enough. So it
/// is asked only where they differ, unless the new one is inexact.
pub fn keep_if_exact(
    earlier: &Checked,
    learned: Learned,
    examples: &[Example],
    oracle: &mut dyn Oracle,
) -> Learned {
    if learned.stopped.is_some() || !is_upheld(earlier, &learned, examples, oracle) {
        return learned;
    }
    let mut grammar: Grammar = earlier.grammar().clone();
    grammar.comments.retain(|comment| !is_seal(comment));
    grammar.caveats.retain(|caveat| matches!(caveat, Caveat::Reject(_)));
    let is_new = |input: &&str| rejects(earlier.grammar()).all(|known| known != *input);
    grammar
        .caveats
        .extend(rejects(&learned.grammar).filter(is_new).map(|it| Caveat::Reject(it.into())));
    Learned { grammar, disagreements: Vec::new(), ..learned }
}

fn is_upheld(
    earlier: &Checked,
    learned: &Learned,
    examples: &[Example],
    oracle: &mut dyn Oracle,
) -> bool {
    let (parser, Ok(new)) = (Interpreter::new(earlier), Checked::new(learned.grammar.clone()))
    else {
        return false;
    };
    // What made the earlier grammar inexact may not show in any sample.
    let is_in_doubt = !learned.is_exact() && earlier.grammar().inexact_reasons().next().is_some();
    if is_in_doubt
        || !examples.iter().all(|example| parser.accepts(&example.text))
        || rejects(&learned.grammar).any(|input| parser.accepts(input))
    {
        return false;
    }

    let mut texts = BTreeSet::from_iter(learned.disagreements.iter().map(|it| it.text.clone()));
    for mut sampler in [earlier, &new].map(|it| Sampler::new(it, 0)) {
        texts.extend(sampler.cover());
        for _ in 0..SAMPLES {
            let Some(sample) = sampler.sample_lexemes() else { break };
            texts.extend([sampler.mutate(&sample), sample.text]);
        }
    }
    for excess in compare(earlier, &new, &EFFORT).excess {
        if let Excess::Witness { text, .. } = excess {
            texts.insert(text);
        }
    }
    let rival = Interpreter::new(&new);
    let mut texts = Vec::from_iter(texts.iter().map(String::as_str));
    texts.retain(|text| !learned.is_exact() || parser.accepts(text) != rival.accepts(text));
    texts.sort_by_key(|text| text.len());
    texts.chunks(BATCH).all(|batch| {
        let agrees = |(text, verdict): (&&str, Verdict)| {
            parser.accepts(text) == (verdict == Verdict::Accept)
        };
        oracle.ask(batch).is_ok_and(|verdicts| batch.iter().zip(verdicts).all(agrees))
    })
}
