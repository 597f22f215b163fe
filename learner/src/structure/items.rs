//! A nonterminal for the items of a file that is a list without separators.
//!
//! Where items may end early, as `type A` and `type A { … }` do, each such end would otherwise have
//! to learn for itself every item that can follow.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::RuleId;

use super::nonterminal::{Nonterminal, Site};
use super::{Phrase, START, Structure};
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::tuning;

/// That nonterminal, and a few items with each first token.
#[derive(Clone)]
pub(super) struct Items {
    pub id: RuleId,
    samples: BTreeMap<Symbol, Vec<Phrase>>,
    /// Items that also read as two, so that no counterexample shows them: `enum A { B }` beside `{ B }`.
    joined: BTreeSet<Phrase>,
}

impl Structure<'_, '_> {
    pub(super) fn is_item(&self, id: RuleId) -> bool {
        self.items.as_ref().is_some_and(|it| it.id == id)
    }

    /// Adds that nonterminal, unless there is one or the file is no list. Returns whether it has.
    pub(super) fn adopt_items(&mut self) -> Asked<bool> {
        let ends = self[START].dfa.states.iter().filter(|it| it.accepting).count();
        if self.items.is_some() || self.has_cores() || ends < tuning::ENDS_PER_LIST {
            return Ok(false);
        }
        let mut samples: BTreeMap<Symbol, Vec<Phrase>> = BTreeMap::new();
        for counterexample in
            self.counterexamples_shortest_first().into_iter().filter(|it| !it.is_empty())
        {
            let alike = samples.entry(counterexample[0]).or_default();
            alike.extend((alike.len() < tuning::FEWEST_WITNESSES).then_some(counterexample));
        }
        let shortest = Vec::from_iter(samples.values().map(|it| it[0].clone()));
        if !shortest.iter().all_ok(|it| self.is_valid(&it.repeat(2)))? {
            return Ok(false);
        }
        let id = RuleId(self.nonterminals.len());
        self.items = Some(Items { id, samples, joined: BTreeSet::new() });
        let items = Nonterminal {
            contexts: vec![Site::default()],
            parent: Some(START),
            ..Nonterminal::default()
        };
        self.add_nonterminal(items, shortest)?;
        self.settle()?;
        Ok(true)
    }

    /// The length of the first item of a sentence. It ends where any item like the next may follow.
    pub(super) fn first_item(&self, sentence: &[Symbol]) -> Asked<usize> {
        let is_end = |&end: &usize| {
            let samples = sentence.get(end).and_then(|next| self.items.as_ref()?.samples.get(next));
            let (head, Some(samples)) = (&sentence[..end], samples) else { return Ok(false) };
            Ok(self.is_valid(head)?
                && samples.iter().all_ok(|it| self.is_valid(&[head, it].concat()))?)
        };
        Ok(self
            .corpus
            .brackets
            .nesting(sentence)
            .ends(0)
            .find_ok(is_end)?
            .unwrap_or(sentence.len()))
    }

    /// Lets an item with a new first token end the one before it.
    pub(super) fn note_item(&mut self, id: RuleId, item: &[Symbol]) {
        if let Some(items) =
            self.items.as_mut().filter(|it| it.id == id && !it.samples.contains_key(&item[0]))
        {
            items.samples.insert(item[0], vec![item.to_vec()]);
            self.is_stale = true;
        }
    }

    /// Learns from items that may not stand in a row. Where some item like the second may follow
    /// the first, that is a part of it. Returns whether there is news.
    pub(super) fn refute_items(&mut self, row: &[Phrase]) -> Asked<bool> {
        let pair = row.windows(2).find_ok(|it| Ok(!self.is_valid(&it.concat())?))?;
        let (Some([first, second]), Some(mut items)) = (pair, self.items.clone()) else {
            return Ok(false);
        };
        let is_open =
            |head: &[Symbol]| !self.parse(items.id, &[head, &second[..1]].concat()).is_viable();
        if !is_open(first) {
            return Ok(false);
        }
        let (known, alike) = (items.joined.len(), items.samples.entry(second[0]).or_default());
        let heads = self[items.id].dfa.words().iter().map(|it| self.fill(it));
        // The rest of another item may be all that can follow: `{ query: A }` after `schema`.
        let endings = heads
            .clone()
            .filter_map(|it| Some(it[it.iter().position(|&it| it == second[0])?..].to_vec()));
        let endings = BTreeSet::from_iter(endings);
        for head in heads.chain([first.clone()]) {
            let follows = |next: &&Phrase| self.is_valid(&[&head[..], next].concat());
            if is_open(&head) && !follows(&second)? {
                let tail = alike.iter().chain(&endings).find_ok(follows)?;
                items.joined.extend(tail.map(|it| [&head[..], it].concat()));
            }
        }
        let is_news = items.joined.len() > known && alike.len() < tuning::WITNESSES;
        if is_news {
            alike.push(second.clone());
            (self.items, self.is_stale) = (Some(items), true);
        }
        Ok(is_news)
    }

    /// Learns a phrase that parses as several items, if it is one. Returns whether it has.
    pub(super) fn try_joined_item(&mut self, phrase: &Phrase) -> Asked<bool> {
        let Some(id) = self.items.as_ref().map(|it| it.id) else { return Ok(false) };
        let is_split = self.derives(START, phrase) && !self.derives(id, phrase);
        let is_new = is_split
            && self.holds(id, phrase)?
            && self.items.as_mut().is_some_and(|it| it.joined.insert(phrase.clone()));
        if is_new {
            self.teach(id, phrase)?;
        }
        Ok(is_new)
    }

    /// Teaches the items that also read as two.
    pub(super) fn teach_joined_items(&mut self) -> Asked {
        let Some(Items { id, joined, .. }) = self.items.clone() else { return Ok(()) };
        joined.iter().try_for_each(|it| self.teach_items(id, it).map(drop))
    }

    /// Teaches `id` the items of a sentence, and returns its form.
    pub(super) fn teach_items(&mut self, id: RuleId, mut rest: &[Symbol]) -> Asked<Vec<Symbol>> {
        let mut form = Vec::new();
        while !rest.is_empty() {
            let item;
            (item, rest) = rest.split_at(self.first_item(rest)?);
            if self.holds(id, item)? {
                self.teach(id, item)?;
            }
            form.push(Symbol::Call(id));
        }
        Ok(form)
    }
}
