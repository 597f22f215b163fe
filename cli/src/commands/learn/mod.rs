//! `ostend learn`: picks one of the three learners.

mod positive;
mod teacher;

use std::path::PathBuf;

use ostend_grammar::Grammar;

use crate::outcome::{Error, Outcome, Status};

/// Learn a grammar from examples
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to write the grammar [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    positive: positive::Args,
    #[command(flatten)]
    teacher: teacher::Args,
}

/// What a learner hands back to be written.
type Learning = Result<(Grammar, Status), Error>;

pub fn run(args: &Args) -> Outcome {
    let (_grammar, status) = if args.teacher.is_chosen() {
        teacher::run(&args.teacher, args.quiet)?
    } else if args.positive.no_oracle {
        positive::run(&args.positive, &[], args.quiet)?
    } else {
        return Err(Error::message("`learn --oracle` is not built yet"));
    };
    Ok(status)
}
