//! The `.ostend` text form.

mod display;
mod fragments;
mod lex;
mod print;
mod printable;
mod read;

use std::ops::Range;

pub(crate) use self::lex::{Lexer, Word};
pub(crate) use self::read::read;
use crate::{Expr, Fixity, Grammar, Role, TokenId};

/// The formats that this release reads. The second adds `&(…)`, lists, `operators`, `fragment`,
/// `only`, `unchecked` and layout.
const FORMATS: [&str; 2] = ["1", "2"];

/// The words that start the levels of an `operators` rule.
const FIXITIES: [(Fixity, &str); 5] = [
    (Fixity::Left, "left"),
    (Fixity::Right, "right"),
    (Fixity::NonAssociative, "none"),
    (Fixity::Prefix, "prefix"),
    (Fixity::Postfix, "postfix"),
];

/// The word that starts a level of this fixity.
pub(crate) fn fixity_word(fixity: Fixity) -> &'static str {
    FIXITIES.iter().find(|it| it.0 == fixity).map_or("", |it| it.1)
}

/// Where the parts of a grammar stand in its text.
#[derive(Debug, Default)]
pub(crate) struct Spans {
    /// The name of each rule.
    pub rules: Vec<Range<usize>>,
    /// The pattern of each token.
    pub tokens: Vec<Range<usize>>,
    /// Each expression, rule by rule in preorder.
    pub exprs: Vec<Range<usize>>,
    /// The name and the regex of each fragment.
    pub fragments: Vec<Range<usize>>,
    /// The subject of each restriction.
    pub restrictions: Vec<Range<usize>>,
    /// Each item of the file.
    pub items: Vec<ItemSpan>,
}

/// Where a rule, a declaration or another item stands.
#[derive(Debug)]
pub(crate) struct ItemSpan {
    /// From its first word to its `;`.
    pub words: Range<usize>,
    /// The same with its comments.
    pub whole: Range<usize>,
}

/// `text` with each line ended by LF, and every byte where it was. No word can hold a CR.
pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", " \n").replace('\r', "\n")
}

/// Whether `name` can name a rule or a label.
pub(crate) fn is_lower_name(name: &str) -> bool {
    is_name(name, char::is_ascii_lowercase)
}

/// Whether `name` can name a token.
pub(crate) fn is_upper_name(name: &str) -> bool {
    is_name(name, char::is_ascii_uppercase)
}

fn is_name(name: &str, is_letter: fn(&char) -> bool) -> bool {
    name.starts_with(|c| is_letter(&c))
        && name.chars().all(|c| is_letter(&c) || c.is_ascii_digit() || c == '_')
}

impl Grammar {
    /// The earliest format that can hold the grammar, so that as many releases as can will read it.
    pub(crate) fn format(&self) -> &'static str {
        let mut exprs = self.rules.iter().flat_map(|rule| rule.body.preorder());
        let is_plain = self.restrictions.is_empty()
            && self.unchecked.is_empty()
            && self.fragments.is_empty()
            && !self.tokens.iter().any(|token| token.pattern.is_layout())
            && !exprs.any(|expr| matches!(expr, Expr::Ahead(_)) || expr.is_shorthand());
        FORMATS[usize::from(!is_plain)]
    }

    /// The role that goes without saying in the printed grammar.
    fn default_role(&self) -> Role {
        let count = |role| self.tokens.iter().filter(|token| token.role == role).count();
        if count(Role::Contextual) > count(Role::Global) { Role::Contextual } else { Role::Global }
    }

    /// The tokens that their spelling in a rule describes in full, in the order of first mention.
    pub(crate) fn plain_tokens(&self) -> Vec<TokenId> {
        let role = self.default_role();
        let mut tokens = self.used_tokens();
        tokens.retain(|id| {
            self.tokens.get(id.0).is_some_and(|token| {
                let bare = token.name.is_none() && token.not_before.is_none();
                bare && token.comments.is_empty() && token.role == role
            })
        });
        tokens
    }
}
