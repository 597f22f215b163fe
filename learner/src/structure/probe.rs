//! Guessing what the network lacks: one symbol more, or what is allowed somewhere else.

use std::collections::{BTreeMap, BTreeSet};

use super::{Kind, Learner, Word};
use crate::network::{ModuleId, Move, Place, Run, Symbol};

/// Only this many of a state's ways out are exchanged for all the others.
const FEW_WAYS: usize = 6;

/// How many links past a guess the states are compared with their rivals.
const HIDDEN_DEPTH: usize = 3;

/// Symbols in a branch up to this size were picked one by one, not as a class.
const FEW_MATES: usize = 24;

/// For a word, those that may stand in its place somewhere.
#[derive(Default)]
pub(super) struct Exchanges {
    anywhere: BTreeMap<Word, BTreeSet<Word>>,
    /// The same with the phrase that came before. Where the link for that phrase is a guess, only
    /// these try it, since all else starts from the access of the state that it was merged with.
    after_phrase: BTreeMap<Word, BTreeSet<Word>>,
}

/// The ways out of the states that share a module and a completion.
pub(super) type Rivals = BTreeMap<(ModuleId, Word), BTreeSet<Word>>;

/// How the network uses the symbols.
pub(super) struct Usage {
    symbols: Vec<(Symbol, Kind)>,
    /// Marks that have a move of their own somewhere, and not just as members of a large class.
    special: BTreeSet<Symbol>,
    /// For each symbol, those that share a small branch with it somewhere.
    mates: BTreeMap<Symbol, BTreeSet<Symbol>>,
    /// The completions that follow a symbol in a module, commonest first.
    sequels: BTreeMap<(ModuleId, Symbol), Vec<Word>>,
    /// How many states offer a choice.
    forks: usize,
}

