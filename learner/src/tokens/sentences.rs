//! Words over the lexicon's symbols, as the structure learner sees them.

use std::collections::BTreeSet;

use ostend_grammar::Role;

use super::gaps::{Gaps, Site, is_word};
use super::lexicon::Lexicon;
use crate::necessity::Necessity;
use crate::network::Symbol;
use crate::structure::{Context, Kind, Language, Word};

/// Answers for a word by writing a witness for each symbol, with blanks between.
pub(super) struct Sentences<'a, 'o> {
    pub gaps: Gaps<'a, 'o>,
    pub lexicon: Lexicon,
    /// Symbols that must repeat an earlier lexeme when they come after a certain other. All others
    /// are written differently each time, since an oracle may refuse a name that is used twice.
    pub repeating: BTreeSet<Pair>,
    pub necessity: Necessity<Word, Pair>,
}

/// A symbol, after the one that precedes it.
pub(super) type Pair = (Option<Symbol>, Symbol);

pub(super) fn pair_at(word: &[Symbol], index: usize) -> Pair {
    (index.checked_sub(1).map(|before| word[before]), word[index])
}

impl<'a, 'o> Sentences<'a, 'o> {
    pub fn new(gaps: Gaps<'a, 'o>) -> Self {
        let (lexicon, repeating, necessity) = Default::default();
        Sentences { gaps, lexicon, repeating, necessity }
    }

    /// A lexeme for each symbol.
    pub fn spell(&self, word: &[Symbol]) -> Vec<&str> {
        let (mut previous, mut fresh) = (None, 0);
        let spell = |&symbol: &Symbol| {
            let witnesses = &self.lexicon[symbol].witnesses;
            let repeats = self.repeating.contains(&(previous.replace(symbol), symbol));
            if witnesses.len() == 1 || repeats {
                return witnesses[witnesses.len() - 1].as_str();
            }
            fresh += 1;
            witnesses[(fresh - 1) % (witnesses.len() - 1)].as_str()
        };
        word.iter().map(spell).collect()
    }

    pub fn join(&self, lexemes: &[&str]) -> String {
        lexemes.join(self.gaps.spacer.encode_utf8(&mut [0; 4]))
    }

    pub fn render(&self, word: &[Symbol]) -> String {
        self.join(&self.spell(word))
    }

    /// The text around `symbol` in a context.
    pub fn site(&self, context: &Context, symbol: Symbol) -> Site {
        let lexemes = self.spell(&context.around(&[&[symbol]]));
        let (before, after) =
            (&lexemes[..context.before.len()], &lexemes[context.before.len() + 1..]);
        Site {
            before: self.join(&[before, &[""]].concat()),
            after: self.join(&[&[""], after].concat()),
        }
    }

    /// What a literal would be if it were not a token: a name, or two tokens with a blank between.
    pub fn stand_in(&self, symbol: Symbol) -> Option<String> {
        let literal = self.lexicon[symbol].literal()?;
        let (other, length) = self
            .lexicon
            .longest(literal, |other| other != symbol && !self.lexicon.is_trivia(other))?;
        if length == literal.len() {
            let is_soft = self.lexicon[symbol].role == Role::Contextual;
            return self.lexicon[other].witnesses.iter().rev().nth(1).filter(|_| is_soft).cloned();
        }
        let (head, tail) = literal.split_at(length);
        (!literal.contains(is_word) && self.lexicon.lex(tail).is_ok())
            .then(|| self.join(&[head, tail]))
    }

    /// Whether each contextual literal of an accepted word is needed. Where its stand-in will do, the
    /// oracle does not read it as that literal.
    fn needs_its_literals(&self, word: &[Symbol]) -> bool {
        let mut contextual =
            (0..word.len()).filter(|&index| self.lexicon[word[index]].role == Role::Contextual);
        contextual.all(|index| {
            self.stand_in(word[index]).is_none_or(|stand_in| {
                self.necessity.counts(word[..=index].to_vec(), pair_at(word, index), || {
                    let mut lexemes = self.spell(word);
                    lexemes[index] = &stand_in;
                    !self.gaps.asker.accepts(&self.join(&lexemes))
                })
            })
        })
    }

    /// The text for a word, unless the lexer would read that as other symbols.
    fn question(&self, word: &[Symbol]) -> Option<String> {
        let text = self.render(word);
        let swallows = |&symbol: &Symbol| self.lexicon[symbol].takes_spacer;
        let is_read_back =
            || self.lexicon.lex(&text).is_ok_and(|lexemes| self.lexicon.word(&lexemes) == word);
        let is_usable =
            |&symbol: &Symbol| !self.lexicon[symbol].retired && !self.lexicon.is_trivia(symbol);
        (word.iter().all(is_usable) && (!word.iter().any(swallows) || is_read_back()))
            .then_some(text)
    }
}

impl Language for Sentences<'_, '_> {
    fn symbols(&self) -> Vec<Symbol> {
        let symbols = self.lexicon.symbols().iter().copied();
        let mut symbols: Vec<Symbol> =
            symbols.filter(|&symbol| !self.lexicon.is_trivia(symbol)).collect();
        symbols.sort();
        symbols
    }

    fn kind(&self, _symbol: Symbol) -> Kind {
        Kind::Mark
    }

    fn accepts(&self, word: &[Symbol]) -> bool {
        self.question(word)
            .is_some_and(|text| self.gaps.asker.accepts(&text) && self.needs_its_literals(word))
    }

    fn prefetch(&self, words: &[Word]) {
        self.gaps
            .asker
            .prefetch(&words.iter().filter_map(|word| self.question(word)).collect::<Vec<_>>());
    }

    /// The literals and cells that a type could be mistaken for: a keyword may be a name as well.
    fn twins(&self, symbol: Symbol) -> Vec<Symbol> {
        let Some(automaton) = self.lexicon[symbol].automaton() else { return Vec::new() };
        self.symbols()
            .into_iter()
            .filter(|&other| {
                other != symbol
                    && self.lexicon[other].role != Role::Contextual
                    && automaton.accepts(&self.lexicon[other].witnesses[0])
            })
            .collect()
    }

    fn take_revision(&self) -> bool {
        self.necessity.take_revision()
    }

    fn is_halted(&self) -> bool {
        self.gaps.asker.is_halted()
    }

    fn is_short(&self) -> bool {
        self.gaps.asker.is_short()
    }

    fn report(&self, states: usize) {
        self.gaps.asker.report_size(self.lexicon.symbols().len(), states);
    }
}
