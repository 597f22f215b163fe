//! Removes the moves that no accepted input takes.
//!
//! Greed makes this more than reachability. A callee may swallow all that its caller needs next.
//! And a move that leads nowhere may still matter, because it keeps a nonterminal from returning
//! or, if its token is contextual, keeps another token from matching. Such a move stays as a trap.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{TokenId, TokenSet};
use rustc_hash::FxHashMap;

use super::error::PresentError;
use super::pool::{Pool, START, State, Step};
use crate::network::StateId;
use crate::network::graph;

/// For each move, the symbols before which its nonterminal can return once the move is taken.
pub struct Exits<'p> {
    pool: &'p Pool,
    /// Stands for the end of the input, and comes after every symbol.
    end: TokenId,
    /// Those of the moves that call. Any other has the exits of its target.
    of_call: FxHashMap<(StateId, TokenId), TokenSet>,
    /// Those of each state, whatever comes next.
    of_state: Vec<TokenSet>,
}

impl<'p> Exits<'p> {
    pub fn new(pool: &'p Pool) -> Self {
        let end = TokenId(pool.symbols().iter().last().map_or(0, |last| last.0 + 1));
        let all: TokenSet = (0..=end.0).map(TokenId).collect();
        let of_state = pool.states.iter().map(|state| unread(state, &all)).collect();
        let mut exits = Self { pool, end, of_call: FxHashMap::default(), of_state };
        let users = graph::reversed(&pool.graph(Step::states));
        let callers =
            graph::reversed(&pool.graph(|step| step.states().filter(move |_| step.call.is_some())));
        let mut pending: BTreeSet<usize> = (0..pool.states.len()).collect();
        while let Some(id) = pending.pop_last() {
            if exits.update(StateId(id)) {
                pending.extend(&users[id]);
                // A call reads the exits of its callee's and its target's own targets.
                pending.extend(users[id].iter().flat_map(|&user| &callers[user]));
            }
        }
        exits
    }

    /// Whether anything grew that other states depend on.
    fn update(&mut self, id: StateId) -> bool {
        let mut all = self.of_state[id.0].clone();
        let mut changed = false;
        let mut known: FxHashMap<(StateId, TokenSet), TokenSet> = FxHashMap::default();
        for (&symbol, &Step { call, target }) in &self.pool[id].moves {
            let Some(callee) = call else {
                all.union_with(&self.of_state[target.0]);
                continue;
            };
            let Some(next) = self.of_move(callee, symbol) else { continue };
            let found =
                known.entry((target, next.clone())).or_insert_with(|| self.resumed(target, next));
            all.union_with(found);
            changed |= self.of_call.entry((id, symbol)).or_default().union_with(found);
        }
        self.of_state[id.0].union_with(&all) || changed
    }

    fn of_move(&self, id: StateId, symbol: TokenId) -> Option<&TokenSet> {
        let step = self.pool[id].moves.get(&symbol)?;
        if step.call.is_some() {
            self.of_call.get(&(id, symbol))
        } else {
            Some(&self.of_state[step.target.0])
        }
    }

    /// The exits of a state that is entered before one of the symbols `next`.
    fn resumed(&self, id: StateId, next: &TokenSet) -> TokenSet {
        let mut found = unread(&self.pool[id], next);
        found.union_with(&self.after(id, next));
        found
    }

    /// The symbols that can come next when `callee` has read a phrase that starts in `symbols`.
    pub fn after(&self, callee: StateId, symbols: &TokenSet) -> TokenSet {
        let mut next = TokenSet::new();
        for &symbol in self.pool[callee].moves.keys().filter(|&&it| symbols.contains(it)) {
            self.of_move(callee, symbol).into_iter().for_each(|exits| _ = next.union_with(exits));
        }
        next
    }
}

/// Those of the symbols before which a state returns at once.
fn unread(state: &State, symbols: &TokenSet) -> TokenSet {
    let mut unread = if state.accepting { symbols.clone() } else { TokenSet::new() };
    state.moves.keys().for_each(|&symbol| unread.remove(symbol));
    unread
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

/// For each symbol that is read, those that can come next.
pub fn successors(pool: &Pool) -> BTreeMap<TokenId, TokenSet> {
    let (follow, mut successors) = (followers(pool), BTreeMap::<TokenId, TokenSet>::new());
    for (&symbol, step) in pool.states.iter().flat_map(|it| &it.moves) {
        let next = successors.entry(symbol).or_default();
        if step.call.is_none() {
            next.union_with(&pool[step.target].symbols());
            if pool[step.target].accepting {
                next.union_with(&follow[step.target.0]);
            }
        }
    }
    successors
}

/// Leaves the moves that can lead to a return, and traps, which lead straight to a dead state.
pub fn drop_dead_moves(pool: &mut Pool, contextual: &TokenSet) -> Result<(), PresentError> {
    pool.minimize();
    let exits = Exits::new(pool);
    if !exits.of_state[START.0].contains(exits.end) {
        return Err(PresentError::Empty);
    }
    let moves = pool.ids().flat_map(|id| pool[id].moves.keys().map(move |&symbol| (id, symbol)));
    let hopeless: Vec<_> =
        moves.filter(|&(id, on)| exits.of_move(id, on).is_none_or(TokenSet::is_empty)).collect();
    if hopeless.is_empty() {
        return Ok(());
    }
    let dead = pool.add(State::default());
    hopeless.into_iter().for_each(|(id, symbol)| _ = pool[id].moves.insert(symbol, Step::to(dead)));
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
    if pool.callees().is_empty() {
        return;
    }
    let before = pool.clone();
    let exits = Exits::new(&before);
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

/// The pool without the moves on `keyword` that only repeat those on `name`, if it then accepts
/// the same with a contextual keyword. Calls must be whole.
pub fn without_keyword(pool: &Pool, keyword: TokenId, name: TokenId) -> Option<Pool> {
    let parallel = |mut id: StateId| loop {
        match (pool[id].moves.get(&keyword), pool[id].moves.get(&name)) {
            (Some(ours), Some(theirs)) if ours == theirs => match ours.call {
                Some(callee) => id = callee,
                None => return true,
            },
            _ => return false,
        }
    };
    let reserved = |it: &State| it.moves.contains_key(&name) && !it.moves.contains_key(&keyword);
    let dropped: Vec<StateId> = pool.ids().filter(|&id| parallel(id)).collect();
    if dropped.is_empty() || pool.states.iter().any(reserved) {
        return None;
    }
    let mut softer = pool.clone();
    dropped.iter().for_each(|&id| _ = softer[id].moves.remove(&keyword));
    // Where a caller expects the keyword, it would no longer be read as a name.
    let follow = followers(&softer);
    let captured = |&id: &StateId| softer[id].accepting && follow[id.0].contains(keyword);
    (!dropped.iter().any(captured)).then_some(softer)
}
