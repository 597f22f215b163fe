//! Drops the edges on which a keyword is only a name. `"let" (NAME | "let")` becomes `"let" NAME`,
//! for a contextual keyword is read as a name wherever the parser does not expect it.

use std::collections::BTreeSet;

use ostend_grammar::TokenId;

use super::automata::{self, ENTRY, callee};
use super::stacks::{Frame, Machine};
use crate::hypothesis::{Hypothesis, State, Symbol};
use crate::network::{StateId, graph};

/// The states of a determinised hypothesis, and which of them read at the same place of an input.
pub struct Places {
    /// In order.
    frames: Vec<Frame>,
    /// For each state, those that get to it without a token, by a call or a return.
    sources: Vec<Vec<usize>>,
    /// Some decision looks ahead, where the tokens of several ways compete.
    looks_ahead: bool,
}

impl Places {
    /// `looks_ahead` says whether some decision needs more than one token.
    pub(super) fn new(machine: &Machine, looks_ahead: bool) -> Self {
        let mut frames = Vec::from_iter(automata::frames(machine.grammar));
        frames.sort_unstable();
        let onward = |&frame: &Frame| {
            let state = machine.state(frame);
            let calls = state.edges.keys().filter_map(|&on| callee(on)).map(|it| (it, ENTRY));
            let returns = machine.returns[frame.0.0].iter().filter(|_| state.accepting);
            calls.chain(returns.copied()).filter_map(|it| frames.binary_search(&it).ok()).collect()
        };
        let sources = graph::reversed(&Vec::from_iter(frames.iter().map(onward)));
        Self { frames, sources, looks_ahead }
    }

    /// Drops the edges on `keyword` that lead where those on `name` do, if a contextual keyword
    /// then gives the same language. So far it is `reserved`, or else contextual already.
    pub fn soften(
        &self,
        grammar: &mut Hypothesis,
        keyword: TokenId,
        name: TokenId,
        reserved: bool,
    ) -> bool {
        let (mut kept, mut dropped) = (Vec::new(), Vec::new());
        for at in 0..self.frames.len() {
            let edges = &self.state(grammar, at).edges;
            match [keyword, name].map(|it| edges.get(&Symbol::Token(it))) {
                _ if [keyword, name].iter().any(|&it| edges.contains_key(&Symbol::Echo(it))) => {
                    return false;
                }
                [None, Some(_)] if reserved => return false,
                [None, _] => {}
                [ours, theirs] if ours == theirs => dropped.push(at),
                _ => kept.push(at),
            }
        }
        let [keeping, dropping] = [&kept, &dropped]
            .map(|it| BTreeSet::from_iter(graph::postorder(&self.sources, it.iter().copied())));
        let before = |places| self.tokens_before(grammar, places);
        if dropped.is_empty()
            || !keeping.is_disjoint(&dropping)
            || self.looks_ahead && !before(&keeping).is_disjoint(&before(&dropping))
        {
            return false;
        }
        for (rule, id) in dropped.into_iter().map(|at| self.frames[at]) {
            grammar.nonterminals[rule.0].states[id.0].edges.remove(&Symbol::Token(keyword));
        }
        true
    }

    fn state<'h>(&self, grammar: &'h Hypothesis, at: usize) -> &'h State {
        let (rule, id) = self.frames[at];
        &grammar.nonterminals[rule.0].states[id.0]
    }

    /// The tokens that lead to one of these states.
    fn tokens_before(&self, grammar: &Hypothesis, places: &BTreeSet<usize>) -> BTreeSet<TokenId> {
        let places = BTreeSet::from_iter(places.iter().map(|&at| self.frames[at]));
        let leading = |(at, &(rule, _)): (usize, &Frame)| {
            let is_wanted = |edge: &(&Symbol, &StateId)| places.contains(&(rule, *edge.1));
            let edges = self.state(grammar, at).edges.iter().filter(is_wanted);
            Vec::from_iter(edges.filter_map(|edge| automata::token(*edge.0)))
        };
        self.frames.iter().enumerate().flat_map(leading).collect()
    }
}
