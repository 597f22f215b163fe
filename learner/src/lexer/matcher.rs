//! Matches one token at the start of a text.

use ostend_grammar::Pattern;

use crate::network::{CharState, Shape, Terminal};
use crate::present::class;

/// A terminal, with a table for the ASCII edges of its automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Matcher {
    pub terminal: Terminal,
    /// Whether it is a literal whose first character blanks may follow, as in `#  if`.
    pub is_padded: bool,
    ascii: Vec<[Option<u16>; 128]>,
}

impl Matcher {
    pub fn new(terminal: Terminal) -> Self {
        let states = match &terminal.shape {
            Shape::Automaton(states) => &states[..],
            Shape::Pattern(_) => &[],
        };
        let row = |state| std::array::from_fn(|byte| Some(step(state, byte as u8 as char)? as u16));
        Matcher { ascii: states.iter().map(row).collect(), terminal, is_padded: false }
    }

    /// The text of a literal.
    pub fn literal(&self) -> Option<&str> {
        match &self.terminal.shape {
            Shape::Pattern(Pattern::Literal { text, .. }) => Some(text),
            _ => None,
        }
    }

    /// Whether a match can start with this byte.
    pub fn may_start_with(&self, byte: u8) -> bool {
        let first = match &self.terminal.shape {
            Shape::Automaton(_) => {
                let row = self.ascii.first();
                return row.is_some_and(|it| it.get(usize::from(byte)).is_none_or(Option::is_some));
            }
            Shape::Pattern(Pattern::Literal { text, .. }) => text,
            Shape::Pattern(Pattern::Nested { open, .. }) => open,
            Shape::Pattern(Pattern::Counted { open, .. }) => &open.0,
            Shape::Pattern(Pattern::Regex(_) | Pattern::Layout(_)) => return false,
        };
        first.bytes().next().is_some_and(|it| it.eq_ignore_ascii_case(&byte) || it & byte > 127)
    }

    /// Whether it matches all of `text`.
    pub fn matches(&self, text: &str) -> bool {
        self.longest(text) == Some(text.len())
    }

    /// The length of the longest match that the guard allows.
    pub fn longest(&self, text: &str) -> Option<usize> {
        let guard = &self.terminal.not_before;
        self.longest_where(text, |end| !text[end..].starts_with(|c| class::contains(guard, c)))
    }

    /// The length of the longest match whose end passes a test.
    pub fn longest_where(&self, text: &str, may_end: impl Fn(usize) -> bool) -> Option<usize> {
        let states = match &self.terminal.shape {
            Shape::Pattern(Pattern::Literal { text: literal, .. }) if self.is_padded => {
                let (mark, word) = literal.split_at_checked(1)?;
                let rest = text.strip_prefix(mark)?.trim_start_matches([' ', '\t']);
                return Some(text.len() - rest.strip_prefix(word)?.len()).filter(|&it| may_end(it));
            }
            Shape::Pattern(pattern) => {
                return match_length(pattern, text).filter(|&it| may_end(it));
            }
            Shape::Automaton(states) => states,
        };
        let (mut state, mut longest) = (0, None);
        for (at, c) in text.char_indices() {
            let next = match self.ascii.get(state)?.get(c as usize) {
                Some(next) => next.map(usize::from),
                None => step(&states[state], c),
            };
            let Some(next) = next else { break };
            state = next;
            if states[state].accepting && may_end(at + c.len_utf8()) {
                longest = Some(at + c.len_utf8());
            }
        }
        longest
    }
}

fn step(state: &CharState, c: char) -> Option<usize> {
    state.edges.iter().find(|edge| class::contains(&edge.0, c)).map(|edge| edge.1.0)
}

/// The length of the match of a literal, nested or counted pattern at the start of `text`.
pub(crate) fn match_length(pattern: &Pattern, text: &str) -> Option<usize> {
    match pattern {
        Pattern::Literal { text: literal, any_case: false } => {
            text.starts_with(literal).then_some(literal.len())
        }
        Pattern::Literal { text: literal, any_case: true } => {
            let mut rest = text.chars();
            let same = |a: char, b: char| a.is_ascii() == b.is_ascii() && folded(a).eq(folded(b));
            let is_match = literal.chars().all(|a| rest.next().is_some_and(|b| same(a, b)));
            is_match.then(|| text.len() - rest.as_str().len())
        }
        Pattern::Nested { open, close } => {
            let (mut rest, mut depth) = (text.strip_prefix(open)?, 1_usize);
            while depth > 0 {
                (rest, depth) = match (rest.strip_prefix(close), rest.strip_prefix(open)) {
                    (Some(rest), _) => (rest, depth - 1),
                    (None, Some(rest)) => (rest, depth + 1),
                    (None, None) => (&rest[rest.chars().next()?.len_utf8()..], depth),
                };
            }
            Some(text.len() - rest.len())
        }
        Pattern::Counted { open, fill, close } => {
            let filled = text.strip_prefix(&open.0)?;
            let unfilled = filled.trim_start_matches(*fill);
            let body = unfilled.strip_prefix(&open.1)?;
            let closer = [&close.0, &filled[..filled.len() - unfilled.len()], &close.1].concat();
            Some(text.len() - body.len() + body.find(&closer)? + closer.len())
        }
        Pattern::Regex(_) | Pattern::Layout(_) => None,
    }
}

/// The character without its case. Going through capitals joins the variants of a small letter.
fn folded(c: char) -> impl Iterator<Item = char> {
    c.to_uppercase().flat_map(char::to_lowercase)
}
