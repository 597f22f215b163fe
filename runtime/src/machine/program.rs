//! A grammar's rules as a table, and the tokens that can come next at each place in it.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::sets::{Next, contains, indices, insert};
use super::step::{Speculable, Step, Test};
use crate::lookahead::Edge;
use crate::{Context, Kind};

/// A state has no row in the LL(1) table.
const NO_JUMP: u32 = u32::MAX;
/// Once the table is so large, further choices are walked step by step.
const MOST_TARGETS: usize = 1 << 18;

/// The steps of all rules in one vector, in which a position is called a state.
#[derive(Clone, Debug)]
pub struct Program<K: Kind> {
    steps: Vec<Step<K>>,
    /// The first state of each rule, and then of each marked look ahead.
    entries: Vec<u32>,
    rules: usize,
    /// For each mark, the states in which its way repeats it.
    pub(super) speculable: Vec<Option<Speculable<K>>>,
    /// The lookahead table.
    pub(super) rows: Vec<Vec<Edge<K>>>,
    /// For each restriction, the message for its breach.
    pub(super) breaches: Vec<String>,
    /// The tokens that some step takes, and the end, by index.
    tokens: Vec<K>,
    /// The words in a set of tokens.
    pub(super) width: usize,
    /// For each state, the set of tokens with which the rest of its rule can start.
    first: Vec<u64>,
    /// For each state, whether the rest of its rule can be empty.
    can_end: Vec<bool>,
    /// For each state, where its row starts in `targets`.
    jumps: Vec<u32>,
    /// The LL(1) table: for a choice and a token, the state that the token leads to.
    targets: Vec<u32>,
}

