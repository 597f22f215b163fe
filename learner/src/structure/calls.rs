//! Decides which nonterminal a form may call at a place: all its witnesses must fit there, and the
//! call must not make the grammar ambiguous.

use ostend_grammar::RuleId;

use super::nonterminal::{Core, Site};
use super::{Phrase, START, Structure};
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::tuning;

/// A place in the forms of a nonterminal, as far as its neighbours tell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(RuleId, [Option<Symbol>; 3]);

impl Place {
    fn new(id: RuleId, left: &[Symbol], right: &[Symbol]) -> Self {
        let mut before = left.iter().rev().copied();
        Place(id, [before.next(), before.next(), right.first().copied()])
    }
}

impl Structure<'_, '_> {
    /// A nonterminal to call after the start of a form, and where its phrase ends. `rest` starts at `at`.
    pub(super) fn find_call(
        &mut self,
        id: RuleId,
        form: &[Symbol],
        rest: &[Symbol],
        ends: &[usize],
        at: usize,
    ) -> Asked<Option<(RuleId, usize)>> {
        let is_nested =
            |callee| form.last().is_some_and(|&it| self.nested_after.contains(&(it, callee)));
        // A token that has been read here before has been found to start no phrase.
        let is_known =
            self[id].dfa.state_after(form).is_some_and(|it| it.edges.contains_key(&rest[0]));
        let mut options = Vec::new();
        for (rank, &callee) in self.widest_first.iter().enumerate() {
            // An item may end in any other: `else ▮`.
            let is_tail = !form.is_empty()
                && [id, callee].iter().all(|&it| self[it].core == Some(Core::Item))
                && id != callee;
            let (is_flat, is_core) = (!is_nested(callee) && !is_tail, self[callee].core.is_some());
            let is_restricted = self[callee].witnesses.iter().any(|it| self.has_restricted(it));
            if is_flat
                && (self.ambiguous_calls.contains(&(id, callee))
                    || self.is_item(callee)
                    || self.is_unfit_beside_cores(callee)?
                    || self.is_item(id) && callee == START
                    || self.calls_flat(callee, id)
                    || is_restricted && self.includes(id, callee)?)
            {
                continue;
            }
            let (chart, known) = (self.parse(callee, rest), &self[callee]);
            // A soft keyword of a counterexample is no name.
            let is_derived = |length| chart.ends_at(length) && chart.taken[0] == rest[0];
            for length in ends.iter().map(|end| end - at) {
                let is_likely = is_core && self.may_be_core(id, callee, &rest[..length])
                    || (!is_known || known.is_shared)
                        && length <= tuning::LONGEST_GUESSED_CALL
                        && known.firsts.contains(&rest[0])
                        && (known.lasts.contains(&rest[length - 1])
                            || known.is_shared
                                && known.leaders.is_none()
                                && known
                                    .contexts
                                    .iter()
                                    .any(|it| it.right.first() == rest.get(length)));
                if (is_likely || is_derived(length)) && (known.witnesses.len() > 1 || !is_flat) {
                    options.push((
                        (self.precedence(id, callee), std::cmp::Reverse(length)),
                        rank,
                        callee,
                        is_flat,
                        is_derived(length),
                    ));
                }
            }
        }
        options.sort();
        for &((_, std::cmp::Reverse(length)), rank, callee, is_flat, is_derived) in &options {
            let (part, right) = rest.split_at(length);
            let place = Place::new(id, form, right);
            let is_unlikely = length == 1 && self.calls_tried.get(&(place, callee)) == Some(&false);
            if is_unlikely
                || !(is_derived || self.holds(callee, part)?)
                || self.is_false_value(callee, part)?
                || self.continues_value(&[Symbol::Call(callee)], right)?
            {
                continue;
            }
            let fits = self.may_call(id, form, callee, right)?;
            *self.calls_tried.entry((place, callee)).or_default() |= fits;
            if !fits {
                // Not every value may follow the `*` in `[* a]`.
                let is_last = !options
                    .iter()
                    .any(|it| it.0.1.0 == length && it.1 > rank && self[it.2].core.is_some());
                if self[callee].core == Some(Core::Value)
                    && self[id].core.is_none()
                    && is_last
                    && !form.is_empty()
                    && let Some(narrower) = self.narrow_core(callee, self.site(id, form, right))?
                    && self.holds(narrower, part)?
                {
                    return Ok(Some((narrower, at + length)));
                }
                continue;
            }
            if self[callee].core.is_some() {
                self.flat_calls.extend(is_flat.then_some((id, callee)));
                return Ok(Some((callee, at + length)));
            }
            // A list of names is no part of a list of values, as each name is a value.
            let mut wider =
                options.iter().filter(|it| it.1 < rank && it.4 && !self[callee].is_shared);
            if wider.by_ref().any_ok(|it| {
                Ok(self.includes(id, callee)?
                    && self.includes(id, it.2)?
                    && !self.includes(callee, it.2)?)
            })? {
                continue;
            }
            if is_flat
                && self.is_ambiguous(id, callee, &rest[..rest.len().min(length + 1)], length)?
            {
                log::debug!("ambiguous call of <{}> in <{}>", callee.0, id.0);
                self.ambiguous_calls.insert((id, callee));
                self.is_stale |= self.flat_calls.contains(&(id, callee));
                continue;
            }
            self.flat_calls.extend(is_flat.then_some((id, callee)));
            return Ok(Some((callee, at + length)));
        }
        self.find_inner_core(id, form, rest, ends, at)
    }

