//! Edits of how tokens compete, and of what is skipped. They change no rule's shape, so no chart
//! shows them, and each is simply tried.

use std::collections::BTreeSet;

use ostend_grammar::{Expr, Grammar, Pattern, Role, Token, TokenId};
use regex_syntax::hir::ClassUnicode;

use super::missing::Missing;
use super::survey::{Survey, splice};
use super::{levels, tidy};
use crate::lexer::context::{is_mark, is_word, word_characters};
use crate::present::class;
use crate::query::{Asked, Queries};

/// No syntax or string goes on like this, so a place that takes it lies in a comment.
const JUNK: &str = r#"q ) " q ( ' ? q"#;
/// The longest mark that opens or closes a comment.
const LONGEST_DELIMITER: usize = 6;

fn edited(grammar: &Grammar, edit: impl FnOnce(&mut Grammar)) -> Grammar {
    let mut new = grammar.clone();
    edit(&mut new);
    new
}

/// The grammar with each other way for a level to chain, and for its ends to take trivia.
fn toggles(grammar: &Grammar, is_wider: bool) -> Vec<Grammar> {
    let mut edits = vec![
        edited(grammar, |it| it.tight_start = !is_wider),
        edited(grammar, |it| it.tight_end = !is_wider),
    ];
    for (rule, table) in grammar.operators() {
        let bodies = levels::with_each_chaining(table, is_wider).into_iter();
        edits.extend(bodies.map(|body| edited(grammar, |it| it.rules[rule.0].body = body)));
    }
    edits.retain(|it| it != grammar);
    edits
}

/// Edits after which the grammar may accept a sentence.
pub fn wider(missing: &Missing) -> Asked<Vec<Grammar>> {
    let Missing { survey, queries, text, .. } = *missing;
    let (grammar, mut edits) = (survey.grammar, Vec::new());
    let fits_rules = missing.chart.matches(&grammar.rules[0].body);
    edits.extend(if fits_rules { toggles(grammar, true) } else { Vec::new() });
    for piece in &missing.pieces {
        let (own, rest) = (&text[piece.span.clone()], &text[piece.span.end..]);
        for (id, token) in grammar.tokens.iter().enumerate() {
            let mut with = |new: Token| edits.push(edited(grammar, |it| it.tokens[id] = new));
            let is_own = survey.derives(&Expr::Token(TokenId(id)), own);
            if let Pattern::Literal { text: word, any_case: false } = &token.pattern
                && !is_own
                && word.eq_ignore_ascii_case(own)
                && piece.is_fixed
                && queries.accepts(&splice(text, piece.span.clone(), &[&mixed_case(word)], ""))?
            {
                let pattern = Pattern::Literal { text: word.clone(), any_case: true };
                with(Token { pattern, ..token.clone() });
            }
            if is_own && fits_rules && token.role == Role::Global {
                with(Token { role: Role::Contextual, ..token.clone() });
            }
            if let Some((guard, next)) = guard(token).zip(rest.chars().next())
                && is_own
                && fits_rules
                && class::contains(&guard, next)
            {
                with(guarded(token, &class::without(&guard, &like(next))));
            }
        }
    }
    Ok(edits)
}

/// Edits after which the grammar may reject a sentence.
pub fn narrower(survey: &Survey, queries: &Queries, text: &str) -> Asked<Vec<Grammar>> {
    let (grammar, Ok(tree)) = (survey.grammar, survey.parser.parse(text)) else {
        return Ok(Vec::new());
    };
    let mut edits = toggles(grammar, false);
    for node in tree.root().tokens() {
        let Some(TokenId(id)) = node.kind().token() else { continue };
        let (token, end) = (&grammar.tokens[id], node.span().end);
        if let Some(next) = text[end..].chars().next()
            && queries.accepts(&splice(text, end..end, &[], survey.blank))?
        {
            let own = guard(token).unwrap_or_else(ClassUnicode::empty);
            let new = guarded(token, &class::union([&own, &like(next)]));
            edits.push(edited(grammar, |it| it.tokens[id] = new));
        }
        if let Pattern::Literal { text, any_case: true } = &token.pattern {
            let pattern = Pattern::Literal { text: text.clone(), any_case: false };
            edits.push(edited(grammar, |it| it.tokens[id].pattern = pattern));
        }
    }
    // An unused token that is contextual never competes, and is dropped in the end.
    for id in (0..grammar.tokens.len()).filter(|&id| grammar.tokens[id].role == Role::Trivia) {
        edits.push(edited(grammar, |it| it.tokens[id].role = Role::Contextual));
    }
    Ok(edits)
}

