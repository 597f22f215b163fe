//! Nonterminals that ample examples show before any counterexample does: values, and the items of lists.
//!
//! Most of a programming language is expressions and statements. Left to the counterexamples, each place
//! would learn its own copy of those, and none of the copies would be complete. These *cores* are
//! called wherever they fit, even where that makes the hypothesis ambiguous.

use std::collections::BTreeSet;

use ostend_grammar::RuleId;

use super::nonterminal::{Core, Nonterminal, Site};
use super::{Phrase, START, Structure};
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::tuning;

impl Structure<'_, '_> {
    /// Adds a nonterminal for the items of `list`, if several of its `phrases` may stand in a row
    /// and no known core is as wide. Returns the phrases that are worth learning.
    pub(super) fn find_item_core(
        &mut self,
        list: &Site,
        phrases: Vec<Phrase>,
    ) -> Asked<Vec<Phrase>> {
        if !self.has_cores() {
            return Ok(phrases);
        }
        let fits = |parts: &[&[Symbol]]| self.is_valid(&list.with(&parts.concat()));
        // A separator that may also end a list is no part of an item.
        let mark = self.lexicon.implied_mark().map(|it| Symbol::Token(it.0));
        let is_item = |phrase: &Phrase| {
            let Some((&last, head)) = phrase.split_last().filter(|it| !it.1.is_empty()) else {
                return Ok(false);
            };
            let is_end = !self.corpus.values.contains(&last) && !self.is_keyword(last)
                || self.corpus.brackets.depth(&[last]) < 0;
            Ok(is_end
                && fits(&[phrase, phrase])?
                && (Some(last) == mark || !fits(&[head])?)
                && !self.cores(Core::Value).any_ok(|&id| self.holds(id, phrase))?)
        };
        let rows = phrases.iter().cloned().filter_ok(is_item)?;
        // A neighbour that starts with a keyword completes no other item.
        let mut neighbours = rows.clone();
        neighbours.sort_by_key(|it| {
            (self.corpus.values.contains(&it[0]), !self.is_keyword(it[0]), it.len().max(3))
        });
        let mut best: (Vec<Phrase>, Phrase) = Default::default();
        for neighbour in neighbours.into_iter().take(tuning::FEWEST_WITNESSES) {
            let items = rows
                .iter()
                .cloned()
                .filter_ok(|it| Ok(fits(&[it, &neighbour])? && fits(&[&neighbour, it])?))?;
            if items.len() > best.0.len() * 5 / 4 {
                best = (items, neighbour);
            }
        }
        let (items, neighbour) = best;
        // Where no mark ends a statement, as in Lua, two would pass for one.
        let is_ended = |it: &&Phrase| match it[..] {
            [.., last @ Symbol::Token(id)] => {
                self.lexicon[id].is_literal() && self.corpus.brackets.depth(&[last]) == 0
            }
            _ => false,
        };
        let has_ends =
            self.cores(Core::Item).next().is_some() || items.iter().filter(is_ended).count() > 1;
        if items.len() < tuning::FEWEST_WITNESSES || !has_ends {
            return Ok(phrases);
        }
        let is_as_wide = |&id: &RuleId| {
            Ok(self[id].witnesses.iter().all_ok(|it| fits(&[it, &neighbour]))?
                && items.iter().all_ok(|it| self.is_taken(id, it))?)
        };
        let is_made = |id: RuleId| self[id].contexts[0].left == list.left;
        if !self.cores(Core::Item).any(is_made) && !self.cores(Core::Item).any_ok(is_as_wide)? {
            let before = Site { right: [&neighbour[..], &list.right].concat(), ..list.clone() };
            let after = Site { left: [&list.left[..], &neighbour].concat(), ..list.clone() };
            let core = Nonterminal {
                contexts: vec![before, after],
                core: Some(Core::Item),
                ..Nonterminal::default()
            };
            self.add_core(core, items.clone())?;
        }
        // The last item may do without the mark that a line break stands for, but few do.
        Ok(if self.lexicon.implied_mark().is_some() { items } else { phrases })
    }

