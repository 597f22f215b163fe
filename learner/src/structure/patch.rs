//! The last resort: making a network accept an example that it could not learn.

use crate::network::{Module, Move, Network, Place, Run, State, StateId, Step, Symbol};

/// A move to an old state is kept if this many more symbols can then be read.
const CONVINCING: usize = 3;

/// The network that accepts nothing.
pub(super) fn empty_network() -> Network {
    Network { modules: vec![Module { states: vec![State::default()] }] }
}

/// Changes the network, without asking anyone, so that it accepts `word` and all that it did before.
pub(crate) fn force(network: &mut Network, word: &[Symbol]) {
    let mut run = Run::new(Place::START);
    for (index, &symbol) in word.iter().enumerate() {
        // Only the state where the run is stuck changes, so no accepted word is read differently.
        while !run.read(network, symbol) {
            let target = best_target(network, &run, &word[index..]);
            network[run.at].moves.insert(symbol, Move { call: None, target });
        }
    }
    loop {
        network[run.at].accepting = true;
        if run.step(network, None) == Step::Stuck {
            return;
        }
    }
}

/// The state from which the rest of the word goes furthest, or a new one.
fn best_target(network: &mut Network, run: &Run, rest: &[Symbol]) -> StateId {
    let progress = |&state: &StateId| {
        let mut run = run.resumed_at(run.at.at(state));
        let read = run.read_all(network, &rest[1..]);
        if read + 1 == rest.len() && run.can_end(network) { usize::MAX } else { read }
    };
    let count = network.modules[run.at.module.0].states.len();
    let best = (0..count).rev().map(StateId).max_by_key(progress);
    best.filter(|state| progress(state) >= CONVINCING).unwrap_or_else(|| {
        network.modules[run.at.module.0].states.push(State::default());
        StateId(count)
    })
}
