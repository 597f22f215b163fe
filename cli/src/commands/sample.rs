//! `ostend sample`.

use crate::outcome::{Error, Outcome};

/// Print random sentences of a grammar
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Outcome {
    Err(Error::message("`sample` is not built yet"))
}
