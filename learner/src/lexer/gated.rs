//! Types that are read only after one token, as they would swallow their neighbours elsewhere. An
//! address after `@` may hold nearly any mark.

use std::collections::BTreeMap;

use ostend_grammar::TokenId;

use super::Lexer;
use super::context::Context;
use super::membership::{Definition, Extent};
use crate::query::Asked;

/// The halves of a run of characters that is hardly a token of any language.
const JUMBLE: [&str; 2] = ["q?~", "^q"];

impl Lexer<'_, '_> {
    /// Makes a type for `lexeme` that is read only after the literal `previous`.
    pub(super) fn admit_gated(
        &mut self,
        previous: Option<TokenId>,
        context: Context,
        lexeme: &str,
    ) -> Asked {
        if !previous.is_some_and(|it| self.lexicon[it].is_literal()) {
            return Ok(());
        }
        let mut definition = Definition::new(Extent::Tight, context);
        definition.after = previous;
        let id = self.new_type_at(definition, lexeme, None)?;
        id.map_or(Ok(()), |id| self.settle_type(id))
    }

    /// Whether `text` has a lexeme of such a type.
    pub fn has_gated(&self, text: &str) -> bool {
        let is_gated =
            |id: TokenId| self.types.get(&id).is_some_and(|it| it.definition.after.is_some());
        self.lexicon.scan(text).lexemes.iter().any(|it| is_gated(it.readings.first()))
    }

    /// Makes such a type after each literal that any run of characters may follow. Ample
    /// examples would have shown one.
    pub(super) fn find_wildcards(&mut self) -> Asked {
        let (tester, jumble) = (self.tester, JUMBLE.concat());
        let is_plain =
            |id: TokenId| self.extent(id) == Some(Extent::Tight) && self.lexicon[id].gate.is_none();
        let sites = self.seen.sites.iter().filter(|it| is_plain(*it.0)).flat_map(|it| it.1);
        let sites =
            BTreeMap::from_iter(sites.map(|([previous, _], site)| (*previous, (**site).clone())));
        for (previous, site) in sites {
            let is_wild = tester.is_spaced
                && !self.is_ample
                && previous.is_some_and(|it| self.lexicon[it].is_literal())
                && tester.fits(&site, &[&jumble])?
                && !tester.fits(&site, &[&JUMBLE.join(" ")])?;
            if is_wild && self.attempt(|lexer| lexer.admit_gated(previous, site, &jumble))? {
                self.seen
                    .sites
                    .values_mut()
                    .for_each(|it| it.retain(|sides, _| sides[0] != previous));
            }
        }
        Ok(())
    }
}
