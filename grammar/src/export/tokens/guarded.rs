//! Tokens for tools that try each one by itself, but can look ahead.
//!
//! Each token is written so that it matches only where the lexer would have chosen it, and only as
//! far as the lexer would have gone.

use std::collections::HashMap;

use super::rivalry::Rivalry;
use super::{Context, Reads, Tokens, Usage, as_written, first_match, refuse_echoes, refuse_token};
use crate::export::languages::Language;
use crate::export::productions::{Origin, Productions};
use crate::export::term::Term;
use crate::export::{ExportError, Result};
use crate::{Checked, Pattern, TokenId, TokenSet};

/// The most parts in the term of one token.
const LARGEST_TERM: usize = 2_000;

pub(in crate::export) struct Guarded<'g> {
    rivalry: Rivalry<'g>,
    /// The tool is a PEG parser with a stack, not one that tries regular expressions.
    is_peg: bool,
    /// Trivia is the same everywhere, so the tool can skip it by itself.
    implies_trivia: bool,
    terminals: HashMap<(TokenId, TokenSet), Term>,
}

impl<'g> Guarded<'g> {
    /// Trivia that the tool is to skip by itself becomes the implied productions of `out`.
    pub fn new(checked: &'g Checked, is_peg: bool, out: &mut Productions) -> Result<Self> {
        let (grammar, rivalry) = (checked.grammar(), Rivalry::new(checked)?);
        // The top of a stack serves for one echoed label a rule.
        refuse_echoes(checked, usize::from(is_peg))?;
        for (id, token) in grammar.tokens.iter().enumerate() {
            if !is_peg && matches!(token.pattern, Pattern::Nested { .. }) {
                return Err(refuse_token(checked, TokenId(id), "the nested delimiters"));
            }
            if let Some(rival) =
                rivalry.rivals[id].iter().next().filter(|_| token.pattern.is_delimited())
            {
                let what = format!("that {} can match past the opener", grammar.token_label(rival));
                return Err(refuse_token(checked, TokenId(id), &what));
            }
        }
        let varies = |token: &TokenId| rivalry.rivals[token.0].intersects(checked.contextual());
        let implies_trivia =
            !grammar.tight_start && !grammar.tight_end && !rivalry.trivia.iter().any(varies);
        let mut this = Self { rivalry, is_peg, implies_trivia, terminals: HashMap::new() };
        if implies_trivia {
            for token in this.rivalry.trivia.clone() {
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
        let tokens = &self.rivalry.checked.grammar().tokens;
        let (mut winners, mut racers) = (Vec::new(), TokenSet::new());
        // To say "not a keyword, then a name" is far shorter than to spell all other names.
        for rival in self.rivalry.rivals_among(token, enabled).iter() {
            let pattern = &tokens[rival.0].pattern;
            if pattern.is_delimited()
                || pattern.is_literal() && !tokens[token.0].pattern.is_literal()
            {
                winners.push(self.terminal(out, rival, enabled)?);
            } else {
                racers.insert(rival);
            }
        }
        winners.retain(|winner| !winner.is_nothing());
        let own = match self.delimited(out, token) {
            Some(own) => own,
            None => self.longest(token, racers)?,
        };
        let is_bare = tokens[token.0].name.is_none() && !self.rivalry.trivia.contains(&token);
        let term = match own {
            Term::Text(_) if is_bare && winners.is_empty() => own,
            _ if own.is_nothing() => own,
            _ => {
                let body = Term::sequence([Term::choice(winners).absent(), own]);
                Term::Call(out.add(Origin::Token(token), false, body))
            }
        };
        Ok(self.terminals.entry(key).or_insert(term).clone())
    }

    /// The match of a token that is longer than those of all `rivals`, or that wins a tie.
    fn longest(&mut self, token: TokenId, rivals: TokenSet) -> Result<Term> {
        let checked = self.rivalry.checked;
        let has_guard = |token| checked.automaton().guard(token).is_some();
        let written = as_written(checked, token).filter(first_match::is_longest);
        if let Some(written) = written.clone().filter(|_| rivals.is_empty() && !has_guard(token)) {
            return Ok(written);
        }
        let any_guard = has_guard(token) || rivals.iter().any(has_guard);
        let wins = self.rivalry.wins(token, rivals)?;
        let languages = &mut self.rivalry.languages;
        let bans = languages.outcomes(wins);
        let is_whole = languages.select(wins, bans.clone())? == languages.tokens[token.0];
        let never_backs_up =
            !has_guard(token) || checked.grammar().tokens[token.0].pattern.is_literal();
        if let (Some(written), &[ban], true) = (written, &bans[..], is_whole && never_backs_up) {
            return Ok(Term::sequence([written, languages.term(ban, limit)?.absent()]));
        }

        let mut graph = languages.graph(wins, |ban| Ok(languages.term(ban, limit)?.absent()))?;
        // A loop can run past the end of the match only if a match can end with more to come.
        let rows = languages.rows(wins);
        let can_end =
            |state: usize| rows[state].moves.last().is_some_and(|it| it.0 > languages.end());
        let can_overrun =
            (0..rows.len()).any(|state| can_end(state) && rows[state].moves.len() > 1);
        if self.is_peg && can_overrun {
            graph.wary = (0..rows.len()).filter(|&state| any_guard || !can_end(state)).collect();
        }
        Ok(Term::choice(graph.paths(limit)?.into_iter().map(|path| path.1)).join_texts())
    }

    fn delimited(&self, out: &mut Productions, token: TokenId) -> Option<Term> {
        let checked = self.rivalry.checked;
        let body = match &checked.grammar().tokens[token.0].pattern {
            Pattern::Nested { open, close } => {
                let id = out.reserve(Origin::Token(token), true);
                let (open, close) = (Term::text(open), Term::text(close));
                let other = Term::sequence([open.clone().absent(), Term::any()]);
                let inside =
                    Term::sequence([close.clone().absent(), Term::choice([Term::Call(id), other])]);
                out.list[id.0].body = Term::sequence([open, inside.star(), close]);
                Term::Call(id)
            }
            Pattern::Counted { open, fill, close } => {
                let fills = Term::Keep(Box::new(Term::Text((*fill).into()).star()));
                let closer =
                    Term::sequence([Term::text(&close.0), Term::Kept, Term::text(&close.1)]);
                let inside = Term::sequence([closer.clone().absent(), Term::any()]).star();
                Term::sequence([
                    Term::text(&open.0),
                    fills,
                    Term::text(&open.1),
                    inside,
                    closer,
                    Term::Forget,
                ])
            }
            Pattern::Literal { .. } | Pattern::Regex(_) => return None,
        };
        let guard = checked.automaton().guard(token).filter(|class| !class.ranges().is_empty());
        Some(Term::sequence([body].into_iter().chain(guard.map(|it| Term::class(it).absent()))))
    }

    /// The kept text, where `terminal` matches just that far.
    fn echo(&mut self, out: &mut Productions, token: TokenId, terminal: Term) -> Result<Term> {
        let checked = self.rivalry.checked;
        let wins = self.rivalry.wins(token, TokenSet::new())?;
        let bans = self.rivalry.languages.outcomes(wins);
        let (&[ban], false) = (&bans[..], checked.grammar().tokens[token.0].pattern.is_delimited())
        else {
            return Err(refuse_token(checked, token, "an echo"));
        };
        let ends = self.rivalry.languages.term(ban, limit)?.absent();
        let body = Term::sequence([terminal.absent().absent(), Term::Kept, ends]);
        Ok(Term::Call(out.add(Origin::Token(token), false, body)))
    }
}

fn limit(term: Term) -> Result<Term> {
    if term.walk().nth(LARGEST_TERM).is_some() { Err(ExportError::TooLarge) } else { Ok(term) }
}

impl Tokens for Guarded<'_> {
    /// The gap and the token.
    type Way = (Term, Term);

    fn looks_ahead(&self) -> bool {
        self.is_peg
    }

    fn notable(&self, next: &TokenSet) -> TokenSet {
        self.rivalry.notable(next)
    }

    fn reads(
        &mut self,
        out: &mut Productions,
        context: &Context,
        token: Option<TokenId>,
    ) -> Result<Reads<Self::Way>> {
        let mut trivia = Vec::new();
        if !self.implies_trivia && context.allows_gap(self.rivalry.checked, token) {
            for token in self.rivalry.trivia.clone() {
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

    fn write(
        &mut self,
        out: &mut Productions,
        token: Option<TokenId>,
        usage: Usage,
        ways: Vec<Self::Way>,
    ) -> Result<Term> {
        let terms = ways.into_iter().map(|(gap, terminal)| {
            let terminal = match (usage, token) {
                (Usage::Keep, _) => {
                    let is_next = terminal.clone().absent().absent();
                    Term::sequence([is_next, Term::Forget, Term::Keep(Box::new(terminal))])
                }
                (Usage::Echo, Some(token)) => self.echo(out, token, terminal)?,
                _ => terminal,
            };
            Ok(Term::sequence([gap, terminal]))
        });
        Ok(Term::choice(terms.collect::<Result<Vec<_>>>()?))
    }
}
