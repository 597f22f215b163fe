//! The subcommands. Each module has its `Args`, whose doc comment is its help, and `run`.

mod check;
mod compare;
mod diagram;
mod export;
mod generate;
mod learn;
mod parse;
mod sample;
mod verify;

use crate::outcome::Outcome;

/// A parser generator that learns its grammar from example files and an oracle
#[derive(Debug, clap::Parser)]
#[command(name = "ostend", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Learn(Box<learn::Args>),
    Check(check::Args),
    Parse(parse::Args),
    Generate(generate::Args),
    Sample(sample::Args),
    Verify(verify::Args),
    Compare(compare::Args),
    Export(export::Args),
    Diagram(diagram::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Command::Learn(args) => learn::run(&args),
            Command::Check(args) => check::run(&args),
            Command::Parse(args) => parse::run(&args),
            Command::Generate(args) => generate::run(&args),
            Command::Sample(args) => sample::run(&args),
            Command::Verify(args) => verify::run(&args),
            Command::Compare(args) => compare::run(&args),
            Command::Export(args) => export::run(&args),
            Command::Diagram(args) => diagram::run(&args),
        }
    }

    /// Whether exit status 0 says more than that the command ran.
    pub fn gives_verdict(&self) -> bool {
        matches!(self, Self::Learn(_) | Self::Check(_) | Self::Verify(_) | Self::Compare(_))
    }
}
