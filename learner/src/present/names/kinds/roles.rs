//! What a rule is, judged by where it stands. More examples add to a body, but leave it its places.

use ostend_grammar::RuleId;

use super::{Kinds, bare, is_loop, is_vague, noun};
use crate::present::look::Class;
use crate::present::rules::Rules;
use crate::present::term::Term;
use crate::present::vocabulary::Vocabulary;

/// What announces an expression, with a bracket between them or not, and what announces a type.
const BEFORE_EXPRESSIONS: [&str; 5] = ["if", "while", "return", "throw", "assert"];
const BEFORE_TYPES: [&str; 4] = [":", "instanceof", "extends", "implements"];

/// In the order in which they win.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Expression,
    Modifier,
    Type,
}

/// The role of each rule that has one.
pub fn of(rules: &Rules, vocabulary: &Vocabulary) -> Vec<Option<Role>> {
    let (mut roles, mut before_names) = (vec![None; rules.bodies.len()], Vec::new());
    let mut give = |rule: RuleId, role| {
        roles[rule.0] = roles[rule.0].into_iter().chain([role]).min();
    };
    let called = |term: &Term| if let Term::Rule(rule) = bare(term) { Some(*rule) } else { None };
    let is_among = |term: &Term, texts: &[&str]| {
        term.alternatives()
            .iter()
            .any(|it| vocabulary.text(it).is_some_and(|it| texts.contains(&it)))
    };
    for parts in rules.bodies.iter().flat_map(Term::preorder).map(Term::parts) {
        for (at, rule) in parts.iter().enumerate().filter_map(|(at, it)| Some((at, called(it)?))) {
            let (body, next) = (&rules.bodies[rule.0], parts.get(at + 1));
            let before = parts[..at].iter().rfind(|it| vocabulary.mark(it) != Some("("));
            let keywords = body.alternatives().iter().filter(|it| vocabulary.keyword(it).is_some());
            let start = body.parts().iter().find(|it| !it.is_nullable()).unwrap_or(body);
            if before.is_some_and(|it| is_among(it, &BEFORE_EXPRESSIONS))
                && vocabulary.nesting(start) == 0
            {
                give(rule, Role::Expression);
            } else if before.is_some_and(|it| is_among(it, &BEFORE_TYPES)) {
                give(rule, Role::Type);
            } else if is_loop(&parts[at])
                && next.is_some_and(|it| vocabulary.mark(it).is_none())
                && keywords.count() * 2 > body.alternatives().len().max(3)
            {
                give(rule, Role::Modifier);
            } else if !parts[at].is_nullable()
                && next.is_some_and(|it| vocabulary.class(it) == Some(Class::Name))
            {
                // Once may be chance.
                if before_names.contains(&rule) {
                    give(rule, Role::Type);
                }
                before_names.push(rule);
            }
        }
    }
    roles
}

impl Kinds<'_> {
    /// The kind of a rule in its role, unless its `shape` says more.
    pub(super) fn in_role(&self, rule: RuleId, shape: String) -> String {
        let body = &self.rules.bodies[rule.0];
        let is_weak = is_vague(noun(&shape)) && !noun(&shape).ends_with('s');
        let required = body.parts().iter().filter(|it| !it.is_nullable()).count();
        // In `x: type = 1`, what follows the colon is more than a type.
        let is_more =
            matches!(body.parts(), [Term::Rule(first), _, ..] if self.kinds[first.0] == "type");
        let kind = match self.roles[rule.0] {
            _ if rule.0 == 0 => return shape,
            Some(Role::Expression)
                if self.recursive[rule.0]
                    && (is_weak || ["call", "unary_expr"].contains(&shape.as_str())) =>
            {
                if self.rules.tables.is_empty() { "expr" } else { "expression" }
            }
            Some(Role::Modifier) => "modifier",
            Some(Role::Type) if is_weak && required == 1 => {
                if is_more {
                    "full_type"
                } else {
                    "type"
                }
            }
            _ => return shape,
        };
        kind.into()
    }

    /// Whether a rule lies within an expression or a type, with no braces or loop to hold
    /// statements.
    pub(super) fn is_in_phrase(&self, rule: RuleId) -> bool {
        let mut inner = rule;
        for outer in self.ancestors(rule) {
            let holds = |it: &Term| {
                self.vocabulary.mark(it) == Some("{")
                    || is_loop(it) && it.rules().any(|it| it == inner)
            };
            if self.rules.bodies[outer.0].preorder().any(holds) {
                return false;
            } else if self.roles[outer.0].is_some()
                && ["expr", "type"].contains(&self.kinds[outer.0].as_str())
            {
                return true;
            }
            inner = outer;
        }
        false
    }
}
