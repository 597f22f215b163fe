//! Learns a grammar from `samples/` and an oracle, and generates its parser.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use ostend_codegen::Checked;
use ostend_learner::Options;
use ostend_learner::examples::Reader;
use ostend_learner::oracle::learn_checked;
use serde::de::IgnoredAny;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=samples");
    let samples = Reader::default().read(&["samples"])?;
    if let Some(unusable) = samples.unusable.first() {
        return Err(unusable.to_string().into());
    }
    // All that the learner gets from serde_json is this yes or no.
    let mut oracle = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_ok();
    let learned = learn_checked(&samples.examples, &mut oracle, &Options::default(), &mut |_| {})?;
    if !learned.is_exact() {
        return Err(format!("the grammar is inexact: {:?}", learned.grammar.caveats).into());
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("json.ostend"), learned.grammar.to_string())?;
    fs::write(out.join("json.rs"), ostend_codegen::source(&Checked::new(learned.grammar)?))?;
    Ok(())
}
