//! Turns a counterexample into words of the automata.

use std::ops::Range;

use ostend_grammar::RuleId;

use super::nonterminal::{Core, Forms};
use super::{START, Structure};
use crate::Purpose;
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};

/// Where a form may have calls.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Calls {
    Anywhere,
    /// Only for the whole inside of a bracket.
    InBrackets,
}

impl Structure<'_, '_> {
    /// The parts of a sentence that does not parse, and for each a nonterminal with which in its
    /// place it would. Short parts and narrow nonterminals come first.
    pub(super) fn holes<'s>(
        &'s self,
        sentence: &'s [Symbol],
    ) -> impl Iterator<Item = (RuleId, Range<usize>)> + 's {
        let (chart, nesting) =
            (self.parse(START, sentence), self.corpus.brackets.nesting(sentence));
        let mut holes = Vec::new();
        for start in 0..=chart.reached().min(sentence.len()) {
            for id in
                chart.expected_at(start).into_iter().filter(|&id| self[id].restricted.is_none())
            {
                holes.extend(
                    nesting
                        .ends(start)
                        .filter(|&end| end >= chart.reached())
                        .map(|end| (id, start..end)),
                );
            }
        }
        let width = |id: RuleId| self.widest_first.iter().rev().position(|&it| it == id);
        // A new kind of item goes to the widest core, which may then hand it on.
        let is_item = |id: RuleId| self[id].core == Some(Core::Item);
        holes.sort_by_key(|(id, span)| {
            (span.len(), is_item(*id).then(|| std::cmp::Reverse(width(*id))).ok_or(width(*id)))
        });
        holes.into_iter().filter(move |(id, span)| {
            self.derives(
                START,
                &[&sentence[..span.start], &[Symbol::Call(*id)], &sentence[span.end..]].concat(),
            )
        })
    }

    /// Makes the hypothesis accept a valid sentence.
    pub(super) fn explain(&mut self, sentence: &[Symbol]) -> Asked {
        let _charge = self.queries.charge(Purpose::Explaining);
        if sentence.is_empty() || self.derives(START, sentence) {
            return Ok(());
        }
        self.queries.rehearsed(self, |it| it.fill_hole(sentence))
    }

    /// Teaches the smallest part of a sentence that the hypothesis lacks.
    fn fill_hole(&mut self, sentence: &[Symbol]) -> Asked {
        let mut stand_in = None;
        let hole = self.holes(sentence).find_ok(|(id, span)| {
            // By itself `return` is a name, which does not mend `return ;`.
            if self.derives(*id, &sentence[span.clone()])
                || self.is_false_value(*id, &sentence[span.clone()])?
            {
                return Ok(false);
            }
            if self.holds(*id, &sentence[span.clone()])? {
                return Ok(true);
            }
            stand_in = self.needs_ancestor(*id, sentence, span.clone())?;
            Ok(stand_in.is_some())
        })?;
        match (hole, stand_in) {
            (Some((_, span)), Some(stand_in)) => self.restrict(&sentence[span], stand_in),
            (Some((id, span)), None) => self.teach(id, &sentence[span]),
            (None, _) => self.teach(START, sentence),
        }
    }

    /// Makes a nonterminal derive a phrase that it holds.
    pub(super) fn teach(&mut self, id: RuleId, phrase: &[Symbol]) -> Asked {
        if self.derives(id, phrase) {
            return Ok(());
        }
        self.compare(id, phrase)?;
        self.note_item(id, phrase);
        self.note(id, phrase);
        let mut form = match self.items.as_ref().filter(|_| id == START) {
            Some(items) => self.teach_items(items.id, phrase)?,
            None => self.abstracted(id, phrase, Calls::Anywhere)?,
        };
        if self.has_cores() && !self.has_form(id, &form)? {
            // What brackets hold must not be spelled out too, as there is no end to that.
            form = self.abstracted(id, phrase, Calls::InBrackets)?;
        }
        let form = if self.has_form(id, &form)? { form } else { phrase.to_vec() };
        if !self[id].dfa.accepts(&form) {
            self.add_form(id, form.clone())?;
            if !self[id].is_bag && self[id].core.is_none() && (id != START || self.items.is_none())
            {
                self.find_recursion(id, &form)?;
            }
        }
        Ok(())
    }

    /// Makes a nonterminal's automaton accept a form that belongs to it.
    pub(super) fn add_form(&mut self, id: RuleId, form: Vec<Symbol>) -> Asked {
        log::debug!("   <{}> → {}", id.0, self.show(&form));
        let (mut dfa, _charge) = (self[id].dfa.clone(), self.queries.charge(Purpose::Merging));
        self.queries.rehearsed(&mut dfa, |it| it.add(form.clone(), &Forms(self, id)))?;
        self[id].dfa = dfa;
        self.recompile();
        Ok(())
    }

    /// The phrase with calls for the insides of its brackets, and for the longest other parts that
    /// belong to a nonterminal whose witnesses all fit there.
    fn abstracted(&mut self, id: RuleId, phrase: &[Symbol], calls: Calls) -> Asked<Vec<Symbol>> {
        let nesting = self.corpus.brackets.nesting(phrase);
        let (mut form, mut at) = (Vec::new(), 0);
        while at < phrase.len() {
            let opener = form.last().filter(|&&it| self.corpus.brackets.encloses(it));
            let closer = opener.and_then(|_| nesting.closer(at - 1)).filter(|&it| it > at);
            let mut call = None;
            if let Some(end) = closer {
                call = self
                    .queries
                    .rehearsed(self, |it| it.inside_of_bracket(id, &form, phrase, at..end))?
                    .map(|callee| (callee, end));
            }
            if call.is_none() && !self[id].is_bag && calls == Calls::Anywhere {
                let ends = Vec::from_iter(nesting.ends(at));
                call = self
                    .queries
                    .rehearsed(self, |it| it.find_call(id, &form, &phrase[at..], &ends, at))?;
            }
            if let Some((callee, end)) = call {
                self.teach(callee, &phrase[at..end])?;
            }
            form.push(call.map_or(phrase[at], |it| Symbol::Call(it.0)));
            at = call.map_or(at + 1, |it| it.1);
        }
        Ok(form)
    }
}
