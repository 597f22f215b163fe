//! Questions and answers in plain words.

use serde_json::Value;

use crate::spelling::Tokens;
use crate::teacher::question::Question;

pub const WELCOME: &str = "\
I will ask about your language, in which no valid text may be the start of another.
Type :undo to take back the last answer, :stop to go on another time, :help for help.";

pub const HELP: &str = "\
Type an answer as it is, or as a JSON string such as \"a \\n\" if it has spaces or line breaks.
The gap in \"start\" ___ \"end\" is a part if every valid text with that start goes on with a piece and
then a rest, where the piece shows by itself where it ends, any piece goes with any rest, and the
end is a shortest rest. In prefix arithmetic \"+\" ___ \"1\" is one: an expression, and then another.";

/// A question as a person is asked it.
pub fn question(question: &Question, tokens: Tokens) -> String {
    let letters = match tokens {
        Tokens::Characters => "characters",
        Tokens::Words => "words",
    };
    match question {
        Question::Alphabet => format!("Which {letters} are texts made of? List them all."),
        Question::Next(start) if start.is_empty() => format!("Which {letters} can start a text?"),
        Question::Next(start) => {
            format!("Which {letters} can come right after {start:?}? If none, just press Enter.")
        }
        Question::Complete(start) if start.is_empty() => "What is a shortest valid text?".into(),
        Question::Complete(start) => {
            format!("What is a shortest valid text that starts with {start:?}?")
        }
        Question::Same([a, b, c, d]) if (a, b) == (c, d) => {
            format!("In {}, is the gap a part that stands alone? (y/n)", gap(a, b))
        }
        Question::Same([a, b, c, d]) => format!(
            "Is the gap in {} a part, and does it take just the texts that the gap in {} takes? (y/n)",
            gap(a, b),
            gap(c, d)
        ),
    }
}

fn gap(before: &str, after: &str) -> String {
    format!("{before:?} ___ {after:?}")
}

/// An answer as it is read back to the person.
pub fn answer(answer: &Value) -> String {
    match answer {
        Value::Bool(true) => "yes".to_owned(),
        Value::Bool(false) => "no".to_owned(),
        Value::String(text) => format!("{text:?}"),
        other => other.to_string(),
    }
}

/// The answer that a typed line stands for. Spaces that are not `letters` only set letters apart.
pub fn read(
    question: &Question,
    line: &str,
    tokens: Tokens,
    is_letter: impl Fn(char) -> bool,
) -> Result<Value, String> {
    if let Question::Same(_) = question {
        return match line.trim().to_lowercase().as_str() {
            "y" | "yes" => Ok(true.into()),
            "n" | "no" => Ok(false.into()),
            _ => Err("the answer must be y or n".to_owned()),
        };
    }
    let meant = |&c: &char| tokens == Tokens::Words || !c.is_whitespace() || is_letter(c);
    let quoted = serde_json::from_str::<String>(line).ok().filter(|_| !is_letter('"'));
    Ok(quoted.unwrap_or_else(|| line.chars().filter(meant).collect()).into())
}
