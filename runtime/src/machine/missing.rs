//! Parsing on as if the text had something that it lacks.

use super::input::Input;
use super::miss::Miss;
use super::run::Run;
use crate::builder::Build;
use crate::scan::Lexeme;
use crate::{Kind, Lexicon};

/// What recovery can insert.
#[derive(Clone, Copy)]
pub(super) enum Missing<K> {
    Token(K),
    /// A character, with which the text would have this token or this piece of trivia.
    Opener(Lexeme<K>),
}

impl<L: Lexicon, B: Build<L::Kind>> Run<'_, L, B> {
    /// Goes on as if the text had what is missing. Its node will be an error.
    pub(super) fn insert(&mut self, input: &mut Input<'_, L::Kind>, missing: Missing<L::Kind>) {
        (self.miss, self.foreseen) = (Miss::default(), None);
        match missing {
            Missing::Token(token) => {
                self.ahead = self.behind.insert(token, self.lexicon.bracket(token));
            }
            Missing::Opener(trivia) if self.lexicon.is_trivia(trivia.kind) => {
                self.builder.token(L::Kind::ERROR, trivia.start, trivia.end);
                self.behind = self.behind.past_trivia(trivia.end);
                self.look(input, self.behind);
            }
            Missing::Opener(token) => self.ahead = self.behind.respell(token),
        }
    }
}
