//! Which `{}` in a command line stands for the input.
//!
//! In `sh -c 'jq . {}'` it does. In `python3 -c 'seen = {}; ...' {}` only the last does: a script
//! is left as it is if the input gets to the program in another way.

use super::folder::is_plain;
use super::{Command, CommandError, Mode};

/// What stands for the input in a command line.
pub const PLACEHOLDER: &str = "{}";

/// Whether `word` is `{}` or `--option={}`.
fn stands_alone(word: &str) -> bool {
    let is_option = |text: &str| text.starts_with('-') && is_plain(text);
    word == PLACEHOLDER || word.strip_suffix("={}").is_some_and(is_option)
}

/// Whether `word` is no more than a path or an option, as `{}.out` and `file://{}` are.
fn is_path(word: &str) -> bool {
    word.split(PLACEHOLDER).flat_map(|part| part.split(['=', ':', '@', ','])).all(is_plain)
}

/// Checks where `arguments` have their `{}`, and adds one if the mode needs it.
pub fn complete(mut arguments: Vec<String>, mode: Mode) -> Result<Vec<String>, CommandError> {
    let holder = arguments.iter().find(|word| word.contains(PLACEHOLDER));
    match (mode, holder, arguments.iter().any(|word| stands_alone(word))) {
        (Mode::File | Mode::Arg, None, _) => arguments.push(PLACEHOLDER.to_owned()),
        (Mode::Stdin | Mode::Persistent, _, true) => {
            return Err(CommandError::NeedlessPlaceholder(mode));
        }
        (Mode::Arg, Some(word), false) => {
            return Err(CommandError::EmbeddedPlaceholder(word.clone()));
        }
        _ => {}
    }
    Ok(arguments)
}

impl Command {
    /// Whether the input, or its path, replaces each `{}` in the argument `word`.
    pub(super) fn fills(&self, word: &str) -> bool {
        let is_the_only_way = || !self.arguments.iter().any(|other| stands_alone(other));
        stands_alone(word) || (self.mode == Mode::File && (is_path(word) || is_the_only_way()))
    }

    /// A sentence on what becomes of each `{}`, if the user may have meant one otherwise.
    pub fn placeholder_hint(&self) -> Option<String> {
        let holders = || self.arguments.iter().filter(|word| word.contains(PLACEHOLDER));
        let word = holders().find(|word| !stands_alone(word)).or_else(|| holders().nth(1))?;
        Some(if !self.fills(word) {
            format!(
                "the `{{}}` in `{word}` was left as it is, since the input is passed in another way"
            )
        } else if is_path(word) {
            "each `{}` in the command was replaced with the input; write a literal one as `{ }`"
                .to_owned()
        } else {
            format!(
                "each `{{}}` in `{word}` was replaced with the path of the input's file; to keep \
                 them, pass the path as an argument `{{}}` of its own"
            )
        })
    }
}
