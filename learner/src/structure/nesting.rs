//! Nonterminals for what nests: the inside of a bracket, and a part whose two sides can be repeated
//! only together.

use std::cmp::Reverse;
use std::ops::Range;

use ostend_grammar::RuleId;

use super::nonterminal::Nonterminal;
use super::segments::segments;
use super::{Phrase, Structure};
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::{Purpose, tuning};

impl Structure<'_, '_> {
    /// The nonterminal for the span `inside` of a phrase, which follows the form `left`. A bracket
    /// that takes only a few simple things has none.
    pub(super) fn inside_of_bracket(
        &mut self,
        id: RuleId,
        left: &[Symbol],
        phrase: &[Symbol],
        inside: Range<usize>,
    ) -> Asked<Option<RuleId>> {
        let (part, right) = (&phrase[inside.clone()], &phrase[inside.end..]);
        if self[id].is_bag && self.holds(id, &[&phrase[..inside.end], &right[1..]].concat())? {
            return Ok(None);
        }
        let called = self[id].dfa.state_after(left).map(|it| it.edges.clone()).unwrap_or_default();
        for callee in self.widest_first.clone() {
            if called.contains_key(&Symbol::Call(callee))
                && self.holds(callee, part)?
                && self.may_call(id, left, callee, right)?
            {
                return Ok(Some(callee));
            }
        }
        let before =
            self.site(id, &[], &[]).left.into_iter().chain(phrase[..inside.start].iter().copied());
        let before = Vec::from_iter(before);
        let mut samples = self.corpus.samples(&before[before.len().saturating_sub(2)..]);
        samples.extend(self.corpus.samples(&before[before.len() - 1..]));
        let nests = part.iter().any(|&it| self.corpus.brackets.encloses(it));
        self.nonterminal_for(id, left, part, right, samples, nests)
    }

    /// A nonterminal that is as wide as the place of `part` is, judged by `samples`: a known one, or
    /// else a new one if it `is_needed` or the place takes enough of them.
    fn nonterminal_for(
        &mut self,
        id: RuleId,
        left: &[Symbol],
        part: &[Symbol],
        right: &[Symbol],
        samples: Vec<Phrase>,
        is_needed: bool,
    ) -> Asked<Option<RuleId>> {
        let _charge = self.queries.charge(Purpose::Nonterminals);
        let (site, Some(&opener)) = (self.site(id, left, right), left.last()) else {
            return Ok(None);
        };
        if !self.is_valid(&site.with(part))? {
            return Ok(None);
        }
        let values = self.corpus.values.iter().take(tuning::VALUES_SAMPLED).map(|&it| vec![it]);
        let mut samples =
            Vec::from_iter(samples.into_iter().chain(values).filter(|it| !self.has_restricted(it)));
        let mut seen = std::collections::BTreeSet::new();
        samples.retain(|it| seen.insert(it.clone()));
        let mut fitting = self.fitting(&site, samples)?;
        let odd = self.odd_insides.get(&opener).into_iter().flatten().cloned();
        // A block may take a value as a statement where the top of a file does not.
        let odd = self.fitting(&site, odd.chain([part.to_vec()]).chain(self.value_items()))?;

        let mut narrower = Vec::new();
        for callee in self.widest_first.clone() {
            if !self.holds(callee, part)? || !self.may_call(id, left, callee, right)? {
                continue;
            }
            // A sample may hold a restricted token that is not known yet. If the place really is
            // wider, a counterexample will show it.
            let mut misses = 0;
            let holds = |it: &Phrase| match self.needs_last_mark(callee) {
                true => self.is_taken(callee, it),
                false => self.holds(callee, it),
            };
            let is_as_wide = fitting.iter().all_ok(|it| {
                misses += usize::from(!holds(it)?);
                Ok(misses * tuning::SAMPLES_PER_MISS <= fitting.len())
            })?;
            if is_as_wide && odd.iter().all_ok(|it| holds(it))? {
                // The top of a file may have shown none of the statements that it takes.
                if self[callee].is_list {
                    self.find_item_core(&self[callee].contexts[0].clone(), fitting)?;
                }
                return Ok(Some(callee));
            }
            narrower.extend(self[callee].witnesses.iter().cloned());
        }
        // A third nonterminal for the same bracket inside itself would be followed by a fourth.
        let is_alike = |it: RuleId| {
            let context = &self[it].contexts[0];
            context.left.last() == Some(&opener) && context.right.starts_with(right)
        };
        if self.corpus.is_ample && is_alike(id) && self[id].parent.is_some_and(is_alike) {
            return Ok(self.holds(id, part)?.then_some(id));
        }
        fitting.extend(odd.into_iter().chain(narrower));
        seen.clear();
        fitting.retain(|it| seen.insert(it.clone()));
        // One that was made for this very place and cannot be called would only be made again.
        let is_made = self.nonterminals.iter().any(|it| it.contexts == [site.clone()]);
        if is_made || fitting.len() < tuning::FEWEST_WITNESSES && !is_needed {
            return Ok(None);
        }
        // A bracket often takes whatever may stand in its own place, as a list does any value.
        let siblings = self.siblings(id, &left[..left.len() - 1]);
        fitting.extend(self.fitting(&site, siblings)?);
        self.odd_insides.entry(opener).or_default().insert(part.to_vec());
        self.queries.found(Purpose::Nonterminals);
        let fitting = self.find_item_core(&site, fitting)?;
        self.add_nonterminal(
            Nonterminal { contexts: vec![site], parent: Some(id), ..Nonterminal::default() },
            fitting,
        )
        .map(Some)
    }

