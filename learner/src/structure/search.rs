//! Looking for counterexamples, cheapest and likeliest first.
//!
//! This file tests what the network accepts; [`super::probe`] tries what it rejects.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use fastrand::Rng;

use super::hypothesis::{Epoch, Hypothesis};
use super::probe::NAME_CLASS;
use super::{Flow, Interrupt, Kind, Learner, Word};
use crate::lot::lot;
use crate::network::{ModuleId, Place, Symbol};

/// Sentences are asked about in batches of this size: enough to keep workers busy, and few to lose
/// when a counterexample changes the plan.
const BATCH: usize = 48;

/// In a branch with more links than this, most are tested with only one next move.
const SMALL_BRANCH: usize = 10;

/// How often a test goes round a loop.
const LOOP_TEST: usize = 5;

/// What a search expects of the network.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aim {
    /// It may be wrong either way.
    Test,
    /// It may be missing something; what it accepts is not worth a query.
    Discover,
}

/// Tries sentences through the states that have changed since some time.
type Search<'l> = fn(&mut Learner<'l>, Epoch) -> Flow<bool>;

impl Learner<'_> {
    /// Runs the searches and corrects what they find. Returns whether they found anything.
    pub(super) fn search(&mut self) -> Flow<bool> {
        let discoveries: [Search; 4] = [
            |this, _| {
                Ok(this.limits.modules > 0 && this.try_sentences(Aim::Discover, this.splices())?)
            },
            |this, since| {
                let exchanges = this.exchanges();
                let mut sentences =
                    this.through_states(since, |this, place| this.exchanged(place, &exchanges));
                sentences.extend(this.in_modules(since, Self::closed_twice));
                this.try_sentences(Aim::Discover, sentences)
            },
            |this, since| {
                let usage = this.usage();
                let found = this.until_quiet(since, |this, since| {
                    this.try_states(Aim::Discover, since, |this, place| {
                        this.classmates(place, &usage)
                    })
                })?;
                Ok(this
                    .try_states(Aim::Discover, since, |this, place| this.probes(place, &usage))?
                    || found)
            },
            |this, since| {
                let rivals = this.rivals();
                this.try_states(Aim::Discover, since, |this, place| this.hidden(place, &rivals))
            },
        ];
        let mut found = self.test_guesses(Epoch::BEGINNING)?;
        for discover in discoveries {
            // A discovery brings new guesses, and a wrong guess would mislead the next search.
            found |= self.until_quiet(Epoch::BEGINNING, |this, since| {
                let start = this.hypothesis.now();
                Ok(discover(this, since)? && this.test_guesses(start).map(|_| true)?)
            })?;
        }
        if found {
            return Ok(true);
        }
        self.unpumped = self.hypothesis.network.reachable();
        self.pump_new_states()?;
        let (suffixes, all) = (self.suffixes(), Epoch::BEGINNING);
        Ok(self.is_thorough
            && self.try_states(Aim::Test, all, |this, place| this.crossings(place, &suffixes))?
            || self.try_states(Aim::Test, all, Self::paths)?
            || self.until_quiet(all, |this, _| this.try_sentences(Aim::Test, this.samples()))?)
    }

    /// Repeats a search on what its findings have changed, until it finds nothing.
    fn until_quiet(
        &mut self,
        mut since: Epoch,
        search: impl Fn(&mut Self, Epoch) -> Flow<bool>,
    ) -> Flow<bool> {
        let mut found = false;
        loop {
            let start = self.hypothesis.now();
            if !search(self, since)? {
                return Ok(found);
            }
            (since, found) = (start, true);
        }
    }

    /// Tests merges and calls until all pass. Returns whether any failed.
    fn test_guesses(&mut self, since: Epoch) -> Flow<bool> {
        let merged =
            self.until_quiet(since, |this, since| this.try_states(Aim::Test, since, Self::merges))?;
        // A change in a callee matters to every caller.
        let called = self.try_states(Aim::Test, Epoch::BEGINNING, Self::calls)?;
        if self.stale { Err(Interrupt::Rebuild) } else { Ok(merged || called) }
    }

    fn try_states(
        &mut self,
        aim: Aim,
        since: Epoch,
        search: impl Fn(&Self, Place) -> Vec<Word>,
    ) -> Flow<bool> {
        self.try_sentences(aim, self.through_states(since, search))
    }

    /// Makes sentences of the completions that `search` gives for each state that has changed.
    fn through_states(
        &self,
        since: Epoch,
        search: impl Fn(&Self, Place) -> Vec<Word>,
    ) -> Vec<Word> {
        self.in_modules(since, |this, place| {
            let access = &this.hypothesis[place].access[..];
            search(this, place).iter().map(|way| [access, way].concat()).collect()
        })
    }

    /// Makes sentences of the phrases that `search` gives for each state that has changed.
    fn in_modules(&self, since: Epoch, search: impl Fn(&Self, Place) -> Vec<Word>) -> Vec<Word> {
        let sites = self.hypothesis.call_sites();
        let mut sentences = Vec::new();
        for place in self.hypothesis.changed_since(since) {
            let Some(site) = sites.get(&place.module) else { continue };
            sentences.extend(search(self, place).iter().map(|phrase| site.around(&[phrase])));
        }
        sentences
    }

    fn try_sentences(&mut self, aim: Aim, sentences: Vec<Word>) -> Flow<bool> {
        let mut sentences = sentences.into_iter();
        let mut changed = false;
        loop {
            let network = &self.hypothesis.network;
            let worth_asking = |sentence: &Word| {
                aim == Aim::Test || !self.strangers.bans(sentence) && !network.accepts(sentence)
            };
            let batch: Vec<Word> = sentences.by_ref().filter(worth_asking).take(BATCH).collect();
            if batch.is_empty() || aim == Aim::Discover && self.language.is_short() {
                return Ok(changed);
            }
            if self.limits.modules > 0 {
                self.ban_costly_stranger()?;
            }
            self.language.prefetch(&batch);
            for sentence in batch {
                changed |= self.correct(&sentence)?;
            }
        }
    }

    pub(super) fn lot(&self, key: impl Hash) -> usize {
        lot(self.seed, key)
    }

    /// Each link that is a guess, followed by each way on from its target.
    fn merges(&self, place: Place) -> Vec<Word> {
        let mut ways = Vec::new();
        for branch in self.hypothesis.branches(place) {
            let onward = self.hypothesis.ways_out(branch.target);
            let guesses = branch
                .phrases
                .iter()
                .filter(|phrase| self.hypothesis.is_merge(place, phrase, branch.target));
            for (index, &phrase) in guesses.enumerate() {
                let thorough = branch.phrases.len() <= SMALL_BRANCH || index == 0;
                let chosen = |way: &&Word| self.lot((phrase, way));
                let one = onward.iter().min_by_key(chosen);
                let onward = onward.iter().filter(|&way| thorough || Some(way) == one);
                ways.extend(onward.map(|way| [phrase, way].concat()));
                // A loop may be a count that has not run out yet, and a mark among letters or digits
                // is seldom as free as they are.
                let is_odd = self.language.kind(phrase[0]) == Kind::Mark
                    && branch.phrases.len() <= NAME_CLASS;
                if branch.target == place && (index == 0 || is_odd) {
                    ways.push(
                        [&phrase.repeat(LOOP_TEST), &self.hypothesis[place].completion[..]]
                            .concat(),
                    );
                }
            }
        }
        ways
    }

    /// Each call with the callee's cover, and each way for the callee to end with each way on.
    fn calls(&self, place: Place) -> Vec<Word> {
        let mut ways = Vec::new();
        for (label, link) in &self.hypothesis[place].links {
            let Some(callee) = label.callee() else { continue };
            let resume = place.at(link.target);
            let tail = &self.hypothesis[resume].completion;
            ways.extend(self.cover(callee).iter().map(|phrase| [&phrase[..], tail].concat()));
            let onward = self.hypothesis.ways_out(resume);
            for end in
                self.hypothesis.places(callee).filter(|&end| self.hypothesis.network[end].accepting)
            {
                ways.extend(
                    onward.iter().map(|way| [&self.hypothesis[end].access[..], way].concat()),
                );
            }
        }
        ways
    }

    /// Phrases that between them use each first symbol and each branch of the module.
    fn cover(&self, module: ModuleId) -> BTreeSet<Word> {
        let mut cover: BTreeSet<Word> = self.typical_openers(module).cloned().collect();
        for place in self.hypothesis.places(module) {
            let access = &self.hypothesis[place].access[..];
            cover.extend(self.hypothesis.ways_out(place).iter().map(|way| [access, way].concat()));
        }
        cover
    }

    /// For each module, every suffix that completes a state or has told two apart.
    fn suffixes(&self) -> BTreeMap<ModuleId, BTreeSet<Word>> {
        let mut suffixes = BTreeMap::<ModuleId, BTreeSet<Word>>::new();
        for place in self.hypothesis.network.reachable() {
            let node = &self.hypothesis[place];
            let own = node.tests.iter().map(|test| &test.suffix).chain([&node.completion]);
            suffixes
                .entry(place.module)
                .or_default()
                .extend(own.cloned().chain(self.hypothesis.ways_out(place)));
        }
        suffixes
    }

    /// Each branch with suffixes from all over its module. This finds what a merge hides: that a
    /// prefix can go on in a way that the state it was merged with cannot.
    fn crossings(&self, place: Place, suffixes: &BTreeMap<ModuleId, BTreeSet<Word>>) -> Vec<Word> {
        const PER_BRANCH: usize = 12;
        let mut ways = Vec::new();
        for branch in self.hypothesis.branches(place) {
            let phrase = branch.phrases[0];
            let mut likely: Vec<&Word> = suffixes[&place.module]
                .iter()
                .filter(|suffix| self.may_join(phrase, suffix))
                .collect();
            likely.sort_by_cached_key(|suffix| self.lot((&self.hypothesis[place].access, suffix)));
            ways.extend(
                likely.into_iter().take(PER_BRANCH).map(|suffix| [phrase, suffix].concat()),
            );
        }
        ways
    }

    /// Each branch that is a guess, followed by every two choices.
    fn paths(&self, place: Place) -> Vec<Word> {
        let hypothesis = &self.hypothesis;
        let mut ways = Vec::new();
        for first in hypothesis.branches(place) {
            let mut phrases = first.phrases.iter();
            let Some(guess) =
                phrases.find(|phrase| hypothesis.is_merge(place, phrase, first.target))
            else {
                continue;
            };
            let (lead, fork) = next_choice(hypothesis, first.target);
            let mut paths = Vec::new();
            for second in hypothesis.branches(fork) {
                let (middle, fork) = next_choice(hypothesis, second.target);
                let path =
                    |last: &Word| [guess, &lead[..], second.phrases[0], &middle, last].concat();
                paths.extend(hypothesis.ways_out(fork).iter().map(path));
            }
            paths.sort_by_key(|path| self.lot(path));
            ways.extend(paths.into_iter().take(SMALL_BRANCH));
        }
        ways
    }

    /// Sentences that between them put side by side most symbols that can be.
    pub(super) fn list_pairings(&self) -> Vec<Word> {
        let mut sentences =
            self.through_states(Epoch::BEGINNING, |this, place| this.hypothesis.ways_out(place));
        sentences.extend(self.through_states(Epoch::BEGINNING, Self::merges));
        sentences.extend(self.through_states(Epoch::BEGINNING, Self::calls));
        sentences.extend(self.samples());
        sentences.retain(|sentence| self.hypothesis.network.accepts(sentence));
        sentences
    }

    /// Random sentences of the network.
    fn samples(&self) -> Vec<Word> {
        let count =
            (20 + 4 * self.hypothesis.size()).min(400) * if self.is_thorough { 5 } else { 1 };
        let sample = |index: usize| {
            let mut rng = Rng::with_seed(self.seed.wrapping_add(index as u64));
            let mut sentence = Word::new();
            self.walk(Place::START, &mut rng, [6, 12, 30][index % 3], &mut sentence);
            sentence
        };
        (0..count).map(sample).collect()
    }

    /// Takes random branches to the end of the module, and hurries once the sentence has `length`.
    fn walk(&self, mut place: Place, rng: &mut Rng, length: usize, sentence: &mut Word) {
        let start = sentence.len();
        while sentence.len() < length || sentence.len() == start {
            let links = &self.hypothesis[place].links;
            let targets: BTreeSet<_> = links.values().map(|link| link.target).collect();
            let may_end = self.hypothesis.network[place].accepting && sentence.len() > start;
            let choice = rng.usize(..=(2 * targets.len()).saturating_sub(usize::from(!may_end)));
            let Some(&target) = targets.iter().nth(choice / 2) else { break };
            let branch: Vec<_> = links.iter().filter(|(_, link)| link.target == target).collect();
            let (label, link) = branch[rng.usize(..branch.len())];
            match label.callee() {
                Some(callee) if sentence.len() < length => {
                    self.walk(Place::entry(callee), rng, length, sentence)
                }
                _ => sentence.extend(&link.phrase),
            }
            place = place.at(target);
        }
        sentence.extend(&self.hypothesis[place].completion);
    }
}

/// Follows the state's only branch until there is a choice, and returns what was read on the way.
fn next_choice(hypothesis: &Hypothesis, mut place: Place) -> (Vec<Symbol>, Place) {
    let mut read = Word::new();
    for _ in 0..hypothesis[place].completion.len() {
        match &hypothesis.branches(place)[..] {
            [only] if !hypothesis.network[place].accepting => {
                read.extend(only.phrases[0]);
                place = only.target;
            }
            _ => break,
        }
    }
    (read, place)
}
