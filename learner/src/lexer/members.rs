//! Lexemes that are worth trying at each place of a type.

use ostend_grammar::TokenId;

use super::Lexer;
use super::context::{is_word, marks};
use super::membership::Extent;
use crate::tuning;

impl Lexer<'_, '_> {
    /// Members of a type that differ from its witness, to try where that stands.
    pub fn unusual_members(&self, id: TokenId) -> Vec<String> {
        let learner = self.types.get(&id).filter(|_| !self.linked.contains(&id));
        let Some(learner) = learner else { return Vec::new() };
        let mut members = learner.richest();
        members.truncate(tuning::MEMBERS_AUDITED / 2);
        if learner.definition.is_single {
            members.extend(marks().map(String::from));
        } else if learner.definition.extent == Extent::Tight {
            let cover = learner.cover();
            let stride = cover.len().div_ceil(tuning::MEMBERS_AUDITED).max(1);
            members.extend(
                cover
                    .into_iter()
                    .rev()
                    .step_by(stride)
                    .filter(|it| !it.starts_with(char::is_alphabetic)),
            );
        }
        members.retain(|it| self.readings_of(id, it).is_some_and(|it| it.contains(id)));
        members
    }

    /// Lexemes of closed free text that its type refuses, and that some place may take: with another
    /// mark in the body, or with another token, as `"&lt;"` has.
    pub fn richer_texts(&self, id: TokenId) -> Vec<String> {
        let Some(learner) = self.types.get(&id).filter(|it| it.definition.extent == Extent::Closed)
        else {
            return Vec::new();
        };
        let cover = learner.cover();
        let Some((open, close)) = cover.iter().find_map(|it| it.split_once('q')) else {
            return Vec::new();
        };
        let covers = self
            .types
            .values()
            .filter(|it| it.definition.extent == Extent::Tight)
            .flat_map(|it| it.cover().into_iter().take(2));
        let literals =
            self.lexicon.tokens.iter().filter_map(|it| it.matcher.literal()).map(str::to_owned);
        let parts =
            covers.chain(literals).filter(|it| !it.starts_with(is_word) && !it.contains(close));
        let texts = parts.map(|it| format!("{open}q{it}{close}"));
        texts.filter(|it| !self.lexicon[id].matcher.matches(it)).take(tuning::MARKS_TRIED).collect()
    }

    /// Lexemes that the oracle refuses only for their length or their value, each in its context.
    pub fn past_limits(&self) -> impl Iterator<Item = String> {
        let types = self.types.values();
        types.filter_map(|it| Some(it.definition.context.with(&[it.past_limit.as_ref()?])))
    }
}
