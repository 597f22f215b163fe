//! Cuts long regular expressions into named fragments, and keeps what they match.
//!
//! While they are cut, fragment `n` is spelled `\p{n}`, which parses as one class and can be
//! nothing else.

mod names;

use std::collections::BTreeSet;
use std::ops::Range;

use ostend_grammar::{Fragment, Grammar, Pattern, limits};
use regex_syntax::ast::{Ast, parse::Parser};
use regex_syntax::hir::ClassUnicode;

use super::class;

/// The longest regular expression that is left whole. With any name it fits in 160 characters.
const LONGEST: usize = 114;
/// What a mention of a fragment counts as. No name is longer than this, less the braces.
const MENTION: usize = 18;
/// A shorter part is not worth a name.
const SHORTEST: usize = MENTION + 6;

/// Gives a grammar the fragments with which each of its regular expressions fits on a line.
pub fn cut(grammar: &mut Grammar) {
    let mut texts = Vec::new();
    let mut owners = Vec::new();
    for token in &mut grammar.tokens {
        let name = token.name.clone().unwrap_or_else(|| "TEXT".to_owned());
        for regex in token.regexes_mut() {
            let printed = Pattern::Regex(regex.clone()).to_string();
            texts.push(printed[1..printed.len() - 1].to_owned());
            owners.push(name.clone());
        }
    }
    let whole = texts.len();
    let is_long = Vec::from_iter(texts.iter().map(|text| width(text) > LONGEST));
    let mut next = 0;
    while let Some(text) = texts.get(next).filter(|_| texts.len() - whole < limits::FRAGMENTS) {
        if width(text) <= LONGEST {
            next += 1;
        } else if let Some(part) = best_part(text, &texts) {
            let mention = format!(r"\p{{{}}}", texts.len() - whole);
            let long = texts.iter_mut().enumerate().filter(|it| is_long.get(it.0) != Some(&false));
            long.for_each(|(_, text)| *text = replaced(text, &part, &mention));
            texts.push(part);
            owners.push(owners[next].clone());
        } else if let Some(split) = with_class_split(text) {
            texts[next] = split;
        } else {
            next += 1;
        }
    }

    let mut texts = written_out(&texts, whole);
    let fragments = texts.split_off(whole);
    let regexes = grammar.tokens.iter_mut().flat_map(|token| token.regexes_mut());
    regexes.zip(texts).zip(is_long).filter(|it| it.1).for_each(|((regex, text), _)| *regex = text);
    let names = names::names(grammar, &fragments, &owners[whole..]);
    let fragment = |(name, regex)| Fragment { name, comments: Vec::new(), regex };
    grammar.fragments = names.into_iter().zip(fragments).map(fragment).collect();
}

/// The mentions of fragments in a text, each with its number.
fn mentions(text: &str) -> impl Iterator<Item = (Range<usize>, usize)> {
    text.match_indices(r"\p{").filter_map(|(at, start)| {
        let is_escaped = text[..at].bytes().rev().take_while(|&it| it == b'\\').count() % 2 == 1;
        let (number, _) = text[at + start.len()..].split_once('}').filter(|_| !is_escaped)?;
        Some((at..at + start.len() + number.len() + 1, number.parse().ok()?))
    })
}

/// The most characters that a text can take in a file.
fn width(text: &str) -> usize {
    text.chars().count() + mentions(text).map(|it| MENTION - it.0.len()).sum::<usize>()
}

/// The texts with each mention in full. The fragments start at position `first`.
fn written_out(texts: &[String], first: usize) -> Vec<String> {
    fn full(text: &str, fragments: &[String]) -> String {
        let (mut out, mut done) = (String::new(), 0);
        for (place, number) in mentions(text) {
            out.extend([
                &text[done..place.start],
                "(?:",
                &full(&fragments[number], fragments),
                ")",
            ]);
            done = place.end;
        }
        out + &text[done..]
    }
    texts.iter().map(|text| full(text, &texts[first..])).collect()
}

/// A stretch of a regular expression that could be a fragment.
struct Part {
    /// What the fragment would hold.
    inside: Range<usize>,
    /// What its mention would replace.
    outside: Range<usize>,
    /// It is a whole group or alternative, and no mere run of them.
    is_whole: bool,
}

fn span(ast: &Ast) -> Range<usize> {
    ast.span().start.offset..ast.span().end.offset
}

