//! Turns a loop that no lookahead can leave into recursion, which a mark can then look through.
//!
//! In `"b"* pair`, where a pair may start with `"b"` too, no mark on the loop's body tells when to
//! stop. In `rest = &("b" rest) "b" rest | pair`, the mark sees the whole rest of the rule.

use std::collections::BTreeMap;

use ostend_grammar::RuleId;
use ostend_grammar::limits::LOOKAHEAD;

use super::automata::{self, ENTRY};
use super::conflicts::Conflict;
use super::stacks::{Effort, Machine, echoes};
use crate::hypothesis::{Hypothesis, Nonterminal, State, Symbol};
use crate::network::{StateId, graph};

/// The most states of one nonterminal that become nonterminals. Each copies what it reaches.
const MOST_HEADS: usize = 4;
/// The most that the copies may add to the size of the grammar.
const MOST_COPIED: usize = 40;

/// Gives a nonterminal of its own to each state on a loop whose edges lookahead does not tell apart.
pub fn open_loops(grammar: &mut Hypothesis, effort: &Effort) {
    let machine = Machine::new(grammar, effort);
    let rules = automata::reachable(grammar).into_iter();
    let found = Vec::from_iter(rules.map(|rule| (rule, heads(&machine, rule))));
    for (rule, heads) in found.into_iter().filter(|it| !it.1.is_empty()) {
        let fresh = (grammar.nonterminals.len()..).map(RuleId);
        let calls = BTreeMap::from_iter(heads.iter().copied().zip(fresh));
        let old = &grammar.nonterminals[rule.0];
        let own = from(old, Place::Before(ENTRY), &calls);
        let rests = heads.iter().map(|&head| from(old, Place::Inside(head), &calls));
        if let Some((own, rests)) = own.zip(rests.collect::<Option<Vec<_>>>())
            && rests.iter().chain([&own]).map(automata::size).sum::<usize>()
                <= automata::size(old) + MOST_COPIED
        {
            grammar.nonterminals[rule.0] = own;
            grammar.nonterminals.extend(rests);
        }
    }
}

fn heads(machine: &Machine, rule: RuleId) -> Vec<StateId> {
    let nonterminal = &machine.grammar.nonterminals[rule.0];
    let successors = automata::successors(&nonterminal.states);
    let (looping, component) = (graph::on_cycle(&successors), graph::components(&successors));
    let is_hard = |&id: &StateId| {
        let edges = machine.edges([&vec![(rule, id)]]);
        let stays = |on| component[nonterminal.states[id.0].edges[&on].0] == component[id.0];
        let is_open = |conflict| {
            let Conflict::Start(a, b) = conflict else { return false };
            let is_within = || stays(a) && stays(b) && machine.is_markable((rule, id), conflict);
            !machine.is_settled(&edges, conflict, LOOKAHEAD) && !is_within()
        };
        machine.conflicts(&edges).into_iter().any(is_open) && !machine.effort.is_spent()
    };
    let states =
        (0..looping.len()).filter(|&id| looping[id] && echoes(nonterminal).next().is_none());
    states.map(StateId).filter(is_hard).take(MOST_HEADS).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// At a state, which is called if it has a nonterminal.
    Before(StateId),
    /// At the entry of the nonterminal of a state.
    Inside(StateId),
    End,
}

/// What a nonterminal reads from a place on, with `calls` for some of its states.
fn from(old: &Nonterminal, entry: Place, calls: &BTreeMap<StateId, RuleId>) -> Option<Nonterminal> {
    let onward = |State { edges, .. }: &State| {
        edges.iter().map(|(&on, &target)| (on, Place::Before(target))).collect()
    };
    automata::explore(entry, old.states.len() + 2, |&place| {
        Some(match place {
            Place::End => (true, BTreeMap::new()),
            Place::Inside(id) => (false, onward(&old.states[id.0])),
            Place::Before(id) => {
                let call = calls.get(&id).map(|&rule| [(Symbol::Call(rule), Place::End)].into());
                (old.states[id.0].accepting, call.unwrap_or_else(|| onward(&old.states[id.0])))
            }
        })
    })
}
