//! `ostend generate`.

use std::path::PathBuf;

use crate::outcome::{Error, Outcome, Status};
use crate::{files, grammar_file, terminal};

/// Write a Rust parser
///
/// The file works as a module and through `include!`. It needs the crate `ostend-runtime`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ostend generate json.ostend -o src/json.rs
  ostend generate json.ostend -o src/json.rs --check")]
pub struct Args {
    /// The grammar file
    grammar: PathBuf,
    /// The file to write, instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write nothing, and exit with 1 if the output file is missing or stale
    #[arg(long, requires = "output", conflicts_with = "force")]
    check: bool,
    /// Replace the output file even if ostend did not write it
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> Outcome {
    let checked = grammar_file::load(&args.grammar)?;
    let source = ostend_codegen::source(&checked);
    let path = args.output.as_deref();
    let existing = path.filter(|path| path.is_file() && !files::is_standard_stream(path));
    let old = existing.map(files::read_text).transpose()?.unwrap_or_default();
    // A checkout may have changed the line ends, and an editor may have added a byte order mark.
    let old = old.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
    if let Some(path) = path.filter(|_| old != source) {
        if args.check {
            let state = if existing.is_some() { "stale" } else { "missing" };
            terminal::note(format!("{} is {state}: generate it without --check", path.display()));
            return Ok(Status::No);
        }
        if !(args.force || old.trim().is_empty() || old.starts_with(ostend_codegen::MARK)) {
            return Err(Error::file(path, "ostend did not write this file; --force replaces it"));
        }
    }
    let reasons = checked.grammar().inexact_reasons();
    let reasons = String::from_iter(reasons.map(|it| format!("\n    {}", terminal::quoted(it))));
    if !reasons.is_empty() {
        terminal::warn(format!("the grammar is known to be inexact:{reasons}"));
    }
    if old != source {
        files::write_output(path, &source)?;
    }
    Ok(Status::Yes)
}
