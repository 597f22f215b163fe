//! Why a teacher's language was not learned.

use super::{Context, Word};
use crate::spelling::Spelling;

/// Why a teacher's language was not learned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The teacher accepts nothing.
    #[error("the teacher knows no valid text")]
    NoWord,
    /// The teacher accepts the empty word.
    #[error("the empty text is valid, so the language is not simple; {END_MARKER_HINT}")]
    EmptyWord,
    /// Learning went past a limit.
    #[error("learning gave up {0}; the language is most likely not simple")]
    Limit(Limit),
    /// The answers fit no simple language.
    #[error("{}", .0.conflict)]
    Contradiction(Contradiction),
    /// The teacher could not answer, for this reason.
    #[error("{0}")]
    Teacher(String),
    /// The teacher chose to stop.
    #[error("stopped before the end")]
    Stopped,
}

const END_MARKER_HINT: &str = "teach it with one more letter that ends every text";

/// The one of the [`Limits`](super::Limits) that was passed, and its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// Nonterminals.
    #[error("at {0} nonterminals")]
    Primes(usize),
    /// Letters in an answer.
    #[error("at a text of more than {0} letters")]
    WordLength(usize),
    /// Queries.
    #[error("after {0} queries")]
    Queries(usize),
}

/// A query and its answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exchange {
    /// A prefix, and the word that completes it.
    Prefix(Word, Option<Word>),
    /// Two contexts, and whether they enclose the same set.
    Derivative([Context; 2], bool),
}

/// Answers that no simple language would give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contradiction {
    /// What is wrong.
    pub conflict: Conflict,
    /// The two answers, the earlier first. One stands alone if it is at odds only with all the rest.
    pub answers: Vec<Exchange>,
}

/// How answers contradict each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    /// A refused prefix starts a word.
    #[error("one answer gives a valid text with a start that the other rules out")]
    Refused,
    /// A shortest word is not the shortest.
    #[error("one answer gives a shorter text than the other calls the shortest")]
    NotShortest,
    /// A word starts another.
    #[error("one valid text starts another, so the language is not simple; {END_MARKER_HINT}")]
    NotPrefixFree,
    /// A part reaches past the end of the part that it lies in.
    #[error("by one answer a part ends at a place that by the other lies inside a part")]
    Overshoot,
    /// The grammar that the answers lead to gives another answer.
    #[error("the answers fit no simple language: the last one below is not what the others imply")]
    Unexplained,
}

impl From<Contradiction> for Error {
    fn from(contradiction: Contradiction) -> Self {
        Error::Contradiction(contradiction)
    }
}

impl Error {
    /// The message, followed by any answers at fault.
    pub fn describe(&self, spelling: &Spelling) -> String {
        let mut lines = vec![self.to_string()];
        if let Error::Contradiction(Contradiction { answers, .. }) = self {
            lines.extend(answers.iter().map(|answer| answer.describe(spelling)));
        }
        lines.join("\n  ")
    }
}

impl Exchange {
    /// The query in the words of the teachers' protocol, and its answer.
    pub fn describe(&self, spelling: &Spelling) -> String {
        let quoted = |word: &Word| format!("{:?}", spelling.text(word));
        match self {
            Exchange::Prefix(prefix, word) => {
                format!(
                    "complete {}: {}",
                    quoted(prefix),
                    word.as_ref().map_or("no".into(), quoted)
                )
            }
            Exchange::Derivative(pair, same) => {
                let [left, right] = pair
                    .each_ref()
                    .map(|it| format!("{} _ {}", quoted(&it.before), quoted(&it.after)));
                format!("same {left} and {right}: {}", if *same { "yes" } else { "no" })
            }
        }
    }
}
