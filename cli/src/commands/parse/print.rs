//! Prints a syntax tree, as indented text or as JSON.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use ostend_grammar::interpret::{Event, Interpreter, Kind, Node};
use ostend_grammar::{Grammar, RuleId, TokenId};

use crate::terminal;

/// Deeper nodes are marked with their depth, which keeps the output linear.
const DEEPEST_INDENT: usize = 64;
/// The bytes that are written at once. A printed tree is many times as long as its source.
const BUFFER: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Format {
    /// One node a line, indented
    Text,
    /// One line a file: objects with `kind`, `start`, `end`, `label` if any, and `children` or `text`
    Json,
}

/// Prints the tree under `root` in the format of `names`, with the name of its `file` if given.
pub fn print(
    interpreter: &Interpreter<'_>,
    names: &Names,
    file: Option<&Path>,
    root: Node<'_>,
    out: impl Write,
) -> io::Result<()> {
    let mut printer = Printer { interpreter, names, out: BufWriter::with_capacity(BUFFER, out) };
    match names.format {
        Format::Text => printer.text(file, root)?,
        Format::Json => printer.json(file, root)?,
    }
    printer.out.flush()
}

/// The names of a grammar's kinds, as a format spells them.
pub struct Names {
    format: Format,
    rules: Vec<String>,
    tokens: Vec<String>,
    error: String,
}

impl Names {
    pub fn new(grammar: &Grammar, format: Format) -> Self {
        let name = |kind: Kind| match format {
            Format::Text => kind.name(grammar),
            Format::Json => serde_json::Value::from(kind.name(grammar)).to_string(),
        };
        Names {
            format,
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
