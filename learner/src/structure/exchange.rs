//! Guessing what the network lacks: whatever is allowed in one place may be in another like it.

use std::collections::{BTreeMap, BTreeSet};

use super::hypothesis::Branch;
use super::probe::{FEW_MATES, FEW_WAYS};
use super::{Kind, Learner, Word};
use crate::network::{ModuleId, Place, Run, Symbol};

/// How many links past a guess the states are compared with their rivals.
const HIDDEN_DEPTH: usize = 3;

/// How many exchanges are tried after each guessed link.
const AFTER_GUESS: usize = 3;

/// A loop that may be an opener has no more links than this.
const LONGEST_LOOP: usize = 24;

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
        ways.extend(self.exchanged_after_guesses(place, exchanges));
        // What a module starts with may follow its end, as in a list.
        if network[place].accepting {
            ways.extend(hypothesis.ways_out(Place::entry(place.module)));
        }
        ways
    }

    /// A few exchanges straight after each guessed link. Its target has refused them, but only after
    /// its own access.
    fn exchanged_after_guesses(&self, place: Place, exchanges: &Exchanges) -> Vec<Word> {
        let (hypothesis, network) = (&self.hypothesis, &self.hypothesis.network);
        let mut ways = Vec::new();
        for Branch { phrases, target } in hypothesis.branches(place) {
            let guess = phrases.iter().find(|phrase| hypothesis.is_merge(place, phrase, target));
            let Some(&guess) = guess.filter(|_| phrases.len() <= FEW_WAYS) else { continue };
            let completion = &hypothesis[target].completion;
            let olds = (1..=completion.len()).map(|length| completion.split_at(length));
            let mut exchanged: Vec<Word> = olds
                .flat_map(|(old, rest)| {
                    let replacements = exchanges.anywhere.get(old).into_iter().flatten();
                    replacements.map(move |new| [new, rest].concat())
                })
                .filter(|way| !network.completes(target, way))
                .collect();
            exchanged.sort_by_cached_key(|way| self.lot((guess, way)));
            ways.extend(exchanged.iter().take(AFTER_GUESS).map(|way| [guess, way].concat()));
        }
        ways
    }

    /// Phrases that go once more round a loop on the way to the state, and then take one of its
    /// optional parts twice. That is how nesting shows if its closer may be left out.
    pub(super) fn closed_twice(&self, place: Place) -> Vec<Word> {
        let (hypothesis, network) = (&self.hypothesis, &self.hypothesis.network);
        let node = &hypothesis[place];
        let ways = hypothesis.ways_out(place);
        let optional = ways.iter().filter_map(|way| way.strip_suffix(&node.completion[..]));
        let twice = optional
            .filter(|part| part.len() > 1)
            .map(|part| [part, part, &node.completion].concat());
        let twice: Vec<Word> = twice.filter(|way| !network.completes(place, way)).collect();
        let ancestors: Vec<Place> =
            hypothesis.ancestors(place).filter(|_| !twice.is_empty()).collect();
        let loops = ancestors.iter().enumerate().flat_map(|(index, &later)| {
            let end = hypothesis[later].access.len();
            let earlier = ancestors.iter().skip(index + 2).take(LONGEST_LOOP);
            let mut segments = earlier.map(move |&earlier| hypothesis[earlier].access.len()..end);
            segments.find(|segment| {
                let (mut run, word) = (Run::new(later), &node.access[segment.clone()]);
                run.read_all(network, word) == word.len()
                    && run.readers(network).any(|at| at == later)
            })
        });
        let prefixes = loops
            .take(3)
            .map(|round| [&node.access[..round.end], &node.access[round.start..]].concat());
        prefixes
            .flat_map(|prefix| twice.iter().map(move |way| [&prefix[..], way].concat()))
            .collect()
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
            let moves = &self.hypothesis.network[branch.target].moves;
            for (&symbol, step) in moves.iter().filter(|(_, step)| step.call.is_none()) {
                let twins = self
                    .language
                    .twins(symbol)
                    .into_iter()
                    .filter(|twin| !moves.contains_key(twin));
                let sequel = &self.hypothesis[place.at(step.target)].completion[..];
                for twin in twins.filter(|_| self.language.kind(symbol) == Kind::Digit) {
                    ways.extend(
                        guesses.iter().map(|phrase| [phrase, &[twin][..], sequel].concat()),
                    );
                }
            }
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
}
