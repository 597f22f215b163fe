//! Nonterminals for parts that several places have in common, such as a statement that may stand
//! in many kinds of block. One is kept only if the automata shrink by it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::RuleId;

use super::nonterminal::{Core, Nonterminal, Site};
use super::{Form, Phrase, Structure};
use crate::dfa::Dfa;
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::{Purpose, tuning};

/// The paths between two states of a nonterminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Stretch {
    id: RuleId,
    from: usize,
    to: usize,
}

struct Proposal {
    parts: BTreeSet<Form>,
    places: Vec<Stretch>,
    /// Those of the places that have nothing but the parts.
    narrowest: Vec<Stretch>,
    /// About how many edges it would save.
    gain: usize,
}

/// Short paths from a state that pass no state twice and do not go on where a phrase may end,
/// each with the state that it leads to.
fn paths(dfa: &Dfa<Symbol>, from: usize) -> Vec<(Form, usize)> {
    let mut found = Vec::new();
    let groups = dfa.groups(from);
    for (&first, &next) in &dfa.states[from].edges {
        // Each of many operators would make the same way on seem to be shared.
        let is_leading = groups[&next].iter().take(tuning::SYMBOLS_PER_EDGE).any(|&it| it == first);
        let mut paths = vec![(vec![first], vec![from, next])];
        let mut index = 0;
        while let Some((form, states)) =
            paths.get(index).cloned().filter(|_| index < tuning::PATHS_PER_EDGE)
        {
            let (at, passed) = (states[states.len() - 1], &states[..states.len() - 1]);
            if is_leading
                && !passed.contains(&at)
                && !dfa.states[at].accepting
                && form.len() < tuning::LONGEST_WITNESS
            {
                let steps = dfa.groups(at).into_iter().map(|(to, symbols)| {
                    ([&form[..], &symbols[..1]].concat(), [&states[..], &[to]].concat())
                });
                paths.extend(steps);
            }
            found.extend((!passed[1..].contains(&at)).then_some((form, at)));
            index += 1;
        }
    }
    found
}

/// The edges that the forms take from a state.
fn edges(dfa: &Dfa<Symbol>, from: usize, forms: &BTreeSet<Form>) -> BTreeSet<(usize, Symbol)> {
    let steps = forms.iter().flat_map(|form| {
        form.iter().scan(from, |at, &symbol| {
            Some((std::mem::replace(at, *dfa.states[*at].edges.get(&symbol)?), symbol))
        })
    });
    steps.collect()
}

impl Structure<'_, '_> {
    /// Gives shared parts their own nonterminals, until there have been `deadline` queries in all.
    /// Returns whether there were any.
    pub fn share(&mut self, deadline: usize) -> Asked<bool> {
        let _charge = self.queries.charge(Purpose::Sharing);
        // Counterexamples that were learned early may have spelled out what is a call by now.
        self.is_stale = true;
        self.settle()?;
        let (mut is_shared, mut failures) = (false, 0);
        let mut tried = self.clone();
        if tried.adopt_items()? {
            log::debug!("ITEMS {} → {}", self.size(), tried.size());
            if tried.size() <= self.size() {
                (*self, is_shared) = (tried, true);
            }
        }
        while failures < tuning::FAILED_PROPOSALS
            && !self.is_outgrown()
            && self.queries.count() < deadline
        {
            let Some(proposal) = self.best_proposal()? else { break };
            self.proposed.insert(proposal.parts.iter().map(|it| self.fill(it)).collect());
            let mut tried = self.clone();
            let is_made = tried.adopt_proposal(&proposal)?;
            log::debug!(
                "SHARE gain {} made {is_made}: {} → {}: {}",
                proposal.gain,
                self.size(),
                tried.size(),
                Vec::from_iter(proposal.parts.iter().map(|it| self.show(it))).join(" | ")
            );
            if is_made && tried.size() + tuning::LEAST_GAIN <= self.size() {
                self.queries.found(Purpose::Sharing);
                (*self, is_shared) = (tried, true);
            } else {
                failures += usize::from(is_made);
            }
        }
        Ok(is_shared)
    }

