//! `queries/highlights.scm`. What a token is for is guessed from its spelling, as names are.

use std::collections::BTreeMap;

use super::symbols::{Spelling, Symbols};
use crate::export::formats::HEADING;
use crate::{Checked, Expr, Pattern, Role, TokenId};

pub(super) fn write(checked: &Checked, symbols: &Symbols) -> String {
    let mut groups = BTreeMap::<&str, String>::new();
    for (token, spelling) in &symbols.externals {
        let node = match spelling {
            Spelling::Named(name) if name.starts_with('_') => continue,
            Spelling::Named(name) => format!("({name})"),
            Spelling::Quoted(text) => text.clone(),
        };
        if let Some(capture) = capture(checked, *token) {
            groups.entry(capture).or_default().extend(["  ", &node, "\n"]);
        }
    }
    let groups = groups.iter().map(|(capture, nodes)| format!("\n[\n{nodes}] @{capture}\n"));
    format!("; {HEADING}\n{}", String::from_iter(groups))
}

fn capture(checked: &Checked, id: TokenId) -> Option<&'static str> {
    let (grammar, dfa) = (checked.grammar(), checked.automaton().token(id));
    let token = &grammar.tokens[id.0];
    let can_start = |chars: &str| chars.chars().any(|c| dfa.next(0, c).is_some());
    let (is_quoted, is_word) = (can_start("\"'`"), can_start("aeiAEI_"));
    let is_operator = || {
        let mut operators = grammar.operators().flat_map(|(_, table)| table.with_fixity(|_| true));
        operators.any(|operator| *operator == Expr::Token(id))
    };
    Some(match &token.pattern {
        _ if token.role == Role::Trivia => "comment",
        Pattern::Literal { text, .. } => match text.to_lowercase().as_str() {
            "true" | "false" | "nil" | "null" | "none" => "constant.builtin",
            "(" | ")" | "[" | "]" | "{" | "}" => "punctuation.bracket",
            _ if is_quoted => "string",
            word if word.contains(char::is_alphabetic) => "keyword",
            "," | ";" | "." | ":" if !is_operator() => "punctuation.delimiter",
            _ => "operator",
        },
        Pattern::Nested { .. } | Pattern::Counted { .. } => "string",
        Pattern::Layout(_) => return None,
        Pattern::Regex(_) => match (is_quoted, is_word) {
            (true, false) => "string",
            (false, true) => "variable",
            (false, false) if can_start("01") => "number",
            _ => return None,
        },
    })
}
