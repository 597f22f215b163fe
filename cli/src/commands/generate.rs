//! `ostend generate`.

use std::path::PathBuf;

use crate::outcome::{Outcome, Status};
use crate::output::{Force, Kind, Plan};
use crate::{files, grammar_file, output, terminal};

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
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Outcome {
    let checked = grammar_file::load(&args.grammar)?;
    let path = args.output.as_deref();
    let plan =
        Plan::derived(&args.grammar, path.filter(|_| !args.check), Kind::Parser, args.force)?;
    let source = ostend_codegen::source(&checked);
    let old =
        path.filter(|path| !files::is_stream(path)).map(output::content).transpose()?.flatten();
    // A checkout may have changed the line ends, and an editor may have added a byte order mark.
    let is_current = old.as_ref().is_some_and(|old| {
        Kind::Parser.without_checksum(&old.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"))
            == source
    });
    if let Some(path) = path.filter(|_| args.check && !is_current) {
        let state = if old.is_some() { "stale" } else { "missing" };
        terminal::note(format!("{} is {state}: generate it without --check", path.display()));
        return Ok(Status::No);
    }
    let reasons = checked.grammar().inexact_reasons();
    let reasons = String::from_iter(reasons.map(|it| format!("\n    {}", terminal::quoted(it))));
    if !reasons.is_empty() {
        terminal::warn(format!("the grammar is known to be inexact:{reasons}"));
    }
    if !is_current {
        plan.write(path, Kind::Parser, &source)?;
    }
    Ok(Status::Yes)
}
