//! Removes left recursion by Paull's algorithm: `a = a "+" x | x` becomes `a = x ("+" x)*`.

use ostend_grammar::RuleId;

use super::automata::{self, ENTRY, callee};
use super::stacks::{Effort, Machine, Stacks};
use crate::hypothesis::{Hypothesis, Nonterminal, State, Symbol};
use crate::network::{StateId, graph};

/// The most states for one nonterminal. Past them it loses its left-recursive phrases.
const LARGEST: usize = 400;

/// Leaves no nonterminal that can start with itself. Says whether it changed any.
pub fn remove(grammar: &mut Hypothesis, effort: &Effort) -> bool {
    let corners = automata::calls(grammar, 1);
    let (component, recursive) = (graph::components(&corners), graph::on_cycle(&corners));
    for rule in (0..corners.len()).filter(|&id| recursive[id]).map(RuleId) {
        let is_done = |it: RuleId| it < rule && component[it.0] == component[rule.0];
        let rewritten = rewritten(&Machine::new(grammar, effort), rule, is_done);
        let own = &mut grammar.nonterminals[rule.0];
        *own = rewritten.unwrap_or_else(|| without_corners(own, |it| it == rule || is_done(it)));
    }
    recursive.contains(&true)
}

/// The nonterminal, starting neither with itself nor with those that are done.
fn rewritten(
    machine: &Machine,
    rule: RuleId,
    is_done: impl Fn(RuleId) -> bool,
) -> Option<Nonterminal> {
    let mut first = machine.edges([&vec![(rule, ENTRY)]]);
    while let Some(done) = first.keys().filter_map(|&on| callee(on)).find(|&it| is_done(it)) {
        let targets = first.remove(&Symbol::Call(done)).filter(|_| !machine.effort.is_spent())?;
        machine.enter(&mut first, done, &targets);
    }
    let again = first.remove(&Symbol::Call(rule)).unwrap_or_default();
    // No stack stands for the entry, to which nothing leads back.
    automata::explore(Stacks::new(), LARGEST, |stacks| {
        let ends = stacks.iter().any(|it| machine.ends(it));
        let edges = machine.edges(stacks.iter().chain(again.iter().filter(|_| ends)));
        let edges = if stacks.is_empty() { first.clone() } else { edges };
        (!machine.effort.is_spent()).then_some((ends, edges))
    })
}

fn without_corners(nonterminal: &Nonterminal, is_lost: impl Fn(RuleId) -> bool) -> Nonterminal {
    let mut states: Vec<State> = [&nonterminal.states[..1], &nonterminal.states].concat();
    let targets = states.iter_mut().flat_map(|state| state.edges.values_mut());
    targets.for_each(|target| *target = StateId(target.0 + 1));
    states[ENTRY.0].edges.retain(|&on, _| !callee(on).is_some_and(&is_lost));
    Nonterminal { states }
}
