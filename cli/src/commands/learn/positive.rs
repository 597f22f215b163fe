//! `ostend learn --no-oracle`.

use ostend_learner::Example;

use super::Learning;
use crate::outcome::Error;

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Learning from examples alone")]
pub struct Args {
    /// Learn from the examples alone
    #[arg(long, group = "learner")]
    pub no_oracle: bool,
}

pub fn run(_args: &Args, _examples: &[Example], _quiet: bool) -> Learning {
    Err(Error::message("`learn --no-oracle` is not built yet"))
}