    /// Adds a nonterminal for the phrases of a core that a `site` takes, if those are most, and
    /// all of one token. The condition of `a if b else c` cannot be another such choice.
    pub(super) fn narrow_core(&mut self, core: RuleId, site: Site) -> Asked<Option<RuleId>> {
        let Nonterminal { witnesses, decisive, contexts, core: Some(kind), .. } = &self[core]
        else {
            return Ok(None);
        };
        // Many of the items of a block may be declarations, which the body of a loop cannot be.
        let most = witnesses.len() * if *kind == Core::Value { 1 } else { 2 } / 3;
        let (mut taken, mut misses) = (Vec::new(), 0);
        for witness in witnesses.iter().chain(decisive.iter().filter(|it| !witnesses.contains(it)))
        {
            match self.is_valid(&site.with(witness))? {
                true => taken.push(witness.clone()),
                false if witness.len() == 1 && *kind == Core::Value || misses >= most => {
                    return Ok(None);
                }
                false => misses += 1,
            }
        }
        // Two cores for `if (a) ▮ else` and `do ▮ while` that differ in a rare item would make the
        // optional `else` a choice between two whole statements.
        let is_near = |&id: &RuleId| {
            let (own, count) = (&self[id].witnesses, self[id].witnesses.len() + taken.len());
            let extra = own.iter().filter_ok(|it| Ok(!self.is_valid(&site.with(it))?))?.len();
            let lacking = taken.iter().filter_ok(|it| Ok(!self.holds(id, it)?))?.len();
            Ok((extra + lacking) * tuning::WITNESSES_PER_MISFIT <= count)
        };
        if *kind == Core::Item
            && let Some(near) = self.cores(*kind).find_ok(is_near)?
        {
            return Ok(Some(near));
        }
        let is_known = |&id: &RuleId| {
            Ok(self[id].contexts[0] == site
                || self[id]
                    .witnesses
                    .iter()
                    .chain(&self[id].decisive)
                    .all_ok(|it| self.is_valid(&site.with(it)))?
                    && taken.iter().all_ok(|it| self.holds(id, it))?)
        };
        if misses == 0 || self.cores(*kind).any_ok(is_known)? {
            return Ok(None);
        }
        let contexts = [site].into_iter().chain(contexts.iter().rev().take(2).cloned()).collect();
        self.add_core(Nonterminal { contexts, core: Some(*kind), ..Nonterminal::default() }, taken)
    }

    /// Whether a phrase is worth asking about as a call of the core `id`: the examples have its
    /// ends beside what some context has there. An item takes over only what another has shown.
    pub(super) fn may_be_core(&self, caller: RuleId, id: RuleId, phrase: &[Symbol]) -> bool {
        let (first, last, core) = (phrase[0], phrase[phrase.len() - 1], &self[id]);
        let is_open = caller == id || self.precedence(caller, id) == 0;
        let are_beside = |left: Option<&Symbol>, right: Option<&Symbol>| {
            self.corpus.are_neighbours(left.copied(), right.copied())
        };
        phrase.len() <= tuning::SHORT_SENTENCE
            && (core.firsts.contains(&first)
                || is_open
                    && core.contexts.iter().any(|it| are_beside(it.left.last(), Some(&first))))
            && (core.lasts.contains(&last)
                || core.contexts.iter().any(|it| are_beside(Some(&last), it.right.first())))
    }

    /// Whether a core of values would be called for a part of `rest` that it can go on from.
    fn is_part_of_value(&self, id: RuleId, rest: &[Symbol], length: usize) -> Asked<bool> {
        let nesting = self.corpus.brackets.nesting(rest);
        let longer =
            nesting.ends(0).filter(|&it| it > length && self[id].core == Some(Core::Value));
        longer.take(tuning::ENDS_PER_EXCERPT).any_ok(|&it| self.holds(id, &rest[..it]))
    }

