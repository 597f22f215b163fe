//! Compilers that check more than syntax.

use std::fs;
use std::num::NonZeroUsize;

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;
use ostend_learner::oracle::{
    Answer, Checks, Identity, Journal, Journalled, Oracle, Pool, Stop, SyntaxOnly, Verdict,
    learn_checked,
};
use ostend_learner::{Example, Options};
use tempfile::TempDir;

/// When a compiler looks at names.
#[derive(Clone, Copy, PartialEq)]
enum Names {
    Never,
    AfterParsing,
    WhileParsing,
    /// While parsing, and it stops at the first fault.
    Fatally,
}

/// A compiler for `item = ("def" | "use") NAME ";" | "{" item* "}"`.
#[derive(Clone)]
struct Compiler {
    names: Names,
    is_silent: bool,
    runs: usize,
}

fn compiler(names: Names) -> Compiler {
    Compiler { names, is_silent: false, runs: 0 }
}

impl Compiler {
    fn messages(&self, input: &str) -> Vec<String> {
        let spaced = input.replace(';', " ; ").replace('{', " { ").replace('}', " } ");
        let mut tokens = spaced.split_ascii_whitespace();
        let (mut faults, mut defined, mut depth) = (Vec::new(), Vec::new(), 0);
        let error = loop {
            match tokens.next() {
                // It has no position, and junk drives it out.
                None => break (depth > 0).then(|| "the block has no end".to_owned()),
                Some("{") => depth += 1,
                Some("}") if depth > 0 => depth -= 1,
                Some(verb @ ("def" | "use")) => {
                    let is_name = |it: &&str| it.bytes().all(|c| c.is_ascii_lowercase());
                    let name = tokens.next().filter(is_name);
                    let Some(name) = name.filter(|_| tokens.next() == Some(";")) else {
                        break Some("a name and ';' must follow".to_owned());
                    };
                    match (verb, defined.contains(&name)) {
                        ("def", false) => defined.push(name),
                        ("def", true) => faults.push(format!("\u{1b}[1m'{name}' is there twice")),
                        (_, false) => faults.push(format!("undefined: {name}")),
                        _ => {}
                    }
                }
                Some(other) => break Some(format!("unexpected {other:?}")),
            }
        };
        match self.names {
            Names::Never => Vec::from_iter(error),
            Names::AfterParsing => error.map_or(faults, |error| vec![error]),
            Names::WhileParsing => faults.into_iter().chain(error).collect(),
            Names::Fatally => faults.into_iter().chain(error).take(1).collect(),
        }
    }
}

impl Oracle for Compiler {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        Ok(self.ask_with_output(inputs)?.into_iter().map(|it| it.verdict).collect())
    }

    fn ask_with_output(&mut self, inputs: &[&str]) -> Result<Vec<Answer>, Stop> {
        self.runs += inputs.len();
        let answer = |input: &&str| match self.messages(input).as_slice() {
            [] => Verdict::Accept.into(),
            _ if self.is_silent => Verdict::Reject.into(),
            messages => {
                let summary =
                    format!("{} error{}", messages.len(), &"s"[..messages[1..].len().min(1)]);
                let output = format!("{}\n{summary}\n", messages.join("\n"));
                Answer { verdict: Verdict::Reject, output }
            }
        };
        Ok(inputs.iter().map(answer).collect())
    }
}

fn examples() -> [Example; 2] {
    ["def secret;\nuse secret;\ndef other;\n", "def size;\n{\n  use size;\n  { def x; }\n}\n"]
        .map(|text| Example { name: String::new(), text: text.to_owned() })
}

const BEYOND_SYNTAX: [&str; 3] = ["use nothing;", "def b; def b;", "use c; use d; def e; def e;"];
const ILL_FORMED: [&str; 5] = ["use nothing; )", "{ use b;", "{", "def b; def b; def", "use;"];

/// Which of the inputs above are accepted.
fn accepted(oracle: &mut dyn Oracle, checks: Checks) -> Vec<&'static str> {
    let mut syntax = SyntaxOnly::new(oracle, checks, &examples(), None);
    let inputs = BEYOND_SYNTAX.into_iter().chain(ILL_FORMED);
    inputs.filter(|it| syntax.ask_one(it).unwrap() == Verdict::Accept).collect()
}

#[test]
fn checks_are_overruled_only_if_the_whole_input_is_parsed() {
    for names in [Names::AfterParsing, Names::WhileParsing] {
        assert_eq!(accepted(&mut compiler(names), Checks::Report), BEYOND_SYNTAX);
        assert!(accepted(&mut compiler(names), Checks::Follow).is_empty());
    }
    assert!(accepted(&mut compiler(Names::Fatally), Checks::Report).is_empty());
    let twice = Checks::Ignore(Some("twice".parse().unwrap()));
    assert!(accepted(&mut compiler(Names::Fatally), twice).contains(&"def b; def b;"));
}

#[test]
fn an_oracle_that_prints_nothing_gets_no_further_query() {
    let mut silent = Compiler { is_silent: true, ..compiler(Names::AfterParsing) };
    assert!(accepted(&mut silent, Checks::Report).is_empty());
    assert_eq!(silent.runs, BEYOND_SYNTAX.len() + ILL_FORMED.len());
}

#[test]
fn the_grammar_is_that_of_the_syntax_and_names_each_check_without_the_examples_words() {
    let learn = |names, checks, jobs| {
        let mut pool = Pool::new(compiler(names), NonZeroUsize::new(jobs).unwrap());
        let options = Options { checks, ..Options::default() };
        learn_checked(&examples(), &mut pool, &options, &mut |_| {}).unwrap().grammar
    };
    let syntax = learn(Names::Never, Checks::Report, 1);
    assert_eq!(learn(Names::AfterParsing, Checks::Ignore(None), 3), syntax);
    let reported = learn(Names::AfterParsing, Checks::Report, 1);
    let reasons = reported.inexact_reasons().filter_map(|it| it.split_once(": "));
    assert_eq!(Vec::from_iter(reasons.map(|it| it.1)), ["undefined …", "… is there twice"]);
    let checked = Checked::new(reported).unwrap();
    let parser = Interpreter::new(&checked);
    assert!(BEYOND_SYNTAX.iter().all(|it| parser.accepts(it)));
    assert!(!ILL_FORMED.iter().any(|it| parser.accepts(it)));
}

#[test]
fn a_journal_serves_every_setting_with_the_programs_own_verdicts() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().join("journal");
    let run = |program: Compiler, checks| {
        let identify = || Identity { settings: 7, files: [].into() };
        let (journal, _) =
            Journal::open(&path, &identify, &mut compiler(Names::AfterParsing)).unwrap();
        accepted(&mut Journalled::new(program, Some(journal)), checks)
    };
    // These refusals are recorded without messages, so the next run asks for them again.
    assert!(run(compiler(Names::AfterParsing), Checks::Follow).is_empty());
    assert!(fs::read_to_string(&path).unwrap().starts_with("ostend journal 1\n"));
    assert_eq!(run(compiler(Names::AfterParsing), Checks::Report), BEYOND_SYNTAX);
    let recorded = fs::read_to_string(&path).unwrap();
    assert!(recorded.starts_with("ostend journal 2\n"));

    // This program would answer otherwise, if it were asked.
    assert_eq!(run(compiler(Names::Fatally), Checks::Report), BEYOND_SYNTAX);
    assert!(run(compiler(Names::Never), Checks::Follow).is_empty());
    assert_eq!(fs::read_to_string(&path).unwrap(), recorded);
}
