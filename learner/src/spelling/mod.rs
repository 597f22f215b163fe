//! Between text and the letters of a simple grammar, for the two learners that give one.

mod network;
mod plain;

use std::fmt;
use std::str::FromStr;

use ostend_grammar::decide::{Conversion, Letter, Letters, Simple, representative};
use ostend_grammar::{Checked, Grammar, Pattern, Role, Token, TokenId};
use regex_syntax::hir::{Class, ClassUnicode, Hir};
use rustc_hash::FxHashMap;

use self::network::network;
use crate::network::Terminals;
use crate::present::{self, class};

/// The most letters in an alphabet.
pub const MAX_LETTERS: usize = 4_000;

/// A right-unique grammar with more choices than this is written plainly, without trying to do
/// better.
const MAX_POLISHED_CHOICES: usize = 24;

/// What counts as one letter of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tokens {
    /// Each character.
    #[default]
    Characters,
    /// Each run of characters between white space.
    Words,
}

impl Tokens {
    fn split(self, text: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        match self {
            Tokens::Characters => Box::new(text.split_inclusive(|_| true)),
            Tokens::Words => Box::new(text.split_whitespace()),
        }
    }
}

impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Tokens::Words { "words" } else { "chars" })
    }
}

impl FromStr for Tokens {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, &'static str> {
        let named =
            [Tokens::Characters, Tokens::Words].into_iter().find(|it| it.to_string() == name);
        named.ok_or("expected `chars` or `words`")
    }
}

/// An alphabet that is over [`MAX_LETTERS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there are more than {MAX_LETTERS} different letters")]
pub struct TooManyLetters;

/// Why a simple grammar cannot be a grammar file, which is most likely its size.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot write the learned grammar: {0}")]
pub struct Unwritable(String);

/// An alphabet, and how its letters are written.
#[derive(Clone, Debug)]
pub struct Spelling {
    tokens: Tokens,
    names: Vec<String>,
    numbers: FxHashMap<String, Letter>,
    /// The lexer, for letters that are more than their names.
    lexer: Option<Lexer>,
    /// A letter that stands for the end of the text.
    end_marker: Option<Letter>,
}

#[derive(Clone, Debug)]
enum Lexer {
    Classes(Vec<ClassUnicode>),
    /// Each letter is the token of the same number.
    Of(Grammar),
}

