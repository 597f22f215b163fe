//! Finds the conflicts that tree-sitter would, in Knuth's canonical LR(1) automaton.
//!
//! One between operations is settled by their precedences. One at the end of a greedy repeat, as at
//! a dangling else, needs `prec.right`. Any other would take `conflicts`, and is refused.

use std::collections::{BTreeMap, BTreeSet};

use super::rules::{Dsl, Rules};
use crate::automaton::{Budget, explore};
use crate::export::{ExportError, Result};
use crate::{Grammar, RuleId, TokenId, TokenSet};

/// Each choice within a sequence multiplies its productions.
const MOST_PRODUCTIONS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Symbol {
    Token(TokenId),
    /// A position in [`Flat::bodies`].
    Nonterminal(usize),
}

#[derive(Clone, Default)]
struct Production {
    head: usize,
    symbols: Vec<Symbol>,
    /// Tokens that do not come next after so many symbols.
    declined: Vec<(usize, TokenSet)>,
    is_operation: bool,
}

/// The rules as plain productions. Each repeat is a nonterminal too, and equal ones are the same.
struct Flat<'d> {
    rules: &'d Rules,
    /// For each nonterminal its body, and the rule that a message names. The first is the root.
    bodies: Vec<(&'d Dsl, RuleId)>,
    numbers: BTreeMap<&'d Dsl, usize>,
    productions: Vec<Production>,
    /// For each nonterminal, the positions of its productions and the tokens that it starts with.
    ways: Vec<Vec<usize>>,
    first: Vec<TokenSet>,
}

/// For each production and place in it, the tokens that can follow the production.
type Items = BTreeMap<(usize, usize), TokenSet>;

/// The bodies of the rules and repeats that need `prec.right`.
pub(super) fn greedy_bodies<'d>(grammar: &Grammar, rules: &'d Rules) -> Result<BTreeSet<&'d Dsl>> {
    let flat = Flat::new(rules)?;
    let refusal = |what: &str, production: &Production| {
        let name = &grammar.rules[flat.bodies[production.head].1.0].name;
        ExportError::Unsupported(format!("{what} in `{name}`"))
    };
    for production in &flat.productions {
        let is_taken = |(at, declined): &(usize, TokenSet)| {
            production.symbols.get(*at).is_some_and(|&next| flat.first(next).intersects(declined))
        };
        if production.declined.iter().any(is_taken) {
            return Err(refusal("a greedy repeat that wins over the next part", production));
        }
    }
    let end = TokenSet::from_iter([TokenId(grammar.tokens.len())]);
    let start = Items::from_iter(flat.ways[0].iter().map(|&way| ((way, 0), end.clone())));
    let (mut greedy, mut budget) = (BTreeSet::new(), Budget::new());
    explore(start, |kernel, id_of| -> Result<()> {
        let mut targets = BTreeMap::<Symbol, Items>::new();
        for ((way, at), follow) in flat.closure(kernel) {
            budget.spend(Budget::MOVE)?;
            if let Some(&next) = flat.productions[way].symbols.get(at) {
                targets.entry(next).or_default().insert((way, at + 1), follow);
            }
        }
        let items = kernel.iter().map(|(&(way, at), follow)| (&flat.productions[way], at, follow));
        let (ended, open): (Vec<_>, Vec<_>) = items.partition(|it| it.1 == it.0.symbols.len());
        let mut reduced = TokenSet::new();
        for (own, length, follow) in ended {
            for token in follow.iter() {
                let shifts =
                    |it: &&(&Production, usize, _)| flat.first(it.0.symbols[it.1]).contains(token);
                let is_declined =
                    own.declined.iter().any(|it| it.0 == length && it.1.contains(token));
                let is_settled = match targets.contains_key(&Symbol::Token(token)) {
                    false => true,
                    true if own.is_operation => {
                        open.iter().filter(shifts).all(|it| it.0.head == own.head)
                    }
                    true => {
                        greedy.insert(flat.bodies[own.head].0);
                        is_declined
                    }
                };
                if !is_settled || !reduced.insert(token) {
                    return Err(refusal("a decision that LR(1) does not settle", own));
                }
            }
        }
        targets.into_values().for_each(|target| _ = id_of(target));
        Ok(())
    })?;
    Ok(greedy)
}

