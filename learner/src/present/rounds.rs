//! Makes one round of a loop a module of its own where greed has smudged the loop.
//!
//! In `("a" "b"?! | "b" "c")*`, the state after `a` has the moves of the loop's head, but for the
//! one on `b`, where its own wins. So no state is part of another, and the expression would spell
//! the loop out twice. A module says it exactly, since a module's moves win over its caller's.

use std::collections::BTreeMap;

use ostend_grammar::{TokenId, TokenSet};

use super::pool::{Pool, START, State, Step};
use super::prune::Exits;
use crate::network::StateId;
use crate::network::graph;

const MOST_LOOPS: usize = 12;
/// How many states are tried as the head of a loop.
const MOST_HEADS: usize = 100;

/// The pool with such loops rewritten, if it has any.
pub fn extract(pool: &Pool) -> Option<Pool> {
    std::iter::successors(extract_one(pool), extract_one).take(MOST_LOOPS).last()
}

fn extract_one(pool: &Pool) -> Option<Pool> {
    let arrivals = arrivals(pool);
    let looping = graph::on_cycle(&pool.graph(|step| [step.target]));
    let mut heads: Vec<StateId> =
        pool.ids().filter(|&id| looping[id.0] && pool[id].moves.len() > 1).collect();
    heads.sort_by_key(|&id| std::cmp::Reverse(pool[id].groups().len()));
    heads.truncate(MOST_HEADS);
    let mut candidates = Vec::new();
    for head in heads {
        let flaws = |id: StateId| flaws(pool, &pool[id], &pool[head], arrivals[id.0].as_ref());
        let ends: Vec<Option<usize>> = pool.ids().map(flaws).collect();
        let (count, flawed) =
            (ends.iter().flatten().count(), ends.iter().flatten().filter(|&&it| it > 0).count());
        candidates.extend((flawed > 0).then_some((count, count - flawed, head, ends)));
    }
    candidates.sort();
    candidates.into_iter().rev().find_map(|(_, _, head, ends)| with_round(pool, head, &ends))
}

/// For each state that is reached only after calls, the symbols that can come next there.
fn arrivals(pool: &Pool) -> Vec<Option<TokenSet>> {
    let exits = Exits::new(pool);
    let mut arrivals = vec![Some(TokenSet::new()); pool.states.len()];
    pool.callees().into_iter().chain([START]).for_each(|entry| arrivals[entry.0] = None);
    for (step, symbols) in pool.states.iter().flat_map(State::groups) {
        match (step.call, &mut arrivals[step.target.0]) {
            (Some(callee), Some(next)) => _ = next.union_with(&exits.after(callee, &symbols)),
            (_, next) => *next = None,
        }
    }
    arrivals
}

/// If a state behaves as some moves of its own followed by the head, how many of the head's moves
/// it lacks because its own or a callee's win.
fn flaws(pool: &Pool, state: &State, head: &State, next: Option<&TokenSet>) -> Option<usize> {
    let mut flaws = 0;
    for (&symbol, step) in head.moves.iter().take_while(|_| state.accepting == head.accepting) {
        match state.moves.get(&symbol) {
            None if next.is_none_or(|next| next.contains(symbol)) => return None,
            own => flaws += usize::from(!pool.is_same_move(symbol, own, Some(step))),
        }
    }
    (state.accepting == head.accepting && flaws * 2 <= head.moves.len()).then_some(flaws)
}

/// Calls a new module on each of the head's moves that always comes to one of the `ends` of a round.
fn with_round(pool: &Pool, head: StateId, ends: &[Option<usize>]) -> Option<Pool> {
    let size = pool.states.len();
    let in_round = |id: StateId| {
        let is_own = |(on, step): &(&TokenId, &Step)| {
            ends[id.0].is_none() || !pool.is_same_move(**on, pool[head].moves.get(*on), Some(*step))
        };
        let moves = pool[id].moves.iter().filter(is_own).map(|(&on, &step)| (on, step)).collect();
        State { accepting: ends[id.0].is_some(), moves }
    };
    let round = Pool { states: pool.ids().map(in_round).collect() };
    let successors = round.graph(|step| [step.target]);
    let leaving = pool.ids().filter(|&id| pool[id].accepting && ends[id.0].is_none());
    let mut escapes = vec![false; size];
    for id in graph::postorder(&graph::reversed(&successors), leaving.map(|id| id.0)) {
        escapes[id] = true;
    }
    let mut entry = pool[head].moves.clone();
    entry.retain(|_, step| !escapes[step.target.0] && !pool[step.target].is_dead());
    let reached = graph::postorder(&successors, entry.values().map(|step| step.target.0));
    if !reached.iter().any(|&id| ends[id].is_some_and(|flaws| flaws > 0)) {
        return None;
    }

    let mut result = pool.clone();
    let call = Step { call: Some(StateId(2 * size)), target: head };
    for (symbol, step) in result.states.iter_mut().flat_map(|state| &mut state.moves) {
        if pool.is_same_move(*symbol, entry.get(symbol), Some(step)) {
            *step = call;
        }
    }
    for State { accepting, moves } in
        round.states.into_iter().chain([State { accepting: false, moves: entry }])
    {
        let shifted =
            |(on, step): (_, Step)| (on, Step { target: StateId(step.target.0 + size), ..step });
        result.add(State {
            accepting,
            moves: moves.into_iter().map(shifted).collect::<BTreeMap<_, _>>(),
        });
    }
    result.make_calls_whole();
    result.minimize();
    Some(result)
}
