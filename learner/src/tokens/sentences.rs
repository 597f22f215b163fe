//! Words over the lexicon's symbols, as the structure learner sees them.

use std::collections::BTreeSet;

use ostend_grammar::Role;

use super::gaps::{Gaps, Site, is_word};
use super::lexicon::Lexicon;
use crate::network::Symbol;
use crate::structure::{Context, Kind, Language, Word};

/// Answers for a word by writing a witness for each symbol, with blanks between.
pub(super) struct Sentences<'a, 'o> {
    pub gaps: Gaps<'a, 'o>,
    pub lexicon: Lexicon,
    /// Symbols that must repeat an earlier lexeme when they come after a certain other. All others
    /// are written differently each time, since an oracle may refuse a name that is used twice.
    pub repeating: BTreeSet<(Option<Symbol>, Symbol)>,
}

impl Sentences<'_, '_> {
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
        let (before, after) = (&lexemes[..context.before.len()], &lexemes[context.before.len() + 1..]);
        Site { before: self.join(&[before, &[""]].concat()), after: self.join(&[&[""], after].concat()) }
    }

    /// Where a literal of marks could be cut into other symbols.
    pub fn seam(&self, symbol: Symbol) -> Option<usize> {
        let literal = self.lexicon[symbol].literal().filter(|text| !text.contains(is_word))?;
        let (_, seam) = self.lexicon.longest(literal, |other| other != symbol && !self.lexicon.is_trivia(other))?;
        self.lexicon.lex(&literal[seam..]).is_ok().then_some(seam)
    }

    /// Whether the oracle reads the text as these symbols, as far as the lexicon can tell.
    fn is_faithful(&self, word: &[Symbol], text: &str) -> bool {
        let lexemes = self.spell(word);
        // A contextual literal that may be cut in two is not itself in this place.
        let is_cut = |index: usize| {
            let seam = self.seam(word[index]).map(|seam| lexemes[index].split_at(seam));
            seam.is_some_and(|(head, tail)| {
                self.gaps.asker.accepts(&self.join(&[&lexemes[..index], &[head, tail], &lexemes[index + 1..]].concat()))
            })
        };
        let contextual = |&index: &usize| self.lexicon[word[index]].role == Role::Contextual;
        self.gaps.asker.accepts(text) && !(0..word.len()).filter(contextual).any(is_cut)
    }

    /// The text for a word, unless the lexer would read that as other symbols.
    fn question(&self, word: &[Symbol]) -> Option<String> {
        let text = self.render(word);
        let swallows = |&symbol: &Symbol| self.lexicon[symbol].takes_spacer;
        let is_read_back = || self.lexicon.lex(&text).is_ok_and(|lexemes| self.lexicon.word(&lexemes) == word);
        let is_usable = |&symbol: &Symbol| !self.lexicon[symbol].retired && !self.lexicon.is_trivia(symbol);
        (word.iter().all(is_usable) && (!word.iter().any(swallows) || is_read_back())).then_some(text)
    }
}

impl Language for Sentences<'_, '_> {
    fn symbols(&self) -> Vec<Symbol> {
        let symbols = self.lexicon.symbols().iter().copied();
        let mut symbols: Vec<Symbol> = symbols.filter(|&symbol| !self.lexicon.is_trivia(symbol)).collect();
        symbols.sort();
        symbols
    }

    fn kind(&self, _symbol: Symbol) -> Kind {
        Kind::Mark
    }

    fn accepts(&self, word: &[Symbol]) -> bool {
        self.question(word).is_some_and(|text| self.is_faithful(word, &text))
    }

    fn prefetch(&self, words: &[Word]) {
        self.gaps.asker.prefetch(&words.iter().filter_map(|word| self.question(word)).collect::<Vec<_>>());
    }

    /// The literals and cells that a type could be mistaken for: a keyword may be a name as well.
    fn twins(&self, symbol: Symbol) -> Vec<Symbol> {
        let Some(automaton) = self.lexicon[symbol].automaton() else { return Vec::new() };
        self.symbols().into_iter().filter(|&other| other != symbol && automaton.accepts(&self.lexicon[other].witnesses[0])).collect()
    }

    fn is_halted(&self) -> bool {
        self.gaps.asker.is_halted()
    }

    fn report(&self, states: usize) {
        self.gaps.asker.report_size(self.lexicon.symbols().len(), states);
    }

    fn show(&self, word: &[Symbol]) -> String {
        word.iter().map(|&s| self.lexicon[s].witnesses[0].escape_debug().to_string()).collect::<Vec<_>>().join(" ")
    }
}
