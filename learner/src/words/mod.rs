//! The route for languages without trivia. Their symbols are characters, and a few whole words.
//!
//! Two kinds of word cannot be learned letter by letter. [`keywords`] make of every name a
//! tree of the words that it must not be, and [`bound`] names, which must match, are not
//! context-free. Each becomes one symbol. With neither, this is the structure learner on characters.

mod bound;
mod echo;
mod keywords;
mod language;
mod spans;
mod survey;
mod unique;

use std::ops::Range;

use ostend_grammar::{Grammar, Pattern, Role};

use self::bound::Bound;
use self::keywords::Keywords;
use self::language::Worded;
use self::unique::Respelled;
use crate::Options;
use crate::asker::Asker;
use crate::characters::{Alphabet, LANGUAGE_LIMITS, MAX_SYMBOLS, Spelled, Texts, class_of};
use crate::network::{Network, Shape, Symbol, Terminal, Terminals};
use crate::route::Route;
use crate::structure::{Language, Structure, Word, force};
use crate::tokens::Automaton;

/// The symbols of words follow those that characters can have: a bound name where it is
/// introduced, one where it is repeated, and then the keywords.
const FIRST_WORD: u16 = MAX_SYMBOLS as u16 + 1;
const BOUND: [Symbol; 2] = [Symbol(FIRST_WORD), Symbol(FIRST_WORD + 1)];
const FIRST_KEYWORD: u16 = FIRST_WORD + 2;

/// The route for languages in which every character counts.
pub(crate) fn route<'a>(asker: &'a Asker<'_>, options: &'a Options) -> impl Route + 'a {
    let texts = Respelled { asker, marks: Vec::new() };
    let characters = Spelled { texts, alphabet: Alphabet::new() };
    let language = Worded { characters, keywords: Keywords::default(), bound: None };
    let structure = Structure::new(language, LANGUAGE_LIMITS, options.seed);
    WordRoute { structure, options, has_surveyed: false }
}

struct WordRoute<'a, 'o> {
    structure: Structure<Worded<'a, 'o>>,
    options: &'a Options,
    has_surveyed: bool,
}

impl Route for WordRoute<'_, '_> {
    fn survey(&mut self, preview: &[&str], examples: &[&str]) {
        if std::mem::replace(&mut self.has_surveyed, true) {
            return;
        }
        let language = &mut self.structure.language;
        let asker = language.characters.texts.asker;
        language.bound = Bound::find(asker, preview, self.options.seed);
        if let Some(bound) = &mut language.bound {
            language.characters.texts.marks = unique::find_marks(asker, preview);
            bound.texts = language.characters.texts.clone();
            // Learned from real examples, nesting gets tangled with whatever stands around it.
            if let Some(bare) = bound.bare_nesting() {
                self.teach(&bare);
            }
        } else {
            language.keywords = survey::keywords(asker, examples, &self.options.dictionary);
        }
    }

    fn teach(&mut self, text: &str) {
        let network = self.structure.network().clone();
        let language = &mut self.structure.language;
        let is_accepted = language.characters.texts.accepts(text);
        let read = |language: &Worded<'_, '_>, text: &str| {
            if is_accepted {
                language.read(text, |_, symbol, span| language.is_word(text, symbol, span))
            } else {
                language.read_along(&network, text)
            }
        };
        let (mut plain, mut kept) = (String::new(), Vec::new());
        for (symbol, span) in read(language, text) {
            let start = plain.len();
            match &mut language.bound {
                Some(bound) if BOUND.contains(&symbol) => {
                    bound.teach(text, span);
                    plain.extend(bound.spelling(symbol));
                }
                _ => plain.push_str(&text[span]),
            }
            kept.extend((symbol.0 >= FIRST_WORD).then_some(start..plain.len()));
        }
        language.characters.split_classes(&plain, &kept);
        let word = read(language, text).into_iter().map(|(symbol, _)| symbol).collect();
        self.structure.give(word);
        self.structure.absorb();
    }

    fn leaves_out(&self, text: &str) -> bool {
        !self.parses(text) && self.structure.leaves_out(&self.encode(text))
    }

    fn deepen(&mut self) {
        self.structure.intensify();
    }

    fn explore(&mut self) {
        self.structure.learn();
    }

