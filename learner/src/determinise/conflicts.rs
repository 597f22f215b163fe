//! Finds the edges that one token does not tell apart, and asks whether more tokens would.
//!
//! The checker asks that too, but of a finished grammar. Here the question is about states that
//! factoring is still building, and the answer must name the call that is to blame.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use ostend_grammar::{RuleId, TokenId, TokenSet};
use rustc_hash::FxHashSet;

use super::automata::{self, callee};
use super::stacks::{Edges, Frame, Machine, Stack, Stacks};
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
            let overlapping =
                edges.range(..*symbol).filter(|it| self.first_of([it.0]).intersects(&first));
            found.extend(overlapping.map(|(&other, _)| Conflict::Start(other, *symbol)));
            let tails = &self.tails[callee.0];
            if !tails.is_empty() && tails.intersects(&self.first_of(self.edges(targets).keys())) {
                found.push(Conflict::Tail(callee));
            }
        }
        found.sort();
        found
    }

    /// The tokens with which both ways of a conflict can go on.
    pub fn shared(&self, edges: &Edges, conflict: Conflict) -> TokenSet {
        let (ours, theirs) = match conflict {
            Conflict::Start(a, b) => (self.first_of([&a]), self.first_of([&b])),
            Conflict::Tail(callee) => {
                let next = self.edges(&edges[&Symbol::Call(callee)]);
                (self.tails[callee.0].clone(), self.first_of(next.keys()))
            }
        };
        ours.iter().filter(|&token| theirs.contains(token)).collect()
    }

    /// Whether so many tokens tell the ways of a conflict apart.
    pub fn is_settled(&self, edges: &Edges, conflict: Conflict, lookahead: usize) -> bool {
        let only = |symbol: Symbol| Edges::from([(symbol, edges[&symbol].clone())]);
        match conflict {
            _ if lookahead == 1 => false,
            Conflict::Start(a, b) => !self.meet(only(a), only(b), lookahead),
            Conflict::Tail(callee) => {
                let endings = self.endings(callee).into_iter();
                let innermost = Stacks::from_iter(endings.map(|it| it[it.len() - 1..].to_vec()));
                let targets = &edges[&Symbol::Call(callee)];
                !self.meet(self.edges(&innermost), self.edges(targets), lookahead)
            }
        }
    }

    /// Whether a conflict is an ambiguity like the dangling else, which parsers settle by letting
    /// the callee go on.
    pub fn is_dangling(&self, edges: &Edges, conflict: Conflict) -> bool {
        let Conflict::Tail(callee) = conflict else { return false };
        let targets = &edges[&Symbol::Call(callee)];
        self.nests[callee.0]
            && targets.iter().all(|it| self.has_way_out(it, &self.tails[callee.0]))
            && self.is_ambiguous(&self.endings(callee), targets)
    }

    /// Whether a shortest way to the end of a stack starts with a token that is not `taken`. After
    /// a greedy `list`, `list item` has none.
    fn has_way_out(&self, stack: &[Frame], taken: &TokenSet) -> bool {
        let open = stack.iter().rev().find(|&&frame| !self.state(frame).accepting);
        open.is_none_or(|&(rule, id)| {
            let distances = automata::distances(&self.grammar.nonterminals[rule.0].states);
            let edges = self.state((rule, id)).edges.iter();
            let shortest = edges.filter(|edge| distances[edge.1.0] < distances[id.0]);
            self.first_of(shortest.map(|edge| edge.0)).iter().any(|it| !taken.contains(it))
        })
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
            if let Some(token) = automata::token(symbol) {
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
        let is_same = |a: &Stack, b: &Stack| a == b || self.ends(a) && self.ends(b);
        self.finds((inner, self.edges(targets)), |it| self.edges([it]), is_same)
    }

    /// Whether a mark on a call and the token after it is seen to take no text from the other ways
    /// of a state, as in `&(selectors "{") selectors block | NAME ":" values`.
    pub fn is_markable(&self, frame: Frame, conflict: Conflict) -> bool {
        let Conflict::Start(a, b) = conflict else { return false };
        [a, b].into_iter().filter_map(callee).any(|rule| {
            let (call, state) = (Symbol::Call(rule), self.state(frame));
            let (after, may_end) = self.onward([vec![(frame.0, state.edges[&call])]].into());
            let after = self.first_of(after.keys());
            let mut others = self.onward([vec![frame]].into()).0;
            others.entry(call).or_default().remove(&vec![(frame.0, state.edges[&call])]);
            others.retain(|_, targets| !targets.is_empty());
            let onward = |it: &Stack| self.onward([it.clone()].into()).0;
            let is_taken = |mark: &Stack, other: &Stack| {
                self.ends(mark) && self.first_of(onward(other).keys()).intersects(&after)
            };
            let mark = self.edges([&vec![(rule, automata::ENTRY)]]);
            !may_end && !self.finds((mark, others), onward, is_taken) && !self.effort.is_spent()
        })
    }

    /// Whether two ways are found to read one text, and to come to stacks that are `wanted`. The
    /// second goes on by the edges that `onward` gives. Shallow stacks are tried first.
    fn finds(
        &self,
        mut next: (Edges, Edges),
        onward: impl Fn(&Stack) -> Edges,
        wanted: impl Fn(&Stack, &Stack) -> bool,
    ) -> bool {
        let (mut pending, mut seen) = (BinaryHeap::new(), FxHashSet::default());
        for _ in 0..MOST_PAIRS {
            let [ours, theirs] = [next.0, next.1].map(|it| self.closed(it, &BTreeSet::new()));
            for (ours, theirs) in ours.iter().filter_map(|(on, it)| Some((it, theirs.get(on)?))) {
                self.effort.spend(ours.len() * theirs.len());
                for (a, b) in ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))) {
                    if !seen.insert((a.clone(), b.clone())) {
                        continue;
                    } else if wanted(a, b) {
                        return true;
                    }
                    pending.push(Reverse((a.len() + b.len(), seen.len(), a.clone(), b.clone())));
                }
            }
            let nearest = pending.pop().filter(|_| !self.effort.is_spent());
            let Some(Reverse((_, _, a, b))) = nearest else { break };
            next = (self.edges([&a]), onward(&b));
        }
        false
    }
}
