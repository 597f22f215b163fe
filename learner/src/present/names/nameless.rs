//! Spells out the rules for which there is no telling name: they are no things of their own.

use std::collections::BTreeSet;

use ostend_grammar::{Count, RuleId};

use super::kinds::{Kinds, noun};
use crate::network::graph;
use crate::present::rules::Rules;
use crate::present::term::Term;
use crate::present::vocabulary::Vocabulary;

/// A rule grows to at most this many things by taking in another.
const LARGEST_RULE: usize = 15;
/// A choice is spelled out in others only if all its copies have at most this many alternatives.
const MOST_COPIED: usize = 16;
/// The kinds that say only that a rule is some statement, or some part.
const STATEMENTS: [&str; 4] = ["stmt", "definition", "declaration", "item"];
const PARTS: [&str; 5] = ["part", "tail", "item", "term", "entry"];

/// Spells out each choice of statements that is only ever a part of larger choices.
pub fn spell_out_choices(rules: &mut Rules, vocabulary: &Vocabulary) {
    spell_out(rules, vocabulary, |rules, rule, kind, users| {
        let (Term::Choice(list), this) = (&rules.bodies[rule.0], Term::Rule(rule)) else {
            return false;
        };
        let terms = users.iter().flat_map(|&user| rules.bodies[user].preorder());
        let mut holders = terms.filter(|it| it.children().contains(&this));
        STATEMENTS.contains(&noun(kind))
            && list.iter().all(Term::is_leaf)
            && list.len() * users.len() <= MOST_COPIED
            && (list.len() == 2
                && users.len() > 2
                && list.iter().any(|it| vocabulary.mark(it).is_some())
                || holders.all(|it| matches!(it, Term::Choice(_))))
    });
}

/// Spells out each rule that is merely some part of another.
pub fn spell_out_parts(rules: &mut Rules, vocabulary: &Vocabulary) {
    spell_out(rules, vocabulary, |rules, rule, kind, users| {
        let (body, this) = (&rules.bodies[rule.0], Term::Rule(rule));
        let fits = |&user: &usize| {
            let outer = &rules.bodies[user];
            // An alternative of a whole rule, or an item of a list, is a node that code will want.
            let is_item = |it: &Term| matches!(it, Term::Repeat(round, Count::Any | Count::AtLeastOne) if round.parts().contains(&this));
            vocabulary.extent(outer) + vocabulary.extent(body) <= LARGEST_RULE
                && !outer.alternatives().contains(&this)
                && (vocabulary.starts_with_separator(body) || !outer.preorder().any(is_item))
        };
        let is_short = body.size() <= 2 && body.is_nullable();
        // The choice after a prefix has no other name than that of the whole.
        let is_rest = matches!(body, Term::Choice(_))
            && STATEMENTS.contains(&noun(kind))
            && matches!(users, [user] if matches!(rules.bodies[*user].parts(), [first, last] if first.size() <= 2 && *last == this));
        let is_part = PARTS.contains(&noun(kind)) && (users.len() == 1 || is_short);
        (is_part || is_rest || is_short && kind == "annotations") && users.iter().all(fits)
    });
}

/// Spells out what is `wanted`, given its kind and its users, but never a rule and its user at
/// once.
fn spell_out(
    rules: &mut Rules,
    vocabulary: &Vocabulary,
    wanted: impl Fn(&Rules, RuleId, &str, &[usize]) -> bool,
) {
    const ROUNDS: usize = 3;
    for _ in 0..ROUNDS {
        // A rule is spelled out for its shape alone: its category changes only what it is called.
        let kinds = Kinds::new(rules, &[], vocabulary, None);
        let users = graph::reversed(&rules.graph());
        let (mut touched, mut bodies) = (BTreeSet::new(), BTreeSet::new());
        for (id, users) in users.iter().enumerate().skip(1) {
            let is_free = !touched.contains(&id)
                && !users.iter().any(|&it| it == id || bodies.contains(&rules.bodies[it]));
            if is_free && wanted(rules, RuleId(id), &kinds.of(RuleId(id)), users) {
                touched.extend(users.iter().copied());
                bodies.insert(rules.bodies[id].clone());
            }
        }
        if bodies.is_empty() {
            return;
        }
        rules.inline(|body, _| bodies.contains(body));
    }
}
