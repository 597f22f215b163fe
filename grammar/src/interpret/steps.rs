//! Turns rules into the steps that the runtime's machine follows.

use std::collections::HashMap;

use ostend_runtime::machine::Step;

use super::{Kind, Label};
use crate::{Checked, Count, NodeId, NodeKind, RuleId};

/// A grammar's rules as the machine runs them. Generated parsers hold the same table.
#[derive(Clone, Debug)]
pub struct Steps<'g> {
    /// The steps of each rule.
    pub rules: Vec<Vec<Step<Kind>>>,
    /// The grammar's labels, in order of appearance.
    pub labels: Vec<&'g str>,
}

impl<'g> Steps<'g> {
    /// The steps of a grammar.
    pub fn new(checked: &'g Checked) -> Self {
        let mut labels = Vec::new();
        let mut lowering =
            Lowering { checked, labels: HashMap::new(), echoed: HashMap::new(), steps: Vec::new() };
        for node in checked.nodes() {
            if let NodeKind::Labelled { label: name, slot, .. } = &node.kind {
                let label = *lowering.labels.entry(name).or_insert_with(|| {
                    labels.push(name.as_str());
                    Label::new(labels.len() - 1)
                });
                lowering.echoed.extend(slot.map(|slot| ((node.rule, slot), label)));
            }
        }
        let rules = (0..checked.grammar().rules.len()).map(|rule| lowering.rule(RuleId(rule)));
        Steps { rules: rules.collect(), labels }
    }
}

struct Lowering<'g> {
    checked: &'g Checked,
    labels: HashMap<&'g str, Label>,
    /// The label of each slot.
    echoed: HashMap<(RuleId, usize), Label>,
    /// The current rule's steps, last first, so that each knows where to go on.
    steps: Vec<Step<Kind>>,
}

impl Lowering<'_> {
    fn rule(&mut self, rule: RuleId) -> Vec<Step<Kind>> {
        let end = self.push(Step::Return);
        // Whatever is lowered pushes its first step last, so the rule's entry becomes step 0.
        let last = self.node(self.checked.body(rule), None, end);
        self.steps.drain(..).rev().map(|step| step.map(|next| last - next)).collect()
    }

    fn push(&mut self, step: Step<Kind>) -> u32 {
        self.steps.push(step);
        self.steps.len() as u32 - 1
    }

    /// The first of the steps that match a node and then go on at `next`.
    fn node(&mut self, id: NodeId, label: Option<Label>, next: u32) -> u32 {
        let node = self.checked.node(id);
        match &node.kind {
            &NodeKind::Token(token) => self.symbol(Step::Take(token.into(), next), label),
            &NodeKind::Rule(rule) => self.symbol(Step::Call(rule.into(), next), label),
            &NodeKind::Echo { token, slot } => {
                let take = self.symbol(Step::Take(token.into(), next), label);
                self.push(Step::Echo(self.echoed[&(node.rule, slot)], take))
            }
            NodeKind::Labelled { label, body, slot } => {
                let label = self.labels[label.as_str()];
                let body = self.node(*body, Some(label), next);
                if slot.is_some() { self.push(Step::Keep(label, body)) } else { body }
            }
            NodeKind::Sequence(parts) => {
                parts.iter().rev().fold(next, |next, &part| self.node(part, label, next))
            }
            NodeKind::Choice(alternatives) => {
                let mut alternatives = alternatives.clone();
                alternatives.sort_by_key(|&it| self.checked.node(it).nullable);
                self.choice(&alternatives, label, next)
            }
            &NodeKind::Repeat { body, count: Count::Optional, .. } => {
                let body = self.node(body, label, next);
                self.push(Step::Either(body, next))
            }
            &NodeKind::Repeat { body, count, .. } => {
                let again = self.push(Step::Return);
                let body = self.node(body, label, again);
                self.steps[again as usize] = Step::Either(body, next);
                if count == Count::Any { self.push(Step::Either(body, next)) } else { body }
            }
        }
    }

    fn symbol(&mut self, step: Step<Kind>, label: Option<Label>) -> u32 {
        let step = self.push(step);
        label.map_or(step, |label| self.push(Step::Mark(label, step)))
    }

    /// Halves the alternatives, so that a wide choice takes few steps. The last is the default.
    fn choice(&mut self, alternatives: &[NodeId], label: Option<Label>, next: u32) -> u32 {
        match alternatives {
            [] => next,
            &[only] => self.node(only, label, next),
            _ => {
                let (first, second) = alternatives.split_at(alternatives.len() / 2);
                let second = self.choice(second, label, next);
                let first = self.choice(first, label, next);
                self.push(Step::Either(first, second))
            }
        }
    }
}
