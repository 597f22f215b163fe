//! The tokens as a grammar states them.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{Role, TokenId};

use regex_syntax::hir::ClassUnicode;

use super::Lexer;
use super::context::is_word;
use super::lexicon::Kin;
use crate::network::{CharState, Shape, StateId, Terminal};
use crate::present::class;

/// The automaton of one text.
fn spelled(text: &str) -> Vec<CharState> {
    let state =
        |(at, c)| CharState { accepting: false, edges: vec![(class::of([c]), StateId(at + 1))] };
    let last = CharState { accepting: true, edges: Vec::new() };
    text.chars().enumerate().map(state).chain([last]).collect()
}

/// The automaton of a text with any blanks after its first character.
fn padded(text: &str) -> Shape {
    let mut states = spelled(text);
    states[1].edges.push((class::of([' ', '\t']), StateId(1)));
    Shape::Automaton(states)
}

impl Lexer<'_, '_> {
    /// The terminals for rules that read the tokens in `used`, and the new id of each token.
    pub fn terminals(
        &self,
        used: &BTreeSet<TokenId>,
        stops: &[TokenId],
    ) -> (Vec<Terminal>, BTreeMap<TokenId, TokenId>) {
        let lexicon = &self.lexicon;
        let is_matched = |id: TokenId, text: &str| {
            used.iter().any(|&it| {
                it != id && lexicon[it].kin != Some(Kin::Echo) && lexicon[it].matcher.matches(text)
            })
        };
        let is_kept = |id: TokenId| {
            let token = &lexicon[id];
            let is_reserved = |word: &str| word.contains(is_word) && is_matched(id, word);
            match token.role() {
                Role::Trivia => true,
                Role::Contextual => used.contains(&id),
                Role::Global => {
                    used.contains(&id) || token.matcher.literal().is_some_and(is_reserved)
                }
            }
        };
        let (mut terminals, mut ids) = (Vec::<Terminal>::new(), BTreeMap::new());
        for &id in
            lexicon.order.iter().filter(|&&id| is_kept(id) && lexicon[id].kin != Some(Kin::Echo))
        {
            let (token, mut terminal) = (&lexicon[id], lexicon[id].matcher.terminal.clone());
            // Of tokens that match the same text, the parser takes the one that it expects.
            let shares_text = match (token.matcher.literal(), self.types.get(&id)) {
                (Some(text), _) => used.iter().any(|&it| {
                    lexicon[it].gate.is_some()
                        && lexicon[it].kin.is_none()
                        && lexicon[it].matcher.matches(text)
                }),
                (_, Some(learner)) => learner.cover().iter().any(|text| {
                    used.iter().any(|&it| {
                        it != id
                            && self.types.contains_key(&it)
                            && lexicon[it].matcher.matches(text)
                    })
                }),
                _ => false,
            };
            if terminal.role == Role::Global && (shares_text || token.gate.is_some()) {
                terminal.role = Role::Contextual;
            }
            if !self.is_spaced() {
                // No rule has two words in a row, so the longest match does the guard's work.
                terminal.not_before = ClassUnicode::empty();
            } else if terminal.role == Role::Contextual && self.types.contains_key(&id) {
                terminal.not_before.union(&self.swallowed_after(id));
            }
            // A literal would win every tie with its touching variant.
            let has_variant = used
                .iter()
                .any(|&it| lexicon[it].model_if(Kin::Touching) == Some(lexicon.loose(id)));
            if let Some(text) = token.matcher.literal().filter(|_| has_variant) {
                terminal.shape = Shape::Automaton(spelled(text));
            }
            if let Some(text) = token.matcher.literal().filter(|_| token.matcher.is_padded) {
                terminal.shape = padded(text);
            }
            terminal = lexicon.layout_terminal(id, used, stops).unwrap_or(terminal);
            ids.insert(id, TokenId(terminals.len()));
            terminals.push(terminal);
        }
        // Where no name competes, a soft keyword would match the start of one.
        for (&id, new) in
            ids.iter().filter(|it| self.is_spaced() && lexicon[*it.0].matcher.literal().is_some())
        {
            let is_global =
                |it: &TokenId| ids.get(it).is_some_and(|it| terminals[it.0].role == Role::Global);
            let longer = format!("{}q", lexicon[id].witness.text(0));
            if !self.types.keys().any(|it| is_global(it) && lexicon[*it].matcher.matches(&longer))
                && lexicon[id].model.is_none()
            {
                terminals[new.0].not_before.union(&self.swallowed_after(id));
            }
        }
        (terminals, ids)
    }

    /// The digits or letters before which a token is never read, since another would match more.
    /// That other may not compete in the grammar, if it is contextual too.
    fn swallowed_after(&self, id: TokenId) -> ClassUnicode {
        let (lexicon, witness) = (&self.lexicon, self.lexicon[id].witness.text(0));
        let is_swallowed = |c: char| {
            let text = format!("{witness}{c}");
            let mut others =
                self.types.keys().filter(|&&it| it != id && lexicon[it].gate.is_none());
            !lexicon[id].matcher.matches(&text)
                && others.any(|&it| lexicon[it].matcher.matches(&text))
        };
        let is_followed = |c: char| self.followers.contains(&(id, c));

        class::of(('0'..='z').filter(|&c| is_word(c) && !is_followed(c) && is_swallowed(c)))
    }
}
