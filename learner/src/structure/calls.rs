//! Where a module may be called.
//!
//! A call claims that every phrase of the callee fits at the site, and that the site cannot tell
//! them apart. Evidence against either claim is kept with the callee, not the site, so that every
//! site is checked against it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::hypothesis::{Context, Label, Link};
use super::{Kind, Learner, Word};
use crate::network::{Frame, ModuleId, Move, Place, Run, Symbol};

/// What is known of a module. It outlives the builds of the network.
#[derive(Clone, Debug)]
pub(super) struct Definition {
    /// A phrase of the module is a word that fits all of these.
    pub contexts: Vec<Context>,
    /// A context that lacks its closer. A word that fits there has closed the bracket itself, and
    /// fits the other contexts only by luck.
    pub unclosed: Option<Context>,
    /// Phrases start with just this symbol, and end as soon as they can.
    pub unit: Option<Symbol>,
    /// For each symbol that a phrase can start with, the shortest such phrase.
    pub openers: BTreeMap<Symbol, Word>,
    /// More phrases that must fit at a site. Each shows the module's nesting, or was refused at one.
    pub required: Vec<Word>,
    pub objections: Vec<Objection>,
    /// The phrase that stands for all, where the shortest would swallow more of what follows it.
    witness: Option<Word>,
    /// The module is a convenience, not worth keeping once a site has objected to it.
    pub optional: bool,
    /// For how many builds in a row nothing has called it.
    idle: usize,
    /// How many modules this one includes. Larger ones are tried first.
    rank: usize,
}

/// Something that a site may allow and that no call could explain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Objection {
    /// Starts like a phrase, but goes on in a way that the module knows nothing of.
    pub accepted: Word,
    /// Is the same to the module, if the site must also refuse something.
    pub refused: Option<Word>,
    /// Whether the words lack the site's own tail.
    pub needs_tail: bool,
    /// What the callee read beyond a whole phrase, and the symbol that it then could not read. It
    /// would swallow the start of any tail that begins so.
    pub swallowed: Option<Word>,
}

impl Definition {
    pub fn new(contexts: Vec<Context>) -> Definition {
        let (openers, required, objections) = Default::default();
        Definition {
            contexts,
            unclosed: None,
            unit: None,
            openers,
            required,
            objections,
            witness: None,
            optional: false,
            idle: 0,
            rank: 0,
        }
    }

    /// Whether the module is still offered to sites. Each one that is costs queries at every state.
    pub fn is_kept(&self) -> bool {
        const PATIENCE: usize = 12;
        self.idle < PATIENCE && (!self.optional || self.objections.is_empty())
    }

    pub fn shortest(&self) -> Option<&Word> {
        self.openers.values().min_by_key(|phrase| phrase.len())
    }

    /// Whether an objection concerns such a closer: the module swallows its start, or what may come
    /// after it depends on the phrase.
    pub fn meddles_with(&self, closer: &[Symbol]) -> bool {
        self.objections.iter().any(|objection| match (&objection.swallowed, &objection.refused) {
            (Some(swallowed), _) => swallowed.first() == closer.first(),
            (None, Some(refused)) => {
                refused.windows(closer.len() + 1).any(|part| part.starts_with(closer))
            }
            (None, None) => false,
        })
    }

    fn witness(&self) -> Option<&Word> {
        self.witness.as_ref().or(self.shortest())
    }
}

