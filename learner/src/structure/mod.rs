//! Stage 2: learning a deterministic recursive transition network from membership queries.
//!
//! A *module* is the set of phrases that fit some fixed contexts; the first module has only the
//! empty context, so its phrases are the sentences. Each module is learned as an automaton whose
//! states are prefixes, merged until a test tells them apart, and whose moves read a symbol or call
//! a module. Every change answers a counterexample, a sentence that the network gets wrong:
//!
//! - [`search`], [`splice`], [`probe`] and [`exchange`] look for counterexamples;
//! - [`refine`] finds the step of the run that is at fault;
//! - [`grow`] adds a missing move or splits a state;
//! - [`calls`] decides where a module may be called, and [`blame`] collects evidence against that;
//! - [`pump`] notices nesting and makes a module for it.
//!
//! What is learned about a module changes where it is called, so the network is then built anew from
//! the *lessons*: the short sentences that have changed it before. Their answers are remembered.

mod blame;
mod calls;
mod exchange;
mod grow;
mod hypothesis;
mod language;
mod patch;
mod probe;
mod pump;
mod refine;
mod search;
mod shrink;
mod splice;
mod strangers;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::network::{ModuleId, Network, Place, Symbol};
use calls::Definition;
pub(crate) use hypothesis::Context;
use hypothesis::{Hypothesis, Node};
pub(crate) use language::{Kind, Language, Word};
pub(crate) use patch::force;
use strangers::Strangers;

/// How often the network may be built anew before the language is taken to be out of reach.
const MAX_BUILDS: usize = 400;

/// How much a learner may build.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub states: usize,
    /// Modules besides the first. With none, the result is a finite automaton.
    pub modules: usize,
    /// At about how many states a symbol is tried when nothing suggests it there.
    pub probes: usize,
}

/// A hole in a sentence, and symbols that fill it to the same effect.
pub(crate) struct SymbolSite {
    pub context: Context,
    pub symbols: Word,
}

/// Why the network cannot go on growing as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Interrupt {
    /// Something new is known about a module.
    Rebuild,
    /// A limit was reached, or the oracle has stopped.
    GiveUp,
}

type Flow<T = ()> = Result<T, Interrupt>;

/// The learner of one language.
pub(crate) struct Structure<L: ?Sized> {
    limits: Limits,
    seed: u64,
    /// Sentences that were handed in, shortest first.
    given: BTreeSet<(usize, Word)>,
    lessons: BTreeSet<(usize, Word)>,
    /// Pairs of symbols seen side by side in a sentence. Others are unlikely, so tried less.
    neighbours: FxHashSet<(Symbol, Symbol)>,
    strangers: Strangers,
    definitions: Vec<Definition>,
    hypothesis: Hypothesis,
    /// Sentences through states that have no way out yet.
    unfinished: Vec<Word>,
    /// States that have not been examined for nesting.
    unpumped: Vec<Place>,
    /// Counterexamples that taught nothing in this build.
    abandoned: FxHashSet<Word>,
    /// The deepest nesting in any sentence that oracle and network agree on.
    deepest: usize,
    /// Whether a module has gained a first symbol, so that it may fit in more places.
    stale: bool,
    /// Whether the hypothesis rests on answers that no longer hold.
    outdated: bool,
    /// Whether the costlier searches are run too.
    is_thorough: bool,
    /// Whether the counterexample in hand is one that the learner made up.
    is_on_own_find: bool,
    builds: usize,
    /// The last network that agreed with every given sentence.
    best: Network,
    gave_up: bool,
    pub language: L,
}

/// The learner of any language. The method is written for this type, so that it is compiled once.
type Learner<'l> = Structure<dyn Language + 'l>;

impl<L: Language> Structure<L> {
    pub fn new(language: L, limits: Limits, seed: u64) -> Self {
        Structure {
            language,
            limits,
            seed,
            given: BTreeSet::new(),
            lessons: BTreeSet::new(),
            neighbours: FxHashSet::default(),
            strangers: Strangers::default(),
            definitions: vec![Definition::new(vec![Context::default()])],
            hypothesis: Hypothesis::default(),
            unfinished: Vec::new(),
            unpumped: Vec::new(),
            abandoned: FxHashSet::default(),
            deepest: 0,
            stale: false,
            outdated: true,
            is_thorough: false,
            is_on_own_find: false,
            builds: 0,
            best: patch::empty_network(),
            gave_up: false,
        }
    }

