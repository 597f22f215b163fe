//! `ostend learn`: picks one of the three learners, and writes what it gives.

mod changes;
mod coverage;
mod destination;
mod membership;
mod meter;
mod positive;
mod report;
mod teacher;

use std::fmt::Write;
use std::path::PathBuf;

use ostend_grammar::Grammar;
use ostend_learner::examples::{Collection, Reader, Unusable};

use self::destination::Destination;
use crate::outcome::{Error, Outcome, Status};
use crate::output::Force;
use crate::terminal;

/// Learn a grammar from examples
#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("learner").arg("oracle").required(true),
    mut_args(tie_to_oracle),
    override_usage = "ostend learn [OPTIONS] <PATH>... --oracle <CMD>
       ostend learn [OPTIONS] <PATH>... --no-oracle
       ostend learn [OPTIONS] --teacher <GRAMMAR>",
    after_help = "\
Examples:
  ostend learn samples --oracle 'jq empty {}' -o json.ostend
  ostend learn --lines urls.txt --oracle 'python3 serve.py' --oracle-mode persistent -o url.ostend
  ostend learn samples more --oracle 'jq empty {}' --refine json.ostend

The exit status is 3 if the grammar that was written is known to be inexact or unfinished. A run
that is stopped writes OUTPUT.partial rather than replace a finished grammar."
)]
pub struct Args {
    /// Example files, folders of them, or - for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to write the grammar [default: the one to refine, or standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Take each line of the files as an example
    #[arg(long)]
    lines: bool,
    /// Go on without the examples that are unreadable, or that the oracle rejects
    #[arg(long)]
    skip_invalid: bool,
    /// Mend this grammar where it differs from the oracle, and leave the rest of it as it is
    #[arg(long, visible_alias = "from", value_name = "GRAMMAR", conflicts_with_all = OTHER_LEARNERS)]
    refine: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    oracle: crate::oracle::Args,
    #[command(flatten)]
    membership: membership::Args,
    #[command(flatten)]
    positive: positive::Args,
    #[command(flatten)]
    teacher: teacher::Args,
}

/// The options that pick a learner without an oracle.
const OTHER_LEARNERS: [&str; 4] = ["no_oracle", "teacher", "teacher_command", "ask"];

/// Makes an error of an option that another learner would ignore.
fn tie_to_oracle(option: clap::Arg) -> clap::Arg {
    let is_oracles =
        matches!(option.get_help_heading(), Some("The oracle" | "Learning from an oracle"));
    let is_shared =
        ["oracle", "timeout", "max_queries", "seed"].contains(&option.get_id().as_str());
    if is_oracles && !is_shared { option.conflicts_with_all(OTHER_LEARNERS) } else { option }
}

/// What a learner hands back to be written.
type Learning = Result<(Grammar, Status), Error>;

pub fn run(args: &Args) -> Outcome {
    let destination = Destination::new(args)?;
    let (grammar, status) = if args.teacher.is_chosen() {
        if let Some(path) = args.paths.first() {
            return Err(Error::file(path, "a teacher needs no examples"));
        }
        teacher::run(args, &destination)?
    } else if args.positive.no_oracle {
        let found = args.read_examples(&destination)?;
        args.set_aside(&found.unusable, found.examples.len())?;
        positive::run(args, &found.examples)?
    } else {
        return membership::run(args, &destination);
    };
    destination.write(grammar, None)?;
    Ok(status)
}

impl Args {
    fn read_examples(&self, destination: &Destination<'_>) -> Result<Collection, Error> {
        if self.paths.is_empty() && self.refine.is_none() {
            return Err(Error::message(
                "no examples: name files, folders, or - for standard input",
            ));
        }
        let ignored = destination.files().into_iter().chain(self.membership.files()).collect();
        Reader { lines: self.lines, ignored }.read(&self.paths).map_err(Error::message)
    }

    /// Fails with a list of the `unusable` examples, unless the user would go on with the rest.
    fn set_aside(&self, unusable: &[Unusable], usable: usize) -> Result<(), Error> {
        const MAX_LISTED: usize = 1000;
        if unusable.is_empty() {
            return Ok(());
        }
        let mut list = format!("{} of {} examples:", unusable.len(), unusable.len() + usable);
        for example in unusable.iter().take(MAX_LISTED) {
            let _ = write!(list, "\n  {example}");
        }
        if unusable.len() > MAX_LISTED {
            let _ = write!(list, "\n  and {} more", unusable.len() - MAX_LISTED);
        }
        match (usable, self.skip_invalid) {
            (0, _) => Err(Error::message(format!("cannot use {list}"))),
            (_, false) => Err(Error::message(format!(
                "cannot use {list}\nhint: --skip-invalid goes on without them"
            ))),
            (_, true) => {
                terminal::warn(format!("skipping {list}"));
                Ok(())
            }
        }
    }

    /// Shows a message, unless the user asked for quiet.
    fn say(&self, message: impl std::fmt::Display) {
        if !self.quiet {
            terminal::note(message);
        }
    }
}
