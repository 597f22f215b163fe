//! Turns automata into deterministic expressions, as a decompiler turns jumps into statements.
//!
//! The expression of a node covers the way to its join, the nearest node that all its paths pass:
//! first the paths that come back, as a loop, then a choice of the others. Nodes whose expressions
//! would contain each other form a loop with several ways out. No deterministic expression says
//! that, so one of them becomes a rule that calls itself last.

use std::collections::BTreeMap;

use ostend_grammar::{Count, RuleId};

use super::flow::{END, ENTRY, Flow};
use super::pool::{Pool, START, State};
use super::rules::Rules;
use super::term::{Factoring, Term};
use crate::network::StateId;
use crate::network::graph;

/// A larger expression is not copied: it becomes a rule.
const LARGEST_COPY: usize = 10;
/// A state is spelled out for each entry that reaches it, but not this often in all.
const MOST_COPIES: usize = 5_000;

/// The rules of a pool whose calls are whole and whose states are all live.
pub fn rules(pool: &Pool) -> Rules {
    let mut entries = pool.callees();
    entries.retain(|&entry| entry != START);
    entries.insert(0, START);
    let copies: usize = entries.iter().map(|&entry| pool.members(entry).len()).sum();
    if copies > pool.states.len() + MOST_COPIES {
        return rule_per_state(pool, Factoring::Gentle);
    }
    let mut rules = Rules::of(vec![Term::EMPTY; entries.len()]);
    for (index, &entry) in entries.iter().enumerate() {
        let rule = |callee| Term::Rule(RuleId(entries.partition_point(|&it| it < callee)));
        let flow = Flow::new(pool, entry, rule).shared();
        rules.bodies[index] = expression(&flow, Factoring::Whole, &mut rules);
    }
    rules
}

/// The plainest rules: one for the whole, and one for each state, which ends by calling the next.
pub fn rule_per_state(pool: &Pool, factoring: Factoring) -> Rules {
    let rule = |id: StateId| Term::Rule(RuleId(id.0 + 1));
    let rest = |id: StateId| match &pool[id] {
        state if state.is_final() => Term::EMPTY,
        state if state.accepting => rule(id).repeated(Count::Optional),
        _ => rule(id),
    };
    let body = |state: &State| {
        let ways = state.groups().into_iter().map(|(step, symbols)| {
            let first =
                step.call.map_or_else(|| Term::any_of(symbols.iter().map(Term::Token)), rule);
            Term::sequence([first, rest(step.target)])
        });
        Term::choice(ways, factoring)
    };
    Rules::of([rest(START)].into_iter().chain(pool.states.iter().map(body)).collect())
}

/// The expression of a whole graph. The rules that it needs are added to `rules`.
pub fn expression(flow: &Flow, factoring: Factoring, rules: &mut Rules) -> Term {
    let needs = flow.needs();
    let order = graph::postorder(&needs, [END]);
    let mut uses = vec![0; needs.len()];
    order.iter().flat_map(|&node| &needs[node]).for_each(|&needed| uses[needed] += 1);

    let mut terms: Vec<Option<Term>> = vec![None; needs.len()];
    let mut promised: BTreeMap<usize, RuleId> = BTreeMap::new();
    let mut whole = Term::EMPTY;
    for node in order {
        for &needed in &needs[node] {
            terms[needed].get_or_insert_with(|| {
                let rule = rules.add(Term::EMPTY);
                promised.insert(needed, rule);
                Term::Rule(rule).optional_if(flow.is_optional(needed))
            });
        }
        let along = |path: Vec<usize>| path.into_iter().filter_map(|it| terms[it].clone());
        if node == END {
            whole = Term::sequence(along(flow.path(END, ENTRY).0));
            continue;
        }
        let mut labels: BTreeMap<usize, Vec<Term>> = BTreeMap::new();
        for (term, next) in &flow.edges[node] {
            labels.entry(*next).or_default().push(term.clone());
        }
        let (mut back, mut onward) = (Vec::new(), Vec::new());
        for (next, labels) in labels {
            let (path, returns) = flow.path(node, next);
            let way = [Term::choice(labels, factoring)].into_iter().chain(along(path));
            if returns { &mut back } else { &mut onward }.push(Term::sequence(way));
        }
        let again = Term::choice(back, factoring).repeated(Count::Any);
        let term = Term::sequence([again, Term::choice(onward, factoring)]);

        let unwieldy =
            uses[node] > 1 && term.size() > LARGEST_COPY || term.depth() > Rules::DEEPEST;
        if let Some(rule) = promised.get(&node) {
            rules.bodies[rule.0] = Term::any_of([term]);
        } else if unwieldy {
            terms[node] = Some(rules.lift(term));
        } else {
            terms[node] = Some(term);
        }
    }
    whole
}
