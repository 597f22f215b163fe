//! Learning from examples and a membership oracle: checks the examples, learns, and says what is left.

use crate::lexer::spacing::Spacing;
use crate::oracle::{Oracle, Stop, Supervisor, SyntaxOnly, Unfit};
use crate::query::Queries;
use crate::{Example, LearnError, Learned, Options, Progress};
use crate::{disclose, pipeline, precedence, quirks, refine};

/// Learns a grammar for the language that `oracle` accepts and that `examples` belong to.
///
/// If the grammar rejects an example or is otherwise known to differ from the oracle, or the oracle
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
    let mut learned = quirks::learn(examples, oracle, options, |examples, oracle, own| {
        follow_oracle(examples, &options.rejects, oracle, own, on_progress)
    })?;
    match &options.refine {
        Some(earlier) => refine::keep_caveats(earlier.grammar(), &mut learned),
        None => precedence::check_parentheses(&mut learned, examples),
    }
    Ok(learned)
}

/// Checks `oracle`, and learns from it even if it is flaky or [checks more than syntax](SyntaxOnly).
pub fn learn_checked(
    examples: &[Example],
    oracle: &mut dyn Oracle,
    options: &Options,
    progress: &mut dyn FnMut(&Progress),
) -> Result<Learned, LearnError> {
    let mut syntax =
        SyntaxOnly::new(oracle, options.checks.clone(), examples, options.refine.as_ref());
    let mut supervisor = Supervisor::new(&mut syntax);
    match supervisor.vet(examples) {
        Ok(refused) if !refused.is_empty() => {
            let names = refused.into_keys().map(|index| examples[index].name.clone());
            Err(LearnError::RejectedExamples(names.collect()))
        }
        Ok(_) | Err(Unfit::Stopped(Stop::Queries | Stop::Time | Stop::Interrupted)) => {
            let mut learned = supervisor.learn(examples, options, progress)?;
            syntax.disclose(&mut learned);
            Ok(learned)
        }
        Err(unfit) => Err(LearnError::Oracle(unfit.to_string())),
    }
}

impl Supervisor<'_> {
    /// Runs [`learn()`], and runs it again if the oracle turns out flaky or has an outage.
    pub fn learn(
        &mut self,
        examples: &[Example],
        options: &Options,
        progress: &mut dyn FnMut(&Progress),
    ) -> Result<Learned, LearnError> {
        self.audited(|oracle| learn(examples, oracle, options, progress))
    }
}

/// Learns the oracle's language, less the very inputs that `options` reject. A grammar that is
/// refined is also tested on the `leads`.
fn follow_oracle(
    examples: &[Example],
    leads: &[String],
    oracle: &mut dyn Oracle,
    options: &Options,
    on_progress: &mut dyn FnMut(&Progress),
) -> Result<Learned, LearnError> {
    let mut texts = Vec::from_iter(examples.iter().map(|example| example.text.as_str()));
    texts.sort_by_key(|&text| (text.len(), text));
    texts.dedup();
    if texts.is_empty() && options.refine.is_none() {
        return Err(LearnError::NoExamples);
    }
    let queries = Queries::new(oracle, on_progress);
    let is_checked = queries.prefetch(&texts);
    let rejected = examples.iter().filter(|example| queries.known(&example.text) == Some(false));
    let rejected = Vec::from_iter(rejected.map(|example| example.name.clone()));
    if !rejected.is_empty() {
        return Err(LearnError::RejectedExamples(rejected));
    }
    options.rejects.iter().for_each(|text| queries.overrule(text, false));

    if let Some(earlier) = &options.refine {
        let learned = refine::repair(earlier, &queries, &texts, leads, options)?;
        return disclose::finish(learned, examples, options);
    }
    let learned = match is_checked.and_then(|()| Spacing::survey(&queries, &texts)) {
        Ok(spacing) => pipeline::learn(&queries, spacing, &texts, options),
        Err(stop) => pipeline::nothing(&queries, &texts, stop),
    };
    disclose::finish(learned?, examples, options)
}
