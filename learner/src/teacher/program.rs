//! A program as a teacher. Each question and each answer is one line of JSON.

use std::io;
use std::process::Command;
use std::time::Duration;

use ostend_grammar::decide::Letter;
use serde_json::Value;

use super::question::{Question, completion, verdict};
use super::{Context, Error, Teacher, Word};
use crate::oracle::command::process::{Dialogue, Silence, Watchdog};
use crate::oracle::{self, Mode};
use crate::spelling::{Spelling, Tokens};

/// The longest line that is read as an answer.
const MAX_ANSWER_BYTES: u64 = 1 << 20;
/// An error quotes this many characters of a wrong answer.
const CHARACTERS_QUOTED: usize = 200;

/// A running program that answers queries. Dropping it ends the program and all that it started.
#[derive(Debug)]
pub struct Program {
    connection: Connection,
    spelling: Spelling,
}

impl Program {
    /// Starts a command line, without a shell, and asks for its alphabet. One answer may take as
    /// long as `patience`, and an interruption of `limits` stops the run.
    pub fn start(
        line: &str,
        tokens: Tokens,
        patience: Duration,
        limits: oracle::Limits,
    ) -> Result<Self, Error> {
        let command = oracle::Command::parse(line, Mode::Persistent)
            .map_err(|error| Error::Teacher(format!("the teacher: {error}")))?;
        let mut connection = Connection::open(command.invocation("".as_ref()), patience, limits)
            .map_err(|error| {
                Error::Teacher(format!("the teacher: cannot run `{}`: {error}", command.name()))
            })?;
        let spelling = connection.ask(&Question::Alphabet, |answer| {
            let text = answer.as_str().ok_or("the answer must be a string")?;
            Spelling::new(tokens, [text]).map_err(|error| error.to_string())
        })?;
        Ok(Self { connection, spelling })
    }

    /// The program's alphabet.
    pub fn spelling(&self) -> &Spelling {
        &self.spelling
    }
}

impl Teacher for Program {
    fn letters(&self) -> usize {
        self.spelling.letters()
    }

    fn complete(&mut self, prefix: &[Letter]) -> Result<Option<Word>, Error> {
        let prefix = self.spelling.text(prefix);
        let read = |answer: &Value| completion(answer, &prefix, &self.spelling);
        self.connection.ask(&Question::Complete(prefix.clone()), read)
    }

    fn same(&mut self, left: &Context, right: &Context) -> Result<bool, Error> {
        self.connection.ask(&Question::same(left, right, &self.spelling), verdict)
    }
}

#[derive(Debug)]
struct Connection {
    /// The process, until it fails.
    running: Option<Dialogue>,
    watchdog: Watchdog,
    patience: Duration,
    limits: oracle::Limits,
}

impl Connection {
    fn open(command: Command, patience: Duration, limits: oracle::Limits) -> io::Result<Self> {
        let watchdog = Watchdog::alone(limits.clone())?;
        let running = Some(Dialogue::start(command, &watchdog)?);
        Ok(Self { running, watchdog, patience, limits })
    }

    fn ask<T>(
        &mut self,
        question: &Question,
        read: impl FnOnce(&Value) -> Result<T, String>,
    ) -> Result<T, Error> {
        let question = question.to_json().to_string();
        let answer = self.exchange(&question).and_then(|line| {
            let json = serde_json::from_str(&line).map_err(|_| "that is not JSON".to_owned());
            let shown: String = line.trim().chars().take(CHARACTERS_QUOTED).collect();
            json.and_then(|json| read(&json))
                .map_err(|cause| format!("it answered `{shown}`, but {cause}"))
        });
        self.limits.check().map_err(|_| Error::Stopped)?;
        answer.map_err(|cause| {
            let mut message = format!("the teacher failed on {question}: {cause}");
            if let Some(dialogue) = self.running.take() {
                let errors = dialogue.end(&self.watchdog).1.text;
                if !errors.trim().is_empty() {
                    message = format!("{message}\nits standard error:\n{}", errors.trim_end());
                }
            }
            Error::Teacher(message)
        })
    }

    fn exchange(&mut self, question: &str) -> Result<String, String> {
        let dialogue = self.running.as_mut().ok_or("it has failed before")?;
        let (question, patience) = (format!("{question}\n"), self.patience);
        match dialogue.exchange(&question, MAX_ANSWER_BYTES, &self.watchdog, patience) {
            Err(Silence::Killed) => {
                Err(format!("no answer came in {patience:?}; does it flush each line?"))
            }
            Err(Silence::Gone) => Err("it ended without an answer".to_owned()),
            Ok(line) => Ok(String::from_utf8_lossy(&line).into_owned()),
        }
    }
}
