//! Short paths through the automaton of a nonterminal.

use crate::dfa::Dfa;
use crate::hypothesis::Symbol;
use crate::tuning;

use super::Form;

/// A path, with where it leads; `None` is the end of the phrase.
pub(super) type Segment = (Option<usize>, Form);

/// Short paths from a state that go on by the shortest way after their first symbol.
pub(super) fn segments(dfa: &Dfa<Symbol>, from: usize) -> Vec<Segment> {
    let firsts = dfa.groups(from).into_iter();
    firsts.flat_map(|(at, symbols)| onward(dfa, vec![symbols[0]], at)).collect()
}

/// As [`segments`], with those that do so after their second symbol.
pub(super) fn longer_segments(dfa: &Dfa<Symbol>, from: usize) -> Vec<Segment> {
    let mut found = segments(dfa, from);
    for (middle, firsts) in dfa.groups(from) {
        for (at, seconds) in dfa.groups(middle).into_iter().take(tuning::SYMBOLS_PER_EDGE) {
            found.extend(onward(dfa, vec![firsts[0], seconds[0]], at));
        }
    }
    found
}

/// A part that has led to the state `at`, with more and more of its shortest ending.
fn onward(dfa: &Dfa<Symbol>, mut part: Form, mut at: usize) -> Vec<Segment> {
    let (mut segments, mut rest) = (Vec::new(), dfa.states[at].ending.iter());
    while part.len() <= tuning::LONGEST_EXCHANGE {
        segments.push((Some(at), part.clone()));
        segments.extend(dfa.states[at].accepting.then(|| (None, part.clone())));
        let edge = rest.next().and_then(|it| dfa.states[at].edges.get_key_value(it));
        let Some((&symbol, &next)) = edge else { break };
        part.push(symbol);
        at = next;
    }
    segments
}
