//! Lays out the track of one rule.

use railroad::{
    Choice, Comment, Empty, LabeledBox, Link, Node, NonTerminal, Optional, Repeat, Sequence,
    SimpleEnd, SimpleStart, Stack, Terminal,
};

use super::measured::Measured;
use crate::escape::escape_unprintable;
use crate::notation::fixity_word;
use crate::{Count, Expr, Fixity, Grammar, Operators, Pattern, Restriction, RuleId, TokenId};

pub(super) type Drawing = Box<dyn Node>;

/// A sequence wider than this many pixels goes on in the next row.
const WIDTH: i64 = 760;

/// A drawing between a start and an end.
pub(super) fn track(inner: Drawing) -> Drawing {
    let parts: Vec<Drawing> = vec![Box::new(SimpleStart), inner, Box::new(SimpleEnd)];
    Box::new(Sequence::new(parts))
}

pub(super) fn draw(grammar: &Grammar, expr: &Expr) -> Drawing {
    Box::new(Measured::new(shape(grammar, expr)))
}

fn shape(grammar: &Grammar, expr: &Expr) -> Drawing {
    match expr {
        Expr::Token(token) => draw_token(grammar, *token),
        Expr::Rule(rule) => {
            let name = &grammar.rules[rule.0].name;
            Box::new(Link::new(NonTerminal::new(name.clone()), format!("#{name}")))
        }
        Expr::Echo(label) => pattern(format!("same as {label}")),
        Expr::Labelled(label, body) => labelled(draw(grammar, body), label),
        Expr::Ahead(body) => labelled(draw(grammar, body), "look ahead, without reading"),
        Expr::Sequence(parts) => draw_sequence(grammar, parts),
        Expr::Choice(all) => {
            Box::new(Choice::new(all.iter().map(|it| draw(grammar, it)).collect()))
        }
        Expr::Repeat { body, count, greedy } => {
            let body = draw(grammar, body);
            let repeat: Drawing = match count {
                Count::Optional => Box::new(Optional::new(body)),
                Count::Any => Box::new(Optional::new(Repeat::new(body, Empty))),
                Count::AtLeastOne => Box::new(Repeat::new(body, Empty)),
            };
            if *greedy { labelled(repeat, "greedy") } else { repeat }
        }
        Expr::List { parts, trailing } => {
            let [item, separator] = &**parts;
            let (item, link) = (|| draw(grammar, item), || draw(grammar, separator));
            let back =
                if has_order(separator) { labelled(link(), "read left to right") } else { link() };
            let mut parts: Vec<Drawing> = vec![Box::new(Repeat::new(item(), back))];
            if *trailing {
                parts.push(Box::new(Optional::new(link())));
            }
            Box::new(Sequence::new(parts))
        }
        Expr::Operators(table) => draw_operators(grammar, table),
    }
}

/// One loop through the operand, with a numbered box for each level. Level 1 is the loosest.
fn draw_operators(grammar: &Grammar, table: &Operators) -> Drawing {
    let levels = |wanted: fn(Fixity) -> bool| -> Option<Drawing> {
        let levels = table.levels().zip(1..).filter(|(level, _)| wanted(level.0));
        let boxes = Vec::from_iter(levels.map(|((fixity, operators), number)| {
            let word = match fixity {
                Fixity::NonAssociative => "does not chain",
                _ => fixity_word(fixity),
            };
            labelled(draw(grammar, &Expr::Choice(operators.to_vec())), &format!("{number}: {word}"))
        }));
        (!boxes.is_empty()).then(|| Box::new(Choice::new(boxes)) as Drawing)
    };
    let any_number = |it| Box::new(Optional::new(Repeat::new(it, Empty))) as Drawing;
    let parts = [
        levels(|it| it == Fixity::Prefix).map(any_number),
        Some(draw(grammar, table.operand())),
        levels(|it| it == Fixity::Postfix).map(any_number),
    ];
    let mut whole: Drawing = Box::new(Sequence::new(parts.into_iter().flatten().collect()));
    if let Some(infix) = levels(Fixity::is_infix) {
        whole = Box::new(Repeat::new(whole, infix));
    }
    let greedy = if table.greedy { "greedy " } else { "" };
    let binds = if table.assumed { "is assumed to bind" } else { "binds" };
    labelled(whole, &format!("{greedy}operators; a higher level {binds} more tightly"))
}

