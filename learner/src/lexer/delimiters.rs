//! The opener and closer of free text, and those that no finite automaton can match: delimiters
//! that nest, or that count.

use ostend_grammar::Pattern;

use super::context::{Context, Tester, gaps, marks};
use crate::query::{Asked, Search};
use crate::tuning;

/// Whether a place is deep in a run of one character. A delimiter that counts may be of any length,
/// as `[========[` is, but does not end there.
pub(super) fn is_among_fills(text: &str, at: usize) -> bool {
    let reach = tuning::LONGEST_RUN_IN_DELIMITER;
    let (before, after) = (text[..at].chars().rev().take(reach), text[at..].chars().take(reach));
    let next = text[at..].chars().next();
    before.chain(after).filter(|&it| Some(it) == next).count() == 2 * reach
}

/// A place for closed free text.
#[derive(Clone, Copy)]
pub(super) struct Delimiters<'a, 'o> {
    pub tester: Tester<'a, 'o>,
    pub context: &'a Context,
}

impl Delimiters<'_, '_> {
    /// Whether `quotes` is one mark three times, and encloses text that may hold the mark alone.
    pub fn is_tripled_quote(&self, quotes: &str) -> Asked<bool> {
        let (junk, fits) = (self.tester.junk, |it: &[&str]| self.tester.fits(self.context, it));
        let Some(quote) = quotes.get(..1).filter(|it| it.repeat(3) == quotes) else {
            return Ok(false);
        };
        Ok(fits(&[quotes, junk, quote, junk, quotes])? && !fits(&[junk])?)
    }

    fn is_closed(&self, parts: &[&str]) -> Asked<bool> {
        let text = parts.join(" q ");
        Ok(self.tester.fits(self.context, &[&text])?
            && (self.tester.fits(self.context, &[self.tester.junk])?
                || !self.tester.fits(self.context, &[&text, self.tester.junk])?))
    }

    /// The shortest start and end of `lexeme` between which junk may stand.
    pub fn of<'t>(&self, lexeme: &'t str) -> Asked<Option<(&'t str, &'t str)>> {
        let longest = tuning::LONGEST_DELIMITER;
        let cuts = || gaps(lexeme).filter(|gap| !is_among_fills(lexeme, gap.0));
        let starts = cuts().take(longest).take_while(|gap| !gap.1.is_whitespace());
        let ends = || cuts().rev().take(longest).take_while(|gap| !gap.2.is_alphanumeric());
        let mut pairs = Vec::from_iter(starts.flat_map(|(start, ..)| {
            let ends = ends().filter(move |end| start <= end.0);
            ends.map(move |(end, ..)| (&lexeme[..start], &lexeme[end..]))
        }));
        // `"""a"""` does not start with an empty string.
        pairs.retain(|(open, close)| {
            !lexeme[open.len()..].starts_with(close) || lexeme.len() == open.len() + close.len()
        });
        pairs.sort_by_key(|(open, close)| open.len() + close.len());
        pairs.into_iter().find_ok(|&(open, close)| {
            Ok(self.is_closed(&[open, close])?
                && self.tester.fits(self.context, &[open, self.tester.junk, close])?)
        })
    }

    /// The pattern of delimiters that nest or count.
    pub fn pattern(&self, open: &str, close: &str) -> Asked<Option<Pattern>> {
        if open != close
            && self.is_closed(&[open, open, close, close])?
            && !self.is_closed(&[open, open, close])?
        {
            return Ok(Some(Pattern::Nested { open: open.to_owned(), close: close.to_owned() }));
        }
        for fill in marks() {
            let (open, close) = (open.replace(fill, ""), close.replace(fill, ""));
            let (Some((last, ..)), Some(first)) = (gaps(&open).next_back(), close.chars().next())
            else {
                continue;
            };
            let (open, close) = (open.split_at(last), close.split_at(first.len_utf8()));
            let with =
                |(head, tail), fills| format!("{head}{}{tail}", fill.to_string().repeat(fills));
            let counts = |fills| {
                self.is_closed(&[&with(open, fills), &with(close, fills - 1), &with(close, fills)])
            };
            if counts(1)? && counts(3)? && !self.is_closed(&[&with(open, 2), &with(close, 1)])? {
                let owned = |(head, tail): (&str, &str)| (head.to_owned(), tail.to_owned());
                return Ok(Some(Pattern::Counted { open: owned(open), fill, close: owned(close) }));
            }
        }
        Ok(None)
    }
}

/// Openers of a nested or counted pattern, and their closers. The plainest come first.
pub(super) fn pairs(pattern: &Pattern) -> Vec<(String, String)> {
    match pattern {
        Pattern::Nested { open, close } => vec![(open.clone(), close.clone())],
        Pattern::Counted { open, fill, close } => {
            let fills = (0..3).map(|count| fill.to_string().repeat(count));
            let with =
                |(head, tail): &(String, String), fills: &str| format!("{head}{fills}{tail}");
            fills.map(|it| (with(open, &it), with(close, &it))).collect()
        }
        Pattern::Literal { .. } | Pattern::Regex(_) | Pattern::Layout(_) => Vec::new(),
    }
}
