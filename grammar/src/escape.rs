//! Escapes that make any text safe to show, and that the notation reads back.

use std::fmt::Write;

/// Whether a character shows as itself, and leaves the text around it alone.
fn is_printable(c: char) -> bool {
    if c.is_ascii() { !c.is_ascii_control() } else { c.escape_debug().len() == 1 }
}

/// Writes `c` in a form that literals and regular expressions both read.
fn push_visible(out: &mut String, c: char) {
    let _ = match c {
        '\n' => out.write_str("\\n"),
        '\r' => out.write_str("\\r"),
        '\t' => out.write_str("\\t"),
        _ if is_printable(c) => out.write_char(c),
        _ if c.is_ascii() => write!(out, "\\x{:02X}", u32::from(c)),
        _ => write!(out, "\\u{{{:X}}}", u32::from(c)),
    };
}

/// `text` with escapes for the characters that a terminal would hide or obey.
pub(crate) fn escape_unprintable(text: &str) -> String {
    let mut out = String::new();
    text.chars().for_each(|c| push_visible(&mut out, c));
    out
}

/// One line of a comment, with a space for each tab and none at its end.
pub(crate) fn escape_comment(line: &str) -> String {
    escape_unprintable(&line.trim_end().replace('\t', " "))
}

/// `text` as a literal.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", escape_unprintable(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// The same regular expression, fit to stand between slashes on one line.
pub(crate) fn escape_regex(regex: &str) -> String {
    let mut out = String::new();
    let mut chars = regex.chars();
    while let Some(c) = chars.next() {
        match c {
            '/' => out.push_str("\\/"),
            '\\' => {
                let escaped = chars.next();
                if escaped.is_none_or(is_printable) {
                    out.push('\\');
                }
                escaped.into_iter().for_each(|c| push_visible(&mut out, c));
            }
            _ => push_visible(&mut out, c),
        }
    }
    out
}
