//! From how a program ended to a verdict.

use std::process::ExitStatus;
use std::str::FromStr;

use super::pipe::Output;
use crate::oracle::Verdict;

/// A regular expression to look for in a program's output. `^` and `$` match at each line.
#[derive(Clone, Debug)]
pub struct Pattern(regex_lite::Regex);

impl FromStr for Pattern {
    type Err = regex_lite::Error;

    fn from_str(pattern: &str) -> Result<Self, Self::Err> {
        regex_lite::RegexBuilder::new(pattern).multi_line(true).crlf(true).build().map(Pattern)
    }
}

impl Pattern {
    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

/// What counts as a yes: all that is set here must hold. If nothing is, exit status 0 alone.
///
/// A crash is no answer. That includes the statuses by which a shell reports one, 126, 127 and 128
/// plus a signal, unless they are listed here.
#[derive(Clone, Debug, Default)]
pub struct Judge {
    /// The exit status is one of these.
    pub accept_exits: Vec<i32>,
    /// The exit status is none of these. Any status that then means neither yes nor no is a crash.
    pub reject_exits: Vec<i32>,
    /// The output matches this.
    pub accept_output: Option<Pattern>,
    /// The output does not match this.
    pub reject_output: Option<Pattern>,
}

impl Judge {
    /// Whether nothing is set.
    pub fn is_default(&self) -> bool {
        self.accept_exits.is_empty() && self.reject_exits.is_empty() && !self.reads_output()
    }

    /// Whether the output has a say.
    pub(super) fn reads_output(&self) -> bool {
        self.accept_output.is_some() || self.reject_output.is_some()
    }

    pub(super) fn verdict(&self, status: ExitStatus, output: &Output) -> Verdict {
        let Some(code) = status.code() else { return Verdict::NoAnswer };
        if self.reject_exits.contains(&code) {
            return Verdict::Reject;
        }
        if !self.accept_exits.contains(&code) && shell_failure(code).is_some() {
            return Verdict::NoAnswer;
        }
        let good_exit = match self.accept_exits.as_slice() {
            [] => code == 0 || self.reads_output(),
            codes => codes.contains(&code),
        };
        if !good_exit {
            return if self.reject_exits.is_empty() { Verdict::Reject } else { Verdict::NoAnswer };
        }
        let found = |pattern: &Option<Pattern>| Some(pattern.as_ref()?.0.is_match(&output.text));
        match (found(&self.accept_output), found(&self.reject_output)) {
            (_, Some(true)) => Verdict::Reject,
            // What was not found may have been in the part that was dropped.
            (Some(false), _) | (_, Some(false)) if output.truncated => Verdict::NoAnswer,
            (Some(false), _) => Verdict::Reject,
            // A parser that is cut short prints no complaint either.
            _ if self.accept_exits.is_empty() && may_be_crash(code) => Verdict::NoAnswer,
            _ => Verdict::Accept,
        }
    }

    /// A text that differs between judges that differ.
    pub(super) fn describe(&self) -> String {
        let patterns = [&self.accept_output, &self.reject_output]
            .map(|pattern| pattern.as_ref().map(|pattern| pattern.0.as_str()));
        format!("{:?} {:?} {patterns:?}", self.accept_exits, self.reject_exits)
    }
}

/// How a program ended, in words.
pub(super) fn ending(status: ExitStatus) -> String {
    match status.code().and_then(shell_failure) {
        Some(failure) => format!("{status}, by which a shell reports {failure}"),
        None => status.to_string(),
    }
}

/// What a shell means by an exit status, if it is not one that a command chose.
fn shell_failure(code: i32) -> Option<String> {
    match code {
        126 => Some("a command that cannot be run".to_owned()),
        127 => Some("a command that is not found".to_owned()),
        129..=192 => Some(format!("a crash on signal {}", code - 128)),
        _ => None,
    }
}

/// Whether a wrapper may mean a crash by a status that a parser could choose too: the 124 and 125
/// of `timeout`, and the negated signal of Python's `sys.exit(subprocess.call(...))`.
fn may_be_crash(code: i32) -> bool {
    const FATAL_SIGNALS: [i32; 8] = [4, 5, 6, 7, 8, 9, 11, 15];
    matches!(code, 124 | 125) || FATAL_SIGNALS.iter().any(|signal| code == 256 - signal)
}