    /// Hands in a word, in the language or not, that the network must get right.
    pub fn give(&mut self, word: Word) {
        if self.language.accepts(&word) {
            Learner::note_neighbours(self, &word);
            self.strangers.note(&word);
        }
        self.given.insert((word.len(), word));
    }

    /// Learns until the given words are right, and looks no further.
    pub fn absorb(&mut self) {
        Learner::persist(self, |this| {
            while this.correct_given()? {}
            Ok(())
        });
    }

    /// Learns until no counterexample can be found.
    pub fn learn(&mut self) {
        Learner::persist(self, |this| {
            while this.correct_given()? || this.search()? {}
            Ok(())
        });
    }

    /// The best network so far. It rejects everything until a sentence has been learned.
    pub fn network(&self) -> &Network {
        &self.best
    }

    /// Searches harder from now on, for the usual searches have been seen to miss something.
    pub fn intensify(&mut self) {
        self.is_thorough = true;
    }

    /// Says that some words have changed their meaning, so that the network must be built anew.
    pub fn revise(&mut self) {
        self.outdated = true;
    }

    /// For each symbol that a state reads by itself, a short sentence around it.
    pub fn sites(&self) -> Vec<SymbolSite> {
        let contexts = self.hypothesis.call_sites();
        let mut sites = Vec::new();
        for place in self.hypothesis.network.reachable() {
            let (Some(outer), node) = (contexts.get(&place.module), &self.hypothesis[place]) else {
                continue;
            };
            let mut branches = std::collections::BTreeMap::<_, Word>::new();
            for (&symbol, step) in
                self.hypothesis.network[place].moves.iter().filter(|(_, step)| step.call.is_none())
            {
                branches.entry(step.target).or_default().push(symbol);
            }
            sites.extend(branches.into_iter().map(|(target, symbols)| SymbolSite {
                context:
                    outer.narrowed(&node.access, &self.hypothesis[place.at(target)].completion),
                symbols,
            }));
        }
        sites
    }

    /// Whether the word holds a mark that no given one did, and that has proved too costly.
    pub fn leaves_out(&self, word: &[Symbol]) -> bool {
        self.strangers.bans(word)
    }

    /// Whether learning ended at a limit, or because the oracle stopped.
    pub fn gave_up(&self) -> bool {
        self.gave_up
    }

    /// Sentences that between them put side by side most symbols that can be.
    pub fn pairings(&self) -> Vec<Word> {
        Learner::list_pairings(self)
    }
}

