//! `ostend diagram`.

use crate::outcome::{Error, Outcome};

/// Draw a grammar as railroad diagrams
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Outcome {
    Err(Error::message("`diagram` is not built yet"))
}
