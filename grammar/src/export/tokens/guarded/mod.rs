//! Tokens for tools that try each one by itself, but can look ahead.
//!
//! Each token is written so that it matches only where the lexer would have chosen it, and only as
//! far as the lexer would have gone.

mod delimited;

use std::collections::HashMap;
use std::convert::identity;

use super::longest_match::LongestMatch;
use super::{Context, Reads, Tokens, Usage, as_written, first_match, refuse_echoes, refuse_token};
use crate::automaton::Budget;
use crate::export::Result;
use crate::export::languages::Language;
use crate::export::productions::{Origin, Productions};
use crate::export::term::Term;
use crate::{Checked, Pattern, TokenId, TokenSet};

pub(in crate::export) struct Guarded<'g> {
    longest_match: LongestMatch<'g>,
    /// The tool is a PEG parser with a stack, not one that tries regular expressions.
    is_peg: bool,
    /// Trivia is the same everywhere, so the tool can skip it by itself.
    implies_trivia: bool,
    terminals: HashMap<(TokenId, TokenSet), Term>,
}

impl<'g> Guarded<'g> {
    /// Trivia that the tool is to skip by itself becomes the implied productions of `out`.
    pub fn new(checked: &'g Checked, is_peg: bool, out: &mut Productions) -> Result<Self> {
        let (grammar, longest_match) = (checked.grammar(), LongestMatch::new(checked)?);
        // The top of a stack serves for one echoed label a rule.
        refuse_echoes(checked, usize::from(is_peg))?;
        // A tool would also skip trivia between the rules of a nested token.
        let nests_in_rules =
            !is_peg && grammar.tokens.iter().any(|it| matches!(it.pattern, Pattern::Nested { .. }));
        let varies =
            |token: &TokenId| longest_match.competitors[token.0].intersects(checked.contextual());
        let implies_trivia = !(grammar.tight_start
            || grammar.tight_end
            || nests_in_rules
            || longest_match.trivia.iter().any(varies));
        let mut this = Self { longest_match, is_peg, implies_trivia, terminals: HashMap::new() };
        if implies_trivia {
            for token in this.longest_match.trivia.clone() {
                if let Term::Call(id) = this.terminal(out, token, &TokenSet::new())? {
                    out.implied.push(id);
                }
            }
        }
        Ok(this)
    }

    /// The term for a token where these contextual tokens compete.
    fn terminal(
        &mut self,
        out: &mut Productions,
        token: TokenId,
        enabled: &TokenSet,
    ) -> Result<Term> {
        let key = (token, enabled.clone());
        if let Some(known) = self.terminals.get(&key) {
            return Ok(known.clone());
        }
        let declared = &self.longest_match.checked.grammar().tokens[token.0];
        let competitors = self.longest_match.competitors_among(token, enabled);
        let body = if declared.pattern.is_delimited() {
            self.delimited(out, token, &competitors)?
        } else {
            self.regular(out, token, &competitors, enabled)?
        };
        self.longest_match.languages.budget.spend(Budget::MOVE * body.walk().count())?;
        let is_bare = declared.name.is_none() && !self.longest_match.trivia.contains(&token);
        let term = match body {
            Term::Text(_) if is_bare => body,
            _ if body.is_nothing() => body,
            _ if !self.is_peg && self.nested(token).is_some() => {
                Term::Call(out.add(Origin::Nest(token), false, body))
            }
            _ => Term::Call(out.add(Origin::Token(token), false, body)),
        };
        Ok(self.terminals.entry(key).or_insert(term).clone())
    }

    /// The match of a literal or a regular expression, where none of `competitors` wins.
    fn regular(
        &mut self,
        out: &mut Productions,
        token: TokenId,
        competitors: &TokenSet,
        enabled: &TokenSet,
    ) -> Result<Term> {
        let tokens = &self.longest_match.checked.grammar().tokens;
        let (mut winners, mut in_product) = (Vec::new(), TokenSet::new());
        // To say "not a keyword, then a name" is far shorter than to spell all other names.
        for competitor in competitors.iter() {
            match &tokens[competitor.0].pattern {
                Pattern::Nested { open, .. } if !self.is_peg => {
                    winners.push(self.opener(token, competitor, open)?);
                }
                Pattern::Regex(_) => _ = in_product.insert(competitor),
                Pattern::Literal { .. } if tokens[token.0].pattern.is_literal() => {
                    in_product.insert(competitor);
                }
                _ => winners.push(self.terminal(out, competitor, enabled)?),
            }
        }
        winners.retain(|winner| !winner.is_nothing());
        let own = self.longest(out, token, in_product)?;
        Ok(if own.is_nothing() {
            own
        } else {
            Term::sequence([Term::choice(winners).absent(), own])
        })
    }

