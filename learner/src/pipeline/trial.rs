//! Tests a grammar as users will run it: on text, by the interpreter.

use std::collections::BTreeSet;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Sampler};

use super::Run;
use crate::query::Asked;
use crate::structure::are_ample;
use crate::{Purpose, tuning};

/// A grammar, and how it has done.
pub(super) struct Candidate {
    pub grammar: Checked,
    /// How many examples it rejects.
    pub unlearned: usize,
    /// The share of its samples that the oracle refuses.
    pub imprecision: f64,
    /// Its samples that the oracle accepts.
    pub sentences: Vec<String>,
    /// The near misses that it was tried on.
    pub tests: BTreeSet<String>,
}

/// How a grammar has done beside the best so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rank {
    Better,
    Alike,
    MuchWorse,
}

/// What a trial has shown. Texts come shortest first.
pub(super) struct Trial {
    pub rank: Rank,
    /// The share of its samples that the oracle refuses.
    pub imprecision: f64,
    /// The grammar's samples that the oracle refuses.
    pub refused: Vec<String>,
    /// The other tests that it gets wrong.
    pub others: Vec<String>,
}

impl Candidate {
    pub fn new(grammar: Checked, examples: &[&str]) -> Self {
        let parser = Interpreter::new(&grammar);
        let unlearned = examples.iter().filter(|text| !parser.accepts(text)).count();
        Candidate {
            grammar,
            unlearned,
            imprecision: 0.0,
            sentences: Vec::new(),
            tests: BTreeSet::new(),
        }
    }

    /// What its size counts for beside its errors.
    pub fn bulk(&self, texts: &[&str]) -> f64 {
        let rules = self.grammar.grammar().rules.len() as f64;
        let doublings = if are_ample(texts) { rules.log2() } else { 0.0 };
        rules * tuning::WEIGHT_OF_RULE + doublings * tuning::WEIGHT_OF_DOUBLING
    }
}

impl Run<'_, '_, '_> {
    /// The `tests` on which a grammar is known to be wrong, shortest first.
    pub(super) fn differences<'t>(
        &self,
        grammar: &Checked,
        tests: impl IntoIterator<Item = &'t String>,
    ) -> Vec<String> {
        let parser = Interpreter::new(grammar);
        let wrong = tests
            .into_iter()
            .filter(|text| self.queries.known(text).is_some_and(|it| it != parser.accepts(text)));
        let mut wrong = Vec::from_iter(wrong.cloned());
        wrong.sort_by_key(String::len);
        wrong
    }

    /// Tries the grammar of the hypothesis on fresh samples and near misses, and keeps it unless it
    /// does worse than the best so far on the tests of both.
    pub(super) fn keep_if_better(&mut self) -> Asked<Trial> {
        let _charge = self.queries.charge(Purpose::Testing);
        let Some(mut new) = self.candidate()? else {
            return Ok(Trial {
                rank: Rank::MuchWorse,
                imprecision: 1.0,
                refused: Vec::new(),
                others: Vec::new(),
            });
        };
        let (mut sampler, mut samples) =
            (Sampler::new(&new.grammar, self.rng.u64(..)), BTreeSet::new());
        // Causes that each spoil one sample in a hundred take more samples to find, and to rank by.
        let is_close = self.best.as_ref().is_some_and(|it| tuning::CLOSE.contains(&it.imprecision));
        let rounds =
            if is_close && are_ample(self.texts) { tuning::ROUNDS_OF_CLOSE_TRIAL } else { 1 };
        let mut mutants = Vec::new();
        for drawn in 0..rounds * tuning::SAMPLES_PER_TRIAL {
            self.queries.poll()?;
            let Some(sample) = sampler.sample_lexemes() else { break };
            if drawn < tuning::SAMPLES_PER_TRIAL {
                mutants
                    .extend((0..tuning::NEAR_MISSES_PER_SAMPLE).map(|_| sampler.mutate(&sample)));
            }
            samples.insert(sample.text);
        }
        let (parser, is_barren) = (Interpreter::new(&new.grammar), samples.is_empty());
        let (samples, tests) = self.ask_tests(&parser, Vec::from_iter(samples), mutants)?;
        new.tests = tests.into_iter().collect();
        self.probe_depth(&parser)?;
        new.tests =
            self.within_limits(&parser, std::mem::take(&mut new.tests))?.into_iter().collect();
        let samples = self.within_limits(&parser, samples)?;
        let refused = self.differences(&new.grammar, &samples);
        // A grammar that gives no sample must not win for having none refused.
        new.imprecision =
            if is_barren { 1.0 } else { refused.len() as f64 / samples.len().max(1) as f64 };
        new.sentences = samples.into_iter().filter(|it| !refused.contains(it)).collect();
        let others = self.differences(&new.grammar, new.tests.union(&self.failed));
        self.failed.extend(refused.iter().chain(&others).cloned());

        let tests =
            BTreeSet::from_iter(new.tests.iter().chain(self.best.iter().flat_map(|it| &it.tests)));
        // The examples cannot show what a grammar lacks, so each is also tried on the other's sentences.
        let sentences = new.sentences.iter().chain(self.best.iter().flat_map(|it| &it.sentences));
        let sentences = BTreeSet::from_iter(sentences);
        // They count as much as a further example is likely to have something new. The later ones are
        // the longest, and have about twice as much.
        let latest = &self.has_taught[self.has_taught.len() / 2..];
        let novelty = latest.iter().filter(|&&it| it).count().max(1) as f64 / latest.len() as f64;
        let novelty = if are_ample(self.texts) { novelty / 2.0 } else { 1.0 };
        let floor = |it: &Candidate| {
            it.bulk(self.texts)
                + it.unlearned as f64 / self.texts.len() as f64 * tuning::WEIGHT_OF_EXAMPLES
        };
        let errors = |it: &Candidate| {
            let (parser, wrong) = (Interpreter::new(&it.grammar), tests.iter().copied());
            let lost = sentences.iter().filter(|it| !parser.accepts(it)).count();
            let wrong = self.differences(&it.grammar, wrong).len();
            it.imprecision
                + floor(it)
                + lost as f64 / sentences.len().max(1) as f64
                    * novelty
                    * tuning::WEIGHT_OF_COMPETING_SAMPLES
                + wrong as f64 / tests.len().max(tuning::SAMPLES_PER_TRIAL) as f64
                    * tuning::WEIGHT_OF_NEAR_MISSES
        };
        let (new_errors, old_errors) = (errors(&new), self.best.as_ref().map_or(f64::MAX, errors));
        log::debug!(
            "TRIAL {} unlearned, precision {:.3}, errors {new_errors:.4} against {old_errors:.4e}",
            new.unlearned,
            1.0 - new.imprecision
        );
        // What both have and no trial mends would hide how they differ.
        let floor = self.best.iter().map(floor).fold(floor(&new), f64::min);
        let (ours, theirs) = (new_errors - floor, old_errors - floor);
        let rank = match ours {
            _ if ours < theirs * tuning::PROGRESS.0 - tuning::PROGRESS.1 => Rank::Better,
            _ if ours > theirs * tuning::SETBACK.0 + tuning::SETBACK.1 => Rank::MuchWorse,
            _ => Rank::Alike,
        };
        let imprecision = new.imprecision;
        if new_errors <= old_errors {
            self.best = Some(new);
            self.best_state = Some((self.lexer.clone(), self.structure.clone()));
        }
        Ok(Trial { rank, imprecision, refused, others })
    }
}
