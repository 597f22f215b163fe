//! The automata of a hypothesis, one at a time and all together: building, trimming, minimising.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::Hash;

use ostend_grammar::{RuleId, TokenId};

use crate::hypothesis::{Hypothesis, Nonterminal, State, Symbol};
use crate::network::StateId;
use crate::network::graph::{self, Numbering};

/// Where a nonterminal starts.
pub const ENTRY: StateId = StateId(0);

/// The nonterminal that a symbol calls.
pub fn callee(symbol: Symbol) -> Option<RuleId> {
    if let Symbol::Call(rule) = symbol { Some(rule) } else { None }
}

/// The token that a symbol reads itself.
pub fn token(symbol: Symbol) -> Option<TokenId> {
    if let Symbol::Token(token) | Symbol::Echo(token) = symbol { Some(token) } else { None }
}

/// The states of all that the start reaches.
pub fn frames(grammar: &Hypothesis) -> impl Iterator<Item = (RuleId, StateId)> {
    reachable(grammar).into_iter().flat_map(|rule| {
        (0..grammar.nonterminals[rule.0].states.len()).map(move |id| (rule, StateId(id)))
    })
}

/// The symbols on all the edges of a nonterminal.
pub fn symbols(nonterminal: &Nonterminal) -> impl Iterator<Item = Symbol> {
    nonterminal.states.iter().flat_map(|state| state.edges.keys().copied())
}

/// For each nonterminal, those that it calls from its first so many states.
pub fn calls(grammar: &Hypothesis, states: usize) -> Vec<Vec<usize>> {
    let callees = |nonterminal: &Nonterminal| {
        let symbols = nonterminal.states.iter().take(states).flat_map(|it| it.edges.keys());
        Vec::from_iter(symbols.filter_map(|&it| callee(it)).map(|it| it.0))
    };
    grammar.nonterminals.iter().map(callees).collect()
}

/// The nonterminals that the start reaches, callees first.
pub fn reachable(grammar: &Hypothesis) -> Vec<RuleId> {
    graph::postorder(&calls(grammar, usize::MAX), [0]).into_iter().map(RuleId).collect()
}

/// The nonterminals that restrictions name.
pub fn restricted(grammar: &Hypothesis) -> impl Iterator<Item = RuleId> {
    let restrictions = grammar.restrictions.iter();
    restrictions.flat_map(|it| it.inside.iter().chain(&it.not_across).chain([&it.subject])).copied()
}

/// The nonterminals that restrictions and checks name. Each must stay itself.
pub fn named(grammar: &Hypothesis) -> BTreeSet<RuleId> {
    restricted(grammar).chain(grammar.unchecked.iter().copied()).collect()
}

/// About how much there is to read in a nonterminal. Tokens that lead one way count as one, and
/// so does a way that several states have, as those of `a? b? c` have `c`.
pub fn size(nonterminal: &Nonterminal) -> usize {
    let ways = nonterminal.states.iter().flat_map(|state| {
        let edges = state.edges.iter().map(|(&on, &target)| ((callee(on), target), on));
        BTreeMap::from_iter(edges)
    });
    BTreeSet::from_iter(ways).len()
}

/// The [`size`] of all that the start reaches.
pub fn total_size(grammar: &Hypothesis) -> usize {
    reachable(grammar).iter().map(|it| size(&grammar.nonterminals[it.0])).sum()
}

/// The minimal automaton of all that `describe` leads to from `entry`, or nothing if it gives up or
/// leads to more than `limit` places. It says whether a place accepts, and where symbols lead.
pub fn explore<P: Clone + Eq + Hash>(
    entry: P,
    limit: usize,
    mut describe: impl FnMut(&P) -> Option<(bool, BTreeMap<Symbol, P>)>,
) -> Option<Nonterminal> {
    let mut places = Numbering::starting_with(entry);
    let mut states = Vec::new();
    while let Some(place) = places.get(states.len()) {
        let (accepting, edges) = describe(place).filter(|_| places.len() <= limit)?;
        let edges = edges.into_iter().map(|(on, next)| (on, StateId(places.number(next))));
        states.push(State { accepting, edges: edges.collect() });
    }
    Some(minimal(&states))
}

/// For each state, those that its edges lead to.
pub fn successors(states: &[State]) -> Vec<Vec<usize>> {
    states.iter().map(|state| state.edges.values().map(|it| it.0).collect()).collect()
}

