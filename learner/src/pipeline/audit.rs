//! Looks for what the hypothesis accepts wrongly, in its tokens as well as its structure.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Run;
use crate::lexer::context::Context;
use crate::query::{Asked, Search};
use crate::structure::are_ample;
use crate::{Purpose, tuning};

impl Run<'_, '_, '_> {
    /// Takes out of the hypothesis what the oracle refuses.
    pub(super) fn audit(&mut self) -> Asked {
        let _charge = self.queries.charge(Purpose::Auditing);
        if !are_ample(self.texts) {
            self.audit_members()?;
            self.audit_words()?;
        }
        for _ in 0..tuning::IDLE_TRIALS {
            if self.structure.is_outgrown() || !self.structure.audit(&mut self.rng)? {
                break;
            }
        }
        Ok(())
    }

    /// Tries unusual members of each type at each of its places.
    fn audit_members(&mut self) -> Asked {
        for (tokens, site) in self.structure.token_sites() {
            let members = tokens.iter().flat_map(|&id| self.lexer.unusual_members(id));
            let texts = Vec::from_iter(members.map(|it| site.with(&[&it])));
            self.queries.prefetch(&texts)?;
            for text in texts {
                if !self.queries.accepts(&text)? {
                    self.reconcile(&text)?;
                }
            }
        }
        Ok(())
    }

    /// Tries soft keywords and the examples' words at each place that takes a name.
    fn audit_words(&mut self) -> Asked {
        let _charge = self.queries.charge(Purpose::Keywords);
        let (sites, before) = (self.structure.token_sites(), Rc::clone(self.lexer.lexicon()));
        for name in before.ids().filter(|&id| !before[id].is_literal()) {
            let witness = before[name].witness.text(0);
            let shown = self.lexer.sites(name);
            let own = sites.iter().filter(|it| it.0.contains(&name)).map(|it| &it.1).chain(&shown);
            let own = own.filter_ok(|it| self.queries.accepts(&it.with(&[&witness])))?;
            let mut words = self.lexer.doubtful_words(name);
            words.truncate(self.queries_for_words / own.len().max(1));
            let texts = words.iter().flat_map(|word| own.iter().map(|it| it.with(&[word])));
            let texts = Vec::from_iter(texts);
            let suspects = BTreeSet::from_iter(self.queries.sift(&texts)?);
            for word in words {
                let is_name = |site: &&&Context| {
                    let at = before
                        .scan(&site.pieces[0])
                        .lexemes
                        .iter()
                        .filter(|it| !before.is_trivia(it))
                        .count();
                    self.structure
                        .spelled_tokens(&site.with(&[&word]))
                        .is_some_and(|it| it.get(at) == Some(&name))
                };
                let places = own.iter().filter(|it| suspects.contains(&it.with(&[&word])));
                let places = Vec::from_iter(places.filter(is_name));
                let asked = self.queries.count();
                self.queries
                    .prefetch(&Vec::from_iter(places.iter().map(|it| it.with(&[&word]))))?;
                let refused = places
                    .into_iter()
                    .filter_ok(|it| Ok(!self.queries.accepts(&it.with(&[&word]))?))?;
                self.queries_for_words =
                    self.queries_for_words.saturating_sub(self.queries.count() - asked);
                let longer = word.repeat(2);
                let is_reserved = |site: &&&Context| {
                    // Where the word stands already, it may be refused for standing twice.
                    let alone = Context {
                        pieces: site.pieces.iter().map(|it| it.replace(&word, &longer)).collect(),
                    };
                    Ok(self.queries.accepts(&site.with(&[&longer]))?
                        && !self.queries.accepts(&alone.with(&[&word]))?)
                };
                if let Some(site) = refused.iter().copied().find_ok(is_reserved)? {
                    self.lexer.reserve(&word, name, site)?;
                }
            }
        }
        if before != *self.lexer.lexicon() {
            self.follow_lexer()?;
            self.read_examples(false)?;
        }
        Ok(())
    }
}
