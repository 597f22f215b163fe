//! Cuts an example that does not parse down to a counterexample.
//!
//! A candidate is asked about only if the hypothesis rejects it too, and if its new neighbours stand
//! side by side in some example.

use super::nonterminal::Site;
use super::piece::{Piece, symbols};
use super::{Phrase, START, Structure};
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::shrink::shrink;
use crate::{Purpose, tuning};

/// What has come of a text that the oracle accepts.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// It parses.
    Parsed,
    /// One thing in it has been learned.
    Learned,
    /// The tokens may be wrong about this text.
    Unconfirmed(String),
    /// Nothing could be learned from it.
    Stuck,
}

impl Structure<'_, '_> {
    /// Whether the oracle accepts what the hypothesis rejects.
    pub(super) fn is_lacking(&self, pieces: &[Piece]) -> Asked<bool> {
        self.is_lacking_where(pieces, |_| true)
    }

    /// The same, if the first error is at a piece that passes a test.
    fn is_lacking_where(
        &self,
        pieces: &[Piece],
        test: impl Fn(Option<&Piece>) -> bool,
    ) -> Asked<bool> {
        let Some(text) = self.written(pieces).filter(|_| !pieces.is_empty()) else {
            return Ok(false);
        };
        self.queries.poll()?;
        let is_error = |pieces: &[Piece]| {
            let chart = self.chart(pieces);
            !chart.accepts() && test(pieces.get(chart.reached()))
        };
        Ok(self.queries.known(&text) != Some(false)
            && is_error(&self.with_implied(pieces))
            && self.queries.accepts(&text)?)
    }

    /// Learns one thing from a text that the oracle accepts. `confirmed` is a text that the lexer
    /// has just checked. While `is_patient`, what a later counterexample may explain better is left alone.
    pub fn study(&mut self, text: &str, confirmed: &[String], is_patient: bool) -> Asked<Outcome> {
        let _charge = self.queries.charge(Purpose::Shrinking);
        let doubt = |text: &str| match confirmed.iter().any(|it| it == text) {
            true => Outcome::Stuck,
            false => Outcome::Unconfirmed(text.to_owned()),
        };
        let Some(given) = self.pieces(text) else { return Ok(doubt(text)) };
        if self.is_parsed(&given) {
            return Ok(Outcome::Parsed);
        }
        let plain = Vec::from_iter(given.iter().map(|it| Piece { text: None, ..*it }));
        let pieces = if self.is_lacking(&plain)? {
            plain
        } else if doubt(text) == Outcome::Stuck && self.is_lacking(&given)? {
            given
        } else {
            return Ok(doubt(text));
        };
        self.corpus.note(&symbols(&pieces));
        let small = self.queries.rehearse(|| self.without_breaks(&self.shrunk(pieces.clone())?))?;
        let Some(text) = self.written(&small) else { return Ok(Outcome::Stuck) };
        log::debug!("shrunk to {text:?}");
        let mut sentence = self.with_restrictions(symbols(&small))?;
        if !self.is_valid(&sentence)? {
            if doubt(&text) != Outcome::Stuck {
                return Ok(doubt(&text));
            }
            if is_patient || !self.restrict_reference(&sentence)? {
                return Ok(Outcome::Stuck);
            }
            sentence = self.with_restrictions(sentence)?;
        }
        if sentence.len() == small.len() {
            sentence = self.widened(sentence, &small)?;
        }
        if self.derives(START, &sentence) && !self.is_stale
            || is_patient && self.is_premature(&sentence)?
        {
            return Ok(Outcome::Stuck);
        }
        let is_new = !self.counterexamples.contains_key(&sentence);
        self.queries.found(Purpose::Shrinking);
        self.learn(sentence, text)?;
        self.settle()?;
        Ok(if is_new || self.is_parsed(&small) { Outcome::Learned } else { Outcome::Stuck })
    }

    /// Learns from a made-up sentence that the oracle accepts as `text`, unless it is an oddity.
    /// Returns whether it has.
    pub(super) fn learn_guess(&mut self, guess: Phrase, text: String) -> Asked<bool> {
        let mut sentence = self.with_restrictions(guess.clone())?;
        let pieces = self.made_up(&sentence);
        if pieces.len() == sentence.len() {
            sentence = self.widened(sentence, &pieces)?;
        }
        let mut tried = self.clone();
        tried.learn(sentence, text)?;
        let is_kept = tried.is_modest_beside(self);
        if is_kept {
            tried.settle()?;
            *self = tried;
        }
        self.oddities.extend((!self.derives(START, &guess)).then_some(guess));
        Ok(is_kept)
    }

    /// Restricts the part of a sentence that is refused unless its name is the same as another.
    fn restrict_reference(&mut self, sentence: &[Symbol]) -> Asked<bool> {
        let holes = self
            .holes(sentence)
            .filter(|(_, span)| self.may_be_restricted(&sentence[span.clone()]));
        let mut holes = Vec::from_iter(holes);
        holes.sort_by_key(|(id, span)| (span.len(), !self[*id].is_list));
        let hole = holes.into_iter().find_ok(|(id, span)| {
            self.is_valid(
                &[&sentence[..span.start], &self.stand_ins(*id)?[0], &sentence[span.end..]]
                    .concat(),
            )
        })?;
        let Some((id, span)) = hole else { return Ok(false) };
        self.restrict(&sentence[span], self.stand_ins(id)?)?;
        Ok(true)
    }

