//! What the structure learner needs to know about its target.

use crate::network::Symbol;

/// A sequence of symbols.
pub(crate) type Word = Vec<Symbol>;

/// Symbols of one kind tend to be allowed in the same places, so a few can be tried for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Lower,
    Upper,
    Digit,
    /// Punctuation, a common blank, or a token: each may well have a role of its own.
    Mark,
    Control,
    RareBlank,
    RareLetter,
    RareDigit,
    RareMark,
}

impl Kind {
    pub fn is_rare(self) -> bool {
        self >= Kind::Control
    }

    pub fn is_letter(self) -> bool {
        matches!(self, Kind::Lower | Kind::Upper | Kind::RareLetter)
    }
}

/// A set of words, known only through questions.
pub(crate) trait Language {
    /// Every symbol that a word may hold. Lower ones are plainer, and preferred in tests.
    fn symbols(&self) -> Vec<Symbol>;

    fn kind(&self, symbol: Symbol) -> Kind;

    fn accepts(&self, word: &[Symbol]) -> bool;

    /// Announces questions that are about to be asked.
    fn prefetch(&self, words: &[Word]);

    /// Whether an accepted word is worth learning. This may cost more than `accepts`, and is asked
    /// only before the hypothesis grows. After a no, `accepts` should say no as well.
    fn admits(&self, _word: &[Symbol]) -> bool {
        true
    }

    /// Symbols that often stand wherever this one does.
    fn twins(&self, _symbol: Symbol) -> Vec<Symbol> {
        Vec::new()
    }

    /// The symbol likeliest to share a class with this one, if there is an order among them.
    fn neighbour(&self, _symbol: Symbol) -> Option<Symbol> {
        None
    }

    /// Whether what this symbol opens must be a phrase by itself, with nothing before or after.
    fn opens_unit(&self, _symbol: Symbol) -> bool {
        false
    }

    /// Whether some answer has changed since this was last asked.
    fn take_revision(&self) -> bool {
        false
    }

    /// Whether answers can no longer be trusted.
    fn is_halted(&self) -> bool;

    /// Whether the remaining questions are better spent on testing than on looking for more.
    fn is_short(&self) -> bool {
        false
    }

    /// Hears how large the hypothesis has become.
    fn report(&self, _states: usize) {}
}
