//! Gives a state the ways on of those that are like it. After one kind of operand the examples
//! may show few of the operators that they show after another.
//!
//! What is added makes no counterexample, and lasts until the next replay. Then it is added again from
//! remembered answers.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{Role, RuleId};

use super::nonterminal::{Core, Forms};
use super::{Form, Structure};
use crate::dfa::{Dfa, Language};
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::tuning;

impl Structure<'_, '_> {
    pub(super) fn complete(&mut self) -> Asked {
        for id in self.live() {
            for _ in 0..tuning::ROUNDS_OF_COMPLETION {
                let size = self.size();
                let mut series = self.link_relatives(id)?;
                series.extend(self.queries.rehearsed(self, |it| it.link_separators(id))?);
                series.extend(self.ways_of_siblings(id));
                series.extend(self.other_insides(id));
                self.queries.rehearsed(self, |it| it.link_keywords(id))?;
                self.queries.for_each(self, &series, |it, forms| it.add_while_likely(id, forms))?;
                if self.size() == size {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Adds the forms that belong to a nonterminal, until too many in a row do not.
    fn add_while_likely(&mut self, id: RuleId, forms: &[Form]) -> Asked {
        let mut credit = tuning::MISSES_OF_COMPLETION;
        for form in forms {
            if credit == 0 || self[id].is_bag {
                break;
            } else if self[id].dfa.accepts(form) || self.derives(id, &self.fill(form)) {
                continue;
            } else if !self.has_form(id, form)? {
                credit -= 1;
                continue;
            }
            let before = self[id].dfa.clone();
            self.add_form(id, form.clone())?;
            credit += tuning::MISSES_OF_COMPLETION;
            // A guess that needs states of its own lies in some corner of the language.
            if self[id].dfa.states.len() > before.states.len() + 1 {
                self[id].dfa = before;
                self.recompile();
            }
        }
        Ok(())
    }

    /// For each two states that have a symbol in common, gives one the edges of the other. Returns
    /// the forms that may fit, but with other states.
    fn link_relatives(&mut self, id: RuleId) -> Asked<Vec<Vec<Form>>> {
        let (mut dfa, mut series) = (self[id].dfa.clone(), Vec::new());
        let depths =
            Vec::from_iter(dfa.states.iter().map(|it| self.corpus.brackets.depth(&it.access)));
        let pairs = (0..depths.len()).flat_map(|own| (0..depths.len()).map(move |it| (own, it)));
        for (own, other) in
            pairs.filter(|it| it.0 != it.1 && depths[it.0] == depths[it.1] && !self[id].is_bag)
        {
            if dfa.states[own].edges.keys().any(|it| dfa.states[other].edges.contains_key(it)) {
                let link = |dfa: &mut Dfa<Symbol>| self.link_relative(id, dfa, own, other);
                series
                    .extend(self.queries.rehearsed(&mut dfa, link)?.into_iter().map(|it| vec![it]));
            }
        }
        self[id].dfa = dfa;
        self.recompile();
        Ok(series)
    }

    /// Gives the state `own` those edges of `other` that fit.
    fn link_relative(
        &self,
        id: RuleId,
        dfa: &mut Dfa<Symbol>,
        own: usize,
        other: usize,
    ) -> Asked<Vec<Form>> {
        let access = dfa.states[own].access.clone();
        let mut unlinked =
            Vec::from_iter((own > 0 && dfa.states[other].accepting).then(|| access.clone()));
        let mut credit = tuning::MISSES_OF_COMPLETION;
        for (to, mut symbols) in dfa.groups(other) {
            let form = |it: Symbol| [&access[..], &dfa.ending_via(it, to)].concat();
            symbols.retain(|&it| {
                !dfa.states[own].edges.contains_key(&it)
                    && !self.derives_as_written(id, &self.fill(&form(it)))
            });
            let forms = Vec::from_iter(symbols.iter().copied().map(form));
            let lasts = dfa.states[own].sources.iter().map(|it| it.1);
            if credit == 0
                || forms.is_empty()
                || lasts.any_ok(|&it| self.continues_value(&[it], &forms[0][access.len()..]))?
            {
                continue;
            }
            // Only some operators may follow an operand that cannot be assigned to.
            let tried = forms.iter().step_by(forms.len().div_ceil(tuning::SYMBOLS_PER_EDGE));
            if !tried.any_ok(|it| self.has_form(id, it))? {
                credit -= 1;
                continue;
            }
            credit += tuning::MISSES_OF_COMPLETION;
            unlinked.extend(self.link_fitting(id, dfa, own, symbols, to)?);
        }
        Ok(unlinked)
    }

    /// The mark that leads back to an earlier state in the most nonterminals, as a comma does.
    fn separator(&self) -> Option<Symbol> {
        let mut users: BTreeMap<Symbol, BTreeSet<RuleId>> = BTreeMap::new();
        for id in self.live().into_iter().filter(|&id| self[id].core.is_none()) {
            let states = &self[id].dfa.states;
            let edges = states.iter().flat_map(|from| from.edges.iter().map(move |it| (from, it)));
            let is_back = |from: &[Symbol], to: usize| {
                from.starts_with(&states[to].access) || from.len() == 1
            };
            for (_, (&symbol, _)) in
                edges.filter(|(from, it)| from.accepting && is_back(&from.access, *it.1))
            {
                users.entry(symbol).or_default().insert(id);
            }
        }
        let is_mark = |it: Symbol| {
            matches!(it, Symbol::Token(id) if self.lexicon[id].is_literal()) && !self.is_keyword(it)
        };
        let most = users.iter().filter(|it| is_mark(*it.0)).max_by_key(|it| it.1.len());
        most.filter(|it| it.1.len() >= tuning::FEWEST_WITNESSES).map(|it| *it.0)
    }

    /// Tries each part as an item of a list, as the examples may show only one: `with a, b`.
    /// Returns the forms that may fit, but with other states.
    fn link_separators(&mut self, id: RuleId) -> Asked<Vec<Vec<Form>>> {
        let (mut dfa, mut series) = (self[id].dfa.clone(), Vec::new());
        if let Some(separator) =
            self.separator().filter(|_| !self[id].is_bag && self[id].core != Some(Core::Value))
        {
            for from in 0..dfa.states.len() {
                let access = dfa.states[from].access.clone();
                let nesting = self.corpus.brackets.nesting(&access);
                let starts = (0..access.len())
                    .rev()
                    .filter(|&at| nesting.ends(at).any(|end| end == access.len()));
                for to in Vec::from_iter(
                    starts.take(tuning::STARTS_OF_ITEM).map(|at| dfa.path(&access)[at]),
                )
                .into_iter()
                .rev()
                {
                    let form = [&access[..], &dfa.ending_via(separator, to)].concat();
                    if !dfa.states[from].edges.contains_key(&separator)
                        && !self.derives(id, &self.fill(&form))
                    {
                        series.extend(
                            self.link_fitting(id, &mut dfa, from, vec![separator], to)?
                                .map(|it| vec![it]),
                        );
                    }
                }
            }
        }
        self[id].dfa = dfa;
        self.recompile();
        Ok(series)
    }

    /// After each edge, the ways on of a related state that another edge from its source leads to.
    /// One kind of string may have passed for a number, though it may be followed by another.
    fn ways_of_siblings(&self, id: RuleId) -> Vec<Vec<Form>> {
        let (dfa, mut series) = (&self[id].dfa, Vec::new());
        for (at, state) in dfa.states.iter().enumerate() {
            let groups = dfa.groups(at);
            for ((&own, symbols), &other) in
                groups.iter().flat_map(|it| groups.keys().map(move |other| (it, other)))
            {
                let edges = &dfa.states[own].edges;
                let (shared, lacking): (Vec<_>, Vec<_>) = dfa
                    .groups(other)
                    .into_iter()
                    .partition(|it| it.1.iter().any(|it| edges.contains_key(it)));
                let is_value = |it: &&Symbol| self.corpus.values.contains(it) && !shared.is_empty();
                for &symbol in symbols.iter().filter(is_value) {
                    let endings =
                        lacking.iter().map(|(to, symbols)| dfa.ending_via(symbols[0], *to));
                    series.push(
                        endings.map(|it| [&state.access[..], &[symbol], &it].concat()).collect(),
                    );
                }
            }
        }
        series
    }

    /// Each bracket with nothing in it, and each empty one with what its like holds elsewhere.
    fn other_insides(&self, id: RuleId) -> Vec<Vec<Form>> {
        let (dfa, brackets) = (&self[id].dfa, &self.corpus.brackets);
        let inside = |opener: Symbol| {
            let states = self.live().into_iter().flat_map(|it| &self[it].dfa.states);
            let insides = states.filter(|it| it.access.last() == Some(&opener));
            BTreeSet::from_iter(
                insides
                    .flat_map(|it| it.edges.keys().copied())
                    .filter(|&it| self.callee(it).is_some()),
            )
        };
        let mut series = Vec::new();
        for state in &dfa.states {
            let Some(&opener) = state.access.last().filter(|&&it| brackets.encloses(it)) else {
                continue;
            };
            let after = state.edges.iter().find(|it| self.callee(*it.0).is_some());
            series.extend(match after {
                Some((_, &to)) => vec![vec![[&state.access[..], &dfa.states[to].ending].concat()]],
                None => Vec::from_iter(
                    inside(opener)
                        .into_iter()
                        .map(|it| vec![[&state.access[..], &[it], &state.ending].concat()]),
                ),
            });
        }
        series
    }

    /// Offers all reserved words to each place of a name that takes one: `a.if`.
    fn link_keywords(&mut self, id: RuleId) -> Asked {
        let Some(&name @ Symbol::Token(names)) = self.corpus.values.first() else { return Ok(()) };
        let keywords = self.lexicon.ids().filter(|&it| {
            let token = &self.lexicon[it];
            token.role() == Role::Global
                && !token.separator.is_empty()
                && token.matcher.literal().is_some_and(|it| self.lexicon[names].matcher.matches(it))
        });
        let (keywords, mut dfa) =
            (Vec::from_iter(keywords.map(Symbol::Token)), self[id].dfa.clone());
        for at in 0..dfa.states.len() {
            let edges = &dfa.states[at].edges;
            let Some(&to) =
                edges.get(&name).filter(|to| keywords.iter().any(|it| edges.get(it) == Some(to)))
            else {
                continue;
            };
            let lacking = keywords.iter().copied().filter(|it| !edges.contains_key(it));
            let lacking = Vec::from_iter(lacking);
            self.link_fitting(id, &mut dfa, at, lacking, to)?;
        }
        self[id].dfa = dfa;
        self.recompile();
        Ok(())
    }

    /// Links those of the `symbols` that fit between two states. Returns a form that fits if the
    /// link does not, and the first state may have to be split.
    fn link_fitting(
        &self,
        id: RuleId,
        dfa: &mut Dfa<Symbol>,
        from: usize,
        symbols: Vec<Symbol>,
        to: usize,
    ) -> Asked<Option<Form>> {
        let form = |&it: &Symbol| [&dfa.states[from].access[..], &dfa.ending_via(it, to)].concat();
        let language = Forms(self, id);
        language.expect(symbols.iter().map(form))?;
        let fitting = symbols.into_iter().filter_ok(|it| self.has_form(id, &form(it)))?;
        let Some(first) = fitting.first().map(form) else { return Ok(None) };
        let is_merged = dfa.states[from].sources.len() > 1;
        Ok((!dfa.link(from, &fitting, to, &language)? && is_merged).then_some(first))
    }
}
