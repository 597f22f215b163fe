//! `ostend learn --teacher`.

use std::path::PathBuf;

use super::Learning;
use crate::outcome::Error;

/// An option that picks a teacher is in the group `learner`, of which exactly one is given.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Learning from a teacher")]
pub struct Args {
    /// Let this grammar answer the learner's questions
    #[arg(long, value_name = "GRAMMAR", group = "learner")]
    teacher: Option<PathBuf>,
}

impl Args {
    /// Whether the user named a teacher.
    pub fn is_chosen(&self) -> bool {
        self.teacher.is_some()
    }
}

pub fn run(_args: &Args, _quiet: bool) -> Learning {
    Err(Error::message("`learn --teacher` is not built yet"))
}
