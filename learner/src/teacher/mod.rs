//! Yokomori's learner, which is exact for simple languages given a [`Teacher`].
//!
//! Three teachers are at hand: a [`Known`] grammar, a [`Program`] and a [`Person`].
//!
//! ```
//! use ostend_grammar::Checked;
//! use ostend_grammar::decide::{Effort, Relation, compare};
//! use ostend_learner::teacher::{Known, Limits, infer};
//!
//! let target = Checked::read("ostend 1\n tree = \"a\" tree tree | \"b\" ;", "tree.ostend")?;
//! let (mut teacher, spelling) = Known::of_grammar(&target, None)?;
//! let run = infer(&mut teacher, Limits::default())?;
//! assert_eq!((run.prefix_queries, run.derivative_queries), (6, 2));
//!
//! let learned = spelling.grammar(&run.grammar)?;
//! assert_eq!(compare(&target, &learned, &Effort::default()).relation(), Some(Relation::Equal));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
mod cover;
mod error;
mod explain;
mod iia;
mod known;
mod person;
mod program;
mod question;
mod record;

use std::collections::BTreeMap;

use ostend_grammar::decide::Letter;

pub use self::cover::{CoverGraph, Role};
pub use self::error::{Conflict, Contradiction, Error, Exchange, Limit};
pub use self::explain::Explanation;
pub use self::iia::{Prime, Run, infer};
pub use self::known::{Known, Unteachable};
pub use self::person::{Answers, AnswersError, Person};
pub use self::program::Program;
pub use self::record::Step;

/// A sequence of letters.
pub type Word = Vec<Letter>;

/// What stands around a part of a word.
///
/// It *encloses* the set `X` if the completions of `before` are exactly `X` followed by `Y`, where
/// no word of `Y` starts another and `after` is a shortest word of `Y`. There is at most one such
/// `X`, the *exact quotient*, and there may be none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Context {
    /// The start of a word.
    pub before: Word,
    /// The end of that word.
    pub after: Word,
}

impl Context {
    fn within(word: &[Letter], start: usize, end: usize) -> Self {
        Self { before: word[..start].to_vec(), after: word[end..].to_vec() }
    }
}

/// Answers the two kinds of query about one language.
pub trait Teacher {
    /// The size of the alphabet.
    fn letters(&self) -> usize;

    /// The prefix-membership query: a shortest word that starts with `prefix`, if there is any.
    fn complete(&mut self, prefix: &[Letter]) -> Result<Option<Word>, Error>;

    /// The derivative query: whether both contexts enclose a set, and the same one.
    fn same(&mut self, left: &Context, right: &Context) -> Result<bool, Error>;

    /// The prefix queries for `prefix` and each letter, which the learner always asks together.
    fn continuations(&mut self, prefix: &[Letter]) -> Result<BTreeMap<Letter, Word>, Error> {
        let mut words = BTreeMap::new();
        for letter in (0..self.letters()).map(Letter) {
            words.extend(self.complete(&[prefix, &[letter]].concat())?.map(|word| (letter, word)));
        }
        Ok(words)
    }

    /// Whether the language is known to be simple, every answer to be right, and each word to be
    /// the least of the shortest. The learner then asks less and checks nothing.
    fn is_exact(&self) -> bool {
        false
    }
}

/// Where to give up. Learning a language that is not simple need never end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Nonterminals of the prime form.
    pub primes: usize,
    /// Letters in an answer.
    pub word_length: usize,
    /// Queries of both kinds.
    pub queries: usize,
}

impl Limits {
    /// For a language that is known to be simple, where only memory is at stake.
    pub const GENEROUS: Self = Self { primes: 100_000, word_length: 100_000, queries: 20_000_000 };
}

impl Default for Limits {
    fn default() -> Self {
        Self { primes: 500, word_length: 500, queries: 1_000_000 }
    }
}
