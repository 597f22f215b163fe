//! Identifiers for a grammar's symbols, in generated code and in exports.

use std::collections::BTreeSet;

use crate::{Pattern, Role, Token};

/// Names that must differ from each other.
#[derive(Clone, Debug)]
pub struct UniqueNames(BTreeSet<String>);

impl UniqueNames {
    /// With these names taken already.
    pub fn new(taken: impl IntoIterator<Item: Into<String>>) -> Self {
        UniqueNames(taken.into_iter().map(Into::into).collect())
    }

    /// The first that is free of `name`, `name` with `suffix`, and `name` with `joint` and a number.
    pub fn claim(&mut self, name: &str, suffix: &str, joint: &str) -> String {
        let mut claimed = name.to_owned();
        let mut number = 1;
        // The compiler warns of two underscores in a row, as in `self__2`.
        let stem = name.trim_end_matches('_');
        if self.0.contains(&claimed) && !suffix.is_empty() {
            claimed = format!("{stem}{suffix}");
        }
        while !self.0.insert(claimed.clone()) {
            number += 1;
            claimed = format!("{stem}{joint}{number}");
        }
        claimed
    }
}

/// `if_stmt` and `IF_STMT` as `IfStmt`.
pub fn camel_case(name: &str) -> String {
    let words = name.split('_').filter_map(|word| word.split_at_checked(1));
    words.flat_map(|(first, rest)| [first.to_uppercase(), rest.to_lowercase()]).collect()
}

/// A token's name in camel case, and the suffix that tells it from a rule of that name.
pub fn token_name(token: &Token) -> (String, &'static str) {
    match (&token.name, &token.pattern) {
        (Some(name), _) => (camel_case(name), "Token"),
        _ if token.role == Role::Trivia => ("Skip".into(), ""),
        (_, Pattern::Literal { text, .. }) => {
            let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic());
            (spell(text), if is_word { "Keyword" } else { "Token" })
        }
        _ => ("Pattern".into(), ""),
    }
}

/// A literal in words: `<=` is `LtEq`.
fn spell(text: &str) -> String {
    /// Longer names are cut, and numbered if they then clash.
    const LONGEST: usize = 40;
    let mut name = String::new();
    let mut rest = text;
    while let Some(c) = rest.chars().next().filter(|_| name.len() < LONGEST) {
        let length = if c.is_ascii_alphanumeric() {
            let word = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
            let word = word.unwrap_or(rest);
            name += &camel_case(word);
            word.len()
        } else {
            name += &sign(c).map_or_else(|| format!("U{:x}", u32::from(c)), str::to_owned);
            c.len_utf8()
        };
        rest = &rest[length..];
    }
    name.truncate(LONGEST);
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("Digit{name}") } else { name }
}

fn sign(c: char) -> Option<&'static str> {
    const SIGNS: &str = "\t\n\r !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
    const NAMES: &str = "Tab Newline Return Space Bang Quote Hash Dollar Percent Amp Apostrophe \
        LParen RParen Star Plus Comma Minus Dot Slash Colon Semicolon Lt Eq Gt Question At \
        LBracket Backslash RBracket Caret Underscore Backtick LBrace Pipe RBrace Tilde";
    NAMES.split(' ').nth(SIGNS.find(c)?)
}
