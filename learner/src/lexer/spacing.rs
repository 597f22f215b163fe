//! What may stand between two tokens, found at a sample of places before any token is known.

use std::collections::BTreeSet;

use regex_syntax::hir::ClassUnicode;

use super::context::{Context, Sort, Tester, gaps};
use crate::dfa::unicode;
use crate::present::class;
use crate::query::{Asked, Queries, Search};
use crate::{Purpose, tuning};

/// Characters beyond ASCII that are often skipped.
const WIDE_BLANKS: [char; 5] = ['\u{A0}', '\u{2003}', '\u{FEFF}', '\u{85}', '\u{2028}'];

/// How long the tokens are taken to be where no blank shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grain {
    /// Runs of letters and digits, and single marks.
    Runs,
    /// Those, or runs with a mark in them, as `3.14`.
    Compounds,
    /// A whole text is one token, as a date with its time is.
    Whole,
}

/// Where an oracle takes blanks.
#[derive(Clone, Debug)]
pub(crate) struct Spacing {
    /// Whether blanks may stand between nearly all tokens.
    pub is_spaced: bool,
    pub grain: Grain,
    pub junk: &'static str,
    /// Whether line breaks have proved to be needed, though they may be added nearly anywhere.
    pub has_lines: bool,
    /// Places that take a blank and no junk.
    boundaries: Vec<Context>,
}

impl Spacing {
    /// Tests places of different kinds in `texts`, shortest first.
    pub fn survey(queries: &Queries, texts: &[&str]) -> Asked<Self> {
        let _charge = queries.charge(Purpose::Boundaries);
        queries.rehearse(|| Self::find(queries, texts))
    }

    fn find(queries: &Queries, texts: &[&str]) -> Asked<Self> {
        let mut kinds = BTreeSet::new();
        let sort = |c| Some(Sort::of(c)).filter(|it| !it.is_word());
        let places = texts.iter().take(tuning::TEXTS_SURVEYED).flat_map(|&text| {
            let places = gaps(text)
                .filter(|&(_, left, right)| sort(left) != sort(right) && !left.is_whitespace());
            places.map(move |(at, left, right)| (text, at, left, right))
        });
        let places = places.filter(|&(.., left, right)| kinds.insert((sort(left), sort(right))));
        let places = places.map(|(text, at, ..)| (text, at));
        let places = Vec::from_iter(places.take(tuning::PLACES_SURVEYED));

        let junk = super::junk::choose(queries, texts, &places)?;
        let tester = Tester { queries, junk, is_spaced: true };
        let (mut boundaries, mut bound) = (Vec::new(), 0_usize);
        for (text, at) in places {
            if !tester.is_free(text, at)? {
                bound += 1;
                if tester.takes_blank(text, at)? {
                    boundaries.push(Context::of(text, at..at));
                }
            }
        }
        let share = boundaries.len() as f64 / bound.max(1) as f64;
        let is_spaced = share >= tuning::LEAST_SPACING;
        Ok(Spacing { is_spaced, grain: Grain::Compounds, junk, has_lines: false, boundaries })
    }

    /// Other ways to see the same places.
    pub fn alternatives(&self) -> Vec<Self> {
        let grains = [Grain::Whole, Grain::Runs].into_iter().filter(|_| !self.is_spaced);
        let others = grains.map(|grain| Spacing { grain, ..self.clone() });
        others.chain([Spacing { is_spaced: !self.is_spaced, ..self.clone() }]).collect()
    }

    /// Whether nearly every boundary takes `text`. Some may be none: `1▮.5` also reads as two numbers.
    pub fn is_trivia(&self, tester: Tester, text: &str) -> Asked<bool> {
        // Where any word may stand anywhere, so may a string or a `-`, and yet they mean something.
        let is_word_like = tester.takes_any_word() && !text.trim().is_empty();
        Ok(!is_word_like && self.is_taken_at(tester, text, self.boundaries.iter())?)
    }

    /// The share of the boundaries that take `text`.
    pub fn share_taking(&self, tester: Tester, text: &str) -> Asked<f64> {
        let taking = self.boundaries.iter().filter_ok(|it| tester.fits(it, &[" ", text, " "]))?;
        Ok(taking.len() as f64 / self.boundaries.len().max(1) as f64)
    }

    /// Boundaries of many kinds, those in short texts first.
    pub fn boundaries(&self) -> impl Iterator<Item = &Context> {
        self.boundaries.iter()
    }

    /// A boundary that takes `text`.
    pub fn place_for(&self, tester: Tester, text: &str) -> Asked<Option<Context>> {
        Ok(self.boundaries.iter().find_ok(|it| tester.fits(it, &[text]))?.cloned())
    }

    /// Whether `text` and a line end are taken wherever a line end is.
    pub fn is_line_trivia(&self, tester: Tester, text: &str) -> Asked<bool> {
        let places = self.boundaries.iter().filter_ok(|it| tester.fits(it, &["\n"]))?;
        self.is_taken_at(tester, &format!("{text}\n"), places.into_iter())
    }

    fn is_taken_at<'c>(
        &self,
        tester: Tester,
        text: &str,
        places: impl ExactSizeIterator<Item = &'c Context>,
    ) -> Asked<bool> {
        let (all, mut refusals) = (places.len(), 0);
        for (tried, place) in places.enumerate() {
            refusals += usize::from(!tester.fits(place, &[" ", text, " "])?);
            if refusals * tuning::BOUNDARIES_PER_REFUSAL > all || refusals > 1 && refusals > tried {
                return Ok(false);
            }
        }
        Ok(all > 0)
    }

    /// The characters that are skipped.
    pub fn blanks(&self, tester: Tester) -> Asked<ClassUnicode> {
        let is_blank = |c: char| match c {
            '\n' | '\r' => Ok(!self.has_lines && self.is_trivia(tester, &c.to_string())?),
            _ => self.is_taken_at(tester, &c.to_string(), self.boundaries.iter().take(3)),
        };
        let controls = ('\0'..=' ').chain(['\x7F']);
        let mut blanks = class::of(controls.filter_ok(|&c| is_blank(c))?);
        if WIDE_BLANKS.into_iter().any_ok(|&c| is_blank(c))? {
            let samples = Vec::from_iter(unicode::SAMPLES.chars());
            blanks.union(&unicode::class_where(&unicode::wide(), &samples, &[], &is_blank)?);
        }
        Ok(blanks)
    }
}
