//! Writes a grammar in another tool's notation, with the same language.
//!
//! Other tools lex differently or not at all, and few know greedy repeats or contextual tokens.
//! So an export is no transliteration. Rules are first specialised to what has just been read
//! (`expand`), with tokens in one of three forms (`tokens`), and variants that turn out alike are
//! merged again (`productions`). Last, the rules are fitted to the tool's limits (`reshape`). A
//! grammar that needs none of this keeps its own rules. The exports to logos and tree-sitter are
//! made apart from all this.
//!
//! ```
//! use ostend_grammar::Checked;
//! use ostend_grammar::export::{Format, export};
//!
//! let checked = Checked::read("ostend 1\nlist = \"(\" list* \")\" ;", "list.ostend")?;
//! let gbnf = export(&checked, Format::Gbnf, "List")?;
//! assert!(gbnf.ends_with("root ::= list\nlist ::= \"(\" list* \")\"\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cycles;
mod expand;
mod formats;
mod languages;
mod logos;
mod losses;
mod paths;
mod productions;
mod reshape;
mod term;
mod tokens;
mod tree_sitter;

pub use self::formats::HEADING;
use self::losses::losses;
use crate::tail_lists::without_lookahead;
use crate::{Caveat, Checked, PatternError};

/// A notation that a grammar can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For pest. The start rule is `start`.
    Pest,
    /// A combined grammar for ANTLR 4. The start rule is `start`.
    Antlr4,
    /// For Lark's default Earley parser.
    Lark,
    /// For llama.cpp's constrained decoding.
    Gbnf,
    /// The EBNF of the W3C's XML recommendation. The start rule is `start`.
    Ebnf,
    /// The tokens alone, as a Rust enum `Token` for logos 0.16.
    Logos,
    /// For tree-sitter. This takes several [`files`]. The start rule is `source_file`.
    TreeSitter,
}

impl Format {
    /// Every format.
    pub const ALL: [Format; 7] = [
        Format::Pest,
        Format::Antlr4,
        Format::Lark,
        Format::Gbnf,
        Format::Ebnf,
        Format::Logos,
        Format::TreeSitter,
    ];

    /// Its name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Format::Pest => "pest",
            Format::Antlr4 => "antlr4",
            Format::Lark => "lark",
            Format::Gbnf => "gbnf",
            Format::Ebnf => "ebnf",
            Format::Logos => "logos",
            Format::TreeSitter => "tree-sitter",
        }
    }
}

/// Why a grammar cannot be exported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExportError {
    /// The grammar has this, which the export could not keep.
    #[error("this format's export cannot express {0}")]
    Unsupported(String),
    /// The grammar has this, which only an [`approximate`] export can do without.
    #[error("this format's export cannot express {0}")]
    Wider(String),
    /// The grammar has this, without which an [`approximate`] lexer splits some texts otherwise.
    #[error("this format's export cannot express {0}")]
    OtherTokens(String),
    /// The grammar accepts no text.
    #[error("the grammar accepts no text")]
    NoSentence,
    /// Keeping the language would take an unusably large grammar.
    #[error("an export with the same language would be too large")]
    TooLarge,
    /// ANTLR cannot have a grammar of this name.
    #[error("{0:?} cannot name an ANTLR grammar, so name the file with letters, digits and `_`")]
    Name(String),
}

impl ExportError {
    /// How an [`approximate`] export differs from the grammar, if one would overcome this error.
    pub fn approximation(&self) -> Option<&'static str> {
        match self {
            ExportError::Wider(_) => Some("may accept more"),
            ExportError::OtherTokens(_) => Some("may split a text otherwise"),
            _ => None,
        }
    }
}

/// The patterns of a checked grammar are valid, so only a size can be at fault.
impl From<PatternError> for ExportError {
    fn from(_: PatternError) -> Self {
        ExportError::TooLarge
    }
}

type Result<T> = std::result::Result<T, ExportError>;

/// One file of an export.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its place in the export's folder, if the format takes a folder.
    pub path: Option<&'static str>,
    /// What it holds.
    pub text: String,
}

/// Whether an export may leave out what its format cannot express.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    /// No, as with [`export`].
    Exact,
    /// Yes, as with [`approximate`].
    Approximate,
}

/// The grammar in `format`: the first of its [`files`], and for most formats the only one.
pub fn export(checked: &Checked, format: Format, name: &str) -> Result<String> {
    files(checked, format, name, Fidelity::Exact).map(first_text)
}

/// Like [`export`], but where that fails with [`ExportError::Wider`], this accepts at least the
/// texts of the grammar. It also does without [`ExportError::OtherTokens`]. Comments at its top then
/// say what it leaves out.
pub fn approximate(checked: &Checked, format: Format, name: &str) -> Result<String> {
    files(checked, format, name, Fidelity::Approximate).map(first_text)
}

fn first_text(files: Vec<File>) -> String {
    files.into_iter().next().map(|file| file.text).unwrap_or_default()
}

/// All the files of an export. `name` is the language's for tree-sitter, and for ANTLR it must be
/// that of the file without `.g4`.
pub fn files(
    checked: &Checked,
    format: Format,
    name: &str,
    fidelity: Fidelity,
) -> Result<Vec<File>> {
    if let Some(layout) = checked.layout() {
        let token = checked.grammar().token_label(layout.line_end);
        return Err(ExportError::Unsupported(format!("the layout token {token}")));
    }
    let checked = &*without_lookahead(checked);
    let losses = losses(checked, format)?;
    let Some(first) = losses.first().cloned() else { return write(checked, format, name) };
    let error = match format {
        // An ordered choice that decides wrongly loses texts, so pest has no approximation.
        Format::Pest => ExportError::Unsupported(first),
        Format::Logos => ExportError::OtherTokens(first),
        _ => ExportError::Wider(first),
    };
    let effect =
        error.approximation().filter(|_| fidelity == Fidelity::Approximate).ok_or(error)?;
    let mut grammar = checked.grammar().clone();
    let note = |loss| Caveat::Inexact(format!("{effect}, as it leaves out {loss}"));
    grammar.caveats.extend(losses.into_iter().map(note));
    // Caveats have no bearing on the checks, so at most a limit can fail them.
    write(&Checked::new(grammar).map_err(|_| ExportError::TooLarge)?, format, name)
}

fn write(checked: &Checked, format: Format, name: &str) -> Result<Vec<File>> {
    let text = match format {
        Format::Pest => formats::pest::write(checked),
        Format::Antlr4 => formats::antlr::write(checked, name),
        Format::Lark => formats::lark::write(checked),
        Format::Gbnf => formats::bnf::write_gbnf(checked),
        Format::Ebnf => formats::bnf::write_ebnf(checked),
        Format::Logos => self::logos::write(checked),
        Format::TreeSitter => return tree_sitter::write(checked, name),
    };
    Ok(vec![File { path: None, text: text? }])
}
