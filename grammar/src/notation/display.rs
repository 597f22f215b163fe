//! How patterns and caveats are shown.

use std::fmt;

use crate::escape::{escape_regex, quote};
use crate::{Caveat, Layout, Pattern};

/// A sentence for a reader, as at the top of an export.
impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Caveat::Inexact(reason) => write!(f, "Known to be inexact: {reason}"),
            Caveat::Reject(input) => write!(f, "Rejects on purpose: {}", quote(input)),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Pattern::Literal { text, any_case } => {
                write!(f, "{}{}", quote(text), if *any_case { "i" } else { "" })
            }
            Pattern::Regex(regex) => write!(f, "/{}/", escape_regex(regex)),
            Pattern::Nested { open, close } => {
                write!(f, "nested {} to {}", quote(open), quote(close))
            }
            Pattern::Counted { open, fill, close } => {
                let fill = quote(&fill.to_string());
                let around =
                    |(a, b): &(String, String)| format!("{} {fill}* {}", quote(a), quote(b));
                write!(f, "counted {} to {}", around(open), around(close))
            }
            Pattern::Layout(Layout::LineEnd { except_in, before }) => {
                f.write_str(if except_in.is_empty() { "line end" } else { "line end except in" })?;
                except_in
                    .iter()
                    .try_for_each(|it| write!(f, " {} {}", quote(&it.0), quote(&it.1)))?;
                write_before(f, before)
            }
            Pattern::Layout(Layout::LineBreak { before }) => {
                f.write_str("line break")?;
                write_before(f, before)
            }
            Pattern::Layout(Layout::NeededLineEnd { before }) => {
                f.write_str("line end where needed")?;
                write_before(f, before)
            }
            Pattern::Layout(Layout::Indent) => f.write_str("indent"),
            Pattern::Layout(Layout::Dedent) => f.write_str("dedent"),
        }
    }
}

fn write_before(f: &mut fmt::Formatter<'_>, literals: &[String]) -> fmt::Result {
    f.write_str(if literals.is_empty() { "" } else { " or before" })?;
    literals.iter().try_for_each(|it| write!(f, " {}", quote(it)))
}
