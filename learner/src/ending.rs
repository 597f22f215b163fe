//! Stage 4: an honest ending.
//!
//! The grammar is tested as users will run it: on text, by the interpreter. Whatever still differs
//! from the oracle at the end is shrunk and written into the grammar file.

use std::collections::BTreeSet;
use std::ops::Range;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{
    Caveat, Checked, Count, Expr, Grammar, Pattern, Role, Rule, RuleId, Sample, Sampler, Token,
    TokenId,
};

use crate::asker::Asker;
use crate::network::{Network, Terminals};
use crate::present::{self, PresentError};
use crate::quirks::limits::{self, Limit};
use crate::route::Route;
use crate::{Disagreement, LearnError, verify};

/// A trial draws this many batches of samples, unless one shows a difference.
const BATCHES: usize = 4;
const SAMPLES_PER_BATCH: usize = 40;
const NEAR_MISSES_PER_SAMPLE: usize = 2;
const EXAMPLE_EDITS_PER_BATCH: usize = 40;

/// How many examples are tried with a part said twice.
const REPEATS: usize = 3;

/// How many earlier answers that contradict a grammar are taken up at a time.
const REMEMBERED: usize = 20;

/// How many differences are shrunk for the report.
const REPORTED: usize = 5;

/// A grammar that accepts every example.
pub(crate) struct Candidate {
    pub grammar: Checked,
    /// How many examples it accepts only because it was made to.
    pub forced: usize,
}

impl Candidate {
    /// Makes a readable grammar of a network, and spells out in it the examples that it rejects.
    pub fn new(
        route: &dyn Route,
        network: &Network,
        terminals: &Terminals,
        examples: &[&str],
        forced: usize,
    ) -> Result<Candidate, LearnError> {
        let invalid = |error: &dyn std::fmt::Display| LearnError::Invalid(error.to_string());
        let learned = match present::grammar(network, terminals) {
            Ok(mut grammar) => {
                route.finish(&mut grammar, examples);
                Some(grammar)
            }
            Err(PresentError::Empty) => None,
            Err(error) => return Err(invalid(&error)),
        };
        let mut memorised = Vec::new();
        loop {
            let grammar = Checked::new(with_literals(learned.clone(), &memorised))
                .map_err(|error| invalid(&error));
            let parser = grammar.as_ref().ok().map(Interpreter::new);
            let missing = examples
                .iter()
                .filter(|text| !parser.as_ref().is_some_and(|parser| parser.accepts(text)));
            let missing: Vec<&str> =
                missing.copied().filter(|text| !memorised.contains(text)).collect();
            if missing.is_empty() || learned.is_some() && parser.is_none() {
                return Ok(Candidate { grammar: grammar?, forced: forced.max(memorised.len()) });
            }
            memorised.extend(missing);
        }
    }
}

/// The grammar with whole texts as further sentences.
fn with_literals(grammar: Option<Grammar>, texts: &[&str]) -> Grammar {
    let mut choices = Vec::from_iter(grammar.is_some().then_some(Expr::Rule(RuleId(1))));
    let mut grammar = grammar.unwrap_or_default();
    if texts.is_empty() {
        return grammar;
    }
    for rule in &mut grammar.rules {
        rule.body.for_each_mut(|expr| {
            if let Expr::Rule(id) = expr {
                id.0 += 1;
            }
        });
    }
    for &text in texts.iter().filter(|text| !text.is_empty()) {
        choices.push(Expr::Token(TokenId(grammar.tokens.len())));
        grammar.tokens.push(Token::new(
            Pattern::Literal { text: text.to_owned(), any_case: false },
            Role::Contextual,
        ));
    }
    let body = match (choices.is_empty(), texts.contains(&"")) {
        (true, _) => Expr::Sequence(Vec::new()),
        (false, false) => Expr::Choice(choices),
        (false, true) => Expr::Repeat {
            body: Box::new(Expr::Choice(choices)),
            count: Count::Optional,
            greedy: false,
        },
    };
    let comments = vec!["These examples could not be learned, and are only remembered.".to_owned()];
    grammar.rules.insert(0, Rule { name: "remembered_or_learned".to_owned(), comments, body });
    grammar.mark_greedy_ll1();
    grammar.normalize();
    grammar
}

/// What testing a grammar on fresh texts showed.
#[derive(Default)]
pub(crate) struct Trial {
    /// Every text that was tried.
    pub texts: BTreeSet<String>,
    /// Those on which grammar and oracle differ, shortest first.
    pub differences: Vec<String>,
    /// If there are none: some texts from earlier on that the grammar gets wrong, shortest first.
    pub remembered: Vec<String>,
    /// A limit of the oracle. The texts that are past it do not count as differences.
    pub limit: Option<Limit>,
}

