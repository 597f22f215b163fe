//! Yoshinaka's learner, which needs examples and nothing else.
//!
//! In a *right-unique* grammar each letter fixes what must follow it, as in prefix notation or
//! tagged records. The learner gives such a grammar that holds the examples and whose language
//! holds no other's. Given ever more examples of such a language, it ends up with that language.
//!
//! ```
//! use ostend_grammar::{Checked, interpret::Interpreter};
//! use ostend_learner::{Example, positive};
//!
//! let examples = ["b", "abb", "aabbb", "ababb"];
//! let examples = examples.map(|text| Example { name: text.into(), text: text.into() });
//! let learned = positive::learn(&examples, &positive::Options::default())?;
//! assert!(learned.minimal);
//!
//! let trees = Checked::new(learned.grammar)?;
//! assert!(Interpreter::new(&trees).accepts("aabbabb"));
//! assert!(!Interpreter::new(&trees).accepts("aabb"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod choose;
mod minimum;
mod sample;
mod search;
mod system;
mod texts;

use std::mem::replace;

use ostend_grammar::decide::{Letter, Simple};

pub use self::choose::minimum_grammars;
pub use self::minimum::{Minimum, Shape};
use self::sample::Sample;
pub use self::texts::{Error, Learned, Options, learn};
pub use crate::spelling::Tokens;

/// The steps that a search for shapes takes by default: a second or two.
pub const DEFAULT_BUDGET: usize = 200_000_000;

/// How many letters of the shortest words are learned from first.
const FIRST_LETTERS: usize = 1 << 16;
/// Each further attempt takes so many times as many.
const GROWTH: usize = 8;

/// The grammars to choose from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// All rules for a letter have the same body.
    RightUnique,
    /// Each letter has one rule.
    VerySimple,
}

/// What the learner makes of some words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// This grammar holds the words, and none of its class that does has a smaller language.
    Minimal(Simple),
    /// This grammar holds the words. The budget ran out before it was proved minimal.
    Consistent(Simple),
    /// The budget ran out before any grammar was found or all were ruled out.
    Undecided,
    /// No grammar of the class holds the words.
    Excluded,
    /// The grammars that hold the words have norms over the limit.
    TooLong,
}

impl Outcome {
    /// Learns from all `words` at once, in about `budget` steps.
    pub fn of(words: &[Vec<Letter>], class: Class, budget: usize) -> Self {
        let mut unexplained: Vec<&[Letter]> = words.iter().map(Vec::as_slice).collect();
        unexplained.sort_by_key(|&word| (word.len(), word));
        unexplained.dedup();
        // A grammar that is minimal for some words is so for any more that it holds. So most of a
        // large sample need only be parsed.
        let (mut taken, mut outcome) = (Vec::new(), Outcome::Undecided);
        let mut allowance = FIRST_LETTERS;
        while !unexplained.is_empty() && outcome != Outcome::Excluded {
            let lengths =
                unexplained.iter().scan(0, |sum, word| Some(replace(sum, *sum + word.len())));
            let count = lengths.take_while(|&before| before < allowance).count();
            taken.extend(unexplained.drain(..count));
            outcome = choose::choose(&Sample::new(taken.iter().copied()), class, budget);
            if let Outcome::Minimal(grammar) = &outcome {
                if unexplained.iter().all(|word| grammar.accepts(word)) {
                    break;
                }
                unexplained.sort_by_cached_key(|word| grammar.accepts(word));
            }
            allowance *= GROWTH;
        }
        outcome
    }

    /// The grammar, if there is one.
    pub fn grammar(&self) -> Option<&Simple> {
        match self {
            Outcome::Minimal(grammar) | Outcome::Consistent(grammar) => Some(grammar),
            Outcome::Undecided | Outcome::Excluded | Outcome::TooLong => None,
        }
    }
}

/// Learns word by word, as in the paper.
#[derive(Clone, Debug)]
pub struct Learner {
    class: Class,
    budget: usize,
    words: Vec<Vec<Letter>>,
    outcome: Outcome,
}

impl Learner {
    /// A learner that takes about `budget` steps whenever it has to think again.
    pub fn new(class: Class, budget: usize) -> Self {
        Self { class, budget, words: Vec::new(), outcome: Outcome::Undecided }
    }

    /// Takes one more word. A grammar holds every word so far, and a minimal one is kept for as
    /// long as it does. Any other is sought again, lest a guess that is too wide stay for ever.
    pub fn feed(&mut self, word: &[Letter]) -> &Outcome {
        self.words.push(word.to_vec());
        match &self.outcome {
            Outcome::Minimal(grammar) if grammar.accepts(word) => {}
            Outcome::Excluded => {}
            _ => self.outcome = Outcome::of(&self.words, self.class, self.budget),
        }
        &self.outcome
    }
}
