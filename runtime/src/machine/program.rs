//! A grammar's rules as a table, and the tokens that can come next at each place in it.

use alloc::vec;
use alloc::vec::Vec;

use crate::{Context, Kind};

/// One step of a rule. Numbers are the positions of other steps of that rule; step 0 is its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<K: Kind> {
    /// Take this token, and go on there.
    Take(K, u32),
    /// Read a phrase of this rule, and go on there.
    Call(K, u32),
    /// Go to the first if it can start with the next token, and else to the second. Every way
    /// from the first reads a token before it meets a way from the second.
    Either(u32, u32),
    /// Label the next node.
    Mark(K::Label, u32),
    /// Keep the text of the next token under this label, until the rule ends.
    Keep(K::Label, u32),
    /// Require the next token to have the text that was kept.
    Echo(K::Label, u32),
    /// End the rule.
    Return,
}

impl<K: Kind> Step<K> {
    /// This step with `change` applied to the positions in it.
    pub fn map(self, change: impl Fn(u32) -> u32) -> Self {
        match self {
            Step::Take(token, next) => Step::Take(token, change(next)),
            Step::Call(rule, next) => Step::Call(rule, change(next)),
            Step::Either(first, second) => Step::Either(change(first), change(second)),
            Step::Mark(label, next) => Step::Mark(label, change(next)),
            Step::Keep(label, next) => Step::Keep(label, change(next)),
            Step::Echo(label, next) => Step::Echo(label, change(next)),
            Step::Return => Step::Return,
        }
    }
}

/// The steps of all rules in one vector, in which a position is called a state.
#[derive(Clone, Debug)]
pub struct Program<K: Kind> {
    steps: Vec<Step<K>>,
    entries: Vec<u32>,
    /// The tokens that some step takes, and the end, by index.
    tokens: Vec<K>,
    /// The words in a set of tokens.
    pub(super) width: usize,
    /// For each state, the set of tokens with which the rest of its rule can start.
    first: Vec<u64>,
    /// For each state, whether the rest of its rule can be empty.
    can_end: Vec<bool>,
}

impl<K: Kind> Program<K> {
    /// Joins the steps of an LL(1) grammar's rules, given in the order of their indices.
    pub fn new<'a>(rules: impl IntoIterator<Item = &'a [Step<K>]>) -> Self {
        let (mut steps, mut entries) = (Vec::new(), Vec::new());
        for rule in rules {
            let entry = steps.len() as u32;
            entries.push(entry);
            steps.extend(rule.iter().map(|step| step.map(|next| entry + next)));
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
        let mut program = Program { steps, entries, tokens, width, first, can_end };
        program.analyse();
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
                    Step::Either(_, next)
                    | Step::Mark(_, next)
                    | Step::Keep(_, next)
                    | Step::Echo(_, next) => self.can_end(next),
                    Step::Return => true,
                };
            }
        }
    }

    /// The states whose first tokens are also those of `state`.
    fn sources(&self, state: u32) -> [Option<u32>; 2] {
        match self.step(state) {
            Step::Take(..) | Step::Return => [None, None],
            Step::Call(rule, next) => {
                [Some(self.entry(rule)), self.can_end(self.entry(rule)).then_some(next)]
            }
            Step::Either(first, second) => [Some(first), Some(second)],
            Step::Mark(_, next) | Step::Keep(_, next) | Step::Echo(_, next) => [Some(next), None],
        }
    }

    #[inline]
    pub(super) fn step(&self, state: u32) -> Step<K> {
        self.steps[state as usize]
    }

    #[inline]
    pub(super) fn entry(&self, rule: K) -> u32 {
        self.entries[rule.index()]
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

/// The tokens that the parser can take, given its whole stack.
#[derive(Default)]
pub(super) struct Next<'a> {
    first: &'a [u64],
    follow: &'a [u64],
}

impl<K: Kind> Context<K> for Next<'_> {
    #[inline]
    fn allows(&self, token: K) -> bool {
        contains(self.first, token) || contains(self.follow, token)
    }
}

#[inline]
pub(super) fn contains(set: &[u64], token: impl Kind) -> bool {
    set.get(token.index() / 64).is_some_and(|word| word >> (token.index() % 64) & 1 == 1)
}

pub(super) fn insert(set: &mut [u64], token: impl Kind) {
    set[token.index() / 64] |= 1 << (token.index() % 64);
}
