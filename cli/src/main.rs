//! The `ostend` command: arguments, progress and messages. The algorithms are in the libraries.

mod commands;
mod files;
mod grammar_file;
mod in_order;
mod oracle;
mod outcome;
mod output;
mod parser_options;
mod signals;
mod snippet;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Cli;
use crate::outcome::Error;

/// What a shell reports for a process that a closed pipe ended.
const CUT_SHORT: u8 = 141;

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let gives_verdict = command.gives_verdict();
    match command.run() {
        Ok(status) => ExitCode::from(status as u8),
        // A verdict that was never reached must not read as a yes.
        Err(Error::ClosedPipe) if gives_verdict => ExitCode::from(CUT_SHORT),
        Err(Error::ClosedPipe) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(&error);
            ExitCode::from(2)
        }
    }
}
