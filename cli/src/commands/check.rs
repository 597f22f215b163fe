//! `ostend check`.

use crate::outcome::{Error, Outcome};

/// Say whether a grammar accepts files
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Outcome {
    Err(Error::message("`check` is not built yet"))
}
