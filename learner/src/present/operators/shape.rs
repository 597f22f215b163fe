//! Takes the automaton of an expression apart into an operand and operators.
//!
//! An infix operator leads from every end of an operand back to an entry. One that does not chain
//! leads to a copy of the entry, after which that operator is missing until a looser one is read.
//! All this is only a guess, which the caller proves by putting the parts together again.

use std::collections::{BTreeMap, BTreeSet};

use super::convention::Place;
use super::flatten::MOST_STATES;
use crate::determinise::automata::{self, ENTRY};
use crate::hypothesis::{Nonterminal, State, Symbol};
use crate::network::{StateId, graph};

/// An operand and its operators.
pub struct Shape {
    pub operand: Nonterminal,
    pub operators: Vec<Operator>,
}

/// An operator, which may be as long as `"?" expr ":"`.
pub struct Operator {
    /// The symbol that it starts with, a blank aside, as no other in its place does.
    pub first: Symbol,
    pub place: Place,
    pub phrases: Nonterminal,
}

impl Operator {
    /// Whether it has more than one symbol.
    pub fn is_long(&self) -> bool {
        self.phrases.states.len() > 2
    }
}

impl Shape {
    /// The ways to take an automaton apart, the finer one first.
    pub fn guesses(automaton: &Nonterminal) -> impl Iterator<Item = Self> {
        let states = States(&automaton.states);
        [true, false].into_iter().filter_map(move |with_postfix| states.shape(with_postfix))
    }

    /// Whether one operand can follow another with nothing between.
    pub fn has_juxtaposition(&self) -> bool {
        let states = &self.operand.states;
        let restarts =
            |it: &State| states[ENTRY.0].edges.keys().all(|on| it.edges.contains_key(on));
        states.iter().any(|state| state.accepting && restarts(state))
    }

    /// The symbols that start its infix operators.
    pub fn infixes(&self) -> impl Iterator<Item = Symbol> {
        self.operators.iter().filter(|it| matches!(it.place, Place::Infix(_))).map(|it| it.first)
    }
}

#[derive(Clone, Copy)]
struct States<'a>(&'a [State]);

impl States<'_> {
    fn shape(self, with_postfix: bool) -> Option<Shape> {
        let end = self.first_end(ENTRY).filter(|&end| end != ENTRY)?;
        let ends = self.ends();
        let everywhere = self.0[end.0].edges.iter().filter(|&(on, target)| {
            ends.iter().all(|other| self.0[other.0].edges.get(on) == Some(target))
        });
        let (mut infixes, mut operators) = (BTreeMap::new(), Vec::new());
        for (&first, _) in everywhere {
            if let Some(found) = self.up_to_entry(end, first) {
                infixes.insert(first, found);
            } else if with_postfix
                && let Some((phrases, _)) = self.path(end, first, |id| self.0[id.0].accepting)
            {
                operators.push(Operator { first, place: Place::Postfix, phrases });
            }
        }
        // What may be any operand is a sequence of operands.
        let is_postfix = |on: &Symbol| operators.iter().any(|it| it.first == *on);
        let starts = self.0[ENTRY.0].edges.keys();
        let (prefixes, starts): (Vec<_>, Vec<_>) =
            starts.map(|&on| (on, self.up_to_entry(ENTRY, on))).partition(|it| it.1.is_some());
        if infixes.is_empty() || starts.iter().all(|it| is_postfix(&it.0)) {
            return None;
        }

        let copies = BTreeSet::from_iter(infixes.values().map(|it| it.1).filter(|&it| it != ENTRY));
        let copies = Vec::from_iter(copies.into_iter().filter_map(|it| self.first_end(it)));
        for (first, (phrases, entry)) in infixes {
            let stays =
                |&&end: &&StateId| self.up_to_entry(end, first).is_some_and(|it| it.1 != entry);
            let band = 2 * copies.iter().filter(stays).count() + usize::from(entry != ENTRY);
            operators.push(Operator { first, place: Place::Infix(band), phrases });
        }
        let after = BTreeSet::from_iter(operators.iter().map(|it| it.first));
        let before = BTreeSet::from_iter(prefixes.iter().map(|it| it.0));
        operators.extend(prefixes.into_iter().filter_map(|(first, found)| {
            Some(Operator { first, place: Place::Prefix, phrases: found?.0 })
        }));
        Some(Shape { operand: self.operand(&before, &after)?, operators })
    }

    /// The automaton without the operators that start with these symbols.
    fn operand(self, before: &BTreeSet<Symbol>, after: &BTreeSet<Symbol>) -> Option<Nonterminal> {
        automata::explore(None, MOST_STATES, |&place: &Option<StateId>| {
            let State { accepting, edges } = &self.0[place.unwrap_or(ENTRY).0];
            let is_operator =
                |on| place.is_none() && before.contains(on) || *accepting && after.contains(on);
            let own = edges.iter().filter(|edge| !is_operator(edge.0));
            // An operator that only some operands take would end up binding most tightly.
            let hides_infix = *accepting && own.clone().any(|edge| self.is_entry(*edge.1));
            (!hides_infix).then(|| (*accepting, own.map(|(&on, &to)| (on, Some(to))).collect()))
        })
    }

    fn is_entry(self, id: StateId) -> bool {
        let state = &self.0[id.0];
        !state.accepting && state.edges.keys().eq(self.0[ENTRY.0].edges.keys())
    }

    /// The states at which the first operand can end.
    fn ends(self) -> Vec<StateId> {
        let mut successors = automata::successors(self.0);
        successors.iter_mut().for_each(|it| it.retain(|&next| !self.is_entry(StateId(next))));
        let reached = graph::postorder(&successors, [ENTRY.0]).into_iter();
        reached.filter(|&id| self.0[id].accepting).map(StateId).collect()
    }

    /// The accepting state that is nearest to `id`.
    fn first_end(self, mut id: StateId) -> Option<StateId> {
        let distances = automata::distances(self.0);
        while distances[id.0]? > 0 {
            id = *self.0[id.0].edges.values().min_by_key(|next| distances[next.0])?;
        }
        Some(id)
    }

    /// The phrases that start with `first` in a state, if they all lead to one entry.
    fn up_to_entry(self, from: StateId, first: Symbol) -> Option<(Nonterminal, StateId)> {
        let (phrases, entries) = self.path(from, first, |id| self.is_entry(id))?;
        entries.first().filter(|_| entries.len() == 1).map(|&entry| (phrases, entry))
    }

    /// The phrases that start with `first` in a state and stop at a goal, and the goals that they
    /// reach. None may pass an accepting state.
    fn path(
        self,
        from: StateId,
        first: Symbol,
        is_goal: impl Fn(StateId) -> bool,
    ) -> Option<(Nonterminal, BTreeSet<StateId>)> {
        let (second, mut goals) = (*self.0[from.0].edges.get(&first)?, BTreeSet::new());
        let phrases = automata::explore(None, MOST_STATES, |&place| match place {
            None => Some((false, [(first, Some(second))].into())),
            Some(id) if is_goal(id) => {
                goals.insert(id);
                Some((true, BTreeMap::new()))
            }
            Some(id) => {
                let edges = self.0[id.0].edges.iter().map(|(&on, &to)| (on, Some(to)));
                (!self.0[id.0].accepting).then(|| (false, edges.collect()))
            }
        })?;
        Some((phrases, goals))
    }
}
