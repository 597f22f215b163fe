//! Makes an `operators` rule, with the same language, of each rule that is an expression.
//!
//! | step | what it does |
//! | --- | --- |
//! | `holders`, `flatten` | make one automaton of a rule and of those that hold its operators |
//! | `shape`, `prove` | guess its operand and its operators, and prove the guess |
//! | `convention` | orders the operators as people would expect, where the language leaves a choice |
//! | `absorb` | calls the rule wherever another has a copy of it |

mod absorb;
pub mod convention;
mod flatten;
mod holders;
mod prove;
mod shape;

use std::collections::BTreeSet;

use ostend_grammar::{Grammar, RuleId, TokenSet};

use self::flatten::{Flat, leaf};
use self::prove::Proved;
use super::polish;
use super::rules::Rules;
use super::term::Term;
use super::vocabulary::Vocabulary;
use crate::determinise::automata;
use crate::network::graph;

/// Nobody will read a grammar that weighs more than this, so it is left as it is.
const LARGEST_GRAMMAR: usize = 4_000;
/// How many of the rules that tables add are tried as tables themselves.
const MOST_NEW_RULES: usize = 64;

/// Rules, and the tokens that a parser must now look past.
#[derive(Clone)]
pub struct Found {
    pub rules: Rules,
    pub lookahead: TokenSet,
}

/// The grammar of the rules with their expressions as tables, if they have any.
///
/// On the `greedy` tokens, their language rests on a repeat that wins over what follows it. No
/// change is kept for which `write` finds no deterministic grammar.
pub fn find(
    rules: &Rules,
    vocabulary: &Vocabulary,
    greedy: &TokenSet,
    write: impl Fn(&Found) -> Option<Grammar>,
) -> Option<Grammar> {
    (rules.weight() < LARGEST_GRAMMAR).then_some(())?;
    let found = Found { rules: rules.clone(), lookahead: TokenSet::new() };
    let (first, expressions) = (rules.first_tokens(), BTreeSet::new());
    let mut finder = Finder { found, first, expressions, vocabulary, greedy, write: &write };
    let holders = finder.holders();
    let is_expression = |&rule: &RuleId| {
        let flat = finder.flatten(rule, &holders);
        flat.is_some_and(|flat| finder.prove(rule, &flat.automaton).is_some())
    };
    finder.expressions = holders.iter().copied().filter(is_expression).collect();
    // The operand of one table can be another, so new rules get their turn too.
    for rule in (0..rules.bodies.len() + MOST_NEW_RULES).map(RuleId) {
        let may_be_table =
            rule.0 >= rules.bodies.len() || holders.contains(&rule) || rules.is_pinned(rule);
        if may_be_table
            && rule.0 < finder.found.rules.bodies.len()
            && finder.reachable().contains(&rule)
        {
            finder.convert(rule);
        }
    }
    let mut found = finder.found;
    found.rules.sort();
    found.rules.tables.first()?;
    let rules = polish::polish(found.rules.clone(), vocabulary);
    write(&Found { rules, ..found.clone() }).or_else(|| write(&found))
}

struct Finder<'a> {
    found: Found,
    /// The tokens that can start each rule.
    first: Vec<TokenSet>,
    /// The rules that could each be a table.
    expressions: BTreeSet<RuleId>,
    vocabulary: &'a Vocabulary,
    greedy: &'a TokenSet,
    write: &'a dyn Fn(&Found) -> Option<Grammar>,
}