impl Learner<'_> {
    /// Pairs of words that lead from one state to the same place.
    pub(super) fn exchanges(&self) -> Exchanges {
        let hypothesis = &self.hypothesis;
        let mut exchanges = Exchanges::default();
        let places = hypothesis.network.reachable();
        let mut arrivals = BTreeMap::<Place, BTreeSet<&[Symbol]>>::new();
        for branch in places.iter().flat_map(|&place| hypothesis.branches(place)) {
            arrivals.entry(branch.target).or_default().insert(branch.phrases[0]);
        }
        for place in places {
            let mut ways = hypothesis.ways_out(place);
            ways.extend(hypothesis.network[place].accepting.then(Word::new));
            ways.sort_by_key(Vec::len);
            let pairs = (0..ways.len()).flat_map(|old| (0..ways.len()).map(move |new| (old, new)));
            for (old, new) in pairs.filter(|&(old, new)| old != new && (old < FEW_WAYS || new == 0))
            {
                let (old, new) = self.divergence(place, &ways[old], &ways[new]);
                exchanges.anywhere.entry(old.to_vec()).or_default().insert(new.to_vec());
                for &last in arrivals.get(&place).into_iter().flatten().take(FEW_WAYS) {
                    exchanges
                        .after_phrase
                        .entry([last, old].concat())
                        .or_default()
                        .insert([last, new].concat());
                }
            }
        }
        exchanges
    }

    /// Two completions of a state, up to where they meet again or else up to their common ending.
    fn divergence<'w>(
        &self,
        place: Place,
        old: &'w [Symbol],
        new: &'w [Symbol],
    ) -> (&'w [Symbol], &'w [Symbol]) {
        let network = &self.hypothesis.network;
        let path = |word: &[Symbol]| {
            let mut run = Run::new(place);
            let onward =
                word.iter().map_while(|&symbol| run.read(network, symbol).then(|| run.clone()));
            std::iter::once(Run::new(place)).chain(onward).collect::<Vec<Run>>()
        };
        let (old_path, new_path) = (path(old), path(new));
        let mut meetings = new_path.iter().enumerate().skip(1).filter_map(|(new_end, run)| {
            Some((old_path.iter().position(|other| other == run)?, new_end))
        });
        let common = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let ends = (old.len() - common, new.len() - common);
        let (old_end, new_end) = meetings
            .find(|&(old_end, new_end)| old_end + new_end < ends.0 + ends.1)
            .unwrap_or(ends);
        (&old[..old_end], &new[..new_end])
    }

    /// Completions of the state in which a word that it reads has been exchanged.
    pub(super) fn exchanged(&self, place: Place, exchanges: &Exchanges) -> Vec<Word> {
        let (hypothesis, network) = (&self.hypothesis, &self.hypothesis.network);
        let mut ways = Vec::new();
        let mut guesses = BTreeSet::new();
        for link in hypothesis[place].links.values() {
            guesses.extend(
                hypothesis
                    .is_merge(place, &link.phrase, place.at(link.target))
                    .then_some(link.phrase[0]),
            );
        }
        let after_guess = guesses.into_iter().flat_map(|first| {
            exchanges.after_phrase.range(vec![first]..).take_while(move |(old, _)| old[0] == first)
        });
        for (old, replacements) in exchanges.anywhere.iter().chain(after_guess) {
            let mut run = Run::new(place);
            if run.read_all(network, old) < old.len()
                || old.is_empty() && self.is_inside_word(place)
            {
                continue;
            }
            let after = hypothesis.context(&run).after;
            // Characters that have never met seldom do, unlike tokens.
            let access = &hypothesis[place].access;
            let is_likely = |new: &&Word| {
                !old.is_empty()
                    || self.may_join(access, new)
                    || self.lot((access, new)) % 40 < self.limits.probes
            };
            for new in replacements.iter().filter(is_likely) {
                ways.push(
                    [new, &hypothesis[run.at].completion, &after].map(Vec::as_slice).concat(),
                );
                // If the state reads both, what may follow the one may well follow the other.
                let mut other = Run::new(place);
                if other.read_all(network, new) == new.len() && other != run && !new.is_empty() {
                    let mut onward = hypothesis.ways_out(run.at);
                    onward.sort_by_cached_key(|way| (!way.starts_with(new), self.lot((new, way))));
                    ways.extend(onward.iter().take(2).map(|way| [&new[..], way, &after].concat()));
                }
            }
        }
        // What a module starts with may follow its end, as in a list.
        if network[place].accepting {
            ways.extend(hypothesis.ways_out(Place::entry(place.module)));
        }
        ways
    }

    /// The ways out of all states, by what could make one state pass for another: its completion.
    pub(super) fn rivals(&self) -> Rivals {
        let mut rivals = Rivals::new();
        for place in self.hypothesis.network.reachable() {
            let key = (place.module, self.hypothesis[place].completion.clone());
            rivals.entry(key).or_default().extend(self.hypothesis.ways_out(place));
        }
        rivals
    }

    /// Each guessed link with the ways out of the states that it might have led to instead. Testing
    /// what the network accepts cannot show that a prefix allows more than the state it joined.
    pub(super) fn hidden(&self, place: Place, rivals: &Rivals) -> Vec<Word> {
        let mut ways = Vec::new();
        for branch in self.hypothesis.branches(place) {
            let mut guesses = branch.phrases.clone();
            guesses.retain(|phrase| self.hypothesis.is_merge(place, phrase, branch.target));
            // In a class, one member of each kind speaks for the others.
            let mut kinds = BTreeSet::new();
            guesses.retain(|phrase| {
                let kind = self.language.kind(phrase[0]);
                kinds.insert(kind.min(Kind::Control))
                    || branch.phrases.len() <= if kind == Kind::Mark { FEW_MATES } else { FEW_WAYS }
            });
            let mut lacking = Vec::new();
            let (mut lead, mut state) = (Word::new(), branch.target);
            for _ in 0..HIDDEN_DEPTH {
                let rivals =
                    rivals[&(place.module, self.hypothesis[state].completion.clone())].iter();
                let rivals = rivals.filter(|way| !self.hypothesis.network.completes(state, way));
                lacking.extend(rivals.map(|way| (lead.clone(), way)));
                let next = self.hypothesis.branches(state).into_iter();
                let next = next.min_by_key(|next| {
                    self.hypothesis[next.target].completion.len() + next.phrases[0].len()
                });
                let Some(next) = next.filter(|_| !self.hypothesis.network[state].accepting) else {
                    break;
                };
                lead.extend(next.phrases[0]);
                state = next.target;
            }
            let count = if self.is_thorough { 60 } else { self.limits.probes.min(48) / 2 };
            for &phrase in &guesses {
                // The members of a class often go on with each other.
                let completion = &self.hypothesis[branch.target].completion[..];
                ways.extend(guesses.iter().take(3).map(|next| [phrase, next, completion].concat()));
                let is_likely = |lead: &Word, way: &Word| {
                    self.may_join(if lead.is_empty() { phrase } else { lead }, way)
                };
                lacking.sort_by_cached_key(|(lead, way)| {
                    (!is_likely(lead, way), lead.len(), self.lot((phrase, lead, way)))
                });
                ways.extend(
                    lacking.iter().take(count).map(|(lead, way)| [phrase, lead, way].concat()),
                );
            }
        }
        ways
    }

    /// Whether the state only passes from one fixed letter to the next.
    fn is_inside_word(&self, place: Place) -> bool {
        let state = &self.hypothesis.network[place];
        let is_letter = |symbol: Option<&Symbol>| {
            symbol.is_some_and(|&symbol| self.language.kind(symbol).is_letter())
        };
        !state.accepting
            && state.moves.len() == 1
            && is_letter(state.moves.keys().next())
            && is_letter(self.hypothesis[place].access.last())
    }

    /// Whether the state has more than one way on.
    fn is_fork(&self, place: Place) -> bool {
        let state = &self.hypothesis.network[place];
        state.accepting || state.moves.len() > 1 || !self.hypothesis.callees(place).is_empty()
    }

    pub(super) fn usage(&self) -> Usage {
        let hypothesis = &self.hypothesis;
        let places = hypothesis.network.reachable();
        let mut special = BTreeSet::new();
        let mut mates = BTreeMap::<Symbol, BTreeSet<Symbol>>::new();
        let mut counts = BTreeMap::<(ModuleId, Symbol), BTreeMap<&Word, usize>>::new();
        for branch in places.iter().flat_map(|&place| hypothesis.branches(place)) {
            let node = &hypothesis[branch.target];
            for phrase in branch.phrases.iter().filter(|_| node.after.is_none()) {
                *counts
                    .entry((branch.target.module, phrase[0]))
                    .or_default()
                    .entry(&node.completion)
                    .or_default() += 1;
                if branch.phrases.len() <= FEW_MATES {
                    mates
                        .entry(phrase[0])
                        .or_default()
                        .extend(branch.phrases.iter().map(|mate| mate[0]));
                }
                special.extend((branch.phrases.len() <= FEW_WAYS).then_some(phrase[0]));
            }
        }
        special.retain(|&symbol| self.language.kind(symbol) == Kind::Mark);
        let commonest = |counts: BTreeMap<&Word, usize>| {
            let mut sequels: Vec<_> = counts.into_iter().collect();
            sequels.sort_by_key(|&(sequel, count)| (std::cmp::Reverse(count), sequel.len()));
            sequels.into_iter().map(|(sequel, _)| sequel.clone()).collect()
        };
        Usage {
            symbols: self
                .language
                .symbols()
                .into_iter()
                .map(|symbol| (symbol, self.language.kind(symbol)))
                .collect(),
            special,
            mates,
            sequels: counts.into_iter().map(|(key, counts)| (key, commonest(counts))).collect(),
            forks: places.iter().filter(|&&place| self.is_fork(place)).count().max(1),
        }
    }

    /// Symbols like those that the state has moves on, each with the completion that follows those.
    pub(super) fn classmates(&self, place: Place, usage: &Usage) -> Vec<Word> {
        let (hypothesis, state) = (&self.hypothesis, &self.hypothesis.network[place]);
        let node = &hypothesis[place];
        let sequel = |step: &Move| &hypothesis[place.at(step.target)].completion;
        let mut ways = BTreeSet::new();
        let mut guess = |symbol: Symbol, tail: &[Symbol]| {
            ways.extend((!state.moves.contains_key(&symbol)).then(|| [&[symbol], tail].concat()));
        };

        // A symbol may be one of a class. Try a few like it, and all once the class has shown itself.
        let mut classes = BTreeMap::<(Kind, Place), usize>::new();
        for (&symbol, step) in state.moves.iter().filter(|(_, step)| step.call.is_none()) {
            *classes.entry((self.language.kind(symbol), place.at(step.target))).or_default() += 1;
            let mates = usage
                .mates
                .get(&symbol)
                .into_iter()
                .flatten()
                .copied()
                .filter(|_| state.moves.len() > 1);
            self.language
                .twins(symbol)
                .into_iter()
                .chain(mates)
                .for_each(|twin| guess(twin, sequel(step)));
        }
        for (&(kind, target), &size) in &classes {
            let tails =
                [hypothesis[target].completion.clone(), hypothesis.plain_completion(target)];
            let is_class = size
                >= if kind == Kind::Mark {
                    4
                } else if kind.is_rare() {
                    1
                } else {
                    2
                };
            let is_kin =
                |other: Kind| other == kind || is_class && kind.is_rare() && other.is_rare();
            let kin =
                usage.symbols.iter().filter(|(_, other)| is_kin(*other)).map(|&(symbol, _)| symbol);
            let mut kin: Vec<Symbol> = kin.collect();
            kin.sort_by_cached_key(|symbol| self.lot((&node.access, symbol)));
            kin.truncate(if is_class || kind == Kind::Digit { usize::MAX } else { 1 });
            // Limits on a value, such as a month's, show only with the right digits after.
            for tail in &tails[..if kind == Kind::Digit && size < 10 { 2 } else { 1 }] {
                kin.iter().for_each(|&symbol| guess(symbol, tail));
            }
        }
        ways.into_iter().collect()
    }

    /// Symbols that the state has no move on, each with a few likely completions: it may be an extra
    /// symbol, stand for a known one, or join two of what came last.
    pub(super) fn probes(&self, place: Place, usage: &Usage) -> Vec<Word> {
        if self.is_inside_word(place) {
            return Vec::new();
        }
        let (hypothesis, state) = (&self.hypothesis, &self.hypothesis.network[place]);
        let (node, is_fork) = (&hypothesis[place], self.is_fork(place));
        let mut ways = BTreeSet::new();
        let mut guess = |symbol: Symbol, tail: &[Symbol]| {
            ways.extend((!state.moves.contains_key(&symbol)).then(|| [&[symbol], tail].concat()));
        };
        let main = hypothesis.branches(place).into_iter().next();
        let replaced = main.as_ref().map(|branch| &hypothesis[branch.target].completion);
        let joined = self.last_phrase(place).map(|last| [last, &node.completion].concat());
        let mut first_of_kind = BTreeSet::new();
        let mut symbols = usage.symbols.clone();
        symbols.sort_by_cached_key(|(symbol, _)| self.lot((&node.access, symbol)));
        for (symbol, kind) in symbols {
            let is_special = usage.special.contains(&symbol);
            let odds = usage.forks * if is_fork { 1 } else { 3 };
            // A whole class shows through any one member, so letters and digits are drawn less.
            let odds = odds * if kind == Kind::Mark || self.limits.modules == 0 { 1 } else { 2 };
            let is_drawn = !kind.is_rare()
                && self.lot((&node.access, symbol)) % odds
                    < self.limits.probes * if self.is_thorough { 3 } else { 1 };
            let stands_for_kind =
                is_fork && !state.moves.contains_key(&symbol) && first_of_kind.insert(kind);
            if !(is_drawn || stands_for_kind || is_special && is_fork) {
                continue;
            }
            let own = usage.sequels.get(&(place.module, symbol)).into_iter().flatten().take(2);
            let is_likely = |tail: &&Word| !is_special || self.may_join(&[symbol], tail);
            let is_class = main.as_ref().is_some_and(|branch| branch.phrases.len() > 1);
            guess(symbol, &node.completion);
            replaced
                .filter(|tail| is_class || is_likely(tail))
                .into_iter()
                .for_each(|tail| guess(symbol, tail));
            if !kind.is_rare() {
                let joined = joined.iter().filter(|_| kind == Kind::Mark || state.accepting);
                joined
                    .filter(is_likely)
                    .chain(own.filter(|_| is_special))
                    .for_each(|tail| guess(symbol, tail));
            }
        }
        ways.into_iter().collect()
    }

    /// What the link that made the state reads.
    fn last_phrase(&self, place: Place) -> Option<&[Symbol]> {
        let node = &self.hypothesis[place];
        let parent = &self.hypothesis[place.at(node.parent?)];
        node.access.get(parent.access.len()..)
    }
}
