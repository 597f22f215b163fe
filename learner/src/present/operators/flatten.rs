//! Rules as automata and back, so that what they match can be studied however it is written.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{Count, RuleId, TokenId, TokenSet};

use crate::determinise::automata;
use crate::hypothesis::{Nonterminal, Symbol};
use crate::network::graph::Numbering;
use crate::present::pool::Pool;
use crate::present::rules::Rules;
use crate::present::structure;
use crate::present::term::Term;
use crate::present::vocabulary::Vocabulary;

/// The most states of an automaton, and of the nondeterministic one that it is made from.
pub const MOST_STATES: usize = 400;
const MOST_NODES: usize = 4_000;
/// The most rules that are written out within each other.
const MOST_OPEN: usize = 48;

/// What a term matches, with some rules written out.
pub struct Flat {
    pub automaton: Nonterminal,
    /// The rules that were written out.
    pub opened: BTreeSet<RuleId>,
    /// The symbols that stand somewhere beside another way on. A greedy parser takes just one way
    /// there, and the automaton all of them.
    forks: BTreeSet<[Symbol; 2]>,
}

impl Flat {
    /// `opens` says which rules to write out, given whether the call is within brackets. A rule
    /// that calls itself is written out again only where that makes a loop.
    pub fn new(
        term: &Term,
        rules: &Rules,
        vocabulary: &Vocabulary,
        opens: &dyn Fn(RuleId, bool) -> bool,
    ) -> Option<Self> {
        let nodes = vec![Vec::new()];
        let (entries, open) = (BTreeMap::new(), Vec::new());
        let mut nfa = Nfa { rules, vocabulary, opens, nodes, entries, open };
        let entry = nfa.term(term, END, 0)?;
        let mut forks = BTreeSet::new();
        let automaton = automata::explore(nfa.closure([entry]), MOST_STATES, |nodes| {
            let edges = nodes.iter().flat_map(|&node| &nfa.nodes[node]);
            let mut targets: BTreeMap<Symbol, BTreeSet<usize>> = BTreeMap::new();
            for (on, next) in edges.filter_map(|&(on, next)| Some((on?, next))) {
                targets.entry(on).or_default().insert(next);
            }
            for (&on, nexts) in &targets {
                forks.extend((nexts.len() > 1).then_some([on, on]));
                if matches!(on, Symbol::Call(_)) {
                    forks.extend(targets.range(..on).map(|it| [*it.0, on]));
                }
            }
            let edges = targets.into_iter().map(|(on, next)| (on, nfa.closure(next)));
            Some((nodes.contains(&END), edges.collect()))
        })?;
        Some(Self { automaton, opened: nfa.entries.keys().map(|it| it.0).collect(), forks })
    }

    /// Whether two ways can start with one of these tokens.
    pub fn forks_on(&self, tokens: &TokenSet, first: impl Fn(Symbol) -> TokenSet) -> bool {
        self.forks.iter().any(|pair| {
            let [one, other] = pair.map(&first);
            one.iter().any(|token| tokens.contains(token) && other.contains(token))
        })
    }
}

/// The node that accepts.
const END: usize = 0;

/// Thompson's construction, from the end backwards.
struct Nfa<'a> {
    rules: &'a Rules,
    vocabulary: &'a Vocabulary,
    opens: &'a dyn Fn(RuleId, bool) -> bool,
    /// The edges of each node. Some read nothing.
    nodes: Vec<Vec<(Option<Symbol>, usize)>>,
    /// The first node of each rule that is written out, by the node that follows it.
    entries: BTreeMap<(RuleId, usize), usize>,
    open: Vec<RuleId>,
}

impl Nfa<'_> {
    fn node(&mut self, edges: Vec<(Option<Symbol>, usize)>) -> Option<usize> {
        self.nodes.push(edges);
        (self.nodes.len() <= MOST_NODES).then(|| self.nodes.len() - 1)
    }

    /// The node from which `term` leads to `next`, within so many brackets.
    fn term(&mut self, term: &Term, next: usize, mut brackets: isize) -> Option<usize> {
        match term {
            &Term::Token(token) => self.node(vec![(Some(Symbol::Token(token)), next)]),
            &Term::Rule(rule) => self.call(rule, next, brackets),
            Term::Sequence(parts) => parts.iter().try_rfold(next, |next, part| {
                let node = self.term(part, next, brackets);
                brackets -= self.vocabulary.nesting(part);
                node
            }),
            Term::Choice(list) => {
                let ways = list.iter().map(|it| Some((None, self.term(it, next, brackets)?)));
                let ways = ways.collect::<Option<_>>()?;
                self.node(ways)
            }
            Term::Repeat(body, count) => {
                let fork = self.node(vec![(None, next)])?;
                let after = if *count == Count::Optional { next } else { fork };
                let first = self.term(body, after, brackets)?;
                self.nodes[fork].push((None, first));
                Some(if *count == Count::AtLeastOne { first } else { fork })
            }
        }
    }

    fn call(&mut self, rule: RuleId, next: usize, brackets: isize) -> Option<usize> {
        if let Some(&entry) = self.entries.get(&(rule, next)) {
            return Some(entry);
        }
        if !(self.opens)(rule, brackets > 0) || self.open.contains(&rule) {
            return self.node(vec![(Some(Symbol::Call(rule)), next)]);
        }
        let entry = self.node(Vec::new()).filter(|_| self.open.len() < MOST_OPEN)?;
        self.entries.insert((rule, next), entry);
        self.open.push(rule);
        let first = self.term(&self.rules.bodies[rule.0], next, brackets)?;
        self.open.pop();
        self.nodes[entry].push((None, first));
        Some(entry)
    }

    /// The nodes that these reach without reading, as far as they read or accept, in order.
    fn closure(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let (mut is_seen, mut pending) = (vec![false; self.nodes.len()], Vec::from_iter(nodes));
        let mut closure = Vec::new();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_seen[node], true) {
                let edges = &self.nodes[node];
                pending.extend(edges.iter().filter(|it| it.0.is_none()).map(|it| it.1));
                closure
                    .extend((node == END || edges.iter().any(|it| it.0.is_some())).then_some(node));
            }
        }
        closure.sort_unstable();
        closure
    }
}

/// The term that reads a symbol.
pub fn leaf(symbol: Symbol) -> Term {
    match symbol {
        Symbol::Token(token) | Symbol::Echo(token) => Term::Token(token),
        Symbol::Call(rule) => Term::Rule(rule),
    }
}

/// Makes an automaton the body of `rule`, and adds the rules that this needs.
pub fn write(automaton: &Nonterminal, rule: RuleId, rules: &mut Rules) {
    let mut leaves = Numbering::new();
    let pool = Pool::of_nonterminal(automaton, |on| TokenId(leaves.number(leaf(on))));
    rules.graft(rule, structure::rules(&pool), &leaves);
}
