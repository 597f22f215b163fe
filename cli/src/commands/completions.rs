//! `ostend completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::files;
use crate::outcome::{Outcome, Status};

/// Print a script that completes ostend's commands in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ostend completions bash > ~/.local/share/bash-completion/completions/ostend
  ostend completions fish > ~/.config/fish/completions/ostend.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: &Args) -> Outcome {
    // The generator panics if a write fails, so it does not get to see standard output.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "ostend", &mut script);
    files::write_output(None, &String::from_utf8_lossy(&script))?;
    Ok(Status::Yes)
}
