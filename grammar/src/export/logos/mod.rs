//! The tokens alone, as an enum for logos.

mod losses;

use regex_syntax::hir::{Class, Hir, HirKind};

pub(super) use self::losses::losses;
use super::Result;
use super::formats::{comment_lines, heading};
use crate::naming::{UniqueNames, token_name};
use crate::{Checked, Pattern, Role, TokenId, TokenSet};

/// Each function that a callback may call.
const CALLBACKS: [(&str, &str); 3] = [
    ("not_before", include_str!("not_before.rs.in")),
    ("nested", include_str!("nested.rs.in")),
    ("counted", include_str!("counted.rs.in")),
];

pub(super) fn write(checked: &Checked) -> Result<String> {
    let (grammar, priorities) = (checked.grammar(), priorities(checked));
    let comment = |line: &str| format!("// {line}");
    let mut unique = UniqueNames::new(["Self", "Error", "Extras", "Source"]);
    let (mut skips, mut variants, mut called) = (String::new(), String::new(), Vec::new());
    for (id, token) in grammar.tokens.iter().enumerate() {
        let hir = token.pattern.to_hir()?;
        let (attribute, pattern) = match &token.pattern {
            Pattern::Literal { text, any_case: false } if token.role != Role::Trivia => {
                ("token", format!("{text:?}"))
            }
            // To logos, `(?&` starts the name of a subpattern.
            Pattern::Regex(regex) => ("regex", string(&regex.replace("(?&", r"(?\&"))),
            _ => ("regex", string(&hir.to_string())),
        };
        let calls = calls(checked, TokenId(id));
        called.extend(calls.iter().map(|call| call.0));
        let calls = calls.iter().map(|(name, arguments)| format!("{name}(lex, {arguments})"));
        let callback = calls.reduce(|first, second| format!("{first}.and_then(|()| {second})"));
        let options = [
            Some(pattern),
            callback.map(|callback| format!("callback = |lex| {callback}")),
            priorities[id].map(|priority| format!("priority = {priority}")),
            repeats_dot(&hir).then(|| "allow_greedy = true".to_owned()),
        ];
        let options = Vec::from_iter(options.into_iter().flatten()).join(", ");
        if token.role == Role::Trivia {
            skips +=
                &format!("{}#[logos(skip({options}))]\n", comment_lines(&token.comments, comment));
        } else {
            let ((name, suffix), indented) =
                (token_name(token), |line: &str| format!("    // {line}"));
            variants += &comment_lines(&token.comments, indented);
            variants += &format!(
                "    #[{attribute}({options})]\n    {},\n",
                unique.claim(&name, suffix, "")
            );
        }
    }
    let callbacks = CALLBACKS.iter().filter(|(name, _)| called.contains(name));
    Ok(format!(
        "{}\n#[derive(logos::Logos, Clone, Copy, Debug, PartialEq, Eq)]\n{skips}pub enum Token {{\n{variants}}}\n{}",
        heading(grammar, comment),
        String::from_iter(callbacks.flat_map(|(_, source)| ["\n", source])),
    ))
}

/// Of equally long matches, the one with the least rank wins. An opener has more text to come.
fn rank(checked: &Checked, token: TokenId) -> (bool, usize) {
    (!checked.grammar().tokens[token.0].pattern.is_delimited(), checked.automaton().rank(token))
}

/// A priority for each token that can match the same text as another.
fn priorities(checked: &Checked) -> Vec<Option<usize>> {
    let automaton = checked.automaton();
    let matches =
        automaton.states().map(|state| [automaton.accepts(state), automaton.opens(state)].concat());
    let mut tied =
        Vec::from_iter(TokenSet::from_iter(matches.filter(|it| it.len() > 1).flatten()).iter());
    tied.sort_by_key(|&token| rank(checked, token));
    let mut priorities = vec![None; checked.grammar().tokens.len()];
    tied.iter().rev().zip(1..).for_each(|(token, priority)| priorities[token.0] = Some(priority));
    priorities
}

/// The [`CALLBACKS`] that must pass after a token's regex, each with its arguments.
fn calls(checked: &Checked, token: TokenId) -> Vec<(&'static str, String)> {
    let closer = match &checked.grammar().tokens[token.0].pattern {
        Pattern::Nested { open, close } => Some(("nested", format!("{open:?}, {close:?}"))),
        Pattern::Counted { open, close, .. } => Some(("counted", format!("{open:?}, {close:?}"))),
        _ => None,
    };
    let guard = checked.automaton().guard(token).filter(|class| !class.ranges().is_empty());
    let guard = guard.map(|class| {
        let ranges = class.iter().map(|range| format!("{:?}..={:?}", range.start(), range.end()));
        ("not_before", format!("&[{}]", Vec::from_iter(ranges).join(", ")))
    });
    closer.into_iter().chain(guard).collect()
}

/// Whether a regex repeats something like `.`, which logos takes for a slip unless it is told.
fn repeats_dot(hir: &Hir) -> bool {
    let is_dot = |hir: &Hir| match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let lacks = |c| !crate::automaton::contains(class, c);
            class.ranges().len() <= 3 && !lacks(char::MAX) && !(' '..='~').any(lacks)
        }
        _ => false,
    };
    crate::model::preorder(hir, |hir| hir.kind().subs()).any(
        |hir| matches!(hir.kind(), HirKind::Repetition(it) if it.max.is_none() && is_dot(&it.sub)),
    )
}

/// A regex as a Rust string, raw if all of it is plain to see.
fn string(regex: &str) -> String {
    if !regex.chars().all(|c| matches!(c, ' '..='~')) || regex.contains("\"#") {
        format!("{regex:?}")
    } else if regex.contains('"') {
        format!("r#\"{regex}\"#")
    } else {
        format!("r\"{regex}\"")
    }
}
