//! A simple grammar as a network, from which a readable grammar can be made.

use ostend_grammar::decide::{self, Letter, Simple};

use crate::network::{Move, Network, Nonterminal, NonterminalId, State, StateId, Symbol};

/// Nonterminal 0 reads the start, and those of `grammar` follow. One that can read the end marker
/// is last in every word, so it may read nothing instead.
pub(super) fn network(grammar: &Simple, end_marker: Option<Letter>) -> Network {
    let symbol = |letter: &Letter| Symbol(letter.0 as u16);
    // Adds the states that read `body`, and gives the first.
    let chain = |states: &mut Vec<State>, body: &[decide::Nonterminal]| {
        let first = StateId(states.len());
        for &part in body {
            let call =
                Move { call: Some(NonterminalId(part.0 + 1)), target: StateId(states.len() + 1) };
            let letters = grammar.rules(part).keys();
            let accepting = letters.clone().any(|&letter| Some(letter) == end_marker);
            let letters = letters.filter(|&&letter| Some(letter) != end_marker);
            states.push(State {
                accepting,
                moves: letters.map(|letter| (symbol(letter), call)).collect(),
            });
        }
        states.push(State { accepting: true, ..State::default() });
        first
    };
    let mut start = Vec::new();
    chain(&mut start, grammar.start());
    let nonterminal = |head| {
        let mut states = vec![State::default()];
        for (letter, body) in grammar.rules(head) {
            if Some(*letter) == end_marker {
                states[0].accepting = true;
            } else {
                let target = chain(&mut states, body);
                states[0].moves.insert(symbol(letter), Move { call: None, target });
            }
        }
        states
    };
    let nonterminals = std::iter::once(start).chain(grammar.nonterminals().map(nonterminal));
    Network { nonterminals: nonterminals.map(|states| Nonterminal { states }).collect() }
}
