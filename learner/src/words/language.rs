//! Words over characters and whole words, as the structure learner sees them.

use std::ops::Range;

use super::bound::Bound;
use super::keywords::Keywords;
use super::unique::Respelled;
use super::{BOUND, FIRST_KEYWORD, FIRST_WORD};
use crate::characters::{Spelled, Texts};
use crate::network::{ModuleId, Network, Place, Run, Symbol};
use crate::structure::{Kind, Language, Word};

/// A symbol and its bytes in a text.
type Placed = (Symbol, Range<usize>);

/// Texts as sequences of characters and words. Each text has one such sequence, and no other that
/// is spelled the same is in the language.
pub(super) struct Worded<'a, 'o> {
    pub characters: Spelled<Respelled<'a, 'o>>,
    pub keywords: Keywords,
    pub bound: Option<Bound<'a, 'o>>,
}

impl Worded<'_, '_> {
    fn words(&self) -> impl Iterator<Item = Symbol> {
        let keywords = (FIRST_KEYWORD..).take(self.keywords.words.len()).map(Symbol);
        BOUND.into_iter().filter(|_| self.bound.is_some()).chain(keywords)
    }

    fn spelling(&self, symbol: Symbol) -> Option<&str> {
        match symbol.0.checked_sub(FIRST_KEYWORD) {
            Some(index) => Some(&self.keywords.words[usize::from(index)].spelling),
            None => self.bound.as_ref()?.spelling(symbol),
        }
    }

    /// Whether the symbol is a word wherever its text stands, unlike one that is so only where the
    /// oracle needs it.
    fn is_reserved(&self, symbol: Symbol) -> bool {
        let index = symbol.0.checked_sub(FIRST_KEYWORD);
        index.is_some_and(|index| self.keywords.words[usize::from(index)].is_reserved)
    }

    /// Whether what looks like a word at `span` of an accepted text is one, and not just part of a
    /// comment, say.
    pub fn is_word(&self, text: &str, symbol: Symbol, span: Range<usize>) -> bool {
        match &self.bound {
            Some(bound) if BOUND.contains(&symbol) => bound.is_site(text, span),
            _ => {
                self.is_reserved(symbol) || self.keywords.counts(&self.characters.texts, text, span)
            }
        }
    }

    /// The text of `word` and where its words are, unless it is plainly no text's sequence.
    fn render(&self, word: &[Symbol]) -> Option<(String, Vec<Placed>)> {
        let mut text = String::new();
        let mut placed: Vec<Placed> = Vec::new();
        for &symbol in word {
            let start = text.len();
            match self.spelling(symbol) {
                Some(spelling) => {
                    text.push_str(spelling);
                    placed.push((symbol, start..text.len()));
                }
                None => text.push(self.characters.alphabet.shown(symbol)),
            }
        }
        let stands = |(symbol, span): &Placed| match &self.bound {
            Some(bound) if BOUND.contains(symbol) => {
                bound.at(&text, span.start) == Some((*symbol, span.end))
            }
            _ => self.keywords.at(&text, span.start).is_some_and(|(_, end)| end == span.end),
        };
        placed.iter().all(stands).then_some(())?;
        self.keywords.respell(&mut text, |at| placed.iter().any(|(_, span)| span.contains(&at)));
        Some((text, placed))
    }

    /// The symbols of `text`, each with its bytes. `is_word` hears the symbols so far and decides
    /// whether what looks like a word is one.
    pub fn read(
        &self,
        text: &str,
        mut is_word: impl FnMut(&[Placed], Symbol, Range<usize>) -> bool,
    ) -> Vec<Placed> {
        let mut symbols = Vec::new();
        let mut at = 0;
        while let Some(c) = text[at..].chars().next() {
            let name = self.bound.as_ref().and_then(|bound| bound.at(text, at));
            let keyword =
                || self.keywords.at(text, at).map(|(n, end)| (Symbol(FIRST_KEYWORD + n), end));
            let (symbol, end) = (name.or_else(keyword))
                .filter(|&(symbol, end)| is_word(&symbols, symbol, at..end))
                .unwrap_or((self.characters.alphabet.symbol(c), at + c.len_utf8()));
            symbols.push((symbol, at..end));
            at = end;
        }
        symbols
    }

    /// Reads `text` as `network` would.
    pub fn read_along(&self, network: &Network, text: &str) -> Vec<Placed> {
        let (mut run, mut done, mut is_stuck) = (Run::new(Place::entry(ModuleId(0))), 0, false);
        self.read(text, |before, symbol, _| {
            is_stuck = is_stuck || !before[done..].iter().all(|(it, _)| run.read(network, *it));
            done = before.len();
            is_stuck || self.is_reserved(symbol) || run.can_read(network, symbol)
        })
    }
}

impl Language for Worded<'_, '_> {
    fn symbols(&self) -> Vec<Symbol> {
        self.characters.symbols().into_iter().chain(self.words()).collect()
    }

    fn kind(&self, symbol: Symbol) -> Kind {
        if symbol.0 < FIRST_WORD { self.characters.kind(symbol) } else { Kind::Mark }
    }

    fn accepts(&self, word: &[Symbol]) -> bool {
        let Some((text, placed)) = self.render(word) else { return false };
        let names = placed.iter().filter(|(symbol, _)| BOUND.contains(symbol));
        let names: Vec<usize> = names.map(|(_, span)| span.start).collect();
        self.characters.texts.accepts(&text)
            && placed.into_iter().all(|(symbol, span)| self.is_word(&text, symbol, span))
            && self.bound.as_ref().is_none_or(|bound| bound.has_names_just_at(&text, &names))
    }

    fn prefetch(&self, words: &[Word]) {
        let texts = words.iter().filter_map(|word| Some(self.render(word)?.0));
        self.characters.texts.prefetch(&texts.collect::<Vec<_>>());
    }

    fn twins(&self, symbol: Symbol) -> Vec<Symbol> {
        match symbol.0 {
            ..FIRST_WORD => self.characters.twins(symbol),
            FIRST_KEYWORD.. => {
                self.words().filter(|it| it.0 >= FIRST_KEYWORD && *it != symbol).collect()
            }
            _ => Vec::new(),
        }
    }

    fn neighbour(&self, symbol: Symbol) -> Option<Symbol> {
        self.characters.neighbour(Some(symbol).filter(|it| it.0 < FIRST_WORD)?)
    }

    /// A name and its repetition must end up in one rule.
    fn opens_unit(&self, symbol: Symbol) -> bool {
        symbol == BOUND[0]
    }

    fn take_revision(&self) -> bool {
        self.keywords.necessity.take_revision()
    }

    fn is_halted(&self) -> bool {
        self.characters.is_halted()
    }

    fn is_short(&self) -> bool {
        self.characters.is_short()
    }

    fn report(&self, states: usize) {
        self.characters.report(states);
    }
}
