//! Which token wins a tie, and which lexeme stands for each token in queries.

use std::collections::BTreeMap;
use std::rc::Rc;

use ostend_grammar::{Role, TokenId};

use super::Lexer;
use super::lexicon::{Kin, Readings};
use super::witness::Witness;

impl Lexer<'_, '_> {
    /// The readings of `text` where the token `id` may stand, if it is one lexeme there.
    pub(super) fn readings_of(&self, id: TokenId, text: &str) -> Option<Readings> {
        // No token has this id, so it opens no gate.
        let anywhere = Some(TokenId(usize::MAX));
        let previous = self.lexicon[id].gate.iter().flatten().next().map_or(anywhere, |it| *it);
        let (readings, length) = self.lexicon.next(text, previous)?;
        // Every touching variant matches at the end of a text.
        (length == text.len()).then(|| readings.filter(|it| self.lexicon.loose(it) == it))
    }

    /// Brings the order of the tokens and their witnesses up to date.
    pub(super) fn refresh(&mut self) {
        let covers: BTreeMap<TokenId, Vec<String>> =
            self.types.iter().map(|(&id, it)| (id, it.cover())).collect();
        let lexicon = &self.lexicon;
        // A type comes after those whose witnesses it matches, so that they keep them. Otherwise the
        // newer comes first, as it was made for what the older was wrong about.
        let witnesses = Vec::from_iter(covers.keys().map(|&id| (id, lexicon[id].witness.text(0))));
        let width = |id: TokenId| {
            let id = lexicon.loose(id);
            let matched =
                witnesses.iter().filter(|it| it.0 != id && lexicon[id].matcher.matches(&it.1));
            let (count, is_wider) = (matched.clone().count(), matched.clone().any(|it| it.0 < id));
            (
                count,
                if is_wider || lexicon[id].is_literal() { id.0 as isize } else { -(id.0 as isize) },
            )
        };
        let mut order = Vec::from_iter(lexicon.ids());
        order.sort_by_cached_key(|&id| {
            let token = &lexicon[id];
            let is_blank = token.role() == Role::Trivia && id.0 == 0;
            let is_touching = token.kin == Some(Kin::Touching);
            let is_first = token.gate.is_some() && !token.is_bare;
            (!is_first, !is_blank, !token.is_bare, !token.is_literal(), width(id), !is_touching)
        });
        Rc::make_mut(&mut self.lexicon).arrange(order);

        for id in self.lexicon.ids() {
            let is_own = |text: &str| self.readings_of(id, text).is_some_and(|it| it.first() == id);
            let token = &self.lexicon[id];
            let mut witness = self.lexicon[token.model.unwrap_or(id)].witness.clone();
            if let Some(cover) = covers.get(&id).filter(|it| !it.is_empty()) {
                let is_plain = |text: &str| {
                    text.contains(['q', '1', '~']) && text.chars().all(|c| c.is_ascii_graphic())
                };
                let current = witness.text(0);
                let is_seed = !self.lexicon[id].is_chosen;
                if is_seed || !is_own(&current) || !self.lexicon[id].matcher.matches(&current) {
                    let plain = cover
                        .iter()
                        .min_by_key(|it| (!is_own(it), !is_plain(it), it.len(), !it.contains('q')));
                    let plain = plain.filter(|it| is_own(it) || !is_own(&current));
                    let is_fit = |text: &str| !self.linked.contains(&id) && is_own(text);
                    witness = plain.map_or(witness, |it| Witness::like(it, is_fit));
                }
            }
            let readings = match token.model_if(Kin::Touching) {
                Some(model) => Some(Readings::only(id).then(self.lexicon[model].readings)),
                None => self.readings_of(id, &witness.text(0)).filter(|it| it.first() == id),
            };
            let sealed =
                self.types.get(&id).filter(|_| !self.is_spaced()).and_then(|it| it.sealed());
            let token = &mut Rc::make_mut(&mut self.lexicon).tokens[id.0];
            token.sealed = sealed;
            token.is_chosen |= covers.get(&id).is_some_and(|it| !it.is_empty());
            (token.witness, token.readings) = (witness, readings.unwrap_or(Readings::only(id)));
        }
    }
}
