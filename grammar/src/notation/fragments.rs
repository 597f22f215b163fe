//! Where regular expressions mention fragments: `{NAME}` in a file, and `(?:regex)` in a pattern.

use std::ops::Range;

use super::is_upper_name;
use crate::{Fragment, Grammar, Token};

/// The positions of `wanted` in a regex, outside of escapes and classes.
fn bare(regex: &str, wanted: char) -> impl Iterator<Item = usize> {
    let (mut chars, mut classes) = (regex.char_indices().peekable(), 0_usize);
    std::iter::from_fn(move || {
        loop {
            match chars.next()? {
                (_, '\\') => {
                    let takes_braces = "pPxuU".contains(chars.next()?.1);
                    chars.next_if(|next| takes_braces && next.1 == '{');
                }
                (_, '[') => {
                    classes += 1;
                    chars.next_if(|next| next.1 == '^');
                    chars.next_if(|next| next.1 == ']');
                }
                (_, ']') => classes = classes.saturating_sub(1),
                (at, c) if c == wanted && classes == 0 => return Some(at),
                _ => {}
            }
        }
    })
}

/// Each `{NAME}` in a regex, with its name.
pub(super) fn mentions(regex: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    bare(regex, '{').filter_map(|at| {
        let rest = &regex[at + 1..];
        let (name, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_')?);
        (after.starts_with('}') && is_upper_name(name)).then_some((at..at + name.len() + 2, name))
    })
}

/// `regex` with `{NAME}` for each group that is just a fragment.
fn abbreviated(regex: &str, fragments: &[Fragment]) -> String {
    let (mut short, mut done) = (String::new(), 0);
    for at in bare(regex, '(') {
        let Some(inside) = regex[at..].strip_prefix("(?:").filter(|_| at >= done) else { continue };
        let is_it =
            |it: &&Fragment| inside.strip_prefix(&it.regex).is_some_and(|it| it.starts_with(')'));
        if let Some(fragment) = fragments.iter().find(is_it) {
            short.extend([&regex[done..at], "{", &fragment.name, "}"]);
            done = at + fragment.regex.len() + "(?:)".len();
        }
    }
    short + &regex[done..]
}

impl Grammar {
    /// Writes the patterns as a file has them, after which the grammar is only fit to print.
    pub(super) fn abbreviate(&mut self) {
        let full = self.fragments.clone();
        let patterns = self.tokens.iter_mut().flat_map(Token::regexes_mut);
        for regex in patterns.chain(self.fragments.iter_mut().map(|it| &mut it.regex)) {
            *regex = abbreviated(regex, &full);
        }
    }
}
