//! Writes a set of texts as a few literals where a person would, and otherwise as a regex.

use ostend_grammar::{CharDfa, Pattern};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};
use rustc_hash::FxHashMap;

use crate::network::{CharState, StateId};
use crate::present::class::{self, count};
use crate::present::regex;

/// More texts than this are written as a regex.
const MOST_LITERALS: usize = 40;
/// With more letters or digits than this in one place, a class says it better.
const MOST_LETTERS: usize = 4;

/// The spellings found so far, by automaton.
pub type Cache = FxHashMap<Vec<(bool, Vec<(Vec<(char, char)>, StateId)>)>, Option<Vec<Pattern>>>;

/// The characters that a pattern can start with.
pub fn first(pattern: &Pattern) -> ClassUnicode {
    CharDfa::new(pattern).map_or(class::range('\0', char::MAX), |it| class::first(&it))
}

/// Patterns without a common text that together match what a minimal automaton does.
pub fn patterns(states: Vec<CharState>, cache: &mut Cache) -> Option<Vec<Pattern>> {
    let bounds = |range: &ClassUnicodeRange| (range.start(), range.end());
    let edges = |state: &CharState| {
        state.edges.iter().map(|it| (it.0.iter().map(bounds).collect(), it.1)).collect()
    };
    let key = states.iter().map(|state| (state.accepting, edges(state))).collect();
    cache
        .entry(key)
        .or_insert_with(|| literals(&states).or_else(|| words_and_regex(states)))
        .clone()
}

/// A regex, less the words whose first letter starts nothing else: `true|[A-Z]+` is two tokens.
fn words_and_regex(mut states: Vec<CharState>) -> Option<Vec<Pattern>> {
    let whole = Pattern::Regex(regex::show(&states)?);
    let mut patterns = Vec::new();
    let mut kept = Vec::new();
    for edge in std::mem::take(&mut states[0].edges) {
        states[0].edges = vec![edge.clone()];
        let is_word = |it: &Pattern| matches!(it, Pattern::Literal { text, .. } if text.chars().filter(|c| c.is_alphabetic()).count() > 1);
        match literals(&states).filter(|words| words.iter().all(is_word)) {
            Some(words) => patterns.extend(words),
            None => kept.push(edge),
        }
    }
    states[0].edges = kept;
    let rest = regex::minimal(&states).filter(|rest| {
        rest.iter().enumerate().any(|(id, it)| it.edges.iter().any(|it| it.1.0 == id))
    });
    match rest.filter(|_| !patterns.is_empty()) {
        Some(rest) => patterns.push(Pattern::Regex(regex::show(&rest)?)),
        None => return Some(vec![whole]),
    }
    Some(patterns)
}

/// The texts of an automaton, if they are few and a list of them is about as short as a regex.
pub fn literals(states: &[CharState]) -> Option<Vec<Pattern>> {
    let edges = || states.iter().flat_map(|state| &state.edges).map(|edge| &edge.0);
    let any_case = edges().all(class::is_caseless_ascii);
    let mut texts = Vec::new();
    let mut pending = vec![(String::new(), 0)];
    while let Some((text, id)) = pending.pop() {
        for (class, target) in &states[id].edges {
            let letters =
                count(class, |c| c.is_alphanumeric() && !(any_case && c.is_ascii_uppercase()));
            if letters > MOST_LETTERS
                || count(class, |_| true) > 4 * MOST_LETTERS
                || text.len() > 4 * states.len()
            {
                return None;
            }
            let chars = class::chars(class).filter(|c| !(any_case && c.is_ascii_uppercase()));
            pending.extend(chars.map(|c| (format!("{text}{c}"), target.0)));
        }
        texts.extend(states[id].accepting.then_some(text));
        if texts.len() + pending.len() > MOST_LITERALS {
            return None;
        }
    }
    let spaces = texts.iter().all(|text| text.trim().is_empty());
    let numbers = texts.iter().all(|text| text.contains(|c: char| c.is_ascii_digit()));
    let letters: usize = texts.iter().map(|text| text.chars().count()).sum();
    let repetitive = texts.len() > 4 && letters > 2 * edges().count() + texts.len();
    if texts.len() > 1 && spaces || texts.len() > 3 && numbers || repetitive {
        return None;
    }
    texts.sort();
    let literal = |text: String| Pattern::Literal {
        any_case: any_case && text.contains(|c: char| c.is_ascii_alphabetic()),
        text,
    };
    Some(texts.into_iter().map(literal).collect())
}
