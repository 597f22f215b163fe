//! The cuts that are worth a query when a sentence is shrunk around its first error.

use super::Structure;
use super::brackets::Nesting;
use super::piece::{Piece, symbols};
use crate::hypothesis::Symbol;
use crate::shrink::Cut;
use crate::tuning;

impl Structure<'_, '_> {
    pub(super) fn cuts<'t>(&self, pieces: &[Piece<'t>]) -> Vec<Cut<Piece<'t>>> {
        self.plain_cuts(pieces).into_iter().map(|cut| self.keeping_end(pieces, cut)).collect()
    }

    fn plain_cuts<'t>(&self, pieces: &[Piece<'t>]) -> Vec<Cut<Piece<'t>>> {
        let sentence = symbols(pieces);
        let nesting = self.corpus.brackets.nesting(&sentence);
        let is_plausible = |cut: &Cut<Piece>| {
            let (before, after) =
                (sentence[..cut.removed.start].last(), sentence.get(cut.removed.end));
            let [first, last] = [cut.inserted.first(), cut.inserted.last()]
                .map(|it| Some(Symbol::Token(it?.readings.first())));
            match first {
                None if before.is_none()
                    && !self.has_cores()
                    && sentence.len() <= tuning::SHORT_SENTENCE =>
                {
                    true
                }
                None => self.corpus.are_neighbours(before.copied(), after.copied()),
                Some(_) => {
                    self.corpus.are_neighbours(before.copied(), first)
                        && self.corpus.are_neighbours(last, after.copied())
                }
            }
        };

        let mut cuts = Vec::new();
        let is_short = pieces.len() <= tuning::SHORT_SENTENCE;
        if pieces.len() <= tuning::LONG_SENTENCE {
            let longest = if is_short { usize::MAX } else { tuning::CUTS_PER_SIDE };
            cuts.extend(self.corpus.cuts(&sentence, longest).into_iter().map(
                |Cut { removed, inserted }| {
                    // What is inserted is a value, or else it ends just before the part's closer.
                    let kept =
                        || pieces[removed.end - 1 - inserted.len()..removed.end - 1].to_vec();
                    let is_value = inserted == self.corpus.value_for(&sentence[removed.clone()]);
                    Cut {
                        inserted: if is_value { self.made_up(&inserted) } else { kept() },
                        removed,
                    }
                },
            ));
            cuts.retain(is_plausible);
            // The top of a file may take a statement or a value only with odd limits.
            let is_hoisted = |cut: &Cut<Piece>| {
                cut.inserted.iter().any(|it| it.is_error)
                    && self.corpus.brackets.depth(&sentence[..cut.removed.start]) == 0
            };
            cuts.retain(|it| !self.has_cores() || !is_hoisted(it));
        }
        if is_short {
            return cuts;
        }
        let error = pieces.iter().position(|it| it.is_error);
        let error = error.unwrap_or_else(|| self.chart(pieces).reached().min(pieces.len() - 1));
        for start in 0..pieces.len() {
            let is_inside = start == 0 || nesting.closer(start - 1).is_some();
            let Some(end) = nesting.ends(start).last().filter(|_| is_inside) else { continue };
            if (start..=end).contains(&error) {
                cuts.extend(
                    around_error(&nesting, start, error, |it| is_plausible(&Cut::deletion(it)))
                        .map(Cut::deletion),
                );
            } else if start > 0 && end - start > 1 {
                cuts.extend(
                    [Vec::new(), self.made_up(&self.corpus.value_for(&sentence[start..end]))]
                        .map(|inserted| Cut { removed: start..end, inserted })
                        .into_iter()
                        .filter(is_plausible),
                );
            }
        }
        cuts
    }
}

/// Spans to delete before and after the error, in the inside of a bracket that starts at `start`.
fn around_error(
    nesting: &Nesting,
    start: usize,
    error: usize,
    is_plausible: impl Fn(std::ops::Range<usize>) -> bool,
) -> impl Iterator<Item = std::ops::Range<usize>> {
    let places = Vec::from_iter([start].into_iter().chain(nesting.ends(start)));
    let (before, after) = places.split_at(places.partition_point(|&it| it <= error));
    let tried = tuning::CUTS_PER_SIDE;
    let mut spans = Vec::new();
    // The first and last few places may belong to a head or a tail that must stay.
    for &first in before.iter().take(tried / 2) {
        let heads = before.iter().rev().filter(|&&it| it > first).map(|&it| first..it);
        spans.extend(spread(
            heads.filter(|it| is_plausible(it.clone())),
            if first == start { tried } else { 2 },
        ));
    }
    for (nth, &last) in after.iter().rev().take(tried / 4).enumerate() {
        let tails = before
            .last()
            .into_iter()
            .chain(after)
            .filter(|&&it| it < last && it > error)
            .map(|&it| it..last);
        spans.extend(spread(
            tails.filter(|it| is_plausible(it.clone())),
            if nth == 0 { tried } else { 2 },
        ));
    }
    spans.into_iter()
}

/// The first `count` items, and then fewer and fewer.
fn spread<T>(items: impl Iterator<Item = T>, count: usize) -> impl Iterator<Item = T> {
    items.enumerate().filter(move |it| it.0 < count || it.0.is_power_of_two()).map(|it| it.1)
}