fn mixed_case(word: &str) -> String {
    let flip = |(at, c): (usize, char)| if at % 2 == 1 { c.to_ascii_uppercase() } else { c };
    word.to_lowercase().chars().enumerate().map(flip).collect()
}

fn guard(token: &Token) -> Option<ClassUnicode> {
    class::parse(token.not_before.as_ref()?)
}

fn guarded(token: &Token, guard: &ClassUnicode) -> Token {
    Token {
        not_before: (!class::is_empty(guard)).then(|| class::bracketed(guard)),
        ..token.clone()
    }
}

/// The characters that a guard treats as it does this one.
fn like(c: char) -> ClassUnicode {
    let words = class::both(&word_characters(), &class::range('\0', '\x7F'));
    if class::contains(&words, c) { words } else { class::of([c]) }
}

/// The grammar with each comment that the sentence may have, with nothing left in it.
pub fn with_comments(missing: &Missing) -> Asked<Vec<Grammar>> {
    let Missing { survey, queries, text, .. } = *missing;
    let mut found = BTreeSet::new();
    for span in missing.spans_near_error() {
        let (own, without) = (&text[span.clone()], splice(text, span.clone(), &[], survey.blank));
        if !own.starts_with(is_mark)
            || own.contains(is_word)
            || own.len() > 2 * LONGEST_DELIMITER
            || !survey.parser.accepts(&without)
        {
            continue;
        }
        let length = own.find(|c| !is_mark(c)).unwrap_or(own.len());
        for (open, rest) in (1..=length).filter_map(|at| own.split_at_checked(at)) {
            let takes = |inside: &str| {
                queries.accepts(&splice(text, span.clone(), &[open, inside, rest], ""))
            };
            let close = rest.trim_start();
            let ends_line =
                text[span.start + open.len()..].chars().next().is_none_or(|it| "\r\n".contains(it));
            if close.is_empty() && ends_line && takes(JUNK)? {
                found.insert(line_comment(open, takes)?);
            } else if !close.is_empty()
                && takes(JUNK)?
                && !takes(&[close, JUNK].concat())?
                && (survey.grammar.tight_start
                    || queries.accepts(&[open, JUNK, close, &without].concat())?)
            {
                found.extend(crate::present::delimited(open, close).map(|it| (it, None)));
            }
        }
    }
    let name = Some(tidy::fresh_name(survey.grammar, "COMMENT"));
    let with = |(regex, not_before)| {
        let plain = Token::new(Pattern::Regex(regex), Role::Trivia);
        edited(survey.grammar, |it| {
            it.tokens.push(Token { name: name.clone(), not_before, ..plain })
        })
    };
    Ok(found.into_iter().map(with).collect())
}

/// The regular expression and the guard of a comment that runs to the end of its line. It leaves
/// out the marks with which it would start another kind.
fn line_comment(
    open: &str,
    takes: impl Fn(&str) -> Asked<bool>,
) -> Asked<(String, Option<String>)> {
    const IN_LINE: &str = r"[^\r\n]";
    let (open, mut others) = (regex_syntax::escape(open), String::new());
    for mark in ('!'..='~').filter(|&c| is_mark(c)) {
        if !takes(&format!("{mark}{mark}{JUNK}"))? {
            others += &regex_syntax::escape(&mark.to_string());
        }
    }
    Ok(match others.is_empty() {
        true => (format!("{open}{IN_LINE}*"), None),
        false => (format!(r"{open}([^{others}\r\n]{IN_LINE}*)?"), Some(IN_LINE.to_owned())),
    })
}
