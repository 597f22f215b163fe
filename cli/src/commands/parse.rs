//! `ostend parse`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use ostend_grammar::interpret::{Event, Interpreter, Kind, Node};
use ostend_grammar::{Grammar, RuleId, TokenId};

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

impl Args {
    /// Whether a tree may be printed though some file is rejected.
    pub fn prints_before_verdict(&self) -> bool {
        self.recover || self.files.len() > 1
    }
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
/// The bytes that are written at once. A printed tree is many times as long as its source.
const BUFFER: usize = 64 * 1024;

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
            let (file, out) = (is_named.then_some(path), BufWriter::with_capacity(BUFFER, out));
            let mut printer = Printer { interpreter: &interpreter, names: &names, out };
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

/// The names of a grammar's kinds, as a format spells them.
struct Names {
    rules: Vec<String>,
    tokens: Vec<String>,
    error: String,
}

impl Names {
    fn new(grammar: &Grammar, format: Format) -> Self {
        let name = |kind: Kind| match format {
            Format::Text => kind.name(grammar),
            Format::Json => serde_json::Value::from(kind.name(grammar)).to_string(),
        };
        Names {
            rules: (0..grammar.rules.len()).map(|id| name(RuleId(id).into())).collect(),
            tokens: (0..grammar.tokens.len()).map(|id| name(TokenId(id).into())).collect(),
            error: name(Kind::ERROR),
        }
    }

    fn of(&self, kind: Kind) -> &str {
        match (kind.rule(), kind.token()) {
            (Some(rule), _) => &self.rules[rule.0],
            (_, Some(token)) => &self.tokens[token.0],
            _ => &self.error,
        }
    }
}

/// Writes each node in pieces, since `write!` would take several times as long as the parse.
struct Printer<'a, W> {
    interpreter: &'a Interpreter<'a>,
    names: &'a Names,
    out: W,
}

impl<W: Write> Printer<'_, W> {
    #[inline(always)]
    fn put<const N: usize>(&mut self, pieces: [&str; N]) -> io::Result<()> {
        pieces.iter().try_for_each(|piece| self.out.write_all(piece.as_bytes()))
    }

    #[inline(always)]
    fn offset(&mut self, before: &str, offset: usize) -> io::Result<()> {
        self.put([before])?;
        Ok(serde_json::to_writer(&mut self.out, &offset)?)
    }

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
            self.out.write_all(&[b' '; 2 * DEEPEST_INDENT][..2 * depth.min(DEEPEST_INDENT)])?;
            if depth > DEEPEST_INDENT {
                write!(self.out, "[{depth}] ")?;
            }
            if let Some(label) = node.label() {
                self.put([self.interpreter.label_name(label), ":"])?;
            }
            let (kind, span) = (node.kind(), node.span());
            let name = self.names.of(kind);
            self.put([name])?;
            self.offset(" ", span.start)?;
            self.offset("..", span.end)?;
            let spelled_out = name.starts_with('"') && name.ends_with('"');
            if kind.rule().is_none() && !spelled_out {
                write!(self.out, " {:?}", node.text())?;
            }
            self.put(["\n"])?;
            depth += 1;
        }
        Ok(())
    }

    fn json(&mut self, mut file: Option<&Path>, root: Node<'_>) -> io::Result<()> {
        let mut separator = "";
        for event in root.walk() {
            match event {
                Event::Enter(node) => {
                    self.put([separator, "{"])?;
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
        self.put([r#""kind":"#, self.names.of(kind)])?;
        if let Some(label) = node.label() {
            self.put([r#","label":""#, self.interpreter.label_name(label), "\""])?;
        }
        self.offset(r#","start":"#, span.start)?;
        self.offset(r#","end":"#, span.end)?;
        if kind.rule().is_some() {
            self.put([r#","children":["#])
        } else {
            self.put([r#","text":"#])?;
            Ok(serde_json::to_writer(&mut self.out, node.text())?)
        }
    }
}
