//! Free text that no finite automaton can delimit: delimiters that nest, or that count.

use ostend_grammar::Pattern;

use super::gaps::{Gaps, Site, inner_gaps};
use crate::characters::marks;

/// Delimiters are looked for up to this many characters.
const LONGEST: usize = 8;

/// The pattern of a lexeme of free text, if its delimiters nest or count.
pub(super) fn unusual(gaps: Gaps, site: &Site, lexeme: &str) -> Option<Pattern> {
    let is_closed = |text: &str| gaps.fits(site, text) && !gaps.is_free_at(site, text, text.len());
    // Brackets around a name are closed as well, but hold no free text.
    let (open, close) = find(lexeme, |open, close| {
        let text = format!("{open} q {close}");
        is_closed(&text) && gaps.is_free_at(site, &text, open.len() + 2)
    })?;
    if open != close
        && is_closed(&[open, open, close, close].join(" q "))
        && !is_closed(&[open, open, close].join(" q "))
    {
        return Some(Pattern::Nested { open: open.to_owned(), close: close.to_owned() });
    }
    marks().find_map(|fill| {
        let (open, close) = (open.replace(fill, ""), close.replace(fill, ""));
        let cut = |text: &str, at: usize| (text[..at].to_owned(), text[at..].to_owned());
        let open = cut(&open, inner_gaps(&open).next_back()?);
        let close = cut(&close, close.chars().next()?.len_utf8());
        let with = |(head, tail): &(String, String), fills: usize| {
            format!("{head}{}{tail}", fill.to_string().repeat(fills))
        };
        let counts = |fills| {
            is_closed(
                &[with(&open, fills), with(&close, fills - 1), with(&close, fills)].join(" q "),
            )
        };
        let counted =
            counts(1) && counts(3) && !is_closed(&[with(&open, 2), with(&close, 1)].join(" q "));
        counted.then_some(Pattern::Counted { open, fill, close })
    })
}

/// The shortest start and end of the lexeme between which other text may stand.
fn find(lexeme: &str, delimit: impl Fn(&str, &str) -> bool) -> Option<(&str, &str)> {
    let starts = || {
        inner_gaps(lexeme)
            .take(LONGEST)
            .take_while(|&at| !lexeme[..at].ends_with(char::is_whitespace))
    };
    let ends = || {
        inner_gaps(lexeme)
            .rev()
            .take(LONGEST)
            .take_while(|&at| !lexeme[at..].starts_with(char::is_whitespace))
    };
    let mut pairs: Vec<_> = starts()
        .flat_map(|start| {
            ends()
                .filter(move |&end| start <= end)
                .map(move |end| (&lexeme[..start], &lexeme[end..]))
        })
        .collect();
    pairs.sort_by_key(|(open, close)| open.len() + close.len());
    pairs.into_iter().find(|(open, close)| delimit(open, close))
}

/// The length of the match of a literal, nested or counted pattern at the start of `text`.
pub(crate) fn match_length(pattern: &Pattern, text: &str) -> Option<usize> {
    match pattern {
        Pattern::Literal { text: literal, any_case } => {
            let mut rest = text.chars();
            let same = |a: char, b: char| {
                a == b || *any_case && a.is_ascii() == b.is_ascii() && folded(a).eq(folded(b))
            };
            literal
                .chars()
                .all(|a| rest.next().is_some_and(|b| same(a, b)))
                .then(|| text.len() - rest.as_str().len())
        }
        Pattern::Nested { open, close } => {
            let (mut rest, mut depth) = (text.strip_prefix(open)?, 1_usize);
            while depth > 0 {
                (rest, depth) = match (rest.strip_prefix(close), rest.strip_prefix(open)) {
                    (Some(rest), _) => (rest, depth - 1),
                    (None, Some(rest)) => (rest, depth + 1),
                    (None, None) => (&rest[rest.chars().next()?.len_utf8()..], depth),
                };
            }
            Some(text.len() - rest.len())
        }
        Pattern::Counted { open, fill, close } => {
            let filled = text.strip_prefix(&open.0)?;
            let unfilled = filled.trim_start_matches(*fill);
            let body = unfilled.strip_prefix(&open.1)?;
            let closer = [&close.0, &filled[..filled.len() - unfilled.len()], &close.1].concat();
            Some(text.len() - body.len() + body.find(&closer)? + closer.len())
        }
        Pattern::Regex(_) => None,
    }
}

/// The character without its case. Going through capitals joins the variants of a small letter.
pub(super) fn folded(c: char) -> impl Iterator<Item = char> {
    c.to_uppercase().flat_map(char::to_lowercase)
}

/// Members of a literal, nested or counted pattern, the plainest first.
pub(super) fn samples(pattern: &Pattern) -> Vec<String> {
    match pattern {
        Pattern::Literal { text, any_case: false } => vec![text.clone()],
        Pattern::Literal { text, any_case: true } => vec![text.clone(), text.to_uppercase()],
        Pattern::Nested { open, close } => {
            vec![format!("{open}q{close}"), format!("{open}q{open}q{close}q{close}")]
        }
        Pattern::Counted { open: (a, b), fill, close: (c, d) } => {
            vec![format!("{a}{b}q{c}{d}"), format!("{a}{fill}{b}q{c}{fill}{d}")]
        }
        Pattern::Regex(_) => Vec::new(),
    }
}
