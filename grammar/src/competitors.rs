//! What exports and proofs must know of a lexer: which tokens can take a text from which, and which
//! can stand next to which.

use std::collections::HashSet;

use ostend_runtime::lookahead::Goal;

use crate::{Checked, NodeId, Role, TokenId, TokenSet};

/// For each token, the others that can beat one of its matches.
pub(crate) fn competitors(checked: &Checked) -> Vec<TokenSet> {
    let (automaton, tokens) = (checked.automaton(), &checked.grammar().tokens);
    let mut competitors = vec![TokenSet::new(); tokens.len()];
    let mut seen = HashSet::new();
    for state in automaton.states() {
        let (accepts, opens) = (automaton.accepts(state), automaton.opens(state));
        if !seen.insert((accepts, opens, automaton.reachable(state))) {
            continue;
        }
        for (position, token) in accepts.iter().chain(opens).enumerate() {
            let ties = if position < accepts.len() { &accepts[..position] } else { &[] };
            competitors[token.0].union_with(&ties.iter().chain(opens).copied().collect());
            competitors[token.0].union_with(automaton.reachable(state));
            competitors[token.0].remove(*token);
        }
    }
    // The automaton stops at an opener, but the token may outrun all that go on past it.
    for id in (0..tokens.len()).filter(|&id| tokens[id].pattern.is_delimited()) {
        for competitor in competitors[id].clone().iter() {
            competitors[competitor.0].insert(TokenId(id));
        }
    }
    competitors
}

/// For each token, those that can come right after it, trivia included.
pub(crate) fn successors(checked: &Checked) -> Vec<TokenSet> {
    let tokens = &checked.grammar().tokens;
    let all: TokenSet = (0..tokens.len()).map(TokenId).collect();
    let trivia: TokenSet = all.iter().filter(|id| tokens[id.0].role == Role::Trivia).collect();
    let mut successors = vec![trivia.clone(); tokens.len()];
    trivia.iter().for_each(|token| successors[token.0].clone_from(&all));
    for node in checked.nodes() {
        if let Some(token) = node.kind.token() {
            successors[token.0].union_with(&node.follow);
        }
    }
    successors
}

/// The contextual tokens among `next` that can beat another token that competes with them.
pub(crate) fn contested(checked: &Checked, competitors: &[TokenSet], next: &TokenSet) -> TokenSet {
    let mut beaters = TokenSet::new();
    for token in next.iter().chain(checked.always().iter()) {
        competitors.get(token.0).map(|competitors| beaters.union_with(competitors));
    }
    next.iter().filter(|&it| beaters.contains(it) && checked.contextual().contains(it)).collect()
}

/// The first of `decisions` that looks past its first token at a [`contested`] one, and that token.
///
/// In `NAME "=" a | NAME "==" b` with contextual tokens, `==` competes while the parser looks ahead,
/// but not when it reads the first way. So how that way is cut into tokens depends on the other.
pub(crate) fn contested_lookahead(
    checked: &Checked,
    decisions: impl Iterator<Item = NodeId>,
) -> Option<(NodeId, TokenId)> {
    let table = checked.lookahead_table();
    if table.is_empty() || checked.contextual().is_empty() {
        return None;
    }
    let competitors = competitors(checked);
    let mut is_seen = vec![false; table.len()];
    for id in decisions {
        let mut pending = Vec::from_iter(checked.lookahead(id));
        while let Some(row) = pending.pop() {
            for edge in &table[row as usize] {
                let Goal::Row(next) = edge.1 else { continue };
                if std::mem::replace(&mut is_seen[next as usize], true) {
                    continue;
                }
                let tokens = table[next as usize].iter().filter_map(|it| it.0.token()).collect();
                if let Some(token) = contested(checked, &competitors, &tokens).iter().next() {
                    return Some((id, token));
                }
                pending.push(next);
            }
        }
    }
    None
}
