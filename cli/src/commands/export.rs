//! `ostend export`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ostend_grammar::Checked;
use ostend_grammar::export::{self, ExportError, Fidelity, File, Format};

use crate::outcome::{Error, Outcome, Status};
use crate::output::{Force, Kind, Plan};
use crate::{files, grammar_file};

/// Write a grammar in another tool's notation, with the same language
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ostend export json.ostend --format pest -o json.pest
  ostend export json.ostend --format antlr4 -o Json.g4
  ostend export json.ostend --format logos -o src/token.rs
  ostend export json.ostend --format tree-sitter -o tree-sitter-json")]
pub struct Args {
    /// The grammar file
    grammar: PathBuf,
    /// The notation
    #[arg(long, ignore_case = true, value_parser = format())]
    format: Format,
    /// Leave out what the format cannot express, and say so at the top of the export
    #[arg(long)]
    approximate: bool,
    /// Write to this file instead of standard output, or for tree-sitter into this folder
    #[arg(short, long, value_name = "PATH")]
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
    if args.format == Format::TreeSitter {
        let folder = output.ok_or_else(|| {
            Error::message("tree-sitter takes several files, so name a folder with -o")
        });
        return write_folder(args, &checked, folder?);
    }
    let plan = Plan::derived(&args.grammar, output, Kind::Export, args.force)?;
    // ANTLR wants a grammar to be named after its file.
    for file in exported(args, &checked, output)? {
        plan.write(output, Kind::Export, &file.text)?;
    }
    Ok(Status::Yes)
}

/// Writes no file unless it may write them all.
fn write_folder(args: &Args, checked: &Checked, folder: &Path) -> Outcome {
    let source = Some(args.grammar.as_path()).filter(|path| !files::is_standard_stream(path));
    let files = exported(args, checked, source)?;
    let paths = Vec::from_iter(files.iter().map(|file| folder.join(file.path.unwrap_or_default())));
    let mut plan = Plan::derived(&args.grammar, None, Kind::Export, args.force)?;
    paths.iter().try_for_each(|path| plan.claim(path, Kind::Export))?;
    for folder in paths.iter().filter_map(|path| path.parent()) {
        files::create_folder(folder)?;
    }
    for (path, file) in paths.iter().zip(files) {
        plan.write(Some(path), Kind::Export, &file.text)?;
    }
    Ok(Status::Yes)
}

/// The export, which is `named_after` a file.
fn exported(
    args: &Args,
    checked: &Checked,
    named_after: Option<&Path>,
) -> Result<Vec<File>, Error> {
    let name =
        named_after.and_then(Path::file_stem).map_or("Exported".into(), |it| it.to_string_lossy());
    let fidelity = if args.approximate { Fidelity::Approximate } else { Fidelity::Exact };
    export::files(checked, args.format, &name, fidelity).map_err(|error| {
        match (&error, named_after, error.approximation()) {
            (ExportError::Name(_), Some(file), _) => Error::file(file, error),
            (.., Some(effect)) => Error::file(
                &args.grammar,
                format!("{error}; --approximate writes one that {effect}"),
            ),
            _ => Error::file(&args.grammar, error),
        }
    })
}
