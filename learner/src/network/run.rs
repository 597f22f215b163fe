//! Running a network, one step at a time.

use std::ops::{Index, IndexMut};

use super::{ModuleId, Move, Network, State, StateId, Symbol};

/// A state, with the module that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub module: ModuleId,
    pub state: StateId,
}

impl Place {
    /// Where every sentence starts.
    pub const START: Place = Place::entry(ModuleId(0));

    pub const fn entry(module: ModuleId) -> Place {
        Place { module, state: StateId(0) }
    }

    pub fn is_entry(self) -> bool {
        self.state == StateId(0)
    }

    /// Another state of the same module.
    pub fn at(self, state: StateId) -> Place {
        Place { state, ..self }
    }
}

impl Index<Place> for Network {
    type Output = State;

    fn index(&self, place: Place) -> &State {
        &self.modules[place.module.0].states[place.state.0]
    }
}

impl IndexMut<Place> for Network {
    fn index_mut(&mut self, place: Place) -> &mut State {
        &mut self.modules[place.module.0].states[place.state.0]
    }
}

/// A call that has not returned yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub caller: Place,
    pub callee: ModuleId,
    pub resume: Place,
}

/// What one step of a run did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Shift,
    Call,
    Return,
    Stuck,
}

/// How far a network has come: its state and its open calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub at: Place,
    pub stack: Vec<Frame>,
    /// The innermost call has read nothing yet, so it may not return.
    just_called: bool,
}

impl Run {
    pub fn new(at: Place) -> Run {
        Run { at, stack: Vec::new(), just_called: false }
    }

    /// The same open calls, in another state.
    pub fn resumed_at(&self, at: Place) -> Run {
        Run { at, stack: self.stack.clone(), just_called: false }
    }

    /// Takes the one step that `next` allows. Only a shift consumes it.
    pub fn step(&mut self, network: &Network, next: Option<Symbol>) -> Step {
        let state = &network[self.at];
        match next.and_then(|symbol| state.moves.get(&symbol)) {
            Some(&Move { call: None, target }) => {
                (self.at, self.just_called) = (self.at.at(target), false);
                Step::Shift
            }
            Some(&Move { call: Some(callee), target }) => {
                self.stack.push(Frame { caller: self.at, callee, resume: self.at.at(target) });
                (self.at, self.just_called) = (Place::entry(callee), true);
                Step::Call
            }
            None if !state.accepting || self.just_called => Step::Stuck,
            None => self.stack.pop().map_or(Step::Stuck, |frame| {
                self.at = frame.resume;
                Step::Return
            }),
        }
    }

    /// Consumes one symbol, or gets stuck on it.
    pub fn read(&mut self, network: &Network, symbol: Symbol) -> bool {
        loop {
            match self.step(network, Some(symbol)) {
                Step::Shift => return true,
                Step::Stuck => return false,
                Step::Call | Step::Return => {}
            }
        }
    }

    /// Consumes symbols until one gets the run stuck, and counts them.
    pub fn read_all(&mut self, network: &Network, word: &[Symbol]) -> usize {
        word.iter().take_while(|&&symbol| self.read(network, symbol)).count()
    }

    /// The states that may read the next symbol, innermost first: the current one and, while they
    /// accept, those that returning leads to.
    pub fn readers<'a>(&'a self, network: &'a Network) -> impl Iterator<Item = Place> + 'a {
        let mut outer = self.stack.iter().rev().filter(|_| !self.just_called);
        std::iter::successors(Some(self.at), move |&place| {
            outer.next().filter(|_| network[place].accepting).map(|frame| frame.resume)
        })
    }

    /// This run at each state that could be given the next symbol: the readers, and the entries of
    /// the modules that they call.
    pub fn origins(&self, network: &Network) -> Vec<Run> {
        let mut origins = Vec::new();
        for (returns, at) in self.readers(network).enumerate() {
            let stack = &self.stack[..self.stack.len() - returns];
            let calls = network[at]
                .moves
                .values()
                .filter_map(|step| Some((step.call?, at.at(step.target))));
            for (callee, resume) in calls.collect::<std::collections::BTreeSet<_>>() {
                let stack = [stack, &[Frame { caller: at, callee, resume }]].concat();
                origins.push(Run { at: Place::entry(callee), stack, just_called: true });
            }
            origins.push(Run { at, stack: stack.to_vec(), just_called: false });
        }
        origins
    }

    pub fn can_read(&self, network: &Network, symbol: Symbol) -> bool {
        self.readers(network).any(|place| network[place].moves.contains_key(&symbol))
    }

    /// Whether every open call, and the module that the run began in, may end here.
    pub fn can_end(&self, network: &Network) -> bool {
        self.readers(network).filter(|&place| network[place].accepting).count() > self.stack.len()
    }
}

impl Network {
    /// Whether `word` leads from `place` to the end of its module.
    pub(crate) fn completes(&self, place: Place, word: &[Symbol]) -> bool {
        let mut run = Run::new(place);
        run.read_all(self, word) == word.len() && run.can_end(self)
    }

    /// Whether `word` is a sentence.
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        self.completes(Place::START, word)
    }

    /// The length of the longest phrase of `module` that `word` starts with.
    pub(crate) fn longest_phrase(&self, module: ModuleId, word: &[Symbol]) -> Option<usize> {
        let mut run = Run::new(Place::entry(module));
        let ends =
            word.iter().map_while(|&symbol| run.read(self, symbol).then(|| run.can_end(self)));
        ends.enumerate().filter(|&(_, ends)| ends).last().map(|(index, _)| index + 1)
    }

    /// The most calls that are open at once while `word` is read, tail calls aside.
    pub(crate) fn depth(&self, word: &[Symbol]) -> usize {
        let mut run = Run::new(Place::START);
        let nests = |frame: &&Frame| !self[frame.resume].accepting;
        let depths = word.iter().map_while(|&symbol| {
            run.read(self, symbol).then(|| run.stack.iter().filter(nests).count())
        });
        depths.max().unwrap_or(0)
    }

    /// Every state that moves and calls lead to from the start, nearest first.
    pub(crate) fn reachable(&self) -> Vec<Place> {
        let mut seen = std::collections::BTreeSet::from([Place::START]);
        let mut places = vec![Place::START];
        let mut next = 0;
        while let Some(&place) = places.get(next) {
            next += 1;
            for step in self[place].moves.values() {
                let onward = step.call.map(Place::entry).into_iter().chain([place.at(step.target)]);
                places.extend(onward.filter(|&onward| seen.insert(onward)));
            }
        }
        places
    }
}
