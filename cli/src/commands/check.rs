//! `ostend check`.

use std::io::Write;
use std::path::{Path, PathBuf};

use ostend_grammar::interpret::Interpreter;
use ostend_learner::examples;

use crate::outcome::{Error, Outcome};
use crate::parser_options::ParserOptions;
use crate::{files, grammar_file, snippet, terminal};

/// Say whether a grammar accepts files
///
/// Prints `accept` or `reject` for each input, and shows why a file is rejected. Exits with 0 if
/// all are accepted, and with 1 if not.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ostend check json.ostend data/*.json
  ostend sample json.ostend --jsonl | ostend check json.ostend --jsonl -")]
pub struct Args {
    #[command(flatten)]
    parser: ParserOptions,
    /// The files to check; `-` is standard input
    #[arg(required_unless_present = "jsonl", conflicts_with = "jsonl", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Check the inputs in this file, which has one JSON string a line
    #[arg(long, value_name = "FILE")]
    jsonl: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let checked = grammar_file::load(&args.parser.grammar)?;
    let interpreter = args.parser.interpreter(&checked)?;
    match &args.jsonl {
        Some(path) => check_lines(&interpreter, path),
        None => check_files(&interpreter, &args.files),
    }
}

fn verdict(accepted: bool) -> &'static str {
    if accepted { "accept" } else { "reject" }
}

fn check_files(interpreter: &Interpreter<'_>, paths: &[PathBuf]) -> Outcome {
    let mut out = terminal::stdout();
    let (mut all_accepted, mut unreadable) = (true, None);
    for path in paths {
        let text = match files::read_input(path, |text| interpreter.accepts(text)) {
            Ok(text) => text,
            Err(error) => {
                // The other files still get their verdicts, and the last error ends the command.
                unreadable.replace(error).inspect(terminal::error);
                continue;
            }
        };
        let result = interpreter.validate(&text);
        let name = terminal::harmless(&path.display().to_string()).replace('\n', "\\n");
        writeln!(out, "{} {name}", verdict(result.is_ok()))?;
        if let Err(error) = result {
            out.flush()?;
            terminal::rendered(&snippet::syntax_error(path, &text, &error));
            all_accepted = false;
        }
    }
    out.flush()?;
    unreadable.map_or(Ok(all_accepted.into()), Err)
}

fn check_lines(interpreter: &Interpreter<'_>, path: &Path) -> Outcome {
    let text = files::read_text(path)?;
    let verdicts = examples::lines(&text).map(|(number, line)| {
        let input = serde_json::from_str::<String>(line).map_err(|error| {
            let cause = format!(
                "line {number}, column {}: expected one JSON string",
                error.column().max(1)
            );
            Error::file(path, cause)
        })?;
        Ok(interpreter.accepts(&input))
    });
    let verdicts = verdicts.collect::<Result<Vec<bool>, Error>>()?;
    let mut out = terminal::stdout();
    for &accepted in &verdicts {
        writeln!(out, "{}", verdict(accepted))?;
    }
    out.flush()?;
    Ok(verdicts.iter().all(|&accepted| accepted).into())
}
