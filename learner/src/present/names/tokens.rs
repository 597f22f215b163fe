//! Names for tokens, by what they look like and by what sets them apart from their like.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use ostend_grammar::{Layout, Pattern, Role, Token};

use super::register::{Register, is_well_formed};
use crate::present::class;
use crate::present::look::{Class, Look, mark_name};
use crate::present::rules::Rules;
use crate::present::term::Term;
use crate::present::vocabulary::Vocabulary;

/// Names every token but most literals and skipped white space.
pub fn name_tokens(tokens: &mut [Token], rules: &Rules, vocabulary: &Vocabulary) {
    let (mut register, mut literals) = (Register::default(), BTreeSet::new());
    let (looks, contexts) = (&vocabulary.looks[..tokens.len()], contexts(rules, vocabulary));
    let guards = Vec::from_iter(tokens.iter().map(guard_word));
    // Of tokens that look alike, the most general gets the plainest name.
    let mut order = Vec::from_iter(0..tokens.len());
    order.sort_by_key(|&id| (guards[id].is_some(), Reverse(vocabulary.widths[id])));
    for id in order {
        let token = &mut tokens[id];
        let (usual, plain) = match &looks[id] {
            _ if let Pattern::Layout(layout) = &token.pattern => {
                (Some(layout_name(layout).to_owned()), "layout".to_owned())
            }
            Look::Keyword(word) if !token.pattern.is_literal() => {
                (Some(format!("{word}_directive")), word.clone())
            }
            Look::Class(class, _) if token.role == Role::Trivia && *class != Class::Comment => {
                continue;
            }
            Look::Class(class, quality) => class_names(*class, quality.as_deref(), looks),
            // Without a name, a second literal with the same text would be taken for the first.
            _ if literals.insert(token.pattern.clone()) => continue,
            Look::Keyword(word) => (None, word.clone()),
            Look::Mark(text) => {
                (None, text.chars().next().and_then(mark_name).unwrap_or("mark").into())
            }
        };
        let own = usual.clone().unwrap_or_else(|| plain.clone());
        let noun = if own.ends_with("quoted") { &own } else { &plain };
        let qualities =
            guards[id].iter().chain(&contexts[id]).map(String::as_str).chain(["narrow", "other"]);
        let wishes = usual.into_iter().chain(qualities.map(|quality| format!("{quality}_{noun}")));
        let fallback = Some(own.as_str()).filter(|it| is_well_formed(it)).unwrap_or("token");
        token.name =
            Some(register.claim(wishes.map(|it| it.to_uppercase()), &fallback.to_uppercase()));
    }
}

fn layout_name(layout: &Layout) -> &'static str {
    match layout {
        Layout::LineEnd { .. } | Layout::LineBreak { .. } | Layout::NeededLineEnd { .. } => {
            "newline"
        }
        Layout::Indent => "indent",
        Layout::Dedent => "dedent",
    }
}

/// The name of a token of this look, and the noun for a second one. That of a string or a comment
/// does not depend on the other tokens, so it stays when a later file brings a new kind.
fn class_names(class: Class, quality: Option<&str>, looks: &[Look]) -> (Option<String>, String) {
    let plain = format!("{class:?}").to_lowercase();
    let is_same_class = |it: &Look| matches!(it, Look::Class(other, own) if *other == class && own.as_deref() != quality);
    let is_plainer = |it: &Look| matches!(it, Look::Class(_, own) if matches!(own.as_deref(), None | Some("plain" | "lower" | "upper")));
    let name = match (class, quality) {
        (Class::Word, Some(word)) | (Class::Number, Some(word @ "version")) => {
            return (Some(word.to_owned()), word.to_owned());
        }
        (_, None) | (Class::String, Some("double")) | (Class::Comment, Some("line")) => {
            plain.clone()
        }
        (Class::String, Some("triple_double")) => "triple_quoted".to_owned(),
        (Class::String, Some(quote @ ("single" | "triple_single"))) => format!("{quote}_quoted"),
        (Class::String | Class::Comment, Some(quality)) => format!("{quality}_{plain}"),
        _ if !looks.iter().any(is_same_class) => plain.clone(),
        // A name with marks in it is the usual one, unless there is a plainer.
        (_, Some("compound")) if !looks.iter().any(|it| is_same_class(it) && is_plainer(it)) => {
            plain.clone()
        }
        (Class::Number, Some("whole")) => "integer".to_owned(),
        (Class::Number, Some(word @ ("hex" | "decimal"))) => word.to_owned(),
        (Class::Number, Some("dash" | "plus")) => plain.clone(),
        (_, Some(quality)) => format!("{quality}_{plain}"),
    };
    (Some(name), plain)
}

/// A word for a guard that demands a certain next character, or no blank.
fn guard_word(token: &Token) -> Option<String> {
    let guard = class::parse(token.not_before.as_ref()?)?;
    let next =
        class::only(&class::without(&class::range('\0', '\x7F'), &guard)).and_then(mark_name);
    let is_tight = class::contains(&guard, ' ');
    next.map(|mark| format!("before_{mark}")).or(is_tight.then(|| "tight".to_owned()))
}

/// For each token, the keyword or else the mark that announces it, if that is always the same.
fn contexts(rules: &Rules, vocabulary: &Vocabulary) -> Vec<Option<String>> {
    let mut contexts = vec![BTreeSet::new(); vocabulary.looks.len()];
    for parts in rules.bodies.iter().flat_map(Term::preorder).map(Term::parts) {
        for at in 1..parts.len() {
            let mut before = parts[..at].iter().rev().filter(|it| !vocabulary.is_blank(it)).take(2);
            let mark = || mark_name(vocabulary.mark(&parts[at - 1])?.chars().next()?);
            let word = before.find_map(|it| vocabulary.keyword(it)).or_else(mark);
            for way in parts[at].alternatives() {
                if let Term::Token(id) = way {
                    contexts[id.0].insert(word);
                }
            }
        }
    }
    let only = |words: BTreeSet<Option<&str>>| {
        Some(words.first()?.filter(|_| words.len() == 1)?.to_owned())
    };
    contexts.into_iter().map(only).collect()
}
