//! What to tell a user about an oracle that misbehaves.

use std::fmt::Write;

use ostend_learner::oracle::{CommandOracle, Log, Mode, Stop, Unfit};

use crate::outcome::Error;
use crate::terminal::{self, quoted};

/// What a user can do about an oracle that checks more than syntax.
pub const CHECKS_HINT: &str =
    "--syntax-only says that syntax is all you want; --all-checks takes every refusal as it is";

/// The error for an unfit oracle: what is wrong, what it printed, and what to try.
pub fn explain(unfit: &Unfit, oracle: &mut CommandOracle) -> Error {
    let persistent = oracle.command().mode() == Mode::Persistent;
    let (input, hint) = match unfit {
        Unfit::Silent(example) if persistent => (
            Some(&example.text),
            "a persistent oracle reads a line with a length, then that many bytes, and must print \
             and flush a line `1` or `0`; --timeout gives it longer",
        ),
        Unfit::Silent(example) => (
            Some(&example.text),
            "run it on that file by hand; --timeout gives it longer, and --oracle-mode says how it \
             takes its input",
        ),
        Unfit::AcceptsEverything(input) if persistent => {
            (Some(input), "it must answer `0` to input that is invalid")
        }
        Unfit::AcceptsEverything(input) => (
            Some(input),
            "it must exit with a status other than 0 on invalid input; if it only prints a message, \
             match that with --reject-output, and if it reads standard input, use --oracle-mode stdin",
        ),
        Unfit::NeverRefuses(input) => {
            (Some(input), "wrap it in a script that turns its failure into a plain refusal")
        }
        Unfit::Erratic(input) => (
            Some(input),
            "its verdict must depend on the input alone; if its runs share a file, try --jobs 1",
        ),
        Unfit::Stopped(Stop::Failed(_)) => {
            (None, "run the command by hand; a script needs a first line such as `#!/bin/sh`")
        }
        Unfit::Stopped(stop) => return Error::message(stop),
    };
    let seen = input.map(|input| describe(input, oracle)).unwrap_or_default();
    Error::message(format!("{unfit}{seen}\n{}hint: {hint}", command_hints(oracle)))
}

/// Indented lines, each after a newline, on how the oracle ends on `input` and what it prints.
pub fn describe(input: &str, oracle: &mut CommandOracle) -> String {
    const MAX_LINES: usize = 8;
    const MAX_COLUMNS: usize = 200;
    let Ok(seen) = oracle.explain(input) else { return String::new() };
    let mut text = String::new();
    if !seen.ending.is_empty() {
        let _ = write!(text, "\n    `{}`: {}", oracle.command().name(), seen.ending);
    }
    let lines: Vec<&str> = seen.output.trim_end().lines().collect();
    for line in &lines[lines.len().saturating_sub(MAX_LINES)..] {
        let _ = write!(text, "\n    | {}", &line[..line.floor_char_boundary(MAX_COLUMNS)]);
    }
    text
}

/// Lines of advice, if the command may not have been run as it was meant.
pub fn command_hints(oracle: &CommandOracle) -> String {
    let for_shell =
        |word: &String| word.trim_start_matches(['1', '2']).starts_with(['|', '&', '<', '>', ';']);
    let shell = oracle.command().arguments().iter().any(for_shell).then(|| {
        "the command is run without a shell; for pipes and redirections use sh -c '...'".to_owned()
    });
    let hints = shell.into_iter().chain(oracle.command().placeholder_hint());
    hints.map(|hint| format!("hint: {hint}\n")).collect()
}

/// Warns of the inputs on which the oracle crashed or hung, and of those that it was never shown.
pub fn report_trouble(log: &Log) {
    const MAX_SHOWN: usize = 3;
    if log.unanswered > 0 {
        let mut text = format!(
            "the oracle crashed or hung on {} of the queries, which may be a bug in it",
            log.unanswered
        );
        for ((_, input), seen) in log.incidents.iter().take(MAX_SHOWN) {
            let _ = write!(text, "\n    {}: {}", quoted(input), seen.ending);
        }
        terminal::warn(text);
    }
    for (reason, count) in &log.withheld {
        terminal::warn(format!("{count} of the queries never reached the oracle, as {reason}"));
    }
}
