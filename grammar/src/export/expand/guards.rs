//! Predicates with which an ordered choice decides as our parsers do where they look ahead.
//!
//! For `field = NAME "=" value | value`, pest gets `&(NAME ~ "=") ~ NAME ~ "=" ~ value` and
//! `!(NAME ~ "=") ~ value`. A general parser needs none: only one way can lead to a sentence.

use std::collections::BTreeMap;

use ostend_runtime::lookahead::{Edge, Goal, Reach};

use super::predicates::{both, fails, holds};
use super::{ContextId, Expansion};
use crate::export::languages::Language;
use crate::export::term::Term;
use crate::export::tokens::{Tokens, Usage};
use crate::export::{ExportError, Result};
use crate::kind::Kind;
use crate::{NodeId, TokenId, TokenSet, Way};

impl<T: Tokens> Expansion<'_, T> {
    /// For each way of a decision that looks ahead, the term that must come before it. That is
    /// nothing, if the way is never taken.
    pub(super) fn guards(
        &mut self,
        id: NodeId,
        context: ContextId,
        after: &TokenSet,
    ) -> Result<BTreeMap<Way, Term>> {
        let (checked, decision) = (self.checked, self.checked.decision(id));
        if !self.tokens.looks_ahead() {
            let ways = decision.marked.iter().copied().map(Some).chain(decision.unmarked.clone());
            return Ok(ways.map(|way| (way, Term::EMPTY)).collect());
        }
        let (mut guards, mut unmatched) = (BTreeMap::new(), Term::EMPTY);
        for &way in &decision.marked {
            let test = self.test(id, way, context, after)?;
            guards.insert(Some(way), both(unmatched.clone(), holds(test.clone())));
            unmatched = self.out.share(self.origin(), both(unmatched, fails(test)));
        }
        for (number, &way) in (0..).zip(&decision.unmarked) {
            let first =
                way.filter(|_| decision.default != Some(way)).map(|it| &checked.node(it).first);
            let own = match (decision.row, first) {
                (Some(root), first) => self.predicted(root, number, first, context)?,
                (None, Some(_)) => Term::EMPTY,
                (None, None) => self.skip(&decision.tokens, true, context)?,
            };
            guards.insert(way, both(unmatched.clone(), own));
        }
        Ok(guards)
    }

    /// A term that matches just where a marked way of a decision passes its test.
    pub(super) fn test(
        &mut self,
        decision: NodeId,
        way: NodeId,
        context: ContextId,
        after: &TokenSet,
    ) -> Result<Term> {
        let checked = self.checked;
        let Some(mark) = checked.mark(way) else { return Ok(Term::EMPTY) };
        let (body, way) = (checked.tree.below(mark)[0], checked.node(way));
        // The first token was cut before the mark was tried, and the way must have a use for it.
        let usable =
            if way.nullable { self.next_tokens(decision, after) } else { way.first.clone() };
        let useless: TokenSet =
            checked.node(body).first.iter().filter(|&it| !usable.contains(it)).collect();
        if way.nullable && self.allowed.is_none() && !useless.is_empty() {
            let rule = &checked.grammar().rules[way.rule.0].name;
            let what = format!("the `&(…)` before an empty way in `{rule}`, within another `&(…)`");
            return Err(ExportError::Unsupported(what));
        }
        let mut inner = self.contexts[context].clone();
        inner.forbidden.union_with(&useless);
        let inner = self.context(inner);

        let outer = self.allowed.take();
        let outer_follow = std::mem::take(&mut self.follow);
        let phrases = self.node(body, inner, &TokenSet::new())?;
        (self.allowed, self.follow) = (outer, outer_follow);
        let mut test = Term::choice(phrases.into_values());
        if checked.node(body).nullable && !way.nullable {
            test = both(holds(self.starts(&way.first, context)?), test);
        }
        Ok(self.out.share(self.origin(), test))
    }

    /// The shorter of "the table leads to this way" and "it leads to no other". A way that needs one
    /// of the `first` tokens fails by itself on any other.
    fn predicted(
        &mut self,
        root: u32,
        way: u32,
        first: Option<&TokenSet>,
        context: ContextId,
    ) -> Result<Term> {
        let row = &self.checked.lookahead_table()[root as usize];
        let matters = |edge: &&Edge<Kind>| {
            first.is_none_or(|first| edge.0.token().is_some_and(|token| first.contains(token)))
        };
        let edges = Vec::from_iter(row.iter().filter(matters).copied());
        let own = holds(self.sequences(&edges, None, context, &|it| it == way)?);
        let no_other = fails(self.sequences(&edges, None, context, &|it| it != way)?);
        Ok(if own.walk().count() <= no_other.walk().count() { own } else { no_other })
    }

    /// The sequences of tokens that lead from a row to a `wanted` way. `matched` is the way with
    /// which an enclosing mark has already matched.
    fn sequences(
        &mut self,
        row: &[Edge<Kind>],
        matched: Option<u32>,
        context: ContextId,
        wanted: &dyn Fn(u32) -> bool,
    ) -> Result<Term> {
        let (checked, mut otherwise) = (self.checked, None);
        let later = self.context(self.after_token(Language::NOTHING, &TokenSet::new()));
        let (mut all, mut leading) = (Vec::new(), Vec::new());
        for &Edge(kind, goal, reach) in row {
            let token = kind.token().unwrap_or(self.end);
            if let (Kind::ERROR, Goal::Way(way)) = (kind, goal) {
                otherwise = Some(way);
                continue;
            } else if reach == Reach::Follow && !self.follow.contains(token) {
                continue;
            }
            let head = self.peek(token, context)?;
            let rest = match goal {
                Goal::Way(way) if wanted(way) => Term::EMPTY,
                Goal::Way(_) => Term::choice([]),
                Goal::Row(next) => {
                    let next = &checked.lookahead_table()[next as usize];
                    let own = next.first().filter(|edge| edge.0 == Kind::ERROR);
                    let own =
                        own.and_then(|it| if let Goal::Way(way) = it.1 { Some(way) } else { None });
                    // Only a mark can end before the table does.
                    let matched = own.or(matched).filter(|_| self.allowed.is_none());
                    let next = &next[usize::from(own.is_some())..];
                    let rest = self.sequences(next, matched, later, wanted)?;
                    self.out.share(self.origin(), rest)
                }
            };
            self.spend(1)?;
            leading.push(both(head.clone(), rest));
            all.push(head);
        }
        if otherwise.or(matched).is_some_and(wanted) {
            leading.push(fails(Term::choice(all)));
        }
        Ok(Term::choice(leading))
    }

    fn peek(&mut self, token: TokenId, context: ContextId) -> Result<Term> {
        if token != self.end {
            return self.starts(&TokenSet::from_iter([token]), context);
        }
        let gaps = self.read(Usage::End, context, &TokenSet::new())?.into_values();
        Ok(both(Term::choice(gaps), Term::End))
    }
}
