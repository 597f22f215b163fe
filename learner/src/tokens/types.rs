//! Token types: sets of lexemes that stand for each other, each learned at one site.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::automaton::Automaton;
use super::gaps::{Gaps, Site, inner_gaps, is_inside_word, is_word};
use crate::characters::{CharacterLearner, Texts};
use crate::structure::Limits;

const LIMITS: Limits = Limits { states: 150, modules: 0, probes: 16 };

/// How a lexeme starts. A type keeps to one family, however many its site would take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Word,
    /// The first letter or digit is a digit.
    Number,
    /// Anything else that starts with this character: free text, or a word with a sigil.
    Led(char),
}

impl Family {
    pub fn of(gaps: Gaps, site: &Site, lexeme: &str) -> Family {
        let first = lexeme.chars().next().unwrap_or_default();
        if holds_free_text(gaps, site, lexeme) {
            Family::Led(first)
        } else if is_number_like(lexeme) {
            Family::Number
        } else if is_word(first) {
            Family::Word
        } else {
            Family::Led(first)
        }
    }
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

fn is_number_like(text: &str) -> bool {
    !text.starts_with('_')
        && text.chars().find(|c| c.is_alphanumeric()).is_some_and(|c| c.is_ascii_digit())
}

/// Whether junk may be put near the start of the lexeme, or at its end.
pub(super) fn holds_free_text(gaps: Gaps, site: &Site, lexeme: &str) -> bool {
    let inner = inner_gaps(lexeme).filter(|&at| !is_inside_word(lexeme, at)).take(8);
    inner.chain([lexeme.len()]).any(|at| gaps.is_free_at(site, lexeme, at))
}

/// Texts that differ slightly from a lexeme. If none may stand in its place, it is a literal.
pub(super) fn mutants(lexeme: &str) -> Vec<String> {
    let characters: Vec<char> = lexeme.chars().collect();
    let alphanumeric =
        || (0..characters.len()).filter(|&index| characters[index].is_alphanumeric());
    let mut mutants = Vec::new();
    for index in alphanumeric().next_back().into_iter().chain(alphanumeric().next()) {
        mutants.extend(substitutes(lexeme, characters[index]).map(|c| {
            String::from_iter([&characters[..index], &[c], &characters[index + 1..]].concat())
        }));
    }
    if alphanumeric().next().is_none() || !lexeme.starts_with(is_word) {
        let (head, tail) = characters.split_at(characters.len().div_ceil(2));
        mutants.push(String::from_iter([head, &['q'], tail].concat()));
    }
    mutants
}

/// What may well stand for a letter or digit of `word`: its neighbours, and as those of a foreign
/// letter may be of another alphabet, another letter of the word.
pub(super) fn substitutes(word: &str, c: char) -> impl Iterator<Item = char> + use<> {
    let codes = [u32::from(c) + 1, u32::from(c).saturating_sub(1)];
    let own = word.chars().find(|&other| {
        !c.is_ascii()
            && other != c
            && other.is_alphabetic()
            && other.is_uppercase() == c.is_uppercase()
    });
    codes.into_iter().filter_map(char::from_u32).filter(|next| next.is_alphanumeric()).chain(own)
}

/// The lexemes of one family that a site takes.
pub(super) struct Lexemes<'a, 'o> {
    pub gaps: Gaps<'a, 'o>,
    pub home: Site,
    pub family: Family,
    seed: String,
    /// Whether the lexemes run on to a terminator that is not part of them.
    pub open_ended: bool,
    /// Words that the site refuses though it takes those like them.
    pub reserved: RefCell<BTreeSet<String>>,
    /// Texts that fit the site, but have turned out not to be one lexeme of the family.
    impostors: RefCell<BTreeSet<String>>,
}

impl Lexemes<'_, '_> {
    fn fits(&self, text: &str) -> bool {
        self.gaps.fits(&self.home, text)
    }

    /// The mark that ends the seed, if it is delimited.
    pub fn closer(&self) -> Option<char> {
        let is_delimited = matches!(self.family, Family::Led(_)) && !self.open_ended;
        self.seed.chars().next_back().filter(|&last| is_delimited && !is_word(last))
    }

    /// Whether the seed is a word with a mark before it.
    pub fn is_marked_word(&self) -> bool {
        matches!(self.family, Family::Led(_)) && !self.open_ended && self.seed.ends_with(is_word)
    }

    fn starts_as_seed(&self, text: &str) -> bool {
        text.chars().take(2).eq(self.seed.chars().take(2))
    }

    /// Whether the text fits by accident: by running on to a closing delimiter at the site or past a
    /// line break that it escapes, or as something that is no free text at all.
    fn runs_on(&self, text: &str) -> bool {
        let is_free = || self.gaps.is_free_at(&self.home, text, text.len());
        if self.open_ended {
            return (!self.starts_as_seed(text)
                || text.ends_with(|c: char| c.is_ascii_punctuation()))
                && !is_free();
        }
        // A quote that opens as well as closes would leave the site's own quotes unbalanced.
        let closers = inner_gaps(&self.seed).rev().take(2).map(|at| &self.seed[at..]);
        let mut closers =
            closers.filter(|closer| !closer.contains(is_word) && !self.seed.starts_with(closer));
        closers.any(|closer| self.home.after.contains(closer)) && is_free()
    }

