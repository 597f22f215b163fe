//! Stage 1: learning a lexer, for languages that have trivia.
//!
//! The lexicon starts with nothing but the blanks, and grows only where a text shows that it must:
//!
//! - [`gaps`] asks the oracle where lexemes end;
//! - [`explain`] makes a new lexeme a literal, trivia, or the seed of a type, which [`types`] learns
//!   with the same method as the structure;
//! - [`reconcile`] finds what the lexicon has wrong when a text and its symbols get different verdicts,
//!   and [`admit`] or [`forbid`] mends it;
//! - [`survey`] and [`keywords`] look for such texts, once the structure shows where each symbol may stand.
//!
//! Nothing here knows a keyword, a quote or a way to start a comment.

mod admit;
mod automaton;
mod delimiters;
mod explain;
mod export;
mod forbid;
mod gaps;
mod keywords;
mod lexicon;
mod reconcile;
mod sentences;
mod survey;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeSet;

use ostend_grammar::{Pattern, Role};
use regex_syntax::hir::ClassUnicode;

use crate::asker::Asker;
use crate::characters::{Alphabet, class_of, members_of};
use crate::network::{Network, Symbol, Terminals};
use crate::route::Route;
use crate::structure::{Limits, Structure, Word, force};
use crate::{Options, Stage};
pub(crate) use automaton::Automaton;
pub(crate) use delimiters::match_length;
use gaps::{Gaps, Site, Tour, is_word};
use lexicon::{Lexicon, Token};
use sentences::Sentences;
use types::{Family, TypeLearner};

const LIMITS: Limits = Limits { states: 500, modules: 24, probes: 200 };

/// How often the survey may change the lexicon.
const MAX_SURVEYS: usize = 40;

struct TokenType<'a, 'o> {
    learner: TypeLearner<'a, 'o>,
    automaton: Automaton,
    /// A few more sites that take the type.
    sites: Vec<Site>,
    role: Role,
    /// The character that must end it, even at the end of the input.
    terminator: Option<char>,
}

/// The route through tokens.
pub(crate) struct TokenLearner<'a, 'o> {
    structure: Structure<Sentences<'a, 'o>>,
    types: Vec<TokenType<'a, 'o>>,
    blanks: ClassUnicode,
    tour: Tour,
    /// The openers of nested and counted delimiters, which other types must not swallow.
    openers: Vec<String>,
    /// The words of the examples that have been tried as keywords.
    words: BTreeSet<String>,
    /// The runs of touching symbols that have been tried as one lexeme.
    joined: BTreeSet<Word>,
    /// How often the longest match has been found to span a boundary.
    cuts: usize,
    /// Words that may be names in most places but not in all, so each place is learned for itself.
    firm_words: BTreeSet<String>,
    examples: Vec<String>,
    dictionary: &'a [String],
    notices: BTreeSet<String>,
    seed: u64,
}

/// The route through tokens, and the share of the examples' gaps that take a blank.
pub(crate) fn route<'a, 'o>(
    asker: &'a Asker<'o>,
    examples: &[&str],
    options: &'a Options,
) -> (TokenLearner<'a, 'o>, f64) {
    let (gaps, share) = Gaps::measure(asker, examples);
    let sentences = Sentences::new(gaps);
    let learner = TokenLearner {
        structure: Structure::new(sentences, LIMITS, options.seed),
        types: Vec::new(),
        blanks: ClassUnicode::empty(),
        tour: Tour::default(),
        openers: Vec::new(),
        words: BTreeSet::new(),
        joined: BTreeSet::new(),
        cuts: 0,
        firm_words: BTreeSet::new(),
        examples: examples.iter().map(|&text| text.to_owned()).collect(),
        dictionary: &options.dictionary,
        notices: BTreeSet::new(),
        seed: options.seed,
    };
    (learner, share)
}

impl<'a, 'o> TokenLearner<'a, 'o> {
    fn gaps(&self) -> Gaps<'a, 'o> {
        self.structure.language.gaps
    }

    fn lexicon(&self) -> &Lexicon {
        &self.structure.language.lexicon
    }

    fn change(&mut self, symbol: Symbol, change: impl FnOnce(&mut Token)) {
        let role = self.lexicon()[symbol].role;
        self.structure.language.lexicon.change(symbol, change);
        if self.lexicon()[symbol].role != role {
            self.structure.revise();
        }
    }

    /// Finds every character that may stand at all boundaries.
    fn find_blanks(&mut self) {
        let (gaps, alphabet) = (self.gaps(), Alphabet::new());
        self.blanks = class_of([gaps.spacer]);
        let shown = alphabet.symbols().map(|symbol| alphabet.shown(symbol));
        self.tour.prefetch(gaps, shown.filter(|&c| !is_word(c)));
        let is_blank = |c: char| {
            !is_word(c)
                && self.tour.ignores(gaps, &c.to_string())
                && self.tour.ignores_bare(gaps, c)
        };
        for symbol in alphabet.symbols().filter(|&symbol| is_blank(alphabet.shown(symbol))) {
            let members = members_of(alphabet.members(symbol)).take(32);
            self.blanks.union(&class_of(members.filter(|&c| is_blank(c))));
        }
        self.structure.language.lexicon.set_blanks(&self.blanks);
    }