impl Learner<'_> {
    pub(super) fn add_opener(&mut self, module: ModuleId, phrase: &[Symbol]) {
        let Some(&symbol) = phrase.first() else { return };
        if self.definitions[module.0].unit.is_some_and(|only| only != symbol) {
            return;
        }
        let known = self.definitions[module.0].openers.entry(symbol).or_default();
        self.stale |= known.is_empty() && module != Place::START.module;
        if known.is_empty() || phrase.len() < known.len() {
            *known = phrase.to_vec();
        }
    }

    /// Whether the state may have a move on the symbol, as far as the shape of its module goes.
    pub(super) fn may_read(&self, place: Place, symbol: Symbol) -> bool {
        self.definitions[place.module.0].unit.is_none_or(|only| {
            if place.is_entry() {
                symbol == only
            } else {
                !self.hypothesis.network[place].accepting
            }
        })
    }

    /// The module's openers, but only a few for letters or digits of one kind.
    pub(super) fn typical_openers(&self, module: ModuleId) -> impl Iterator<Item = &Word> {
        const PER_KIND: usize = 3;
        let mut counts = BTreeMap::<Kind, usize>::new();
        self.definitions[module.0].openers.values().filter(move |phrase| {
            let kind = self.language.kind(phrase[0]);
            let count = counts.entry(kind).or_default();
            *count += 1;
            kind == Kind::Mark || phrase.len() > 1 || *count <= PER_KIND
        })
    }

    /// The phrases of a module that every site must take, the most telling first.
    pub(super) fn required_phrases(&self, module: ModuleId) -> impl Iterator<Item = &Word> {
        self.definitions[module.0].required.iter().rev().chain(self.typical_openers(module))
    }

    pub(super) fn escapes(&self, module: ModuleId, parts: &[&[Symbol]]) -> bool {
        let unclosed = self.definitions[module.0].unclosed.as_ref();
        unclosed.is_some_and(|context| self.language.accepts(&context.around(parts)))
    }

    /// Notes which modules the build that has just ended had a use for.
    pub(super) fn note_idle_modules(&mut self) {
        let used = self.hypothesis.call_sites();
        for (module, definition) in self.definitions.iter_mut().enumerate() {
            definition.idle =
                if used.contains_key(&ModuleId(module)) { 0 } else { definition.idle + 1 };
        }
    }

    /// Lets the modules try each other's openers, and counts how many others each includes.
    pub(super) fn rank_modules(&mut self) {
        let kept = (1..self.definitions.len()).filter(|&module| self.definitions[module].is_kept());
        let kept: Vec<ModuleId> = kept.map(ModuleId).collect();
        let known = kept.iter().flat_map(|module| self.definitions[module.0].openers.values());
        for phrase in known.cloned().collect::<Vec<Word>>() {
            for &module in &kept {
                let is_new = !self.definitions[module.0].openers.contains_key(&phrase[0]);
                if is_new && self.is_phrase(module, &[&phrase]) && !self.escapes(module, &[&phrase])
                {
                    self.add_opener(module, &phrase);
                }
            }
        }
        for &module in &kept {
            let includes = |&&other: &&ModuleId| {
                self.required_phrases(other).all(|phrase| self.is_phrase(module, &[phrase]))
            };
            self.definitions[module.0].rank = kept.iter().filter(includes).count();
        }
    }

    /// The modules that the state might call, the best choice first.
    pub(super) fn possible_callees(&self, place: Place) -> Vec<ModuleId> {
        let modules = (1..self.definitions.len())
            .filter(|&module| self.definitions[module].is_kept())
            .map(ModuleId);
        let mut modules: Vec<ModuleId> = modules
            .filter(|&callee| !place.is_entry() || !self.starts_with(callee, place.module))
            .collect();
        modules.sort_by_key(|&callee| {
            let definition = &self.definitions[callee.0];
            let is_called = self.hypothesis[place].links.contains_key(&Label::Call(callee));
            (!is_called, Reverse((definition.rank, definition.openers.len(), callee)))
        });
        modules
    }

    /// Whether `module` is `other`, or may call it before it reads anything.
    fn starts_with(&self, module: ModuleId, other: ModuleId) -> bool {
        module == other
            || self
                .hypothesis
                .callees(Place::entry(module))
                .iter()
                .any(|&callee| self.starts_with(callee, other))
    }

    /// Makes the state call a module on the first symbol of `way`, a completion, if one fits.
    pub(super) fn call(&mut self, place: Place, way: &[Symbol]) -> bool {
        self.possible_callees(place).into_iter().any(|callee| self.call_module(place, callee, way))
    }

    fn call_module(&mut self, place: Place, callee: ModuleId, way: &[Symbol]) -> bool {
        let definition = &self.definitions[callee.0];
        if !definition.openers.contains_key(&way[0]) {
            return false;
        }
        let label = Label::Call(callee);
        let link = self.hypothesis[place].links.get(&label);
        let tail = match link {
            Some(link) => Some(&link.rest[..]),
            None => {
                let ends = (1..=way.len()).filter(|&end| self.is_phrase(callee, &[&way[..end]]));
                ends.take(2).map(|end| &way[end..]).find(|tail| self.fits(place, callee, tail))
            }
        };
        let Some(tail) = tail.map(<[Symbol]>::to_vec) else { return false };
        let is_free =
            |opener: &&Word| !self.hypothesis.network[place].moves.contains_key(&opener[0]);
        let openers = definition
            .openers
            .values()
            .filter(is_free)
            .filter(|opener| link.is_none() || self.completes(place, &[opener, &tail]));
        let openers: Vec<Word> = openers.cloned().collect();
        if !openers.iter().any(|opener| opener[0] == way[0]) {
            return false;
        }
        let target = match link {
            Some(link) => link.target,
            None => {
                let allowed =
                    |witness: &&Word| openers.iter().any(|opener| opener[0] == witness[0]);
                let witness = definition
                    .witness()
                    .filter(allowed)
                    .or(openers.iter().min_by_key(|opener| opener.len()));
                self.link(place, label, witness.cloned().unwrap_or_default(), tail.clone()).state
            }
        };
        for opener in openers {
            self.hypothesis.network[place]
                .moves
                .insert(opener[0], Move { call: Some(callee), target });
            if place.is_entry() {
                self.add_opener(place.module, &[opener, tail.clone()].concat());
            }
        }
        true
    }

    /// Whether the phrases of `callee` may stand between the state and `tail`.
    pub(super) fn fits(&self, place: Place, callee: ModuleId, tail: &[Symbol]) -> bool {
        let definition = &self.definitions[callee.0];
        let holds = |objection: &Objection| {
            let accepts = |word: &Word| {
                self.completes(place, &[word, if objection.needs_tail { tail } else { &[] }])
            };
            objection.swallowed.as_ref().is_some_and(|swallowed| tail.starts_with(swallowed))
                || accepts(&objection.accepted) && !objection.refused.as_ref().is_some_and(accepts)
        };
        self.required_phrases(callee).all(|phrase| self.completes(place, &[phrase, tail]))
            && !definition.objections.iter().any(holds)
    }

    pub(super) fn call_link(&self, frame: &Frame) -> &Link {
        &self.hypothesis[frame.caller].links[&Label::Call(frame.callee)]
    }

    /// Lets each module be represented by a phrase that swallows as little as possible, so that the
    /// state after a call sees its own moves and not the callee's. Returns whether one changed.
    pub(super) fn choose_witnesses(&mut self) -> bool {
        let mut changed = false;
        for module in (1..self.definitions.len()).map(ModuleId) {
            let Some(current) = self.definitions[module.0].witness() else { continue };
            let Some(swallowed) = self.swallowed(module, current) else { continue };
            let ends = self
                .hypothesis
                .places(module)
                .filter(|&place| self.hypothesis.network[place].accepting);
            let phrases = ends
                .map(|place| &self.hypothesis[place].access)
                .filter(|phrase| !phrase.is_empty());
            let rivals =
                phrases.filter_map(|phrase| Some((self.swallowed(module, phrase)?, phrase)));
            // A state may lack a move only because it has not been found yet, so ask.
            let better = rivals.filter(|(fewer, phrase)| {
                fewer.len() < swallowed.len()
                    && fewer.keys().all(|symbol| swallowed.contains_key(symbol))
                    && swallowed.iter().all(|(symbol, way)| {
                        fewer.contains_key(symbol) || !self.is_phrase(module, &[phrase, way])
                    })
            });
            if let Some((_, phrase)) =
                better.min_by_key(|(fewer, phrase)| (fewer.len(), phrase.len()))
            {
                self.definitions[module.0].witness = Some(phrase.clone());
                changed = true;
            }
        }
        changed
    }

    /// The symbols with which the module would go on after `phrase`, each with a way to end again.
    fn swallowed(&self, module: ModuleId, phrase: &[Symbol]) -> Option<BTreeMap<Symbol, Word>> {
        let network = &self.hypothesis.network;
        let mut run = Run::new(Place::entry(module));
        if run.read_all(network, phrase) < phrase.len() || !run.can_end(network) {
            return None;
        }
        let links = run.readers(network).flat_map(|place| self.hypothesis[place].links.values());
        Some(links.map(|link| (link.phrase[0], [&link.phrase[..], &link.rest].concat())).collect())
    }
}
