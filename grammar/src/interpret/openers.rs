//! The characters that open strings and comments. Recovery tries whether one of them is missing.

use std::collections::BTreeSet;

use crate::automaton::contains;
use crate::{CharDfa, CharDfaState, Checked, TokenId};

/// An edge with more characters than this is no part of a delimiter.
const FEW: usize = 4;

/// The ASCII punctuation that stands before the free text of some token: `"*/` for C.
pub fn opener_characters(checked: &Checked) -> String {
    let mut found = BTreeSet::new();
    for (id, token) in checked.grammar().tokens.iter().enumerate() {
        let dfa = checked.automaton().token(TokenId(id));
        if token.pattern.is_delimited() || dfa.states.iter().any(takes_free_text) {
            found.extend(before_free_text(dfa).into_iter().filter(char::is_ascii_punctuation));
        }
    }
    found.into_iter().collect()
}

fn takes_free_text(state: &CharDfaState) -> bool {
    state.edges.iter().any(|(class, _)| contains(class, ' ') && contains(class, 'z'))
}

fn before_free_text(dfa: &CharDfa) -> Vec<char> {
    let (mut found, mut seen, mut pending) = (Vec::new(), BTreeSet::from([0]), vec![0]);
    while let Some(state) = pending.pop().map(|state| &dfa.states[state]) {
        for (class, target) in state.edges.iter().filter(|_| !takes_free_text(state)) {
            let members = class.ranges().iter().flat_map(|range| range.start()..=range.end());
            if members.clone().nth(FEW).is_none() {
                found.extend(members);
                pending.extend(seen.insert(*target).then_some(*target));
            }
        }
    }
    found
}
