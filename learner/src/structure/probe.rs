//! Guessing what the network lacks: one symbol more, or what is allowed somewhere else.

use std::collections::{BTreeMap, BTreeSet};

use super::{Kind, Language, Structure, Word};
use crate::network::{ModuleId, Move, Place, Run, Symbol};

/// Symbols that the network does not tell apart are each tried at about this many states.
const STATES_PER_SYMBOL: usize = 24;

/// A state with more ways out than this offers only exchanges with its shortest.
const FEW_WAYS: usize = 6;

/// For a word, those that may stand in its place somewhere.
pub(super) type Exchanges = BTreeMap<Word, BTreeSet<Word>>;

/// How the network uses the symbols.
pub(super) struct Columns {
    /// Symbols of one kind that have the same move in every state.
    groups: Vec<(Kind, Vec<Symbol>)>,
    /// The completions that follow a symbol in a module, commonest first.
    sequels: BTreeMap<(ModuleId, Symbol), Vec<Word>>,
    /// How many states offer a choice.
    forks: usize,
}

impl<L: Language> Structure<L> {
    /// Pairs of words that lead from one state to the same completion.
    pub(super) fn exchanges(&self) -> Exchanges {
        let hypothesis = &self.hypothesis;
        let places = hypothesis.network.reachable();
        let mut arrivals = BTreeMap::<Place, BTreeSet<&[Symbol]>>::new();
        for branch in places.iter().flat_map(|&place| hypothesis.branches(place)) {
            arrivals.entry(branch.target).or_default().insert(branch.phrases[0]);
        }
        let mut exchanges = Exchanges::new();
        for &place in &places {
            let mut ways = hypothesis.ways_out(place);
            ways.extend(hypothesis.network[place].accepting.then(Word::new));
            let shortest = ways.iter().min_by_key(|way| way.len());
            for (old, new) in ways.iter().flat_map(|old| ways.iter().map(move |new| (old, new))) {
                if old == new || ways.len() > FEW_WAYS && Some(old) != shortest && Some(new) != shortest {
                    continue;
                }
                let common = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
                let (old, new) = (&old[..old.len() - common], &new[..new.len() - common]);
                exchanges.entry(old.to_vec()).or_default().insert(new.to_vec());
                // An optional part may belong to the symbol before it, wherever that leads.
                for &arrival in arrivals.get(&place).into_iter().flatten().filter(|_| old.is_empty()) {
                    exchanges.entry(arrival.to_vec()).or_default().insert([arrival, new].concat());
                }
            }
        }
        exchanges
    }

    /// Completions of the state in which a word that it reads has been exchanged.
    pub(super) fn exchanged(&self, place: Place, exchanges: &Exchanges) -> Vec<Word> {
        let (hypothesis, network) = (&self.hypothesis, &self.hypothesis.network);
        let mut ways = Vec::new();
        for (old, replacements) in exchanges {
            let mut run = Run::new(place);
            if run.read_all(network, old) < old.len() || old.is_empty() && self.is_inside_word(place) {
                continue;
            }
            let ending = [&hypothesis[run.at].completion[..], &hypothesis.context(&run).after].concat();
            ways.extend(replacements.iter().map(|new| [&new[..], &ending].concat()));
        }
        // What a module starts with may follow its end, as in a list.
        if network[place].accepting {
            ways.extend(hypothesis.ways_out(Place::entry(place.module)));
        }
        ways
    }

    /// Whether the state only passes from one fixed letter to the next.
    fn is_inside_word(&self, place: Place) -> bool {
        let state = &self.hypothesis.network[place];
        let is_letter = |symbol: Option<&Symbol>| symbol.is_some_and(|&symbol| self.language.kind(symbol).is_letter());
        !state.accepting
            && state.moves.len() == 1
            && is_letter(state.moves.keys().next())
            && is_letter(self.hypothesis[place].access.last())
    }

