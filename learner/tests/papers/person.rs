//! A person teaches `a b^n a b^n a`, the language of Yokomori's Example 3.1.

use ostend_grammar::decide::Simple;
use ostend_learner::spelling::Tokens;
use ostend_learner::teacher::{Answers, AnswersError, Error, Limits, Person};
use serde_json::json;

use crate::cases::Alphabet;

/// The right answers, in the order of the questions.
const ANSWERS: [&str; 12] =
    ["a b", "aaa", "a", "ab", "ababa", "y", "a", "ab", "abbabba", "y", "b", ""];

struct Session {
    result: Result<Simple, Error>,
    shown: String,
    saved: String,
}

fn session(answers: Answers, typed: &[&str]) -> Session {
    let typed: String = typed.iter().map(|line| format!("{line}\r\n")).collect();
    let (mut shown, mut saved) = (Vec::new(), answers.to_string());
    let mut save = |answers: &Answers| {
        saved = answers.to_string();
        Ok(())
    };
    let result =
        Person::new(&mut typed.as_bytes(), &mut shown, answers, &mut save).teach(Limits::default());
    Session {
        result: result.map(|(run, _)| run.grammar),
        shown: String::from_utf8(shown).unwrap(),
        saved,
    }
}

fn learns(answers: Answers, typed: &[&[&str]]) -> String {
    let session = session(answers, &typed.concat());
    let target = Alphabet::of(&json!("ex3_1")).simple(&json!("ex3_1"));
    assert_eq!(session.result, Ok(target.prime_form()), "{}", session.shown);
    session.shown
}

fn fresh() -> Answers {
    Answers::new(Tokens::Characters)
}

#[test]
fn answers_in_plain_words_give_the_grammar() {
    let shown = learns(fresh(), &[&ANSWERS]);
    assert!(shown.contains("What is a shortest valid text that starts with \"ab\"?"), "{shown}");
}

#[test]
fn an_unusable_answer_is_asked_for_again() {
    let shown = learns(
        fresh(),
        &[&ANSWERS[..4], &["aaa", "abz", ":help", "ababa", "maybe"], &ANSWERS[5..]],
    );
    for cause in ["starts with \"ab\".", "\"z\" is not in the alphabet", "must be y or n"] {
        assert!(shown.contains(cause), "{shown}");
    }
}

#[test]
fn undo_takes_back_answers_one_by_one() {
    let shown =
        learns(fresh(), &[&[":undo"], &ANSWERS[..5], &["n", ":undo", ":undo"], &ANSWERS[4..]]);
    assert_eq!(shown.matches("Taken back").count(), 2, "{shown}");
}

#[test]
fn a_stopped_session_resumes_from_its_file() {
    let stopped = session(fresh(), &[&ANSWERS[..6], &[":stop"]].concat());
    assert_eq!(stopped.result, Err(Error::Stopped));
    let as_people_save_it = format!("\u{FEFF}{}\r\n", stopped.saved.replace('\n', "\r\n\r\n"));
    learns(as_people_save_it.parse().unwrap(), &[&ANSWERS[6..]]);
}

#[test]
fn reads_the_first_version_of_the_file() {
    let file = "ostend answers 1 chars\n[[\"alphabet\"],\"ab\"]\n[[\"complete\",\"\"],\"aaa\"]\n\
                [[\"next\",\"\"],\"a\"]\n[[\"same\",\"a\",\"a\",\"a\",\"a\"],true]\n";
    learns(file.parse().unwrap(), &[&ANSWERS[3..5], &ANSWERS[6..]]);
    assert_eq!("ostend answers 2 chars".parse::<Answers>(), Err(AnswersError::Header));
    assert_eq!(format!("{file}[1]").parse::<Answers>(), Err(AnswersError::Line(6)));
}

#[test]
fn two_answers_that_contradict_are_shown_and_one_is_withdrawn() {
    let shown = learns(fresh(), &[&ANSWERS[..2], &["b", "bab", "3", "2"], &ANSWERS[2..]]);
    let both = "  1. What is a shortest valid text? You said \"aaa\".\n  \
                2. Which characters can start a text? You said \"b\".\n";
    assert!(shown.contains(both), "{shown}");
}
