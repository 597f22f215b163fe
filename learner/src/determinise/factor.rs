//! Left-factors: replaces a call that is in conflict by its body, by the subset construction.
//!
//! `"(" a ")" | "(" b ")"` would never end that way if `a` and `b` nest. There the two calls become
//! one of a new nonterminal `a | b`, which is factored in its turn and may call itself.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::RuleId;

use super::automata::{self, ENTRY, callee};
use super::conflicts::Conflict;
use super::inclusion::Inclusions;
use super::stacks::{Edges, Effort, Machine, Stacks, echoes};
use crate::hypothesis::{Hypothesis, Nonterminal, State, Symbol};
use crate::network::StateId;

/// The most states that mending one conflict may add, before equal ones are merged.
const MOST_NEW_STATES: usize = 150;
/// The most calls that may be spelled out within each other.
const DEEPEST: usize = 8;
/// The most nonterminals that are made by uniting others.
const MOST_UNIONS: usize = 40;

/// The nonterminals that were made by uniting others, by those that they unite.
type Unions = BTreeMap<BTreeSet<RuleId>, RuleId>;

/// Factors what so many tokens of lookahead do not settle. Says whether all of that was mended.
pub fn factor(
    grammar: &mut Hypothesis,
    inclusions: &Inclusions,
    lookahead: usize,
    effort: &Effort,
) -> bool {
    let (mut unions, mut hopeless) = (Unions::new(), BTreeSet::new());
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for rule in automata::reachable(grammar) {
            loop {
                let machine = Machine::new(grammar, effort);
                if effort.is_spent() {
                    return false;
                }
                let is_open = |conflict| !hopeless.contains(&(rule, conflict));
                let Some(conflict) = first_unbearable(&machine, rule, lookahead, is_open) else {
                    break;
                };
                let mut factoring =
                    Factoring { machine, inclusions, rule, lookahead, unions: unions.clone() };
                let factored = factoring.mend(conflict);
                let made = factoring.unions;
                match factored.filter(|it| *it != grammar.nonterminals[rule.0]) {
                    Some(factored) => {
                        grammar.nonterminals[rule.0] = factored;
                        let new = made.iter().filter(|it| !unions.contains_key(it.0));
                        let new =
                            BTreeMap::from_iter(new.map(|(members, id)| (id, union(members))));
                        grammar.nonterminals.extend(new.into_values());
                        (unions, changed) = (made, true);
                    }
                    None => _ = hopeless.insert((rule, conflict)),
                }
            }
        }
    }
    let machine = Machine::new(grammar, effort);
    let is_mended =
        |&rule: &RuleId| first_unbearable(&machine, rule, lookahead, |_| true).is_none();
    hopeless.is_empty() || automata::reachable(grammar).iter().all(is_mended)
}

fn first_unbearable(
    machine: &Machine,
    rule: RuleId,
    lookahead: usize,
    is_open: impl Fn(Conflict) -> bool,
) -> Option<Conflict> {
    (0..machine.grammar.nonterminals[rule.0].states.len()).find_map(|id| {
        let edges = machine.edges([&vec![(rule, StateId(id))]]);
        let mut conflicts = machine.conflicts(&edges).into_iter();
        conflicts.find(|&it| is_open(it) && !machine.is_bearable(&edges, it, lookahead))
    })
}

fn union(members: &BTreeSet<RuleId>) -> Nonterminal {
    let edges = members.iter().map(|&member| (Symbol::Call(member), StateId(1))).collect();
    let end = State { accepting: true, ..State::default() };
    Nonterminal { states: vec![State { accepting: false, edges }, end] }
}

/// The rewriting of one nonterminal.
struct Factoring<'f> {
    machine: Machine<'f>,
    inclusions: &'f Inclusions,
    rule: RuleId,
    lookahead: usize,
    unions: Unions,
}

