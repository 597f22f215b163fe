//! All states of a network in one list, where a nonterminal is just a state that something calls.
//!
//! So minimising merges equal nonterminals and equal endings of different nonterminals in one step,
//! and a tail call can become a plain move.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};

use ostend_grammar::{TokenId, TokenSet};
use rustc_hash::FxHashMap;

use super::error::PresentError;
use crate::hypothesis::{Nonterminal, Symbol};
use crate::network::graph;
use crate::network::graph::Numbering;
use crate::network::{Network, StateId};

/// Where a run starts.
pub const START: StateId = StateId(0);
/// Spelling out callees may make a pool so many times as large, and add the states of a small one.
const GROWTH_BY_UNFOLDING: usize = 4;
const SMALL: usize = 1000;

/// A network, with the greedy semantics that [`crate::network`] describes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pool {
    pub states: Vec<State>,
}

/// A state of a [`Pool`]. Where it accepts and has no move, its nonterminal returns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub accepting: bool,
    pub moves: BTreeMap<TokenId, Step>,
}

/// Reads a symbol, or the phrase that the state `call` reads from that symbol on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step {
    pub call: Option<StateId>,
    pub target: StateId,
}

impl Step {
    /// A step that calls nothing.
    pub fn to(target: StateId) -> Self {
        Self { call: None, target }
    }

    /// The states that it mentions, the callee first.
    pub fn states(self) -> impl Iterator<Item = StateId> {
        self.call.into_iter().chain([self.target])
    }

    fn map(self, mut change: impl FnMut(StateId) -> StateId) -> Self {
        Self { call: self.call.map(&mut change), target: change(self.target) }
    }
}

impl State {
    /// Whether all that it can do is return.
    pub fn is_final(&self) -> bool {
        self.accepting && self.moves.is_empty()
    }

    /// Whether every run that gets here fails.
    pub fn is_dead(&self) -> bool {
        !self.accepting && self.moves.is_empty()
    }

    /// The symbols on which it moves.
    pub fn symbols(&self) -> TokenSet {
        self.moves.keys().copied().collect()
    }

    /// Each distinct step, with the symbols that take it.
    pub fn groups(&self) -> BTreeMap<Step, TokenSet> {
        let mut groups: BTreeMap<Step, TokenSet> = BTreeMap::new();
        for (&symbol, &step) in &self.moves {
            groups.entry(step).or_default().insert(symbol);
        }
        groups
    }

    /// This state with only the moves on `symbols`.
    pub fn restricted(&self, symbols: &TokenSet) -> Self {
        let kept = self.moves.iter().filter(|(symbol, _)| symbols.contains(**symbol));
        Self { accepting: self.accepting, moves: kept.map(|(&on, &step)| (on, step)).collect() }
    }
}

impl Index<StateId> for Pool {
    type Output = State;

    fn index(&self, id: StateId) -> &State {
        &self.states[id.0]
    }
}

impl IndexMut<StateId> for Pool {
    fn index_mut(&mut self, id: StateId) -> &mut State {
        &mut self.states[id.0]
    }
}

impl Pool {
    /// Copies a network over this many symbols, and checks each of its references.
    pub fn new(network: &Network, symbols: usize) -> Result<Self, PresentError> {
        let mut entries = vec![0];
        for nonterminal in &network.nonterminals {
            entries.push(entries[entries.len() - 1] + nonterminal.states.len());
        }
        let place = |nonterminal: usize, state: StateId| {
            let size = network.nonterminals.get(nonterminal).map_or(0, |it| it.states.len());
            (state.0 < size).then(|| StateId(entries[nonterminal] + state.0))
        };
        place(0, START).ok_or(PresentError::Empty)?;
        let mut pool = Self::default();
        for (index, nonterminal) in network.nonterminals.iter().enumerate() {
            for (number, state) in nonterminal.states.iter().enumerate() {
                let moves = state.moves.iter().map(|(symbol, step)| {
                    let symbol = Some(usize::from(symbol.0)).filter(|&it| it < symbols)?;
                    let call = step.call.map_or(Some(None), |it| place(it.0, START).map(Some))?;
                    Some((TokenId(symbol), Step { call, target: place(index, step.target)? }))
                });
                let moves = moves.collect::<Option<_>>();
                let moves =
                    moves.ok_or(PresentError::Dangling { nonterminal: index, state: number })?;
                pool.add(State { accepting: state.accepting, moves });
            }
        }
        Ok(pool)
    }