impl Trial {
    /// Tries samples of the grammar, and near misses of them and of some short `examples`; three
    /// times as many if `is_wary`.
    pub fn run(
        asker: &Asker,
        grammar: &Checked,
        examples: &[String],
        seed: u64,
        is_wary: bool,
    ) -> Trial {
        let (parser, mut sampler) = (Interpreter::new(grammar), Sampler::new(grammar, seed));
        let mut trial = Trial::default();
        let examples: Vec<Sample> =
            examples.iter().filter_map(|text| lexed(&parser, text)).collect();
        let mut batch: Vec<String> =
            examples.iter().rev().filter_map(with_repeat).take(REPEATS).collect();
        let mut examples = examples.iter().cycle();
        let scale = if is_wary { 3 } else { 1 };
        for _ in 0..scale * BATCHES {
            for _ in 0..SAMPLES_PER_BATCH {
                let Some(sample) = sampler.sample_lexemes() else { break };
                batch.extend((0..NEAR_MISSES_PER_SAMPLE).map(|_| sampler.mutate(&sample)));
                batch.push(sample.text);
            }
            // Examples hold words and turns that the grammar does not know to be special.
            for example in examples.by_ref().take(EXAMPLE_EDITS_PER_BATCH) {
                batch.push(sampler.mutate(example));
            }
            asker.prefetch(&batch);
            for text in batch.drain(..) {
                let Some(accepted) = asker.known(&text) else { continue };
                if trial.texts.insert(text.clone()) && accepted != parser.accepts(&text) {
                    trial.differences.push(text);
                }
            }
            if trial.differences.len() >= scale * REPORTED {
                break;
            }
        }
        trial.differences.sort_by_key(String::len);
        trial.limit = limits::set_aside(asker, grammar, &mut trial.differences);
        if trial.differences.is_empty() {
            trial.remembered = asker.contradicting(|text| parser.accepts(text));
            trial.remembered.truncate(REMEMBERED);
            let limit = limits::set_aside(asker, grammar, &mut trial.remembered);
            trial.limit = trial.limit.or(limit);
        }
        trial
    }

    /// All the texts that the grammar is known to get wrong, as far as they were looked for.
    pub fn mistakes(&self) -> impl Iterator<Item = &String> {
        self.differences.iter().chain(&self.remembered)
    }

    /// The share of the texts on which grammar and oracle differ.
    pub fn error_rate(&self) -> f64 {
        self.differences.len() as f64 / self.texts.len().max(1) as f64
    }
}

/// The text with its longest stretch from a token to another of that kind said twice. Unlike a sample
/// it then repeats names, which some oracles refuse.
fn with_repeat(sample: &Sample) -> Option<String> {
    let stretches = sample.lexemes.iter().filter_map(|(token, first)| {
        let (_, last) = sample.lexemes.iter().rfind(|(other, _)| other == token)?;
        Some(first.start..last.start)
    });
    let stretch = stretches.max_by_key(Range::len).filter(|it| !it.is_empty())?;
    Some([&sample.text[..stretch.end], &sample.text[stretch.start..]].concat())
}

/// An accepted text with its tokens.
fn lexed(parser: &Interpreter, text: &str) -> Option<Sample> {
    let tree = parser.parse(text).ok()?;
    let lexemes = tree.root().tokens().filter_map(|node| Some((node.kind().token()?, node.span())));
    Some(Sample { text: text.to_owned(), lexemes: lexemes.collect() })
}

/// A small text on which grammar and oracle differ as they do on `text`.
pub(crate) fn shrink(asker: &Asker, grammar: &Checked, text: &str) -> String {
    // A question that is not asked must not pass for a refusal.
    let parser = Interpreter::new(grammar);
    let mut oracle = |text: &str| {
        asker.prefetch(&[text]);
        asker.known(text).unwrap_or_else(|| parser.accepts(text))
    };
    verify::shrink(text, &parser, &mut oracle).unwrap_or_else(|_| text.to_owned())
}

/// The first few differences, shrunk, without repeats.
pub(crate) fn disagreements(asker: &Asker, grammar: &Checked, trial: &Trial) -> Vec<Disagreement> {
    let shrunk = trial.mistakes().take(REPORTED).map(|text| shrink(asker, grammar, text));
    let distinct: BTreeSet<(usize, String)> = shrunk.map(|text| (text.len(), text)).collect();
    distinct
        .into_iter()
        .map(|(_, text)| Disagreement { oracle_accepts: asker.accepts(&text), text })
        .collect()
}

/// The line in the grammar file for a difference.
pub(crate) fn caveat(disagreement: &Disagreement) -> Caveat {
    const SHOWN: usize = 120;
    let verb = if disagreement.oracle_accepts { "accepts" } else { "rejects" };
    let mut text: String = disagreement.text.chars().take(SHOWN).collect();
    if text.len() < disagreement.text.len() {
        text.push('…');
    }
    Caveat::Inexact(format!("only the oracle {verb}: {text}"))
}