    /// Whether a core of values holds a phrase only because a soft keyword may be a name: `return (a)`.
    pub(super) fn is_false_value(&self, id: RuleId, phrase: &[Symbol]) -> Asked<bool> {
        let is_new =
            self[id].dfa.states.first().is_none_or(|it| !it.edges.contains_key(&phrase[0]));
        let name = match phrase[0] {
            Symbol::Token(token) if self.is_keyword(phrase[0]) => {
                self.lexicon[token].readings.iter().nth(1)
            }
            _ => None,
        };
        let name = name.filter(|_| is_new && self[id].core == Some(Core::Value));
        name.into_iter()
            .any_ok(|&it| self.holds(id, &[&[Symbol::Token(it)], &phrase[1..]].concat()))
    }

    /// Whether a form goes on after the call of a value as the value itself could.
    pub(super) fn continues_value(&self, head: &[Symbol], tail: &[Symbol]) -> Asked<bool> {
        head.last().and_then(|&it| self.callee(it)).into_iter().any_ok(|&id| {
            let plain = &self[id].decisive[0];
            self.is_part_of_value(id, &[&plain[..], &self.fill(tail)].concat(), plain.len())
        })
    }

    /// Makes decisive a phrase of a core that cannot run on from its plainest, as strings may.
    fn part_decisive(&mut self, id: RuleId) -> Asked {
        let Nonterminal { witnesses, decisive, .. } = &self[id];
        let runs_on = |it: &&Phrase| self.holds(id, &[&decisive[0][..], it].concat());
        if decisive.len() > 1 && runs_on(&&decisive[1])? {
            let other = witnesses.iter().rev().find_ok(|it| Ok(!runs_on(it)?))?.cloned();
            other.into_iter().for_each(|it| self[id].decisive[1] = it);
        }
        Ok(())
    }

    /// The plainest values as statements, each with a mark that some item ends in.
    pub(super) fn value_items(&self) -> Vec<Phrase> {
        let ends = BTreeSet::from_iter(
            self.cores(Core::Item).flat_map(|id| self[id].lasts.iter().copied()),
        );
        let values = self.cores(Core::Value).take(1).flat_map(|id| &self[id].witnesses);
        let values =
            values.filter(|it| it.len() == 3 && it.last() != self.corpus.values.first()).take(1);
        let ends = || ends.iter().filter(|&&it| self.corpus.brackets.depth(&[it]) == 0);
        values.flat_map(|value| ends().map(|&end| [&value[..], &[end]].concat())).collect()
    }

    /// Whether a nonterminal is no core and holds all values, as a list of arguments does. It would
    /// pass for a value in many places, until it learns its first rare phrase. So would one with few
    /// witnesses for a name.
    pub(super) fn is_unfit_beside_cores(&self, id: RuleId) -> Asked<bool> {
        let callee = &self[id];
        let Some(value) = self.cores(Core::Value).next().filter(|_| !callee.is_shared) else {
            return Ok(false);
        };
        match callee.core {
            Some(_) => Ok(false),
            None => {
                Ok(callee.witnesses.len() <= tuning::FEWEST_WITNESSES
                    || self.includes(id, value)?)
            }
        }
    }

    /// The order in which `caller` tries its callees: cores first, and in an item a value before
    /// another item.
    pub(super) fn precedence(&self, caller: RuleId, callee: RuleId) -> u8 {
        match (self[caller].core, self[callee].core) {
            (Some(Core::Item), Some(Core::Item)) => 1,
            (_, Some(_)) => 0,
            (_, None) => 2,
        }
    }

    /// Whether a phrase ends as an item does: in a closer, or in a mark that others end in.
    pub(super) fn ends_like_item(&self, id: RuleId, phrase: &[Symbol]) -> bool {
        phrase.last().is_some_and(|&it| {
            self[id].lasts.contains(&it) || self.corpus.brackets.depth(&[it]) < 0
        })
    }

