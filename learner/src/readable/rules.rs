//! A grammar while it is being rewritten: bodies without names.

use ostend_grammar::RuleId;

use super::graph;
use super::term::{Factoring, Term};

/// The first body is that of the start rule. It alone may match nothing, if nothing uses it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    pub bodies: Vec<Term>,
}

impl Rules {
    /// How deeply a body may nest before a part of it has to be a rule.
    pub const DEEPEST: usize = 24;

    pub fn add(&mut self, body: Term) -> RuleId {
        self.bodies.push(body);
        RuleId(self.bodies.len() - 1)
    }

    /// For each rule, those that it uses, as often as it does.
    pub fn graph(&self) -> Vec<Vec<usize>> {
        self.bodies.iter().map(|body| body.rules().map(|id| id.0).collect()).collect()
    }

    /// Applies [`Term::rewrite`] to every body.
    pub fn rewrite(&mut self, mut change: impl FnMut(Term) -> Term) {
        for body in &mut self.bodies {
            *body = std::mem::replace(body, Term::EMPTY).rewrite(Factoring::Gentle, &mut change);
        }
    }

    /// Drops the rules that nothing reaches, and puts each of the rest before those first used by it.
    pub fn sort(&mut self) {
        let mut graph = self.graph();
        graph.iter_mut().for_each(|used| used.reverse());
        let mut order = graph::postorder(&graph, [0]);
        order.reverse();
        let mut number = vec![RuleId(0); self.bodies.len()];
        order.iter().enumerate().for_each(|(new, &old)| number[old] = RuleId(new));
        let take = |old: usize| std::mem::replace(&mut self.bodies[old], Term::EMPTY);
        self.bodies = order.into_iter().map(take).collect();
        self.rewrite(
            |term| if let Term::Rule(id) = term { Term::Rule(number[id.0]) } else { term },
        );
    }
}
