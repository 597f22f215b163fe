//! Brings a grammar that a program built into the form that prints best.

use std::collections::{HashMap, HashSet};

use crate::check::Tree;
use crate::{Automaton, Expr, Grammar, NodeId, Role, TokenId, TokenSet};

impl Grammar {
    /// Rewrites the grammar, keeping its language, so that it prints compactly and reads back
    /// equal to itself. Token ids change; rule ids do not.
    ///
    /// Nested sequences and choices are flattened, equal tokens are taken for one, and tokens
    /// that cannot be spelled out in a rule get a name. Tokens are put in the order that needs the
    /// fewest declarations, but two that can tie keep their order.
    pub fn normalize(&mut self) {
        self.merge_equal_tokens();
        self.make_printable();
        let Some(mut unbeaten) = self.ties() else { return };
        let plain = self.plain_tokens();
        let is_plain: TokenSet = plain.iter().copied().collect();
        let mut rest: Vec<TokenId> = (0..self.tokens.len()).map(TokenId).collect();
        let mut order = Vec::new();
        let mut place = |token: TokenId, order: &mut Vec<TokenId>| {
            let free = unbeaten[token.0].is_empty();
            if free {
                order.push(token);
                for winners in &mut unbeaten {
                    winners.remove(token);
                }
            }
            free
        };
        rest.retain(|&token| !is_plain.contains(token));
        rest.extend(plain.into_iter().filter(|&token| !place(token, &mut order)));

        // Unnamed tokens that can share a line come together, then named ones, then trivia.
        let used: TokenSet = self.used_tokens().into_iter().collect();
        rest.sort_by_key(|&id| {
            let token = &self.tokens[id.0];
            let listed = token.name.is_none() && token.role != Role::Trivia;
            let line = listed.then(|| (token.role, !used.contains(id), &token.not_before));
            (token.role == Role::Trivia, !listed, line, id)
        });
        while let Some(index) = rest.iter().position(|&token| place(token, &mut order)) {
            rest.remove(index);
        }
        let mut new_ids = vec![TokenId(0); order.len()];
        order.iter().enumerate().for_each(|(new, old)| new_ids[old.0] = TokenId(new));
        self.tokens = order.iter().map(|old| self.tokens[old.0].clone()).collect();
        self.renumber_tokens(&new_ids);
    }

    /// For each token, those that beat it only because they come earlier. An invalid grammar
    /// has no answer.
    fn ties(&self) -> Option<Vec<TokenSet>> {
        let tree = Tree::new(self).ok()?;
        let automaton = Automaton::new(&self.tokens).ok()?;

        // Contextual tokens meet only at the start of a rule or after one and the same token.
        let after_tokens =
            tree.nodes.iter().filter_map(|node| node.kind.token().map(|_| &node.follow));
        let starts = tree.bodies.iter().map(|body| &tree.nodes[body.0].first);
        let mut meets = vec![TokenSet::new(); self.tokens.len()];
        for together in after_tokens.chain(starts).collect::<HashSet<_>>() {
            for token in together.iter() {
                meets[token.0].union_with(together);
            }
        }

        // Looking ahead brings together the tokens of several ways.
        let looks_ahead =
            (0..tree.nodes.len()).any(|id| !tree.shared_tokens(NodeId(id)).is_empty());

        let mut winners = vec![TokenSet::new(); self.tokens.len()];
        let mut note = |a: TokenId, b: TokenId| {
            let (first, second) = (&self.tokens[a.0], &self.tokens[b.0]);
            let contextual = first.role == Role::Contextual && second.role == Role::Contextual;
            let same_sort = first.pattern.is_literal() == second.pattern.is_literal();
            if a != b && same_sort && (!contextual || looks_ahead || meets[a.0].contains(b)) {
                winners[a.max(b).0].insert(a.min(b));
            }
        };
        let mut seen = HashSet::new();
        for state in automaton.states() {
            let accepts = automaton.accepts(state);
            if seen.insert(accepts) {
                accepts.iter().for_each(|&a| accepts.iter().for_each(|&b| note(a, b)));
            }
            for &delimited in automaton.opens(state) {
                let competitors = automaton.opens(state).iter().copied();
                competitors
                    .chain(automaton.reachable(state).iter())
                    .for_each(|it| note(delimited, it));
            }
        }
        Some(winners)
    }

    fn merge_equal_tokens(&mut self) {
        let mut ids = HashMap::new();
        let mut new_ids = Vec::new();
        for token in std::mem::take(&mut self.tokens) {
            let key =
                (token.name.clone(), token.pattern.clone(), token.not_before.clone(), token.role);
            new_ids.push(*ids.entry(key).or_insert_with(|| {
                self.tokens.push(token);
                TokenId(self.tokens.len() - 1)
            }));
        }
        self.renumber_tokens(&new_ids);
    }

    fn renumber_tokens(&mut self, new_ids: &[TokenId]) {
        for root in self.exprs_mut() {
            root.for_each_mut(|expr| {
                if let Expr::Token(token) = expr {
                    *token = new_ids.get(token.0).copied().unwrap_or(*token);
                }
            });
        }
    }
}
