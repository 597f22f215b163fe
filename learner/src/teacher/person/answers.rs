//! What a person has answered so far, and the file that keeps it.

use std::fmt;
use std::str::FromStr;

use serde_json::{Value, json};

use crate::examples;
use crate::spelling::Tokens;
use crate::teacher::question::Question;

const HEADER: &str = "ostend answers 1";

/// Questions with their answers, oldest first. The learner is deterministic, so these are all that
/// it takes to resume.
///
/// As text: a line `ostend answers 1 chars` or `... words`, then a JSON pair on each line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answers {
    /// What the letters are.
    pub tokens: Tokens,
    pub(super) list: Vec<(Question, Value)>,
}

/// Text that is not a file of [`Answers`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AnswersError {
    /// The first line is wrong.
    #[error("not a file of answers that this release can read: it must start with `{HEADER}`")]
    Header,
    /// The line of this number is wrong.
    #[error("line {0} is not a question and its answer")]
    Line(usize),
}

impl Answers {
    /// No answers yet.
    pub fn new(tokens: Tokens) -> Self {
        Self { tokens, list: Vec::new() }
    }

    pub(super) fn position(&self, question: &Question) -> Option<usize> {
        self.list.iter().position(|(asked, _)| asked == question)
    }
}

impl fmt::Display for Answers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER} {}", self.tokens)?;
        self.list
            .iter()
            .try_for_each(|(asked, answer)| writeln!(f, "{}", json!([asked.to_json(), answer])))
    }
}

impl FromStr for Answers {
    type Err = AnswersError;

    fn from_str(text: &str) -> Result<Self, AnswersError> {
        let mut lines = examples::lines(text);
        let tokens =
            lines.next().and_then(|(_, line)| line.strip_prefix(HEADER)?.trim().parse().ok());
        let tokens = tokens.ok_or(AnswersError::Header)?;
        let read = |line| {
            let (question, answer) = serde_json::from_str(line).ok()?;
            Some((Question::from_json(question)?, answer))
        };
        let list = lines.map(|(number, line)| read(line).ok_or(AnswersError::Line(number)));
        Ok(Self { tokens, list: list.collect::<Result<_, _>>()? })
    }
}
