//! Tests a grammar and mends each difference, until that changes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ostend_grammar::interpret::{Interpreter, Kind};
use ostend_grammar::{Caveat, Checked, Grammar, Sampler};

use super::evidence::Evidence;
use super::keywords::{self, Words};
use super::missing::Missing;
use super::probe::Prober;
use super::survey::Survey;
use super::{narrow, tidy, widen};
use crate::oracle::Stop;
use crate::query::Remembering;
use crate::query::{Asked, Queries};
use crate::{Disagreement, LearnError, Learned, Options, Purpose, disclose, tuning, verify};

/// Each round tests what the one before has changed.
const ROUNDS: usize = 8;
/// The samples of a round, each with two near misses. The first round has twice as many.
const SAMPLES: usize = 100;
/// A grammar that needs more edits is better learned afresh.
const EDITS: usize = 120;
/// A round gives up after this many differences of each direction that no edit mends.
const FAILURES: usize = 20;
/// A text of up to this many bytes is cheap to shrink, even if it is like one that was not mended.
const SHORT: usize = 32;
/// Shrinking stops after some hundred queries, so a long file takes several passes.
const SHRINKING_PASSES: usize = 4;

struct Repair<'a, 'q, 'o> {
    examples: &'a [&'a str],
    options: &'a Options,
    checked: Rc<Checked>,
    evidence: Evidence<'q, 'o>,
    prober: Prober,
    words: Words,
    edits: usize,
    /// This round has yet to narrow the grammar.
    is_early: bool,
    /// The texts that no edit has mended in this round, each with what it shrinks to.
    failed: BTreeMap<Rc<str>, Rc<str>>,
    /// What refused texts have shrunk to, where no edit mends that.
    unmendable: BTreeSet<Rc<str>>,
}

/// `earlier` with the edits that the `examples`, the `leads` and tests of its own call for.
pub(crate) fn repair(
    earlier: &Checked,
    queries: &Queries,
    examples: &[&str],
    leads: &[String],
    options: &Options,
) -> Result<Learned, LearnError> {
    let (checked, evidence) = (Rc::new(earlier.clone()), Evidence::new(queries));
    let (prober, words, failed, unmendable) = Default::default();
    let mut repair = Repair {
        examples,
        options,
        checked,
        evidence,
        prober,
        words,
        edits: 0,
        is_early: true,
        failed,
        unmendable,
    };
    queries.set_budget(options.max_queries.unwrap_or(tuning::QUERIES));
    let (old, parser) = (earlier.grammar(), Interpreter::new(earlier));
    let recorded = old.inexact_reasons().filter_map(disclose::quoted_input);
    let leads = Vec::from_iter(leads.iter().map(String::as_str).chain(recorded));
    let stopped = match repair.run(&leads) {
        Err(Stop::Failed(cause)) => return Err(LearnError::Oracle(cause)),
        outcome => outcome.err(),
    };

    let checked = tidy::revert(old, Checked::clone(&repair.checked), &repair.evidence);
    let disagreements = repair.disagreements(&Interpreter::new(&checked), stopped.is_none());
    let mut grammar = checked.into_grammar();
    if grammar != *old {
        grammar = tidy::prune(old, grammar);
    }
    let kept = old.inexact_reasons().filter(|it| !disclose::is_finding(it)).map(str::to_owned);
    let reasons = stopped.iter().map(|stop| format!("unfinished: {stop}")).chain(kept);
    Ok(Learned {
        grammar: Grammar { caveats: reasons.map(Caveat::Inexact).collect(), ..grammar },
        disagreements,
        unlearned: Vec::new(),
        stopped,
        notices: Vec::new(),
        queries: queries.count(),
        efforts: queries.efforts(),
        examples: examples.len(),
        predicted: examples.iter().filter(|it| parser.accepts(it)).count(),
    })
}

