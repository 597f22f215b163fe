//! Reads `only` and `unchecked` lines.

use std::ops::Range;

use super::{Mention, Reader, Result};
use crate::notation::lex::Word;
use crate::{ErrorKind, Expr, Restriction, RuleId};

/// A name, and where it stands.
pub(super) type Named<'t> = (&'t str, Range<usize>);

/// A restriction whose names are not resolved yet.
pub(super) struct Only<'t> {
    pub subject: Mention<'t>,
    inside: Vec<Named<'t>>,
    not_across: Vec<Named<'t>>,
}

impl<'t> Reader<'t> {
    pub(super) fn only(&mut self) -> Result<()> {
        self.spans.restrictions.push(self.span.clone());
        let subject = self.mention("a token or a rule")?;
        self.keyword("in")?;
        let mut inside = self.names()?;
        let mut not_across = Vec::new();
        // Either word alone can name a rule.
        let is_divide = |pair: &[Named<'_>]| (pair[0].0, pair[1].0) == ("not", "across");
        if let Some(divide) = inside.windows(2).skip(1).position(is_divide) {
            not_across.extend(inside.drain(divide + 1..).skip(2));
            if not_across.is_empty() {
                return Err(self.expected("a rule"));
            }
        }
        self.restrictions.push(Only { subject, inside, not_across });
        Ok(())
    }

    pub(super) fn unchecked(&mut self) -> Result<()> {
        let names = self.names()?;
        self.unchecked.extend(names);
        Ok(())
    }

    fn names(&mut self) -> Result<Vec<Named<'t>>> {
        let mut names = vec![self.name("a rule")?];
        while matches!(self.word, Word::Name(_)) {
            names.push(self.name("a rule")?);
        }
        Ok(names)
    }

    /// The restrictions and the unchecked rules, given what each mention means.
    pub(super) fn resolve_restrictions(
        &self,
        meaning: impl Fn(&Mention<'t>) -> Option<Expr>,
    ) -> Result<(Vec<Restriction>, Vec<RuleId>)> {
        let rule = |(name, span): &Named<'t>| match meaning(&Mention::Name(name)) {
            Some(Expr::Rule(rule)) => Ok(rule),
            _ => Err(self.error(ErrorKind::Name, format!("`{name}` is not a rule"), span.clone())),
        };
        let rules = |names: &[Named<'t>]| names.iter().map(rule).collect::<Result<Vec<_>>>();
        let restrictions =
            self.restrictions.iter().zip(&self.spans.restrictions).map(|(it, span)| {
                let subject = meaning(&it.subject).ok_or_else(|| {
                    self.error(
                        ErrorKind::Name,
                        "the grammar has no such token or rule",
                        span.clone(),
                    )
                })?;
                Ok(Restriction {
                    subject,
                    inside: rules(&it.inside)?,
                    not_across: rules(&it.not_across)?,
                })
            });
        Ok((restrictions.collect::<Result<_>>()?, rules(&self.unchecked)?))
    }
}
