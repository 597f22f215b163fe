//! Runs a hypothesis along all ways at once, as sets of call stacks.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{RuleId, TokenId, TokenSet};

use super::automata::{self, ENTRY, callee};
use crate::hypothesis::{Hypothesis, Nonterminal, State, Symbol};
use crate::network::{StateId, graph};

/// A state of a nonterminal.
pub type Frame = (RuleId, StateId);
/// The frames that are open, outermost first. Only the outermost may have nothing left to read.
pub type Stack = Vec<Frame>;
/// Where a run may be.
pub type Stacks = BTreeSet<Stack>;
/// Where each symbol leads.
pub type Edges = BTreeMap<Symbol, Stacks>;

/// The steps that are left. Without any, each question gets the answer that changes nothing.
pub struct Effort(Cell<usize>);

impl Effort {
    pub fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    /// Does some work with at most so many of the steps.
    pub fn at_most<T>(&self, steps: usize, work: impl FnOnce() -> T) -> T {
        let spare = self.0.get().saturating_sub(steps);
        self.spend(spare);
        let result = work();
        self.0.set(self.0.get() + spare);
        result
    }

    pub fn spend(&self, steps: usize) {
        self.0.set(self.0.get().saturating_sub(steps));
    }
}

/// A trim hypothesis, with what is known about its nonterminals.
pub struct Machine<'h> {
    pub grammar: &'h Hypothesis,
    pub effort: &'h Effort,
    /// The tokens that can start each nonterminal.
    pub first: Vec<TokenSet>,
    /// The tokens with which a complete phrase of each nonterminal can go on.
    pub tails: Vec<TokenSet>,
    /// For each nonterminal, the states that its calls return to.
    pub returns: Vec<BTreeSet<Frame>>,
    /// Whether each nonterminal can reach one that calls itself.
    pub nests: Vec<bool>,
    /// Each nonterminal ranks above those that can start it.
    pub rank: Vec<usize>,
    /// The nonterminals whose calls may not be replaced by their bodies.
    pub opaque: BTreeSet<RuleId>,
}

impl<'h> Machine<'h> {
    pub fn new(grammar: &'h Hypothesis, effort: &'h Effort) -> Self {
        let count = grammar.nonterminals.len();
        let (calls, corners) = (automata::calls(grammar, usize::MAX), automata::calls(grammar, 1));
        let echoing = (0..count).filter(|&id| echoes(&grammar.nonterminals[id]).next().is_some());
        let mut this = Self {
            grammar,
            effort,
            first: vec![TokenSet::new(); count],
            tails: vec![TokenSet::new(); count],
            returns: vec![BTreeSet::new(); count],
            nests: vec![false; count],
            rank: vec![0; count],
            opaque: automata::named(grammar).into_iter().chain(echoing.map(RuleId)).collect(),
        };
        let recursive = graph::on_cycle(&calls);
        let nesting =
            graph::postorder(&graph::reversed(&calls), (0..count).filter(|&it| recursive[it]));
        nesting.into_iter().for_each(|id| this.nests[id] = true);
        for (rank, id) in graph::postorder(&corners, 0..count).into_iter().enumerate() {
            this.rank[id] = rank;
            this.first[id] = this.first_of(this.state((RuleId(id), ENTRY)).edges.keys());
        }
        let mut last_calls = vec![Vec::new(); count];
        for rule in automata::reachable(grammar) {
            let states = &grammar.nonterminals[rule.0].states;
            let endings = states.iter().filter(|it| it.accepting).flat_map(|it| it.edges.keys());
            this.tails[rule.0] = this.first_of(endings);
            for (&symbol, &target) in states.iter().flat_map(|state| &state.edges) {
                let Some(callee) = callee(symbol) else { continue };
                this.returns[callee.0].insert((rule, target));
                last_calls[rule.0].extend(states[target.0].accepting.then_some(callee.0));
            }
            effort.spend(states.iter().map(|it| it.edges.len()).sum());
        }
        let own = this.tails.clone();
        for (id, tails) in this.tails.iter_mut().enumerate() {
            graph::postorder(&last_calls, [id])
                .iter()
                .for_each(|&it| _ = tails.union_with(&own[it]));
        }
        this
    }

    pub fn state(&self, (rule, state): Frame) -> &'h State {
        &self.grammar.nonterminals[rule.0].states[state.0]
    }

    /// The tokens that can start one of these symbols.
    pub fn first_of<'s>(&self, symbols: impl IntoIterator<Item = &'s Symbol>) -> TokenSet {
        let mut first = TokenSet::new();
        for symbol in symbols {
            match *symbol {
                Symbol::Token(token) | Symbol::Echo(token) => first.insert(token),
                Symbol::Call(rule) => first.union_with(&self.first[rule.0]),
            };
        }
        first
    }

    /// Whether the outermost nonterminal may end here.
    pub fn ends(&self, stack: &[Frame]) -> bool {
        stack.iter().all(|&frame| self.state(frame).accepting)
    }

    /// The stack with one more frame, unless that has nothing left to read.
    pub fn pushed(&self, below: &[Frame], frame: Frame) -> Stack {
        let open = below.is_empty() || !self.state(frame).edges.is_empty();
        below.iter().copied().chain(open.then_some(frame)).collect()
    }

    /// The edges of the innermost frames, and of those that they may return to.
    pub fn edges<'s>(&self, stacks: impl IntoIterator<Item = &'s Stack>) -> Edges {
        let mut edges = Edges::new();
        for stack in stacks {
            for (depth, &frame) in stack.iter().enumerate().rev() {
                self.add_edges(&mut edges, &stack[..depth], frame);
                if !self.state(frame).accepting {
                    break;
                }
            }
        }
        edges
    }

    /// Adds the edges of one frame, which stands on others.
    pub fn add_edges(&self, edges: &mut Edges, below: &[Frame], frame: Frame) {
        self.effort.spend((1 + self.state(frame).edges.len()) * (1 + below.len() / 2));
        for (&symbol, &target) in &self.state(frame).edges {
            edges.entry(symbol).or_default().insert(self.pushed(below, (frame.0, target)));
        }
    }

    /// Adds the edges with which a callee starts, for a call that leads to `targets`.
    pub fn enter(&self, edges: &mut Edges, callee: RuleId, targets: &Stacks) {
        targets.iter().for_each(|target| self.add_edges(edges, target, (callee, ENTRY)));
    }

    /// The edges, and all those with which their callees start, but for callees that are `opaque`.
    pub fn closed(&self, mut edges: Edges, opaque: &BTreeSet<RuleId>) -> Edges {
        let mut above = usize::MAX;
        while let Some(callee) = (edges.keys().filter_map(|&on| callee(on)))
            .filter(|it| self.rank[it.0] < above && !opaque.contains(it))
            .max_by_key(|it| self.rank[it.0])
            .filter(|_| !self.effort.is_spent())
        {
            let targets = edges[&Symbol::Call(callee)].clone();
            self.enter(&mut edges, callee, &targets);
            above = self.rank[callee.0];
        }
        edges
    }
}

/// The tokens that a nonterminal echoes.
pub fn echoes(nonterminal: &Nonterminal) -> impl Iterator<Item = TokenId> {
    let echoed = |symbol| if let Symbol::Echo(token) = symbol { Some(token) } else { None };
    automata::symbols(nonterminal).filter_map(echoed)
}
