//! Labels the parts of rules by the word or the mark before them: `"while" condition:expr`.

use ostend_grammar::{Count, Expr, Grammar};

use super::expr::is_symbol;
use super::term::Term;
use super::vocabulary::Vocabulary;

/// Each label, and what announces it.
const ROLES: &[(&str, &str)] = &[
    ("condition", "if elif elsif elseif unless while until when where"),
    ("otherwise", "else"),
    ("value", "= := += -="),
    ("alias", "as"),
    ("source", "in"),
];

/// Labels each part that one of the [`ROLES`] announces.
pub fn add(grammar: &mut Grammar, vocabulary: &Vocabulary) {
    let names = Vec::from_iter(grammar.rules.iter().map(|rule| rule.name.clone()));
    for rule in &mut grammar.rules {
        let mut labeller = Labeller { vocabulary, names: &names, taken: Vec::new() };
        for expr in rule.body.preorder() {
            match expr {
                Expr::Labelled(label, _) => labeller.taken.push(label.clone()),
                // Its accessor has this name.
                Expr::Rule(callee) => labeller.taken.push(names[callee.0].clone()),
                _ => {}
            }
        }
        // Each way of a whole rule has a view of its own.
        let ways = match &mut rule.body {
            Expr::Choice(ways) => ways.as_mut_slice(),
            body => std::slice::from_mut(body),
        };
        ways.iter_mut().for_each(|way| labeller.clone().label(way));
    }
}

#[derive(Clone)]
struct Labeller<'a> {
    vocabulary: &'a Vocabulary,
    names: &'a [String],
    taken: Vec<String>,
}

impl Labeller<'_> {
    /// Labels what stands at most once, so that each accessor gives one node.
    fn label(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Sequence(parts) => {
                for at in 0..parts.len() {
                    match self.role(parts, at) {
                        Some(role) => {
                            self.taken.push(role.to_owned());
                            parts[at] =
                                Expr::Labelled(role.to_owned(), Box::new(parts[at].clone()));
                        }
                        None => self.label(&mut parts[at]),
                    }
                }
            }
            Expr::Choice(ways) => ways.iter_mut().for_each(|way| self.label(way)),
            Expr::Repeat { body, count: Count::Optional, .. } => self.label(body),
            _ => {}
        }
    }

    fn role(&self, parts: &[Expr], at: usize) -> Option<&'static str> {
        let mut before = parts[..at].iter().rev().map(|it| self.text(it));
        let announcer = before.find(|it| *it != Some("("))??;
        let &(role, _) = ROLES.iter().find(|it| it.1.split(' ').any(|word| word == announcer))?;
        let is_thing = match &parts[at] {
            Expr::Choice(ways) => ways.iter().all(is_symbol) && self.text(&parts[at]).is_none(),
            // A list is named well enough.
            Expr::Rule(rule) => !self.names[rule.0].ends_with("list"),
            other => role == "alias" && is_symbol(other) && self.text(other).is_none(),
        };
        let starts_list = parts.get(at + 1).is_some_and(|next| self.text(next) == Some(","));
        // Anywhere but in a loop's head, `in` is an operator.
        let is_apt = role != "source" || self.text(&parts[0]) == Some("for");
        (is_thing && is_apt && !starts_list && !self.taken.iter().any(|it| it == role))
            .then_some(role)
    }

    /// The text of a keyword or a mark, or of the first in a choice of such.
    fn text(&self, expr: &Expr) -> Option<&str> {
        match expr {
            &Expr::Token(token) => self.vocabulary.text(&Term::Token(token)),
            Expr::Choice(ways) => ways.iter().map(|it| self.text(it)).reduce(|a, b| b.and(a))?,
            _ => None,
        }
    }
}
