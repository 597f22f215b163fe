//! `ostend compare`.

use crate::outcome::{Error, Outcome};

/// Say how the languages of two grammars relate
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Outcome {
    Err(Error::message("`compare` is not built yet"))
}
