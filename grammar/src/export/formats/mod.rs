//! What the notations share: names, comments, precedence and the layout of a rule.

pub(super) mod antlr;
pub(super) mod bnf;
pub(super) mod lark;
pub(super) mod pest;

use std::collections::{HashMap, HashSet};

use super::productions::{Origin, Production, Productions};
use super::term::{ProductionId, Ranges, Term, class_of, ranges_of};
use crate::escape::escape_unprintable;
use crate::{Caveat, Grammar, Pattern, Role};

/// Choices longer than this get a line for each alternative.
pub(super) const WIDTH: usize = 90;
/// What the comment on the first line of each exported file says.
pub const HEADING: &str = "Exported by ostend.";

/// How tightly a term binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Choice,
    Sequence,
    Repeat,
    Atom,
}

/// The spelling of terms in one notation.
trait Syntax {
    /// What stands between the parts of a sequence.
    const THEN: &'static str = " ";
    const OR: &'static str = " | ";
    const OPEN: &'static str = "(";

    /// Any term but a choice, a repeat or a sequence with parts.
    fn leaf(&self, term: &Term) -> (Level, String);

    /// The term, in parentheses if it binds less tightly than `needed`.
    fn show(&self, term: &Term, needed: Level) -> String {
        let join = |parts: &[Term], between| {
            Vec::from_iter(parts.iter().map(|it| self.show(it, Level::Sequence))).join(between)
        };
        let (level, text) = match term {
            Term::Choice(alternatives) => (Level::Choice, join(alternatives, Self::OR)),
            Term::Sequence(parts) if !parts.is_empty() => {
                (Level::Sequence, join(parts, Self::THEN))
            }
            Term::Repeat(body, min, max) => {
                let body = self.show(body, Level::Atom);
                match (*min, *max) {
                    (0, Some(1)) => (Level::Repeat, body + "?"),
                    (0, None) => (Level::Repeat, body + "*"),
                    (1, None) => (Level::Repeat, body + "+"),
                    (min, None) => (Level::Repeat, format!("{body}{{{min},}}")),
                    (min, Some(max)) if min == max => (Level::Repeat, format!("{body}{{{min}}}")),
                    (min, Some(max)) => (Level::Repeat, format!("{body}{{{min},{max}}}")),
                }
            }
            leaf => self.leaf(leaf),
        };
        if level < needed { format!("{}{text})", Self::OPEN) } else { text }
    }

    /// The right-hand side of a rule.
    fn body(&self, term: &Term) -> String {
        match (self.show(term, Level::Choice), term) {
            (line, Term::Choice(alternatives)) if line.len() > WIDTH => {
                Vec::from_iter(alternatives.iter().map(|it| self.show(it, Level::Sequence)))
                    .join("\n    | ")
            }
            (line, _) => line,
        }
    }
}

/// A distinct name for each production. `style` puts a name in the notation's case, and a name
/// that `is_reserved` gets a prefix.
fn names(
    grammar: &Grammar,
    productions: &Productions,
    style: impl Fn(&Production, &str) -> String,
    is_reserved: impl Fn(&str) -> bool,
) -> Vec<String> {
    let (mut taken, mut numbers) = (HashSet::new(), HashMap::new());
    let name = |production: &Production| {
        let mut stem =
            stem(grammar, production.origin) + if production.is_piece { "_part" } else { "" };
        if is_reserved(&style(production, &stem)) {
            stem.insert_str(0, if stem.starts_with(char::is_uppercase) { "THE_" } else { "the_" });
        }
        let numbered = numbers.entry(stem.clone()).or_insert(2..).map(|n| format!("{stem}_{n}"));
        let mut candidates =
            [stem.clone()].into_iter().chain(numbered).map(|it| style(production, &it));
        candidates.find(|name| taken.insert(name.clone())).unwrap_or(stem)
    };
    productions.list.iter().map(name).collect()
}

