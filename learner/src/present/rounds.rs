//! Gives the body of a loop a nonterminal of its own, where a greedy repeat hides the loop.
//!
//! ```text
//! in:   the automaton of ("a" "b"?! | "b" "c")*
//! out:  list = item* ;   item = "a" "b"?! | "b" "c" ;
//! ```
//!
//! The state after `a` has the moves of the loop's head, but for the one on `b`, where its own
//! wins. So no state is part of another, and the expression would spell the loop out twice. A
//! nonterminal for one *round* says it exactly, since a callee's moves win over its caller's.
//!
//! A symbol may stand for many tokens. After `f(x)`, a call of `arguments` wins `(` from the
//! statement `(a).b = 1`, though the two moves have no symbol in common.

use std::collections::BTreeMap;

use ostend_grammar::{TokenId, TokenSet};

use super::pool::{Pool, START, State, Step};
use super::prune::Exits;
use crate::network::StateId;
use crate::network::graph;

/// How many loops of one pool are rewritten.
const MOST_LOOPS: usize = 12;
/// How many states are tried as the head of a loop.
const MOST_HEADS: usize = 100;

/// A pool with a nonterminal for the round of a loop.
pub struct Rounds {
    pub pool: Pool,
    /// The tokens that a round must win from the next, or the language would grow.
    pub shadowed: TokenSet,
}

/// The pool with such loops rewritten, if it has any. `starts` has the tokens that can start each
/// symbol.
pub fn extract(pool: &Pool, starts: &[TokenSet]) -> Option<Rounds> {
    let next = |before: &Rounds| {
        let mut rounds = extract_one(&before.pool, starts)?;
        rounds.shadowed.union_with(&before.shadowed);
        Some(rounds)
    };
    std::iter::successors(extract_one(pool, starts), next).take(MOST_LOOPS).last()
}

fn extract_one(pool: &Pool, starts: &[TokenSet]) -> Option<Rounds> {
    let arrivals = arrivals(pool);
    let looping = graph::on_cycle(&pool.graph(|step| [step.target]));
    let mut heads: Vec<StateId> =
        pool.ids().filter(|&id| looping[id.0] && pool[id].moves.len() > 1).collect();
    heads.sort_by_key(|&id| std::cmp::Reverse(pool[id].groups().len()));
    heads.truncate(MOST_HEADS);
    let mut candidates = Vec::new();
    for head in heads {
        let lost = |id: StateId| lost(pool, &pool[id], &pool[head], &arrivals[id.0], starts);
        let ends: Vec<Option<TokenSet>> = pool.ids().map(lost).collect();
        let count = ends.iter().flatten().count();
        let whole = ends.iter().flatten().filter(|it| it.is_empty()).count();
        candidates.extend((whole < count).then_some(((count, whole, head), ends)));
    }
    candidates.sort_by_key(|it| it.0);
    candidates.into_iter().rev().find_map(|((_, _, head), ends)| with_round(pool, head, &ends))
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

/// If a state behaves as some moves of its own followed by the head, the tokens on which it lacks
/// the head's moves because its own or a callee's win. Only the symbols `next` can come there.
fn lost(
    pool: &Pool,
    state: &State,
    head: &State,
    next: &Option<TokenSet>,
    starts: &[TokenSet],
) -> Option<TokenSet> {
    let is_shared = |on: &TokenId| pool.is_same_move(*on, state.moves.get(on), head.moves.get(on));
    let is_near = state.accepting == head.accepting && state.moves.len() * 2 >= head.moves.len();
    let (kept, lacking): (Vec<_>, Vec<_>) =
        is_near.then(|| head.moves.keys().copied().partition(is_shared))?;
    let tokens = |symbols: &[TokenId]| {
        TokenSet::from_iter(symbols.iter().flat_map(|symbol| starts[symbol.0].iter()))
    };
    let own = tokens(&Vec::from_iter(state.moves.keys().copied().filter(|it| !is_shared(it))));
    let is_beaten = |&symbol: &TokenId| {
        next.as_ref().is_some_and(|next| !next.contains(symbol))
            || starts[symbol.0].iter().all(|token| own.contains(token))
    };
    let lost =
        (lacking.len() <= kept.len() && lacking.iter().all(is_beaten)).then(|| tokens(&lacking))?;
    // Greed wins a token from every move that starts with it.
    (!lost.intersects(&tokens(&kept))).then_some(lost)
}

/// Calls a new nonterminal on each of the head's moves that always comes to one of the `ends` of a
/// round.
fn with_round(pool: &Pool, head: StateId, ends: &[Option<TokenSet>]) -> Option<Rounds> {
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
    let lost = reached.iter().flat_map(|&id| &ends[id]);
    let shadowed = TokenSet::from_iter(lost.flat_map(TokenSet::iter));
    if shadowed.is_empty() {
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
    Some(Rounds { pool: result, shadowed })
}
