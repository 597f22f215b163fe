//! Drops what a state says twice: `NAME | expr` is `expr`, and `"(" (expr | exprs) ")"` needs only
//! `exprs`.
//!
//! Inclusion of context-free languages is undecidable, so it is proved by simulation: one side
//! must answer each edge of the other with the same symbol, or with a call that is known to be
//! wider.

use std::collections::BTreeSet;

use ostend_grammar::RuleId;
use rustc_hash::FxHashSet;

use super::automata::{self, ENTRY, callee};
use super::stacks::{Edges, Effort, Machine, Stack, Stacks, echoes};
use crate::hypothesis::{Hypothesis, Nonterminal, Symbol};
use crate::network::StateId;

/// The most pairs of places in one proof.
const LARGEST_PROOF: usize = 300;
/// The most calls that a proof enters at once.
const DEEPEST: usize = 6;
/// The most states that are copied while the ways of one edge are compared with the others.
const COPIES: usize = 30;

/// For each nonterminal, others that hold all its phrases. It stays true as languages are kept.
pub struct Inclusions {
    wider: Vec<Vec<RuleId>>,
}

impl Inclusions {
    /// Assumes all that first tokens allow, and refutes until the rest prove each other.
    pub fn new(machine: &Machine) -> Self {
        let mut rules = automata::reachable(machine.grammar);
        rules.retain(|rule| !machine.opaque.contains(rule));
        let mut wider = vec![Vec::new(); machine.grammar.nonterminals.len()];
        for &narrow in &rules {
            let holds = |&wide: &RuleId| {
                let mut first = machine.first_of([&Symbol::Call(wide)]);
                wide != narrow && !first.union_with(&machine.first_of([&Symbol::Call(narrow)]))
            };
            wider[narrow.0] = rules.iter().copied().filter(holds).collect();
        }
        let mut this = Self { wider };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &narrow in &rules {
                let mut wider = this.wider[narrow.0].clone();
                let entry = |rule| Stacks::from([vec![(rule, ENTRY)]]);
                wider.retain(|&wide| this.covers(machine, &entry(wide), &entry(narrow)));
                changed |= wider != this.wider[narrow.0];
                this.wider[narrow.0] = wider;
            }
        }
        this
    }

    /// Whether `wide` is proved to read all that `narrow` reads.
    pub fn covers(&self, machine: &Machine, wide: &Stacks, narrow: &Stacks) -> bool {
        self.prove(machine, narrow.iter().map(|it| (it.clone(), wide.clone())).collect())
    }

    fn prove(&self, machine: &Machine, mut goals: Vec<(Stack, Stacks)>) -> bool {
        let mut assumed = FxHashSet::default();
        while let Some(goal) = goals.pop() {
            if goal.1.contains(&goal.0) || !assumed.insert(goal.clone()) {
                continue;
            }
            let (narrow, wide) = goal;
            let ends = !machine.ends(&narrow) || wide.iter().any(|it| machine.ends(it));
            if !ends || narrow.len() > DEEPEST || assumed.len() > LARGEST_PROOF {
                return false;
            }
            let answers = machine.closed(machine.edges(&wide), &machine.opaque);
            if !self.answer(machine, &answers, machine.edges([&narrow]), &mut goals) {
                return false;
            }
        }
        true
    }

    /// Whether each of the `edges` has an answer. What must hold after them is added to `goals`.
    fn answer(
        &self,
        machine: &Machine,
        answers: &Edges,
        mut edges: Edges,
        goals: &mut Vec<(Stack, Stacks)>,
    ) -> bool {
        while let Some((symbol, targets)) = edges.pop_first() {
            let next = self.after(answers, symbol);
            match callee(symbol).filter(|it| !machine.opaque.contains(it)) {
                _ if machine.effort.is_spent() => return false,
                _ if !next.is_empty() => {
                    goals.extend(targets.into_iter().map(|it| (it, next.clone())))
                }
                Some(callee) => machine.enter(&mut edges, callee, &targets),
                None => return false,
            }
        }
        true
    }

    /// Where `edges` lead on any text of a symbol.
    fn after(&self, edges: &Edges, symbol: Symbol) -> Stacks {
        let wider = callee(symbol).and_then(|it| self.wider.get(it.0)).into_iter().flatten();
        let symbols = wider.map(|&it| Symbol::Call(it)).chain([symbol]);
        symbols.filter_map(|on| edges.get(&on)).flatten().cloned().collect()
    }

    fn covers_edge(&self, machine: &Machine, answers: &Edges, symbol: Symbol, next: Stack) -> bool {
        let (edge, mut goals) = (Edges::from([(symbol, [next].into())]), Vec::new());
        self.answer(machine, answers, edge, &mut goals) && self.prove(machine, goals)
    }

    /// Takes from each edge the ways that other edges of its state have too, where that makes its
    /// nonterminal smaller.
    pub fn drop_covered(&self, grammar: &mut Hypothesis, effort: &Effort) {
        for rule in automata::reachable(grammar) {
            while let Some(smaller) = self.smaller(&Machine::new(grammar, effort), rule) {
                grammar.nonterminals[rule.0] = smaller;
            }
        }
    }

    fn smaller(&self, machine: &Machine, rule: RuleId) -> Option<Nonterminal> {
        let old = &machine.grammar.nonterminals[rule.0];
        let measure = |it: &Nonterminal| {
            let ends = it.states.iter().filter(|state| state.accepting).count();
            (automata::size(it), automata::symbols(it).count() + ends)
        };
        let edges = old.states.iter().flat_map(|state| {
            state.edges.iter().filter(|&(symbol, _)| {
                let others = machine.first_of(state.edges.keys().filter(|&it| it != symbol));
                others.intersects(&machine.first_of([symbol]))
            })
        });
        let symbols = BTreeSet::from_iter(edges.map(|edge| *edge.0));
        let mut versions = symbols.into_iter().filter_map(|it| self.subtracted(machine, rule, it));
        versions.find(|new| measure(new) < measure(old)).or_else(|| self.unlooped(machine, rule))
    }

    /// The nonterminal with `items?` for one `items*`, where two lists in a row are a list too.
    fn unlooped(&self, machine: &Machine, rule: RuleId) -> Option<Nonterminal> {
        let is_list = |&list: &RuleId| {
            let only = |state| Stacks::from([vec![(list, state)]]);
            let mut states = (0..machine.grammar.nonterminals[list.0].states.len()).map(StateId);
            !machine.opaque.contains(&list)
                && states.all(|id| {
                    !machine.state((list, id)).accepting
                        || self.covers(machine, &only(id), &only(ENTRY))
                })
        };
        let mut states = machine.grammar.nonterminals[rule.0].states.clone();
        let (id, list) = states.iter().enumerate().find_map(|(id, state)| {
            let loops = Vec::from_iter(state.edges.iter().filter(|edge| edge.1.0 == id));
            let [(&symbol, _)] = loops[..] else { return None };
            callee(symbol).filter(is_list).map(|_| (id, symbol))
        })?;
        let (mut after, fresh) = (states[id].clone(), StateId(states.len()));
        after.edges.remove(&list);
        states[id].edges.insert(list, fresh);
        states.push(after);
        Some(automata::minimal(&states))
    }

    /// The nonterminal without what the edges on one symbol share with the others of their states.
    pub fn subtracted(&self, machine: &Machine, rule: RuleId, edge: Symbol) -> Option<Nonterminal> {
        let old = &machine.grammar.nonterminals[rule.0];
        if echoes(old).next().is_some() || machine.effort.is_spent() {
            return None;
        }
        let first = machine.first_of([&edge]);
        automata::explore((ENTRY, Stacks::new()), old.states.len() + COPIES, |(id, others)| {
            let state = machine.state((rule, *id));
            let splits = others.is_empty() && state.edges.contains_key(&edge);
            let mut answers = machine.edges(others);
            if splits {
                machine.add_edges(&mut answers, &[], (rule, *id));
                answers.retain(|on, _| *on != edge && machine.first_of([on]).intersects(&first));
            }
            let answers = machine.closed(answers, &machine.opaque);
            let edges = state.edges.iter().filter_map(|(&symbol, &target)| {
                if answers.is_empty() || splits && symbol != edge {
                    return Some((symbol, (target, Stacks::new())));
                }
                let covered = self.covers_edge(machine, &answers, symbol, vec![(rule, target)]);
                (!covered).then(|| (symbol, (target, self.after(&answers, symbol))))
            });
            Some((state.accepting && !others.iter().any(|it| machine.ends(it)), edges.collect()))
        })
    }
}