    /// Short phrases without brackets that are known to follow the start of a form.
    fn siblings(&self, id: RuleId, left: &[Symbol]) -> Vec<Phrase> {
        let dfa = &self[id].dfa;
        let parts = dfa.path(left).get(left.len()).map(|&state| segments(dfa, state));
        let parts = parts.into_iter().flatten().map(|it| self.fill(&it.1));
        let is_flat = |it: &Phrase| it.iter().all(|&it| self.corpus.brackets.depth(&[it]) == 0);
        let parts = parts.filter(|it| it.len() <= 2 && is_flat(it) && !self.has_restricted(it));
        parts.take(tuning::VALUES_SAMPLED).collect()
    }

    /// Looks in a word `u x m y v` of a nonterminal that also has `u m v` for sides `x` and `y` that
    /// repeat together and not each alone. Then `m` is a call: `do m while (…);`.
    pub(super) fn find_recursion(&mut self, id: RuleId, form: &[Symbol]) -> Asked {
        let _charge = self.queries.charge(Purpose::Nonterminals);
        let nesting = self.corpus.brackets.nesting(form);
        let mut splits = Vec::new();
        for outer in (0..form.len()).filter(|_| form.len() <= tuning::LONGEST_PUMPED_FORM) {
            for inner in outer + 1..form.len() {
                for (end, last) in nesting
                    .ends(inner)
                    .flat_map(|end| nesting.ends(outer).map(move |last| (end, last)))
                {
                    let is_call = end == inner + 1 && self.callee(form[inner]).is_some();
                    if end < last
                        && !is_call
                        && self[id]
                            .dfa
                            .accepts(&[&form[..outer], &form[inner..end], &form[last..]].concat())
                    {
                        splits.push((outer, inner, end, last));
                    }
                }
            }
        }
        splits.sort_by_key(|&(outer, inner, end, last)| {
            (last - outer < form.len(), inner - outer + last - end, Reverse(last))
        });
        let mut asked = 0;
        for (outer, inner, end, last) in splits {
            let pumped = |(inner, end): (usize, usize), lefts: usize, rights: usize| {
                let (x, y) = (form[outer..inner].repeat(lefts), form[end..last].repeat(rights));
                [&form[..outer], &x, &form[inner..end], &y, &form[last..]].concat()
            };
            if self.derives(id, &self.fill(&pumped((inner, end), 2, 2))) {
                continue;
            }
            asked += 1;
            if asked > tuning::PUMPS_PER_FORM {
                break;
            }
            let has = |middle, lefts, rights| self.has_form(id, &pumped(middle, lefts, rights));
            let nests = |middle| {
                Ok(has(middle, 2, 2)?
                    && !(has(middle, 2, 1)? && has(middle, 1, 2)?)
                    && has(middle, 3, 3)?)
            };
            if !nests((inner, end))? {
                continue;
            }
            // The sides may have items of a list that belong to the middle.
            let wider = (outer + 1..=inner)
                .flat_map(|start| nesting.ends(start).map(move |stop| (start, stop)));
            let mut wider = Vec::from_iter(wider.filter(|it| (end..last).contains(&it.1)));
            wider.sort_by_key(|it| Reverse(it.1 - it.0));
            let widest = wider.into_iter().find_ok(|&it| Ok(has(it, 0, 0)? && nests(it)?))?;
            let (inner, end) = widest.unwrap_or((inner, end));
            log::debug!(
                "recursion in <{}>: {} [ {} ] {}",
                id.0,
                self.show(&form[..inner]),
                self.show(&form[inner..end]),
                self.show(&form[end..])
            );
            let (part, middle, right) = (
                self.fill(&form[outer..last]),
                self.fill(&form[inner..end]),
                self.fill(&form[end..]),
            );
            let mut samples = vec![middle.repeat(2), middle];
            samples.extend(
                self.fill(&form[..inner])
                    .last()
                    .into_iter()
                    .flat_map(|&it| self.corpus.between(it, right[0])),
            );
            samples.extend(
                self.widest_first.iter().flat_map(|&it| self[it].witnesses.iter().cloned()),
            );
            if let Some(callee) =
                self.nonterminal_for(id, &form[..inner], &part, &right, samples, true)?
                && self.nested_after.insert((form[inner - 1], callee))
            {
                let sentence = self[id].contexts[0].with(&self.fill(&pumped((inner, end), 2, 2)));
                self.counterexamples.extend(self.text(&sentence).map(|text| (sentence, text)));
                self.is_stale = true;
            }
            break;
        }
        Ok(())
    }
}
