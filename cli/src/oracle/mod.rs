//! The options that name an oracle, which `learn` and `verify` share.

mod advice;

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ostend_learner::Disagreement;
use ostend_learner::oracle::{Checks, Command, CommandOracle, Judge, Limits, Mode, Pattern};
use serde_json::{Value, json};

pub use self::advice::{CHECKS_HINT, command_hints, describe, explain, report_trouble};
use crate::outcome::Error;
use crate::signals::interrupt_on_signal;

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "The oracle")]
pub struct Args {
    /// A program that exits with 0 if its input is valid
    ///
    /// The command is split into words and run without a shell. `{}` stands for the input's file,
    /// which otherwise goes last. Within a script, `{}` is left as it is if another `{}` is an
    /// argument of its own. The program gets arbitrary input, so it must only parse it, never
    /// run it.
    #[arg(long, value_name = "CMD")]
    oracle: Option<String>,
    /// How the oracle gets its input
    ///
    /// A persistent oracle is much the fastest. For each query it reads a line with a length and
    /// then that many bytes, and prints and flushes a line `1` (valid) or `0`.
    #[arg(long, value_name = "MODE", default_value_t)]
    #[arg(value_parser = PossibleValuesParser::new(Mode::ALL.map(Mode::name)).try_map(|name| name.parse::<Mode>()))]
    oracle_mode: Mode,
    /// Exit statuses that mean valid [default: 0]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    accept_exit: Vec<i32>,
    /// Exit statuses that mean invalid; any other failure is then a crash
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    reject_exit: Vec<i32>,
    /// Valid means that the output matches this, whatever the exit status, short of a crash
    #[arg(long, value_name = "REGEX")]
    accept_output: Option<Pattern>,
    /// Invalid means that the output matches this, whatever the exit status, short of a crash
    #[arg(long, value_name = "REGEX")]
    reject_output: Option<Pattern>,
    /// Only syntax is wanted, so the oracle's other checks are no difference from it
    ///
    /// A compiler also refuses undeclared names and duplicates. Such checks are told by their
    /// messages and left out, which without this option makes the grammar inexact. Lines of output
    /// that match REGEX are taken for such messages too.
    #[arg(long, value_name = "REGEX", num_args = 0..=1, require_equals = true)]
    syntax_only: Option<Option<Pattern>>,
    /// Take every refusal as it is, even if its messages are not about syntax
    #[arg(long, conflicts_with = "syntax_only")]
    all_checks: bool,
    /// Inputs that mean the same get the same output, and others do not
    ///
    /// The output may be a value, a tree or compiled code. `learn` then finds out whether `a+b*c` is
    /// `a+(b*c)`, and does not assume it. A persistent oracle answers `1`, a space and its output.
    #[arg(long)]
    output_is_meaning: bool,
    /// How long one answer may take, as in 500ms or 30s [default: 10s, and less after a hang]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// The extension of the input's file [default: the examples']
    #[arg(long, value_name = "EXT")]
    extension: Option<String>,
    /// How many queries to put at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Args {
    /// The oracle's command, if one is given.
    pub fn command(&self) -> Result<Option<Command>, Error> {
        let Some(line) = &self.oracle else { return Ok(None) };
        let mut command = Command::parse(line, self.oracle_mode)
            .map_err(|error| Error::message(format!("the oracle: {error}")))?;
        command.judge = self.judge()?;
        command.timeout = self.timeout;
        command.output_is_meaning = self.output_is_meaning;
        Ok(Some(command))
    }

    /// The oracle, which Ctrl-C interrupts. `extension` is that of the examples.
    pub fn start(&self, extension: Option<&str>, limits: &Limits) -> Result<CommandOracle, Error> {
        let mut command = self.command()?.ok_or_else(|| Error::message("there is no --oracle"))?;
        let chosen = self.extension.as_deref().map(|chosen| chosen.trim_start_matches('.'));
        command.extension = chosen.or(extension).map(str::to_owned);
        let oracle = CommandOracle::new(command, limits.clone()).map_err(Error::message)?;
        interrupt_on_signal(limits.clone(), oracle.folder())?;
        Ok(oracle)
    }

    /// What to do about checks beyond syntax. Whoever gives a pattern has said what a refusal is.
    pub fn checks(&self) -> Checks {
        let has_pattern = self.accept_output.is_some() || self.reject_output.is_some();
        match &self.syntax_only {
            Some(pattern) => Checks::Ignore(pattern.clone()),
            None if self.all_checks || has_pattern || self.oracle_mode == Mode::Persistent => {
                Checks::Follow
            }
            None => Checks::Report,
        }
    }

    pub fn jobs(&self) -> NonZeroUsize {
        crate::in_order::jobs_or_cores(self.jobs)
    }

    fn judge(&self) -> Result<Judge, Error> {
        let judge = Judge {
            accept_exits: self.accept_exit.clone(),
            reject_exits: self.reject_exit.clone(),
            accept_output: self.accept_output.clone(),
            reject_output: self.reject_output.clone(),
        };
        if self.oracle_mode == Mode::Persistent
            && (!judge.is_default() || matches!(self.syntax_only, Some(Some(_))))
        {
            return Err(Error::message(
                "a persistent oracle answers `1` or `0`, so exit statuses and patterns do not apply",
            ));
        }
        match self.accept_exit.iter().find(|code| self.reject_exit.contains(code)) {
            Some(code) => Err(Error::message(format!("exit status {code} is given both meanings"))),
            None => Ok(judge),
        }
    }
}

/// Differences from the oracle, as reports list them.
pub fn disagreements_as_json(disagreements: &[Disagreement]) -> Value {
    let as_json =
        |it: &Disagreement| json!({ "input": it.text, "oracle_accepts": it.oracle_accepts });
    disagreements.iter().map(as_json).collect()
}

/// Reads a length of time: seconds, or a number with a unit.
pub fn duration(text: &str) -> Result<Duration, String> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string()),
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string()),
    }?;
    if duration.is_zero() { Err("it must be more than zero".to_owned()) } else { Ok(duration) }
}
