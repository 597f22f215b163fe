//! Guessing what the network lacks: a move on one more symbol.

use std::collections::{BTreeMap, BTreeSet};

use super::{Kind, Learner, Word};
use crate::network::{ModuleId, Move, Place, Symbol};

/// Up to this many ways out of a state, or links in a branch, are each worth trying with all others.
pub(super) const FEW_WAYS: usize = 6;

/// Symbols in a branch up to this size were picked one by one, not as a class.
pub(super) const FEW_MATES: usize = 24;

/// A branch up to this size may hold the characters of names, but is not free text.
pub(super) const NAME_CLASS: usize = 80;

/// In about how many names each mark is tried.
const NAMES_PER_MARK: usize = 3;

/// The digits after an escape that names a character by its number are at most this many.
const LONGEST_CODE: usize = 4;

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
    /// How many states are inside a name.
    names: usize,
}

impl Learner<'_> {
    /// Whether the state only passes from one fixed letter to the next.
    pub(super) fn is_inside_word(&self, place: Place) -> bool {
        let state = &self.hypothesis.network[place];
        let is_letter = |symbol: Option<&Symbol>| {
            symbol.is_some_and(|&symbol| self.language.kind(symbol).is_letter())
        };
        !state.accepting
            && state.moves.len() == 1
            && is_letter(state.moves.keys().next())
            && is_letter(self.hypothesis[place].access.last())
    }

    /// Whether the state goes round on a class of letters, and is not free text.
    fn is_inside_name(&self, place: Place) -> bool {
        let moves = &self.hypothesis.network[place].moves;
        let mut looping = moves.iter().filter(|(_, step)| step.target == place.state);
        (FEW_MATES..=NAME_CLASS).contains(&looping.clone().count())
            && looping.any(|(&symbol, _)| self.language.kind(symbol).is_letter())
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
                // In a class of names, the few marks and foreign letters were picked one by one too.
                let is_picked = |mate: &Symbol| {
                    branch.phrases.len() <= FEW_MATES
                        || branch.phrases.len() <= NAME_CLASS
                            && matches!(self.language.kind(*mate), Kind::Mark | Kind::RareLetter)
                };
                mates
                    .entry(phrase[0])
                    .or_default()
                    .extend(branch.phrases.iter().map(|mate| mate[0]).filter(is_picked));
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
            names: places.iter().filter(|&&place| self.is_inside_name(place)).count().max(1),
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
            // A lone letter is part of a fixed word, unless a class that holds it comes next.
            let next = &hypothesis.network[place.at(step.target)].moves;
            let may_vary = state.moves.len() > 1
                || next.contains_key(&symbol) && (2..=FEW_MATES).contains(&next.len());
            let mates = usage.mates.get(&symbol).into_iter().flatten().copied();
            let mates = mates.filter(|_| may_vary);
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
            let mut members = state.moves.iter().filter(|(_, step)| step.target == target.state);
            let member = members.find(|&(&symbol, _)| self.language.kind(symbol) == kind);
            let neighbour = member.and_then(|(&symbol, _)| self.language.neighbour(symbol));
            kin.sort_by_cached_key(|&symbol| {
                (Some(symbol) != neighbour, self.lot((&node.access, symbol)))
            });
            kin.truncate(if is_class || kind == Kind::Digit { usize::MAX } else { 1 });
            // Limits on a value, such as a month's, show only with the right digits after.
            for tail in &tails[..if kind == Kind::Digit && size < 10 { 2 } else { 1 }] {
                kin.iter().for_each(|&symbol| guess(symbol, tail));
            }
        }
        // A state on the way back into free text is an escape, and anything may have been picked for
        // it, perhaps with digits after.
        let is_free_text = |place: Place| hypothesis.network[place].moves.len() > NAME_CLASS;
        let from_free_text = node.parent.is_some_and(|parent| is_free_text(place.at(parent)));
        let mut targets = hypothesis.branches(place).into_iter().map(|branch| branch.target);
        if let Some(text) =
            targets.find(|&target| from_free_text && target != place && is_free_text(target))
        {
            let tail = &hypothesis[text].completion;
            let digit = usage
                .symbols
                .iter()
                .find(|(_, kind)| *kind == Kind::Digit)
                .map(|&(digit, _)| digit);
            let coded = [&Vec::from_iter(digit).repeat(LONGEST_CODE)[..], tail].concat();
            for &(symbol, kind) in usage.symbols.iter().filter(|(_, kind)| !kind.is_rare()) {
                guess(symbol, tail);
                guess(symbol, if kind.is_letter() { &coded } else { tail });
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
        let is_inside_name = self.is_inside_name(place);
        let mut first_of_kind = BTreeSet::new();
        let mut symbols = usage.symbols.clone();
        symbols.sort_by_cached_key(|(symbol, _)| self.lot((&node.access, symbol)));
        for (symbol, kind) in symbols {
            // Each mark is tried in a few names. One that fits there is then tried in all.
            if is_inside_name
                && kind == Kind::Mark
                && self.lot((symbol, &node.access)) % usage.names < NAMES_PER_MARK
            {
                guess(
                    symbol,
                    &[&node.access[node.access.len().max(1) - 1..], &node.completion].concat(),
                );
            }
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
            // It may also be allowed only when something follows it.
            if stands_for_kind && state.accepting && matches!(kind, Kind::Digit | Kind::Lower) {
                hypothesis.ways_out(place).iter().take(2).for_each(|way| guess(symbol, way));
            }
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
