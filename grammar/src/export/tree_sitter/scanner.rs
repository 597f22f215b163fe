//! `src/scanner.c`: each token's automaton as a table, in a scanner that is always the same.
//!
//! tree-sitter's own lexer tries only the tokens that the parser can take, so it would read `==` as
//! two `=`, and a keyword as a name. It has no guards and no delimiters either.

use regex_syntax::hir::ClassUnicode;

use super::symbols::Symbols;
use crate::export::formats::HEADING;
use crate::export::{ExportError, Result};
use crate::{Checked, Pattern, Role, TokenId};

const TEMPLATE: &str = include_str!("scanner.c");

pub(super) fn write(checked: &Checked, name: &str, symbols: &Symbols) -> Result<String> {
    let (grammar, automaton) = (checked.grammar(), checked.automaton());
    let mut ids = Vec::from_iter((0..grammar.tokens.len()).map(TokenId));
    ids.sort_by_key(|&token| automaton.rank(token));
    let (mut tables, mut rows) = (String::new(), String::new());
    for id in ids {
        let (token, dfa, label) =
            (&grammar.tokens[id.0], automaton.token(id), grammar.token_label(id));
        let mut row = format!(".symbol = {}", symbols.position(id));
        // The full stop keeps the label from joining this line to the next.
        tables += &format!("// {label}.\n");
        let mut table = |field: &str, kind: &str, items: Vec<String>| {
            if !items.is_empty() {
                let (table, count) = (format!("{}_{}", field.to_uppercase(), id.0), items.len());
                let lines = Vec::from_iter(items.chunks(4).map(|line| line.join(", ")));
                tables +=
                    &format!("static const {kind} {table}[] = {{{}}};\n", lines.join(",\n  "));
                row += &format!(", .{field} = {{{table}, {count}}}");
            }
        };
        let moves = dfa.states.iter().enumerate().flat_map(|(from, state)| {
            state.edges.iter().map(move |(class, to)| (from, class, *to, dfa.states[*to].accepting))
        });
        table("pattern", "Edge", edges(moves));
        table(
            "guard",
            "Edge",
            edges(automaton.guard(id).map(|class| (0, class, 0, true)).into_iter()),
        );
        let mut text =
            |field, text: &str| table(field, "int32_t", text.chars().map(character).collect());
        match &token.pattern {
            Pattern::Nested { open, close } if open.contains(close) || close.contains(open) => {
                let cause = format!("the delimiters of {label}, since one is a part of the other");
                return Err(ExportError::Unsupported(cause));
            }
            Pattern::Nested { open, close } => {
                text("inner_open", open);
                text("close", close);
                row += &format!(", .opener_length = {}", open.chars().count());
            }
            Pattern::Counted { open, fill, close } => {
                text("close", &close.0);
                text("after_fills", &close.1);
                let length = open.0.chars().chain(open.1.chars()).count();
                row += &format!(", .opener_length = {length}, .fill = {}", character(*fill));
            }
            Pattern::Literal { .. } | Pattern::Regex(_) | Pattern::Layout(_) => {}
        }
        let role = if token.role == Role::Contextual { ", .is_contextual = true" } else { "" };
        rows += &format!("  {{{row}{role}}},\n");
    }
    let tables = format!(
        "{tables}\n// Of equally long matches, the earlier token's wins.\n\
         static const Token TOKENS[] = {{\n{rows}  {{0}},\n}};\n\n\
         // The last of the externals, which no rule takes.\nenum {{ INVALID = {} }};",
        symbols.externals.len()
    );
    Ok(format!(
        "// {HEADING}\n\n{}",
        TEMPLATE.replace("LANGUAGE", name).replace("// TABLES", &tables)
    ))
}

/// Moves, each from a state over a class to a state that accepts or not, in the order of a search.
fn edges<'a>(moves: impl Iterator<Item = (usize, &'a ClassUnicode, usize, bool)>) -> Vec<String> {
    let mut edges = Vec::from_iter(moves.flat_map(|(from, class, to, accepts)| {
        class.iter().map(move |range| (from, range.start(), range.end(), to, accepts))
    }));
    edges.sort_unstable();
    let show = |(from, low, high, to, accepts)| {
        format!("{{{from}, {}, {}, {to}, {accepts}}}", character(low), character(high))
    };
    edges.into_iter().map(show).collect()
}

fn character(c: char) -> String {
    let is_plain = matches!(c, ' '..='~') && !matches!(c, '\'' | '\\');
    if is_plain { format!("'{c}'") } else { format!("{:#X}", u32::from(c)) }
}
