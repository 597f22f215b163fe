//! Makes a table of a guessed shape, and proves it by comparing minimal automata.

use std::collections::BTreeMap;

use ostend_grammar::{Expr, Fixity, RuleId, TokenSet};

use super::Finder;
use super::convention::{self, Place};
use super::flatten::{self, Flat, leaf};
use super::shape::{Operator, Shape};
use crate::determinise::automata;
use crate::hypothesis::{Nonterminal, Symbol};
use crate::network::graph;
use crate::present::rules::{Rules, Table};
use crate::present::term::{Factoring, Term};

/// A table that is proved to match what an automaton does.
pub struct Proved {
    /// The rules, with those of the table added.
    pub rules: Rules,
    pub table: Table,
    pub infixes: Vec<Symbol>,
    /// The blanks that several operators start with.
    pub lookahead: TokenSet,
}

impl Finder<'_> {
    /// A table for `rule` with just the phrases of an automaton, if that looks like an expression.
    pub(super) fn prove(&self, rule: RuleId, automaton: &Nonterminal) -> Option<Proved> {
        let known = self.found.rules.bodies.len();
        Shape::guesses(automaton).find_map(|mut shape| {
            let infixes = Vec::from_iter(shape.infixes());
            let blanks = infixes.iter().filter(|&&it| self.text(it).is_empty());
            let lookahead = TokenSet::from_iter(blanks.filter_map(|&it| automata::token(it)));
            shape.operators =
                shape.operators.into_iter().flat_map(|it| self.past_blank(it)).collect();
            (self.is_expression(rule, &shape) && !lookahead.intersects(self.greedy))
                .then_some(())?;
            let mut rules = self.found.rules.clone();
            let mut symbol = |phrases: &Nonterminal| {
                let own = rules.add(Term::EMPTY);
                flatten::write(phrases, own, &mut rules);
                Some(&rules.bodies[own.0])
                    .filter(|it| it.is_leaf())
                    .cloned()
                    .unwrap_or(Term::Rule(own))
            };
            let operand = symbol(&shape.operand);
            let operators = shape
                .operators
                .iter()
                .map(|it| (symbol(&it.phrases), it.place, self.text(it.first), it.is_long()));
            let mut table =
                Table { rule, operand, levels: convention::levels(operators.collect()) };
            let spelled = term(&table.expr().spelled_out()?)?;
            let flat = Flat::new(&spelled, &rules, self.vocabulary, &|it, _| it.0 >= known)?;
            (flat.automaton == *automaton).then(|| {
                spread_suffixes(&mut table, &mut rules);
                Proved { rules, table, infixes, lookahead }
            })
        })
    }

    /// Cuts an infix operator that starts with a blank into one for each usual level: `" " ("+" | "*")`
    /// is `" " "+"` and `" " "*"`. Each is then known by its mark.
    fn past_blank(&self, operator: Operator) -> Vec<Operator> {
        let (states, place) = (&operator.phrases.states, operator.place);
        let second =
            states.get(1).filter(|it| !it.accepting && self.text(operator.first).is_empty());
        let Some(second) = second.filter(|_| matches!(place, Place::Infix(_))) else {
            return vec![operator];
        };
        let mut levels = BTreeMap::<_, Vec<Symbol>>::new();
        for &mark in second.edges.keys() {
            levels
                .entry(convention::rank(self.text(mark), &[]).map(|it| it.0))
                .or_default()
                .push(mark);
        }
        let level = |marks: Vec<Symbol>| {
            let mut states = states.clone();
            states[1].edges.retain(|on, _| marks.contains(on));
            Operator { first: marks[0], place, phrases: automata::minimal(&states) }
        };
        levels.into_values().map(level).collect()
    }

    /// Whether the operators are more than the marks of a path, a version or a selector.
    fn is_expression(&self, rule: RuleId, shape: &Shape) -> bool {
        let texts = Vec::from_iter(shape.infixes().map(|it| self.text(it)));
        let chains = shape.operators.iter().any(|it| {
            matches!(it.place, Place::Infix(band) if band % 2 == 0)
                && convention::is_known(self.text(it.first))
        });
        // In `not a < b`, where `a < not b` is an error, `< b` is no suffix of `a`.
        let is_infix = |it: &Operator| {
            let text = self.text(it.first);
            it.place == Place::Postfix && it.is_long() && convention::is_known(text) && text != "->"
        };
        if shape.operators.iter().any(is_infix) {
            return false;
        }
        let is_list =
            shape.has_juxtaposition() || texts.iter().any(|it| convention::is_separator(it));
        let nests = || graph::on_cycle(&self.found.rules.graph())[rule.0];
        chains && !texts.contains(&"") && (convention::are_telling(&texts) || !is_list && nests())
    }

    /// The mark or the keyword that a symbol starts with. It is empty for white space.
    pub(super) fn text(&self, symbol: Symbol) -> &str {
        let (rules, start) = (&self.found.rules, leaf(symbol));
        let firsts = std::iter::successors(Some(&start), |term| match term {
            Term::Rule(rule) => Some(&rules.bodies[rule.0]),
            other => other.children().first(),
        });
        let first = firsts.take(Rules::DEEPEST).last().unwrap_or(&start);
        self.vocabulary.text(first).unwrap_or(convention::UNKNOWN)
    }
}

/// Makes an operator of each way of a postfix operator that is a choice, such as a call or an index.
fn spread_suffixes(table: &mut Table, rules: &mut Rules) {
    for (_, operators) in table.levels.iter_mut().filter(|level| level.0 == Fixity::Postfix) {
        for operator in std::mem::take(operators) {
            let ways = match operator {
                Term::Rule(rule) if !rules.is_pinned(rule) => &rules.bodies[rule.0],
                _ => &operator,
            };
            let ways = if matches!(ways, Term::Choice(_)) {
                ways.alternatives()
            } else {
                std::slice::from_ref(&operator)
            };
            let ways = Vec::from(ways).into_iter();
            operators.extend(ways.map(|way| if way.is_leaf() { way } else { rules.lift(way) }));
        }
    }
}

/// The term of an expression that has no labels and no marks.
fn term(expr: &Expr) -> Option<Term> {
    let parts = expr.children().iter().map(term).collect::<Option<Vec<_>>>()?;
    match *expr {
        Expr::Token(token) => Some(Term::Token(token)),
        Expr::Rule(rule) => Some(Term::Rule(rule)),
        Expr::Sequence(_) => Some(Term::sequence(parts)),
        Expr::Choice(_) => Some(Term::choice(parts, Factoring::Gentle)),
        Expr::Repeat { count, .. } => Some(Term::sequence(parts).repeated(count)),
        _ => None,
    }
}