    /// Whether a word may be a name, as most of the sites of some type say.
    fn is_soft(&self, word: &str) -> bool {
        self.types.iter().any(|known| {
            let sites = known.sites.iter().chain([&known.learner.lexemes().home]);
            let (yes, no): (Vec<_>, Vec<_>) = sites
                .filter(|_| known.automaton.accepts(word))
                .partition(|site| self.gaps().fits(site, word));
            known.role != Role::Trivia && yes.len() > no.len()
        })
    }

    /// Makes literals of the words that a type's home has refused.
    fn adopt_reserved_words(&mut self) {
        for index in 0..self.types.len() {
            let lexemes = self.types[index].learner.lexemes();
            let home = lexemes.home.clone();
            for word in lexemes.reserved.take() {
                if self.lexicon().literal_for(&word).is_some() {
                    continue;
                }
                let (lower, upper) = (word.to_uppercase().to_lowercase(), word.to_uppercase());
                let mixed: String = lower.chars().take(1).chain(upper.chars().skip(1)).collect();
                let refused = |text: &String| !self.gaps().fits(&home, text);
                let automaton = self.types[index].learner.automaton();
                let any_case = lower != upper
                    && automaton.accepts(&mixed)
                    && [&lower, &upper, &mixed].into_iter().all(refused);
                self.add_pattern(
                    Pattern::Literal { text: if any_case { lower } else { word }, any_case },
                    Role::Global,
                );
            }
        }
    }

    /// Brings the symbols up to date with the types.
    fn refresh(&mut self) {
        for known in &mut self.types {
            for opener in &self.openers {
                if known.learner.automaton().accepts(opener) && !known.learner.includes(opener) {
                    known.learner.teach(opener);
                }
            }
        }
        for known in &mut self.types {
            known.automaton =
                known.terminator.into_iter().fold(known.learner.automaton(), Automaton::terminated);
        }
        let types: Vec<_> =
            self.types.iter().map(|known| (known.automaton.clone(), known.role)).collect();
        let spacer = self.gaps().spacer;
        if self.structure.language.lexicon.set_types(&types, spacer) {
            self.structure.revise();
        }
        for symbol in self.lexicon().symbols().to_vec() {
            self.drop_needless_guards(symbol);
            let token = &self.lexicon()[symbol];
            if token.role == Role::Global
                && token.literal().is_some_and(|word| word.contains(is_word))
                && !self
                    .firm_words
                    .iter()
                    .any(|word| self.lexicon().literal_for(word) == Some(symbol))
                && token.cover.iter().all(|word| self.is_soft(word))
            {
                self.change(symbol, |token| token.role = Role::Contextual);
            }
        }
    }

    /// Learns from a text on which the hypothesis and the oracle differ.
    fn learn_from(&mut self, text: &str) {
        self.gaps().asker.enter(Stage::Tokens);
        let word = if self.gaps().asker.accepts(text) {
            self.read_accepted(text)
        } else {
            self.read_refused(text)
        };
        word.into_iter().for_each(|word| self.structure.give(word));
    }

    /// Runs the surveys until one changes the hypothesis.
    fn survey(&mut self) -> bool {
        let asker = self.gaps().asker;
        self.surveys().into_iter().any(|survey| {
            let before = (self.lexicon().version, self.structure.network().clone());
            let texts = survey(self);
            asker.prefetch(&texts);
            for text in texts {
                if !asker.is_halted()
                    && self.parses(&text) != asker.accepts(&text)
                    && !crate::quirks::limits::is_too_long(asker, &text)
                {
                    self.teach(&text);
                }
            }
            before.0 != self.lexicon().version || before.1 != *self.structure.network()
        })
    }
}

impl Route for TokenLearner<'_, '_> {
    fn preview(&mut self, examples: &[&str]) -> bool {
        if self.blanks.ranges().is_empty() {
            self.tour = Tour::new(self.gaps(), examples);
            self.find_blanks();
        }
        let mut unread = 0;
        examples.iter().all(|example| {
            unread += usize::from(self.read_accepted(example).is_none());
            // Where most places have their own kind of word, or tokens run into each other, a lexer
            // is the wrong tool.
            let types = || self.types.iter().map(|known| known.learner.lexemes());
            let kin = |family| types().filter(|lexemes| lexemes.family == family).count();
            let sigils = types().filter(|lexemes| lexemes.is_marked_word()).count();
            unread <= 1 + examples.len() / 8
                && self.cuts <= 2 + examples.len() / 4
                && kin(Family::Number).max(kin(Family::Word)).max(sigils) < 3
        })
    }

    fn teach(&mut self, text: &str) {
        self.learn_from(text);
        self.structure.absorb();
    }

    fn deepen(&mut self) {
        self.structure.intensify();
    }

    fn explore(&mut self) {
        self.try_reserved_words();
        for _ in 0..MAX_SURVEYS {
            self.structure.learn();
            if self.is_exhausted() || !self.survey() {
                break;
            }
        }
    }

    fn parses(&self, text: &str) -> bool {
        self.lexicon().parse(self.structure.network(), text).is_some()
    }

    fn is_exhausted(&self) -> bool {
        self.structure.gave_up()
    }

    fn export(&mut self, examples: &[&str]) -> (Network, Terminals) {
        let mut network = self.structure.network().clone();
        for example in examples {
            let lexicon = &mut self.structure.language.lexicon;
            if lexicon.parse(&network, example).is_none() {
                let lexemes = lexicon.lex_by_force(example);
                force(&mut network, &lexicon.word(&lexemes));
            }
        }
        export::export(network, self.lexicon())
    }

    fn notices(&self) -> Vec<String> {
        self.notices.iter().cloned().collect()
    }
}