/// For each state, the fewest edges that lead to an accepting one.
pub fn distances(states: &[State]) -> Vec<Option<usize>> {
    let predecessors = graph::reversed(&successors(states));
    let mut distances = Vec::from_iter(states.iter().map(|it| it.accepting.then_some(0)));
    let mut pending = VecDeque::from_iter((0..states.len()).filter(|&id| states[id].accepting));
    while let Some(id) = pending.pop_front() {
        for &before in &predecessors[id] {
            if distances[before].is_none() {
                distances[before] = distances[id].map(|it| it + 1);
                pending.push_back(before);
            }
        }
    }
    distances
}

/// The automaton without dead, unreachable or equal states, numbered breadth first.
pub fn minimal(states: &[State]) -> Nonterminal {
    let distances = distances(states);
    let edges = |id: usize| states[id].edges.iter().filter(|edge| distances[edge.1.0].is_some());
    let initial = states.iter().map(|it| it.accepting.into()).collect();
    let class = graph::refine(initial, |id, class| {
        Vec::from_iter(edges(id).map(|(&on, target)| (on, class[target.0])))
    });
    let mut member = vec![0; states.len()];
    class.iter().enumerate().for_each(|(id, &class)| member[class] = id);
    let mut order = Numbering::starting_with(class[ENTRY.0]);
    let mut kept = Vec::new();
    while let Some(id) = order.get(kept.len()).map(|&class| member[class]) {
        let edges = edges(id).map(|(&on, target)| (on, StateId(order.number(class[target.0]))));
        kept.push(State { accepting: states[id].accepting, edges: edges.collect() });
    }
    Nonterminal { states: kept }
}

/// The nonterminal with each symbol replaced or dropped. Edges that become one are united.
fn relabelled(
    nonterminal: &Nonterminal,
    change: impl Fn(Symbol) -> Option<Symbol>,
) -> Option<Nonterminal> {
    explore(BTreeSet::from([ENTRY]), 4 * nonterminal.states.len() + 4, |ids| {
        let states = || ids.iter().filter_map(|id| nonterminal.states.get(id.0));
        let mut edges: BTreeMap<Symbol, BTreeSet<StateId>> = BTreeMap::new();
        for (&symbol, &target) in states().flat_map(|state| &state.edges) {
            if let Some(symbol) = change(symbol).filter(|_| target.0 < nonterminal.states.len()) {
                edges.entry(symbol).or_default().insert(target);
            }
        }
        Some((states().any(|state| state.accepting), edges))
    })
}

/// Gives each token another number, or drops its edges.
pub fn rename_tokens(grammar: &mut Hypothesis, change: impl Fn(TokenId) -> Option<TokenId>) {
    let change = |symbol| match symbol {
        Symbol::Token(token) => change(token).map(Symbol::Token),
        Symbol::Echo(token) => change(token).map(Symbol::Echo),
        call => Some(call),
    };
    for State { edges, .. } in grammar.nonterminals.iter_mut().flat_map(|it| &mut it.states) {
        *edges = edges.iter().filter_map(|(&on, &target)| Some((change(on)?, target))).collect();
    }
}

/// Whether two tokens lead the same way from every state that is in use.
pub fn move_alike(grammar: &Hypothesis, a: TokenId, b: TokenId) -> bool {
    let mut states =
        reachable(grammar).into_iter().flat_map(|it| &grammar.nonterminals[it.0].states);
    states.all(|state| {
        [Symbol::Token, Symbol::Echo]
            .iter()
            .all(|on| state.edges.get(&on(a)) == state.edges.get(&on(b)))
    })
}

/// Whether all that can follow each call of a nonterminal can also stand in its place.
pub fn is_optional(grammar: &Hypothesis, rule: RuleId) -> bool {
    let can_skip = |(caller, id): (RuleId, StateId)| {
        let states = &grammar.nonterminals[caller.0].states;
        let (before, edges) = (&states[id.0], &states[id.0].edges);
        edges.get(&Symbol::Call(rule)).map(|next| &states[next.0]).is_none_or(|after| {
            (before.accepting || !after.accepting)
                && after.edges.iter().all(|(on, target)| edges.get(on) == Some(target))
        })
    };
    (rule.0 > 0 || grammar.accepts_empty) && frames(grammar).all(can_skip)
}