impl Learner<'_> {
    /// Runs `work` until it needs no rebuild.
    fn persist(&mut self, work: impl Fn(&mut Self) -> Flow) {
        let mut outcome = if self.outdated { Err(Interrupt::Rebuild) } else { Ok(()) };
        while !self.gave_up {
            outcome = match outcome {
                Ok(()) => match work(self) {
                    Ok(()) => return self.gave_up = self.language.is_halted(),
                    interrupt => interrupt,
                },
                Err(Interrupt::Rebuild) if self.builds < MAX_BUILDS => self.rebuild(),
                Err(_) => return self.gave_up = true,
            };
        }
    }

    fn rebuild(&mut self) -> Flow {
        self.builds += 1;
        self.outdated = false;
        self.unfinished.clear();
        self.unpumped.clear();
        self.abandoned.clear();
        self.hypothesis = Hypothesis::with_modules(self.definitions.len());
        for module in (0..self.definitions.len()).map(ModuleId) {
            let accepting = self.is_phrase(module, &[]);
            let shortest = self.definitions[module.0].shortest().filter(|_| !accepting);
            let completion = shortest.cloned().unwrap_or_default();
            self.hypothesis.add_state(module, accepting, Node { completion, ..Node::default() });
        }
        self.rank_modules();
        self.stale = false;
        for (_, lesson) in self.lessons.clone() {
            self.settle(&lesson)?;
        }
        self.note_idle_modules();
        self.pump_new_states()
    }

    fn correct_given(&mut self) -> Flow<bool> {
        let mut changed = false;
        for (_, word) in self.given.clone() {
            changed |= self.correct(&word)?;
        }
        if !changed && !self.language.is_halted() {
            self.best = self.hypothesis.network.clone();
        }
        Ok(changed)
    }

    /// Refines the network until it is right about `sentence`, watching for nesting on the way.
    fn correct(&mut self, sentence: &[Symbol]) -> Flow<bool> {
        self.refine_until_right(sentence, |this| {
            while let Some(lesson) = this.unfinished.pop() {
                this.settle(&lesson)?;
            }
            this.pump_new_states()
        })
    }

    /// Refines the network until it is right about `sentence`.
    fn settle(&mut self, sentence: &[Symbol]) -> Flow {
        self.refine_until_right(sentence, |_| Ok(())).map(drop)
    }

    fn refine_until_right(
        &mut self,
        sentence: &[Symbol],
        after_step: impl Fn(&mut Self) -> Flow,
    ) -> Flow<bool> {
        // Far more steps than a sentence can need: only answers that fit no network go on so long.
        for steps in 0..50 + 4 * sentence.len() {
            if !self.is_counterexample(sentence) {
                return Ok(steps > 0);
            }
            if self.language.is_halted() || self.hypothesis.size() > self.most_states() {
                return Err(Interrupt::GiveUp);
            }
            if self.language.take_revision() {
                return Err(Interrupt::Rebuild);
            }
            self.is_on_own_find = !self.is_given(sentence);
            if !self.refine(sentence)? {
                break;
            }
            self.language.report(self.hypothesis.size());
            after_step(self)?;
        }
        self.abandoned.insert(sentence.to_vec());
        Ok(false)
    }

    /// A network far larger than the sentences that it was given is counting something.
    fn most_states(&self) -> usize {
        let given: usize = self.given.iter().map(|(length, _)| length).sum();
        self.limits.states.min(150 + 6 * given)
    }

    fn is_counterexample(&mut self, sentence: &[Symbol]) -> bool {
        let network = &self.hypothesis.network;
        match (self.language.accepts(sentence), network.accepts(sentence)) {
            (false, false) => false,
            (true, true) => {
                self.deepest = self.deepest.max(network.depth(sentence));
                false
            }
            _ if self.abandoned.contains(sentence) => false,
            (true, false) => {
                (!self.strangers.bans(sentence) || self.is_given(sentence))
                    && self.language.admits(sentence)
            }
            // A refusal deeper than anything accepted may be the oracle's limit, not the syntax.
            (false, true) => network.depth(sentence) <= self.deepest.max(pump::TESTED_DEPTH),
        }
    }

    fn is_given(&self, sentence: &[Symbol]) -> bool {
        self.given.contains(&(sentence.len(), sentence.to_vec()))
    }

    /// Whether the concatenation of `parts` fits every context of the module.
    fn is_phrase(&self, module: ModuleId, parts: &[&[Symbol]]) -> bool {
        let mut contexts = self.definitions[module.0].contexts.iter();
        contexts.all(|context| self.language.accepts(&context.around(parts)))
    }

    /// Whether `parts` lead from the state to the end of its module, as far as the oracle knows.
    fn completes(&self, place: Place, parts: &[&[Symbol]]) -> bool {
        self.is_phrase(place.module, &[&self.hypothesis[place].access, &parts.concat()])
    }

    /// Keeps a sentence that changed the network, to be replayed in every later build.
    fn add_lesson(&mut self, sentence: Word) {
        if self.language.accepts(&sentence) {
            self.note_neighbours(&sentence);
        }
        self.lessons.insert((sentence.len(), sentence.clone()));
        self.unfinished.push(sentence);
    }

    fn note_neighbours(&mut self, sentence: &[Symbol]) {
        self.neighbours.extend(sentence.windows(2).map(|pair| (pair[0], pair[1])));
    }

    /// Whether the two words have been seen to meet as they would if joined.
    fn may_join(&self, left: &[Symbol], right: &[Symbol]) -> bool {
        left.last().zip(right.first()).is_none_or(|(&a, &b)| self.neighbours.contains(&(a, b)))
    }
}
