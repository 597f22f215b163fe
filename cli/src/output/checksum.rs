//! Telling a file that is as ostend wrote it from one that a user wrote or edited.
//!
//! Each output has a line with a checksum of all its other lines. Like a grammar's seal, it ignores
//! what an editor or a checkout changes unasked.

use ostend_grammar::export;
use ostend_learner::{examples, refine};

/// What an output is. It replaces only one of its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A learned grammar.
    Grammar,
    /// A grammar that `--refine` wrote beside the one that it started from. It may hold a user's
    /// names and comments, so it has no seal, and only `--refine` replaces it.
    Refinement,
    Parser,
    Export,
    Diagram,
    ManualPage,
    Explanation,
    Report,
}

/// Who wrote a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// ostend, and it is unchanged.
    Ostend,
    /// ostend, but it has no checksum, so it may have been edited since.
    Unsure,
    /// It is of the same kind, but was written or edited by hand.
    User,
    /// It is something else.
    Unrelated,
}

impl Kind {
    /// What a message calls it.
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Grammar | Kind::Refinement => "grammar",
            Kind::Parser => "parser",
            Kind::Export => "export",
            Kind::Diagram => "diagram",
            Kind::ManualPage => "manual page",
            Kind::Explanation => "explanation",
            Kind::Report => "report",
        }
    }

    /// `text` with its checksum, in a line that its readers ignore. A grammar has its seal already.
    pub fn with_checksum(self, text: &str) -> String {
        let checksum = self.checksum(text);
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let line = match self {
            Kind::Grammar => return text.to_owned(),
            Kind::Report => return format!("{first}\n  \"checksum\": \"{checksum}\",\n{rest}"),
            Kind::Refinement => format!("# {checksum}"),
            Kind::Parser | Kind::Explanation => format!("// {checksum}"),
            // Each notation has its own comments, and the heading is one.
            Kind::Export => first.replace(export::HEADING, &checksum),
            Kind::Diagram => format!("<!-- {checksum} -->"),
            Kind::ManualPage => format!(".\\\" {checksum}"),
        };
        format!("{}\n{line}\n", text.strip_suffix('\n').unwrap_or(text))
    }

    /// `text` without the line that holds a checksum.
    pub fn without_checksum(self, text: &str) -> String {
        let opening = self.opening();
        text.split_inclusive(['\n', '\r']).filter(|line| !is_checksum(line, &opening)).collect()
    }

    /// Who wrote `text`, taken as an output of this kind.
    pub fn author(self, text: &str) -> Author {
        let is_grammar = matches!(self, Kind::Grammar | Kind::Refinement);
        let is_sealed = is_grammar && refine::is_untouched(text);
        if is_sealed || (self != Kind::Grammar && text.contains(&self.checksum(text))) {
            return Author::Ostend;
        }
        let text = text.trim_start_matches('\u{FEFF}');
        let first = text.lines().next().unwrap_or_default();
        let resembles = match self {
            Kind::Grammar | Kind::Refinement => {
                examples::lines(text).any(|(_, line)| line.trim_start().starts_with("ostend "))
            }
            Kind::Parser => first.starts_with(ostend_codegen::MARK),
            Kind::Export => first.trim_matches(['/', '*', '#', ';', ' ']) == export::HEADING,
            Kind::Diagram => {
                (first.starts_with("<svg ") || first == "<!DOCTYPE html>")
                    && text.contains("svg.railroad [data-kind=pattern]")
            }
            Kind::ManualPage => first.starts_with(".ie \\n(.g") && text.contains("\n.TH ostend"),
            Kind::Explanation => {
                ["# Queries: ", "digraph cover {", "digraph characteristic_cover {"]
                    .iter()
                    .any(|start| first.starts_with(start))
            }
            Kind::Report => serde_json::from_str::<serde_json::Value>(text).is_ok_and(|report| {
                ["inexact_because", "unanswered_inputs"].iter().all(|key| report.get(key).is_some())
            }),
        };
        match resembles {
            false => Author::Unrelated,
            true if is_grammar || text.contains(&self.opening()) => Author::User,
            true => Author::Unsure,
        }
    }

    fn opening(self) -> String {
        format!("ostend tells by this checksum whether you have edited this {}: ", self.noun())
    }

    /// The checksum of `text`, after the words that explain it.
    fn checksum(self, text: &str) -> String {
        let opening = self.opening();
        format!("{opening}{}", refine::checksum(text, |line| is_checksum(line, &opening)))
    }
}

/// Whether `line` holds a checksum, and no word of a user's.
fn is_checksum(line: &str, opening: &str) -> bool {
    let has_word = |text: &str| text.contains(char::is_alphanumeric);
    line.split_once(opening).is_some_and(|(before, after)| {
        !has_word(before.trim_start().trim_start_matches("\"checksum\""))
            && after.get(8..).is_some_and(|rest| !has_word(rest))
    })
}
