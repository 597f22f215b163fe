//! Runs the automata of all tokens side by side, and then encodes the result in UTF-8.
//!
//! The product of minimal automata is minimal when each state keeps all the tokens that it accepts.
//! Going to bytes last means that a class such as `\p{L}` is expanded once, not once a state.

use std::collections::{BTreeMap, HashMap};

use super::atoms::{Atoms, Classes};
use super::{Budget, CharDfa, PatternError, State, explore};
use crate::{TokenId, TokenSet, limits};

/// A state of the automaton over bytes.
#[derive(Clone)]
pub(super) struct ByteState {
    pub next: [State; 256],
    /// The tokens whose own automaton accepts here.
    pub matched: Vec<TokenId>,
    /// The tokens whose own automaton can accept after more bytes.
    pub reachable: TokenSet,
}

const DEAD: ByteState =
    ByteState { next: [State::DEAD; 256], matched: Vec::new(), reachable: TokenSet::new() };

/// Code points from `.0` to `.1`, both included, that lead to one state.
type Run = (u32, u32, State);

pub(super) fn build(dfas: &[CharDfa], budget: &mut Budget) -> Result<Vec<ByteState>, PatternError> {
    let mut classes = Classes::default();
    let mut class_ids = Vec::new();
    for dfa in dfas {
        let states = dfa.states.iter().map(|state| {
            state.edges.iter().map(|(class, _)| classes.id(class, budget)).collect::<Result<_, _>>()
        });
        class_ids.push(states.collect::<Result<Vec<Vec<usize>>, _>>()?);
    }
    let atoms = Atoms::new(&classes.list, budget)?;

    let mut states = vec![DEAD];
    let start: Vec<(usize, usize)> = (0..dfas.len()).map(|token| (token, 0)).collect();
    let rows = explore(start, |parts, id_of| -> Result<_, PatternError> {
        let mut state = DEAD;
        let mut targets: BTreeMap<usize, Vec<(usize, usize)>> = BTreeMap::new();
        for &(token, at) in parts {
            let part = &dfas[token].states[at];
            state.matched.extend(part.accepting.then_some(TokenId(token)));
            for (&(_, target), &class) in part.edges.iter().zip(&class_ids[token][at]) {
                state.reachable.insert(TokenId(token));
                budget.spend(atoms.members[class].len())?;
                for &atom in &atoms.members[class] {
                    targets.entry(atom).or_default().push((token, target));
                }
            }
        }
        budget.spend(Budget::MOVE * targets.len())?;
        states.push(state);
        Ok(Vec::from_iter(targets.into_iter().map(|(atom, parts)| (atom, id_of(parts)))))
    })?;

    let mut encoder = Utf8Encoder { states, tails: HashMap::new(), budget };
    encoder.encode(&rows, &atoms)?;
    Ok(encoder.states)
}

struct Utf8Encoder<'b> {
    states: Vec<ByteState>,
    /// The states within a character, by the bytes that remain and where those lead.
    tails: HashMap<(u32, Vec<Run>), State>,
    budget: &'b mut Budget,
}

impl Utf8Encoder<'_> {
    fn encode(&mut self, rows: &[Vec<(usize, usize)>], atoms: &Atoms) -> Result<(), PatternError> {
        let (ascii, wide): (Vec<_>, Vec<_>) = (
            atoms.runs.iter().filter(|(range, _)| range.start().is_ascii()).collect(),
            atoms.runs.iter().filter(|(range, _)| !range.end().is_ascii()).collect(),
        );
        let is_wide = |atom: usize| !atoms.sets[atom].is_ascii();
        let mut lead_bytes = HashMap::new();
        for (index, moves) in rows.iter().enumerate() {
            let target = |atom: usize| {
                let found = moves.binary_search_by_key(&atom, |&(atom, _)| atom).ok()?;
                u16::try_from(moves[found].1 + 1).ok().map(State)
            };
            let key: Vec<_> = moves.iter().copied().filter(|&(atom, _)| is_wide(atom)).collect();
            let mut next = match lead_bytes.get(&key) {
                Some(&known) => known,
                None => {
                    self.budget.spend(wide.len())?;
                    let runs = wide.iter().filter_map(|(range, atom)| {
                        Some((range.start().into(), range.end().into(), target(*atom)?))
                    });
                    let next = self.lead_bytes(&runs.collect::<Vec<Run>>())?;
                    *lead_bytes.entry(key).or_insert(next)
                }
            };
            for (range, atom) in &ascii {
                let bytes = range.start() as usize..=(range.end() as usize).min(0x7F);
                next[bytes].fill(target(*atom).unwrap_or(State::DEAD));
            }
            self.states[index + 1].next = next;
        }
        Ok(())
    }

    /// The moves on the first bytes of the characters beyond ASCII.
    fn lead_bytes(&mut self, runs: &[Run]) -> Result<[State; 256], PatternError> {
        let mut next = [State::DEAD; 256];
        for (lead, state) in (0xC2..=0xF4).zip(&mut next[0xC2..]) {
            let (left, bits, lowest) = match lead {
                ..0xE0 => (1, lead & 0x1F, 0x80),
                0xE0..0xF0 => (2, lead & 0x0F, 0x800),
                _ => (3, lead & 0x07, 0x1_0000),
            };
            let base: u32 = bits << (6 * left);
            let highest = if lead == 0xED { 0xD7FF } else { base + (1 << (6 * left)) - 1 };
            *state = self.tail(left, window(runs, base, base.max(lowest), highest))?;
        }
        Ok(next)
    }

    /// The state with `left` bytes of a character to go, where `runs` count from its lowest.
    fn tail(&mut self, left: u32, runs: Vec<Run>) -> Result<State, PatternError> {
        match runs.first() {
            None => return Ok(State::DEAD),
            Some(run) if left == 0 => return Ok(run.2),
            Some(_) => {}
        }
        let key = (left, runs);
        if let Some(&known) = self.tails.get(&key) {
            return Ok(known);
        }
        self.budget.spend(64 + key.1.len())?;
        let mut state = DEAD;
        let size = 1 << (6 * (left - 1));
        for (index, next) in (0..64).zip(&mut state.next[0x80..]) {
            let base = index * size;
            *next = self.tail(left - 1, window(&key.1, base, base, base + size - 1))?;
            let target = &self.states[usize::from(next.0)];
            state.reachable.union_with(&target.reachable);
            target.matched.iter().for_each(|&token| _ = state.reachable.insert(token));
        }
        let id =
            u16::try_from(self.states.len()).ok().filter(|&id| usize::from(id) < limits::STATES);
        let id = State(id.ok_or(PatternError::TooLarge)?);
        self.states.push(state);
        self.tails.insert(key, id);
        Ok(id)
    }
}

/// The parts of `runs` from `lowest` to `highest`, counted from `base`, with neighbours merged.
fn window(runs: &[Run], base: u32, lowest: u32, highest: u32) -> Vec<Run> {
    let from = runs.partition_point(|run| run.1 < lowest);
    let mut inside: Vec<Run> = Vec::new();
    for &(first, last, state) in runs[from..].iter().take_while(|run| run.0 <= highest) {
        let (first, last) = (first.max(lowest) - base, last.min(highest) - base);
        match inside.last_mut() {
            Some(before) if before.1 + 1 == first && before.2 == state => before.1 = last,
            _ => inside.push((first, last, state)),
        }
    }
    inside
}
