//! Guesses that start as one form of a nonterminal does, and end as another.

use std::collections::BTreeSet;

use crate::dfa::Dfa;
use crate::hypothesis::Symbol;
use crate::structure::segments::{Segment, longer_segments, segments};
use crate::structure::{Form, Structure};
use crate::tuning;

impl Structure<'_, '_> {
    /// Forms that reach one state and go on from another at the same depth.
    pub(super) fn crossings(&self, dfa: &Dfa<Symbol>, are_related: bool) -> Vec<Form> {
        let depths =
            Vec::from_iter(dfa.states.iter().map(|it| self.corpus.brackets.depth(&it.access)));
        let near = Vec::from_iter((0..dfa.states.len()).map(|it| {
            segments(dfa, it).into_iter().filter_map(|it| it.0).collect::<BTreeSet<_>>()
        }));
        let mut forms = Vec::new();
        for (from, state) in dfa.states.iter().enumerate() {
            // The start does not accept, but a list that leads back to it may end there.
            let ways = state
                .sources
                .iter()
                .map(|&(source, it)| [&dfa.states[source].access[..], &[it]].concat());
            forms.extend(
                ways.take(if from == 0 { tuning::SYMBOLS_PER_EDGE } else { 1 })
                    .filter(|_| depths[from] == 0),
            );
            for (to, other) in dfa
                .states
                .iter()
                .enumerate()
                .filter(|it| it.0 != from && depths[it.0] == depths[from])
            {
                let is_alike = state.edges.keys().any(|it| other.edges.contains_key(it))
                    || state.sources.iter().any(|a| other.sources.iter().any(|b| a.1 == b.1))
                    || state.accepting && other.accepting;
                let is_related = is_alike || near[from].contains(&to) || near[to].contains(&from);
                if is_related == are_related {
                    let endings = dfa
                        .endings(to)
                        .into_iter()
                        .filter(|it| is_related || it.first() == other.ending.first());
                    forms.extend(endings.map(|it| [&state.access[..], &it].concat()));
                }
            }
        }
        forms
    }

    /// Forms that go on after one part as they do after another that should lead to the same state.
    pub(super) fn resumptions(&self, dfa: &Dfa<Symbol>) -> Vec<Form> {
        let mut forms = Vec::new();
        for (from, state) in dfa.states.iter().enumerate() {
            let brackets = segments(dfa, from).into_iter().filter_map(|(to, part)| {
                let is_whole =
                    self.corpus.brackets.nesting(&part).closer(0) == Some(part.len() - 1);
                let to = to.filter(|&to| is_whole && dfa.states[to].ending == state.ending)?;
                Some((part, to, from))
            });
            let keywords = state.edges.iter().filter_map(|(&symbol, &to)| {
                let Symbol::Token(id) = symbol else { return None };
                Some((
                    vec![symbol],
                    to,
                    *state.edges.get(&Symbol::Token(self.lexicon[id].may_name?))?,
                ))
            });
            for (part, _, model) in brackets.chain(keywords).filter(|it| it.1 != it.2) {
                let endings = dfa.endings(model).into_iter();
                forms.extend(endings.map(|it| [&state.access[..], &part, &it].concat()));
            }
        }
        forms.extend(self.after_narrower_types(dfa));
        forms
    }

    /// Forms that have a narrower type in the place of a wider one, and go on as they do where both
    /// stand. A decimal number in an address may start `1.2.3.4`, and a hexadecimal one may not.
    /// Short ways on are left to exchanges.
    fn after_narrower_types(&self, dfa: &Dfa<Symbol>) -> Vec<Form> {
        let mut tails: BTreeSet<(Symbol, Form)> = BTreeSet::new();
        for state in &dfa.states {
            for (&symbol, &to) in &state.edges {
                let Symbol::Token(id) = symbol else { continue };
                let readings =
                    self.lexicon[id].readings.iter().filter(|_| !self.lexicon[id].is_literal());
                for wider in readings.map(Symbol::Token) {
                    let Some(&other) = state.edges.get(&wider) else { continue };
                    let own = dfa.endings(to).into_iter().filter(|ending| {
                        ending.len() > tuning::LONGEST_EXCHANGE / 2
                            && ending
                                .first()
                                .is_some_and(|it| !dfa.states[other].edges.contains_key(it))
                    });
                    tails.extend(own.map(|it| (wider, [&[symbol], &it[..]].concat())));
                }
            }
        }
        let places = tails.iter().flat_map(|(wider, tail)| {
            let states = dfa.states.iter().filter(|it| it.edges.contains_key(wider));
            states.map(|it| [&it.access[..], tail].concat())
        });
        places.collect()
    }

