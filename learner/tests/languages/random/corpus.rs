//! The texts of a language: examples to learn from, and others to score by.

use std::collections::BTreeSet;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, NodeKind, Pattern, Role, Sample, Sampler, TokenId};
use ostend_learner::Example;

const EXAMPLES: usize = 20;
const LONGEST_EXAMPLE: usize = 240;
/// How many sentences the examples are chosen from.
const CANDIDATES: usize = 600;
const HELD_OUT: usize = 300;

pub struct Corpus {
    /// Together they show every construct.
    pub examples: Vec<Example>,
    /// Sentences that are not among the examples.
    pub held_out: Vec<String>,
    /// Texts outside the language, each one edit away from a sentence.
    pub near_misses: Vec<String>,
}

/// Something that a sentence shows of its language.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Construct {
    /// A token's automaton goes from one state to another, or ends.
    Step(TokenId, usize, Option<usize>),
    /// A nested token holds its own opener.
    Nesting(TokenId),
    /// Within a rule, one child follows another. Nothing stands for either end.
    Neighbours(String, Option<String>, Option<String>),
}

impl Corpus {
    /// Nothing if short sentences do not show all of the grammar, which then is no sane one.
    pub fn new(grammar: &Checked, seed: u64) -> Option<Self> {
        let interpreter = Interpreter::new(grammar);
        let mut sampler = Sampler::new(grammar, seed);
        let mut candidates: Vec<(Sample, BTreeSet<Construct>)> = Vec::new();
        for _ in 0..CANDIDATES {
            let sample = sampler.sample_lexemes()?;
            let new = candidates.iter().all(|(known, _)| known.text != sample.text);
            if new
                && !is_cramped(grammar, &sample)
                && (1..=LONGEST_EXAMPLE).contains(&sample.text.len())
            {
                let shown = constructs(grammar, &interpreter, &sample);
                candidates.push((sample, shown));
            }
        }
        let tokens = candidates.iter().flat_map(|(sample, _)| &sample.lexemes).map(|it| it.0);
        let every_token = tokens.collect::<BTreeSet<_>>().len() == grammar.grammar().tokens.len();
        if !every_token || is_ambiguous(grammar) {
            return None;
        }

        let mut texts = Vec::new();
        while texts.len() < EXAMPLES || candidates.iter().any(|(_, shown)| !shown.is_empty()) {
            let worth = |index: &usize| {
                let (sample, shown) = &candidates[*index];
                shown.len() * 10_000 / (sample.text.len() + 100)
            };
            let (sample, shown) = candidates.remove((0..candidates.len()).max_by_key(worth)?);
            candidates.iter_mut().for_each(|(_, rest)| rest.retain(|it| !shown.contains(it)));
            texts.push(sample.text);
        }

        let (mut held_out, mut near_misses) = (BTreeSet::new(), BTreeSet::new());
        let mut sampler = Sampler::new(grammar, !seed);
        for _ in 0..HELD_OUT {
            let sample = sampler.sample_lexemes()?;
            let mut edits = (0..8).map(|_| sampler.mutate(&sample));
            near_misses.extend(edits.find(|text| !interpreter.accepts(text)));
            held_out.extend(Some(sample.text).filter(|text| !texts.contains(text)));
        }
        let example = |(index, text)| Example { name: format!("example {index}"), text };
        Some(Self {
            examples: (1..).zip(texts).map(example).collect(),
            held_out: held_out.into_iter().collect(),
            near_misses: near_misses.into_iter().collect(),
        })
    }
}

/// Whether two words touch where a person would have put a space.
fn is_cramped(grammar: &Checked, sample: &Sample) -> bool {
    let has_trivia = grammar.grammar().tokens.iter().any(|token| token.role == Role::Trivia);
    let mut gaps = sample.lexemes.iter().map(|(_, span)| sample.text.split_at(span.start));
    let wordy = |c: char| c.is_alphanumeric() || c == '_';
    has_trivia && gaps.any(|(before, after)| before.ends_with(wordy) && after.starts_with(wordy))
}

/// Whether a required token can be swallowed by the greedy repeat right before it.
fn is_ambiguous(grammar: &Checked) -> bool {
    grammar.nodes().iter().any(|node| {
        let NodeKind::Sequence(parts) = &node.kind else { return false };
        parts.windows(2).any(|pair| {
            let (repeat, next) = (grammar.node(pair[0]), grammar.node(pair[1]));
            matches!(repeat.kind, NodeKind::Repeat { .. }) && repeat.first.intersects(&next.first)
        })
    })
}

fn constructs(
    grammar: &Checked,
    interpreter: &Interpreter,
    sample: &Sample,
) -> BTreeSet<Construct> {
    let mut shown = BTreeSet::new();
    for (token, span) in &sample.lexemes {
        let text = &sample.text[span.clone()];
        if let Pattern::Nested { open, .. } = &grammar.grammar().tokens[token.0].pattern {
            shown.extend((text.matches(open).count() > 1).then_some(Construct::Nesting(*token)));
        }
        let automaton = grammar.automaton().token(*token);
        let last = text.chars().try_fold(0, |state, c| {
            let next = automaton.next(state, c)?;
            shown.insert(Construct::Step(*token, state, Some(next)));
            Some(next)
        });
        shown.extend(last.map(|state| Construct::Step(*token, state, None)));
    }
    let tree = interpreter.parse(&sample.text).expect("a sample parses");
    for node in tree.root().descendants().filter(|node| node.kind().rule().is_some()) {
        let rule = node.kind().name(grammar.grammar()).to_string();
        let names =
            node.children().map(|child| Some(child.kind().name(grammar.grammar()).to_string()));
        let names: Vec<_> = [None].into_iter().chain(names).chain([None]).collect();
        let pairs = names.windows(2);
        shown.extend(
            pairs.map(|it| Construct::Neighbours(rule.clone(), it[0].clone(), it[1].clone())),
        );
    }
    shown
}