impl<'d> Flat<'d> {
    fn new(rules: &'d Rules) -> Result<Self> {
        let (numbers, productions, ways, first) = Default::default();
        let bodies = vec![(&rules.root, RuleId(0))];
        let mut flat = Flat { rules, bodies, numbers, productions, ways, first };
        while let Some(&(body, rule)) = flat.bodies.get(flat.ways.len()) {
            let head = flat.ways.len();
            let mut starts = vec![Production { head, ..Production::default() }];
            if flat.numbers.iter().any(|(key, &it)| it == head && matches!(key, Dsl::Repeat1(_))) {
                starts.push(Production {
                    symbols: vec![Symbol::Nonterminal(head)],
                    ..starts[0].clone()
                });
            }
            let (known, own) = (flat.productions.len(), flat.extend(starts, body, rule)?);
            flat.productions.extend(own);
            flat.ways.push(Vec::from_iter(known..flat.productions.len()));
        }
        flat.first = vec![TokenSet::new(); flat.ways.len()];
        let mut is_stale = true;
        while std::mem::take(&mut is_stale) {
            for production in flat.productions.iter().rev() {
                let first = production.symbols.first().map(|&symbol| flat.first(symbol));
                is_stale |= flat.first[production.head].union_with(&first.unwrap_or_default());
            }
        }
        Ok(flat)
    }

    /// Each of `starts`, followed by each way through a part of `rule`.
    fn extend(
        &mut self,
        mut starts: Vec<Production>,
        part: &'d Dsl,
        rule: RuleId,
    ) -> Result<Vec<Production>> {
        let symbol = match part {
            &Dsl::Token(token) => Symbol::Token(token),
            Dsl::Rule(callee) => self.nonterminal(part, &self.rules.bodies[callee], *callee),
            Dsl::Repeat1(body) => self.nonterminal(part, body, rule),
            Dsl::Seq(parts) => {
                return parts
                    .iter()
                    .try_fold(starts, |starts, part| self.extend(starts, part, rule));
            }
            Dsl::Choice(ways) => {
                let mut all = Vec::new();
                for way in ways {
                    all.extend(self.extend(starts.clone(), way, rule)?);
                    if self.productions.len() + all.len() > MOST_PRODUCTIONS {
                        return Err(ExportError::TooLarge);
                    }
                }
                return Ok(all);
            }
            Dsl::Field(_, body) => return self.extend(starts, body, rule),
            Dsl::Operation(.., body) => {
                starts.iter_mut().for_each(|it| it.is_operation = true);
                return self.extend(starts, body, rule);
            }
            Dsl::Declined(tokens) => {
                starts
                    .iter_mut()
                    .for_each(|it| it.declined.push((it.symbols.len(), tokens.clone())));
                return Ok(starts);
            }
        };
        starts.iter_mut().for_each(|it| it.symbols.push(symbol));
        Ok(starts)
    }

    fn nonterminal(&mut self, key: &'d Dsl, body: &'d Dsl, rule: RuleId) -> Symbol {
        Symbol::Nonterminal(*self.numbers.entry(key).or_insert_with(|| {
            self.bodies.push((body, rule));
            self.bodies.len() - 1
        }))
    }

    fn first(&self, symbol: Symbol) -> TokenSet {
        match symbol {
            Symbol::Token(token) => TokenSet::from_iter([token]),
            Symbol::Nonterminal(number) => self.first[number].clone(),
        }
    }

    /// The items, and the starts of all that they wait for. No symbol is nullable.
    fn closure(&self, kernel: &Items) -> Items {
        let (mut items, mut stale) = (kernel.clone(), BTreeSet::from_iter(kernel.keys().copied()));
        while let Some((way, at)) = stale.pop_first() {
            let [Symbol::Nonterminal(callee), rest @ ..] = &self.productions[way].symbols[at..]
            else {
                continue;
            };
            let follow =
                rest.first().map_or_else(|| items[&(way, at)].clone(), |&it| self.first(it));
            for &start in &self.ways[*callee] {
                stale.extend(
                    items.entry((start, 0)).or_default().union_with(&follow).then_some((start, 0)),
                );
            }
        }
        items
    }
}