/// Whether a trim nonterminal derives nothing.
pub fn is_void(nonterminal: &Nonterminal) -> bool {
    nonterminal.states[ENTRY.0].edges.is_empty()
}

/// Leaves only the edges that some phrase takes, and minimises each nonterminal.
pub fn trim(grammar: &mut Hypothesis) {
    loop {
        drop_unproductive(grammar);
        let used = reachable(grammar);
        let mut restrictions = grammar.restrictions.iter();
        let never_allowed = restrictions.find(|it| {
            used.contains(&it.subject)
                && !is_void(&grammar.nonterminals[it.subject.0])
                && !it.inside.iter().any(|it| used.contains(it))
        });
        let Some(restriction) = never_allowed else { return };
        grammar.nonterminals[restriction.subject.0] = Nonterminal::default();
    }
}

fn drop_unproductive(grammar: &mut Hypothesis) {
    let mut productive = vec![false; grammar.nonterminals.len()];
    let trimmed = |nonterminal: &Nonterminal, productive: &[bool]| {
        let derives = |rule: RuleId| productive.get(rule.0) == Some(&true);
        relabelled(nonterminal, |on| callee(on).is_none_or(derives).then_some(on))
            .unwrap_or_else(|| Nonterminal { states: vec![State::default()] })
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (id, nonterminal) in grammar.nonterminals.iter().enumerate().rev() {
            if !productive[id] && !is_void(&trimmed(nonterminal, &productive)) {
                (productive[id], changed) = (true, true);
            }
        }
    }
    grammar.nonterminals.iter_mut().for_each(|it| *it = trimmed(it, &productive));
}

/// For each nonterminal where its states start among all, and for each of those a class. States
/// of one class differ in name only, even recursively.
fn classes(grammar: &Hypothesis) -> (Vec<usize>, Vec<usize>) {
    let named = named(grammar);
    let (mut entries, mut states, mut initial) = (Vec::new(), Vec::new(), Vec::new());
    for (id, nonterminal) in grammar.nonterminals.iter().enumerate() {
        let entry = states.len();
        entries.push(entry);
        states.extend(nonterminal.states.iter().map(|state| (entry, state)));
        initial.extend(nonterminal.states.iter().map(|state| usize::from(state.accepting)));
        if named.contains(&RuleId(id)) {
            initial[entry] = 2 + id;
        }
    }
    let class = graph::refine(initial, |id, class| {
        let (entry, state) = states[id];
        BTreeSet::from_iter(state.edges.iter().map(|(&on, target)| {
            let on = callee(on).map_or(on, |it| Symbol::Call(RuleId(class[entries[it.0]])));
            (on, class[entry + target.0])
        }))
    });
    (entries, class)
}

/// Replaces by a call each copy of a nonterminal of over `least` size that ends another. To tell
/// `(a)` from the cast `(a) b` copies all that may follow, which is a whole expression.
pub fn call_copies(grammar: &mut Hypothesis, least: usize) {
    let (entries, class) = classes(grammar);
    let mut large = reachable(grammar);
    large.retain(|it| size(&grammar.nonterminals[it.0]) > least);
    for (id, nonterminal) in grammar.nonterminals.iter_mut().enumerate() {
        let (mut states, end) = (nonterminal.states.clone(), StateId(nonterminal.states.len()));
        for (at, state) in states.iter_mut().enumerate().skip(1) {
            let is_copied = |it: &&RuleId| class[entries[it.0]] == class[entries[id] + at];
            if let Some(&original) = large.iter().find(is_copied).filter(|it| it.0 != id) {
                state.edges = [(Symbol::Call(original), end)].into();
            }
        }
        if states != nonterminal.states {
            states.push(State { accepting: true, ..State::default() });
            *nonterminal = minimal(&states);
        }
    }
}

/// Lets calls go to the first of the nonterminals that differ in name only, even recursively.
pub fn merge_equal(grammar: &mut Hypothesis) {
    let (entries, class) = classes(grammar);
    let first = |rule: RuleId| entries.iter().position(|&it| class[it] == class[entries[rule.0]]);
    let change = |on| Some(callee(on).and_then(first).map_or(on, |it| Symbol::Call(RuleId(it))));
    for nonterminal in &mut grammar.nonterminals {
        if let Some(merged) = relabelled(nonterminal, change) {
            *nonterminal = merged;
        }
    }
}
