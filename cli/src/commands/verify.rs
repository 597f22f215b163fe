//! `ostend verify`.

use crate::outcome::{Error, Outcome};

/// Test a grammar against its oracle and held-back files
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Outcome {
    Err(Error::message("`verify` is not built yet"))
}