impl Finder<'_> {
    /// The rules that are in use, callees first.
    fn reachable(&self) -> Vec<RuleId> {
        graph::postorder(&self.found.rules.graph(), [0]).into_iter().map(RuleId).collect()
    }

    fn set(&mut self, found: Found) {
        (self.first, self.found) = (found.rules.first_tokens(), found);
    }

    fn convert(&mut self, rule: RuleId) -> Option<()> {
        let (mut opens, before) = (self.holders(), self.found.clone());
        let whole = self.flatten(rule, &opens)?;
        let mut inner = &whole.opened & &self.expressions;
        inner.remove(&rule);
        let shared = &inner & &self.called_outside(&(&whole.opened | &[rule].into()));
        let is_table = self.convert_flat(rule, &whole, &opens, !inner.is_empty()).is_some();
        // An expression within this one stays a rule if it is needed elsewhere too.
        if !shared.is_empty()
            && (!is_table || self.reachable().iter().any(|it| shared.contains(it)))
        {
            self.set(before);
            opens = &opens - &shared;
            return self.convert_flat(rule, &self.flatten(rule, &opens)?, &opens, true);
        }
        (!is_table && inner.is_empty()).then(|| self.convert_ending(rule, &whole, &opens))?
    }

    fn convert_flat(
        &mut self,
        rule: RuleId,
        flat: &Flat,
        opens: &BTreeSet<RuleId>,
        has_inner: bool,
    ) -> Option<()> {
        let proved = self.prove(rule, &flat.automaton)?;
        let separates = proved.infixes.iter().any(|&it| convention::is_separator(self.text(it)));
        // That is a list of expressions.
        (!(separates && has_inner)).then(|| self.adopt(proved, &flat.opened, opens))
    }

    /// Gives a rule of its own to an expression that is only the end of one, as `sum` is in
    /// `NAME "=" expr | sum`.
    fn convert_ending(
        &mut self,
        rule: RuleId,
        flat: &Flat,
        opens: &BTreeSet<RuleId>,
    ) -> Option<()> {
        let states = &flat.automaton.states;
        let edges = states.iter().filter(|it| it.accepting).flat_map(|it| &it.edges);
        let entries = edges.filter(|edge| convention::is_known(self.text(*edge.0))).map(|it| *it.1);
        let endings = BTreeSet::from_iter(entries).into_iter().filter_map(|entry| {
            let ending = automata::explore(entry, states.len(), |id| {
                Some((states[id.0].accepting, states[id.0].edges.clone()))
            })?;
            Some((self.prove(rule, &ending)?, ending))
        });
        let (_, ending) = endings.max_by_key(|it| it.0.infixes.len())?;

        let (before, mut found) = (self.found.clone(), self.found.clone());
        let own = found.rules.add(Term::EMPTY);
        flatten::write(&ending, own, &mut found.rules);
        let helpers = BTreeSet::from_iter((own.0..found.rules.bodies.len()).map(RuleId));
        self.set(found);
        if let Some(mut proved) = self.prove(rule, &ending) {
            proved.table.rule = own;
            self.adopt(proved, &helpers, &(opens | &helpers));
        }
        if self.found.rules.table(own).is_none() || !self.reachable().contains(&own) {
            self.set(before);
        }
        Some(())
    }

    /// Makes the table its rule's body, and calls that in all rules but its `parts`.
    fn adopt(&mut self, proved: Proved, parts: &BTreeSet<RuleId>, opens: &BTreeSet<RuleId>) {
        let (Proved { rules, table, infixes, mut lookahead }, before) =
            (proved, self.found.clone());
        lookahead.union_with(&before.lookahead);
        self.set(Found { rules, lookahead });
        let mut opens = opens.clone();
        for user in self.reachable().into_iter().filter(|it| !parts.contains(it)) {
            let known = self.found.rules.bodies.len();
            self.absorb(user, table.rule, &infixes, &opens);
            opens.extend((known..self.found.rules.bodies.len()).map(RuleId));
        }
        let mut found = self.found.clone();
        found.rules.add_table(table);
        self.set(if self.fits(&found) { found } else { before });
    }

    fn fits(&self, found: &Found) -> bool {
        let mut found = found.clone();
        found.rules.sort();
        (self.write)(&found).is_some()
    }

    /// The automaton of a rule, if it means the same to a parser.
    fn flatten(&self, rule: RuleId, opens: &BTreeSet<RuleId>) -> Option<Flat> {
        let rules = &self.found.rules;
        // A call of a pinned rule means more than its body, even within that body.
        let root = if rules.is_pinned(rule) { &rules.bodies[rule.0] } else { &Term::Rule(rule) };
        let is_open = |it, is_bracketed: bool| {
            !is_bracketed && (it == rule || opens.contains(&it)) && !rules.is_pinned(it)
        };
        let flat = Flat::new(root, rules, self.vocabulary, &is_open)?;
        let needs_greed = flat.forks_on(self.greedy, |it| leaf(it).first_tokens(&self.first));
        (!needs_greed && rules.table(rule).is_none()).then_some(flat)
    }

    /// The rules that some rule but these calls.
    fn called_outside(&self, inside: &BTreeSet<RuleId>) -> BTreeSet<RuleId> {
        let outside = self.reachable().into_iter().filter(|it| !inside.contains(it));
        outside.flat_map(|it| self.found.rules.bodies[it.0].rules()).collect()
    }
}