    pub(super) fn columns(&self) -> Columns {
        let (hypothesis, network) = (&self.hypothesis, &self.hypothesis.network);
        let places = network.reachable();
        let mut moves = BTreeMap::<Symbol, Vec<(Place, Move)>>::new();
        let mut counts = BTreeMap::<(ModuleId, Symbol), BTreeMap<&Word, usize>>::new();
        for &place in &places {
            for (&symbol, &step) in &network[place].moves {
                moves.entry(symbol).or_default().push((place, step));
                if step.call.is_none() {
                    let sequel = &hypothesis[place.at(step.target)].completion;
                    *counts.entry((place.module, symbol)).or_default().entry(sequel).or_default() += 1;
                }
            }
        }
        let mut groups = BTreeMap::<_, Vec<Symbol>>::new();
        for symbol in self.language.symbols() {
            groups.entry((self.language.kind(symbol), moves.get(&symbol))).or_default().push(symbol);
        }
        let commonest = |counts: BTreeMap<&Word, usize>| {
            let mut sequels: Vec<_> = counts.into_iter().collect();
            sequels.sort_by_key(|&(sequel, count)| (std::cmp::Reverse(count), sequel.len()));
            sequels.into_iter().map(|(sequel, _)| sequel.clone()).collect()
        };
        Columns {
            groups: groups.into_iter().map(|((kind, _), symbols)| (kind, symbols)).collect(),
            sequels: counts.into_iter().map(|(key, counts)| (key, commonest(counts))).collect(),
            forks: places.iter().filter(|&&place| !self.is_inside_word(place)).count(),
        }
    }

    /// Symbols that the state has no move on, each with a few likely completions.
    pub(super) fn probes(&self, place: Place, columns: &Columns) -> Vec<Word> {
        let (hypothesis, state) = (&self.hypothesis, &self.hypothesis.network[place]);
        let node = &hypothesis[place];
        let sequel = |step: &Move| &hypothesis[place.at(step.target)].completion;
        let inside_word = self.is_inside_word(place);

        // The symbol may be an extra one, stand for a known one, or join two of what came last.
        let mut tails = vec![node.completion.clone()];
        tails.extend(hypothesis.branches(place).first().map(|branch| hypothesis[branch.target].completion.clone()));
        tails.extend(self.last_phrase(place).map(|last| [last, &node.completion].concat()));

        let mut ways = BTreeSet::new();
        let mut kin = BTreeMap::<Kind, Vec<&Word>>::new();
        for (symbol, step) in state.moves.iter().filter(|(_, step)| step.call.is_none()) {
            kin.entry(self.language.kind(*symbol)).or_default().push(sequel(step));
            let twins = self.language.twins(*symbol).into_iter().filter(|twin| !state.moves.contains_key(twin));
            ways.extend(twins.map(|twin| [&[twin], &sequel(step)[..]].concat()));
        }
        for (kind, group) in &columns.groups {
            let relatives = kin.get(kind).map_or(&[][..], Vec::as_slice);
            if state.moves.contains_key(&group[0]) || inside_word && relatives.is_empty() && *kind != Kind::Mark {
                continue;
            }
            // Two members of a kind with one sequel look like part of a class.
            let class = relatives.iter().find(|&sequel| relatives.iter().filter(|&other| other == sequel).count() > 1);
            let count = if kind.is_rare() {
                if kin.keys().any(|kind| kind.is_rare()) { group.len() } else { 1 }
            } else if class.is_some() && *kind != Kind::Mark {
                group.len()
            } else if inside_word {
                1
            } else {
                (group.len() * STATES_PER_SYMBOL).div_ceil(columns.forks)
            };
            let mut chosen = group.clone();
            chosen.sort_by_cached_key(|symbol| self.lot((&node.access, symbol)));
            for &symbol in chosen.iter().take(count) {
                let own = columns.sequels.get(&(place.module, symbol)).into_iter().flatten().take(2);
                let like_kin = class.or(relatives.first()).copied();
                let all = tails.iter().chain(own).filter(|_| !inside_word || like_kin.is_none() && self.lot((&node.access, symbol)).is_multiple_of(4));
                ways.extend(all.chain(like_kin).map(|tail| [&[symbol], &tail[..]].concat()));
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
