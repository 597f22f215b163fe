//! Finds sentences that the hypothesis accepts and the oracle refuses, and what is to blame: two
//! states that were merged, or a call at a place that does not take all the callee's phrases.

use std::collections::BTreeSet;

use ostend_grammar::{RuleId, TokenId};

use super::nonterminal::{Core, Forms, Site};
use super::parser::Derivation;
use super::{Phrase, START, Structure};
use crate::hypothesis::Symbol;
use crate::lexer::context::Context;
use crate::query::Asked;
use crate::shrink::shrink;
use crate::{Purpose, tuning};

impl Structure<'_, '_> {
    /// The nonterminals that `id` calls, directly or not, and itself.
    pub(super) fn reachable_from(&self, id: RuleId) -> BTreeSet<RuleId> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            let symbols = self[id].dfa.states.iter().flat_map(|it| it.edges.keys());
            let callees =
                symbols.filter_map(|it| if let Symbol::Call(id) = it { Some(*id) } else { None });
            pending.extend(reached.insert(id).then_some(callees).into_iter().flatten());
        }
        reached
    }

    /// The nonterminals whose automata are in use and are learned.
    pub(super) fn live(&self) -> Vec<RuleId> {
        self.reachable_from(START).into_iter().filter(|&id| self[id].restricted.is_none()).collect()
    }

    /// Phrases of a nonterminal with each way to start and each way to end, shortest first.
    fn rim(&self, id: RuleId) -> Vec<Phrase> {
        let dfa = &self[id].dfa;
        let mut phrases = Vec::new();
        for (at, state) in dfa.states.iter().enumerate() {
            for (target, symbols) in dfa.groups(at) {
                let count =
                    if at == 0 { symbols.len() } else { usize::from(dfa.states[target].accepting) };
                let forms = symbols[..count]
                    .iter()
                    .map(|&it| [&state.access[..], &dfa.ending_via(it, target)].concat());
                phrases.extend(forms.map(|it| self.fill(&it)));
            }
        }
        phrases.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        phrases.dedup();
        phrases
    }

    /// Tries the phrases of each callee at its calls, each merged edge with each way on, and random
    /// derivations. Returns whether the hypothesis has changed.
    pub fn audit(&mut self, rng: &mut fastrand::Rng) -> Asked<bool> {
        let _charge = self.queries.charge(Purpose::Auditing);
        self.forbid_overlapping_calls();
        self.settle()?;
        let mut tests: Vec<(RuleId, Phrase)> = Vec::new();
        for id in self.live() {
            let dfa = &self[id].dfa;
            for (at, state) in dfa.states.iter().enumerate() {
                for (target, symbols) in dfa.groups(at) {
                    let endings = dfa.endings(target);
                    let forms = endings
                        .iter()
                        .map(|it| [&state.access[..], &symbols[symbols.len() - 1..], it].concat());
                    tests.extend(forms.map(|it| (id, self.fill(&it))));
                    for callee in symbols.iter().filter_map(|&it| self.callee(it)) {
                        let (left, rim) = (self.fill(&state.access), self.rim(callee));
                        let mut lasts = BTreeSet::new();
                        let ends = Vec::from_iter(rim.iter().filter(|it| lasts.insert(it.last())));
                        let with = |phrase: &Phrase, ending: &[Symbol]| {
                            (id, [&left[..], phrase, &self.fill(ending)].concat())
                        };
                        tests.extend(rim.iter().map(|it| with(it, &dfa.states[target].ending)));
                        tests.extend(
                            endings
                                .iter()
                                .take(tuning::ENDINGS_AUDITED)
                                .flat_map(|ending| ends.iter().map(|it| with(it, ending))),
                        );
                    }
                }
            }
        }
        for id in self
            .live()
            .into_iter()
            .filter(|&id| self.has_cores() && !self[id].dfa.states.is_empty())
        {
            for variant in (0..tuning::WALKS_PER_STATE * self[id].dfa.states.len()).map(|it| it % 2)
            {
                tests.push((
                    id,
                    self.fill_with(&self[id].dfa.walk(rng, tuning::STEPS_AUDITED), variant),
                ));
            }
        }
        tests.sort_by_key(|it| it.1.len());
        if !self[START].dfa.states.is_empty() {
            tests.extend(
                (0..tuning::DERIVATIONS_AUDITED)
                    .map(|_| (START, self.random_phrase(START, 0, rng))),
            );
        }
        let mut is_changed = false;
        for batch in tests.chunks(tuning::BATCH * tuning::POOL / 4) {
            let batch = batch.iter().filter(|(id, it)| !is_changed || self.derives(*id, it));
            for (id, phrase) in self.suspects(batch)? {
                is_changed |= !self.holds(*id, phrase)? && self.refute_phrase(*id, phrase)?;
            }
        }
        Ok(is_changed)
    }

    /// Those of the `tests` whose phrase can be written, and may not belong to its nonterminal.
    pub(super) fn suspects<'t>(
        &self,
        tests: impl Iterator<Item = &'t (RuleId, Phrase)>,
    ) -> Asked<Vec<&'t (RuleId, Phrase)>> {
        let written = tests.filter_map(|test| {
            let sentences = Vec::from_iter(self[test.0].contexts.iter().map(|it| it.with(&test.1)));
            let texts = sentences.iter().flat_map(|it| self.texts(it));
            Some((test, texts.collect::<Option<Vec<String>>>()?))
        });
        let (tests, texts): (Vec<_>, Vec<_>) = written.unzip();
        let all = texts.concat();
        let doubted = self.queries.sift(&all)?;
        self.queries.prefetch(&doubted)?;
        let tests = tests.into_iter().zip(texts);
        let suspects = tests.filter(|it| it.1.iter().any(|text| doubted.contains(&text)));
        Ok(suspects.map(|it| it.0).collect())
    }

    pub(super) fn random_phrase(
        &self,
        id: RuleId,
        depth: usize,
        rng: &mut fastrand::Rng,
    ) -> Phrase {
        if depth >= tuning::DEPTH_AUDITED || self[id].dfa.states.is_empty() {
            return self[id].decisive[0].clone();
        }
        let form = self[id].dfa.walk(rng, tuning::STEPS_AUDITED / (depth + 1));
        let part = |it: Symbol| {
            self.callee(it).map_or(vec![it], |id| self.random_phrase(id, depth + 1, rng))
        };
        form.into_iter().flat_map(part).collect()
    }

    /// Learns from tokens that parse, if the oracle refuses them however they are spelled.
    /// Returns whether it does.
    pub fn refute(&mut self, tokens: &[TokenId]) -> Asked<bool> {
        let _charge = self.queries.charge(Purpose::Auditing);
        let sentence =
            self.with_restrictions(tokens.iter().copied().map(Symbol::Token).collect())?;
        let is_refused = !self.is_valid(&sentence)?;
        if is_refused && self.is_trimmed() {
            self.cut_out(&sentence)?;
        } else if is_refused {
            self.refute_phrase(START, &sentence)?;
        }
        Ok(is_refused || sentence.iter().any(|it| matches!(it, Symbol::Call(_))))
    }

    fn refute_phrase(&mut self, id: RuleId, phrase: &[Symbol]) -> Asked<bool> {
        let Some(derivation) = self.parse(id, phrase).derivation() else { return Ok(false) };
        let abstracted = derivation.phrase(&|id| self[id].restricted.is_some());
        if abstracted != phrase {
            return Ok(!self.holds(id, &abstracted)? && self.refute_phrase(id, &abstracted)?);
        }
        let is_changed = self.queries.rehearsed(self, |it| it.blame(&derivation))?;
        log::debug!("refuted {is_changed} <{}> {}", id.0, self.show(phrase));
        if is_changed {
            self.queries.found(Purpose::Auditing);
            self.recompile();
            self.settle()?;
        }
        Ok(is_changed)
    }

    /// Mends the innermost step of a derivation whose phrase its nonterminal does not hold.
    fn blame(&mut self, derivation: &Derivation) -> Asked<bool> {
        let Derivation { rule: id, form, children } = derivation;
        let mut parts = derivation.parts(&|_| false);
        for (child, part) in children.iter().zip(&parts) {
            let Some(child) = child else { continue };
            if !self.holds(child.rule, part)? {
                return self.blame(child);
            }
        }
        if *id == START && self.items.is_some() {
            return self.refute_items(&parts);
        }
        if !self.has_form(*id, form)? {
            let mut dfa = self[*id].dfa.clone();
            let is_split = dfa.refute(form, &Forms(self, *id))?;
            self[*id].dfa = dfa;
            return Ok(is_split);
        }

        // Some callee has a phrase that its witnesses do not stand for.
        let mut needed = Vec::new();
        for (at, callee) in
            form.iter().enumerate().filter_map(|(at, &it)| Some((at, self.callee(it)?)))
        {
            let own = parts[at].clone();
            let is_refused = |part: &[Symbol]| {
                let phrase = [&parts[..at].concat(), part, &parts[at + 1..].concat()].concat();
                Ok(!self.holds(*id, &phrase)? && self.holds(callee, part)?)
            };
            let plain = &self[callee].decisive[0];
            let cuts = |part: &[Symbol]| self.corpus.cuts(part, usize::MAX);
            parts[at] = match own == *plain || is_refused(plain)? {
                true => plain.clone(),
                false => shrink(self.queries, own, cuts, |part| {
                    Ok(self.derives(callee, part) && is_refused(part)?)
                })?,
            };
            needed.extend((parts[at] != self[callee].decisive[0]).then_some((at, callee)));
        }
        let mut is_changed = false;
        for &(at, callee) in &needed {
            let site: Site = self.site(*id, &parts[..at].concat(), &parts[at + 1..].concat());
            let is_shadowed = self.is_shadowed(callee, &parts[at]);
            if is_shadowed || self.is_excused(*id, &site, callee, &parts[at])? {
                return Ok(self.is_stale);
            }
        }
        for &(at, _) in &needed {
            let mut dfa = self[*id].dfa.clone();
            if dfa.unlink(form, at.saturating_sub(1)..at + 2, &Forms(self, *id))? {
                self[*id].dfa = dfa;
                return Ok(true);
            }
        }
        if needed.iter().any(|it| self.is_left_to_trimming(*id, it.1)) {
            return Ok(false);
        }
        // Two items that may not stand in a row, though each may anywhere else, are a quirk.
        if needed.len() > 1 && needed.iter().all(|it| self[it.1].core == Some(Core::Item)) {
            return Ok(false);
        }
        let is_joint =
            !needed.is_empty() && children.iter().flatten().count() > 1 && !self.corpus.is_ample;
        for (at, callee) in needed {
            let decisive = &mut self[callee].decisive;
            if !decisive.contains(&parts[at]) && decisive.len() < tuning::DECISIVE_WITNESSES {
                decisive.push(parts[at].clone());
                log::debug!(
                    "DECISIVE <{}> {} in {}",
                    callee.0,
                    self.show(&parts[at]),
                    self.show(form)
                );
                is_changed = true;
                let site = self.site(*id, &parts[..at].concat(), &parts[at + 1..].concat());
                if self[callee].core == Some(Core::Value) && !site.left.is_empty() {
                    self.narrow_core(callee, site)?;
                }
            }
        }
        // Each witness fits by itself, so only this form can be struck out.
        is_changed = is_changed || is_joint && self.false_forms.insert((*id, form.clone()));
        self.is_stale |= is_changed;
        Ok(is_changed)
    }

    /// For each group of edges that lead from one state to the same other, the tokens that they
    /// read and a sentence with a hole for them.
    pub fn token_sites(&self) -> Vec<(Vec<TokenId>, Context)> {
        let mut sites = Vec::new();
        for id in self.live() {
            let dfa = &self[id].dfa;
            for (at, state) in dfa.states.iter().enumerate() {
                for (target, symbols) in dfa.groups(at) {
                    let tokens = symbols
                        .iter()
                        .filter_map(|it| if let Symbol::Token(id) = it { Some(*id) } else { None });
                    let tokens = Vec::from_iter(tokens.filter(|&id| !self.lexicon[id].is_layout));
                    let Some(&first) = tokens.first() else { continue };
                    let site = self.site(id, &state.access, &dfa.states[target].ending);
                    // No made-up text has a NUL, so it can mark the hole.
                    let words = [
                        self.words(&site.left),
                        vec![(first, Some("\0"))],
                        self.words(&site.right),
                    ]
                    .concat();
                    let pieces =
                        self.lexicon.render(&words).split('\0').map(str::to_owned).collect();
                    sites.push((tokens, Context { pieces }));
                }
            }
        }
        sites
    }
}
