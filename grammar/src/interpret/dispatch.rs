//! What each byte says about the token that starts with it.

use ostend_runtime::scan::{Lead, is_blank};

use super::Kind;
use crate::{CharDfa, Checked, Role, TokenId};

/// The tokens by their first bytes. Generated scanners are made from the same tables.
#[derive(Clone, Debug)]
pub struct Dispatch {
    /// For each byte, the tokens that can start with it, winners of ties first.
    pub candidates: Vec<Vec<TokenId>>,
    /// For each byte, whether it settles the matter alone.
    pub leads: [Lead<Kind>; 256],
}

impl Dispatch {
    /// The tables of a grammar.
    pub fn new(checked: &Checked) -> Self {
        let automaton = checked.automaton();
        let mut ids: Vec<TokenId> = (0..checked.grammar().tokens.len()).map(TokenId).collect();
        ids.sort_by_key(|&id| automaton.rank(id));
        let mut candidates = vec![Vec::new(); 256];
        for id in ids {
            first_bytes(automaton.token(id))
                .for_each(|byte| candidates[usize::from(byte)].push(id));
        }
        candidates.iter_mut().for_each(Vec::dedup);
        let leads = std::array::from_fn(|byte| {
            lead(checked, &candidates, byte as u8).unwrap_or(Lead::Undecided)
        });
        Dispatch { candidates, leads }
    }
}

/// The bytes that a match can start with, some of them more than once.
fn first_bytes(dfa: &CharDfa) -> impl Iterator<Item = u8> {
    let lead = |c: char| c.encode_utf8(&mut [0; 4]).as_bytes()[0];
    let ranges = dfa.states[0].edges.iter().flat_map(|(class, _)| class.ranges());
    ranges.flat_map(move |range| lead(range.start())..=lead(range.end()))
}

fn lead(checked: &Checked, candidates: &[Vec<TokenId>], byte: u8) -> Option<Lead<Kind>> {
    let &[id] = candidates[usize::from(byte)].as_slice() else { return None };
    let (token, dfa) = (&checked.grammar().tokens[id.0], checked.automaton().token(id));
    let is_plain = byte.is_ascii() && token.not_before.is_none() && !token.pattern.is_delimited();
    let after = &dfa.states[dfa.next(0, byte.into()).filter(|_| is_plain)?];
    if token.role != Role::Trivia {
        return (after.accepting && after.edges.is_empty()).then_some(Lead::Whole(id.into()));
    }
    // Skipping a run of blanks one by one comes to the same, if no other token can start among them.
    // With layout it must be white space too: `,⏎` ends no line as one piece, but does as two.
    let is_white = || {
        let mut ranges = after.edges.iter().flat_map(|(class, _)| class.iter());
        ranges.all(|range| (range.start()..=range.end()).all(is_blank))
    };
    let is_run = || {
        dfa.states.len() == 2
            && (checked.layout().is_none() || is_white())
            && after.edges == dfa.states[0].edges
            && first_bytes(dfa).all(|byte| candidates[usize::from(byte)].len() == 1)
    };
    (after.accepting && (after.edges.is_empty() || is_run())).then_some(Lead::Blank(id.into()))
}
