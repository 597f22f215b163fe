//! Specialises rules to their contexts, which leaves a grammar that needs no lexer state.
//!
//! A [`Context`] is all that the text read so far says about the next token. A variant of a rule
//! starts in one context and ends in another: this is the product of a grammar and an automaton.
//! It stays small because contexts that make no difference to the tokens that can come next count
//! as one.

mod guards;
mod scopes;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use self::guards::{both, holds};
use super::languages::Language;
use super::paths::{Graph, Point};
use super::productions::{Origin, Productions};
use super::reshape::cycles;
use super::term::{ProductionId, Term};
use super::tokens::{Context, Reads, Tokens, Usage};
use super::{ExportError, Result};
use crate::{Checked, Count, NodeId, NodeKind, RuleId, TokenId, TokenSet};

/// Nodes visited and terms made before the export counts as too large.
const MOST_STEPS: usize = 20_000_000;

type ContextId = usize;

/// For each context in which a phrase can end, the phrases that end in it.
type Ends = BTreeMap<ContextId, Term>;

/// How a token can be read in a context, and a number that equal answers share.
type Numbered<W> = (Rc<Reads<W>>, usize);

/// A rule in one context, with the tokens that can follow it there and the subjects that it may hold.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site {
    rule: RuleId,
    context: ContextId,
    after: TokenSet,
    allowed: Allowed,
}

/// A bit for each restriction whose subject may stand here, or `None` within a marked look ahead.
type Allowed = Option<u64>;

struct Call {
    site: Site,
    variants: BTreeMap<ContextId, ProductionId>,
    callers: BTreeSet<usize>,
}

struct Expansion<'g, T: Tokens> {
    checked: &'g Checked,
    tokens: T,
    out: Productions,
    /// Stands for the end of the input among tokens.
    end: TokenId,
    contexts: Vec<Context>,
    context_ids: HashMap<Context, ContextId>,

    reads: HashMap<(ContextId, TokenId), Numbered<T::Way>>,
    read_numbers: HashMap<Rc<Reads<T::Way>>, usize>,
    narrowed: HashMap<(ContextId, TokenSet), ContextId>,
    representatives: HashMap<(TokenSet, Vec<usize>), ContextId>,
    calls: Vec<Call>,
    call_ids: HashMap<Site, usize>,
    /// The calls whose callees have gained variants, and the one being worked on.
    stale: BTreeSet<usize>,
    current: usize,
    /// The ends of the nodes of the current call.
    ends: HashMap<(NodeId, ContextId), Ends>,
    /// What is allowed at the current node, and what can follow its rule or its mark.
    allowed: Allowed,
    follow: TokenSet,
    /// For each rule, the restrictions that matter to it.
    inherited: Vec<u64>,
    /// The nodes on a cycle of tail calls, whose branches are put in another order later.
    looping: HashSet<NodeId>,
    steps: usize,
}

/// The productions for a grammar, added to `out`.
pub(super) fn expand<T: Tokens>(
    checked: &Checked,
    tokens: T,
    out: Productions,
) -> Result<Productions> {
    let end = TokenId(checked.grammar().tokens.len());
    let mut this = Expansion {
        checked,
        tokens,
        out,
        end,
        contexts: Vec::new(),
        context_ids: HashMap::new(),
        reads: HashMap::new(),
        read_numbers: HashMap::new(),
        narrowed: HashMap::new(),
        representatives: HashMap::new(),
        calls: Vec::new(),
        call_ids: HashMap::new(),
        stale: BTreeSet::new(),
        current: 0,
        ends: HashMap::new(),
        allowed: Some(0),
        follow: TokenSet::new(),
        inherited: scopes::inherited(checked),
        looping: looping(checked),
        steps: 0,
    };
    let after = TokenSet::from_iter([end]);
    let next = this.next_tokens(checked.body(RuleId(0)), &after);
    let start =
        this.context(Context { at_start: true, ..this.after_token(Language::NOTHING, &next) });
    this.call(RuleId(0), start, &after);
    while let Some(call) = this.stale.pop_last() {
        this.revise(call)?;
    }

    let mut wholes = Vec::new();
    for (context, variant) in this.calls[0].variants.clone() {
        for last in this.read(Usage::End, context, &TokenSet::new())?.into_values() {
            wholes.push(Term::sequence([Term::Call(variant), last]));
        }
    }
    if wholes.is_empty() {
        return Err(ExportError::NoSentence);
    }
    this.out.add(Origin::Root, false, Term::choice(wholes));
    Ok(this.out.tidy())
}

