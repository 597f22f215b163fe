//! `ostend export`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ostend_grammar::export::{ExportError, Format, approximate, export};

use crate::outcome::{Error, Outcome, Status};
use crate::output::{Force, Kind, Plan};
use crate::{files, grammar_file};

/// Write a grammar in another tool's notation, with the same language
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ostend export json.ostend --format pest -o json.pest
  ostend export json.ostend --format antlr4 -o Json.g4")]
pub struct Args {
    /// The grammar file
    grammar: PathBuf,
    /// The notation
    #[arg(long, ignore_case = true, value_parser = format())]
    format: Format,
    /// Where the format cannot look ahead as the grammar does, write a grammar that may accept more
    #[arg(long)]
    approximate: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| {
        let is_named = |format: &Format| format.name().eq_ignore_ascii_case(&name);
        Format::ALL.into_iter().find(is_named).ok_or("unknown format")
    })
}

pub fn run(args: &Args) -> Outcome {
    let checked = grammar_file::load(&args.grammar)?;
    let output = args.output.as_deref().filter(|path| !files::is_standard_stream(path));
    let plan = Plan::derived(&args.grammar, output, Kind::Export, args.force)?;
    // ANTLR wants a grammar to be named after its file.
    let stem = output.and_then(|path| path.file_stem());
    let name = stem.map_or("Exported".into(), |stem| stem.to_string_lossy());
    let write = if args.approximate { approximate } else { export };
    let text = write(&checked, args.format, &name).map_err(|error| match (&error, output) {
        (ExportError::Name(_), Some(output)) => Error::file(output, error),
        (ExportError::Wider(_), _) => {
            let advice = "--approximate writes one that may accept more";
            Error::file(&args.grammar, format!("{error}; {advice}"))
        }
        _ => Error::file(&args.grammar, error),
    })?;
    plan.write(output, Kind::Export, &text)?;
    Ok(Status::Yes)
}
