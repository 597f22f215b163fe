//! `ostend parse`.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use ostend_grammar::Grammar;
use ostend_grammar::interpret::{Event, Interpreter, Kind, Node};

use crate::outcome::Outcome;
use crate::parser_options::ParserOptions;
use crate::{grammar_file, snippet, terminal};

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

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// One node a line, indented
    Text,
    /// One line a file: objects with `kind`, `start`, `end`, `label` if any, and `children` or `text`
    Json,
}

/// The most errors that are shown.
const SHOWN: usize = 100;
/// Deeper nodes are marked with their depth, which keeps the output linear.
const DEEPEST_INDENT: usize = 64;

pub fn run(args: &Args) -> Outcome {
    let checked = grammar_file::load(&args.parser.grammar)?;
    let interpreter = args.parser.interpreter(&checked)?;
    let is_named = args.with_file_name || args.files.len() > 1;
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
            let (grammar, file) = (checked.grammar(), is_named.then_some(path));
            let out = BufWriter::new(out);
            let mut printer =
                Printer { grammar, interpreter: &interpreter, names: HashMap::new(), out };
            match args.format {
                Format::Text => printer.text(file, tree.root())?,
                Format::Json => printer.json(file, tree.root())?,
            }
            printer.out.flush()?;
        }
        let shown = errors.iter().take(SHOWN).map(|it| snippet::syntax_error(path, text, it));
        let hidden = (errors.len() > SHOWN)
            .then(|| format!("{} more errors are not shown", errors.len() - SHOWN));
        Ok(shown.chain(hidden).collect())
    })
}

struct Printer<'a, W> {
    grammar: &'a Grammar,
    interpreter: &'a Interpreter<'a>,
    names: HashMap<Kind, String>,
    out: W,
}

impl<W: Write> Printer<'_, W> {
    fn text(&mut self, file: Option<&Path>, root: Node<'_>) -> io::Result<()> {
        if let Some(file) = file {
            writeln!(self.out, "==> {} <==", terminal::file_name(file))?;
        }
        let mut depth = 0;
        for event in root.walk() {
            let Event::Enter(node) = event else {
                depth -= 1;
                continue;
            };
            write!(self.out, "{:1$}", "", 2 * depth.min(DEEPEST_INDENT))?;
            if depth > DEEPEST_INDENT {
                write!(self.out, "[{depth}] ")?;
            }
            if let Some(label) = node.label() {
                write!(self.out, "{}:", self.interpreter.label_name(label))?;
            }
            let kind = node.kind();
            let name = self.names.entry(kind).or_insert_with(|| kind.name(self.grammar));
            write!(self.out, "{name} {:?}", node.span())?;
            let spelled_out = name.starts_with('"') && name.ends_with('"');
            if kind.rule().is_none() && !spelled_out {
                write!(self.out, " {:?}", node.text())?;
            }
            writeln!(self.out)?;
            depth += 1;
        }
        Ok(())
    }

    fn json(&mut self, mut file: Option<&Path>, root: Node<'_>) -> io::Result<()> {
        let mut separator = "";
        for event in root.walk() {
            match event {
                Event::Enter(node) => {
                    write!(self.out, "{separator}{{")?;
                    if let Some(file) = file.take() {
                        let name = serde_json::Value::from(file.to_string_lossy());
                        write!(self.out, r#""file":{name},"#)?;
                    }
                    self.fields(node)?;
                    separator = "";
                }
                Event::Leave(node) => {
                    self.out.write_all(if node.kind().rule().is_some() { b"]}" } else { b"}" })?;
                    separator = ",";
                }
            }
        }
        writeln!(self.out)
    }

    /// All of a node's object up to its children.
    fn fields(&mut self, node: Node<'_>) -> io::Result<()> {
        let (kind, span) = (node.kind(), node.span());
        write!(self.out, r#""kind":"#)?;
        let name = self.names.entry(kind).or_insert_with(|| kind.name(self.grammar));
        serde_json::to_writer(&mut self.out, name)?;
        if let Some(label) = node.label() {
            write!(self.out, r#","label":"{}""#, self.interpreter.label_name(label))?;
        }
        write!(self.out, r#","start":{},"end":{},"#, span.start, span.end)?;
        if kind.rule().is_some() {
            write!(self.out, r#""children":["#)
        } else {
            write!(self.out, r#""text":"#)?;
            Ok(serde_json::to_writer(&mut self.out, node.text())?)
        }
    }
}
