//! Tokens with nested or counted delimiters.
//!
//! Each is found by a plain search. If searches have covered the text several times over, because
//! many openers are never closed, the token gets an index that answers without searching.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::{Match, Scan, runs};
use crate::Kind;

/// How often plain searches may cover the text.
const PASSES: usize = 4;

/// Delimiters such as `[==[` and `]==]`, each given as the text before and after its fills.
#[derive(Clone, Copy, Debug)]
pub struct Counted<'a> {
    /// The opening delimiter.
    pub open: (&'a str, &'a str),
    /// The character that is counted.
    pub fill: char,
    /// The closing delimiter.
    pub close: (&'a str, &'a str),
}

/// The indexes, by token.
#[derive(Default)]
pub(super) struct Closers {
    searched: usize,
    nested: BTreeMap<usize, Vec<usize>>,
    counted: BTreeMap<usize, BTreeMap<usize, Vec<usize>>>,
}

impl<K: Kind> Scan<'_, K> {
    /// Matches from `open` to its `close`, where inner pairs nest.
    #[inline]
    pub fn nested(&mut self, token: K, open: &str, close: &str) -> Match {
        let body = self.literal(open)?;
        let (text, open, close) = (self.text.as_bytes(), open.as_bytes(), close.as_bytes());
        self.close(
            || search_nested(text, body, open, close),
            |closers| {
                let ends = closers.nested.entry(token.index());
                Some(ends.or_insert_with(|| index_nested(text, open, close))[body])
                    .filter(|&end| end != NEVER)
            },
        )
    }

    /// Matches from an opener to the first closer with as many fills.
    #[inline]
    pub fn counted(&mut self, token: K, delimiters: Counted<'_>) -> Match {
        let text = self.text;
        let fills = self.literal(delimiters.open.0)?;
        let width = delimiters.fills(&text[fills..]);
        if !text[fills + width..].starts_with(delimiters.open.1) {
            return Err(self.start);
        }
        let body = fills + width + delimiters.open.1.len();
        let length = delimiters.close.0.len() + width + delimiters.close.1.len();
        self.close(
            || {
                let mut closers = delimiters.closers(text, body);
                closers.find(|(_, widths)| widths.contains(&width)).map(|(at, _)| at + length)
            },
            |closers| {
                let index = closers.counted.entry(token.index());
                let starts = index.or_insert_with(|| delimiters.index(text)).get(&width)?;
                starts.get(starts.partition_point(|&at| at < body)).map(|at| at + length)
            },
        )
    }

    #[inline(never)]
    fn close(
        &mut self,
        search: impl FnOnce() -> Option<usize>,
        look_up: impl FnOnce(&mut Closers) -> Option<usize>,
    ) -> Match {
        let (closers, length) = (&mut self.memo.closers, self.text.len());
        if closers.searched / PASSES > length {
            return look_up(closers).ok_or(length);
        }
        let end = search();
        closers.searched += end.unwrap_or(length) - self.start;
        end.ok_or(length)
    }
}

fn search_nested(text: &[u8], mut at: usize, open: &[u8], close: &[u8]) -> Option<usize> {
    let mut depth = 1_usize;
    let firsts = [*open.first()?, *close.first()?].map(|byte| (byte, byte));
    while depth > 0 {
        at = runs::seek(text, at, &firsts);
        text.get(at)?;
        if text[at..].starts_with(close) {
            (at, depth) = (at + close.len(), depth - 1);
        } else if text[at..].starts_with(open) {
            (at, depth) = (at + open.len(), depth + 1);
        } else {
            at += 1;
        }
    }
    Some(at)
}

const NEVER: usize = usize::MAX;

/// What [`search_nested`] gives for every position.
fn index_nested(text: &[u8], open: &[u8], close: &[u8]) -> Vec<usize> {
    let mut ends = vec![NEVER; text.len() + 1];
    for at in (0..text.len()).rev() {
        ends[at] = if text[at..].starts_with(close) {
            at + close.len()
        } else if text[at..].starts_with(open) {
            ends.get(ends[at + open.len()]).copied().unwrap_or(NEVER)
        } else {
            ends[at + 1]
        };
    }
    ends
}

impl Counted<'_> {
    /// The bytes of fill that `text` starts with.
    fn fills(self, text: &str) -> usize {
        text.len() - text.trim_start_matches(self.fill).len()
    }

    /// Each closer from `from` on, with the widths of fill that it closes. One that ends with its
    /// fills also closes narrower openers.
    fn closers(
        self,
        text: &str,
        from: usize,
    ) -> impl Iterator<Item = (usize, core::ops::RangeInclusive<usize>)> {
        let (before, after) = self.close;
        let first = before.as_bytes().first().map(|&byte| (byte, byte));
        let seek = move |at| {
            Some(runs::seek(text.as_bytes(), at, &[first?])).filter(|&at| at < text.len())
        };
        core::iter::successors(seek(from), move |&at| seek(at + 1)).filter_map(move |at| {
            let rest = text.get(at..)?.strip_prefix(before)?;
            let width = self.fills(rest);
            let narrowest = if after.is_empty() { 0 } else { width };
            rest[width..].starts_with(after).then_some((at, narrowest..=width))
        })
    }

    /// The starts of the closers for each width.
    fn index(self, text: &str) -> BTreeMap<usize, Vec<usize>> {
        let mut index = BTreeMap::<usize, Vec<usize>>::new();
        for (at, widths) in self.closers(text, 0) {
            widths.for_each(|width| index.entry(width).or_default().push(at));
        }
        index
    }
}
