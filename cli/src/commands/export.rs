//! `ostend export`.

use crate::outcome::{Error, Outcome};

/// Write a grammar in another tool's notation
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Outcome {
    Err(Error::message("`export` is not built yet"))
}
