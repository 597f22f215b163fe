//! Checks on a teacher that may be wrong, or whose language may not be simple.

use ostend_grammar::decide::{Letter, Simple};

use super::known::Known;
use super::record::{Record, Step};
use super::{Conflict, Context, Contradiction, Error, Exchange, Word};

/// Fails unless `grammar` explains every answer and the words seen last cannot go on.
///
/// Had the answers been those of any simple language, `grammar` would be a grammar for it. The
/// `contexts` are those of its primes.
pub(super) fn audit<'c>(
    grammar: &Simple,
    shortest: &Word,
    contexts: impl Iterator<Item = &'c Context>,
    record: &mut Record<'_>,
) -> Result<(), Error> {
    // The algorithm never looks past the end of a word, and would take `a+` for `a`.
    record.continuations(shortest)?;
    for context in contexts.filter(|context| context.after.is_empty()) {
        for word in record.continuations(&context.before)?.values() {
            record.continuations(word)?;
        }
    }
    let known = Known::new(grammar, 0);
    let Some(odd) = record.steps.iter().find_map(|step| unexplained(&known, step)) else {
        return Ok(());
    };
    let answers = last_identification(&record.steps, &odd).into_iter().chain([odd]).collect();
    Err(Contradiction { conflict: Conflict::Unexplained, answers }.into())
}

/// An answer of `step` that `known` would not give.
fn unexplained(known: &Known, step: &Step) -> Option<Exchange> {
    match step {
        Step::Derivative(pair, same) => (known.encloses_same(&pair[0], &pair[1]) != *same)
            .then(|| Exchange::Derivative(pair.clone(), *same)),
        Step::Continuations { prefix, words } => {
            let expected = known.words_after(prefix);
            let agrees = |letter: &Letter| match (words.get(letter), expected.get(letter)) {
                (Some(word), Some(own)) => word.len() == own.len() && known.accepts(word),
                _ => false,
            };
            let letter = *words.keys().chain(expected.keys()).find(|letter| !agrees(letter))?;
            Some(Exchange::Prefix([&prefix[..], &[letter]].concat(), words.get(&letter).cloned()))
        }
    }
}

/// The last yes to a derivative query on the way to the place that `odd` speaks of. It is what made
/// the learner expect another answer there.
fn last_identification(steps: &[Step], odd: &Exchange) -> Option<Exchange> {
    let place = match odd {
        Exchange::Prefix(prefix, word) => word.as_ref().unwrap_or(prefix),
        Exchange::Derivative([context, _], _) => &context.before,
    };
    let on_the_way = steps.iter().filter_map(|step| match step {
        Step::Derivative(pair, true) if place.starts_with(&pair[0].before) => Some(pair),
        _ => None,
    });
    let pair = on_the_way.max_by_key(|pair| pair[0].before.len())?;
    Some(Exchange::Derivative(pair.clone(), true)).filter(|earlier| earlier != odd)
}