    /// Whether only values make a nonterminal seem a list, as strings do that may stand in a row.
    pub(super) fn has_only_values(&self, id: RuleId) -> Asked<bool> {
        self.cores(Core::Value)
            .take(1)
            .any_ok(|&core| self[id].decisive.iter().all_ok(|it| self.holds(core, it)))
    }

    /// Whether a value starts like an item. The parser gives `{ a } , b` to a block, and so never
    /// takes it for a value.
    pub(super) fn is_shadowed(&self, callee: RuleId, value: &[Symbol]) -> bool {
        let closer = self
            .corpus
            .brackets
            .nesting(value)
            .closer(0)
            .filter(|_| self[callee].core == Some(Core::Value));
        closer.is_some_and(|it| {
            self.cores(Core::Item).any(|id| self.derives(id, &[value[0], value[it]]))
        })
    }

    /// Whether a call is kept though its place refuses a few of the callee's phrases, as the condition
    /// of `if a { }` may refuse `a { }`. To spell out the others there would lose most of them.
    pub(super) fn is_left_to_trimming(&self, caller: RuleId, callee: RuleId) -> bool {
        self[callee].core == Some(Core::Value) && self[caller].core == Some(Core::Item)
    }

    /// Whether another core of items calls this one.
    pub(super) fn has_other_items(&self, id: RuleId) -> bool {
        self.cores(Core::Item).any(|it| it != id && self.flat_calls.contains(&(it, id)))
    }

    pub fn has_cores(&self) -> bool {
        self.cores(Core::Value).next().is_some()
    }

    /// Whether a phrase that the nonterminal lacks may be one that needs an ancestor. Among cores,
    /// any other nonterminal is more likely just too narrow for its place.
    pub(super) fn may_restrict(&self, id: RuleId) -> bool {
        !self.has_cores()
            || self[id].is_list
            || self.cores(Core::Value).take(1).chain(self.cores(Core::Item)).any(|it| it == id)
    }

    pub(super) fn cores(&self, kind: Core) -> impl Iterator<Item = RuleId> {
        self.ids().filter(move |&id| self[id].core == Some(kind))
    }

    pub(super) fn is_keyword(&self, symbol: Symbol) -> bool {
        matches!(symbol, Symbol::Token(id) if self.lexicon[id].matcher.literal().is_some_and(|it| it.contains(char::is_alphabetic)))
    }

    /// Adds a core, if it holds enough of the `phrases`.
    pub(super) fn add_core(
        &mut self,
        core: Nonterminal,
        phrases: Vec<Phrase>,
    ) -> Asked<Option<RuleId>> {
        let lasts = phrases.iter().filter_map(|it| it.last().copied()).collect();
        self.nonterminals.push(Nonterminal { lasts, parent: Some(START), ..core });
        let id = RuleId(self.nonterminals.len() - 1);
        let held = phrases.into_iter().filter_ok(|it| self.holds(id, it));
        let (core, held) = (self.nonterminals.pop().unwrap_or_default(), held?);
        if held.len() < tuning::FEWEST_WITNESSES {
            return Ok(None);
        }
        let id = self.add_nonterminal(core, held)?;
        self.part_decisive(id)?;
        Ok(Some(id))
    }

    /// Whether a phrase that the contexts of an item take is two items.
    pub(super) fn is_row(&self, id: RuleId, phrase: &[Symbol]) -> Asked<bool> {
        // Where keywords are soft, `else a;` would pass for a declaration.
        let may_start =
            |first: Symbol| self[id].firsts.contains(&first) || self.corpus.may_lead(first);
        let may_end = |&end: &usize| {
            phrase.get(end).is_some_and(|&it| may_start(it))
                && self.ends_like_item(id, &phrase[..end])
        };
        let is_item = |part: &[Symbol]| {
            self[id].contexts.iter().rev().take(2).all_ok(|it| self.is_valid(&it.with(part)))
        };
        self.corpus
            .brackets
            .nesting(phrase)
            .ends(0)
            .filter(may_end)
            .any_ok(|&end| Ok(is_item(&phrase[..end])? && is_item(&phrase[end..])?))
    }
}
