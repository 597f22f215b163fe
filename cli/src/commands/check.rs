//! `ostend check`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use ostend_grammar::interpret::Interpreter;
use ostend_learner::examples;

use crate::in_order::in_order;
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
    if let Some(path) = &args.jsonl {
        return check_lines(&interpreter, path, args.parser.jobs());
    }
    args.parser.for_each_file(&interpreter, &args.files, |path, text, out| {
        let error = interpreter.validate(text).err();
        writeln!(out, "{} {}", verdict(error.is_none()), terminal::file_name(path))?;
        Ok(Vec::from_iter(error.map(|error| snippet::syntax_error(path, text, &error))))
    })
}

fn verdict(accepted: bool) -> &'static str {
    if accepted { "accept" } else { "reject" }
}

fn check_lines(interpreter: &Interpreter<'_>, path: &Path, jobs: NonZeroUsize) -> Outcome {
    /// One line is often less work than passing its verdict between threads.
    const BATCHES_PER_JOB: usize = 16;
    let text = files::read_text(path)?;
    let check = |&(number, line): &(usize, &str)| {
        let input = serde_json::from_str::<String>(line).map_err(|error| {
            let cause = format!(
                "line {number}, column {}: expected one JSON string",
                error.column().max(1)
            );
            Error::file(path, cause)
        })?;
        Ok(interpreter.accepts(&input))
    };
    let lines = Vec::from_iter(examples::lines(&text));
    let batches = Vec::from_iter(lines.chunks(1 + lines.len() / jobs / BATCHES_PER_JOB));
    let mut verdicts = Vec::new();
    let work = |batch: &&[_]| batch.iter().map(check).collect::<Result<Vec<bool>, Error>>();
    in_order(&batches, jobs, work, |batch| batch.map(|batch| verdicts.extend(batch)))?;
    let mut out = terminal::stdout();
    for &accepted in &verdicts {
        writeln!(out, "{}", verdict(accepted))?;
    }
    out.flush()?;
    Ok(verdicts.iter().all(|&accepted| accepted).into())
}
