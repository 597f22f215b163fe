//! Learns the grammars that are measured.

use std::error::Error;
use std::fs;

use ostend_learner::examples::Reader;
use ostend_learner::oracle::{Oracle, learn_checked};
use ostend_learner::{Example, Options};

use crate::{documents, entrants};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn both() -> Result<(), Box<dyn Error>> {
    let samples = Reader::default().read(&[format!("{ROOT}/../examples/learn-json/samples")])?;
    let mut is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    learn("json", &samples.examples, &mut is_json)?;
    let example = |seed| Example { name: format!("seed {seed}"), text: documents::script(1, seed) };
    learn(
        "script",
        &(100..140).map(example).collect::<Vec<_>>(),
        &mut entrants::pest_accepts_script,
    )
}

fn learn(name: &str, examples: &[Example], oracle: &mut dyn Oracle) -> Result<(), Box<dyn Error>> {
    let learned = learn_checked(examples, oracle, &Options::default(), &mut |_| {})?;
    println!("{name}: {} queries, exact: {}", learned.queries, learned.is_exact());
    Ok(fs::write(format!("{ROOT}/grammars/{name}.ostend"), learned.grammar.to_string())?)
}
