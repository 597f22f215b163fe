//! From example texts to a grammar file.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::decide::{Letter, MAX_NORM, Nonterminal, NotSimple, Rules, Simple};
use ostend_grammar::{Caveat, Grammar};

use super::choose::excluding_words;
use super::sample::Sample;
use super::{Class, DEFAULT_BUDGET, Outcome};
use crate::Example;
use crate::examples::distinct;
use crate::spelling::{Spelling, Tokens, TooManyLetters, Unwritable};

/// The most bytes in all the distinct examples together.
const MAX_BYTES: usize = 16 << 20;
/// An error quotes this many characters of an example.
const CHARACTERS_QUOTED: usize = 60;

/// How to learn from examples alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// What counts as one letter.
    pub tokens: Tokens,
    /// Give each letter one rule. That takes fewer examples, and fits fewer languages.
    pub very_simple: bool,
    /// About how many steps the search may take.
    pub budget: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { tokens: Tokens::default(), very_simple: false, budget: DEFAULT_BUDGET }
    }
}

/// A grammar that accepts every example.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The grammar. It has a caveat unless it is minimal.
    pub grammar: Grammar,
    /// Whether it was proved that no grammar of its class accepts the examples and less.
    pub minimal: bool,
    /// Distinct examples.
    pub examples: usize,
}

/// Why no grammar was learned from examples alone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There is nothing to learn from.
    #[error("there are no examples to learn from")]
    NoExamples,
    /// No grammar of the class accepts all of these.
    #[error(
        "no grammar in which each letter fixes what follows it accepts {}{}",
        if .0.len() == 1 { "this example:" } else { "all of these examples:" },
        .0.iter().map(listed).collect::<String>()
    )]
    Excluded(Vec<Example>),
    /// The search ran out of steps.
    #[error(
        "undecided: the search found no grammar and could not rule one out; short examples help most"
    )]
    Undecided,
    /// A part of the language has no short example.
    #[error("some construct has no example of at most {MAX_NORM} letters; add short ones")]
    TooLong,
    /// The examples are too large.
    #[error("the examples hold more than {} MiB in all", MAX_BYTES >> 20)]
    TooLarge,
    /// The alphabet is too large.
    #[error("in the examples {0}")]
    Alphabet(#[from] TooManyLetters),
    /// The result cannot be written as a grammar file.
    #[error(transparent)]
    Unwritable(#[from] Unwritable),
}

fn listed(example: &Example) -> String {
    let start: String = example.text.chars().take(CHARACTERS_QUOTED).collect();
    let cut = if start.len() < example.text.len() { "..." } else { "" };
    format!("\n  {}: {start:?}{cut}", example.name)
}

/// Learns a minimal right-unique grammar for `examples`, whatever their order.
pub fn learn(examples: &[Example], options: &Options) -> Result<Learned, Error> {
    let distinct = distinct(examples);
    if distinct.is_empty() {
        return Err(Error::NoExamples);
    }
    if distinct.iter().map(|example| example.text.len()).sum::<usize>() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let texts: Vec<&str> = distinct.iter().map(|example| example.text.as_str()).collect();
    let mut spelling = Spelling::new(options.tokens, texts.iter().copied())?;
    let (class, kind) = match options.very_simple {
        true => (Class::VerySimple, "very simple"),
        false => (Class::RightUnique, "right-unique"),
    };

    // A last line break would pass for an end marker, behind which nothing need be counted.
    let lines = lines(&texts).filter(|_| options.tokens == Tokens::Characters);
    let by_line = lines.and_then(|(bodies, breaks)| {
        let outcome = Outcome::of(&words(&spelling, bodies), class, options.budget);
        let minimal = matches!(outcome, Outcome::Minimal(_));
        let grammar = outcome.grammar()?;
        let end = spelling.add_end_marker();
        Some(followed_by(grammar, &words(&spelling, breaks), end).map(|grammar| (grammar, minimal)))
    });
    let (simple, minimal) = if let Some(found) = by_line {
        found.map_err(|_| Error::TooLong)?
    } else {
        let words = words(&spelling, texts);
        match Outcome::of(&words, class, options.budget) {
            Outcome::Minimal(grammar) => (grammar, true),
            Outcome::Consistent(grammar) => (grammar, false),
            Outcome::Undecided => return Err(Error::Undecided),
            Outcome::TooLong => return Err(Error::TooLong),
            Outcome::Excluded => {
                let sample = Sample::new(words.iter().map(Vec::as_slice));
                let culprits = excluding_words(&sample, options.budget).into_iter();
                let example =
                    |word| Some(distinct[words.iter().position(|it| it == word)?].clone());
                return Err(Error::Excluded(culprits.filter_map(example).collect()));
            }
        }
    };

    let mut grammar = spelling.grammar(&simple)?.into_grammar();
    grammar.comments.push(format!(
        "A {kind} grammar that rests on its examples alone: no oracle has tested it."
    ));
    if !minimal {
        let reason = "it accepts every example, but was not proved minimal";
        grammar.caveats.push(Caveat::Inexact(reason.to_owned()));
    }
    Ok(Learned { grammar, minimal, examples: distinct.len() })
}

fn words<'t>(spelling: &Spelling, texts: impl IntoIterator<Item = &'t str>) -> Vec<Vec<Letter>> {
    texts.into_iter().filter_map(|text| spelling.word(text).ok()).collect()
}

/// Each text without its line break, and the ways in which they end, if each is one line and some
/// has a break.
fn lines<'t>(texts: &[&'t str]) -> Option<(Vec<&'t str>, BTreeSet<&'t str>)> {
    let split = |text: &&'t str| {
        let body = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text);
        (!body.contains(['\r', '\n'])).then(|| text.split_at(body.len()))
    };
    let (bodies, breaks): (_, BTreeSet<&str>) = texts.iter().map(split).collect::<Option<_>>()?;
    breaks.iter().any(|ending| !ending.is_empty()).then_some((bodies, breaks))
}

/// The words of `grammar`, each followed by one of `endings` and then `end`. No two endings start
/// with the same letter.
fn followed_by(
    grammar: &Simple,
    endings: &[Vec<Letter>],
    end: Letter,
) -> Result<Simple, NotSimple> {
    let mut rules: Vec<Rules> =
        grammar.nonterminals().map(|head| grammar.rules(head).clone()).collect();
    let mut add = |own: Rules| {
        rules.push(own);
        Nonterminal(rules.len() - 1)
    };
    let mut choices = BTreeMap::new();
    for ending in endings {
        let letters = [&ending[..], &[end]].concat();
        let rest = letters[1..].iter().map(|&letter| add(Rules::from([(letter, Vec::new())])));
        choices.insert(letters[0], rest.collect());
    }
    let start = [grammar.start(), &[add(choices)]].concat();
    Simple::new(&start, &rules)
}
