//! `ostend man`.

use std::io::Write;
use std::path::PathBuf;

use clap::CommandFactory;
use clap_mangen::Man;

use super::Cli;
use crate::outcome::{Error, Outcome, Status};
use crate::terminal;

/// Print the manual page, or write one for each command
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ostend man | man -l -
  ostend man -o ~/.local/share/man/man1")]
pub struct Args {
    /// Write ostend.1, ostend-learn.1 and the rest into this folder
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let command = Cli::command().disable_help_subcommand(true);
    if let Some(folder) = &args.output {
        let written = std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(command, folder));
        written.map_err(|error| Error::file(folder, error))?;
    } else {
        let mut out = terminal::stdout();
        Man::new(command).render(&mut out)?;
        out.flush()?;
    }
    Ok(Status::Yes)
}
