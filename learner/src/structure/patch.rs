//! The last resort: making a network accept an example that it could not learn.

use std::cmp::Reverse;

use crate::network::{Module, ModuleId, Move, Network, Place, Run, State, StateId, Step, Symbol};

/// A move to an old state is kept if this many more symbols can then be read.
const CONVINCING: usize = 3;

/// The most symbols that one patch spells out before it joins an old state.
const LONGEST: usize = 3;

/// The network that accepts nothing.
pub(super) fn empty_network() -> Network {
    Network { modules: vec![Module { states: vec![State::default()] }] }
}

/// Changes the network, without asking anyone, so that it accepts `word`.
pub(crate) fn force(network: &mut Network, word: &[Symbol]) {
    let mut run = Run::new(Place::START);
    for (index, &symbol) in word.iter().enumerate() {
        if !run.can_read(network, symbol) {
            bridge(network, &run, &word[index..]);
        }
        run.read(network, symbol);
    }
    loop {
        network[run.at].accepting = true;
        if run.step(network, None) == Step::Stuck {
            return;
        }
    }
}

/// Adds the few moves after which the most of `rest` can be read, or one move to a new state.
fn bridge(network: &mut Network, run: &Run, rest: &[Symbol]) {
    let mut bridges = Vec::new();
    for from in run.origins(network) {
        let states = (0..network.modules[from.at.module.0].states.len())
            .map(|state| from.at.at(StateId(state)));
        for (target, length) in states
            .flat_map(|target| (1..=LONGEST.min(rest.len())).map(move |length| (target, length)))
        {
            let mut onward = from.resumed_at(target);
            let read = onward.read_all(network, &rest[length..]);
            let reach = if length + read == rest.len() && onward.can_end(network) {
                usize::MAX
            } else {
                read
            };
            // A construct of its own ends its module, where borrowing another's middle would not.
            let merit = (reach, network[target].accepting, from.stack.len(), length);
            bridges.extend((reach >= CONVINCING).then_some((merit, from.at, length, target.state)));
        }
    }
    let best = bridges.into_iter().min_by_key(|&(merit, ..)| Reverse(merit));
    let mut add_state = |module: ModuleId, state: State| {
        network.modules[module.0].states.push(state);
        StateId(network.modules[module.0].states.len() - 1)
    };
    let (from, length, mut target) = match best {
        Some((_, from, length, target)) => (from, length, target),
        None => (run.at, 1, add_state(run.at.module, State::default())),
    };
    for &symbol in rest[1..length].iter().rev() {
        let moves = [(symbol, Move { call: None, target })].into();
        target = add_state(from.module, State { accepting: false, moves });
    }
    network[from].moves.insert(rest[0], Move { call: None, target });
    if from.is_entry() {
        for state in network.modules.iter_mut().flat_map(|module| &mut module.states) {
            let call = state.moves.values().find(|step| step.call == Some(from.module)).copied();
            if let Some(call) = call {
                state.moves.entry(rest[0]).or_insert(call);
            }
        }
    }
}
