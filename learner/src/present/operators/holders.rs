//! Which rules are parts of an expression, and which are things that it only uses.

use std::collections::BTreeSet;

use ostend_grammar::RuleId;

use super::{Finder, convention};
use crate::present::look::Class;
use crate::present::term::Term;

impl Finder<'_> {
    /// Whether a rule is a thing of its own, which an expression only uses.
    pub(super) fn is_construct(&self, rule: RuleId) -> bool {
        let (rules, vocabulary) = (&self.found.rules, self.vocabulary);
        let (body, first) = (&rules.bodies[rule.0], rules.bodies[rule.0].parts().first());
        let is_led = first.is_some_and(|first| {
            vocabulary.nesting(first) > 0
                && body.parts().last().is_some_and(|it| vocabulary.nesting(it) < 0)
                || vocabulary.keyword(first).is_some()
                    && !first.alternatives().iter().any(|it| self.is_operator(it))
        });
        rules.is_pinned(rule) || is_led
    }

    fn is_operator(&self, term: &Term) -> bool {
        self.vocabulary.class(term) == Some(Class::Operator)
            || self.vocabulary.text(term).is_some_and(convention::is_known)
    }

    /// The rules that have an operator outside of brackets, themselves or through others of them.
    pub(super) fn holders(&self) -> BTreeSet<RuleId> {
        let (rules, mut holders) = (&self.found.rules, BTreeSet::new());
        let mut others = self.reachable();
        others.retain(|&it| !self.is_construct(it));
        let mut known = None;
        while known.replace(holders.len()) != Some(holders.len()) {
            others.retain(|&it| !(self.holds(&rules.bodies[it.0], &holders) && holders.insert(it)));
        }
        holders
    }

    fn holds(&self, term: &Term, holders: &BTreeSet<RuleId>) -> bool {
        let mut brackets = 0;
        match term {
            Term::Token(_) => self.is_operator(term),
            Term::Rule(rule) => holders.contains(rule),
            Term::Sequence(parts) => parts.iter().any(|part| {
                brackets += self.vocabulary.nesting(part);
                brackets <= 0 && self.holds(part, holders)
            }),
            _ => term.children().iter().any(|it| self.holds(it, holders)),
        }
    }
}
