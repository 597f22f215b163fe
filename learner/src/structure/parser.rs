//! Earley's parser over automata that call each other. No nonterminal derives the empty phrase.

use std::collections::BTreeSet;

use ostend_grammar::{RuleId, TokenId};
use rustc_hash::FxHashSet;

use crate::dfa::Dfa;
use crate::hypothesis::Symbol;
use crate::lexer::lexicon::Readings;

/// One place of a text, or of a sentential form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    /// The parser takes the first reading that it can go on with, as the final parser will.
    Lexeme(Readings),
    Call(RuleId),
}

#[derive(Debug)]
struct Node {
    rule: RuleId,
    accepting: bool,
    tokens: Vec<(TokenId, u32)>,
    calls: Vec<(RuleId, u32)>,
}

/// The states of all nonterminals in one table.
#[derive(Debug, Default)]
pub(super) struct Parser {
    nodes: Vec<Node>,
    entries: Vec<Option<u32>>,
}

#[derive(Clone, Copy)]
struct Item {
    node: u32,
    origin: u32,
    /// The item that this one has advanced from.
    previous: Option<u32>,
    /// The finished item that it has advanced over, if not over the input itself.
    child: Option<u32>,
}

/// What the parser knows after it has read as far as it can.
pub(super) struct Chart<'p> {
    parser: &'p Parser,
    rule: RuleId,
    length: usize,
    items: Vec<Item>,
    /// Where each position's items start.
    sets: Vec<usize>,
    /// What each input was taken as, up to the first error.
    pub taken: Vec<Symbol>,
    /// The nodes and origins of the items at the last position.
    seen: FxHashSet<(u32, u32)>,
}

/// How a nonterminal derives a phrase.
pub(super) struct Derivation {
    pub rule: RuleId,
    /// The word of its automaton.
    pub form: Vec<Symbol>,
    /// For each symbol of the form that stands for more than itself, its own derivation.
    pub children: Vec<Option<Derivation>>,
}

impl Parser {
    pub fn new<'d>(automata: impl Iterator<Item = &'d Dfa<Symbol>>) -> Self {
        let mut parser = Parser::default();
        for (rule, dfa) in automata.enumerate() {
            let base = parser.nodes.len();
            parser.entries.push((!dfa.states.is_empty()).then_some(base as u32));
            for state in &dfa.states {
                let (mut tokens, mut calls) = (Vec::new(), Vec::new());
                for (&symbol, &target) in &state.edges {
                    match symbol {
                        Symbol::Token(id) | Symbol::Echo(id) => {
                            tokens.push((id, (base + target) as u32))
                        }
                        Symbol::Call(id) => calls.push((id, (base + target) as u32)),
                    }
                }
                parser.nodes.push(Node {
                    rule: RuleId(rule),
                    accepting: state.accepting,
                    tokens,
                    calls,
                });
            }
        }
        parser
    }

    fn entry(&self, rule: RuleId) -> Option<u32> {
        *self.entries.get(rule.0)?
    }

    /// A chart that has read nothing yet.
    pub fn start(&self, rule: RuleId) -> Chart<'_> {
        let first = |node| Item { node, origin: 0, previous: None, child: None };
        let mut chart = Chart {
            parser: self,
            rule,
            length: 0,
            items: Vec::from_iter(self.entry(rule).map(first)),
            sets: vec![0],
            taken: Vec::new(),
            seen: FxHashSet::default(),
        };
        chart.close();
        chart
    }

    pub fn parse(
        &self,
        rule: RuleId,
        mut input: impl ExactSizeIterator<Item = Input>,
    ) -> Chart<'_> {
        let (mut chart, length) = (self.start(rule), input.len());
        input.all(|it| chart.read(it));
        Chart { length, ..chart }
    }
}

