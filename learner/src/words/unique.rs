//! Names that may not be repeated, such as an element's attributes.
//!
//! That check is not context-free, and a learner that doubles phrases runs into it all the time.
//! So a name that comes again is shown to the oracle under another spelling.

use std::collections::{BTreeMap, BTreeSet};

use super::{mutant, words_of};
use crate::asker::Asker;
use crate::characters::Texts;

/// At how many words before each mark doubling is tried, and with how many ends.
const SITES_PER_MARK: usize = 3;
const ENDS_PER_SITE: usize = 16;

/// The marks that follow names which must differ: a phrase that starts with such a name can be
/// doubled only if the name is changed.
pub(super) fn find_marks(asker: &Asker, examples: &[&str]) -> Vec<char> {
    let mut tried: BTreeMap<char, usize> = BTreeMap::new();
    let mut marks = Vec::new();
    for (text, span) in examples.iter().flat_map(|text| words_of(text).map(move |it| (*text, it))) {
        let mark = text[span.end..].trim_start().chars().next().filter(char::is_ascii_punctuation);
        let Some((mark, other)) = mark.zip(mutant(&text[span.clone()])) else { continue };
        let tries = tried.entry(mark).or_default();
        if *tries == SITES_PER_MARK || !asker.accepts(&super::replaced(text, span.clone(), &other))
        {
            continue;
        }
        *tries += 1;
        let separator = &text[text.floor_char_boundary(span.start.saturating_sub(1))..span.start];
        let ends = text[span.end..].match_indices(|c: char| !c.is_alphanumeric());
        let mut ends = ends.map(|(at, mark)| span.end + at + mark.len()).take(ENDS_PER_SITE);
        let doubles = |end: usize, name: &str| {
            let copy = [separator, name, &text[span.end..end]].concat();
            asker.accepts(&super::replaced(text, end..end, &copy))
        };
        if ends.any(|end| doubles(end, &other) && !doubles(end, &text[span.clone()])) {
            *tries = SITES_PER_MARK;
            marks.push(mark);
        }
    }
    marks
}

/// The oracle, without its check that the names before some marks differ.
#[derive(Clone)]
pub(super) struct Respelled<'a, 'o> {
    pub asker: &'a Asker<'o>,
    pub marks: Vec<char>,
}

impl Respelled<'_, '_> {
    /// `text` with letters added to each such name that has come before.
    fn fresh(&self, text: &str) -> String {
        let mut seen = BTreeSet::new();
        let mut fresh = String::with_capacity(text.len());
        for piece in text.split_inclusive(self.marks.as_slice()) {
            let head = piece.strip_suffix(self.marks.as_slice()).unwrap_or_default().trim_end();
            let mut name = head.rsplit(char::is_whitespace).next().unwrap_or_default().to_owned();
            fresh.push_str(head);
            while !name.is_empty() && !seen.insert(name.clone()) {
                name.push('q');
                fresh.push('q');
            }
            fresh.push_str(&piece[head.len()..]);
        }
        fresh
    }

    pub fn notice(&self) -> Option<String> {
        self.marks.first().map(|mark| {
            format!(
                "The oracle refuses a repeated name before `{mark}`, which no grammar can check."
            )
        })
    }
}

impl Texts for Respelled<'_, '_> {
    fn accepts(&self, text: &str) -> bool {
        self.asker.accepts(&self.fresh(text))
    }

    fn prefetch(&self, texts: &[String]) {
        self.asker.prefetch(&texts.iter().map(|text| self.fresh(text)).collect::<Vec<_>>());
    }

    fn is_halted(&self) -> bool {
        self.asker.is_halted()
    }

    fn is_short(&self) -> bool {
        self.asker.is_short()
    }

    fn report(&self, symbols: usize, states: usize) {
        self.asker.report_size(symbols, states);
    }
}