    /// Copies a nonterminal, with a number for each symbol. Calls are symbols like tokens.
    pub fn of_nonterminal(
        nonterminal: &Nonterminal,
        mut number: impl FnMut(Symbol) -> TokenId,
    ) -> Self {
        let states = nonterminal.states.iter().map(|state| {
            let moves = state.edges.iter().map(|(&on, &to)| (number(on), Step::to(to)));
            State { accepting: state.accepting, moves: moves.collect() }
        });
        Self { states: states.collect() }
    }

    pub fn add(&mut self, state: State) -> StateId {
        self.states.push(state);
        StateId(self.states.len() - 1)
    }

    /// The pool with another first state, to which no move leads. It must have no calls.
    pub fn starting_with(&self, first: State) -> Self {
        let mut pool = self.clone();
        let entry = pool.add(self[START].clone());
        pool[START] = first;
        let steps = pool.states.iter_mut().flat_map(|state| state.moves.values_mut());
        steps.filter(|step| step.target == START).for_each(|step| step.target = entry);
        pool
    }

    /// The same phrases, and the empty one. The pool must have no calls.
    pub fn or_empty(&self) -> Self {
        let mut pool = self.starting_with(State { accepting: true, ..self[START].clone() });
        pool.minimize();
        pool
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = StateId> + use<> {
        (0..self.states.len()).map(StateId)
    }

    /// The graph that has, for each step, an edge to each state that `links` gives.
    pub fn graph<I: IntoIterator<Item = StateId>>(
        &self,
        links: impl Fn(Step) -> I,
    ) -> Vec<Vec<usize>> {
        let successors = |state: &State| {
            let mut list: Vec<usize> =
                state.moves.values().flat_map(|&step| links(step)).map(|id| id.0).collect();
            list.sort_unstable();
            list.dedup();
            list
        };
        self.states.iter().map(successors).collect()
    }

    /// The states that `entry` reaches without entering a call, breadth first.
    pub fn members(&self, entry: StateId) -> Vec<StateId> {
        let mut seen = vec![false; self.states.len()];
        seen[entry.0] = true;
        let mut members = vec![entry];
        let mut next = 0;
        while let Some(&member) = members.get(next) {
            let targets = self[member].moves.values().map(|step| step.target);
            members.extend(targets.filter(|it| !std::mem::replace(&mut seen[it.0], true)));
            next += 1;
        }
        members
    }

    /// The states that are called, in order.
    pub fn callees(&self) -> Vec<StateId> {
        let steps = self.states.iter().flat_map(|state| state.moves.values());
        let mut callees: Vec<StateId> = steps.filter_map(|step| step.call).collect();
        callees.sort_unstable();
        callees.dedup();
        callees
    }

    /// Gives each symbol another number, or drops its moves.
    pub fn rename_symbols(&mut self, change: impl Fn(TokenId) -> Option<TokenId>) {
        for State { moves, .. } in &mut self.states {
            *moves = moves.iter().filter_map(|(&on, &step)| Some((change(on)?, step))).collect();
        }
    }

    /// The symbols that some move reads.
    pub fn symbols(&self) -> TokenSet {
        self.states.iter().flat_map(|state| state.moves.keys().copied()).collect()
    }

    /// Whether two steps do the same on a symbol, though their callees may differ on others.
    pub fn is_same_move<'p>(
        &'p self,
        symbol: TokenId,
        a: Option<&'p Step>,
        b: Option<&'p Step>,
    ) -> bool {
        let chain = |first: Option<&'p Step>| {
            let steps =
                std::iter::successors(first, move |step| self[step.call?].moves.get(&symbol));
            steps.map(|step| step.target)
        };
        a.is_some() && chain(a).eq(chain(b))
    }

    /// For each state, a number that it shares with the states that move as it does.
    pub fn classes(&self) -> Vec<usize> {
        let initial = self.states.iter().map(|it| it.accepting.into()).collect();
        graph::refine(initial, |id, class| {
            let moves = self.states[id].moves.iter();
            Vec::from_iter(moves.map(|(&on, step)| (on, step.map(|id| StateId(class[id.0])))))
        })
    }

    /// Merges states that move alike, drops those that nothing reaches, and numbers the rest
    /// breadth first, so that equal automata become equal values.
    pub fn minimize(&mut self) {
        self.renumber(&(0..self.states.len()).collect::<Vec<_>>());
        self.renumber(&self.classes());
    }

    fn renumber(&mut self, class: &[usize]) {
        let mut numbers = vec![None; class.len()];
        numbers[class[START.0]] = Some(START);
        let mut originals = vec![START];
        let mut states = Vec::new();
        while let Some(&original) = originals.get(states.len()) {
            let mut state = std::mem::take(&mut self[original]);
            for step in state.moves.values_mut() {
                *step = step.map(|id| {
                    *numbers[class[id.0]].get_or_insert_with(|| {
                        originals.push(id);
                        StateId(originals.len() - 1)
                    })
                });
            }
            states.push(state);
        }
        self.states = states;
    }

    /// Gives each call a callee that does not accept and moves on just the symbols on which it is
    /// called there, as a rule is used in a grammar.
    pub fn make_calls_whole(&mut self) {
        let mut entries = FxHashMap::default();
        let mut id = START;
        while id.0 < self.states.len() {
            for (step, symbols) in self[id].groups() {
                let Some(callee) = step.call else { continue };
                if self[callee].accepting || self[callee].moves.len() != symbols.len() {
                    let entry = State { accepting: false, ..self[callee].restricted(&symbols) };
                    let entry = *entries.entry(entry.clone()).or_insert_with(|| self.add(entry));
                    let whole = Step { call: Some(entry), ..step };
                    self[id].moves.extend(symbols.iter().map(|symbol| (symbol, whole)));
                }
            }
            id.0 += 1;
        }
    }

    /// Replaces a tail call by the callee's own move if it can lead back to itself, which makes a
    /// loop, or if the callee is called in no other way.
    pub fn jump_to_tails(&mut self) {
        let is_tail = |pool: &Self, step: &Step| pool[step.target].is_final();
        let tail_callee = |pool: &Self, step: Step| step.call.filter(|_| is_tail(pool, &step));
        let graph = self.graph(|step| [tail_callee(self, step).unwrap_or(step.target)]);
        let component = graph::components(&graph);
        let steps = self.states.iter().flat_map(|state| state.moves.values());
        let returned_from: BTreeSet<StateId> =
            steps.filter(|step| !is_tail(self, step)).filter_map(|step| step.call).collect();
        for id in self.ids() {
            for (symbol, mut step) in self[id].moves.clone() {
                while let Some(callee) = tail_callee(self, step)
                    && (component[callee.0] == component[id.0] || !returned_from.contains(&callee))
                    && let Some(&own) = self[callee].moves.get(&symbol)
                {
                    step = own;
                }
                self[id].moves.insert(symbol, step);
            }
        }
    }

    /// The same network with every callee that is not recursive spelled out where it is called,
    /// unless that takes too many states.
    pub fn unfolded(&self) -> Option<Self> {
        let component = graph::components(&self.graph(Step::states));
        let recursive: BTreeSet<StateId> = (self.ids())
            .flat_map(|id| self[id].moves.values().filter_map(move |it| Some((id, it.call?))))
            .filter_map(|(id, callee)| (component[id.0] == component[callee.0]).then_some(callee))
            .collect();
        let mut stacks = Numbering::starting_with(vec![START]);
        let mut pool = Self::default();
        while let Some(stack) = stacks.get(pool.states.len()).cloned() {
            let mut state = State { accepting: true, moves: BTreeMap::new() };
            for (depth, &frame) in stack.iter().enumerate().rev() {
                for (&symbol, &(mut step)) in &self[frame].moves {
                    let Entry::Vacant(slot) = state.moves.entry(symbol) else { continue };
                    let mut next = stack[..depth].to_vec();
                    while let Some(callee) = step.call.filter(|it| !recursive.contains(it)) {
                        next.push(step.target);
                        step = *self[callee].moves.get(&symbol)?;
                    }
                    next.retain(|&it| !self[it].is_final());
                    next.push(step.target);
                    let call = step.call.map(|callee| StateId(stacks.number(vec![callee])));
                    slot.insert(Step { call, target: StateId(stacks.number(next)) });
                }
                state.accepting = self[frame].accepting;
                if !state.accepting {
                    break;
                }
            }
            if pool.add(state).0 > GROWTH_BY_UNFOLDING * self.states.len() + SMALL {
                return None;
            }
        }
        Some(pool)
    }
}