    /// Whether a refused word is an exception, which the lexer can make, and not a hole in the type.
    fn is_reserved(&self, text: &str) -> bool {
        let mut rest = text.chars();
        let (Family::Word, Some(last)) = (self.family, rest.next_back()) else { return false };
        let alike = || substitutes(text, last).any(|c| self.fits(&format!("{}{c}", rest.as_str())));
        let reserved = text.chars().all(is_word)
            && text.chars().count() > 1
            && last.is_alphabetic()
            && self.fits(&format!("{text}{last}"))
            && alike()
            && self.starts_alike(text);
        if reserved {
            self.reserved.borrow_mut().insert(text.to_owned());
        }
        reserved
    }

    /// Whether the word fits once it has another first letter.
    fn starts_alike(&self, text: &str) -> bool {
        let mut rest = text.chars();
        rest.next()
            .into_iter()
            .flat_map(|first| substitutes(text, first))
            .any(|c| self.fits(&format!("{c}{}", rest.as_str())))
    }

    fn has_family(&self, text: &str) -> bool {
        let Some(first) = text.chars().next() else { return false };
        match self.family {
            Family::Led(lead) => first == lead,
            Family::Number => is_number_like(text),
            // A mark can start a word if it can stand inside one.
            Family::Word if !is_word(first) => {
                let inside = format!("{0}{first}{0}", self.seed);
                self.fits(&inside) && self.is_single(&inside)
            }
            Family::Word => !first.is_ascii_digit(),
        }
    }

    fn is_single(&self, text: &str) -> bool {
        if self.open_ended {
            let mut breaks = inner_gaps(text).filter(|&at| {
                text[..at].ends_with(|c: char| c != ' ' && (c.is_whitespace() || c.is_control()))
            });
            // What starts otherwise than the seed may be an operator with a comment after it.
            let mut lead =
                inner_gaps(text).take_while(|&at| !self.gaps.is_free_at(&self.home, text, at));
            return breaks.all(|at| self.gaps.is_free_at(&self.home, text, at))
                && (self.starts_as_seed(text)
                    || !lead.any(|at| self.gaps.splits(&self.home, text, at)));
        }
        let may_split = |&at: &usize| match self.family {
            // Free text is costly to test everywhere, and can only split after a whole lexeme.
            Family::Led(_) => !is_inside_word(text, at) && self.fits(&text[..at]),
            Family::Word => !is_inside_word(text, at),
            Family::Number => {
                !is_inside_word(text, at)
                    || text[..at].ends_with(is_digit)
                        && !text[at..].starts_with(is_digit)
                        && !text[..at].contains(char::is_alphabetic)
            }
        };
        !inner_gaps(text).filter(may_split).any(|at| self.gaps.splits(&self.home, text, at))
    }
}

impl Texts for Lexemes<'_, '_> {
    fn accepts(&self, text: &str) -> bool {
        let may_start = !matches!(self.family, Family::Led(lead) if !text.starts_with(lead));
        !text.is_empty()
            && may_start
            && !self.impostors.borrow().contains(text)
            && (self.fits(text) && !self.runs_on(text) || self.is_reserved(text))
    }

    fn prefetch(&self, texts: &[String]) {
        let may_start =
            |text: &&String| !matches!(self.family, Family::Led(lead) if !text.starts_with(lead));
        self.gaps.asker.prefetch(
            &texts.iter().filter(may_start).map(|text| self.home.fill(text)).collect::<Vec<_>>(),
        );
    }

    fn admits(&self, text: &str) -> bool {
        let ends_alike = || self.gaps.is_free_at(&self.home, text, text.len()) == self.open_ended;
        // A closed lexeme that ends as the seed does is closed too, which saves asking.
        let plainly_closed = !self.open_ended
            && match self.family {
                Family::Led(_) => {
                    text.chars().next_back() == self.seed.chars().next_back()
                        && !text.ends_with(is_word)
                }
                Family::Word | Family::Number => text.chars().all(is_word),
            };
        let admitted =
            self.has_family(text) && (plainly_closed || ends_alike()) && self.is_single(text);
        if !admitted && !self.is_halted() {
            self.impostors.borrow_mut().insert(text.to_owned());
        }
        admitted
    }

    fn is_halted(&self) -> bool {
        self.gaps.asker.is_halted()
    }
}

/// The learner of one type.
pub(super) struct TypeLearner<'a, 'o>(CharacterLearner<Lexemes<'a, 'o>>);

impl<'a, 'o> TypeLearner<'a, 'o> {
    /// Learns the lexemes that may stand for `lexeme` at `home`.
    pub fn new(gaps: Gaps<'a, 'o>, home: Site, lexeme: &str, seed: u64) -> Self {
        let family = Family::of(gaps, &home, lexeme);
        let open_ended = gaps.is_free_at(&home, lexeme, lexeme.len());
        let lexemes = Lexemes {
            gaps,
            home,
            family,
            seed: lexeme.to_owned(),
            open_ended,
            reserved: RefCell::default(),
            impostors: RefCell::default(),
        };
        let mut learner = TypeLearner(CharacterLearner::over_characters(lexemes, LIMITS, seed));
        learner.teach(lexeme);
        learner
    }

    pub fn lexemes(&self) -> &Lexemes<'a, 'o> {
        &self.0.language.texts
    }

    /// Whether the oracle says that `text` belongs to the type.
    pub fn includes(&self, text: &str) -> bool {
        self.lexemes().accepts(text) && self.lexemes().admits(text)
    }

    pub fn teach(&mut self, text: &str) {
        self.0.give_text(text);
        self.0.learn();
    }

    pub fn automaton(&self) -> Automaton {
        Automaton::from_network(self.0.network(), &self.0.language.alphabet)
    }
}