    /// Reads each lexeme as the token that the parser takes it as, or else as the widest that fits:
    /// a soft keyword as a name, unless the sentence needs it.
    fn widened(&self, mut sentence: Phrase, pieces: &[Piece]) -> Asked<Phrase> {
        let taken = self.parse(START, &sentence).taken;
        for (at, piece) in
            pieces.iter().enumerate().filter(|it| it.1.readings.iter().nth(1).is_some())
        {
            let narrowest = sentence[at];
            let readings = taken
                .get(at)
                .copied()
                .into_iter()
                .chain(piece.readings.iter().rev().map(Symbol::Token));
            let widest =
                readings.filter(|_| matches!(narrowest, Symbol::Token(_))).find_ok(|&it| {
                    sentence[at] = it;
                    Ok(!self.derives(START, &sentence) && self.is_valid(&sentence)?)
                })?;
            sentence[at] = widest.unwrap_or(narrowest);
        }
        Ok(sentence)
    }

    fn shrunk<'t>(&self, mut pieces: Vec<Piece<'t>>) -> Asked<Vec<Piece<'t>>> {
        let error = self.chart(&pieces).reached();
        let marked = pieces
            .get_mut(error)
            .filter(|_| self.has_cores() || self.corpus.is_ample && self.states() > 30);
        let is_marked = marked.map(|it| it.is_error = true).is_some();
        let keeps = |it: &[Piece]| {
            self.is_lacking_where(it, |at| !is_marked || at.is_some_and(|it| it.is_error))
        };
        loop {
            let length = pieces.len();
            pieces = self.excerpt(&pieces, keeps)?.unwrap_or(pieces);
            pieces = self.with_implied(&shrink(self.queries, pieces, |it| self.cuts(it), keeps)?);
            if pieces.len() >= length {
                return Ok(pieces);
            }
        }
    }

    /// A short site like the one that a sentence has around the token at `at`.
    pub(super) fn short_site(&self, sentence: &[Symbol], at: usize) -> Asked<Option<Site>> {
        let mut pieces = self.made_up(sentence);
        pieces[at].is_error = true;
        let around = |it: &[Piece]| {
            let at = it.iter().position(|it| it.is_error)?;
            it.get(at.checked_sub(1)?..at + 2).map(symbols)
        };
        let own = around(&pieces);
        // The top of a file may take a value only with odd limits.
        let is_enclosed = |it: &[Piece]| {
            let before = it.split(|it| it.is_error).next().map(symbols);
            before.is_some_and(|it| self.corpus.brackets.depth(&it) > 0)
        };
        let was_enclosed = is_enclosed(&pieces);
        let keeps = |it: &[Piece]| {
            Ok(around(it) == own
                && is_enclosed(it) == was_enclosed
                && self.is_valid(&symbols(it))?)
        };
        if !keeps(&pieces)? {
            return Ok(None);
        }
        let small = shrink(self.queries, pieces, |it| self.cuts(it), keeps)?;
        let at = small.iter().position(|it| it.is_error);
        Ok(at.map(|at| Site { left: symbols(&small[..at]), right: symbols(&small[at + 1..]) }))
    }

    /// The part around the first error, in the context of a nonterminal that is open there.
    fn excerpt<'t>(
        &self,
        pieces: &[Piece<'t>],
        keeps: impl Fn(&[Piece]) -> Asked<bool>,
    ) -> Asked<Option<Vec<Piece<'t>>>> {
        let (chart, sentence) = (self.chart(pieces), symbols(pieces));
        let (error, nesting) =
            (chart.reached().min(pieces.len() - 1), self.corpus.brackets.nesting(&sentence));
        let mut spans = Vec::new();
        for (start, id) in chart.open().into_iter().filter(|it| self[it.1].restricted.is_none()) {
            // The top of a file may take a statement only with odd limits.
            let is_top = self[id].core.is_some() && self[id].contexts[0].left.is_empty();
            if is_top
                && self.corpus.brackets.depth(&sentence[..start]) > 0
                && self.has_other_items(id)
            {
                continue;
            }
            let may_end = |&end: &usize| {
                end > error
                    && self[id].lasts.contains(&sentence[end - 1])
                    && self.corpus.are_neighbours(
                        Some(sentence[end - 1]),
                        self[id].contexts[0].right.first().copied(),
                    )
            };
            let near = nesting.ends(start).filter(may_end).take(tuning::ENDS_PER_EXCERPT);
            let whole = nesting.ends(start).last().filter(|&end| end > error);
            spans.extend(near.chain(whole).map(|end| (id, start..end)));
        }
        spans.sort_by_key(|it| it.1.len());
        let excerpts = spans.into_iter().map(|(id, span)| {
            let context = &self[id].contexts[0];
            [&self.made_up(&context.left), &pieces[span], &self.made_up(&context.right)].concat()
        });
        self.queries.find(excerpts.filter(|it| it.len() < pieces.len()).collect(), |it| keeps(it))
    }
}