    fn best_proposal(&self) -> Asked<Option<Proposal>> {
        let mut parts: BTreeMap<Stretch, BTreeSet<Form>> = BTreeMap::new();
        for id in self
            .live()
            .into_iter()
            .filter(|&id| !self[id].is_bag && self[id].core != Some(Core::Value))
        {
            for from in 0..self[id].dfa.states.len() {
                let balanced = paths(&self[id].dfa, from).into_iter().filter(|(form, _)| {
                    self.corpus.brackets.depth(form) == 0
                        && (1..form.len()).all(|it| self.corpus.brackets.depth(&form[..it]) >= 0)
                });
                balanced.for_each(|(form, to)| {
                    _ = parts.entry(Stretch { id, from, to }).or_default().insert(form)
                });
            }
        }
        // Between the states of a list, each kind of item is a part of its own.
        let mut sets: Vec<(Stretch, BTreeSet<Form>)> = Vec::new();
        for (stretch, forms) in parts {
            let mut items: BTreeMap<Option<Symbol>, BTreeSet<Form>> = BTreeMap::new();
            let states = &self[stretch.id].dfa.states;
            let is_list = states[stretch.to].accepting
                && (stretch.from == 0 && self[stretch.id].is_list
                    || states[stretch.from].accepting);
            forms.into_iter().for_each(|form| {
                _ = items.entry(is_list.then_some(form[0])).or_default().insert(form)
            });
            sets.extend(
                items
                    .into_values()
                    .filter(|it| it.len() > 1 && it.iter().any(|it| it.len() > 1))
                    .map(|it| (stretch, it)),
            );
        }
        let mut users: BTreeMap<&Form, Vec<usize>> = BTreeMap::new();
        for (index, (_, forms)) in sets.iter().enumerate() {
            forms.iter().for_each(|form| users.entry(form).or_default().push(index));
        }

        let (mut best, mut seen): (Option<Proposal>, _) = (None, BTreeSet::new());
        for (index, (_, forms)) in sets.iter().enumerate() {
            self.queries.poll()?;
            let others = BTreeSet::from_iter(
                forms.iter().flat_map(|it| &users[it]).filter(|&&it| it > index),
            );
            for &other in others {
                let parts = BTreeSet::from_iter(forms.intersection(&sets[other].1).cloned());
                if BTreeSet::from_iter(parts.iter().map(|it| self.with_names(it))).len() < 2
                    || !seen.insert(parts.clone())
                    || self.proposed.contains(&parts.iter().map(|it| self.fill(it)).collect())
                {
                    continue;
                }
                let mut counts: BTreeMap<usize, BTreeSet<Form>> = BTreeMap::new();
                parts.iter().for_each(|part| {
                    users[part]
                        .iter()
                        .for_each(|&it| _ = counts.entry(it).or_default().insert(part.clone()))
                });
                let (mut covered, mut places, mut largest) = (BTreeSet::new(), Vec::new(), 0);
                for (user, own) in counts.into_iter().filter(|it| 2 * it.1.len() > parts.len()) {
                    let place = sets[user].0;
                    let own = edges(&self[place.id].dfa, place.from, &own);
                    largest = largest.max(own.len());
                    covered.extend(own.into_iter().map(|edge| (place.id, edge)));
                    places.push(place);
                }
                let gain = covered.len().saturating_sub(largest + places.len());
                // `1 ;` is no part: the mark ends what has started before the number.
                let last = parts.first().and_then(|it| it.last());
                let is_tail = parts.iter().all(|it| {
                    it.last() == last && self.corpus.brackets.depth(&it[it.len() - 1..]) == 0
                }) && last.is_some_and(|it| {
                    self.callee(*it).is_none() && !self.corpus.values.contains(it)
                }) && !places.iter().any(|it| {
                    let states = &self[it.id].dfa.states;
                    (it.from == 0 || states[it.from].accepting) && states[it.to].accepting
                });
                let is_item = places.iter().all(|it| self[it.id].dfa.states[it.to].accepting)
                    && parts.iter().all(|it| parts.first().is_some_and(|first| it[0] == first[0]));
                // The end of a value is where its core says, and not where a follower stands.
                let is_open = parts.iter().any(|it| {
                    it.last()
                        .and_then(|&it| self.callee(it))
                        .is_some_and(|it| self[it].core == Some(Core::Value))
                });
                if !is_tail
                    && !is_open
                    && gain >= if is_item { tuning::LEAST_GAIN } else { tuning::LEAST_PROMISE }
                    && best.as_ref().is_none_or(|it| gain > it.gain)
                {
                    let is_narrow = |it: &&(Stretch, BTreeSet<Form>)| it.1 == parts;
                    let narrowest = sets.iter().filter(is_narrow).map(|it| it.0).collect();
                    best = Some(Proposal { parts, places, narrowest, gain });
                }
            }
        }
        Ok(best)
    }

