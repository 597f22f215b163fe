//! The subcommands. Each module has its `Args`, whose doc comment is its help, and `run`.

mod check;
mod compare;
mod completions;
mod diagram;
mod export;
mod generate;
mod learn;
mod man;
mod parse;
mod sample;
mod verify;

use crate::outcome::Outcome;

/// A parser generator that learns its grammar from example files and an oracle
#[derive(Debug, clap::Parser)]
#[command(name = "ostend", version, max_term_width = 100)]
#[command(after_help = "\
Examples:
  ostend learn samples --oracle 'jq empty {}' -o json.ostend
  ostend parse json.ostend package.json
  ostend generate json.ostend -o src/parser.rs

Exit status:
  0  done, accepted or equal
  1  rejected or different
  2  an error
  3  `learn` wrote a grammar that it knows to be inexact or unfinished")]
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
    Verify(Box<verify::Args>),
    Compare(compare::Args),
    Export(export::Args),
    Diagram(diagram::Args),
    Completions(completions::Args),
    Man(man::Args),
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
            Command::Completions(args) => completions::run(&args),
            Command::Man(args) => man::run(&args),
        }
    }

    /// Whether exit status 0 says more than that the command ran.
    pub fn gives_verdict(&self) -> bool {
        match self {
            Self::Parse(args) => args.prints_before_verdict(),
            _ => {
                matches!(self, Self::Learn(_) | Self::Check(_) | Self::Verify(_) | Self::Compare(_))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::Cli;

    #[test]
    fn every_help_has_examples_and_they_are_valid() {
        let root = Cli::command();
        for command in root.get_subcommands().chain([&root]) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = help.lines().filter(|it| it.starts_with("  ostend ")).collect();
            assert!(!examples.is_empty(), "`{command}` has no examples");
            for example in examples {
                let words = shlex::split(example).unwrap().into_iter();
                let own = words.take_while(|word| !["|", ">", "<"].contains(&word.as_str()));
                Cli::try_parse_from(own).unwrap_or_else(|error| panic!("{example}\n{error}"));
            }
        }
    }
}
