//! A choice that the next token settles.

use std::collections::HashMap;

use ostend_grammar::{NodeId, Pattern, TokenSet};
use proc_macro2::TokenStream;
use quote::quote;

use super::{Site, Writer};
use crate::module::arm;

/// An arm spells out this many tokens at most, if a rule starts with just those. A pattern is faster
/// than a call.
const SPELLED_IN_ARM: usize = 24;
/// With so many alternatives, a `match` becomes a jump through a table. A bytewise parser tests them
/// in turn: a wrong guess of the processor's then shows two loads sooner.
const TESTED_IN_TURN: std::ops::RangeInclusive<usize> = 4..=8;

impl Writer<'_> {
    /// Chooses by the next token among the unmarked ways of the choice `id`.
    pub(super) fn by_token(&mut self, id: NodeId, site: Site<'_>) -> TokenStream {
        let decision = self.checked.decision(id);
        if self.is_bytewise && TESTED_IN_TURN.contains(&decision.unmarked.len()) {
            return self.in_turn(id, site);
        }
        let mut default = None;
        // Alternatives that are read alike, as single tokens are, share an arm.
        let mut arms: Vec<(TokenSet, TokenStream)> = Vec::new();
        let mut positions = HashMap::new();
        for &alternative in decision.unmarked.iter().flatten() {
            let body = self.alternative(id, alternative, site);
            if decision.default == Some(Some(alternative)) {
                default = Some(body);
            } else {
                let position = *positions.entry(body.to_string()).or_insert(arms.len());
                arms.extend((position == arms.len()).then(|| (TokenSet::new(), body)));
                arms[position].0.union_with(&self.checked.node(alternative).first);
            }
        }
        match (arms.as_slice(), &default) {
            ([], Some(only)) => return only.clone(),
            ([], None) => return quote!(return Err(Failed);),
            ([(_, only)], None) if site.checked => return only.clone(),
            _ => {}
        }
        let arms = arms.iter().map(|(tokens, body)| match self.test(tokens, SPELLED_IN_ARM) {
            Some(test) => (true, arm(&quote!(token if #test(token)), body)),
            None => (false, arm(&self.names.pattern(tokens.iter()), body)),
        });
        let mut arms: Vec<_> = arms.collect();
        arms.sort_by_key(|&(is_guarded, _)| is_guarded);
        let arms = arms.into_iter().map(|(_, arm)| arm);
        let default = arm(&quote!(_), &default.unwrap_or_else(|| quote!(return Err(Failed);)));
        quote!(match p.peek() { #(#arms)* #default })
    }

    /// The same as a chain of `if`. Fixed words are the rarest tokens, so they come last.
    fn in_turn(&mut self, id: NodeId, site: Site<'_>) -> TokenStream {
        let (checked, decision) = (self.checked, self.checked.decision(id));
        let (mut ways, default) = (decision.by_token.clone(), decision.default.flatten());
        ways.sort_by_key(|&way| {
            checked.node(way).kind.token().map(|token| {
                let pattern = &checked.grammar().tokens[token.0].pattern;
                (matches!(pattern, Pattern::Literal { .. }), self.plan.starts_variously(token))
            })
        });
        let default =
            default.map_or(quote!(return Err(Failed);), |way| self.alternative(id, way, site));
        let branches = ways.into_iter().map(|way| {
            let (condition, body) = self
                .eating(way, site)
                .unwrap_or_else(|| (self.condition(way), self.alternative(id, way, site)));
            quote!(if #condition { #body })
        });
        quote!(#(#branches else)* { #default })
    }
}