impl Chart<'_> {
    /// Reads one more input, if the parser can go on with it.
    pub fn read(&mut self, input: Input) -> bool {
        let is_read = match input {
            Input::Lexeme(readings) => readings.iter().any(|id| self.scan(Symbol::Token(id))),
            Input::Call(id) => self.scan(Symbol::Call(id)),
        };
        if is_read {
            self.length += 1;
            self.close();
        }
        is_read
    }

    fn node(&self, item: &Item) -> &Node {
        &self.parser.nodes[item.node as usize]
    }

    fn set(&self, position: usize) -> std::ops::Range<usize> {
        self.sets[position]..self.sets.get(position + 1).copied().unwrap_or(self.items.len())
    }

    /// Starts a new position with the items that can read `symbol`, if there are any.
    fn scan(&mut self, symbol: Symbol) -> bool {
        let set = self.set(self.taken.len());
        for index in set.clone() {
            let item = self.items[index];
            let node = &self.parser.nodes[item.node as usize];
            let target = match symbol {
                Symbol::Token(id) | Symbol::Echo(id) => {
                    node.tokens.iter().find(|it| it.0 == id).map(|it| it.1)
                }
                Symbol::Call(id) => node.calls.iter().find(|it| it.0 == id).map(|it| it.1),
            };
            let advanced =
                target.map(|node| Item { node, previous: Some(index as u32), child: None, ..item });
            self.items.extend(advanced);
        }
        let is_read = self.items.len() > set.end;
        if is_read {
            self.sets.push(set.end);
            self.taken.push(symbol);
        }
        is_read
    }

    /// Predicts and completes at the last position.
    fn close(&mut self) {
        let mut seen = std::mem::take(&mut self.seen);
        let (parser, position) = (self.parser, self.taken.len());
        let mut index = self.sets[position];
        seen.clear();
        let scanned = self.items.split_off(index);
        self.items.extend(scanned.into_iter().filter(|it| seen.insert((it.node, it.origin))));
        while let Some(&item) = self.items.get(index) {
            let node = &parser.nodes[item.node as usize];
            for node in node.calls.iter().filter_map(|call| parser.entry(call.0)) {
                if seen.insert((node, position as u32)) {
                    self.items.push(Item {
                        node,
                        origin: position as u32,
                        previous: None,
                        child: None,
                    });
                }
            }
            if node.accepting && (item.origin as usize) < position {
                for waiting in self.set(item.origin as usize) {
                    let Item { node: caller, origin, .. } = self.items[waiting];
                    let call =
                        parser.nodes[caller as usize].calls.iter().find(|it| it.0 == node.rule);
                    if let Some(&(_, node)) = call.filter(|it| seen.insert((it.1, origin))) {
                        self.items.push(Item {
                            node,
                            origin,
                            previous: Some(waiting as u32),
                            child: Some(index as u32),
                        });
                    }
                }
            }
            index += 1;
        }
        self.seen = seen;
    }

    /// How many inputs were read without an error.
    pub fn reached(&self) -> usize {
        self.taken.len()
    }

    /// Whether all the input was read, so that it starts some phrase.
    pub fn is_viable(&self) -> bool {
        self.reached() == self.length
    }

    fn finished(&self, position: usize) -> Option<usize> {
        let is_whole = |item: &Item| {
            item.origin == 0 && self.node(item).accepting && self.node(item).rule == self.rule
        };
        (position > 0 && position <= self.reached())
            .then(|| self.set(position).find(|&it| is_whole(&self.items[it])))?
    }

    /// Whether the first `length` inputs are a phrase.
    pub fn ends_at(&self, length: usize) -> bool {
        self.finished(length).is_some()
    }

    pub fn accepts(&self) -> bool {
        self.ends_at(self.length)
    }

    /// The nonterminals that may start at a position.
    pub fn expected_at(&self, position: usize) -> BTreeSet<RuleId> {
        let calls = self.items[self.set(position)].iter().flat_map(|it| &self.node(it).calls);
        calls.map(|call| call.0).collect()
    }

    /// The nonterminals that are unfinished at the error, each after its start; innermost last.
    pub fn open(&self) -> BTreeSet<(usize, RuleId)> {
        let place = |item: &Item| (item.origin as usize, self.node(item).rule);
        let mut pending = Vec::from_iter(self.items[self.set(self.reached())].iter().map(place));
        let mut open = BTreeSet::new();
        while let Some((origin, rule)) = pending.pop() {
            if open.insert((origin, rule)) {
                let callers = self.items[self.set(origin)].iter();
                pending.extend(
                    callers
                        .filter(|it| self.node(it).calls.iter().any(|call| call.0 == rule))
                        .map(place),
                );
            }
        }
        open
    }

    /// One derivation of the whole input.
    pub fn derivation(&self) -> Option<Derivation> {
        Some(self.derive(self.finished(self.length)?, self.length))
    }

    fn derive(&self, index: usize, mut end: usize) -> Derivation {
        let mut item = self.items[index];
        let (rule, mut form, mut children) = (self.node(&item).rule, Vec::new(), Vec::new());
        while let Some(previous) = item.previous {
            let child = item
                .child
                .map(|it| (self.derive(it as usize, end), self.items[it as usize].origin));
            form.push(child.as_ref().map_or(self.taken[end - 1], |it| Symbol::Call(it.0.rule)));
            end = child.as_ref().map_or(end - 1, |it| it.1 as usize);
            children.push(child.map(|it| it.0));
            item = self.items[previous as usize];
        }
        form.reverse();
        children.reverse();
        Derivation { rule, form, children }
    }
}

impl Derivation {
    /// What each symbol of the form derives. Calls of nonterminals that are `kept` stay calls.
    pub fn parts(&self, kept: &impl Fn(RuleId) -> bool) -> Vec<Vec<Symbol>> {
        let part = |(&symbol, child): (&Symbol, &Option<Derivation>)| {
            child.as_ref().filter(|it| !kept(it.rule)).map_or(vec![symbol], |it| it.phrase(kept))
        };
        self.form.iter().zip(&self.children).map(part).collect()
    }

    /// All its parts in a row.
    pub fn phrase(&self, kept: &impl Fn(RuleId) -> bool) -> Vec<Symbol> {
        self.parts(kept).concat()
    }
}
