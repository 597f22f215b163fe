//! Forms of a simple grammar that people prefer to the prime form.

use super::simple::{Nonterminal, NotSimple, Rules, Simple};
use crate::interner::Interner;

impl Simple {
    /// Puts back what the prime form splits off the end of the start. Where every formula ends in
    /// `)`, the primes are a formula without its `)` and the `)`; this joins them again.
    pub fn regrouped(&self) -> Self {
        let mut start = self.start().to_vec();
        let mut rules: Vec<Rules> = self.nonterminals().map(|a| self.rules(a).clone()).collect();
        while let [.., before, last] = start[..] {
            let absorbs = always_before(last, &start, &rules);
            if !absorbs[before.0] {
                break;
            }
            let drop_absorbed = |sequence: &mut Vec<Nonterminal>| {
                let mut absorbed = false;
                sequence.retain(|symbol| !std::mem::replace(&mut absorbed, absorbs[symbol.0]));
            };
            drop_absorbed(&mut start);
            for (head, rules) in rules.iter_mut().enumerate() {
                for body in rules.values_mut() {
                    body.extend(absorbs[head].then_some(last));
                    drop_absorbed(body);
                }
            }
        }
        self.rewritten(&start, &rules)
    }

    /// The *2-standard form*: one start symbol, and at most two nonterminals in a body. It need
    /// not be the smallest such grammar. A grammar of the empty word stays as it is.
    pub fn two_standard_form(&self) -> Result<Self, NotSimple> {
        if self.start().is_empty() {
            return Ok(self.clone());
        }
        let mut sequences = Interner::default();
        let start = Nonterminal(sequences.intern(self.start().to_vec()));
        let mut rules: Vec<Rules> = Vec::new();
        while let Some(sequence) = sequences.get(rules.len()).cloned() {
            let rest = &sequence[1..];
            let mut shorten = |body: &[Nonterminal]| -> Vec<Nonterminal> {
                let whole = [body, rest].concat();
                let cut = if body.is_empty() || rest.is_empty() { 1 } else { body.len() };
                let (upper, lower) = whole.split_at(cut.min(whole.len()));
                let parts = [upper, lower].into_iter().filter(|part| !part.is_empty());
                parts.map(|part| Nonterminal(sequences.intern(part.to_vec()))).collect()
            };
            let own = self.rules(sequence[0]).iter();
            rules.push(own.map(|(&letter, body)| (letter, shorten(body))).collect());
        }
        Self::new(&[start], &rules)
    }
}

/// The largest set of nonterminals, `last` aside, whose every occurrence stands before `last` or
/// ends a body of a member.
fn always_before(last: Nonterminal, start: &[Nonterminal], rules: &[Rules]) -> Vec<bool> {
    let mut members = vec![true; rules.len()];
    members[last.0] = false;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let bodies = rules.iter().enumerate().flat_map(|(head, rules)| {
            rules.values().map(move |body| (Some(head), body.as_slice()))
        });
        for (head, body) in bodies.chain([(None, start)]) {
            for (at, symbol) in body.iter().enumerate() {
                let ends_member = || head.is_some_and(|head| members[head]);
                if !body.get(at + 1).map_or_else(ends_member, |&next| next == last) {
                    changed |= std::mem::take(&mut members[symbol.0]);
                }
            }
        }
    }
    members
}