    /// The form with names for the keywords that may be names.
    fn with_names(&self, form: &[Symbol]) -> Form {
        let name = |symbol| match symbol {
            Symbol::Token(id) => self.lexicon[id].may_name.map_or(symbol, Symbol::Token),
            _ => symbol,
        };
        form.iter().copied().map(name).collect()
    }

    /// Adds a nonterminal for a proposal, unless there is one like it. Returns whether it has.
    fn adopt_proposal(&mut self, proposal: &Proposal) -> Asked<bool> {
        let mut phrases = Vec::from_iter(proposal.parts.iter().map(|it| self.fill(it)));
        phrases.sort_by_key(Vec::len);
        let site = |&Stretch { id, from, to }: &Stretch| {
            let states = &self[id].dfa.states;
            (id, self.site(id, &states[from].access, &states[to].ending))
        };
        let mut sites = proposal.places.iter().map(site).filter_ok(|(_, site)| {
            phrases.iter().take(tuning::FEWEST_WITNESSES).all_ok(|it| self.is_valid(&site.with(it)))
        })?;
        // Among constants, the place of a value that may be a variable would let variables in.
        let narrowest = Vec::from_iter(proposal.narrowest.iter().map(site));
        sites.sort_by_key(|it| (!narrowest.contains(it), it.1.left.len() + it.1.right.len()));
        let Some((parent, first)) = sites.first().cloned() else { return Ok(false) };

        // A second context with other neighbours keeps out what only the first one takes.
        let difference = |site: &Site| {
            usize::from(site.left.last() != first.left.last())
                + 2 * usize::from(site.right.first() != first.right.first())
        };
        let second = sites
            .iter()
            .map(|it| &it.1)
            .min_by_key(|it| Reverse(difference(it)))
            .filter(|it| difference(it) > 0);
        let contexts = Vec::from_iter([&first].into_iter().chain(second).cloned());
        let holds = |phrase: &Phrase| contexts.iter().all_ok(|it| self.is_valid(&it.with(phrase)));
        let mut phrases = phrases.into_iter().filter_ok(holds)?;
        let is_item = phrases.len() > 1 && holds(&phrases[..2].concat())?;
        let leaders = is_item.then(|| phrases.iter().map(|it| it[0]).collect());
        let is_known = |&&id: &&RuleId| {
            Ok(!self[id].is_list
                && phrases.iter().all_ok(|it| self.holds(id, it))?
                && self[id].witnesses.iter().all_ok(|it| holds(it))?)
        };
        if phrases.len() < 2 || self.widest_first.iter().any_ok(is_known)? {
            return Ok(false);
        }
        // Each callee's other witnesses show further ways to start and to end.
        for variant in proposal
            .parts
            .iter()
            .map(|it| self.fill_with(it, 1))
            .filter(|it| !phrases.contains(it))
            .take(tuning::FEWEST_WITNESSES)
            .collect::<Vec<_>>()
        {
            phrases.extend(holds(&variant)?.then_some(variant));
        }
        let next = proposal.places.iter().flat_map(|it| {
            self[it.id].dfa.states[it.to]
                .edges
                .iter()
                .filter(|edge| *edge.1 != it.to || self[it.id].dfa.states[it.to].accepting)
        });
        let followers = next
            .flat_map(|(&it, _)| {
                self.callee(it).map_or(vec![it], |id| self[id].firsts.iter().copied().collect())
            })
            .collect();
        self.add_nonterminal(
            Nonterminal {
                contexts,
                parent: Some(parent),
                is_shared: true,
                leaders,
                followers,
                ..Nonterminal::default()
            },
            phrases,
        )?;
        self.settle()?;
        Ok(true)
    }
}
