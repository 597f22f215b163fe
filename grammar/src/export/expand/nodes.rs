//! The terms for each kind of node, by the context in which its phrases end.

use std::collections::{BTreeMap, BTreeSet};

use super::predicates::{both, holds};
use super::{ContextId, Ends, Expansion};
use crate::export::Result;
use crate::export::paths::{Graph, Point};
use crate::export::term::Term;
use crate::export::tokens::{Tokens, Usage};
use crate::{Count, NodeId, NodeKind, TokenSet};

impl<T: Tokens> Expansion<'_, T> {
    /// The phrases of a node from `context`, where exactly the tokens `after` can follow it.
    pub(super) fn node(
        &mut self,
        id: NodeId,
        context: ContextId,
        after: &TokenSet,
    ) -> Result<Ends> {
        let context = self.narrow(context, self.next_tokens(id, after))?;
        if let Some(known) = self.ends.get(&(id, context)) {
            return Ok(known.clone());
        }
        let node = self.checked.node(id);
        let ends = match node.kind {
            _ if !self.permits(id) => Ends::new(),
            NodeKind::Token(token) => self.read(Usage::Plain(token), context, after)?,
            NodeKind::Echo { token, .. } => self.read(Usage::Echo(token), context, after)?,
            NodeKind::Labelled { body, slot, .. } => match self.checked.node(body).kind {
                NodeKind::Token(token) if slot.is_some() && self.permits(body) => {
                    self.read(Usage::Keep(token), context, after)?
                }
                _ => self.node(body, context, after)?,
            },
            NodeKind::Rule(rule) => self.call(rule, context, after),
            NodeKind::Ahead(_) => self.sequence(&[], context, after)?,
            NodeKind::Sequence(ref parts) => self.sequence(parts, context, after)?,
            NodeKind::Choice(_) | NodeKind::Repeat { count: Count::Optional, .. }
                if self.checked.looks_ahead(id) =>
            {
                self.guarded(id, context, after)?
            }
            NodeKind::Choice(_) => self.choice(id, context, after)?,
            NodeKind::Repeat { body, count: Count::Optional, greedy } => {
                let mut ends = self.node(body, context, after)?;
                let end = self.leave(body, greedy, context, after)?;
                let is_unsure =
                    greedy || self.looping.contains(&id) || ends.keys().any(|&other| other != end);
                let skip = self.skip(&node.first, is_unsure, context)?;
                add(&mut ends, end, skip);
                ends
            }
            NodeKind::Repeat { body, count, greedy } => {
                self.repeat(id, body, count, greedy, context, after)?
            }
        };
        self.spend(20 + ends.values().flat_map(Term::walk).count())?;
        self.ends.insert((id, context), ends.clone());
        Ok(ends)
    }

    /// Whether the node breaches no restriction here.
    fn permits(&self, id: NodeId) -> bool {
        self.allowed.is_none_or(|allowed| self.checked.restricted(id) & !allowed == 0)
    }

    /// A decision that looks ahead and is taken once.
    fn guarded(&mut self, id: NodeId, context: ContextId, after: &TokenSet) -> Result<Ends> {
        let mut all: BTreeMap<ContextId, Vec<Term>> = BTreeMap::new();
        let guards = self.guards(id, context, after)?;
        let mut ways = Vec::from_iter(guards.into_iter().filter(|it| !it.1.is_nothing()));
        // A way that cannot fail has to be the last.
        ways.sort_by_key(|(way, _)| way.is_none_or(|way| self.checked.node(way).nullable));
        for (way, guard) in ways {
            let ends = match way {
                Some(way) => self.node(way, context, after)?,
                None => Ends::from([(self.narrow(context, after.clone())?, Term::EMPTY)]),
            };
            for (end, term) in ends {
                all.entry(end).or_default().push(Term::sequence([guard.clone(), term]));
            }
        }
        Ok(all.into_iter().map(|(end, terms)| (end, Term::choice(terms))).collect())
    }

    fn sequence(&mut self, parts: &[NodeId], context: ContextId, after: &TokenSet) -> Result<Ends> {
        let mut afters = vec![after.clone()];
        for &part in parts.iter().skip(1).rev() {
            afters.push(self.next_tokens(part, &afters[afters.len() - 1]));
        }
        let mut ends = Ends::from([(context, Term::EMPTY)]);
        for (&part, after) in parts.iter().zip(afters.iter().rev()) {
            for (middle, mut head) in std::mem::take(&mut ends) {
                let tails = self.node(part, middle, after)?;
                if tails.len() > 1 {
                    head = self.out.share(self.origin(), head);
                }
                let heads = std::iter::repeat_n(head, tails.len());
                for ((end, tail), head) in tails.into_iter().zip(heads) {
                    self.steps += 1;
                    add(&mut ends, end, Term::sequence([head, tail]));
                }
            }
        }
        Ok(ends)
    }

    fn choice(&mut self, id: NodeId, context: ContextId, after: &TokenSet) -> Result<Ends> {
        let decision = self.checked.decision(id);
        let mut all: BTreeMap<ContextId, Vec<Term>> = BTreeMap::new();
        for &alternative in &decision.by_token {
            for (end, term) in self.node(alternative, context, after)? {
                all.entry(end).or_default().push(term);
            }
        }
        if let Some(default) = decision.default.flatten() {
            let ends = self.node(default, context, after)?;
            let is_unsure = self.looping.contains(&id)
                || BTreeSet::from_iter(all.keys().chain(ends.keys())).len() > 1;
            let skip = self.skip(&decision.tokens, is_unsure, context)?;
            for (end, term) in ends {
                all.entry(end).or_default().push(Term::sequence([skip.clone(), term]));
            }
        }
        Ok(all.into_iter().map(|(end, terms)| (end, Term::choice(terms))).collect())
    }

    /// A loop is a graph whose states are the contexts between its rounds.
    fn repeat(
        &mut self,
        id: NodeId,
        body: NodeId,
        count: Count,
        greedy: bool,
        context: ContextId,
        after: &TokenSet,
    ) -> Result<Ends> {
        let (first, looks_ahead) = (&self.checked.node(body).first, self.checked.looks_ahead(id));
        let mut between = after.clone();
        between.union_with(first);
        // Each state has its context, and whether the loop may end there.
        let mut states = vec![(self.narrow(context, between.clone())?, count == Count::Any)];
        let mut graph = Graph::default();
        let (mut state, mut exit_guards) = (0, Vec::new());
        while let Some(&(context, can_end)) = states.get(state) {
            let mut guards = match (looks_ahead, can_end) {
                (true, true) => self.guards(id, context, after)?,
                // The first round of a `+` has no competitor, but it must pass its mark.
                (true, false) if self.tokens.looks_ahead() => {
                    BTreeMap::from([(Some(body), holds(self.test(id, body, context, &between)?))])
                }
                _ => BTreeMap::new(),
            };
            let [enter, leave] =
                [Some(body), None].map(|way| guards.remove(&way).unwrap_or(Term::EMPTY));
            exit_guards.push(leave);
            for (end, term) in self.node(body, context, &between)? {
                let term = both(enter.clone(), term);
                if term.is_nothing() {
                    continue;
                }
                let known = states.iter().position(|&it| it == (end, true));
                graph.add(
                    Point::State(state),
                    Point::State(known.unwrap_or(states.len())),
                    term,
                )?;
                states.extend(known.is_none().then_some((end, true)));
            }
            state += 1;
        }
        let exits = Vec::from_iter(states.into_iter().enumerate().filter(|(_, state)| state.1));
        for &(state, (context, _)) in &exits {
            let end = self.leave(body, greedy && !looks_ahead, context, after)?;
            let skip = if looks_ahead {
                exit_guards[state].clone()
            } else {
                self.skip(first, greedy || exits.len() > 1, context)?
            };
            if !skip.is_nothing() {
                graph.add(Point::State(state), Point::Exit(end), skip)?;
            }
        }
        let origin = self.origin();
        let share = |term| if exits.len() > 1 { self.out.share(origin, term) } else { term };
        Ok(graph.paths(share)?.into_iter().collect())
    }

    /// The context after a repeat has not entered its body.
    fn leave(
        &mut self,
        body: NodeId,
        greedy: bool,
        context: ContextId,
        after: &TokenSet,
    ) -> Result<ContextId> {
        let mut context = self.contexts[context].clone();
        if greedy && !self.tokens.looks_ahead() {
            context.forbidden.union_with(&self.checked.node(body).first);
        }
        let context = self.context(context);
        self.narrow(context, after.clone())
    }

    /// The term for leaving out a part that starts with `first`. An ordered choice also leaves out
    /// a part that starts and then fails, so it looks ahead where that could mislead it. Within
    /// a mark it always could, since nothing has to follow.
    pub(super) fn skip(
        &mut self,
        first: &TokenSet,
        is_unsure: bool,
        context: ContextId,
    ) -> Result<Term> {
        let is_needed = (is_unsure || self.allowed.is_none()) && self.tokens.looks_ahead();
        Ok(if is_needed { self.starts(first, context)?.absent() } else { Term::EMPTY })
    }
}

fn add(ends: &mut Ends, end: ContextId, term: Term) {
    let old = ends.remove(&end);
    ends.insert(end, Term::choice(old.into_iter().chain([term])));
}