    /// A call for a phrase of a core in the middle of another: `a ? ▮ : b`, `do ▮ while (a);`.
    fn find_inner_core(
        &mut self,
        id: RuleId,
        form: &[Symbol],
        rest: &[Symbol],
        ends: &[usize],
        at: usize,
    ) -> Asked<Option<(RuleId, usize)>> {
        let Some(&before) = form.last().filter(|_| self[id].core.is_some()) else {
            return Ok(None);
        };
        let lengths = ends
            .iter()
            .rev()
            .map(|end| end - at)
            .filter(|&it| self.may_be_core(id, id, &rest[..it]));
        let longest = lengths.find_ok(|&it| self.holds(id, &rest[..it]))?;
        let Some(length) = longest.filter(|&it| at + it < ends[ends.len() - 1]) else {
            return Ok(None);
        };
        let (part, right) = rest.split_at(length);
        if self[id].core == Some(Core::Item) && !self.is_keyword(right[0]) {
            return Ok(None);
        }
        // In `* a ++ = b` the value `a ++` stands before something that may go on from another.
        if self[id].core == Some(Core::Value)
            && self.holds(id, &[&self.corpus.value_for(&[])[..], right].concat())?
        {
            return Ok(None);
        }
        let callee = match self.may_call(id, form, id, right)? {
            true => Some(id),
            false => self.narrow_core(id, self.site(id, form, right))?,
        };
        let Some(callee) = callee.into_iter().find_ok(|&it| self.holds(it, part))? else {
            return Ok(None);
        };
        log::debug!("CORE <{}> in {} ▮ {}", callee.0, self.show(form), self.show(right));
        self.is_stale |= self.nested_after.insert((before, callee));
        Ok(Some((callee, at + length)))
    }

    /// Whether `caller` is `callee` or reaches it by calls that are not nested.
    fn calls_flat(&self, caller: RuleId, callee: RuleId) -> bool {
        let calls = self.flat_calls.range((caller, RuleId(0))..(RuleId(caller.0 + 1), RuleId(0)));
        caller == callee || calls.into_iter().any(|call| self.calls_flat(call.1, callee))
    }

    /// Whether the callee would take items from a list of the caller. In `{a, b, k = 1}` the list
    /// `a, b` is no part, and in a block `f()` is no function's head and empty body. The first
    /// `length` symbols of `text` are the callee's phrase.
    fn is_ambiguous(
        &self,
        id: RuleId,
        callee: RuleId,
        text: &[Symbol],
        length: usize,
    ) -> Asked<bool> {
        let goes_on = text.len() > length && self.parse(callee, text).is_viable();
        if (goes_on || self[callee].is_list) && self.includes(id, callee)? {
            return Ok(true);
        }
        let absorbs = |item: &&Phrase| {
            self[callee]
                .witnesses
                .iter()
                .take(tuning::FEWEST_WITNESSES)
                .any_ok(|it| self.holds(callee, &[&it[..], item].concat()))
        };
        Ok(callee > id
            && self[id].is_list
            && (self[callee].is_list || self[id].decisive.iter().take(2).all_ok(absorbs)?))
    }

