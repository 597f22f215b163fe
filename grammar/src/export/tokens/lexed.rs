//! Tokens for a tool whose own lexer takes the longest match and then the earliest rule.

use super::rivalry::Rivalry;
use super::{Context, Reads, Tokens, Usage, as_written, refuse_echoes};
use crate::export::Result;
use crate::export::languages::Language;
use crate::export::productions::{Origin, Productions};
use crate::export::term::Term;
use crate::{Checked, TokenId, TokenSet};

pub(in crate::export) struct Lexed {
    terms: Vec<Term>,
}

impl Lexed {
    /// Adds a production for each token, unless such a lexer would cut some input otherwise.
    pub fn new(checked: &Checked, out: &mut Productions) -> Result<Option<Self>> {
        refuse_echoes(checked, 0)?;
        let (grammar, rivalry) = (checked.grammar(), Rivalry::new(checked)?);
        let is_special =
            grammar.tokens.iter().any(|it| it.not_before.is_some() || it.pattern.is_delimited());
        let is_tight = (grammar.tight_start || grammar.tight_end) && !rivalry.trivia.is_empty();
        let needs_context = rivalry.rivals.iter().any(|it| it.intersects(checked.contextual()));
        if is_special || is_tight || needs_context {
            return Ok(None);
        }
        let mut terms = Vec::new();
        for token in (0..grammar.tokens.len()).map(TokenId) {
            let (origin, languages) = (Origin::Token(token), &rivalry.languages);
            let body = match as_written(checked, token) {
                Some(body) => body,
                None => out.spell(languages, languages.tokens[token.0], origin)?,
            };
            let id = out.add(origin, false, body);
            out.implied.push(id);
            terms.push(Term::Call(id));
        }
        Ok(Some(Self { terms }))
    }
}

impl Tokens for Lexed {
    type Way = ();

    fn notable(&self, _: &TokenSet) -> TokenSet {
        TokenSet::new()
    }

    fn reads(&mut self, _: &mut Productions, _: &Context, _: Option<TokenId>) -> Result<Reads<()>> {
        Ok(vec![((), Language::NOTHING)])
    }

    fn write(&mut self, _: &mut Productions, usage: Usage, _: Vec<()>) -> Result<Term> {
        Ok(usage.token().map_or(Term::EMPTY, |token| self.terms[token.0].clone()))
    }
}
