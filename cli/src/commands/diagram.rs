//! `ostend diagram`.

use std::path::PathBuf;

use ostend_grammar::diagram;

use crate::grammar_file;
use crate::outcome::{Outcome, Status};
use crate::output::{Force, Kind, Plan};

/// Draw a grammar as railroad diagrams
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ostend diagram json.ostend -o json.html
  ostend diagram json.ostend -o json.svg")]
pub struct Args {
    /// The grammar file
    grammar: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write one SVG picture instead of an HTML page, as for a file whose name ends in .svg
    #[arg(long)]
    svg: bool,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Outcome {
    let checked = grammar_file::load(&args.grammar)?;
    let output = args.output.as_deref();
    let plan = Plan::derived(&args.grammar, output, Kind::Diagram, args.force)?;
    let extension = output.and_then(|path| path.extension());
    let text = if args.svg || extension.is_some_and(|it| it.eq_ignore_ascii_case("svg")) {
        diagram::svg(&checked)
    } else {
        diagram::html(&checked, &args.grammar.file_stem().unwrap_or_default().to_string_lossy())
    };
    plan.write(output, Kind::Diagram, &text)?;
    Ok(Status::Yes)
}
