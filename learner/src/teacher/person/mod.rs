//! A person as a teacher.
//!
//! Undoing and resuming are one mechanism: the learner starts over, and is given the answers that
//! stand without the person being asked again.

mod answers;
mod wording;

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};

use ostend_grammar::decide::Letter;
use serde_json::Value;

pub use self::answers::{Answers, AnswersError};
use super::question::{Question, completion, letters, verdict};
use super::{Context, Contradiction, Error, Exchange, Limits, Run, Teacher, Word, infer};
use crate::spelling::Spelling;

/// A conversation with someone who knows a language.
pub struct Person<'a> {
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
    answers: Answers,
    save: &'a mut dyn FnMut(&Answers) -> Result<(), String>,
    /// Empty until the alphabet is known.
    spelling: Spelling,
    /// Whether the run was stopped only to start over.
    again: bool,
}

impl<'a> Person<'a> {
    /// Goes on from `answers`, and calls `save` whenever they change.
    pub fn new(
        input: &'a mut dyn BufRead,
        output: &'a mut dyn Write,
        answers: Answers,
        save: &'a mut dyn FnMut(&Answers) -> Result<(), String>,
    ) -> Self {
        let spelling = Spelling::empty(answers.tokens);
        Self { input, output, answers, save, spelling, again: false }
    }

    /// Asks until the language is learned. The end of the input is a request to stop.
    pub fn teach(&mut self, limits: Limits) -> Result<(Run, Spelling), Error> {
        self.say(wording::WELCOME)?;
        loop {
            let error = match self.attempt(limits) {
                Ok(run) => return Ok((run, self.spelling.clone())),
                Err(Error::Contradiction(contradiction)) => match self.resolve(&contradiction) {
                    Ok(()) => continue,
                    Err(error) => error,
                },
                Err(error) => error,
            };
            if !std::mem::take(&mut self.again) {
                return Err(error);
            }
        }
    }

    fn attempt(&mut self, limits: Limits) -> Result<Run, Error> {
        let tokens = self.answers.tokens;
        self.spelling = Spelling::empty(tokens);
        self.spelling = self.ask(Question::Alphabet, |answer, _| {
            let spelling =
                Spelling::new(tokens, answer.as_str()).map_err(|error| error.to_string())?;
            (spelling.letters() > 0)
                .then_some(spelling)
                .ok_or_else(|| "name at least one".to_owned())
        })?;
        infer(self, limits)
    }

    /// Shows answers that cannot all stand, and withdraws the one that the person picks.
    fn resolve(&mut self, contradiction: &Contradiction) -> Result<(), Error> {
        let mut positions: Vec<usize> =
            contradiction.answers.iter().filter_map(|it| self.source(it)).collect();
        positions.dedup();
        self.say(&format!("\nThese answers cannot all be right: {}.", contradiction.conflict))?;
        for (number, &position) in (1..).zip(&positions) {
            self.say(&format!("  {number}. {}", self.recall(position)))?;
        }
        loop {
            let line = self.prompt("Which one do you take back? Type its number.")?;
            let chosen =
                line.trim().parse::<usize>().ok().and_then(|n| positions.get(n.checked_sub(1)?));
            if let Some(&position) = chosen {
                return self.withdraw(position);
            }
        }
    }

    /// The position of the person's own answer from which `exchange` follows.
    fn source(&self, exchange: &Exchange) -> Option<usize> {
        match exchange {
            Exchange::Prefix(prefix, None) => {
                self.answers.position(&Question::Next(self.spelling.text(prefix.split_last()?.1)))
            }
            Exchange::Prefix(prefix, Some(_)) => Some(self.implied(prefix)?.0),
            Exchange::Derivative([left, right], _) => {
                self.answers.position(&Question::same(left, right, &self.spelling))
            }
        }
    }

    /// A shortest word that was given for a start of `prefix`, and that goes on as `prefix` does.
    fn implied(&self, prefix: &[Letter]) -> Option<(usize, Word)> {
        self.answers.list.iter().enumerate().find_map(|(position, (question, answer))| {
            let Question::Complete(start) = question else { return None };
            let word = completion(answer, start, &self.spelling).ok()??;
            let applies =
                word.starts_with(prefix) && self.spelling.word(start).ok()?.len() <= prefix.len();
            applies.then_some((position, word))
        })
    }