/// Each node of a regular expression's syntax tree.
fn nodes(ast: &Ast) -> Vec<&Ast> {
    let (mut nodes, mut next) = (vec![ast], 0);
    while let Some(&node) = nodes.get(next) {
        match node {
            Ast::Group(group) => nodes.push(&group.ast),
            Ast::Repetition(repetition) => nodes.push(&repetition.ast),
            Ast::Alternation(alternation) => nodes.extend(&alternation.asts),
            Ast::Concat(concat) => nodes.extend(&concat.asts),
            _ => {}
        }
        next += 1;
    }
    nodes
}

fn parts(text: &str) -> Vec<Part> {
    let Ok(ast) = Parser::new().parse(text) else { return Vec::new() };
    let (nodes, mut parts, mut flags) = (nodes(&ast), Vec::new(), Vec::new());
    let plain = |at: Range<usize>, is_whole| Part { inside: at.clone(), outside: at, is_whole };
    for node in &nodes {
        let members = match node {
            Ast::Flags(_) => {
                flags.push(span(node).start);
                continue;
            }
            Ast::Group(group) if group.flags().is_none_or(|it| it.items.is_empty()) => {
                parts.push(Part { inside: span(&group.ast), outside: span(node), is_whole: true });
                continue;
            }
            Ast::ClassBracketed(_) => std::slice::from_ref(*node),
            Ast::Alternation(alternation) => &alternation.asts[..],
            Ast::Concat(concat) => &concat.asts[..],
            _ => continue,
        };
        for (at, first) in members.iter().enumerate() {
            if !matches!(node, Ast::Concat(_)) && !matches!(first, Ast::Group(_)) {
                parts.push(plain(span(first), true));
            }
            let runs = members[at + 1..].iter().map(|last| span(first).start..span(last).end);
            let runs = runs.take_while(|run| run.len() <= LONGEST).filter(|it| *it != span(node));
            parts.extend(runs.map(|run| plain(run, false)));
        }
    }
    // Flags last to the end of their group, and a cut would end them early.
    parts.retain(|part| !flags.iter().any(|at| part.outside.contains(at)));
    parts
}

/// The part to name next: a whole one before a run, and of those the one that saves most in
/// `all` texts.
fn best_part(text: &str, all: &[String]) -> Option<String> {
    let parts =
        BTreeSet::from_iter(parts(text).into_iter().map(|it| (it.is_whole, &text[it.inside])));
    let long = Vec::from_iter(all.iter().filter(|it| width(it) > LONGEST));
    let count = |part| long.iter().map(|it| it.matches(part).count()).sum::<usize>();
    let fitting = parts.into_iter().filter(|it| (SHORTEST..=LONGEST).contains(&width(it.1)));
    let fitting = fitting.map(|(is_whole, part)| (is_whole, part, count(part), width(part)));
    let best =
        fitting.max_by_key(|&(is_whole, _, count, width)| (is_whole, count * (width - MENTION)));
    best.map(|it| it.1.to_owned())
}

fn replaced(text: &str, part: &str, mention: &str) -> String {
    let parts = if text.contains(part) { parts(text) } else { Vec::new() };
    let places = parts.into_iter().filter(|it| text[it.inside.clone()] == *part);
    let mut places = Vec::from_iter(places.map(|it| it.outside));
    places.sort_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
    let (mut out, mut done) = (String::new(), 0);
    for place in places {
        if place.start >= done {
            out.extend([&text[done..place.start], mention]);
            done = place.end;
        }
    }
    out + &text[done..]
}

/// The text with a choice of short classes for a long one.
fn with_class_split(text: &str) -> Option<String> {
    let ast = Parser::new().parse(text).ok()?;
    let classes = nodes(&ast).into_iter().filter(|it| matches!(it, Ast::ClassBracketed(_)));
    let place = classes.map(span).find(|it| width(&text[it.clone()]) > LONGEST)?;
    let mut pieces: Vec<ClassUnicode> = Vec::new();
    for &range in class::parse(&text[place.clone()])?.ranges() {
        let own = ClassUnicode::new([range]);
        let grown = pieces.last().map(|last| class::union([last, &own]));
        match grown.filter(|it| width(&class::listed(it)) < LONGEST).zip(pieces.last_mut()) {
            Some((grown, last)) => *last = grown,
            None => pieces.push(own),
        }
    }
    let pieces = Vec::from_iter(pieces.iter().map(|it| class::listed(it).replace('/', r"\/")));
    // A guard must stay a class, as a choice of classes does and a group does not.
    let choice = pieces.join("|");
    let choice = if place.len() == text.len() { choice } else { format!("({choice})") };
    Some([&text[..place.start], &choice, &text[place.end..]].concat())
}
