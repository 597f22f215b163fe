//! Turns names and spellings into ids.
//!
//! Tokens that rules only spell out come first, in the order of their first mention. The declared
//! ones follow, in the order of the file.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use super::{Reader, Result};
use crate::notation::Spans;
use crate::{ErrorKind, Expr, Grammar, GrammarError, Pattern, Role, RuleId, Token, TokenId};

/// How a rule refers to a token or to another rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Mention<'t> {
    Name(&'t str),
    Spelling(Pattern),
}

impl Reader<'_> {
    pub(super) fn resolve(mut self) -> Result<(Grammar, Spans)> {
        let mut known = self.definitions()?;
        let (mut tokens, mut token_spans) = (Vec::new(), Vec::new());
        let declared = self.declared.len();
        let mut meanings = Vec::new();
        for (mention, span) in &self.mentions {
            meanings.push(match (known.get(mention), mention) {
                (Some((expr, _)), _) => expr.clone(),
                (None, Mention::Name(name)) => {
                    let message = if self.grammar.fragments.iter().any(|it| it.name == *name) {
                        format!("`{name}` is a fragment, for use in a regex as `{{{name}}}`")
                    } else {
                        format!("`{name}` is not defined")
                    };
                    return Err(self.error(ErrorKind::Name, message, span.clone()));
                }
                (None, Mention::Spelling(pattern)) => {
                    let expr = Expr::Token(TokenId(declared + tokens.len()));
                    tokens.push(Token::new(pattern.clone(), self.default_role));
                    token_spans.push(span.clone());
                    known.insert(mention.clone(), (expr.clone(), span.clone()));
                    expr
                }
            });
        }

        // The spelled tokens were numbered after the declared ones, and now rotate to the front.
        let (spelled, all) = (tokens.len(), tokens.len() + declared);
        let rotated = |meaning: &Expr| match meaning {
            Expr::Token(token) => Expr::Token(TokenId((token.0 + spelled) % all)),
            rule => rule.clone(),
        };
        (self.grammar.restrictions, self.grammar.unchecked) =
            self.resolve_restrictions(|mention| known.get(mention).map(|it| rotated(&it.0)))?;
        for rule in &mut self.grammar.rules {
            rule.body.for_each_mut(|expr| {
                if let Expr::Token(mention) = *expr {
                    *expr = rotated(&meanings[mention.0]);
                }
            });
        }
        for mut each in self.declared {
            if each.has_default_role {
                each.token.role = self.default_role;
            }
            tokens.push(each.token);
            token_spans.push(each.span);
        }
        Ok((Grammar { tokens, ..self.grammar }, Spans { tokens: token_spans, ..self.spans }))
    }

    fn definitions(&self) -> Result<HashMap<Mention<'_>, (Expr, Range<usize>)>> {
        let rules = self.grammar.rules.iter().zip(&self.spans.rules).enumerate();
        let rules = rules
            .map(|(id, (rule, span))| (Mention::Name(&rule.name), Expr::Rule(RuleId(id)), span));
        let tokens = self.declared.iter().enumerate().filter_map(|(id, each)| {
            let mention = match &each.token.name {
                Some(name) => Mention::Name(name),
                None if each.token.role == Role::Trivia => return None,
                None => Mention::Spelling(each.token.pattern.clone()),
            };
            Some((mention, Expr::Token(TokenId(id)), &each.span))
        });
        let mut known = HashMap::new();
        for (mention, expr, span) in rules.chain(tokens) {
            match known.entry(mention) {
                Entry::Vacant(entry) => drop(entry.insert((expr, span.clone()))),
                Entry::Occupied(first) => {
                    let message = match first.key() {
                        Mention::Name(name) => format!("`{name}` is defined twice"),
                        Mention::Spelling(pattern) => format!("{pattern} is declared twice"),
                    };
                    return Err(GrammarError::new(ErrorKind::Name, message)
                        .at(self.text, span.clone(), "")
                        .at(self.text, first.get().1.clone(), "first here"));
                }
            }
        }
        Ok(known)
    }
}
