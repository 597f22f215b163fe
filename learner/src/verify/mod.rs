//! Testing a grammar against an oracle.
//!
//! Samples of the grammar show where it is too wide. Near misses of those, and files that were
//! held back, show where it is too narrow.

mod deliberate;
mod shrink;

use std::collections::BTreeSet;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, RuleId, Sampler};

use self::deliberate::Deliberate;
pub use self::deliberate::rejects;
pub(crate) use self::shrink::shrink;
use crate::oracle::{Oracle, Stop, Supervisor, Unfit, Verdict};
use crate::{Disagreement, Example, coverage};

/// Differences are shrunk until this many distinct ones are known, or so many have been tried.
const MAX_DISTINCT: usize = 10;
const MAX_SHRUNK: usize = 30;
/// The oracle is asked again about this many of the shortest differences, in case it is flaky.
const MAX_CONFIRMED: usize = 100;

/// How hard to test.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How many samples to draw, and how many near misses to make of them.
    pub samples: usize,
    /// Seeds the sampler.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Options { samples: 1000, seed: 0 }
    }
}

/// On how many inputs the grammar and the oracle agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    /// The inputs with one verdict from both.
    pub agreed: usize,
    /// All inputs, less those with a deliberate difference or no answer.
    pub total: usize,
}

/// What testing found.
#[derive(Clone, Debug, Default)]
pub struct Verification {
    /// Of the grammar's samples, those that the oracle accepts.
    pub precision: Share,
    /// Of the files that the oracle accepts, those that the grammar does.
    pub recall: Share,
    /// Of the near misses, those on which both agree.
    pub near_misses: Share,
    /// The shortest differences that the grammar does not record as deliberate, shrunk.
    pub disagreements: Vec<Disagreement>,
    /// The names of the files that differ so.
    pub differing_files: Vec<String>,
    /// Inputs that the grammar says it rejects, but accepts.
    pub broken_promises: Vec<String>,
    /// How many inputs only the oracle accepts because the grammar means it so.
    pub deliberate: usize,
    /// The rules that no file uses, if there were files.
    pub uncovered: Vec<RuleId>,
    /// Why the test shows nothing, if that is so.
    pub untested: Option<Untested>,
    /// What was noticed of the oracle.
    pub notice: Option<String>,
}

/// What a test lacked. The likely cause is a wrong oracle, or the wrong files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Untested {
    /// Files were given, so they were meant to be valid.
    #[error("the oracle accepts none of the files")]
    Files,
    /// It crashed or hung on each, or there were none.
    #[error("the oracle has answered on no sample of the grammar")]
    Samples,
}

impl Verification {
    /// Whether there was something to test, and every difference that was found is deliberate.
    pub fn passed(&self) -> bool {
        self.disagreements.is_empty() && self.broken_promises.is_empty() && self.untested.is_none()
    }
}

/// Where an input comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Sample,
    NearMiss,
    File,
}

/// Compares `grammar` with `oracle` on its samples, on near misses, and on `files`.
pub fn verify(
    grammar: &Checked,
    files: &[Example],
    oracle: &mut dyn Oracle,
    options: Options,
) -> Result<Verification, Unfit> {
    let [samples, near_misses] = draw(grammar, options);
    let mut oracle = Supervisor::new(oracle);
    oracle.check(if files.is_empty() { &samples } else { files })?;
    let sources =
        [(Source::Sample, &samples[..]), (Source::NearMiss, &near_misses), (Source::File, files)];
    let inputs: Vec<(Source, &Example)> = (sources.into_iter())
        .flat_map(|(source, inputs)| inputs.iter().map(move |input| (source, input)))
        .collect();
    let parser = Interpreter::new(grammar);
    let mut found = oracle.until_sound(|oracle| compare(grammar, &parser, &inputs, oracle))?;
    let broken = rejects(grammar.grammar()).filter(|input| parser.accepts(input));
    found.broken_promises = broken.map(str::to_owned).collect();
    if !files.is_empty() {
        found.uncovered = coverage::unused_rules(grammar, files);
    }
    found.notice = oracle.notice();
    Ok(found)
}

