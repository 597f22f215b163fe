//! Learns from one text at a time, and keeps the tokens and the structure in step.

use std::rc::Rc;

use super::Run;
use super::limits::Limit;
use crate::lexer::refute::Blame;
use crate::query::Asked;
use crate::structure::{Outcome, Structure, are_ample};
use crate::{Purpose, tuning};

impl Run<'_, '_, '_> {
    /// Starts the structure anew, from the texts of its earlier counterexamples.
    pub(super) fn restart(&mut self, counterexamples: Vec<String>) -> Asked {
        log::debug!("RESTART with {} counterexamples", counterexamples.len());
        self.structure = Structure::new(self.queries, self.lexer.lexicon(), &self.confirmed);
        self.size_when_shared = 0;
        self.queries.rehearsed(&mut self.structure, |it| it.begin(&self.confirmed, self.cores))?;
        for is_patient in [true, false] {
            for text in &counterexamples {
                self.study(text, is_patient)?;
            }
        }
        Ok(())
    }

    /// Brings the structure up to date with the tokens.
    pub(super) fn follow_lexer(&mut self) -> Asked {
        match self.structure.adopt(self.lexer.lexicon()) {
            Some(counterexamples) => self.restart(counterexamples),
            None => Ok(()),
        }
    }

    /// Learns from an accepted text until it parses, or nothing more can be learned from it.
    /// Returns whether something was.
    fn study(&mut self, text: &str, is_patient: bool) -> Asked<bool> {
        let (mut confirmed, mut has_learned) = (Vec::new(), false);
        for _ in 0..tuning::COUNTEREXAMPLES_PER_TEXT {
            match self.structure.study(text, &confirmed, is_patient)? {
                Outcome::Learned if !self.structure.is_outgrown() => has_learned = true,
                Outcome::Unconfirmed(doubtful) => {
                    let before = Rc::clone(self.lexer.lexicon());
                    self.lexer.tokenise(&doubtful)?;
                    has_learned |= before != *self.lexer.lexicon();
                    self.follow_lexer()?;
                    confirmed.push(doubtful);
                }
                Outcome::Stuck => {
                    log::debug!("STUCK {:?}", text.chars().take(100).collect::<String>());
                    break;
                }
                Outcome::Parsed | Outcome::Learned => break,
            }
        }
        Ok(has_learned)
    }

    /// As [`Run::study`], for a text that may be accepted by some accident. Nothing is kept of it
    /// unless it parses in the end, and the examples still do.
    pub(super) fn study_made_up(&mut self, text: &str) -> Asked<bool> {
        // Around a token of any characters, chance texts are accepted for reasons that no token has.
        if self.structure.tokens(text).is_some()
            || self.lexer.has_gated(text) && !self.lexer.cuts_rightly(text)?
        {
            return Ok(false);
        }
        let (lexer, structure) = (self.lexer.clone(), self.structure.clone());
        let most = if are_ample(self.texts) { tuning::QUERIES_PER_GUESS } else { usize::MAX };
        self.lexer.is_guessing = true;
        let is_studied = self.queries.within(most, || {
            // To learn a large grammar again is too much to pay for a guess.
            let is_cheap = |run: &Self| {
                !run.structure.has_cores() || !run.structure.is_upset_by(run.lexer.lexicon())
            };
            Ok(self.lexer.tokenise(text)? && is_cheap(self) && {
                self.follow_lexer()?;
                self.study(text, false)?;
                self.structure.tokens(text).is_some()
            })
        })?;
        self.lexer.is_guessing = false;
        let stride = self.confirmed.len().div_ceil(tuning::TEXTS_SURVEYED).max(1);
        let is_spared =
            |it: &&str| self.structure.tokens(it).is_some() || structure.tokens(it).is_none();
        let is_kept = is_studied == Some(true)
            && self.structure.is_modest_beside(&structure)
            && (lexer.lexicon() == self.lexer.lexicon()
                || self.confirmed.iter().step_by(stride).all(is_spared));
        if !is_kept {
            (self.lexer, self.structure) = (lexer, structure);
        }
        Ok(is_kept)
    }

    pub(super) fn read_examples(&mut self, is_patient: bool) -> Asked {
        self.structure.review()?;
        for (index, text) in self.texts.iter().enumerate() {
            self.queries.poll()?;
            self.has_taught[index] |=
                !self.structure.is_outgrown() && self.study(text, is_patient)?;
            self.keep_draft()?;
        }
        for text in std::mem::take(&mut self.lexer.suggestions) {
            self.study(&text, false)?;
        }
        log::debug!("READ: {} states", self.structure.states());
        if !self.structure.has_cores() {
            self.last_read = None;
        } else if self.last_read.is_none() || !self.structure.is_outgrown() {
            self.last_read = Some((self.lexer.clone(), self.structure.clone()));
        }
        Ok(())
    }

    /// Learns from a text on which the hypothesis may be wrong either way.
    pub(super) fn reconcile(&mut self, text: &str) -> Asked {
        if self.queries.accepts(text)? {
            // Among ample examples, a token that only a chance edit shows is a quirk.
            let is_odd = are_ample(self.texts) && !self.lexer.cuts_rightly(text)?;
            return if is_odd { Ok(()) } else { self.study_made_up(text).map(drop) };
        }
        if self.refute(text)? {
            self.follow_lexer()?;
        }
        Ok(())
    }

    /// Learns from a refused text. Returns whether its spelling is to blame, and not its structure.
    pub(super) fn refute(&mut self, text: &str) -> Asked<bool> {
        let Some(tokens) = self.structure.tokens(text) else { return Ok(false) };
        if !self.lexer.lexicon().needs_last_break
            && self.structure.lacks_last_break(text)
            && self.queries.accepts(&format!("{text}\n"))?
            && self.structure.spare_last_lines(self.texts)?
        {
            self.lexer.demand_last_break();
            return Ok(true);
        }
        if self.structure.refute(&tokens)? {
            return Ok(false);
        }
        let _charge = self.queries.charge(Purpose::Auditing);
        let tokens = self.structure.spelled_tokens(text).unwrap_or_default();
        let blame = self.queries.rehearsed(&mut self.lexer, |it| it.refute(text, &tokens))?;
        if blame == Blame::NameUsedTwice {
            self.note_limit(Limit::NameUsedTwice, text);
        }
        Ok(true)
    }
}