    fn ask<T>(
        &mut self,
        question: Question,
        read: impl Fn(&Value, &Spelling) -> Result<T, String>,
    ) -> Result<T, Error> {
        if let Some(position) = self.answers.position(&question) {
            match read(&self.answers.list[position].1, &self.spelling) {
                Ok(answer) => return Ok(answer),
                // The alphabet has changed since, or the file was edited.
                Err(_) => drop(self.answers.list.remove(position)),
            }
        }
        let tokens = self.answers.tokens;
        loop {
            let line = self.prompt(&wording::question(&question, tokens))?;
            let is_letter =
                |c: char| self.spelling.word(&c.to_string()).is_ok_and(|it| it.len() == 1);
            let typed = wording::read(&question, &line, tokens, is_letter);
            match typed.and_then(|json| Ok((read(&json, &self.spelling)?, json))) {
                Ok((answer, json)) => {
                    self.answers.list.push((question, json));
                    (self.save)(&self.answers).map_err(Error::Teacher)?;
                    return Ok(answer);
                }
                Err(cause) => self.say(&format!("Please try again: {cause}."))?,
            }
        }
    }

    /// The next line that is not a command.
    fn prompt(&mut self, question: &str) -> Result<String, Error> {
        loop {
            write!(self.output, "\n{question}\n> ")
                .and_then(|()| self.output.flush())
                .map_err(lost)?;
            let mut line = String::new();
            let ended = self.input.read_line(&mut line).map_err(lost)? == 0;
            match (line.trim(), self.answers.list.len().checked_sub(1)) {
                (":stop", _) => return Err(Error::Stopped),
                _ if ended => return Err(Error::Stopped),
                (":help", _) => self.say(wording::HELP)?,
                (":undo", None) => self.say("There is nothing to take back.")?,
                (":undo", Some(last)) => {
                    self.withdraw(last)?;
                    self.again = true;
                    return Err(Error::Stopped);
                }
                _ => return Ok(line.trim_end_matches(['\r', '\n']).to_owned()),
            }
        }
    }

    fn withdraw(&mut self, position: usize) -> Result<(), Error> {
        self.say(&format!("Taken back: {}", self.recall(position)))?;
        self.answers.list.remove(position);
        (self.save)(&self.answers).map_err(Error::Teacher)
    }

    fn recall(&self, position: usize) -> String {
        let (question, answer) = &self.answers.list[position];
        format!(
            "{} You said {}.",
            wording::question(question, self.answers.tokens),
            wording::answer(answer)
        )
    }

    fn say(&mut self, text: &str) -> Result<(), Error> {
        writeln!(self.output, "{text}").map_err(lost)
    }
}

fn lost(error: io::Error) -> Error {
    Error::Teacher(format!("cannot talk to the teacher: {error}"))
}

impl Teacher for Person<'_> {
    fn letters(&self) -> usize {
        self.spelling.letters()
    }

    fn complete(&mut self, prefix: &[Letter]) -> Result<Option<Word>, Error> {
        if let Some((_, word)) = self.implied(prefix).filter(|(_, word)| !word.is_empty()) {
            return Ok(Some(word));
        }
        let start = self.spelling.text(prefix);
        self.ask(Question::Complete(start.clone()), |answer, spelling| {
            let word = completion(answer, &start, spelling)?.filter(|word| !word.is_empty());
            word.map(Some).ok_or_else(|| "a valid text cannot be empty".to_owned())
        })
    }

    fn same(&mut self, left: &Context, right: &Context) -> Result<bool, Error> {
        self.ask(Question::same(left, right, &self.spelling), |answer, _| verdict(answer))
    }

    /// One question in place of a refusal for most of the alphabet.
    fn continuations(&mut self, prefix: &[Letter]) -> Result<BTreeMap<Letter, Word>, Error> {
        let mut words = BTreeMap::new();
        for letter in self.ask(Question::Next(self.spelling.text(prefix)), letters)? {
            words.extend(self.complete(&[prefix, &[letter]].concat())?.map(|word| (letter, word)));
        }
        Ok(words)
    }
}
