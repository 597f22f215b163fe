//! A tree-sitter grammar: its rules, a scanner for all its tokens, and a query that highlights them.
//!
//! Unlike the other exports, it keeps the grammar's rules, labels and levels, since its trees are
//! what it is for. So what the others express by variants of rules is left out here, on request.

mod conflicts;
mod highlights;
mod rules;
mod scanner;
mod script;
mod symbols;

use self::rules::Rules;
use self::symbols::Symbols;
use super::{File, Result};
use crate::{Checked, Fixity, Role, RuleId};

pub(super) fn write(checked: &Checked, name: &str) -> Result<Vec<File>> {
    let (grammar, rules) = (checked.grammar(), Rules::new(checked)?);
    let greedy = conflicts::greedy_bodies(grammar, &rules)?;
    let (symbols, name) = (Symbols::new(checked, &rules.tokens()), &identifier(name));
    let file = |path, text| File { path: Some(path), text };
    Ok(vec![
        file("grammar.js", script::write(grammar, name, &rules, &symbols, &greedy)),
        file("src/scanner.c", scanner::write(checked, name, &symbols)?),
        file("queries/highlights.scm", highlights::write(checked, &symbols)),
    ])
}

/// What the export leaves out beyond look aheads. Without each, it may accept more.
pub(super) fn losses(checked: &Checked) -> Vec<String> {
    let grammar = checked.grammar();
    let name = |rule: RuleId| &grammar.rules[rule.0].name;
    let echoes = (0..grammar.rules.len()).map(RuleId).filter(|&rule| checked.slots(rule) > 0);
    let unchained = (grammar.operators())
        .filter(|(_, table)| table.levels().any(|level| level.0 == Fixity::NonAssociative));
    let restricted = grammar.restrictions.iter().map(|it| grammar.show_expr(&it.subject));
    let is_tight = (grammar.tight_start || grammar.tight_end)
        && grammar.tokens.iter().any(|token| token.role == Role::Trivia);
    (echoes.map(|rule| format!("the echo in `{}`", name(rule))))
        .chain(unchained.map(|(rule, _)| format!("the `none` level of `{}`", name(rule))))
        .chain(restricted.map(|subject| format!("the restriction on {subject}")))
        .chain(is_tight.then(|| "the `tight` line".to_owned()))
        .collect()
}

/// The language's name, which becomes a part of C's names.
fn identifier(name: &str) -> String {
    let name = name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name
    } else {
        format!("language_{name}")
    }
}
