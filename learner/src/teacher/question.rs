//! Queries as text, the way that a program reads them and a file of answers keeps them.

use serde_json::{Value, json};

use super::{Context, Word};
use crate::spelling::Spelling;

/// A query whose words are written out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Question {
    /// Answered by a text with every letter in it.
    Alphabet,
    /// Answered by a text with every letter in it that can follow this one. Only people are asked.
    Next(String),
    /// Answered by a text or by null.
    Complete(String),
    /// What stands before and after a gap, twice. Answered by true or false.
    Same([String; 4]),
}

impl Question {
    pub fn same(left: &Context, right: &Context, spelling: &Spelling) -> Self {
        let words = [&left.before, &left.after, &right.before, &right.after];
        Question::Same(words.map(|word| spelling.text(word)))
    }

    pub fn to_json(&self) -> Value {
        match self {
            Question::Alphabet => json!(["alphabet"]),
            Question::Next(prefix) => json!(["next", prefix]),
            Question::Complete(prefix) => json!(["complete", prefix]),
            Question::Same([a, b, c, d]) => json!(["same", a, b, c, d]),
        }
    }

    pub fn from_json(json: Value) -> Option<Self> {
        let words: Vec<String> = serde_json::from_value(json).ok()?;
        let (kind, texts) = words.split_first()?;
        match (kind.as_str(), texts) {
            ("alphabet", []) => Some(Question::Alphabet),
            ("next", [prefix]) => Some(Question::Next(prefix.clone())),
            ("complete", [prefix]) => Some(Question::Complete(prefix.clone())),
            ("same", texts) => texts.to_vec().try_into().ok().map(Question::Same),
            _ => None,
        }
    }
}

/// The letters of an answer, or what is wrong with it.
pub(super) fn letters(answer: &Value, spelling: &Spelling) -> Result<Word, String> {
    let text = answer.as_str().ok_or("the answer must be a string")?;
    spelling.word(text).map_err(|unknown| format!("{unknown:?} is not in the alphabet"))
}

/// The word that completes `prefix`, or what is wrong with the answer.
pub(super) fn completion(
    answer: &Value,
    prefix: &str,
    spelling: &Spelling,
) -> Result<Option<Word>, String> {
    if answer.is_null() {
        return Ok(None);
    }
    let word = letters(answer, spelling)?;
    if !spelling.word(prefix).is_ok_and(|prefix| word.starts_with(&prefix)) {
        return Err(format!("the answer must be the whole text, which starts with {prefix:?}"));
    }
    Ok(Some(word))
}

/// The yes or no of an answer, or what is wrong with it.
pub(super) fn verdict(answer: &Value) -> Result<bool, String> {
    answer.as_bool().ok_or_else(|| "the answer must be true or false".to_owned())
}
