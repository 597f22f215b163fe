//! Which type a name, a number or a like lexeme belongs to.
//!
//! As in a lexer written by hand, lexemes that start alike are of one type, wherever they stand.
//! A place that takes only some of them gets a narrower type later.

use ostend_grammar::TokenId;

use super::Lexer;
use super::context::{Context, Sort, is_mark, is_word};
use super::membership::{Definition, Extent, Family, Hallmark};
use super::token_type::TokenType;
use crate::query::{Asked, Search};
use crate::shrink::{Cut, deletions, shrink};
use crate::tuning;

/// The marks that a lexeme starts with.
fn sigil(lexeme: &str) -> &str {
    &lexeme[..lexeme.find(|c| !is_mark(c)).unwrap_or(0)]
}

impl Lexer<'_, '_> {
    fn family(&self, context: &Context, lexeme: &str) -> Asked<Family> {
        let marks = sigil(lexeme);
        let (is_number, own) = (
            lexeme[marks.len()..].starts_with(|c: char| c.is_ascii_digit()),
            Family::Sigil(marks.to_owned()),
        );
        let is_known = self.types.values().any(|it| it.family.as_ref() == Some(&own));
        Ok(match (marks, is_number) {
            ("", false) => Family::Name,
            ("", true) => Family::Number,
            (_, true) if !is_known && self.tester.fits(context, &[marks, "1"])? => Family::Number,
            _ => own,
        })
    }

    /// The hallmark of a lexeme that cannot be cut down to a few characters, as a date cannot.
    fn rigid_hallmark(&self, context: &Context, lexeme: &str) -> Asked<Option<Hallmark>> {
        let Some(hallmark) = Hallmark::of(lexeme).filter(|_| lexeme.starts_with(is_word)) else {
            return Ok(None);
        };
        let least = if lexeme.starts_with(char::is_numeric) {
            tuning::RIGID_NUMBER
        } else {
            tuning::RIGID_NAME
        };
        let mark = lexeme.chars().find(|&c| is_mark(c));
        let cuts = |it: &[char]| match it.len() < least {
            true => Vec::new(),
            false => deletions(it.len())
                .chain((1..it.len()).map(|at| at..it.len()))
                .map(Cut::deletion)
                .collect(),
        };
        let gist = shrink(self.tester.queries, lexeme.chars().collect(), cuts, |it| {
            let text = String::from_iter(it);
            Ok(text.starts_with(is_word)
                && it.iter().any(|&c| Some(c) == mark)
                && self.tester.fits(context, &[&text])?)
        })?;
        Ok((gist.len() >= least).then_some(hallmark))
    }

    /// The tight types that may follow `previous`, with those first that have a hallmark.
    fn tight_types(&self, previous: Option<TokenId>) -> Vec<(TokenId, &TokenType)> {
        let types = self.types.iter().map(|(&id, it)| (id, it));
        let mut types = Vec::from_iter(types.filter(|&(id, it)| {
            it.definition.extent == Extent::Tight
                && !it.definition.is_single
                && self.lexicon[id].may_follow(previous)
        }));
        types.sort_by_key(|&(id, it)| {
            (self.lexicon[id].gate.is_none(), it.definition.hallmark.is_none(), it.family.is_none())
        });
        types
    }

    /// A type of names that holds `lexeme` as it is defined, as that of `a-b` may hold `-b`.
    pub(super) fn name_type_for(
        &self,
        previous: Option<TokenId>,
        lexeme: &str,
    ) -> Asked<Option<TokenId>> {
        let names = self
            .tight_types(previous)
            .into_iter()
            .filter(|it| it.1.definition.starts_with(Sort::Letter));
        Ok(names.find_ok(|it| it.1.would_hold(lexeme, self.tester))?.map(|it| it.0))
    }

    /// Adds `lexeme` to the type of its family, unless that is the type `except`, or else to a new
    /// one. Returns whether it has.
    pub(super) fn admit_member(
        &mut self,
        context: &Context,
        previous: Option<TokenId>,
        lexeme: &str,
        except: Option<TokenId>,
    ) -> Asked<bool> {
        let (family, hallmark) =
            (self.family(context, lexeme)?, self.rigid_hallmark(context, lexeme)?);
        let is_kin = |it: &TokenType| {
            it.family.as_ref() == Some(&family) && it.definition.hallmark == hallmark
        };
        let is_gated =
            |id: TokenId| self.lexicon[id].gate.is_some() && self.types[&id].family.is_none();
        let mut kin = self
            .tight_types(previous)
            .into_iter()
            .find(|it| is_kin(it.1) || is_gated(it.0))
            .map(|it| it.0);
        if kin.is_none() && family == Family::Name {
            // Letters before a number may be optional: `v1.0`.
            let rest = lexeme.trim_start_matches(char::is_alphabetic);
            let mut numbers = self
                .tight_types(previous)
                .into_iter()
                .filter(|it| it.1.family == Some(Family::Number));
            let is_optional = |it: &(TokenId, &TokenType)| {
                Ok(rest.contains(is_mark)
                    && it.1.would_take(lexeme, self.tester)?
                    && it.1.would_take(rest, self.tester)?
                    && self.tester.fits(context, &[rest])?)
            };
            kin = numbers.by_ref().find_ok(is_optional)?.map(|it| it.0);
        }
        if kin.is_none() && matches!(family, Family::Sigil(_)) {
            kin = self.name_type_for(previous, lexeme)?;
        }
        if kin.is_some_and(|id| {
            Some(id) == except || except.is_some() && self.lexicon[id].matcher.matches(lexeme)
        }) {
            return Ok(false);
        }
        // A type that is settled has places that take no more than it.
        let takes = |id: &TokenId| self.types[id].would_take(lexeme, self.tester);
        let same = self
            .tight_types(previous)
            .into_iter()
            .filter(|it| is_kin(it.1) && Some(it.0) != except)
            .map(|it| it.0);
        let taker = kin.into_iter().chain(same).find_ok(takes)?;
        // Two types overlap without one holding the other, and what they share needs a third.
        if except.is_some() && taker.is_some_and(|id| self.lexicon[id].matcher.matches(lexeme)) {
            return Ok(false);
        }
        let is_wider_here = |id: &TokenId| {
            Ok(!self.types[id].is_settled
                && self.tester.fits(context, &[&self.lexicon[*id].witness.text(0)])?)
        };
        match taker.or(kin.into_iter().find_ok(is_wider_here)?) {
            Some(id) => {
                if taker.is_none() {
                    let wider = self.short_context(context, &[lexeme], &[])?;
                    self.types.entry(id).and_modify(|it| it.definition.add_context(wider));
                }
                self.extend_type(id, lexeme)?;
            }
            None => {
                let mut definition = Definition::new(Extent::Tight, context.clone());
                let ones = lexeme.replace(|c: char| c.is_ascii_digit(), "1");
                definition.has_fields = hallmark.is_some()
                    && family == Family::Number
                    && self.tester.fits(context, &[&ones])?;
                definition.hallmark = hallmark;
                if !self.is_spaced() {
                    definition.within = super::unspaced::run_characters();
                }
                let refused = except.map(|it| self.lexicon[it].witness.text(0));
                if let Some(id) = self.new_type_at(definition, lexeme, refused.as_deref())? {
                    self.types.entry(id).and_modify(|it| it.family = Some(family));
                }
            }
        }
        Ok(true)
    }
}
