//! Turns rules into the steps that the runtime's machine follows.

use std::collections::HashMap;

use ostend_runtime::machine::{Speculable, Step, Test};

use super::{Kind, Label, Operators, describe};
use crate::{Checked, Count, Expr, Grammar, NodeId, NodeKind, Repetition, Restriction, RuleId};

/// A grammar's rules as the machine runs them. Generated parsers hold the same table.
#[derive(Clone, Debug)]
pub struct Steps<'g> {
    /// The steps of each rule.
    pub rules: Vec<Vec<Step<Kind>>>,
    /// Each marked look ahead and its steps, in order of appearance.
    pub marks: Vec<(NodeId, Vec<Step<Kind>>)>,
    /// The ways of rules that repeat their marks.
    pub speculable: Vec<Speculable<Kind>>,
    /// The grammar's labels, in order of appearance.
    pub labels: Vec<&'g str>,
    /// For each restriction, the message for its breach.
    pub breaches: Vec<String>,
    /// The operators of all `operators` rules, and the labels of operations, if there are any.
    pub operators: Option<Operators>,
}

impl<'g> Steps<'g> {
    /// The steps of a grammar.
    pub fn new(checked: &'g Checked) -> Self {
        let (grammar, mut labels) = (checked.grammar(), Vec::new());
        let mut lowering = Lowering {
            checked,
            labels: HashMap::new(),
            echoed: HashMap::new(),
            marks: Vec::new(),
            steps: Vec::new(),
            speculable: Vec::new(),
        };
        for (id, node) in checked.nodes().iter().enumerate() {
            if let NodeKind::Labelled { label: name, slot, .. } = &node.kind {
                let label = *lowering.labels.entry(name).or_insert_with(|| {
                    labels.push(name.as_str());
                    Label::new(labels.len() - 1)
                });
                lowering.echoed.extend(slot.map(|slot| ((node.rule, slot), label)));
            }
            lowering.marks.extend(matches!(node.kind, NodeKind::Ahead(_)).then_some(NodeId(id)));
        }
        let rules = (0..grammar.rules.len()).map(|rule| lowering.rule(RuleId(rule))).collect();
        // A trial that takes over from a speculation would lack what the open rules' echoes have kept.
        let mut speculable = std::mem::take(&mut lowering.speculable);
        speculable.retain(|_| lowering.echoed.is_empty());
        let marks = lowering.marks.clone().into_iter().map(|id| (id, lowering.mark(id))).collect();
        let breaches = grammar.restrictions.iter().map(|it| breach(grammar, it)).collect();
        let operators = Operators::new(grammar, &mut labels);
        Steps { rules, marks, speculable, labels, breaches, operators }
    }
}

fn breach(grammar: &Grammar, Restriction { subject, inside, not_across }: &Restriction) -> String {
    let name = |rule: &RuleId| format!("`{}`", grammar.rules[rule.0].name);
    let names = |rules: &[RuleId]| Vec::from_iter(rules.iter().map(name)).join(" or ");
    let subject = match subject {
        &Expr::Token(token) => describe(grammar, token),
        rule => format!("`{}`", grammar.show_expr(rule)),
    };
    let place = format!("{subject} may stand only within {}", names(inside));
    if not_across.is_empty() {
        place
    } else {
        format!("{place}, with no {} between", names(not_across))
    }
}

/// The restrictions in a set of bits.
fn members(bits: u64) -> impl Iterator<Item = u8> {
    (0..u64::BITS as u8)
        .take_while(move |&bit| bits >> bit != 0)
        .filter(move |bit| bits >> bit & 1 == 1)
}

struct Lowering<'g> {
    checked: &'g Checked,
    labels: HashMap<&'g str, Label>,
    /// The label of each slot.
    echoed: HashMap<(RuleId, usize), Label>,
    marks: Vec<NodeId>,
    /// The current rule's steps, last first, so that each knows where to go on.
    steps: Vec<Step<Kind>>,
    speculable: Vec<Speculable<Kind>>,
}

