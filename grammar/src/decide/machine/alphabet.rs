//! What the letters of a machine stand for.

use regex_syntax::hir::ClassUnicode;

use crate::automaton::partition;
use crate::{Checked, Grammar, State, TokenId};

/// Disjoint sets of characters that some grammars do not tell apart. The plainest comes first.
pub(in crate::decide) fn character_classes(grammars: &[&Checked]) -> Option<Vec<ClassUnicode>> {
    let mut mentioned = Vec::new();
    for checked in grammars {
        for token in (0..checked.grammar().tokens.len()).map(TokenId) {
            let states = checked.automaton().token(token).states.iter();
            mentioned.extend(states.flat_map(|state| &state.edges).map(|edge| &edge.0));
            mentioned.extend(checked.automaton().guard(token));
        }
    }
    mentioned.sort_by_key(|class| class.ranges());
    mentioned.dedup();
    let mut classes = partition(&mentioned.into_iter().cloned().collect::<Vec<_>>())?;
    classes.sort_by_key(|class| plainness(representative(class)));
    Some(classes)
}

/// The character of a class that is easiest to read.
pub fn representative(class: &ClassUnicode) -> char {
    let firsts = class.iter().flat_map(|range| (range.start()..=range.end()).take(128));
    firsts.min_by_key(|&character| plainness(character)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

fn plainness(character: char) -> (u8, char) {
    let rank = match character {
        'a'..='z' => 0,
        '0'..='9' | 'A'..='Z' => 1,
        '!'..='~' => 2,
        ' ' => 3,
        _ if character.is_alphanumeric() => 4,
        _ => 5,
    };
    (rank, character)
}

/// For each token of `left` the same token of `right`, if the two lexers are the same.
pub(in crate::decide) fn common_tokens(left: &Checked, right: &Checked) -> Option<Vec<TokenId>> {
    let (ours, theirs) = (left.grammar(), right.grammar());
    let (our_lexer, their_lexer) = (left.automaton(), right.automaton());
    let edges = |grammar: &Grammar| (grammar.tight_start, grammar.tight_end);
    if edges(ours) != edges(theirs) || ours.tokens.len() != theirs.tokens.len() {
        return None;
    }
    let mut unmatched: Vec<TokenId> = (0..theirs.tokens.len()).map(TokenId).collect();
    let mut counterparts = Vec::new();
    for (id, token) in ours.tokens.iter().enumerate() {
        let at = unmatched.iter().position(|&counterpart| {
            let other = &theirs.tokens[counterpart.0];
            let delimited = token.pattern.is_delimited() || other.pattern.is_delimited();
            token.role == other.role
                && (!delimited || token.pattern == other.pattern)
                && our_lexer.guard(TokenId(id)) == their_lexer.guard(counterpart)
                && our_lexer.token(TokenId(id)) == their_lexer.token(counterpart)
        })?;
        counterparts.push(unmatched.remove(at));
    }

    // Tokens that can match the same text must be ranked alike.
    let alike = |a: TokenId, b: TokenId| {
        let theirs = their_lexer.rank(counterparts[a.0]).cmp(&their_lexer.rank(counterparts[b.0]));
        our_lexer.rank(a).cmp(&our_lexer.rank(b)) == theirs
    };
    let ranked_alike = |state: State| {
        // Past its opener, a delimited token may end wherever another that goes on there does.
        let opened = our_lexer.opens(state);
        let competitors = || our_lexer.reachable(state).iter().chain(opened.iter().copied());
        our_lexer.accepts(state).windows(2).all(|tie| alike(tie[0], tie[1]))
            && opened.iter().all(|&token| competitors().all(|competitor| alike(token, competitor)))
    };
    our_lexer.states().all(ranked_alike).then_some(counterparts)
}
