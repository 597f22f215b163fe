//! Where logos would split a text otherwise.
//!
//! logos takes the longest match of a regex, and then runs a callback for a guard or a closer. If
//! that fails, so does the lexer, whereas ostend goes back to the longest match that counts.

use std::collections::BTreeSet;

use crate::automaton::explore;
use crate::competitors::competitors;
use crate::export::languages::Languages;
use crate::export::{ExportError, Result};
use crate::{Checked, TokenId};

pub(in crate::export) fn losses(checked: &Checked) -> Result<Vec<String>> {
    let (grammar, competitors) = (checked.grammar(), competitors(checked));
    let can_win =
        |token: &TokenId| competitors.iter().any(|competitors| competitors.contains(*token));
    let contextual = checked.contextual().iter().filter(can_win);
    let contextual = contextual.map(|it| format!("that {} is contextual", grammar.token_label(it)));
    let shorter = with_fallback(checked)?.into_iter().map(|token| {
        let is_delimited = grammar.tokens[token.0].pattern.is_delimited();
        let failure = if is_delimited { "is not closed" } else { "fails its guard" };
        format!("that another token wins where {} {failure}", grammar.token_label(token))
    });
    Ok(contextual.chain(shorter).collect())
}

/// The tokens whose callback can fail while another match, which is no longer, counts.
fn with_fallback(checked: &Checked) -> Result<BTreeSet<TokenId>> {
    let grammar = checked.grammar();
    let languages = Languages::new(checked)?;
    let row = |(token, state): (TokenId, usize)| {
        let row = &languages.rows(languages.tokens[token.0])[state];
        (row.accepting, !row.moves.is_empty())
    };
    let is_delimited = |token: TokenId| grammar.tokens[token.0].pattern.is_delimited();
    let counts = |token: TokenId, next: usize| {
        !is_delimited(token) && languages.guards[token.0].binary_search(&next).is_err()
    };
    let mut found = BTreeSet::new();
    // A state is that of the product of the tokens, and whether a shorter match counts.
    let start = Vec::from_iter((0..grammar.tokens.len()).map(|token| (TokenId(token), 0)));
    explore((start, false), |(product, has_shorter), id_of| {
        let matched = Vec::from_iter(product.iter().filter(|&&it| row(it).0).map(|it| it.0));
        let winner = matched.iter().copied().min_by_key(|&token| super::rank(checked, token));
        if let Some(opened) = winner.filter(|&token| is_delimited(token))
            && product.iter().any(|&it| it.0 != opened && (row(it).1 || is_delimited(it.0)))
        {
            let label = grammar.token_label(opened);
            return Err(ExportError::Unsupported(format!(
                "the delimiters of {label}, since another token can match past its opener"
            )));
        }
        let mut onwards = languages.advance_tokens(product).into_iter().peekable();
        for next in 0..=languages.end() {
            let has_other = *has_shorter || matched.iter().any(|&token| counts(token, next));
            let longer = onwards.next_if(|it| it.0 == next).map(|it| it.1);
            if has_other && !longer.iter().flatten().any(|&it| row(it).0) {
                found.extend(winner.filter(|&token| !counts(token, next)));
            }
            longer.map(|product| id_of((product, has_other)));
        }
        Ok(())
    })?;
    Ok(found)
}