    /// The match of a token that is longer than those of all `competitors`, or that wins a tie.
    fn longest(
        &mut self,
        out: &mut Productions,
        token: TokenId,
        competitors: TokenSet,
    ) -> Result<Term> {
        let checked = self.longest_match.checked;
        let has_guard = |token| checked.automaton().guard(token).is_some();
        let written = as_written(checked, token).filter(first_match::is_longest);
        if let Some(written) =
            written.clone().filter(|_| competitors.is_empty() && !has_guard(token))
        {
            return Ok(written);
        }
        let any_guard = has_guard(token) || competitors.iter().any(has_guard);
        let wins = self.longest_match.wins(token, competitors)?;
        let languages = &mut self.longest_match.languages;
        let bans = languages.outcomes(wins);
        let is_whole = languages.select(wins, bans.clone())? == languages.tokens[token.0];
        let never_backs_up =
            !has_guard(token) || checked.grammar().tokens[token.0].pattern.is_literal();
        if let (Some(written), &[ban], true) = (written, &bans[..], is_whole && never_backs_up) {
            return Ok(Term::sequence([written, languages.term(ban, identity)?.absent()]));
        }

        let mut graph = languages.graph(wins, |ban| Ok(languages.term(ban, identity)?.absent()))?;
        // A loop can run past the end of the match only if a match can end with more to come.
        let rows = languages.rows(wins);
        let can_end =
            |state: usize| rows[state].moves.last().is_some_and(|it| it.0 > languages.end());
        let can_overrun =
            (0..rows.len()).any(|state| can_end(state) && rows[state].moves.len() > 1);
        if self.is_peg && can_overrun {
            graph.checks_exit_first =
                (0..rows.len()).filter(|&state| any_guard || !can_end(state)).collect();
        }
        // A regular expression has no names, so it must repeat its parts.
        let share = |term: Term| {
            if self.is_peg { out.share(Origin::Token(token), term.join_texts()) } else { term }
        };
        Ok(Term::choice(graph.paths(share)?.into_iter().map(|path| path.1)).join_texts())
    }

    /// The kept text, where `terminal` matches just that far.
    fn echo(&mut self, out: &mut Productions, token: TokenId, terminal: Term) -> Result<Term> {
        let checked = self.longest_match.checked;
        let wins = self.longest_match.wins(token, TokenSet::new())?;
        let bans = self.longest_match.languages.outcomes(wins);
        let (&[ban], false) = (&bans[..], checked.grammar().tokens[token.0].pattern.is_delimited())
        else {
            return Err(refuse_token(checked, token, "an echo"));
        };
        let ends = self.longest_match.languages.term(ban, identity)?.absent();
        let body = Term::sequence([terminal.ahead(), Term::Kept, ends]);
        Ok(Term::Call(out.add(Origin::Token(token), false, body)))
    }
}

impl Tokens for Guarded<'_> {
    /// The gap and the token.
    type Way = (Term, Term);

    fn looks_ahead(&self) -> bool {
        self.is_peg
    }

    fn contested(&self, next: &TokenSet) -> TokenSet {
        self.longest_match.contested(next)
    }

    fn reads(
        &mut self,
        out: &mut Productions,
        context: &Context,
        token: Option<TokenId>,
    ) -> Result<Reads<Self::Way>> {
        let mut trivia = Vec::new();
        if !self.implies_trivia && context.allows_gap(self.longest_match.checked, token) {
            for token in self.longest_match.trivia.clone() {
                trivia.push(self.terminal(out, token, &context.enabled)?);
            }
        }
        let gap = match Term::choice(trivia) {
            none if none.is_nothing() => Term::EMPTY,
            trivia => Term::Call(out.add(Origin::Gap, false, trivia.star())),
        };
        let terminal =
            token.map_or(Ok(Term::EMPTY), |it| self.terminal(out, it, &context.enabled))?;
        Ok(Vec::from_iter((!terminal.is_nothing()).then_some(((gap, terminal), Language::NOTHING))))
    }

    fn write(&mut self, out: &mut Productions, usage: Usage, ways: Vec<Self::Way>) -> Result<Term> {
        let terms = ways.into_iter().map(|(gap, terminal)| {
            let terminal = match usage {
                Usage::Keep(_) => {
                    let is_next = terminal.clone().ahead();
                    Term::sequence([is_next, Term::Forget, Term::Keep(Box::new(terminal))])
                }
                Usage::Echo(token) => self.echo(out, token, terminal)?,
                Usage::Plain(_) | Usage::End => terminal,
            };
            Ok(Term::sequence([gap, terminal]))
        });
        Ok(Term::choice(terms.collect::<Result<Vec<_>>>()?))
    }
}
