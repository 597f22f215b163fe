//! Finds the edges that one token does not tell apart, and asks whether more tokens would.
//!
//! The checker asks that too, but of a finished grammar. Here the question is about states that
//! factoring is still building, and the answer must name the call that is to blame.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use ostend_grammar::{RuleId, TokenId};
use rustc_hash::FxHashSet;

use super::automata::callee;
use super::stacks::{Edges, Machine, Stack, Stacks};
use crate::hypothesis::Symbol;
use crate::network::StateId;

/// The most pairs of stacks that are searched for a text with two readings.
const MOST_PAIRS: usize = 400;

/// A decision that the next token does not settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conflict {
    /// Two edges of a state can start alike, as in `NAME "=" expr | expr`.
    Start(Symbol, Symbol),
    /// A complete phrase of a callee can go on as its caller does, as in `names "," "..."`.
    Tail(RuleId),
}

impl Machine<'_> {
    /// The conflicts among the edges of one state.
    pub fn conflicts(&self, edges: &Edges) -> Vec<Conflict> {
        let mut found = Vec::new();
        for (symbol, targets) in edges {
            let Symbol::Call(callee) = *symbol else { continue };
            let first = self.first_of([symbol]);
            let rivals =
                edges.range(..*symbol).filter(|it| self.first_of([it.0]).intersects(&first));
            found.extend(rivals.map(|(&rival, _)| Conflict::Start(rival, *symbol)));
            let tails = &self.tails[callee.0];
            if !tails.is_empty() && tails.intersects(&self.first_of(self.edges(targets).keys())) {
                found.push(Conflict::Tail(callee));
            }
        }
        found.sort();
        found
    }

    /// Whether a conflict needs no factoring: so many tokens settle it, or it is an ambiguity
    /// like the dangling else, which parsers settle by letting the callee go on.
    pub fn is_bearable(&self, edges: &Edges, conflict: Conflict, lookahead: usize) -> bool {
        let only = |symbol: Symbol| Edges::from([(symbol, edges[&symbol].clone())]);
        match conflict {
            Conflict::Start(a, b) => !self.meet(only(a), only(b), lookahead),
            Conflict::Tail(callee) => {
                let (targets, endings) = (&edges[&Symbol::Call(callee)], self.endings(callee));
                let innermost =
                    Stacks::from_iter(endings.iter().map(|it| it[it.len() - 1..].to_vec()));
                !self.meet(self.edges(&innermost), self.edges(targets), lookahead)
                    || self.nests[callee.0] && self.is_ambiguous(&endings, targets)
            }
        }
    }

    /// Stacks at which a phrase of a nonterminal may end or go on: one for each such state.
    fn endings(&self, rule: RuleId) -> Vec<Stack> {
        let (mut endings, mut seen) = (Vec::new(), BTreeSet::from([rule]));
        let mut pending = vec![(rule, Stack::new())];
        while let Some((rule, below)) = pending.pop() {
            let states = &self.grammar.nonterminals[rule.0].states;
            for (id, state) in states.iter().enumerate() {
                if state.accepting && !state.edges.is_empty() {
                    endings.push(self.pushed(&below, (rule, StateId(id))));
                }
                for (&symbol, &target) in state.edges.iter().filter(|it| states[it.1.0].accepting) {
                    let last = callee(symbol).filter(|&it| seen.insert(it));
                    pending.extend(last.map(|it| (it, self.pushed(&below, (rule, target)))));
                }
            }
        }
        endings
    }

    /// Whether two ways can read the same so many tokens, whoever called their nonterminals.
    fn meet(&self, a: Edges, b: Edges, tokens: usize) -> bool {
        let (mut pending, mut seen) = (vec![(a, b, tokens)], FxHashSet::default());
        while let Some((a, b, tokens)) = pending.pop() {
            let (a, mut b) = (self.by_token(a), self.by_token(b));
            for (ours, theirs) in a.into_iter().filter_map(|(on, it)| Some((it, b.remove(&on)?))) {
                if tokens == 1 || self.effort.is_spent() {
                    return true;
                }
                if seen.insert((ours.clone(), theirs.clone(), tokens)) {
                    let ((ours, we_end), (theirs, they_end)) =
                        (self.onward(ours), self.onward(theirs));
                    if we_end && they_end {
                        return true;
                    }
                    pending.push((ours, theirs, tokens - 1));
                }
            }
        }
        false
    }

    fn by_token(&self, edges: Edges) -> BTreeMap<TokenId, Stacks> {
        let mut moves: BTreeMap<TokenId, Stacks> = BTreeMap::new();
        for (symbol, targets) in self.closed(edges, &BTreeSet::new()) {
            if let Symbol::Token(token) | Symbol::Echo(token) = symbol {
                moves.entry(token).or_default().extend(targets);
            }
        }
        moves
    }

    /// The edges of some stacks and of every caller that they may return to, and whether the input
    /// may end.
    pub fn onward(&self, mut stacks: Stacks) -> (Edges, bool) {
        let mut ended = BTreeSet::new();
        let mut pending =
            Vec::from_iter(stacks.iter().filter(|it| self.ends(it)).map(|it| it[0].0));
        while let Some(rule) = pending.pop() {
            if ended.insert(rule) {
                stacks.extend(self.returns[rule.0].iter().map(|&frame| vec![frame]));
                let ending = self.returns[rule.0].iter().filter(|&&it| self.state(it).accepting);
                pending.extend(ending.map(|frame| frame.0));
            }
        }
        (self.edges(&stacks), ended.contains(&RuleId(0)))
    }

    /// Whether one text is found that a callee can go on with at one of its `endings`, and that its
    /// caller can read at `targets` too.
    fn is_ambiguous(&self, endings: &[Stack], targets: &Stacks) -> bool {
        let mut inner = Edges::new();
        for (target, ending) in
            targets.iter().flat_map(|it| endings.iter().map(move |end| (it, end)))
        {
            let below = ending[..ending.len() - 1].iter();
            let below = below.fold(target.clone(), |stack, &frame| self.pushed(&stack, frame));
            self.add_edges(&mut inner, &below, ending[ending.len() - 1]);
        }
        let (mut pending, mut seen) = (BinaryHeap::new(), FxHashSet::default());
        let mut next = (inner, self.edges(targets));
        for _ in 0..MOST_PAIRS {
            let (ours, theirs) =
                (self.closed(next.0, &BTreeSet::new()), self.closed(next.1, &BTreeSet::new()));
            for (ours, theirs) in ours.iter().filter_map(|(on, it)| Some((it, theirs.get(on)?))) {
                for (a, b) in ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))) {
                    if a == b || self.ends(a) && self.ends(b) {
                        return true;
                    }
                    if seen.len() < 10 * MOST_PAIRS && seen.insert((a.clone(), b.clone())) {
                        pending.push(Reverse((
                            a.len() + b.len(),
                            seen.len(),
                            a.clone(),
                            b.clone(),
                        )));
                    }
                }
            }
            let Some(Reverse((_, _, a, b))) = pending.pop() else { break };
            next = (self.edges([&a]), self.edges([&b]));
        }
        false
    }
}