    /// Forms that take an edge and go on as from a state near its source: `a b` beside `a | b`.
    pub(super) fn hidden(&self, dfa: &Dfa<Symbol>) -> Vec<Form> {
        let depth = |state: usize| self.corpus.brackets.depth(&dfa.states[state].access);
        let mut forms = Vec::new();
        for (target, state) in dfa.states.iter().enumerate() {
            let parts = segments(dfa, target);
            for (to, first) in parts.iter().filter(|_| parts.len() <= tuning::PARTS_COMBINED) {
                let ending = to.map_or(&[][..], |it| &dfa.states[it].ending);
                let seconds = parts.iter().filter(|it| it.0 == *to && it.1[0] != first[0]);
                forms.extend(seconds.map(|it| [&state.access[..], first, &it.1, ending].concat()));
            }
            forms.extend(self.after_alternatives(dfa, target, &longer_segments(dfa, target)));
            let mut sources = BTreeSet::from_iter(state.sources.iter().map(|it| it.0));
            let before = Vec::from_iter(
                sources.iter().flat_map(|&it| &dfa.states[it].sources).map(|it| it.0),
            );
            sources.extend(
                before
                    .iter()
                    .flat_map(|&it| &dfa.states[it].sources)
                    .map(|it| it.0)
                    .chain(before.iter().copied()),
            );
            let near = Vec::from_iter(
                sources.iter().flat_map(|&it| dfa.states[it].edges.values().copied().chain([it])),
            );
            let near =
                BTreeSet::from_iter(near.into_iter().filter(|&it| depth(it) == depth(target)));
            let groups = near.into_iter().flat_map(|it| dfa.groups(it));
            let endings = BTreeSet::from_iter(groups.flat_map(|(to, symbols)| {
                symbols
                    .into_iter()
                    .take(tuning::SYMBOLS_PER_EDGE)
                    .map(move |it| dfa.ending_via(it, to))
            }));
            for source in BTreeSet::from_iter(state.sources.iter().map(|it| it.0)) {
                let symbols =
                    state.sources.iter().filter(|it| it.0 == source).take(tuning::SYMBOLS_PER_EDGE);
                for &(_, symbol) in symbols {
                    forms.extend(
                        endings
                            .iter()
                            .map(|it| [&dfa.states[source].access[..], &[symbol], it].concat()),
                    );
                }
            }
        }
        forms
    }

    /// Forms that go on after one of the `parts` of a state as they do after, or with, another.
    fn after_alternatives(&self, dfa: &Dfa<Symbol>, from: usize, parts: &[Segment]) -> Vec<Form> {
        let (access, groups, mut forms) =
            (&dfa.states[from].access[..], dfa.groups(from), Vec::new());
        let is_whole = |part: &Form| part.len() > 1 && self.corpus.brackets.depth(part) == 0;
        for (to, part) in
            parts.iter().filter(|it| is_whole(&it.1)).filter_map(|it| Some((it.0?, &it.1)))
        {
            // Two clauses that look alike may both stand: `deny x unless y`.
            let leaders =
                groups.values().find(|it| it[0] == part[0] && it.len() <= tuning::SYMBOLS_PER_EDGE);
            let clauses = Vec::from_iter(
                leaders.into_iter().flatten().map(|&it| [&[it], &part[1..]].concat()),
            );
            for (a, b) in clauses
                .iter()
                .flat_map(|a| clauses.iter().map(move |b| (a, b)))
                .filter(|it| it.0 != it.1)
            {
                forms.push([access, a, b, &dfa.states[to].ending].concat());
            }
            // A bracket may have been merged with its like elsewhere, where less follows.
            let is_bracket =
                |it: &Form| self.corpus.brackets.nesting(it).closer(0) == Some(it.len() - 1);
            let others = parts.iter().filter(|it| it.1.len() == 1 || is_bracket(&it.1));
            let onward = others
                .filter_map(|it| it.0)
                .filter(|&it| is_bracket(part) && dfa.states[it].ending == dfa.states[to].ending)
                .flat_map(|it| &dfa.states[it].edges);
            let lacking = onward.filter(|it| !dfa.states[to].edges.contains_key(it.0));
            forms.extend(
                lacking.map(|(&it, &next)| [access, part, &dfa.ending_via(it, next)].concat()),
            );
        }
        forms
    }
}
