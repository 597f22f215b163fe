//! Making words short before they are kept: short words make cheap, general tests.

use std::ops::Range;

use super::{Kind, Learner, Word};
use crate::network::{ModuleId, Symbol};

/// Words up to this length have every deletion tried, however unlikely.
const SHORT: usize = 6;

const LONGEST_BRACKET: usize = 4;
const MAX_UNWRAPPINGS: usize = 24;

impl Learner<'_> {
    /// A word for which `holds` is still true and from which nothing more can be cut. The first
    /// `keep` symbols stay.
    pub(super) fn shrink(
        &self,
        word: &[Symbol],
        keep: usize,
        holds: impl Fn(&[Symbol]) -> bool,
    ) -> Word {
        let mut word = word.to_vec();
        loop {
            let length = word.len();
            let mut start = keep;
            while start < word.len() {
                let shorter = self.cuts_at(&word, start, keep).find(|shorter| holds(shorter));
                match shorter {
                    Some(shorter) => word = shorter,
                    None => start += 1,
                }
            }
            if word.len() == length {
                let shorter = self.unwrappings(&word, keep).find(|shorter| holds(shorter));
                match shorter {
                    Some(shorter) => word = shorter,
                    None => return self.plainer(word, keep, holds),
                }
            }
        }
    }

    /// The word with each lone letter or digit replaced by the plainest that will do. Builds then
    /// choose the same access strings, and their questions have been answered before.
    fn plainer(&self, mut word: Word, keep: usize, holds: impl Fn(&[Symbol]) -> bool) -> Word {
        let symbols = self.language.symbols();
        let kind = |symbol: Option<&Symbol>| {
            symbol.map_or(Kind::Mark, |&symbol| self.language.kind(symbol))
        };
        for index in keep..word.len() {
            let (old, before) = (word[index], index.checked_sub(1).map(|before| &word[before]));
            if kind(Some(&old)) == Kind::Mark
                || kind(before) != Kind::Mark
                || kind(word.get(index + 1)) != Kind::Mark
            {
                continue;
            }
            let like = symbols.iter().find(|&other| kind(Some(other)) == kind(Some(&old)));
            let mut plainer = symbols.first().into_iter().chain(like).filter(|&&new| new < old);
            let replaced = |&new: &Symbol| [&word[..index], &[new], &word[index + 1..]].concat();
            word[index] = plainer.find(|new| holds(&replaced(new))).copied().unwrap_or(old);
        }
        word
    }

    /// The word with a phrase at `start` replaced by its module's shortest, or a span deleted.
    fn cuts_at<'a>(
        &'a self,
        word: &'a [Symbol],
        start: usize,
        keep: usize,
    ) -> impl Iterator<Item = Word> + 'a {
        let (left, right) = word.split_at(start);
        let is_letter = move |index: usize| {
            word.get(index).is_some_and(|&symbol| self.language.kind(symbol).is_letter())
        };
        let is_inside_word = move |gap: usize| gap > 0 && is_letter(gap - 1) && is_letter(gap);
        let replaced = (1..self.definitions.len()).filter_map(move |module| {
            let shortest = self.definitions[module].shortest()?;
            let length = self.hypothesis.network.longest_phrase(ModuleId(module), right)?;
            (shortest.len() < length).then(|| [left, shortest, &right[length..]].concat())
        });
        let spans = (1..=right.len()).rev().filter(move |&length| {
            // In a run of letters, try only what makes a name short: keeping its first letter.
            let is_cut = match (is_inside_word(start), is_inside_word(start + length)) {
                (false, false) => true,
                (true, false) => {
                    (start < 2 || !is_inside_word(start - 1))
                        && (start + 1..start + length).all(is_inside_word)
                        || start == keep
                }
                (_, true) => false,
            };
            let is_whole_word = || (start + 1..start + length).all(is_inside_word);
            word.len() <= SHORT
                || is_cut && (is_whole_word() || self.may_join(left, &right[length..]))
        });
        spans.map(move |length| [left, &right[length..]].concat()).chain(replaced)
    }

    /// The word without two spans that can only go together, as brackets do. The likeliest come first.
    fn unwrappings<'a>(
        &'a self,
        word: &'a [Symbol],
        keep: usize,
    ) -> impl Iterator<Item = Word> + 'a {
        let loose =
            move |span: &Range<usize>| self.may_join(&word[..span.start], &word[span.end..]);
        let spans = move |from: usize, length: usize| {
            (from..(word.len() + 1).saturating_sub(length)).map(move |start| start..start + length)
        };
        let lengths = (1..=LONGEST_BRACKET).flat_map(|length| [(1, length), (length + 1, 1)]);
        let pairs = lengths.flat_map(move |(opener, closer)| {
            spans(keep, opener).filter(loose).flat_map(move |open| {
                spans(open.end + 1, closer).filter(loose).map(move |close| (open.clone(), close))
            })
        });
        pairs.take(MAX_UNWRAPPINGS).map(|(open, close)| {
            [&word[..open.start], &word[open.end..close.start], &word[close.end..]].concat()
        })
    }
}
