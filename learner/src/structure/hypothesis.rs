//! The network under construction, with the evidence behind each of its states.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};

use super::Word;
use crate::network::{Module, ModuleId, Move, Network, Place, Run, State, StateId, Symbol};

/// The text on both sides of a hole.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Context {
    pub before: Word,
    pub after: Word,
}

impl Context {
    /// The context with the concatenation of `parts` in its hole.
    pub fn around(&self, parts: &[&[Symbol]]) -> Word {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let mut word = Word::with_capacity(self.before.len() + length + self.after.len());
        word.extend(&self.before);
        parts.iter().for_each(|part| word.extend_from_slice(part));
        word.extend(&self.after);
        word
    }

    /// The context of a hole inside this one's.
    pub fn narrowed(&self, before: &[Symbol], after: &[Symbol]) -> Context {
        Context { before: [&self.before, before].concat(), after: [after, &self.after].concat() }
    }
}

/// What a link reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    Shift(Symbol),
    Call(ModuleId),
}

impl Label {
    pub fn callee(self) -> Option<ModuleId> {
        match self {
            Label::Shift(_) => None,
            Label::Call(callee) => Some(callee),
        }
    }
}

/// The move on a symbol, or all of a state's moves that call one module.
#[derive(Clone, Debug)]
pub(super) struct Link {
    /// The symbol, or a phrase that stands for all of the callee's.
    pub phrase: Word,
    /// Leads from after the phrase to the end of the module.
    pub rest: Word,
    pub target: StateId,
}

/// What defines a state: Yokomori's prefix and completion, and the tests that tell it from others.
#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    /// Leads here from the module's entry.
    pub access: Word,
    /// The shortest known way from here to the module's end.
    pub completion: Word,
    pub tests: Vec<Test>,
    /// The module whose calls lead here. The access then ends in a phrase that the callee could
    /// extend, so the state is not comparable with those that other links lead to.
    pub after: Option<ModuleId>,
    /// The state whose link made this one.
    pub parent: Option<StateId>,
    pub links: BTreeMap<Label, Link>,
}

/// A suffix that has told a state from another prefix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Test {
    pub suffix: Word,
    /// The module's verdict on the suffix after the state's access.
    pub accepted: bool,
    /// The last symbol of the other prefix.
    pub culprit: Option<Symbol>,
}

impl Node {
    /// The tests that a link with this phrase must pass, newest first. A state such as "inside a
    /// name" gains a test for each keyword, and most of those matter to one symbol only.
    pub fn tests_for<'a>(&'a self, phrase: &'a [Symbol]) -> impl Iterator<Item = &'a Test> {
        const ALWAYS: usize = 5;
        let matters = move |(index, test): &(usize, &Test)| {
            *index < ALWAYS || test.culprit == phrase.last().copied()
        };
        self.tests.iter().enumerate().rev().filter(matters).map(|(_, test)| test)
    }
}

/// A network and a [`Node`] for each of its states.
#[derive(Clone, Debug, Default)]
pub(super) struct Hypothesis {
    pub network: Network,
    nodes: Vec<Vec<Node>>,
    /// The states that have gained or changed a link, in order.
    changes: Vec<Place>,
}

impl Index<Place> for Hypothesis {
    type Output = Node;

    fn index(&self, place: Place) -> &Node {
        &self.nodes[place.module.0][place.state.0]
    }
}

impl IndexMut<Place> for Hypothesis {
    fn index_mut(&mut self, place: Place) -> &mut Node {
        &mut self.nodes[place.module.0][place.state.0]
    }
}

/// A point in the history of a hypothesis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Epoch(usize);

impl Epoch {
    pub const BEGINNING: Epoch = Epoch(0);
}

/// The links of a state that lead to one target.
pub(super) struct Branch<'a> {
    pub phrases: Vec<&'a [Symbol]>,
    pub target: Place,
}

impl Hypothesis {
    pub fn with_modules(count: usize) -> Hypothesis {
        let network = Network { modules: vec![Module::default(); count] };
        Hypothesis { network, nodes: vec![Vec::new(); count], changes: Vec::new() }
    }

    pub fn add_state(&mut self, module: ModuleId, accepting: bool, node: Node) -> Place {
        let state = StateId(self.nodes[module.0].len());
        self.nodes[module.0].push(node);
        self.network.modules[module.0].states.push(State { accepting, moves: BTreeMap::new() });
        Place { module, state }
    }