impl Factoring<'_> {
    /// The nonterminal without one conflict, and without those that this brings to light.
    fn mend(&mut self, conflict: Conflict) -> Option<Nonterminal> {
        let limit = self.machine.grammar.nonterminals[self.rule.0].states.len() + MOST_NEW_STATES;
        automata::explore(Stacks::from([vec![(self.rule, ENTRY)]]), limit, |stacks| {
            let mut edges = self.machine.edges(stacks);
            let is_old = stacks.len() == 1 && stacks.iter().all(|it| it.len() == 1);
            let (mut wanted, is_entry) =
                (is_old.then_some(conflict), is_old && stacks.contains(&vec![(self.rule, ENTRY)]));
            let mut united = Edges::new();
            while let Some(found) = self.next_conflict(&edges, wanted.take()) {
                if self.machine.effort.is_spent() || stacks.iter().any(|it| it.len() > DEEPEST) {
                    return None;
                }
                self.resolve(&mut edges, &mut united, found, is_entry)?;
            }
            united
                .into_iter()
                .for_each(|(on, targets)| edges.entry(on).or_default().extend(targets));
            Some((stacks.iter().any(|it| self.machine.ends(it)), edges))
        })
    }

    /// A conflict that must be mended; if one is `wanted`, only that.
    fn next_conflict(&self, edges: &Edges, wanted: Option<Conflict>) -> Option<Conflict> {
        let mut conflicts = self.machine.conflicts(edges).into_iter();
        conflicts.find(|&it| {
            wanted.is_none_or(|wanted| wanted == it)
                && !self.machine.is_bearable(edges, it, self.lookahead)
        })
    }

    /// Spells out one call of a conflict, or unites two. A call of a union that is not in the
    /// grammar yet goes to `united`.
    fn resolve(
        &mut self,
        edges: &mut Edges,
        united: &mut Edges,
        conflict: Conflict,
        is_entry: bool,
    ) -> Option<()> {
        let symbols = match conflict {
            Conflict::Start(a, b) => [a, b],
            Conflict::Tail(callee) => [Symbol::Call(callee); 2],
        };
        if let Some(union) = self.unite(edges, symbols, is_entry) {
            let targets = edges.remove(&symbols[0])?;
            edges.remove(&symbols[1]);
            let exists = union.0 < self.machine.grammar.nonterminals.len();
            if exists { edges } else { united }
                .entry(Symbol::Call(union))
                .or_default()
                .extend(targets);
            return Some(());
        }
        let callees = symbols.into_iter().filter_map(callee).filter(|&it| self.may_spell_out(it));
        let callee = callees.max_by_key(|it| self.machine.rank[it.0])?;
        let targets = edges.remove(&Symbol::Call(callee))?;
        self.machine.enter(edges, callee, &targets);
        Some(())
    }

    /// A callee must not put a token between an echo and the token that it repeats.
    fn may_spell_out(&self, callee: RuleId) -> bool {
        let nonterminals = &self.machine.grammar.nonterminals;
        let reads =
            |token| automata::symbols(&nonterminals[callee.0]).any(|it| it == Symbol::Token(token));
        !self.machine.opaque.contains(&callee) && !echoes(&nonterminals[self.rule.0]).any(reads)
    }

    /// The nonterminal for either of two calls that nest and lead to the same. At an entry they
    /// are spelled out instead, so that no union starts with itself.
    fn unite(&mut self, edges: &Edges, symbols: [Symbol; 2], is_entry: bool) -> Option<RuleId> {
        let (machine, callees) = (&self.machine, [callee(symbols[0])?, callee(symbols[1])?]);
        let [a, b] = symbols.map(|it| &edges[&it]);
        let nests = callees.iter().all(|it| machine.nests[it.0] && !machine.opaque.contains(it));
        let covers = |wide, narrow| self.inclusions.covers(machine, wide, narrow);
        if is_entry || callees[0] == callees[1] || !nests || !covers(a, b) || !covers(b, a) {
            return None;
        }
        let members_of = |rule: RuleId| {
            self.unions.iter().find(|it| *it.1 == rule).map_or([rule].into(), |it| it.0.clone())
        };
        let members: BTreeSet<RuleId> = callees.into_iter().flat_map(members_of).collect();
        let count = machine.grammar.nonterminals.len();
        let fresh = RuleId(self.unions.values().map(|it| it.0 + 1).fold(count, usize::max));
        let union = self.unions.get(&members).copied();
        let union = union.or((self.unions.len() < MOST_UNIONS).then_some(fresh))?;
        Some(*self.unions.entry(members).or_insert(union))
    }
}
