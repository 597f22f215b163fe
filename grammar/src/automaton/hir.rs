//! Patterns and guards in the terms of `regex-syntax`: its parsed expressions, and its classes.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

use super::PatternError;
use crate::{Pattern, limits};

impl Pattern {
    /// The pattern as a parsed regular expression; for a delimited pattern, only its opener.
    pub fn to_hir(&self) -> Result<Hir, PatternError> {
        let exactly = |text: &str| Hir::literal(text.as_bytes());
        match self {
            Pattern::Regex(regex) => parse(regex),
            Pattern::Layout(_) => Ok(Hir::fail()),
            Pattern::Literal { text, any_case: false } => Ok(exactly(text)),
            Pattern::Literal { text, any_case: true } => {
                let classes = text.chars().map(|c| Hir::class(Class::Unicode(either_case(c))));
                Ok(Hir::concat(classes.collect()))
            }
            Pattern::Nested { open, close } if open.is_empty() || close.is_empty() => {
                Err(PatternError::Delimiters("a delimiter is empty"))
            }
            Pattern::Nested { open, close } if open.starts_with(close) => Err(
                PatternError::Delimiters("the opener starts with the closer, so it cannot nest"),
            ),
            Pattern::Nested { open, .. } => Ok(exactly(open)),
            Pattern::Counted { open, close, .. }
                if [&open.0, &open.1, &close.0].contains(&&String::new()) =>
            {
                Err(PatternError::Delimiters(
                    "of a counted token's four texts only the last may be empty",
                ))
            }
            Pattern::Counted { open, fill, close }
                if [open, close]
                    .iter()
                    .any(|it| it.0.ends_with(*fill) || it.1.starts_with(*fill)) =>
            {
                Err(PatternError::Delimiters(
                    "the text next to a count must differ from what is counted",
                ))
            }
            Pattern::Counted { open, fill, .. } => {
                let sub = Box::new(exactly(&fill.to_string()));
                let fills = Hir::repetition(Repetition { min: 0, max: None, greedy: true, sub });
                Ok(Hir::concat(vec![exactly(&open.0), fills, exactly(&open.1)]))
            }
        }
    }
}

/// The characters that a guard forbids.
pub(super) fn guard_class(regex: &str) -> Result<ClassUnicode, PatternError> {
    match parse(regex)?.kind() {
        HirKind::Class(class) => Ok(unicode(class)),
        HirKind::Literal(bytes) => {
            String::from_utf8_lossy(&bytes.0).parse().map(single).map_err(|_| PatternError::Guard)
        }
        _ => Err(PatternError::Guard),
    }
}

fn parse(regex: &str) -> Result<Hir, PatternError> {
    if regex.len() > limits::STATES {
        return Err(PatternError::TooLarge);
    }
    regex_syntax::parse(regex).map_err(|error| {
        PatternError::Regex(match error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            other => other.to_string(),
        })
    })
}

/// A class of bytes holds only ASCII here, since the parser refuses all that is not UTF-8.
pub(crate) fn unicode(class: &Class) -> ClassUnicode {
    match class {
        Class::Unicode(class) => class.clone(),
        Class::Bytes(class) => class.to_unicode_class().unwrap_or_else(ClassUnicode::empty),
    }
}

pub(super) fn single(c: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(c, c)])
}

/// `c` in upper and lower case. ASCII stays ASCII: the Kelvin sign is no `k` in any keyword.
fn either_case(c: char) -> ClassUnicode {
    let mut class = single(c);
    class.case_fold_simple();
    ClassUnicode::new(class.iter().copied().filter(|it| it.start().is_ascii() == c.is_ascii()))
}

pub(crate) fn contains(class: &ClassUnicode, c: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|it| it.start() <= c)
}