/// `only x in a b not across c`, with a box for each token and rule.
pub(super) fn draw_restriction(grammar: &Grammar, restriction: &Restriction) -> Drawing {
    let Restriction { subject, inside, not_across } = restriction;
    let mut parts = vec![draw(grammar, subject)];
    for (words, rules) in [("only in", inside), ("not across", not_across)] {
        if !rules.is_empty() {
            parts.push(Box::new(Comment::new(words.to_owned())));
            parts.push(draw_rules(grammar, rules));
        }
    }
    Box::new(Sequence::new(parts))
}

/// Any one of these rules.
pub(super) fn draw_rules(grammar: &Grammar, rules: &[RuleId]) -> Drawing {
    draw(grammar, &Expr::Choice(rules.iter().copied().map(Expr::Rule).collect()))
}

fn draw_token(grammar: &Grammar, id: TokenId) -> Drawing {
    let token = &grammar.tokens[id.0];
    match (&token.name, &token.pattern) {
        (Some(name), _) => Box::new(Link::new(pattern(name.clone()), format!("#{name}"))),
        (None, Pattern::Literal { text, any_case: false }) if !text.contains([' ', '\\']) => {
            Box::new(Terminal::new(escape_unprintable(text)))
        }
        (None, spelled) => pattern(spelled.to_string()),
    }
}

/// A token whose label describes its text, and is not that text.
pub(super) fn pattern(label: String) -> Drawing {
    let mut terminal = Terminal::new(label);
    terminal.attr("data-kind".to_owned()).insert_entry("pattern".to_owned());
    Box::new(terminal)
}

fn labelled(inner: Drawing, label: &str) -> Drawing {
    Box::new(LabeledBox::new(inner, Comment::new(label.to_owned())))
}

fn draw_sequence(grammar: &Grammar, mut parts: &[Expr]) -> Drawing {
    let mut rows: Vec<Sequence<Drawing>> = Vec::new();
    let mut width = 0;
    while let [first, rest @ ..] = parts {
        let mut drawing = draw(grammar, first);
        parts = rest;
        if let Some(separator) = rest.first().and_then(|next| separator(first, next)) {
            drawing = Box::new(Repeat::new(drawing, draw(grammar, separator)));
            parts = &rest[1..];
        }
        width += drawing.width();
        match rows.last_mut() {
            Some(row) if width <= WIDTH => _ = row.push(drawing),
            _ => {
                width = drawing.width();
                rows.push(Sequence::new(vec![drawing]));
            }
        }
    }
    match <[_; 1]>::try_from(rows) {
        Ok([row]) => Box::new(row),
        Err(rows) if rows.is_empty() => Box::new(Empty),
        Err(rows) => Box::new(Stack::new(rows)),
    }
}

/// The separator, if `item` and `next` are `item (separator item)*`, which is drawn as one loop.
/// It lies on the way back, so it must read the same in both directions.
fn separator<'e>(item: &Expr, next: &'e Expr) -> Option<&'e Expr> {
    let Expr::Repeat { body, count: Count::Any, greedy: false } = next else { return None };
    let Expr::Sequence(round) = &**body else { return None };
    let [separator, again] = &round[..] else { return None };
    (again == item && !has_order(separator)).then_some(separator)
}

/// Whether an expression reads differently from right to left.
fn has_order(expr: &Expr) -> bool {
    expr.preorder().any(|part| matches!(part, Expr::Sequence(_) | Expr::List { .. }))
}