    fn parses(&self, text: &str) -> bool {
        self.structure.network().accepts(&self.encode(text))
    }

    fn is_exhausted(&self) -> bool {
        self.structure.gave_up()
    }

    fn export(&mut self, examples: &[&str]) -> (Network, Terminals) {
        let (mut network, language) = (self.structure.network().clone(), &self.structure.language);
        examples.iter().for_each(|example| force(&mut network, &self.encode(example)));
        let alphabet = &language.characters.alphabet;
        let classes = alphabet.symbols().map(|symbol| alphabet.members(symbol).clone()).collect();
        let stand_ins = echo::STAND_INS.into_iter().filter(|_| language.bound.is_some());
        let stand_ins = stand_ins.map(|text| literal(text, Role::Contextual));
        let has_rival = |number: u16, first: char| {
            let symbols = [Symbol(FIRST_KEYWORD + number), alphabet.symbol(first)];
            let mut states = network.modules.iter().flat_map(|module| &module.states);
            states.any(|state| symbols.iter().all(|symbol| state.moves.contains_key(symbol)))
        };
        let mut words: Vec<Terminal> =
            stand_ins.chain(language.keywords.terminals(has_rival)).collect();
        if words.is_empty() {
            return (network, Terminals::Characters(classes));
        }
        let mut symbols = language.symbols();
        if let Some(first) = language.bound.as_ref().and_then(|bound| bound.leads[0].chars().next())
        {
            let free = FIRST_KEYWORD + language.keywords.words.len() as u16;
            for (number, span) in
                (free..).zip(spans::fold(&mut network, alphabet.symbol(first), free))
            {
                let shape = Shape::Automaton(Automaton::from_network(&span, alphabet).0);
                words.push(Terminal { shape, not_before: class_of([]), role: Role::Contextual });
                symbols.push(Symbol(number));
            }
        }
        let packed = |symbol| Symbol(symbols.partition_point(|&other| other < symbol) as u16);
        for state in network.modules.iter_mut().flat_map(|module| &mut module.states) {
            state.moves =
                state.moves.iter().map(|(&symbol, &step)| (packed(symbol), step)).collect();
        }
        (network, Terminals::Mixed { classes, words })
    }

    fn finish(&self, grammar: &mut Grammar, examples: &[&str]) {
        let Some(bound) = &self.structure.language.bound else { return };
        if let Some(name) = bound.pattern() {
            echo::bind(grammar, &bound.leads, &name, examples);
        }
    }

    fn notices(&self) -> Vec<String> {
        self.structure.language.characters.texts.notice().into_iter().collect()
    }
}

impl WordRoute<'_, '_> {
    fn encode(&self, text: &str) -> Word {
        let symbols = self.structure.language.read_along(self.structure.network(), text);
        symbols.into_iter().map(|(symbol, _)| symbol).collect()
    }
}

fn literal(text: &str, role: Role) -> Terminal {
    let shape = Shape::Pattern(Pattern::Literal { text: text.to_owned(), any_case: false });
    Terminal { shape, not_before: class_of([]), role }
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Where the words of `text` are. A word starts with a letter or an underscore.
fn words_of(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(|c: char| c.is_alphabetic() || c == '_')?;
        at = text[start..].find(|c| !is_word_character(c)).map_or(text.len(), |end| start + end);
        Some(start..at)
    })
}

/// `word` with a letter changed for one of the same case that is unlikely to mean anything. Of a
/// foreign script nothing is known but the word itself, so there it is another of its letters.
fn mutant(word: &str) -> Option<String> {
    let ascii = word.char_indices().rfind(|(_, c)| c.is_ascii_alphabetic());
    let (at, old) = ascii.or_else(|| word.char_indices().rfind(|(_, c)| c.is_alphabetic()))?;
    let new = match old {
        'q' => 'z',
        'Q' => 'Z',
        'a'..='z' => 'q',
        'A'..='Z' => 'Q',
        _ => {
            let cased = if old.is_uppercase() { word.to_uppercase() } else { word.to_lowercase() };
            cased.chars().find(|&c| c.is_alphabetic() && c != old)?
        }
    };
    Some(replaced(word, at..at + old.len_utf8(), &new.to_string()))
}

fn replaced(text: &str, span: Range<usize>, with: &str) -> String {
    [&text[..span.start], with, &text[span.end..]].concat()
}
