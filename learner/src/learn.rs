//! Learning from examples and a membership oracle: the four stages, put together.

use crate::asker::Asker;
use crate::excerpt::{SHORT, excerpt};
use crate::job::Job;
use crate::oracle::Oracle;
use crate::route::Route;
use crate::{Example, LearnError, Learned, Options, Progress, quirks, tokens, words};

/// The number of queries at which the first look at the tokens ends.
const PREVIEW_QUERIES: usize = 90_000;

/// The short examples that are looked at before learning starts have this many bytes together.
const PREVIEW_BYTES: usize = 4000;

/// Learns a grammar for the language that `oracle` accepts and that `examples` belong to.
///
/// The grammar accepts every example. If it is known to differ from the oracle, or the oracle
/// stopped early, its caveats say so. The same examples, in any order, and the same options give
/// the same grammar.
///
/// ```
/// use ostend_learner::{Example, Options, learn};
///
/// // As many closing brackets as opening ones, around an x.
/// let mut oracle = |text: &str| {
///     let depth = text.len() / 2;
///     text == format!("{}x{}", "(".repeat(depth), ")".repeat(depth))
/// };
/// let examples = [Example { name: "first".into(), text: "((x))".into() }];
/// let learned = learn(&examples, &mut oracle, &Options::default(), &mut |_| {})?;
///
/// assert!(learned.is_exact());
/// let grammar = ostend_grammar::Checked::new(learned.grammar)?;
/// let parser = ostend_grammar::interpret::Interpreter::new(&grammar);
/// assert!(parser.accepts("(((((x)))))") && !parser.accepts("((x)"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn learn(
    examples: &[Example],
    oracle: &mut dyn Oracle,
    options: &Options,
    on_progress: &mut dyn FnMut(&Progress),
) -> Result<Learned, LearnError> {
    quirks::learn(examples, oracle, options, |oracle, options| {
        follow_oracle(examples, oracle, options, on_progress)
    })
}

/// Learns the oracle's language, less the very inputs that the user rejects.
fn follow_oracle(
    examples: &[Example],
    oracle: &mut dyn Oracle,
    options: &Options,
    on_progress: &mut dyn FnMut(&Progress),
) -> Result<Learned, LearnError> {
    let asker = Asker::new(oracle, on_progress);
    let texts = accepted_texts(&asker, examples)?;
    options.rejects.iter().for_each(|text| asker.overrule(text, false));
    let job = Job {
        asker: &asker,
        preview: preview(&asker, &texts),
        examples: texts,
        seed: options.seed,
    };
    let preview: Vec<&str> = job.preview.iter().map(String::as_str).collect();

    let (mut by_tokens, spacing) = tokens::route(&asker, &preview, options);
    let mut by_characters = words::route(&asker, options);
    asker.halt_at(PREVIEW_QUERIES);
    let routes: Vec<&mut dyn Route> = match spacing {
        0.5.. if by_tokens.preview(&preview) => vec![&mut by_tokens, &mut by_characters],
        0.2.. => vec![&mut by_characters, &mut by_tokens],
        _ => vec![&mut by_characters],
    };
    let mut attempt = Err(LearnError::NoExamples);
    for route in routes {
        attempt = match (attempt, job.follow(route)) {
            (Ok(first), Ok(second)) => Ok(job.better(first, second)),
            (first, second) => first.or(second),
        };
        if asker.stop().is_some() || attempt.as_ref().is_ok_and(|attempt| job.is_final(attempt)) {
            break;
        }
    }
    job.conclude(attempt?, options)
}

/// The distinct texts of the examples, shortest first.
fn accepted_texts<'e>(asker: &Asker, examples: &'e [Example]) -> Result<Vec<&'e str>, LearnError> {
    let mut texts: Vec<&str> = examples.iter().map(|example| example.text.as_str()).collect();
    texts.sort_by_key(|&text| (text.len(), text));
    texts.dedup();
    asker.prefetch(&texts);
    let rejected = examples.iter().filter(|example| asker.known(&example.text) == Some(false));
    let rejected: Vec<String> = rejected.map(|example| example.name.clone()).collect();
    match (texts.is_empty(), rejected.is_empty()) {
        (true, _) => Err(LearnError::NoExamples),
        (false, false) => Err(LearnError::RejectedExamples(rejected)),
        (false, true) => Ok(texts),
    }
}

/// A few short texts that show what the language looks like: examples, or parts of them.
fn preview(asker: &Asker, examples: &[&str]) -> Vec<String> {
    const MAX_TEXTS: usize = 40;
    const ENOUGH_BYTES: usize = 600;
    let short: Vec<&str> =
        examples.iter().copied().filter(|text| text.len() <= 2 * SHORT).collect();
    let bytes = short.iter().map(|text| text.len()).sum::<usize>();
    let stride = bytes.div_ceil(PREVIEW_BYTES).max(short.len().div_ceil(MAX_TEXTS)).max(1);
    let mut preview: Vec<String> =
        short.iter().step_by(stride).map(|&text| text.to_owned()).collect();
    for text in
        examples[short.len()..].iter().take(ENOUGH_BYTES.saturating_sub(bytes).div_ceil(SHORT))
    {
        preview.push(excerpt(asker, text, |part| part.len() >= SHORT / 2));
    }
    preview
}
