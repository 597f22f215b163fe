//! When a token wins the longest match, as a regular language.

use std::collections::HashMap;

use crate::automaton::explore;
use crate::automaton::minimize::Row;
use crate::competitors::{competitors, contested};
use crate::export::Result;
use crate::export::languages::{Language, Languages};
use crate::{Checked, Role, TokenId, TokenSet};

/// A state of the product of the tokens' automata: that of each token that can still match.
type Product = Vec<(TokenId, usize)>;

pub(super) struct LongestMatch<'g> {
    pub checked: &'g Checked,
    pub languages: Languages,
    pub trivia: Vec<TokenId>,
    /// For each token, the others that can beat one of its matches.
    pub competitors: Vec<TokenSet>,
    wins: HashMap<(TokenId, TokenSet), Language>,
}

impl<'g> LongestMatch<'g> {
    pub fn new(checked: &'g Checked) -> Result<Self> {
        let (tokens, competitors) = (&checked.grammar().tokens, competitors(checked));
        let trivia =
            checked.always().iter().filter(|id| tokens[id.0].role == Role::Trivia).collect();
        Ok(Self {
            checked,
            languages: Languages::new(checked)?,
            trivia,
            competitors,
            wins: HashMap::new(),
        })
    }

    /// The contextual tokens among `next` that can beat another token that competes with them.
    pub fn contested(&self, next: &TokenSet) -> TokenSet {
        contested(self.checked, &self.competitors, next)
    }

    /// The competitors of a token where these contextual tokens compete.
    pub fn competitors_among(&self, token: TokenId, enabled: &TokenSet) -> TokenSet {
        let competes = |competitor: &TokenId| {
            self.checked.always().contains(*competitor) || enabled.contains(*competitor)
        };
        self.competitors[token.0].iter().filter(competes).collect()
    }

    /// The texts that a token can win against `competitors`. Each is labelled with its ban: the
    /// continuations after which the token would not have won it after all. With names that match
    /// `[a-z]+`, the ban of the keyword `if` is `[a-z]`.
    pub fn wins(&mut self, token: TokenId, competitors: TokenSet) -> Result<Language> {
        let key = (token, competitors);
        if let Some(&known) = self.wins.get(&key) {
            return Ok(known);
        }
        let mut start: Product = key.1.iter().chain([token]).map(|it| (it, 0)).collect();
        start.sort_unstable();

        let rows = explore(start, |product, id_of| -> Result<Row> {
            let mut moves = Vec::new();
            for (atom, next) in self.languages.advance_tokens(product) {
                self.languages.budget.spend(next.len())?;
                if next.iter().any(|part| part.0 == token) {
                    moves.push((atom, id_of(next)));
                }
            }
            if let Some(ban) = self.ban(token, product)? {
                moves.push((self.languages.label(ban), id_of(Vec::new())));
            }
            Ok(Row { accepting: product.is_empty(), moves })
        })?;
        let wins = self.languages.add(&rows, 0)?;
        Ok(*self.wins.entry(key).or_insert(wins))
    }

    /// The ban after a text that leads to this state, if `token` can win the text.
    fn ban(&mut self, token: TokenId, product: &Product) -> Result<Option<Language>> {
        let (automaton, languages) = (self.checked.automaton(), &self.languages);
        let matched = |product: &Product| -> Vec<TokenId> {
            let accepts = |&&(it, state): &&(TokenId, usize)| {
                languages.rows(languages.tokens[it.0])[state].accepting
            };
            product.iter().filter(accepts).map(|part| part.0).collect()
        };
        let is_unguarded = |token: &TokenId| languages.guards[token.0].is_empty();
        let is_barred =
            |token: TokenId, symbol| languages.guards[token.0].binary_search(&symbol).is_ok();
        let mut ties = matched(product);
        if !ties.contains(&token) {
            return Ok(None);
        }
        ties.retain(|&competitor| automaton.rank(competitor) < automaton.rank(token));
        if ties.iter().any(is_unguarded) {
            return Ok(None);
        }

        // A state is that of the product and whether it is past the text, or none once the token has lost.
        let rows = explore(Some((product.clone(), false)), |state, id_of| -> Result<Row> {
            let Some((product, is_past)) = state else {
                return Ok(Row { accepting: true, moves: Vec::new() });
            };
            let waiting = if *is_past { matched(product) } else { ties.clone() };
            let mut onwards = languages.advance_tokens(product).into_iter().peekable();
            let moves = (0..=languages.end()).filter_map(|symbol| {
                let next = onwards.next_if(|next| next.0 == symbol).map(|next| next.1);
                let loses = !is_past && is_barred(token, symbol)
                    || waiting.iter().any(|&competitor| !is_barred(competitor, symbol))
                    || next.as_ref().is_some_and(|next| matched(next).iter().any(is_unguarded));
                Some((symbol, id_of(if loses { None } else { Some((next?, true)) })))
            });
            Ok(Row { accepting: false, moves: moves.collect() })
        })?;
        self.languages.add(&rows, 0).map(Some)
    }
}