impl Spelling {
    /// The letters of `texts`, in the order in which they first occur.
    pub fn new<'t>(
        tokens: Tokens,
        texts: impl IntoIterator<Item = &'t str>,
    ) -> Result<Self, TooManyLetters> {
        let mut spelling = Self::empty(tokens);
        for name in texts.into_iter().flat_map(|text| tokens.split(text)) {
            if !spelling.numbers.contains_key(name) {
                spelling.numbers.insert(name.to_owned(), Letter(spelling.names.len()));
                spelling.names.push(name.to_owned());
            }
            if spelling.names.len() > MAX_LETTERS {
                return Err(TooManyLetters);
            }
        }
        Ok(spelling)
    }

    pub(crate) fn empty(tokens: Tokens) -> Self {
        Self { tokens, names: vec![], numbers: FxHashMap::default(), lexer: None, end_marker: None }
    }

    /// The letters of a conversion of `source`. A class of characters goes by one of its members.
    pub(crate) fn of_conversion(conversion: &Conversion, source: &Grammar) -> Self {
        let token_name = |(id, token): (usize, &Token)| match &token.pattern {
            Pattern::Literal { text, .. } => text.clone(),
            _ => source.token_label(TokenId(id)),
        };
        let (tokens, names, lexer) = match &conversion.letters {
            Letters::Characters(classes) => {
                let names = classes.iter().map(|class| representative(class).to_string());
                (Tokens::Characters, names.collect(), Lexer::Classes(classes.clone()))
            }
            Letters::Tokens => {
                let names = source.tokens.iter().enumerate().map(token_name);
                (Tokens::Words, names.collect(), Lexer::Of(source.clone()))
            }
        };
        let mut spelling = Self { names, lexer: Some(lexer), ..Self::empty(tokens) };
        if conversion.end_marker.is_some() {
            spelling.add_end_marker();
        }
        spelling
    }

    /// Adds a letter that stands for the end of the text, and is shown as `⊣`.
    pub(crate) fn add_end_marker(&mut self) -> Letter {
        self.names.push("⊣".to_owned());
        *self.end_marker.insert(Letter(self.names.len() - 1))
    }

    /// The size of the alphabet.
    pub fn letters(&self) -> usize {
        self.names.len()
    }

    /// The letters of a text, or else the first piece of it that is no letter.
    pub fn word<'t>(&self, text: &'t str) -> Result<Vec<Letter>, &'t str> {
        self.tokens.split(text).map(|name| self.numbers.get(name).copied().ok_or(name)).collect()
    }

    /// A word, written out.
    pub fn text(&self, word: &[Letter]) -> String {
        let names: Vec<&str> = word.iter().map(|letter| self.names[letter.0].as_str()).collect();
        names.join(if self.tokens == Tokens::Words { " " } else { "" })
    }

    /// A readable grammar for the texts of the words of `simple`.
    pub fn grammar(&self, simple: &Simple) -> Result<Checked, Unwritable> {
        let names = &self.names[..self.names.len() - usize::from(self.end_marker.is_some())];
        let lexer = self.lexer.clone().unwrap_or_else(|| match self.tokens {
            Tokens::Characters => {
                Lexer::Classes(names.iter().map(|name| class::of(name.chars())).collect())
            }
            Tokens::Words => Lexer::Of(word_lexer(names)),
        });
        let primes = simple.prime_form().regrouped();
        let plain = plain::grammar(&primes, self.end_marker, names, lexer.to_grammar());

        let choices = primes.nonterminals().filter(|&head| primes.rules(head).len() > 1).count();
        let tangled = choices > MAX_POLISHED_CHOICES && simple.is_right_unique();
        let polished =
            (!tangled).then(|| network(&primes, self.end_marker)).and_then(|network| match lexer {
                Lexer::Classes(classes) => {
                    present::grammar(&network, &Terminals::Characters(classes)).ok()
                }
                Lexer::Of(lexer) => present::with_lexer(&network, &lexer).ok(),
            });
        let size = |grammar: &Grammar| -> usize {
            grammar.rules.iter().map(|it| it.body.preorder().count()).sum()
        };
        let grammar =
            polished.filter(|polished| size(polished) <= 2 * size(&plain)).unwrap_or(plain);
        Checked::new(grammar).map_err(|error| Unwritable(error.to_string()))
    }
}

impl Lexer {
    /// A grammar whose first tokens are the letters.
    fn to_grammar(&self) -> Grammar {
        let pattern = |class: &ClassUnicode| match class.ranges() {
            [one] if one.len() == 1 => literal(one.start().to_string()),
            _ => Pattern::Regex(Hir::class(Class::Unicode(class.clone())).to_string()),
        };
        match self {
            Lexer::Of(grammar) => grammar.clone(),
            Lexer::Classes(classes) => {
                let tokens = classes.iter().map(|class| Token::new(pattern(class), Role::Global));
                Grammar { tokens: tokens.collect(), ..Grammar::default() }
            }
        }
    }
}

fn literal(text: String) -> Pattern {
    Pattern::Literal { text, any_case: false }
}

fn word_lexer(words: &[String]) -> Grammar {
    let mut tokens: Vec<Token> =
        words.iter().map(|it| Token::new(literal(it.clone()), Role::Global)).collect();
    tokens.push(Token {
        name: Some("OTHER_WORD".to_owned()),
        comments: vec![
            "No rule takes this. It keeps two words from being read without a space.".to_owned(),
        ],
        ..Token::new(Pattern::Regex(r"\S+".to_owned()), Role::Global)
    });
    tokens.push(Token::new(Pattern::Regex(r"\s+".to_owned()), Role::Trivia));
    Grammar { tokens, ..Grammar::default() }
}
