//! The hypothesis as plain data.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{RuleId, TokenId};

use super::{START, Structure};
use crate::dfa::Dfa;
use crate::hypothesis::{Hypothesis, Nonterminal, State, Symbol};
use crate::lexer::lexicon::Kin;
use crate::network::{StateId, Terminal};

impl Structure<'_, '_> {
    /// The hypothesis. `terminals` is given the tokens that are in use and those that end a line, and
    /// numbers them anew.
    pub fn hypothesis(
        &self,
        terminals: impl FnOnce(
            &BTreeSet<TokenId>,
            &[TokenId],
        ) -> (Vec<Terminal>, BTreeMap<TokenId, TokenId>),
    ) -> Hypothesis {
        let ids = Vec::from_iter(self.reachable_from(START));
        let symbols =
            ids.iter().flat_map(|&id| &self[id].dfa.states).flat_map(|it| it.edges.keys());
        let used = symbols.filter_map(|it| match *it {
            Symbol::Token(id) => Some(self.lexicon[id].model_if(Kin::Echo).unwrap_or(id)),
            Symbol::Echo(_) | Symbol::Call(_) => None,
        });
        let (implied, end) =
            (self.lexicon.implied_mark(), self.lexicon.lines.as_ref().map(|it| it.end));
        let used = BTreeSet::from_iter(used.chain(end));
        let stops =
            Vec::from_iter(used.iter().copied().filter(|&it| self.ends_items(Symbol::Token(it))));
        let (tokens, renumbered) = terminals(&used, &stops);
        // Only a rule can be unchecked, so each such token gets one.
        let unchecked = self.lexicon.ids().filter(|&id| self.lexicon[id].is_unchecked);
        let unchecked = Vec::from_iter(unchecked.filter(|id| renumbered.contains_key(id)));
        let own_rule =
            |id: TokenId| Some(RuleId(ids.len() + unchecked.iter().position(|&it| it == id)?));
        let wrapper = |id: &TokenId| {
            let first = State {
                accepting: false,
                edges: [(Symbol::Token(renumbered[id]), StateId(1))].into(),
            };
            Nonterminal { states: vec![first, State { accepting: true, ..State::default() }] }
        };
        let rule = |id: RuleId| RuleId(ids.partition_point(|&it| it < id));
        let nonterminal = |&id: &RuleId| {
            let dfa = &self[id].dfa;
            let state = |(at, state): (usize, &crate::dfa::State<Symbol>)| {
                let symbol = |symbol: Symbol| match symbol {
                    Symbol::Call(id) => Symbol::Call(rule(id)),
                    Symbol::Token(id) | Symbol::Echo(id) => {
                        match self.lexicon[id].model_if(Kin::Echo) {
                            Some(name) if always_reads(dfa, name, at) => {
                                Symbol::Echo(renumbered[&name])
                            }
                            name => own_rule(id).map_or(
                                Symbol::Token(renumbered[&name.unwrap_or(id)]),
                                Symbol::Call,
                            ),
                        }
                    }
                };
                let is_broken = self
                    .with_break(id, at)
                    .is_some_and(|it| it.iter().all(|it| self.queries.known(it) != Some(false)));
                let broken = implied.zip(end).filter(|_| is_broken).map(|((mark, _), end)| {
                    (Symbol::Token(end), state.edges[&Symbol::Token(mark)])
                });
                let edges = state.edges.iter().map(|(&it, &to)| (it, to)).chain(broken);
                let edges = edges.map(|(it, to)| (symbol(it), StateId(to)));
                State { accepting: state.accepting, edges: edges.collect() }
            };
            Nonterminal { states: dfa.states.iter().enumerate().map(state).collect() }
        };
        Hypothesis {
            tokens,
            tight_start: self.lexicon.tight_start,
            tight_end: self.lexicon.tight_end,
            nonterminals: ids
                .iter()
                .map(nonterminal)
                .chain(unchecked.iter().map(wrapper))
                .collect(),
            accepts_empty: self.accepts_empty,
            prefers_marks: false,
            reach: Default::default(),
            skips_operators: false,
            restrictions: Vec::new(),
            unchecked: ids
                .iter()
                .filter(|&&id| self[id].restricted.is_some())
                .map(|&id| rule(id))
                .chain(unchecked.iter().filter_map(|&id| own_rule(id)))
                .collect(),
        }
    }
}

/// Whether every way to the state `goal` reads `token`.
fn always_reads(dfa: &Dfa<Symbol>, token: TokenId, goal: usize) -> bool {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![0]);
    while let Some(at) = pending.pop() {
        let others = dfa.states[at].edges.iter().filter(|it| *it.0 != Symbol::Token(token));
        pending.extend(reached.insert(at).then_some(others.map(|it| *it.1)).into_iter().flatten());
    }
    !reached.contains(&goal)
}