impl Lowering<'_> {
    fn rule(&mut self, rule: RuleId) -> Vec<Step<Kind>> {
        let (end, scope) = (self.push(Step::Return), self.checked.scope(rule));
        let earlier = self.speculable.len();
        let body = self.node(self.checked.body(rule), None, end);
        let entry = members(scope.allows | scope.forbids).fold(body, |next, restriction| {
            self.push(Step::Scope(restriction, scope.allows >> restriction & 1 == 1, next))
        });
        for way in &mut self.speculable[earlier..] {
            *way = way.map(|position| entry - position);
        }
        self.finish(entry)
    }

    fn mark(&mut self, mark: NodeId) -> Vec<Step<Kind>> {
        let end = self.push(Step::Return);
        let entry = self.node(self.checked.node(mark).kind.children()[0], None, end);
        self.finish(entry)
    }

    /// Whatever is lowered pushes its first step last, so the entry becomes step 0.
    fn finish(&mut self, entry: u32) -> Vec<Step<Kind>> {
        self.steps.drain(..).rev().map(|step| step.map(|next| entry - next)).collect()
    }

    fn push(&mut self, step: Step<Kind>) -> u32 {
        self.steps.push(step);
        self.steps.len() as u32 - 1
    }

    /// The first of the steps that match a node and then go on at `next`.
    fn node(&mut self, id: NodeId, label: Option<Label>, next: u32) -> u32 {
        let node = self.checked.node(id);
        match &node.kind {
            &NodeKind::Token(token) => self.symbol(id, Step::Take(token.into(), next), label),
            &NodeKind::Rule(rule) => self.symbol(id, Step::Call(rule.into(), next), label),
            &NodeKind::Echo { token, slot } => {
                let take = self.symbol(id, Step::Take(token.into(), next), label);
                self.push(Step::Echo(self.echoed[&(node.rule, slot)], take))
            }
            NodeKind::Labelled { label, body, slot } => {
                let label = self.labels[label.as_str()];
                let body = self.node(*body, Some(label), next);
                if slot.is_some() { self.push(Step::Keep(label, body)) } else { body }
            }
            NodeKind::Sequence(parts) => self.sequence(parts, label, next),
            NodeKind::Choice(_) => self.choice(id, label, next),
            &NodeKind::Repeat { body, count: Count::Optional, .. } => {
                let first = self.way(body, None, label, next);
                let decision = self.enter_or_leave(id, body, [first, next]);
                self.push(decision)
            }
            &NodeKind::Repeat { body, count, .. } => {
                let again = self.push(Step::Return);
                let first = self.way(body, None, label, again);
                let decision = self.enter_or_leave(id, body, [first, next]);
                self.steps[again as usize] = decision;
                match (count, decision) {
                    (Count::Any, _) => self.push(decision),
                    (_, Step::Ahead(mark, ..)) => {
                        let fail = self.push(Step::Fail);
                        self.push(Step::Ahead(mark, first, fail))
                    }
                    (_, Step::Look(..)) => self.push(self.steps[first as usize]),
                    _ => first,
                }
            }
            NodeKind::Ahead(_) => next,
        }
    }

    fn sequence(&mut self, parts: &[NodeId], label: Option<Label>, next: u32) -> u32 {
        parts.iter().rfold(next, |next, &part| self.node(part, label, next))
    }

    /// An alternative, with the case that trees record for it, or a repeat's body.
    fn way(&mut self, way: NodeId, case: Option<u32>, label: Option<Label>, next: u32) -> u32 {
        let checked = self.checked;
        let start = |this: &mut Self, parts: &[NodeId], next: u32| {
            let first = this.sequence(parts, label, next);
            case.map_or(first, |case| this.push(Step::Case(case, first)))
        };
        let Some((Repetition { phrase, last, rest }, Test(mark, _))) =
            checked.repetition(way).zip(self.mark_of(way))
        else {
            return start(self, &[way], next);
        };
        let (way_rest, end) = (self.sequence(rest, label, next), self.push(Step::Return));
        let mark_rest = self.sequence(last.as_slice(), None, end);
        let (rule, copy) = (checked.node(way).rule.into(), start(self, phrase, end));
        self.speculable.push(Speculable { mark, rule, phrase: copy, mark_rest, way_rest });
        start(self, phrase, way_rest)
    }

    fn symbol(&mut self, id: NodeId, step: Step<Kind>, label: Option<Label>) -> u32 {
        let step = self.push(step);
        let step = label.map_or(step, |label| self.push(Step::SetLabel(label, step)));
        let restrictions = members(self.checked.restricted(id));
        restrictions.fold(step, |next, restriction| self.push(Step::Require(restriction, next)))
    }

    /// The mark that a way starts with.
    fn mark_of(&self, way: NodeId) -> Option<Test> {
        let number = self.marks.binary_search(&self.checked.mark(way)?).ok()?;
        Some(Test(number as u32, !self.checked.node(way).nullable))
    }

    fn enter_or_leave(&mut self, repeat: NodeId, body: NodeId, ways: [u32; 2]) -> Step<Kind> {
        match (self.mark_of(body), self.checked.lookahead(repeat)) {
            (Some(mark), _) => Step::Ahead(mark, ways[0], ways[1]),
            (None, Some(row)) => self.look(row, &ways),
            (None, None) => Step::Either(ways[0], ways[1]),
        }
    }

    fn look(&mut self, row: u32, ways: &[u32]) -> Step<Kind> {
        let none = self.push(Step::Fail);
        Step::Look(
            row,
            ways.iter().rfold(none, |others, &way| self.push(Step::Either(way, others))),
        )
    }

    fn choice(&mut self, id: NodeId, label: Option<Label>, next: u32) -> u32 {
        let (checked, decision) = (self.checked, self.checked.decision(id));
        let mut lower = |this: &mut Self, way| this.way(way, checked.case(id, way), label, next);
        let marked = decision.marked.iter().filter_map(|&way| Some((self.mark_of(way)?, way)));
        let marked = Vec::from_iter(marked);
        let unmarked = if let Some(row) = decision.row {
            let ways =
                Vec::from_iter(decision.unmarked.iter().flatten().map(|&way| lower(self, way)));
            let look = self.look(row, &ways);
            self.push(look)
        } else {
            let ways = decision.by_token.iter().copied().chain(decision.default.flatten());
            self.halve(&Vec::from_iter(ways), &mut lower)
        };
        marked.iter().rfold(unmarked, |others, &(mark, way)| {
            let first = lower(self, way);
            self.push(Step::Ahead(mark, first, others))
        })
    }

    /// Halves the alternatives, so that a wide choice takes few steps. The last is the default.
    fn halve(&mut self, ways: &[NodeId], lower: &mut impl FnMut(&mut Self, NodeId) -> u32) -> u32 {
        match ways {
            [] => self.push(Step::Fail),
            &[only] => lower(self, only),
            _ => {
                let (first, second) = ways.split_at(ways.len() / 2);
                let second = self.halve(second, lower);
                let first = self.halve(first, lower);
                self.push(Step::Either(first, second))
            }
        }
    }
}