    /// Forbids the calls of shared nonterminals that lookahead could not tell from another edge.
    pub(super) fn forbid_overlapping_calls(&mut self) {
        for id in self.live() {
            let dfa = &self[id].dfa;
            let mut overlapping = Vec::new();
            for state in &dfa.states {
                for callee in state
                    .edges
                    .keys()
                    .filter_map(|&it| self.callee(it))
                    .filter(|&it| self[it].is_shared)
                {
                    let others = state.edges.iter().filter(|it| *it.0 != Symbol::Call(callee));
                    let forms = others.map(|(&other, &target)| dfa.ending_via(other, target));
                    let mut phrases =
                        forms.flat_map(|form| [0, 1].map(|variant| self.fill_with(&form, variant)));
                    let is_read = |phrase: Phrase| {
                        let chart = self.parse(callee, &phrase);
                        chart.reached() >= tuning::LOOKAHEAD
                            || (2..=chart.reached()).any(|length| {
                                chart.ends_at(length) && self.corpus.brackets.encloses(phrase[0])
                            })
                    };
                    overlapping.extend(phrases.any(is_read).then_some((id, callee)));
                }
            }
            for call in overlapping {
                log::debug!("OVERLAP {call:?}");
                self.is_stale |= self.ambiguous_calls.insert(call);
            }
        }
    }

    /// Whether all phrases of `callee` seem to fit between the start of a form and the phrase `right`.
    pub(super) fn may_call(
        &mut self,
        id: RuleId,
        left: &[Symbol],
        callee: RuleId,
        right: &[Symbol],
    ) -> Asked<bool> {
        let is_known = self[id]
            .dfa
            .state_after(&[left, &[Symbol::Call(callee)]].concat())
            .is_some_and(|state| {
                right.first().map_or(state.accepting, |next| state.edges.contains_key(next))
            });
        let site = self.site(id, left, right);
        Ok(self.is_valid(&site.with(&self[callee].decisive[0]))?
            && (is_known || self.all_fit(id, &site, callee)?)
            && self.has_form(id, &[left, &[Symbol::Call(callee)], right].concat())?)
    }

    fn all_fit(&mut self, id: RuleId, site: &Site, callee: RuleId) -> Asked<bool> {
        self.vouch(std::slice::from_ref(site), &self[callee].witnesses)?;
        let count = self[callee].witnesses.len();
        let mut spare = if self.is_left_to_trimming(id, callee) {
            count / tuning::WITNESSES_PER_TRIMMED
        } else {
            0
        };
        // Later witnesses are longer, and likelier not to fit.
        (0..count).rev().all_ok(|&index| {
            let witness = self[callee].witnesses[index].clone();
            Ok(self.is_valid(&site.with(&witness))?
                || self.is_excused(id, site, callee, &witness)?
                || spare.checked_sub(1).map(|it| spare = it).is_some())
        })
    }

    /// Whether a phrase of `callee` that does not fit a site leaves the call right. It does if it
    /// runs on into what follows, as `x = f` does into `(g)()`, or if it holds a restricted token.
    pub(super) fn is_excused(
        &mut self,
        id: RuleId,
        site: &Site,
        callee: RuleId,
        phrase: &[Symbol],
    ) -> Asked<bool> {
        let longer = [phrase, &site.right[..site.right.len().min(1)]].concat();
        let is_inside = site.right.len() > self[id].contexts[0].right.len();
        Ok(is_inside
            && self.parse(callee, &longer).is_viable()
            && !self
                .parse(callee, &[&self[callee].decisive[0][..], &site.right[..1]].concat())
                .is_viable()
            || self.restrict_forbidden(id, site, callee, phrase)?)
    }
}