fn stem(grammar: &Grammar, origin: Origin) -> String {
    let id = match origin {
        Origin::Root => return "start".to_owned(),
        Origin::Rule(rule) => return grammar.rules[rule.0].name.clone(),
        Origin::Gap => return "gap".to_owned(),
        Origin::Class => return "CHARS".to_owned(),
        Origin::Token(id) | Origin::Nest(id) => id,
    };
    let token = &grammar.tokens[id.0];
    let is_word = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match (&token.name, &token.pattern) {
        (Some(name), _) => name.clone(),
        _ if token.role == Role::Trivia => "TRIVIA".to_owned(),
        (_, Pattern::Literal { text, .. }) if is_word(text) => {
            format!("KW_{}", text.to_uppercase())
        }
        (_, Pattern::Literal { .. }) => "SYMBOL".to_owned(),
        _ => "TOKEN".to_owned(),
    }
}

/// Lays out an export: the grammar's comments and caveats, a preamble, and each of `order` under
/// the comments of its origin.
fn document(
    grammar: &Grammar,
    productions: &Productions,
    order: impl IntoIterator<Item = usize>,
    comment: impl Fn(&str) -> String,
    preamble: &str,
    mut rule: impl FnMut(ProductionId, &Production) -> String,
) -> String {
    let comments = |lines: &[String]| comment_lines(lines, &comment);
    let mut text = heading(grammar, &comment) + "\n" + preamble;
    let mut explained = HashSet::new();
    for id in order {
        let production = &productions.list[id];
        match production.origin {
            origin if !explained.insert(origin) => {}
            Origin::Rule(rule) => text += &comments(&grammar.rules[rule.0].comments),
            Origin::Token(token) => text += &comments(&grammar.tokens[token.0].comments),
            _ => {}
        }
        text += &(rule(ProductionId(id), production) + "\n");
    }
    text
}

/// The comments at the top of an export: the grammar's own, and its caveats.
pub(super) fn heading(grammar: &Grammar, comment: impl Fn(&str) -> String) -> String {
    let caveats = grammar.caveats.iter().map(Caveat::to_string);
    let lines = [HEADING.to_owned()].into_iter().chain(grammar.comments.clone()).chain(caveats);
    comment_lines(&Vec::from_iter(lines), comment)
}

pub(super) fn comment_lines(lines: &[String], comment: impl Fn(&str) -> String) -> String {
    lines.iter().map(|it| comment(&escape_unprintable(it)).trim_end().to_owned() + "\n").collect()
}

/// Gives large classes productions of their own, so that each is written once.
fn name_large_classes(mut productions: Productions) -> Productions {
    productions.rewrite(|productions, _, term| match &term {
        Term::Class(ranges) if ranges.len() > 16 => {
            Term::Call(productions.add(Origin::Class, false, term))
        }
        _ => term,
    });
    productions
}

/// Whether a class is shorter to write as a complement, and the ranges to write.
fn shorter_side(ranges: &[(char, char)]) -> (bool, Ranges) {
    let mut others = class_of(ranges);
    others.negate();
    // The complement of ranges that meet at the surrogates would hold their ends.
    others.difference(&class_of(ranges));
    let others = ranges_of(&others);
    let reaches_top = ranges.last().is_some_and(|range| range.1 == char::MAX);
    if reaches_top && !others.is_empty() { (true, others) } else { (false, ranges.to_vec()) }
}

/// The inside of `[...]`.
fn bracketed(ranges: &[(char, char)], escape: impl Fn(char) -> String) -> String {
    let range = |&(first, last): &(char, char)| match u32::from(last) - u32::from(first) {
        0 => escape(first),
        1 => escape(first) + &escape(last),
        _ => format!("{}-{}", escape(first), escape(last)),
    };
    ranges.iter().map(range).collect()
}

/// The escapes that all notations with backslashes share, or else the character if it is plain
/// ASCII. Those in `special` get a backslash.
fn common_escape(c: char, special: &str) -> Option<String> {
    match c {
        '\n' => Some("\\n".to_owned()),
        '\r' => Some("\\r".to_owned()),
        '\t' => Some("\\t".to_owned()),
        _ if c == '\\' || special.contains(c) => Some(format!("\\{c}")),
        ' '..='~' => Some(c.into()),
        _ => None,
    }
}

/// `\x7F`, `\u20AC` or `\U0001F600`.
fn c_escape(c: char) -> String {
    match u32::from(c) {
        code @ ..0x100 => format!("\\x{code:02X}"),
        code @ ..0x1_0000 => format!("\\u{code:04X}"),
        code => format!("\\U{code:08X}"),
    }
}
