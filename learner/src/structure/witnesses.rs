//! The few phrases that stand for a nonterminal in queries, and what they show of its width.

use ostend_grammar::RuleId;

use super::nonterminal::Core;
use super::{Phrase, Structure};
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::tuning;

impl Structure<'_, '_> {
    /// The phrase with names for the soft keywords that it does not need, and likewise wider types.
    pub(super) fn plainest(&self, id: RuleId, mut phrase: Phrase) -> Asked<Phrase> {
        for at in 0..phrase.len() {
            let Symbol::Token(token) = phrase[at] else { continue };
            self.lexicon[token].readings.iter().rev().map(Symbol::Token).any_ok(|&wider| {
                phrase[at] = wider;
                Ok(wider == Symbol::Token(token) || self.holds(id, &phrase)?)
            })?;
        }
        Ok(phrase)
    }

    /// Whether a place that `takes` some phrases also takes them backwards, with each token twice.
    pub(super) fn is_order_free(
        &self,
        phrases: &[Phrase],
        takes: impl Fn(&[Symbol]) -> Asked<bool>,
    ) -> Asked<bool> {
        let is_flat = |it: &&Phrase| !it.iter().any(|&it| self.corpus.brackets.encloses(it));
        let flat = Vec::from_iter(phrases.iter().filter(is_flat));
        let has_mark = |it: &Phrase| !it.iter().all(|it| self.corpus.values.contains(it));
        let stutters =
            |it: &&&Phrase| takes(&Vec::from_iter(it.iter().rev().flat_map(|&it| [it, it])));
        Ok(flat.iter().any(|it| it.len() > 2 && has_mark(it))
            && flat.iter().take(tuning::WITNESSES).all_ok(stutters)?)
    }

    /// Makes counterexamples of the first witnesses of a nonterminal, and lets others call it.
    pub(super) fn adopt_witnesses(&mut self, id: RuleId) -> Asked {
        self[id].is_bag = self.is_order_free(&self[id].witnesses, |it| self.holds(id, it))?;
        for witness in self[id].witnesses.clone() {
            let sentence = self[id].contexts[0].with(&witness);
            self.counterexamples.extend(self.text(&sentence).map(|text| (sentence, text)));
        }
        self.is_stale = true;
        self.choose_decisive(id);
        self[id].is_list = !self[id].decisive.is_empty()
            && !self.has_only_values(id)?
            && self[id].decisive.iter().all_ok(|it| self.holds(id, &it.repeat(2)))?;
        if self[id].is_list {
            let twice = self[id].decisive[0].repeat(2);
            self[id].witnesses.push(twice.clone());
            self[id].decisive.push(twice);
        }
        self.rank()
    }

    /// Takes the two witnesses that are least like a name, and least like each other. Much may
    /// follow a name that may not follow any other phrase: `f (…)`, but not `1 (…)`.
    fn choose_decisive(&mut self, id: RuleId) {
        let name = self.corpus.values.first();
        let mut witnesses = self[id].witnesses.clone();
        witnesses.sort_by_key(|it| (it.last() == name, it.first() == name, it.len()));
        let second = witnesses.iter().skip(1).min_by_key(|it| {
            (
                it.last() == name,
                it.first() == witnesses[0].first(),
                it.last() == witnesses[0].last(),
                it.len() == 1,
            )
        });
        self[id].decisive = witnesses.first().into_iter().chain(second).cloned().collect();
    }

    /// Remembers a phrase of a nonterminal, as a witness if it shows something new.
    pub(super) fn note(&mut self, id: RuleId, phrase: &[Symbol]) {
        let shape = self.corpus.shape(phrase);
        let known = &self[id].witnesses;
        let is_new = known.iter().all(|it| self.corpus.shape(it) != shape)
            && (phrase.len() <= 3
                || shape.iter().any(|symbol| !known.iter().any(|it| it.contains(symbol))));
        let is_short = phrase.len() <= tuning::LONGEST_WITNESS || known.is_empty();
        // A dozen kinds of value would leave no room for the `a , b` that tells a list from them.
        let is_crowded = (1..=2).contains(&phrase.len())
            && known.iter().filter(|it| it.len() <= phrase.len()).count()
                >= tuning::WITNESSES * (1 + phrase.len()) / 4;
        // At the start of a statement, a value that starts with a brace would be taken for a block.
        let is_shadowed = self[id].core == Some(Core::Value)
            && !self[id].dfa.states.is_empty()
            && phrase.first().is_some_and(|&it| self.corpus.brackets.encloses(it));
        let nonterminal = &mut self[id];
        if is_new
            && !is_shadowed
            && is_short
            && !is_crowded
            && nonterminal.witnesses.len() < tuning::WITNESSES
        {
            nonterminal.witnesses.push(phrase.to_vec());
        }
        nonterminal.firsts.extend(phrase.first());
        nonterminal.lasts.extend(phrase.last());
        if nonterminal.decisive.is_empty() {
            nonterminal.decisive.push(phrase.to_vec());
        }
    }

    /// Makes a new phrase of a nonterminal decisive if it shows that another does not include it.
    pub(super) fn compare(&mut self, id: RuleId, phrase: &[Symbol]) -> Asked {
        let is_wide = |&other: &RuleId| {
            Ok(other != id
                && !self[other].is_bag
                && self.includes(other, id)?
                && !self.holds(other, phrase)?)
        };
        if phrase.len() <= tuning::LONGEST_WITNESS
            && self[id].core.is_none()
            && !self.has_restricted(phrase)
            && self.widest_first.iter().copied().any_ok(is_wide)?
        {
            log::debug!("WITNESS <{}> {}", id.0, self.show(phrase));
            self[id].witnesses.push(phrase.to_vec());
            self.is_stale = true;
            self.rank()?;
        }
        Ok(())
    }

    /// Orders the nonterminals that may be called, those first that include the most others.
    pub(super) fn rank(&mut self) -> Asked {
        let ids = Vec::from_iter(
            self.ids()
                .filter(|&id| self[id].restricted.is_none() && !self[id].witnesses.is_empty()),
        );
        let mut ranked = Vec::new();
        for &outer in &ids {
            let width = ids.iter().filter_ok(|&&inner| self.includes(outer, inner))?.len();
            ranked.push((std::cmp::Reverse((width, self[outer].firsts.len())), outer));
        }
        for (&outer, &inner) in
            ids.iter().flat_map(|outer| ids.iter().map(move |inner| (outer, inner)))
        {
            // Or else the places of two nonterminals would pass for the same.
            let is_held = |it: &&Phrase| self.holds(outer, it);
            if self[inner].core != Some(Core::Value)
                && self[inner].decisive.len() < tuning::DECISIVE_WITNESSES - 2
                && self[inner].decisive.iter().all_ok(is_held)?
            {
                let name = self.corpus.values.first();
                let odd =
                    self[inner].witnesses.iter().filter(|it| it.len() > 1 || it.last() != name);
                let odd = odd.find_ok(|it| Ok(!is_held(it)?))?.cloned();
                self[inner].decisive.extend(odd);
            }
        }
        ranked.sort();
        self.widest_first = ranked.into_iter().map(|it| it.1).collect();
        Ok(())
    }
}
