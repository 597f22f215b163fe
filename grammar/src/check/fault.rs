//! Errors that point at parts of a grammar, and at their text if it was read from one.

use crate::notation::Spans;
use crate::{ErrorKind, Grammar, GrammarError, RuleId, TokenId};

/// A part of a grammar that an error can point at.
#[derive(Clone, Copy, Debug)]
pub(super) enum Site {
    Rule(RuleId),
    Token(TokenId),
    /// The position of an expression among those of all rules, in preorder.
    Expr(usize),
    Fragment(usize),
    Restriction(usize),
}

/// An error whose places are not yet tied to a text.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(super) error: Box<GrammarError>,
    sites: Vec<(Site, &'static str)>,
}

impl Fault {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { error: Box::new(GrammarError::new(kind, message)), sites: Vec::new() }
    }

    pub(super) fn in_rule(grammar: &Grammar, rule: RuleId, kind: ErrorKind, message: &str) -> Self {
        Self::new(kind, format!("in `{}`: {message}", grammar.rules[rule.0].name))
    }

    pub(super) fn in_token(
        grammar: &Grammar,
        token: TokenId,
        kind: ErrorKind,
        message: &str,
    ) -> Self {
        Self::new(kind, format!("in {}: {message}", grammar.token_label(token)))
            .at(Site::Token(token), "")
    }

    pub(super) fn at(mut self, site: Site, label: &'static str) -> Self {
        self.sites.push((site, label));
        self
    }

    pub(super) fn locate(self, text: &str, spans: &Spans) -> GrammarError {
        self.sites.into_iter().fold(*self.error, |error, (site, label)| {
            let span = match site {
                Site::Rule(rule) => &spans.rules[rule.0],
                Site::Token(token) => &spans.tokens[token.0],
                Site::Restriction(position) => &spans.restrictions[position],
                Site::Expr(position) => &spans.exprs[position],
                Site::Fragment(position) => &spans.fragments[position],
            };
            error.at(text, span.clone(), label)
        })
    }
}
