//! Oracles that say where an error is.

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;
use ostend_learner::oracle::{Answer, Oracle, Stop, Verdict, learn_checked};
use ostend_learner::{Example, Options};

/// A parser that words its errors by the text before and the text from their place on.
struct Tool<'a> {
    language: Interpreter<'a>,
    message: fn(&str, &str) -> String,
    runs: usize,
}

impl Oracle for Tool<'_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        Ok(self.ask_with_output(inputs)?.into_iter().map(|it| it.verdict).collect())
    }

    fn ask_with_output(&mut self, inputs: &[&str]) -> Result<Vec<Answer>, Stop> {
        self.runs += inputs.len();
        let answer = |input: &&str| match self.language.validate(input) {
            Ok(()) => Verdict::Accept.into(),
            Err(error) => {
                let (before, rest) = input.split_at(error.span().start);
                Answer { verdict: Verdict::Reject, output: (self.message)(before, rest) }
            }
        };
        Ok(inputs.iter().map(answer).collect())
    }
}

fn line(before: &str) -> usize {
    before.split('\n').count()
}

fn line_and_column(before: &str, _: &str) -> String {
    let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
    format!("file2.x:{}:{column}: syntax error E42", line(before))
}

/// The grammar that is learned, and the runs that it takes.
fn learned(message: fn(&str, &str) -> String) -> (String, usize) {
    let grammar = r#"ostend 1
        block = (NAME "=" value ";" | "if" value "{" block "}")* ;
        value = NAME | /[0-9]+/ | "[" (value ("," value)*)? "]" ;
        NAME = /[a-z]+/ ;
        skip BLANK = /[ \n]+/ ;"#;
    let grammar = Checked::read(grammar, "test").unwrap();
    let examples = ["a = [1, b];\nif a { c = []; }", "size = 20;"]
        .map(|text| Example { name: String::new(), text: text.to_owned() });
    let mut tool = Tool { language: Interpreter::new(&grammar), message, runs: 0 };
    let learned = learn_checked(&examples, &mut tool, &Options::default(), &mut |_| {}).unwrap();
    assert!(learned.is_exact(), "{}", learned.grammar);
    (learned.grammar.to_string(), tool.runs)
}

#[test]
fn positions_save_queries_and_misleading_ones_do_no_harm() {
    let (grammar, runs) = learned(|_, _| "syntax error".to_owned());
    let near = |before: &str, rest: &str| {
        let token = rest.split_whitespace().next().unwrap_or("<eof>");
        format!("line {}: syntax error near '{token}'", line(before))
    };
    for message in [line_and_column, near] {
        let (same, fewer) = learned(message);
        assert_eq!(same, grammar);
        assert!(20 * fewer < 19 * runs, "{fewer} of {runs}");
    }

    let end_of_last_token = |before: &str, _: &str| line_and_column(before.trim_end(), "");
    let start_of_statement = |before: &str, _: &str| {
        line_and_column(before.trim_end_matches(|it| !";{}".contains(it)), "")
    };
    for message in [end_of_last_token, start_of_statement] {
        assert_eq!(learned(message).0, grammar);
    }
}
