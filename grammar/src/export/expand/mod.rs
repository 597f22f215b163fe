//! Specialises rules to their contexts, which leaves a grammar that needs no lexer state.
//!
//! A [`Context`] is all that the text read so far says about the next token. A variant of a rule
//! starts in one context and ends in another: this is the product of a grammar and an automaton.
//! It stays small because contexts that make no difference to the tokens that can come next count
//! as one.
//!
//! This file iterates over the calls of rules until none gains a variant. `nodes` translates one
//! rule's body, and `contexts` one token.

mod contexts;
mod guards;
mod nodes;
mod predicates;
mod scopes;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use self::contexts::{ContextId, Contexts};
use super::cycles::cycles;
use super::languages::Language;
use super::productions::{Origin, Productions};
use super::term::{ProductionId, Term};
use super::tokens::{Context, Tokens, Usage};
use super::{ExportError, Result};
use crate::{Checked, Count, NodeId, NodeKind, RuleId, TokenId, TokenSet};

/// Nodes visited and terms made before the export counts as too large.
const MOST_STEPS: usize = 20_000_000;

/// For each context in which a phrase can end, the phrases that end in it.
type Ends = BTreeMap<ContextId, Term>;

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

/// What is known so far of one [`Site`].
struct Call {
    site: Site,
    /// The production for each context in which the rule can end.
    variants: BTreeMap<ContextId, ProductionId>,
    /// The calls to revise when there is a new one.
    callers: BTreeSet<usize>,
}

struct Expansion<'g, T: Tokens> {
    checked: &'g Checked,
    tokens: T,
    out: Productions,
    /// Stands for the end of the input among tokens.
    end: TokenId,
    contexts: Contexts<T::Way>,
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
        contexts: Contexts::new(),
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

    /// The variants of a rule that are known so far. The current call is revised if it gains one.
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

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps > MOST_STEPS { Err(ExportError::TooLarge) } else { Ok(()) }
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

/// The nodes on a cycle of tail calls.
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
