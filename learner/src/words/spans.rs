//! Whole tokens for whatever else starts as a bound name does: comments beside tags, say.
//!
//! Left as characters, their first would compete with the name's lead for the same text.

use std::collections::{BTreeMap, BTreeSet};

use super::FIRST_WORD;
use crate::network::{Module, ModuleId, Move, Network, Place, State, StateId, Symbol};

/// Replaces each run of characters that starts with `first` and leads from one junction to the next
/// by a single move. Gives an automaton for each new symbol, which are numbered from `free`.
pub(super) fn fold(network: &mut Network, first: Symbol, free: u16) -> Vec<Network> {
    let mut spans: Vec<Network> = Vec::new();
    let original = network.clone();
    for place in original.reachable().into_iter().filter(|&place| is_junction(&original[place])) {
        let module = &original.modules[place.module.0];
        let Some(&Move { call: None, target }) = original[place].moves.get(&first) else {
            continue;
        };
        // One token for each way on from the first character, so that each has one purpose.
        let seconds: BTreeSet<StateId> =
            module.states[target.0].moves.values().map(|it| it.target).collect();
        let found: Vec<_> = seconds
            .into_iter()
            .flat_map(|second| automata(module, first, target, second))
            .collect();
        if is_junction(&module.states[target.0]) || found.is_empty() {
            continue;
        }
        network[place].moves.remove(&first);
        for (span, exit) in found {
            let number = spans.iter().position(|known| *known == span).unwrap_or(spans.len());
            spans.extend((number == spans.len()).then_some(span));
            network[place]
                .moves
                .insert(Symbol(free + number as u16), Move { call: None, target: exit });
        }
    }
    // A call on the first character becomes one on each symbol that now stands for it.
    for place in original.reachable() {
        let Some(&step @ Move { call: Some(callee), .. }) = original[place].moves.get(&first)
        else {
            continue;
        };
        let entry = &network[Place::entry(reader(&original, callee, first))].moves;
        let symbols: Vec<Symbol> =
            entry.keys().copied().filter(|&it| it == first || it.0 >= free).collect();
        network[place].moves.remove(&first);
        network[place].moves.extend(symbols.into_iter().map(|symbol| (symbol, step)));
    }
    spans
}

/// The module that reads `symbol` itself when `module` is called on it.
fn reader(network: &Network, module: ModuleId, symbol: Symbol) -> ModuleId {
    let callee = |&module: &ModuleId| network[Place::entry(module)].moves.get(&symbol)?.call;
    std::iter::successors(Some(module), callee).take(network.modules.len()).last().unwrap_or(module)
}

/// Whether more than characters can come next.
fn is_junction(state: &State) -> bool {
    state.accepting
        || state.moves.iter().any(|(symbol, step)| symbol.0 >= FIRST_WORD || step.call.is_some())
}

/// For each junction that `first` leads to through `start` and then `second`, the ways there.
fn automata(
    module: &Module,
    first: Symbol,
    start: StateId,
    second: StateId,
) -> Vec<(Network, StateId)> {
    let step = |target| Move { call: None, target: StateId(target) };
    let onward = module.states[start.0].moves.iter().filter(|(_, it)| it.target == second);
    let mut states = vec![
        State { accepting: false, moves: [(first, step(1))].into() },
        State { accepting: false, moves: onward.map(|(&symbol, _)| (symbol, step(2))).collect() },
    ];
    // States are numbered as they are met, so that equal automata come out equal.
    let mut met = vec![second];
    while let Some(&old) = met.get(states.len() - 2) {
        let mut moves = BTreeMap::new();
        let old = &module.states[old.0];
        for (&symbol, &Move { target, .. }) in old.moves.iter().filter(|_| !is_junction(old)) {
            let number = met.iter().position(|&known| known == target).unwrap_or(met.len());
            met.extend((number == met.len()).then_some(target));
            moves.insert(symbol, step(number + 2));
        }
        states.push(State { accepting: false, moves });
    }
    let exits = met.iter().enumerate().filter(|(_, old)| is_junction(&module.states[old.0]));
    let automaton = |(number, &exit): (usize, &StateId)| {
        let mut states = states.clone();
        states[number + 2].accepting = true;
        (Network { modules: vec![Module { states }] }, exit)
    };
    exits.map(automaton).collect()
}
