//! Learning a set of texts character by character: a whole language that has no trivia, or one token.

mod alphabet;

pub(crate) use alphabet::{Alphabet, PLAIN, class_of, contains, kind_of, marks, members_of};

use std::ops::Range;

use crate::asker::Asker;
use crate::bisect::last_before_change;
use crate::network::{Network, Symbol, Terminals};
use crate::route::Route;
use crate::structure::{Kind, Language, Limits, Structure, Word, force};

/// Unicode versions differ in thousands of places, so the alphabet must stop growing somewhere.
pub(crate) const MAX_SYMBOLS: usize = 260;

pub(crate) const LANGUAGE_LIMITS: Limits = Limits { states: 900, modules: 24, probes: 8 };

/// A set of texts, known only through questions. The methods are those of [`Language`].
pub(crate) trait Texts {
    fn accepts(&self, text: &str) -> bool;

    fn prefetch(&self, texts: &[String]);

    fn admits(&self, _text: &str) -> bool {
        true
    }

    fn is_halted(&self) -> bool;

    fn is_short(&self) -> bool {
        false
    }

    fn report(&self, _symbols: usize, _states: usize) {}
}

impl Texts for &Asker<'_> {
    fn accepts(&self, text: &str) -> bool {
        Asker::accepts(self, text)
    }

    fn prefetch(&self, texts: &[String]) {
        Asker::prefetch(self, texts);
    }

    fn is_halted(&self) -> bool {
        Asker::is_halted(self)
    }

    fn report(&self, symbols: usize, states: usize) {
        self.report_size(symbols, states);
    }
}

/// Texts as words over an alphabet.
pub(crate) struct Spelled<T> {
    pub texts: T,
    pub alphabet: Alphabet,
}

impl<T: Texts> Language for Spelled<T> {
    fn symbols(&self) -> Vec<Symbol> {
        self.alphabet.symbols().collect()
    }

    fn kind(&self, symbol: Symbol) -> Kind {
        self.alphabet.kind(symbol)
    }

    fn accepts(&self, word: &[Symbol]) -> bool {
        self.texts.accepts(&self.alphabet.render(word))
    }

    fn prefetch(&self, words: &[Word]) {
        self.texts
            .prefetch(&words.iter().map(|word| self.alphabet.render(word)).collect::<Vec<_>>());
    }

    fn admits(&self, word: &[Symbol]) -> bool {
        self.texts.admits(&self.alphabet.render(word))
    }

    fn twins(&self, symbol: Symbol) -> Vec<Symbol> {
        let shown = self.alphabet.shown(symbol);
        // Digits in a base above ten go on with the first letters.
        let larger_base = ['a', 'A'].into_iter().filter(|_| shown == '9');
        let cases = shown.to_lowercase().chain(shown.to_uppercase()).chain(larger_base);
        cases.filter(|&c| c != shown).map(|c| self.alphabet.symbol(c)).collect()
    }

    /// A class that is not the whole alphabet is often its start, as hexadecimal digits are.
    fn neighbour(&self, symbol: Symbol) -> Option<Symbol> {
        let neighbour = match self.alphabet.shown(symbol) {
            'a' => 'b',
            'A' => 'B',
            'b'..='z' => 'a',
            'B'..='Z' => 'A',
            _ => return None,
        };
        Some(self.alphabet.symbol(neighbour))
    }

    fn is_halted(&self) -> bool {
        self.texts.is_halted()
    }

    fn is_short(&self) -> bool {
        self.texts.is_short()
    }

    fn report(&self, states: usize) {
        self.texts.report(self.alphabet.symbols().count(), states);
    }
}

/// The structure learner, run on characters.
pub(crate) type CharacterLearner<T> = Structure<Spelled<T>>;

impl<T: Texts> CharacterLearner<T> {
    pub fn over_characters(texts: T, limits: Limits, seed: u64) -> Self {
        Structure::new(Spelled { texts, alphabet: Alphabet::new() }, limits, seed)
    }

    /// Hands in a text that the network must get right, first splitting every class of characters
    /// that hides the reason for its verdict.
    pub fn give_text(&mut self, text: &str) {
        self.language.split_classes(text, &[]);
        let word = self.language.alphabet.encode(text);
        self.give(word);
    }
}

impl<T: Texts> Spelled<T> {
    /// Splits every class of characters that hides the reason for the verdict on `text`. The
    /// characters in the `kept` spans are no symbols, and stay as they are.
    pub fn split_classes(&mut self, text: &str, kept: &[Range<usize>]) {
        let Spelled { texts, alphabet } = self;
        let truth = texts.accepts(text);
        let original: Vec<char> = text.chars().collect();
        while alphabet.symbols().count() < MAX_SYMBOLS && !texts.is_halted() {
            let show = |(at, c): (usize, char)| {
                let is_kept = !c.is_ascii() && kept.iter().any(|span| span.contains(&at));
                if is_kept { c } else { alphabet.shown(alphabet.symbol(c)) }
            };
            let shown: Vec<char> = text.char_indices().map(show).collect();
            let verdict = |parts: &[&[char]]| texts.accepts(&String::from_iter(parts.concat()));
            if verdict(&[&shown]) == truth {
                break;
            }
            let odd = last_before_change(original.len(), |at| {
                verdict(&[&shown[..at], &original[at..]]) == truth
            });
            alphabet.split(original[odd], |c| {
                verdict(&[&shown[..odd], &[c], &original[odd + 1..]]) == truth
            });
        }
    }
}

impl<T: Texts> Route for CharacterLearner<T> {
    fn teach(&mut self, text: &str) {
        self.give_text(text);
        self.absorb();
    }

    fn deepen(&mut self) {
        self.intensify();
    }

    fn explore(&mut self) {
        self.learn();
    }

    fn parses(&self, text: &str) -> bool {
        self.network().accepts(&self.language.alphabet.encode(text))
    }

    fn is_exhausted(&self) -> bool {
        self.gave_up()
    }

    fn export(&mut self, examples: &[&str]) -> (Network, Terminals) {
        let (mut network, alphabet) = (self.network().clone(), &self.language.alphabet);
        examples.iter().for_each(|example| force(&mut network, &alphabet.encode(example)));
        let classes = alphabet.symbols().map(|symbol| alphabet.members(symbol).clone());
        (network, Terminals::Characters(classes.collect()))
    }
}
