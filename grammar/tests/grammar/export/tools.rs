//! The tools that `tests/tools/run` installs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ostend_grammar::export::Format;
use regex::{Captures, Regex};

use super::cases::{Case, assert_agree, cases};

const PYTHON: &[&str] = &["python3", "python_verdicts.py"];

/// Runs each of `programs` on all the exports. A program reads inputs as lines of code points, and
/// prints a line of 0s and 1s for each grammar.
fn run(format: Format, seeds: u64, programs: &[&[&str]], file: &str, convert: fn(&str) -> String) {
    let cases = cases(format, seeds);
    let save = |(index, case): (usize, &Case)| {
        let folder =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}/{index}", format.name()));
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        let codes = |text: &str| {
            String::from_iter(text.chars().map(|c| format!("{} ", u32::from(c)))) + "\n"
        };
        let inputs: String = case.inputs.iter().map(|input| codes(&input.0)).collect();
        fs::write(folder.join(format!("{file}.inputs")), inputs).unwrap();
        fs::write(folder.join(file), convert(&case.export)).unwrap();
        folder.join(file)
    };
    let files: Vec<PathBuf> = cases.iter().enumerate().map(save).collect();
    for program in programs {
        let mut tool = Command::new(program[0]);
        tool.args(&program[1..]).args(&files).stderr(Stdio::inherit());
        tool.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools"));
        let output = tool.output().unwrap();
        assert!(output.status.success());
        let lines = String::from_utf8(output.stdout).unwrap();
        assert_agree(&cases, lines.lines().map(str::to_owned).collect());
    }
}

#[test]
#[ignore = "needs tests/tools/run"]
fn lark() {
    run(Format::Lark, 70, &[PYTHON], "case.lark", str::to_owned);
}

/// The Java program also generates the Python parsers.
#[test]
#[ignore = "needs tests/tools/run"]
fn antlr() {
    let java = &["java", "-XX:TieredStopAtLevel=1", "AntlrVerdicts.java"];
    run(Format::Antlr4, 24, &[java, PYTHON], "Case.g4", str::to_owned);
}

#[test]
#[ignore = "needs tests/tools/run"]
fn gbnf() {
    run(Format::Gbnf, 70, &[&["gbnf_verdicts"]], "case.gbnf", str::to_owned);
}

/// No parser is the standard one for EBNF, so it is respelled word for word and run as GBNF.
#[test]
#[ignore = "needs tests/tools/run"]
fn ebnf() {
    run(Format::Ebnf, 40, &[&["gbnf_verdicts"]], "case.gbnf", |ebnf| {
        let code = Regex::new("#x([0-9A-Fa-f]+)").unwrap();
        let escapes = |text: &str| {
            code.replace_all(text, |it: &Captures| format!("\\U{:0>8}", &it[1])).into_owned()
        };
        let words =
            Regex::new(r#"/\*.*?\*/|"[^"]*"|'"'|\[[^\]]*\]|#x[0-9A-Fa-f]+|\w+|\n +"#).unwrap();
        let gbnf = words.replace_all(ebnf, |it: &Captures| match it[0].as_bytes()[0] {
            b'/' | b'\n' => " ".to_owned(),
            b'"' => it[0].replace('\\', "\\\\"),
            b'\'' => r#""\"""#.to_owned(),
            b'[' => escapes(&it[0]),
            b'#' => format!("\"{}\"", escapes(&it[0])),
            _ => format!("x-{}", it[0].replace('_', "-")),
        });
        format!("root ::= x-start\n{gbnf}")
    });
}
