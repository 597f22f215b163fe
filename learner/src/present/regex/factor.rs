//! Splits the language of an automaton into `head tail | rest`.
//!
//! A regular expression need not be deterministic. In `[0-9]+(\.post)?(\.dev)?`, one state reads
//! both dots, and an expression that follows the automaton repeats all that comes after them.
//! Taking the tail off first avoids that.

use std::collections::BTreeSet;

use ostend_grammar::TokenSet;

use crate::network::StateId;
use crate::network::graph::Numbering;
use crate::present::pool::{Pool, START, State, Step};
use crate::present::prune;

/// The most states that are compared in pairs.
const LARGEST: usize = 150;
/// A split is given up once its rest has so many times the states of the whole.
const MOST_GROWTH: usize = 4;

/// Minimal automata, each smaller than the one that they were taken from.
pub struct Factors {
    pub head: Pool,
    pub tail: Pool,
    pub rest: Option<Pool>,
}

impl Factors {
    fn sizes(&self) -> impl Iterator<Item = usize> {
        [&self.head, &self.tail].into_iter().chain(&self.rest).map(|it| it.states.len())
    }
}

/// The most even split whose tail is the language of one state.
pub fn split(pool: &Pool) -> Option<Factors> {
    let size = Some(pool.states.len()).filter(|&size| size <= LARGEST)?;
    let within = inclusions(pool);
    let is_shared = |id: &StateId| within[id.0].iter().filter(|&&it| it).count() > 1;
    let tails = pool.ids().filter(|&id| !pool[id].is_final()).filter(is_shared);
    let splits = tails.filter_map(|tail| split_at(pool, tail, &within[tail.0]));
    let splits = splits.filter(|it| it.sizes().all(|it| it < size));
    splits.min_by_key(|it| it.sizes().map(|size| size * size).sum::<usize>())
}

/// `holds` says which states can read all that `tail` can.
fn split_at(pool: &Pool, tail: StateId, holds: &[bool]) -> Option<Factors> {
    let mut head = pool.clone();
    head.states.iter_mut().zip(holds).for_each(|(state, &holds)| state.accepting = holds);
    let from_tail = pool.starting_with(pool[tail].clone());

    // The rest is what no run of the tail, started where the head may end, accepts.
    let started = |id: StateId, mut runs: BTreeSet<StateId>| {
        runs.extend(holds[id.0].then_some(tail));
        (id, runs)
    };
    let mut places = Numbering::starting_with(started(START, BTreeSet::new()));
    let mut rest = Pool::default();
    while let Some((id, runs)) = places.get(rest.states.len()).cloned() {
        let moves = pool[id].moves.iter().map(|(&symbol, step)| {
            let runs = runs.iter().filter_map(|&run| Some(pool[run].moves.get(&symbol)?.target));
            (symbol, Step::to(StateId(places.number(started(step.target, runs.collect())))))
        });
        let accepting = pool[id].accepting && !runs.iter().any(|&run| pool[run].accepting);
        if rest.add(State { accepting, moves: moves.collect() }).0 > MOST_GROWTH * pool.states.len()
        {
            return None;
        }
    }
    let trimmed =
        |mut pool: Pool| prune::drop_dead_moves(&mut pool, &TokenSet::new()).ok().map(|()| pool);
    Some(Factors { head: trimmed(head)?, tail: trimmed(from_tail)?, rest: trimmed(rest) })
}

/// Whether all the texts of one state are texts of another.
fn inclusions(pool: &Pool) -> Vec<Vec<bool>> {
    let size = pool.states.len();
    let mut within = vec![vec![true; size]; size];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (small, large) in pool.ids().rev().flat_map(|id| pool.ids().map(move |it| (id, it))) {
            let follows = |(symbol, step): (_, &Step)| {
                pool[large].moves.get(symbol).is_some_and(|it| within[step.target.0][it.target.0])
            };
            let ends = !pool[small].accepting || pool[large].accepting;
            if within[small.0][large.0] && !(ends && pool[small].moves.iter().all(follows)) {
                (within[small.0][large.0], changed) = (false, true);
            }
        }
    }
    within
}
