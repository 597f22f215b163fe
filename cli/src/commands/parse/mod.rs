//! `ostend parse`.

mod print;

use std::path::PathBuf;

use self::print::{Format, Names, print};
use crate::outcome::Outcome;
use crate::parser_options::ParserOptions;
use crate::{grammar_file, snippet};

/// Print the syntax trees of files
///
/// Exits with 0 if all are accepted, and with 1 if not.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ostend parse json.ostend package.json
  ostend parse json.ostend a.json b.json --format json
  ostend parse json.ostend broken.json --recover --format json")]
pub struct Args {
    #[command(flatten)]
    parser: ParserOptions,
    /// The files to parse; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Name the file of each tree, even if there is only one
    #[arg(short = 'H', long)]
    with_file_name: bool,
    /// How to print the tree
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Go on after errors, and print a tree with error nodes
    #[arg(long)]
    recover: bool,
}

impl Args {
    /// Whether a tree may be printed though some file is rejected.
    pub fn prints_before_verdict(&self) -> bool {
        self.recover || self.files.len() > 1
    }
}

/// The most errors that are shown.
const SHOWN: usize = 100;

pub fn run(args: &Args) -> Outcome {
    let checked = grammar_file::load(&args.parser.grammar)?;
    let interpreter = args.parser.interpreter(&checked)?;
    let is_named = args.with_file_name || args.files.len() > 1;
    let names = Names::new(checked.grammar(), args.format);
    args.parser.for_each_file(&interpreter, &args.files, |path, text, out| {
        let (tree, errors) = if args.recover {
            let (tree, errors) = interpreter.recover(text);
            (Some(tree), errors)
        } else {
            interpreter
                .parse(text)
                .map_or_else(|error| (None, vec![error]), |tree| (Some(tree), vec![]))
        };
        if let Some(tree) = tree {
            print(&interpreter, &names, is_named.then_some(path), tree.root(), out)?;
        }
        let shown = errors.iter().take(SHOWN).map(|it| snippet::syntax_error(path, text, it));
        let hidden = (errors.len() > SHOWN)
            .then(|| format!("{} more errors are not shown", errors.len() - SHOWN));
        Ok(shown.chain(hidden).collect())
    })
}