impl<T: Tokens> Expansion<'_, T> {
    /// Works out a call's variants from those that its callees have so far.
    fn revise(&mut self, id: usize) -> Result<()> {
        self.current = id;
        self.ends.clear();
        let Site { rule, context, after, allowed } = self.calls[id].site.clone();
        self.allowed = allowed.map(|outer| self.checked.scope(rule).within(outer));
        self.follow.clone_from(&after);
        for (end, term) in self.node(self.checked.body(rule), context, &after)? {
            let Call { variants, callers, .. } = &mut self.calls[id];
            let variant = *variants.entry(end).or_insert_with(|| {
                self.stale.extend(callers.iter());
                self.out.reserve(Origin::Rule(rule), false)
            });
            self.out.list[variant.0].body = match self.checked.slots(rule) {
                0 => term,
                _ => Term::sequence([Term::Keep(Box::new(Term::EMPTY)), term, Term::Forget]),
            };
        }
        Ok(())
    }

    fn call(&mut self, rule: RuleId, context: ContextId, after: &TokenSet) -> Ends {
        let allowed = self.allowed.map(|allowed| allowed & self.inherited[rule.0]);
        let site = Site { rule, context, after: after.clone(), allowed };
        let id = *self.call_ids.entry(site).or_insert_with_key(|site| {
            let (variants, callers) = Default::default();
            self.calls.push(Call { site: site.clone(), variants, callers });
            self.stale.insert(self.calls.len() - 1);
            self.calls.len() - 1
        });
        self.calls[id].callers.insert(self.current);
        self.calls[id].variants.iter().map(|(&end, &variant)| (end, Term::Call(variant))).collect()
    }

    /// The phrases of a node from `context`, where exactly the tokens `after` can follow it.
    fn node(&mut self, id: NodeId, context: ContextId, after: &TokenSet) -> Result<Ends> {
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

    fn permits(&self, id: NodeId) -> bool {
        self.allowed.is_none_or(|allowed| self.checked.restricted(id) & !allowed == 0)
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps > MOST_STEPS { Err(ExportError::TooLarge) } else { Ok(()) }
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
    fn skip(&mut self, first: &TokenSet, is_unsure: bool, context: ContextId) -> Result<Term> {
        let is_needed = (is_unsure || self.allowed.is_none()) && self.tokens.looks_ahead();
        Ok(if is_needed { self.starts(first, context)?.absent() } else { Term::EMPTY })
    }

    /// The term for any one of these tokens.
    fn starts(&mut self, first: &TokenSet, context: ContextId) -> Result<Term> {
        let mut starts = Vec::new();
        for token in first.iter() {
            starts.extend(self.read(Usage::Plain(token), context, &TokenSet::new())?.into_values());
        }
        Ok(Term::choice(starts))
    }

    fn read(&mut self, usage: Usage, context: ContextId, after: &TokenSet) -> Result<Ends> {
        let mut ways: BTreeMap<ContextId, Vec<T::Way>> = BTreeMap::new();
        for (way, ban) in self.reads(context, usage.token().unwrap_or(self.end))?.0.iter() {
            let end = self.context(self.after_token(*ban, after));
            ways.entry(self.narrow(end, after.clone())?).or_default().push(way.clone());
        }
        let write = |(end, ways)| Ok((end, self.tokens.write(&mut self.out, usage, ways)?));
        ways.into_iter().map(write).collect()
    }

    fn reads(&mut self, context: ContextId, token: TokenId) -> Result<Numbered<T::Way>> {
        if let Some(known) = self.reads.get(&(context, token)) {
            return Ok(known.clone());
        }
        let reads = Rc::new(match &self.contexts[context] {
            context if context.forbidden.contains(token) => Vec::new(),
            context => {
                self.tokens.reads(&mut self.out, context, (token != self.end).then_some(token))?
            }
        });
        let fresh = self.read_numbers.len();
        let number = *self.read_numbers.entry(Rc::clone(&reads)).or_insert(fresh);
        Ok(self.reads.entry((context, token)).or_insert((reads, number)).clone())
    }

    /// The first context met that reads each of the `next` tokens just as this one does.
    fn narrow(&mut self, context: ContextId, next: TokenSet) -> Result<ContextId> {
        let key = (context, next);
        if let Some(&known) = self.narrowed.get(&key) {
            return Ok(known);
        }
        self.steps += key.1.len();
        let numbers = key.1.iter().map(|token| Ok(self.reads(context, token)?.1));
        let behaviour = (key.1.clone(), numbers.collect::<Result<_>>()?);
        let representative = *self.representatives.entry(behaviour).or_insert(context);
        Ok(*self.narrowed.entry(key).or_insert(representative))
    }

    fn after_token(&self, ban: Language, next: &TokenSet) -> Context {
        let enabled = self.tokens.contested(next);
        Context { ban, enabled, forbidden: TokenSet::new(), at_start: false }
    }

    fn context(&mut self, context: Context) -> ContextId {
        *self.context_ids.entry(context).or_insert_with_key(|context| {
            self.contexts.push(context.clone());
            self.contexts.len() - 1
        })
    }

    /// The tokens that can come next before a node.
    fn next_tokens(&self, id: NodeId, after: &TokenSet) -> TokenSet {
        let node = self.checked.node(id);
        let mut next = node.first.clone();
        if node.nullable {
            next.union_with(after);
        }
        next
    }

    fn origin(&self) -> Origin {
        Origin::Rule(self.calls[self.current].site.rule)
    }
}

fn looping(checked: &Checked) -> HashSet<NodeId> {
    let last_parts = |id: usize| {
        let below = checked.tree.derived(NodeId(id));
        let last = match checked.node(NodeId(id)).kind {
            NodeKind::Sequence(_) => &below[below.len().saturating_sub(1)..],
            NodeKind::Repeat { count: Count::Any | Count::AtLeastOne, .. } => &[],
            _ => below,
        };
        Vec::from_iter(last.iter().map(|part| part.0))
    };
    let graph = Vec::from_iter((0..checked.nodes().len()).map(last_parts));
    cycles(&graph).into_iter().flatten().map(NodeId).collect()
}

fn add(ends: &mut Ends, end: ContextId, term: Term) {
    let old = ends.remove(&end);
    ends.insert(end, Term::choice(old.into_iter().chain([term])));
}
