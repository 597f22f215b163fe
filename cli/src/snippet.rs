//! Errors shown in the text that they are about.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use ostend_grammar::{GrammarError, interpret};

use crate::terminal::{harmless, quoted};

/// How many characters of an input's line are shown on each side of an error.
const MARGIN: usize = 60;

/// An error in the grammar file at `path`, which holds `text`.
pub fn grammar_error(path: &Path, text: &str, error: &GrammarError) -> String {
    let path = harmless(&path.display().to_string());
    // An editor gives a byte order mark no column, and the renderer would.
    let hidden = text.len() - text.trim_start_matches('\u{FEFF}').len();
    let shifted =
        |span: &Range<usize>| span.start.saturating_sub(hidden)..span.end.saturating_sub(hidden);
    let marks = error.places.iter().enumerate().map(|(index, place)| {
        let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        kind.span(shifted(&place.span)).label(Some(&place.label).filter(|label| !label.is_empty()))
    });
    let title = Level::ERROR.primary_title(harmless(&error.message));
    let group = if error.places.is_empty() {
        title.element(Origin::path(&path))
    } else {
        // The renderer knows no line that ends in CR alone. No byte may move.
        let text = text[hidden..].replace("\r\n", " \n").replace('\r', "\n");
        title.element(Snippet::source(inert(&text)).path(&path).annotations(marks))
    };
    let input = error
        .input
        .iter()
        .map(|input| Level::NOTE.message(format!("an input that gets there: {}", quoted(input))));
    Renderer::styled().render(&[group.elements(input)])
}

/// A syntax error in the input at `path`, which holds `text`.
pub fn syntax_error(path: &Path, text: &str, error: &interpret::Error) -> String {
    let (span, line) = (error.span(), error.position().line);
    let shown = around(text, span.start);
    let mark = span.start - shown.start..span.end.min(shown.end) - shown.start;
    let title = harmless(&format!("{}:{error}", path.display()));
    let snippet = Snippet::source(inert(&text[shown])).line_start(line).fold(false);
    let snippet = snippet.annotation(AnnotationKind::Primary.span(mark));
    Renderer::styled().render(&[Level::ERROR.primary_title(title).element(snippet)])
}

/// The part of a line that is near `at`. A minified file is one line, of any length.
fn around(text: &str, at: usize) -> Range<usize> {
    fn width(chars: impl Iterator<Item = char>) -> usize {
        chars.take(MARGIN).take_while(|&c| c != '\n' && c != '\r').map(char::len_utf8).sum()
    }
    at - width(text[..at].chars().rev())..at + width(text[at..].chars())
}

/// The renderer disarms ASCII controls only. The others become a sign with as many bytes.
fn inert(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !c.is_ascii(), "¤")
}