    /// Adds a link, or points an old one and its moves to a new target.
    pub fn set_link(&mut self, from: Place, label: Label, link: Link) {
        let step = Move { call: label.callee(), target: link.target };
        let moves = &mut self.network[from].moves;
        match label {
            Label::Shift(symbol) => drop(moves.insert(symbol, step)),
            Label::Call(_) => {
                moves.values_mut().filter(|old| old.call == step.call).for_each(|old| *old = step)
            }
        }
        self.changes.push(from);
        if self[from.at(link.target)].links.is_empty() {
            self.changes.push(from.at(link.target));
        }
        self[from].links.insert(label, link);
    }

    /// The present point in the hypothesis's history.
    pub fn now(&self) -> Epoch {
        Epoch(self.changes.len())
    }

    /// The reachable states that have changed since then, or link to one that has.
    pub fn changed_since(&self, epoch: Epoch) -> Vec<Place> {
        let changed: BTreeSet<Place> = self.changes[epoch.0..].iter().copied().collect();
        let mut places = self.network.reachable();
        places.retain(|&place| {
            epoch == Epoch::BEGINNING
                || changed.contains(&place)
                || self[place].links.values().any(|link| changed.contains(&place.at(link.target)))
        });
        places
    }

    pub fn size(&self) -> usize {
        self.nodes.iter().map(Vec::len).sum()
    }

    pub fn places(&self, module: ModuleId) -> impl Iterator<Item = Place> + use<> {
        (0..self.nodes[module.0].len()).map(move |state| Place { module, state: StateId(state) })
    }

    /// The states that the access of this one leads through, nearest first.
    pub fn ancestors(&self, place: Place) -> impl Iterator<Item = Place> {
        let parent = |place: &Place| self[*place].parent.map(|state| place.at(state));
        std::iter::successors(parent(&place), parent)
    }

    pub fn callees(&self, place: Place) -> Vec<ModuleId> {
        self[place].links.keys().filter_map(|label| label.callee()).collect()
    }

    /// The state's links by target, the target with most links first.
    pub fn branches(&self, place: Place) -> Vec<Branch<'_>> {
        let mut phrases = BTreeMap::<StateId, Vec<&[Symbol]>>::new();
        for link in self[place].links.values() {
            phrases.entry(link.target).or_default().push(&link.phrase);
        }
        let branches = phrases.into_iter();
        let mut branches: Vec<Branch> =
            branches.map(|(state, phrases)| Branch { phrases, target: place.at(state) }).collect();
        branches.sort_by_key(|branch| std::cmp::Reverse(branch.phrases.len()));
        branches
    }

    /// For each branch of the state, a word that takes it and then ends the module.
    pub fn ways_out(&self, place: Place) -> Vec<Word> {
        let way = |branch: Branch| [branch.phrases[0], &self[branch.target].completion].concat();
        self.branches(place).into_iter().map(way).collect()
    }

    /// The state's completion, with each symbol replaced by the plainest that leads the same way.
    pub fn plain_completion(&self, place: Place) -> Word {
        let mut run = Run::new(place);
        let plain = |&symbol: &Symbol| {
            let moves = &self.network[run.at].moves;
            let step = moves.get(&symbol).filter(|step| step.call.is_none());
            let plain = moves
                .iter()
                .find(|(_, other)| Some(*other) == step)
                .map_or(symbol, |(&plain, _)| plain);
            run.read(&self.network, symbol);
            plain
        };
        self[place].completion.iter().map(plain).collect()
    }

    /// Whether the link is a guess: it leads to a state that was made for another prefix.
    pub fn is_merge(&self, from: Place, phrase: &[Symbol], target: Place) -> bool {
        self[target].access.strip_prefix(&self[from].access[..]) != Some(phrase)
    }

    /// The access strings of a run's open calls from `level` inwards, and then of its state.
    pub fn access(&self, run: &Run, level: usize) -> Word {
        let places = run.stack[level..].iter().map(|frame| frame.caller).chain([run.at]);
        places.flat_map(|place| self[place].access.iter().copied()).collect()
    }

    /// The canonical text around the module that a run is in.
    pub fn context(&self, run: &Run) -> Context {
        run.stack.iter().fold(Context::default(), |context, frame| {
            context.narrowed(&self[frame.caller].access, &self[frame.resume].completion)
        })
    }

    /// For each module in use, the context of its nearest call.
    pub fn call_sites(&self) -> BTreeMap<ModuleId, Context> {
        let mut sites = BTreeMap::from([(Place::START.module, Context::default())]);
        for place in self.network.reachable() {
            for (label, link) in &self[place].links {
                let (Some(callee), Some(outer)) = (label.callee(), sites.get(&place.module)) else {
                    continue;
                };
                let site =
                    outer.narrowed(&self[place].access, &self[place.at(link.target)].completion);
                sites.entry(callee).or_insert(site);
            }
        }
        sites
    }
}
