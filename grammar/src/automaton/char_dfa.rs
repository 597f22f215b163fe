//! The minimal automaton of one token, over characters.

use std::collections::BTreeMap;

use regex_syntax::hir::ClassUnicode;

use super::atoms::Atoms;
use super::minimize::{Row, minimize};
use super::nfa::{MATCH, Nfa, Step};
use super::{Budget, PatternError, contains, explore};
use crate::Pattern;

/// A minimal deterministic automaton over characters, in which every state leads to a match.
/// Patterns with the same language have equal automata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CharDfa {
    /// The states in breadth-first order. State 0 is the start, and does not accept.
    pub states: Vec<CharDfaState>,
}

/// A state of a [`CharDfa`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CharDfaState {
    /// Whether a match may end here.
    pub accepting: bool,
    /// Disjoint sets of characters, each with the state that it leads to.
    pub edges: Vec<(ClassUnicode, usize)>,
}

impl CharDfa {
    /// The automaton of a pattern; for a delimited pattern, that of its opener. That of layout has
    /// one state, and matches nothing.
    pub fn new(pattern: &Pattern) -> Result<Self, PatternError> {
        Self::within(pattern, &mut Budget::new())
    }

    pub(super) fn within(pattern: &Pattern, budget: &mut Budget) -> Result<Self, PatternError> {
        let (nfa, start) = Nfa::new(pattern, budget)?;
        let atoms = Atoms::new(&nfa.classes.list, budget)?;
        let rows = determinize(&nfa, start, &atoms, budget)?;
        if rows[0].accepting {
            return Err(PatternError::Empty);
        }
        let rows = minimize(&rows, 0);
        if rows[0].moves.is_empty() && !pattern.is_layout() {
            return Err(PatternError::Nothing);
        }
        let mut states = Vec::new();
        for row in rows {
            budget
                .spend(row.moves.iter().map(|&(atom, _)| atoms.sets[atom].ranges().len()).sum())?;
            states.push(CharDfaState { accepting: row.accepting, edges: atoms.edges(&row.moves) });
        }
        Ok(Self { states })
    }

    /// The state after reading `c` in `state`, if a match is still possible.
    pub fn next(&self, state: usize, c: char) -> Option<usize> {
        self.states[state].edges.iter().find(|(class, _)| contains(class, c)).map(|edge| edge.1)
    }

    /// Whether the whole of `text` matches.
    pub fn matches(&self, text: &str) -> bool {
        let end = text.chars().try_fold(0, |state, c| self.next(state, c));
        end.is_some_and(|state| self.states[state].accepting)
    }
}

/// The subset construction.
fn determinize(
    nfa: &Nfa,
    start: usize,
    atoms: &Atoms,
    budget: &mut Budget,
) -> Result<Vec<Row>, PatternError> {
    let mut visited = vec![0; nfa.steps.len()];
    let mut round = 0;
    let mut close = |mut pending: Vec<usize>, budget: &mut Budget| {
        round += 1;
        let mut set = Vec::new();
        while let Some(state) = pending.pop() {
            budget.spend(1)?;
            if std::mem::replace(&mut visited[state], round) != round {
                match &nfa.steps[state] {
                    Step::Fork(targets) if state != MATCH => pending.extend(targets),
                    _ => set.push(state),
                }
            }
        }
        set.sort_unstable();
        Ok::<_, PatternError>(set)
    };
    let first = close(vec![start], budget)?;
    explore(first, |set, id_of| {
        let mut targets: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &state in set {
            if let Step::Read { class, next } = nfa.steps[state] {
                budget.spend(atoms.members[class].len())?;
                atoms.members[class]
                    .iter()
                    .for_each(|&it| targets.entry(it).or_default().push(next));
            }
        }
        let mut moves = Vec::new();
        for (atom, states) in targets {
            budget.spend(Budget::MOVE)?;
            moves.push((atom, id_of(close(states, budget)?)));
        }
        Ok(Row { accepting: set.first() == Some(&MATCH), moves })
    })
}
