//! Literals that can replace each other in one place are tried for each other in all places.
//!
//! Thirty operators after each of ten kinds of operand would otherwise be three hundred counterexamples,
//! each to be explained again after every new nonterminal.

use std::collections::{BTreeMap, BTreeSet};

use super::Structure;
use crate::Purpose;
use crate::hypothesis::Symbol;
use crate::query::Asked;

impl Structure<'_, '_> {
    /// Gives each edge those substitutes of its literal that fit there. They last until the next replay.
    pub(super) fn add_substitutes(&mut self) -> Asked {
        let _charge = self.queries.charge(Purpose::Probing);
        if self.has_cores() {
            self.complete()?;
        }
        let substitutes = self.substitutes();
        for id in self.live() {
            let (dfa, mut forms) = (&self[id].dfa, Vec::new());
            for (at, state) in dfa.states.iter().enumerate().filter(|_| !self[id].is_bag) {
                for (target, symbols) in dfa.groups(at) {
                    let others = symbols.iter().filter_map(|it| substitutes.get(it)).flatten();
                    let others =
                        BTreeSet::from_iter(others.filter(|it| !state.edges.contains_key(it)));
                    let form = |&it| [&state.access[..], &dfa.ending_via(it, target)].concat();
                    forms.extend(others.into_iter().map(form));
                }
            }
            self.queries.for_each(self, &forms, |it, form| {
                let is_lacking = !it[id].dfa.accepts(form)
                    && !it.derives_as_written(id, &it.fill(form))
                    && it.has_form(id, form)?;
                if is_lacking { it.add_form(id, form.clone()) } else { Ok(()) }
            })?;
        }
        Ok(())
    }

    /// For each literal that is no phrase by itself, those that lead between the same two states
    /// somewhere. With few examples there are none, as probing has time for all.
    fn substitutes(&self) -> BTreeMap<Symbol, BTreeSet<Symbol>> {
        let ids = self.live().into_iter().filter(|&id| self.corpus.is_ample && !self[id].is_bag);
        let ids = Vec::from_iter(ids);
        let is_plain = |symbol: Symbol| {
            self.corpus.brackets.depth(&[symbol]) == 0
                && !ids.iter().any(|&id| self[id].dfa.accepts(&[symbol]) && !self[id].is_shared)
        };
        let literals = self.lexicon.ids().filter(|&id| self.lexicon[id].is_literal());
        let literals = BTreeSet::from_iter(literals.map(Symbol::Token).filter(|&it| is_plain(it)));
        let mut substitutes: BTreeMap<Symbol, BTreeSet<Symbol>> = BTreeMap::new();
        for dfa in ids.iter().map(|&id| &self[id].dfa) {
            for mut group in (0..dfa.states.len()).flat_map(|it| dfa.groups(it).into_values()) {
                group.retain(|it| literals.contains(it));
                group.iter().for_each(|&it| substitutes.entry(it).or_default().extend(&group));
            }
        }
        substitutes
    }
}
