//! Removes the moves that no accepted input takes.
//!
//! Greed makes this more than reachability. A callee may swallow all that its caller needs next.
//! And a move that leads nowhere may still matter, because it keeps a module from returning or,
//! if its token is contextual, keeps another token from matching. Such a move stays as a trap.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{TokenId, TokenSet};

use super::pool::{Pool, START, State, Step};
use super::{ReadableError, graph};
use crate::network::StateId;

/// For each move, the symbols before which its module can return once the move is taken.
pub struct Exits {
    /// Stands for the end of the input, and comes after every symbol.
    end: TokenId,
    of_move: Vec<BTreeMap<TokenId, TokenSet>>,
    /// The same for each state, whatever comes next.
    of_state: Vec<TokenSet>,
}

impl Exits {
    pub fn new(pool: &Pool) -> Self {
        let end = TokenId(pool.symbols().iter().last().map_or(0, |last| last.0 + 1));
        let at_once = |state: &State| {
            let others = (0..=end.0).map(TokenId).filter(|it| !state.moves.contains_key(it));
            others.filter(|_| state.accepting).collect()
        };
        let nothing = |state: &State| state.moves.keys().map(|&on| (on, TokenSet::new())).collect();
        let of_move = pool.states.iter().map(nothing).collect();
        let mut exits = Self { end, of_move, of_state: pool.states.iter().map(at_once).collect() };
        let users = graph::reversed(&pool.graph(Step::states));
        let mut pending: BTreeSet<usize> = (0..pool.states.len()).collect();
        while let Some(id) = pending.pop_last() {
            if exits.update(pool, StateId(id)) {
                pending.extend(&users[id]);
            }
        }
        exits
    }

    fn update(&mut self, pool: &Pool, id: StateId) -> bool {
        let mut changed = false;
        let mut known: BTreeMap<(StateId, TokenSet), TokenSet> = BTreeMap::new();
        for (&symbol, &Step { call, target }) in &pool[id].moves {
            let found = match call.map(|callee| self.of_move[callee.0].get(&symbol)) {
                None => self.of_state[target.0].clone(),
                Some(None) => continue,
                Some(Some(next)) => {
                    let entry = known.entry((target, next.clone()));
                    entry.or_insert_with(|| self.resumed(pool, target, next)).clone()
                }
            };
            changed |= self.of_move[id.0].entry(symbol).or_default().union_with(&found);
            self.of_state[id.0].union_with(&found);
        }
        changed
    }

    /// The exits of a state that is entered before one of the symbols `next`.
    fn resumed(&self, pool: &Pool, id: StateId, next: &TokenSet) -> TokenSet {
        let mut found = if pool[id].accepting { next.clone() } else { TokenSet::new() };
        pool[id].moves.keys().for_each(|&symbol| found.remove(symbol));
        for (_, exits) in self.of_move[id.0].iter().filter(|(on, _)| next.contains(**on)) {
            found.union_with(exits);
        }
        found
    }

    /// The symbols that can come next when `callee` has read a phrase that starts in `symbols`.
    pub fn after(&self, callee: StateId, symbols: &TokenSet) -> TokenSet {
        let mut next = TokenSet::new();
        for exits in symbols.iter().filter_map(|symbol| self.of_move[callee.0].get(&symbol)) {
            next.union_with(exits);
        }
        next
    }
}

/// For each state, the symbols on which its callers may move if it returns.
pub fn followers(pool: &Pool) -> Vec<TokenSet> {
    let mut follow = vec![TokenSet::new(); pool.states.len()];
    let mut pending: BTreeSet<StateId> = pool.ids().collect();
    while let Some(id) = pending.pop_first() {
        let own = follow[id.0].clone();
        for Step { call, target } in pool[id].moves.values().copied().collect::<BTreeSet<_>>() {
            pending.extend(follow[target.0].union_with(&own).then_some(target));
            if let Some(callee) = call {
                let mut next = pool[target].symbols();
                if pool[target].accepting {
                    next.union_with(&own);
                }
                pending.extend(follow[callee.0].union_with(&next).then_some(callee));
            }
        }
    }
    follow
}

/// Leaves the moves that can lead to a return, and traps, which lead straight to a dead state.
pub fn drop_dead_moves(pool: &mut Pool, contextual: &TokenSet) -> Result<(), ReadableError> {
    pool.minimize();
    let exits = Exits::new(pool);
    if !exits.of_state[START.0].contains(exits.end) {
        return Err(ReadableError::Empty);
    }
    let dead = pool.add(State::default());
    for (state, exits) in pool.states.iter_mut().zip(&exits.of_move) {
        let hopeless = exits.iter().filter(|(_, exits)| exits.is_empty());
        state.moves.extend(hopeless.map(|(&symbol, _)| (symbol, Step::to(dead))));
    }
    let follow = followers(pool);
    for (State { accepting, moves }, follow) in pool.states.iter_mut().zip(&follow) {
        let matters = |on: TokenId| contextual.contains(on) || *accepting && follow.contains(on);
        moves.retain(|&symbol, step| step.target != dead || matters(symbol));
    }
    pool.minimize();
    Ok(())
}

/// Drops, after each call, the moves on symbols that the callee never leaves unread. This shows
/// which calls are tail calls.
pub fn drop_swallowed_moves(pool: &mut Pool) {
    let exits = Exits::new(pool);
    let mut copies: BTreeMap<(StateId, TokenSet), StateId> = BTreeMap::new();
    let mut originals = Vec::new();
    let known = pool.states.len();
    for id in pool.ids() {
        for (step, symbols) in pool[id].groups() {
            let Some(callee) = step.call else { continue };
            let next = exits.after(callee, &symbols);
            let kept: TokenSet =
                pool[step.target].moves.keys().copied().filter(|&it| next.contains(it)).collect();
            if kept.len() < pool[step.target].moves.len() {
                let target = *copies.entry((step.target, kept.clone())).or_insert_with(|| {
                    originals.push((step.target, kept));
                    StateId(known + originals.len() - 1)
                });
                pool[id].moves.extend(symbols.iter().map(|on| (on, Step { target, ..step })));
            }
        }
    }
    for (original, kept) in originals {
        pool.add(pool[original].restricted(&kept));
    }
    pool.minimize();
}

/// Spells out each trap on `x` as `x x+ x`, since a grammar has no word for failure. The greedy
/// loop leaves no `x` for the end, so nothing gets through.
pub fn spell_traps(pool: &mut Pool) {
    let mut traps = BTreeMap::new();
    for id in pool.ids() {
        for (symbol, step) in pool[id].moves.clone() {
            if pool[step.target].is_dead() {
                let trap = *traps.entry(symbol).or_insert_with(|| {
                    let only =
                        |accepting, step| State { accepting, moves: [(symbol, step)].into() };
                    let more = pool.add(only(true, Step::to(StateId(pool.states.len()))));
                    let call = Some(pool.add(only(false, Step::to(more))));
                    let end = pool.add(State { accepting: true, moves: BTreeMap::new() });
                    let target = pool.add(only(false, Step::to(end)));
                    pool.add(only(false, Step { call, target }))
                });
                pool[id].moves.insert(symbol, Step::to(trap));
            }
        }
    }
}
