//! The end of a run for a language with cores. Its hypothesis is too large to be made exact, so it
//! is trimmed to what the examples need and then only loses sentences.

use std::rc::Rc;
use std::time::Instant;

use super::Run;
use super::forecast::Milestone;
use super::trial::{Candidate, Rank};
use crate::oracle::Stop;
use crate::query::Asked;
use crate::tuning;

impl Run<'_, '_, '_> {
    /// Widens the hypothesis for as long as that leaves queries and time to narrow it, and then does so.
    pub(super) fn learn_programs(&mut self) -> Asked {
        let budget = self.options.max_queries.unwrap_or(tuning::QUERIES);
        let left = budget.saturating_sub(self.queries.count());
        let most = left - left / tuning::QUERIES_PER_NARROWING;
        let cutoff = self.options.deadline.map(|end| {
            end - end.saturating_duration_since(Instant::now()) / tuning::TIME_PER_NARROWING
        });
        let queries = self.queries;
        let widen = || self.read_and_share().and_then(|()| self.generalise_programs());
        let stopped = match queries.until(cutoff, || queries.within(most, widen)) {
            Ok(widened) => widened.is_none().then_some(Stop::Queries),
            Err(Stop::Time) => Some(Stop::Time),
            Err(other) => return Err(other),
        };
        // Between an audit and the next reading, a hypothesis lacks much that the examples need.
        if let Some(state) = self.last_read.take() {
            (self.lexer, self.structure) = state;
        }
        self.structure = self.structure.trimmed(self.texts)?;
        if stopped == Some(Stop::Time) {
            self.states_of_next_draft = 0;
            self.keep_draft()?;
        }
        self.structure.narrow(&mut self.rng)?;
        self.narrow_by_trials()?;
        self.finish()?;
        stopped.map_or(Ok(()), Err)
    }

    fn generalise_programs(&mut self) -> Asked {
        let (queries, spent) =
            (self.queries, self.queries.count().max(tuning::QUERIES_AFTER_FILES));
        let most = self.options.max_queries.unwrap_or(spent / 2);
        queries.within(most, || {
            self.probe_unseen_tokens(queries.count() + 2 * tuning::PROBING_AFTER_FILES)
        })?;
        self.pass(Milestone::Probed);
        // Each audit has the edges to test that completion has let in after the last.
        let deadline = queries.count() + spent / 4;
        for _ in 0..tuning::AUDITS_OF_PROGRAMS {
            self.read_examples(false)?;
            if queries.count() > deadline
                || self.structure.is_outgrown()
                || !self.structure.audit(&mut self.rng)?
            {
                break;
            }
        }
        self.read_examples(false)
    }

    /// Takes out what the grammar's own samples are refused for.
    fn narrow_by_trials(&mut self) -> Asked {
        let (mut refused, mut may_cut_rules) = (Vec::new(), true);
        for _ in 0..tuning::TRIALS_OF_PROGRAMS {
            let trial = self.keep_if_better()?;
            if trial.rank == Rank::MuchWorse {
                // A cut may lead the parser astray though the hypothesis loses nothing by it.
                let Some(best) = self.best_state.clone().filter(|_| may_cut_rules) else { break };
                ((self.lexer, self.structure), may_cut_rules) = (best, false);
            } else if trial.imprecision < tuning::CLOSE.start {
                break;
            } else {
                refused = trial.refused;
            }
            let before = self.hypothesis();
            self.lexer.forget_doubts();
            for text in &refused {
                let uncut = (!may_cut_rules).then(|| self.structure.clone());
                if let (false, Some(uncut)) = (self.cut_out(text)?, uncut) {
                    self.structure = uncut;
                }
            }
            if self.hypothesis() == before {
                break;
            }
        }
        Ok(())
    }

    /// Blames the structure or the tokens for a refused text, and returns whether the tokens have
    /// changed. Those that would call for new counterexamples are taken back.
    fn cut_out(&mut self, text: &str) -> Asked<bool> {
        let (lexer, lexicon) = (self.lexer.clone(), Rc::clone(self.lexer.lexicon()));
        if !self.refute(text)? || lexicon == *self.lexer.lexicon() {
            return Ok(false);
        }
        let mut structure = self.structure.clone();
        let is_upset = structure.adopt(self.lexer.lexicon()).is_some();
        let is_lost =
            |it: &&str| structure.tokens(it).is_none() && self.structure.tokens(it).is_some();
        let is_kept = !is_upset && !self.texts.iter().any(is_lost);
        match is_kept {
            true => self.structure = structure,
            false => self.lexer = lexer,
        }
        Ok(is_kept)
    }

    /// Writes the best hypothesis again with its operators, unless it then does worse.
    fn finish(&mut self) -> Asked {
        let Some(state) = self.best_state.clone() else { return Ok(()) };
        (self.lexer, self.structure, self.is_finishing) = (state.0, state.1, true);
        self.draft = self.best.take();
        self.keep_if_better()?;
        let is_worse = |new: &Candidate, old: &Candidate| {
            new.unlearned > old.unlearned || new.imprecision > 2.0 * old.imprecision + tuning::ROUGH
        };
        if self.best.as_ref().zip(self.draft.as_ref()).is_none_or(|(new, old)| is_worse(new, old)) {
            self.best = self.draft.take();
        }
        Ok(())
    }
}