impl<K: Kind> Program<K> {
    /// Joins the steps of a checked grammar's rules and marked look aheads, each in the order of
    /// their indices. `breaches` has a message for each restriction.
    pub fn new<'a>(
        rules: impl ExactSizeIterator<Item = &'a [Step<K>]>,
        marks: impl Iterator<Item = &'a [Step<K>]>,
        repeating: &[Speculable<K>],
        rows: Vec<Vec<Edge<K>>>,
        breaches: Vec<String>,
    ) -> Self {
        let (mut steps, mut entries, count) = (Vec::new(), Vec::new(), rules.len());
        for rule in rules.chain(marks) {
            let entry = steps.len() as u32;
            entries.push(entry);
            steps.extend(rule.iter().map(|step| step.map(|next| entry + next)));
        }
        let mut speculable = vec![None; entries.len() - count];
        for way in repeating {
            speculable[way.mark as usize] = Some(way.map(|at| entries[way.rule.index()] + at));
        }
        let mut tokens = vec![K::END; K::END.index().max(K::ERROR.index()) + 1];
        for step in &steps {
            if let Step::Take(token, _) = *step {
                tokens.resize(tokens.len().max(token.index() + 1), K::ERROR);
                tokens[token.index()] = token;
            }
        }
        let width = tokens.len().div_ceil(64);
        let (first, can_end) = (vec![0; steps.len() * width], vec![false; steps.len()]);
        let mut program = Program {
            steps,
            entries,
            rules: count,
            speculable,
            rows,
            breaches,
            tokens,
            width,
            first,
            can_end,
            jumps: Vec::new(),
            targets: Vec::new(),
        };
        program.analyse();
        program.tabulate();
        program
    }

    /// Fills `first` and `can_end`, depth first. Without left recursion there is no cycle.
    fn analyse(&mut self) {
        let mut seen = vec![false; self.steps.len()];
        let mut pending = Vec::new();
        for root in 0..self.steps.len() as u32 {
            pending.push(root);
            while let Some(&state) = pending.last() {
                seen[state as usize] = true;
                let sources = self.sources(state).into_iter().flatten();
                if let Some(source) = sources.clone().find(|&source| !seen[source as usize]) {
                    pending.push(source);
                    continue;
                }
                pending.pop();
                let row = state as usize * self.width;
                for source in sources {
                    for word in 0..self.width {
                        self.first[row + word] |= self.first[source as usize * self.width + word];
                    }
                }
                self.can_end[state as usize] = match self.step(state) {
                    Step::Take(token, _) => {
                        insert(&mut self.first[row..], token);
                        false
                    }
                    Step::Call(rule, next) => self.can_end(self.entry(rule)) && self.can_end(next),
                    Step::Return => true,
                    step => step.successors().into_iter().flatten().any(|next| self.can_end(next)),
                };
            }
        }
    }

    /// The states whose first tokens are also those of `state`.
    fn sources(&self, state: u32) -> [Option<u32>; 2] {
        match self.step(state) {
            Step::Take(..) => [None, None],
            Step::Call(rule, next) => {
                [Some(self.entry(rule)), self.can_end(self.entry(rule)).then_some(next)]
            }
            step => step.successors(),
        }
    }

    #[inline]
    pub(super) fn step(&self, state: u32) -> Step<K> {
        self.steps[state as usize]
    }

    /// Fills `jumps` and `targets` for the choices that a step of another sort leads to.
    fn tabulate(&mut self) {
        let others = self.steps.iter().filter(|step| !matches!(step, Step::Either(..)));
        let roots = others.flat_map(|step| step.successors()).flatten();
        let (mut jumps, mut targets) = (vec![NO_JUMP; self.steps.len()], Vec::new());
        for root in self.entries.iter().copied().chain(roots) {
            let row = targets.len();
            if matches!(self.step(root), Step::Either(..))
                && jumps[root as usize] == NO_JUMP
                && row < MOST_TARGETS
            {
                jumps[root as usize] = row as u32;
                targets.resize(row + self.tokens.len(), self.walk(root, K::ERROR));
                for index in indices(self.first(root)) {
                    targets[row + index] = self.walk(root, self.tokens[index]);
                }
            }
        }
        (self.jumps, self.targets) = (jumps, targets);
    }

    /// The first state from this one on that is no choice by the next token.
    #[inline(always)]
    pub(super) fn decide(&self, state: u32, token: K) -> u32 {
        match self.jumps[state as usize] {
            NO_JUMP => state,
            row if token.index() < self.tokens.len() => self.targets[row as usize + token.index()],
            _ => self.walk(state, token),
        }
    }

    /// The same, choice by choice.
    #[inline(never)]
    pub(super) fn walk(&self, mut state: u32, token: K) -> u32 {
        while let Step::Either(first, second) = self.step(state) {
            state = if contains(self.first(first), token) { first } else { second };
        }
        state
    }

    #[inline]
    pub(super) fn entry(&self, rule: K) -> u32 {
        self.entries[rule.index()]
    }

    /// The first state of a marked look ahead.
    pub(super) fn mark(&self, mark: u32) -> u32 {
        self.entries[self.rules + mark as usize]
    }

    /// Whether a mark is worth trying before the way that starts in `state`.
    pub(super) fn may_take(&self, Test(_, needs_token): Test, state: u32, token: K) -> bool {
        !needs_token || contains(self.first(state), token)
    }

    pub(super) fn has_marks(&self) -> bool {
        self.entries.len() > self.rules
    }

    /// The first states of the ways of a [`Step::Look`].
    pub(super) fn ways(&self, mut fork: u32) -> impl Iterator<Item = u32> {
        core::iter::from_fn(move || {
            let Step::Either(way, others) = self.step(fork) else { return None };
            fork = others;
            Some(way)
        })
    }

    /// One of the [`Program::ways`].
    pub(super) fn way(&self, fork: u32, way: u32) -> u32 {
        self.ways(fork).nth(way as usize).unwrap_or(fork)
    }

    /// Adds to a stack of sets what can follow a call that goes on in `state`.
    #[inline(always)]
    pub(super) fn push_follow(&self, follows: &mut Vec<u64>, state: u32) {
        let (caller, inherits) = (follows.len() - self.width, self.can_end(state));
        for (word, first) in self.first(state).iter().enumerate() {
            follows.push(first | if inherits { follows[caller + word] } else { 0 });
        }
    }

    #[inline]
    pub(super) fn first(&self, state: u32) -> &[u64] {
        &self.first[state as usize * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn can_end(&self, state: u32) -> bool {
        self.can_end[state as usize]
    }

    /// What can come next in `state`, if `follow` can come after its rule.
    #[inline]
    pub(super) fn next<'a>(&'a self, state: u32, follow: &'a [u64]) -> Next<'a> {
        Next { first: self.first(state), follow: if self.can_end(state) { follow } else { &[] } }
    }

    /// The members of a set, with the end of the input last.
    pub(super) fn members(&self, next: &Next<'_>) -> Vec<K> {
        let tokens = self.tokens.iter().copied().filter(|&token| token != K::END);
        tokens.chain([K::END]).filter(|&token| next.allows(token)).collect()
    }
}