impl Repair<'_, '_, '_> {
    fn run(&mut self, leads: &[&str]) -> Asked {
        let queries = self.evidence.queries;
        let _charge = queries.charge(Purpose::Testing);
        self.evidence.test_all(&[self.examples, leads, &[""]].concat())?;
        for round in 0..ROUNDS {
            let (checked, edits) = (Rc::clone(&self.checked), self.edits);
            (self.failed, self.is_early) = (BTreeMap::new(), true);
            self.evidence.test_all(&tests(&checked, self.options.seed, round))?;
            // What is missing comes first: a misspelt keyword is replaced, and its rule stays.
            while self.mend_one(true)? {}
            loop {
                let _charge = queries.charge(Purpose::Probing);
                let checked = Rc::clone(&self.checked);
                let survey = Survey::new(&checked, self.evidence.with_verdict(true));
                let dictionary = &self.options.dictionary;
                let mut probes = self.prober.tests(&survey, dictionary);
                probes.extend(self.words.tests(&survey, queries, self.examples, dictionary)?);
                self.evidence.test_all(&Vec::from_iter(probes))?;
                if !self.mend_one(true)? {
                    break;
                }
                while self.mend_one(true)? {}
            }
            while self.mend_one(false)? {}
            self.is_early = false;
            self.failed.retain(|text, _| queries.known(text) == Some(false));
            while self.mend_one(true)? {}
            if self.edits == edits {
                break;
            }
        }
        Ok(())
    }

    /// Makes one edit for a text that the oracle accepts, or for one that it refuses.
    fn mend_one(&mut self, is_accepted: bool) -> Asked<bool> {
        let (checked, queries) = (Rc::clone(&self.checked), self.evidence.queries);
        let parser = Interpreter::new(&checked);
        let mut texts = self.evidence.against(&parser, is_accepted);
        texts.sort_by_key(|text| !self.examples.contains(&&**text));
        let mut survey = None;
        for text in texts {
            let example = self.examples.iter().copied().find(|it| **it == *text);
            if self.edits == EDITS
                || self.failed.contains_key(&text)
                || example.is_none() && self.is_given_up(&parser, &text, is_accepted)
            {
                continue;
            }
            let short = self.shrunk(&parser, &text)?;
            let purpose = if is_accepted { Purpose::Explaining } else { Purpose::Auditing };
            let _charge = queries.charge(purpose);
            self.evidence.test(&short)?;
            let is_tried =
                self.unmendable.contains(&short) || self.failed.values().any(|it| *it == short);
            let new = if is_tried && example.is_none() {
                None
            } else {
                let accepted = self.evidence.with_verdict(true);
                let survey = survey.get_or_insert_with(|| Survey::new(&checked, accepted));
                if is_accepted {
                    let missing = Missing::new(survey, queries, &short, None)?;
                    let widen = |it| widen::widen(&it, &self.evidence, example, self.is_early);
                    missing.map_or(Ok(None), widen)?
                } else {
                    match keywords::reserve(survey, &mut self.evidence, &short)? {
                        None => narrow::narrow(survey, &mut self.evidence, &short)?,
                        new => new,
                    }
                }
            };
            log::debug!(
                "{short:?} is {}mended, after {} queries",
                if new.is_some() { "" } else { "not " },
                queries.count()
            );
            if let Some(new) = new {
                queries.found(purpose);
                queries.set_size(new.grammar().tokens.len(), new.nodes().len());
                (self.checked, self.edits) = (Rc::new(new), self.edits + 1);
                return Ok(true);
            }
            self.unmendable.extend((!is_accepted).then(|| Rc::clone(&short)));
            self.failed.insert(text, short);
        }
        Ok(false)
    }

    /// Whether a difference probably has a cause that no edit mends: it has an `unchecked` rule, or
    /// all the kinds of token that one such has.
    fn is_given_up(&self, parser: &Interpreter, text: &str, is_accepted: bool) -> bool {
        let queries = self.evidence.queries;
        let failures = self.failed.values().filter(|it| queries.known(it) == Some(is_accepted));
        if is_accepted || failures.clone().count() >= FAILURES {
            return failures.count() >= FAILURES;
        }
        let kinds = |text: &str| {
            let tree = parser.parse(text).ok()?;
            Some(BTreeSet::from_iter(tree.root().descendants().map(|it| it.kind())))
        };
        let own = kinds(text).unwrap_or_default();
        let is_within =
            |other: BTreeSet<Kind>| other.iter().all(|it| it.rule().is_some() || own.contains(it));
        let alike = failures.filter(|it| kinds(it).is_some_and(is_within)).count();
        let mut unchecked = self.checked.grammar().unchecked.iter();
        unchecked.any(|&rule| own.contains(&rule.into()))
            || alike > 2 * usize::from(text.len() <= SHORT)
    }

    fn shrunk(&self, parser: &Interpreter, text: &str) -> Asked<Rc<str>> {
        let (queries, mut short) = (self.evidence.queries, text.to_owned());
        let _charge = queries.charge(Purpose::Shrinking);
        for _ in 0..SHRINKING_PASSES {
            let shorter = verify::shrink(&short, parser, &mut Remembering(queries))?;
            if std::mem::replace(&mut short, shorter).len() == short.len() {
                break;
            }
        }
        Ok(short.into())
    }

    /// The shortest texts on which a parser is known to be wrong.
    fn disagreements(&self, parser: &Interpreter, may_ask: bool) -> Vec<Disagreement> {
        let mut texts = [true, false].map(|it| self.evidence.against(parser, it)).concat();
        // An example is named elsewhere, and what has been shrunk says most.
        texts.retain(|text| !self.examples.contains(&&**text));
        if texts.iter().any(|text| self.failed.values().any(|it| it == text)) {
            texts.retain(|text| self.failed.values().any(|it| it == text));
        }
        texts.sort_by_key(|text| text.len());
        let shortest = texts.into_iter().take(tuning::DIFFERENCES_REPORTED);
        let short = |text: Rc<str>| {
            may_ask.then(|| self.shrunk(parser, &text).ok()).flatten().unwrap_or(text)
        };
        let distinct =
            BTreeSet::from_iter(shortest.map(short).map(|it| (it.len(), it.to_string())));
        let disagreement =
            |(_, text): (_, String)| Disagreement { oracle_accepts: !parser.accepts(&text), text };
        distinct.into_iter().map(disagreement).collect()
    }
}

/// Sentences that take every way of a grammar, random ones, and near misses of those.
fn tests(checked: &Checked, seed: u64, round: usize) -> Vec<String> {
    let mut sampler = Sampler::new(checked, seed.wrapping_add(round as u64));
    let mut texts = sampler.cover();
    for _ in 0..if round == 0 { 2 * SAMPLES } else { SAMPLES } {
        let Some(sample) = sampler.sample_lexemes() else { break };
        texts.extend([sampler.mutate(&sample), sampler.mutate(&sample), sample.text]);
    }
    texts
}