/// Distinct samples, and distinct near misses of them.
fn draw(grammar: &Checked, options: Options) -> [Vec<Example>; 2] {
    let mut sampler = Sampler::new(grammar, options.seed);
    let mut samples: BTreeSet<String> = sampler.cover().into_iter().collect();
    let mut near_misses = BTreeSet::new();
    for _ in 0..options.samples {
        let Some(sample) = sampler.sample_lexemes() else { break };
        near_misses.insert(sampler.mutate(&sample));
        samples.insert(sample.text);
    }
    near_misses.insert(String::new());
    near_misses.retain(|text| !samples.contains(text));
    let example = |text| Example { name: format!("the sample {text:?}"), text };
    [samples, near_misses].map(|texts| texts.into_iter().map(example).collect())
}

fn compare(
    grammar: &Checked,
    parser: &Interpreter<'_>,
    inputs: &[(Source, &Example)],
    oracle: &mut Supervisor<'_>,
) -> Result<Verification, Stop> {
    let texts: Vec<&str> = inputs.iter().map(|(_, input)| input.text.as_str()).collect();
    let mut found = Verification::default();
    let mut differing = Vec::new();
    let verdicts = oracle.ask(&texts)?;
    let of =
        |wanted| inputs.iter().zip(&verdicts).filter(move |(it, _)| it.0 == wanted).map(|it| *it.1);
    if of(Source::File).next().is_some() && of(Source::File).all(|it| it != Verdict::Accept) {
        found.untested = Some(Untested::Files);
    } else if of(Source::Sample).all(|verdict| verdict == Verdict::NoAnswer) {
        found.untested = Some(Untested::Samples);
    }
    for (&(source, input), &verdict) in inputs.iter().zip(&verdicts) {
        let oracle_accepts = verdict == Verdict::Accept;
        if verdict == Verdict::NoAnswer {
            continue;
        }
        if oracle_accepts == parser.accepts(&input.text) {
            found.count(source, oracle_accepts, true);
        } else {
            differing.push((source, input, oracle_accepts));
        }
    }
    differing.sort_by_key(|(_, input, _)| input.text.len());
    oracle.confirm(
        &differing.iter().map(|it| it.1.text.as_str()).take(MAX_CONFIRMED).collect::<Vec<_>>(),
    )?;

    let deliberate = Deliberate::new(grammar.grammar(), parser, oracle)?;
    let mut tried = 0;
    for (source, input, oracle_accepts) in differing {
        let mut is_meant = oracle_accepts && deliberate.excuses(&input.text, oracle)?;
        if !is_meant && tried < MAX_SHRUNK && found.disagreements.len() < MAX_DISTINCT {
            let mut text = shrink(&input.text, parser, oracle)?;
            is_meant = oracle_accepts && deliberate.excuses_spelling(&input.text, &text);
            if oracle_accepts && !is_meant && deliberate.excuses(&text, oracle)? {
                // `[1` may shrink to the empty input, whose rejection is meant.
                text.clone_from(&input.text);
            }
            tried += usize::from(!is_meant);
            let disagreement = Disagreement { text, oracle_accepts };
            if !is_meant && !found.disagreements.contains(&disagreement) {
                found.disagreements.push(disagreement);
            }
        }
        if is_meant {
            found.deliberate += 1;
        } else {
            found.count(source, oracle_accepts, false);
            found.differing_files.extend((source == Source::File).then(|| input.name.clone()));
        }
    }
    found.disagreements.sort_by_key(|it| it.text.len());
    Ok(found)
}

impl Verification {
    fn count(&mut self, source: Source, oracle_accepts: bool, agreed: bool) {
        let share = match source {
            Source::Sample => &mut self.precision,
            Source::NearMiss => &mut self.near_misses,
            Source::File if oracle_accepts => &mut self.recall,
            Source::File => return,
        };
        share.agreed += usize::from(agreed);
        share.total += 1;
    }
}
