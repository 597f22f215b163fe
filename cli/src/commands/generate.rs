//! `ostend generate`.

use crate::outcome::{Error, Outcome};

/// Write a Rust parser
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Outcome {
    Err(Error::message("`generate` is not built yet"))
}
