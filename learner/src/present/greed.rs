//! Marks the repeats that win a token from what follows them.
//!
//! In `"if" expr stmt ("else" stmt)?!`, the mark gives each `else` to the nearest `if`. In
//! `x ("," x)* ","?` there must be none: the parser has to look past the comma.

use ostend_grammar::{Grammar, TokenSet};

use crate::determinise::Undecided;

/// Makes greedy each repeat that needs no look past an undecided token, and each that must win a
/// `shadowed` token from the next round of a loop. Fails if one of those may need such a look too.
pub fn with_greed(
    mut grammar: Grammar,
    undecided: &Undecided,
    shadowed: &TokenSet,
) -> Option<Grammar> {
    let (mut doubtful, mut needs_both) = (0, false);
    grammar.mark_greedy_on(|shared| {
        let needs_look = shared.intersects(&undecided.tokens);
        if needs_look && shared.intersects(shadowed) {
            let is_own = |it| shadowed.contains(it) || !undecided.tokens.contains(it);
            needs_both |= shared.intersects(&undecided.marked) || !shared.iter().all(is_own);
            doubtful += 1;
        }
        !needs_look
    });
    if doubtful == 0 || needs_both {
        return (!needs_both).then_some(grammar);
    }
    // Where lookahead cannot settle a doubtful repeat, it is not one of those that need lookahead.
    let before = grammar.conflicts().ok()?.len();
    grammar.mark_greedy_on(|it| !it.intersects(&undecided.tokens) || it.intersects(shadowed));
    (grammar.conflicts().ok()?.len() + doubtful == before).then_some(grammar)
}
