//! `ostend parse`.

use crate::outcome::{Error, Outcome};

/// Print the syntax tree of a file
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Outcome {
    Err(Error::message("`parse` is not built yet"))
}
