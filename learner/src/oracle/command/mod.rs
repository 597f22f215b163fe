//! A program as an oracle.

mod folder;
mod identity;
mod judge;
mod persistent;
mod pipe;
mod placeholder;
pub(crate) mod process;
#[cfg(target_os = "linux")]
mod reads;
#[cfg(not(target_os = "linux"))]
mod reads {
    pub fn during<T>(
        _: &super::Command,
        work: impl FnOnce() -> T,
    ) -> (T, std::collections::BTreeSet<std::path::PathBuf>) {
        (work(), Default::default())
    }
}
mod runner;
mod trace;
mod warden;
mod words;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;
use std::{env, fmt, io};

pub use identity::Identity;
pub use judge::{Judge, Pattern};
pub use runner::{CommandOracle, Log, Observation};
pub use trace::Trace;

use self::placeholder::PLACEHOLDER;

/// How a program gets its input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// In a file, whose path replaces `{}` or else goes last.
    #[default]
    File,
    /// On standard input.
    Stdin,
    /// As an argument, which replaces `{}` or else goes last.
    Arg,
    /// One process answers every query: a line with the length in bytes, then the bytes, to which
    /// it replies with a line `1` or `0`.
    Persistent,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Mode; 4] = [Mode::File, Mode::Stdin, Mode::Arg, Mode::Persistent];

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Mode::File => "file",
            Mode::Stdin => "stdin",
            Mode::Arg => "arg",
            Mode::Persistent => "persistent",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Mode {
    type Err = CommandError;

    fn from_str(name: &str) -> Result<Self, CommandError> {
        let mode = Mode::ALL.into_iter().find(|mode| mode.name() == name);
        mode.ok_or_else(|| CommandError::UnknownMode(name.to_owned()))
    }
}

/// Why a command line cannot be run. The caller says whose it is: an oracle's or a teacher's.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// It has no words.
    #[error("the command is empty")]
    Empty,
    /// It cannot be split into words.
    #[error("the command has an unclosed quote or ends in a backslash")]
    Quoting,
    /// There is no mode of this name.
    #[error("`{0}` is not an oracle mode: use file, stdin, arg or persistent")]
    UnknownMode(String),
    /// It has a `{}` in a mode that has nothing to put there.
    #[error("the command has a `{{}}`, but in {0} mode the input is on standard input")]
    NeedlessPlaceholder(Mode),
    /// The input would become part of this argument, which may well be a script.
    #[error(
        "in arg mode `{{}}` must be a whole argument or follow `--option=`: in `{0}` the input \
         could be run as code; if that `{{}}` is literal, add one as an argument of its own"
    )]
    EmbeddedPlaceholder(String),
    /// There is no such program.
    #[error("cannot run `{0}`: program not found")]
    NotFound(String),
    /// The file exists, but cannot be run by that name.
    #[error("cannot run `{0}`: make the file executable, and give it as a path like ./name")]
    NotExecutable(String),
    /// There is nowhere to put queries.
    #[error("cannot prepare a folder for the oracle's input: {0}")]
    Folder(#[from] io::Error),
}

/// A program, and how to question it.
#[derive(Clone, Debug)]
pub struct Command {
    program: PathBuf,
    arguments: Vec<String>,
    mode: Mode,
    directory: PathBuf,
    /// How its exit status and output are read. A persistent oracle has no use for this.
    pub judge: Judge,
    /// How long one answer may take. Without a limit it is ten seconds and, once the program has
    /// hung that long, twenty times its slowest answer.
    pub timeout: Option<Duration>,
    /// The extension of the file that holds the input, without a dot.
    pub extension: Option<String>,
    /// It prints the same just for inputs that [mean](super::Meaning) the same. A
    /// persistent one puts that after its `1` and a space.
    pub output_is_meaning: bool,
}

impl Command {
    /// Splits `line` into words as a POSIX shell would, expanding nothing, and finds the program.
    pub fn parse(line: &str, mode: Mode) -> Result<Self, CommandError> {
        Self::parse_in(line, mode, &env::current_dir()?)
    }

    /// Like [`Command::parse`], for a program that is looked for and run in `directory`.
    pub fn parse_in(line: &str, mode: Mode, directory: &Path) -> Result<Self, CommandError> {
        let mut words = shlex::split(line).ok_or(CommandError::Quoting)?.into_iter();
        let name = words.next().ok_or(CommandError::Empty)?;
        let arguments = placeholder::complete(words.collect(), mode)?;
        let directory = std::path::absolute(directory)?;
        let program = match which::which_in(&name, env::var_os("PATH"), &directory) {
            Ok(program) => program,
            Err(_) if directory.join(&name).is_file() => {
                return Err(CommandError::NotExecutable(name));
            }
            Err(_) => return Err(CommandError::NotFound(name)),
        };
        let (judge, timeout, extension, output_is_meaning) = Default::default();
        Ok(Command {
            program,
            arguments,
            mode,
            directory,
            judge,
            timeout,
            extension,
            output_is_meaning,
        })
    }

    /// The program's file name.
    pub fn name(&self) -> impl fmt::Display {
        self.program.file_name().unwrap_or_default().display()
    }

    /// How the program gets its input.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The words after the program's name.
    pub fn arguments(&self) -> &[String] {
        &self.arguments
    }

    /// The process to start, with `filling` in place of the input's `{}`.
    pub(crate) fn invocation(&self, filling: &OsStr) -> std::process::Command {
        let mut invocation = std::process::Command::new(&self.program);
        for argument in &self.arguments {
            if !self.fills(argument) {
                invocation.arg(argument);
                continue;
            }
            let mut parts = argument.split(PLACEHOLDER);
            let mut filled = OsString::from(parts.next().unwrap_or_default());
            for part in parts {
                filled.extend([filling, OsStr::new(part)]);
            }
            invocation.arg(filled);
        }
        invocation.current_dir(&self.directory);
        invocation
    }

    /// Why `input` must not be passed to the program, if that is so.
    fn reason_to_withhold(&self, input: &str) -> Option<&'static str> {
        /// Linux takes no longer argument than 128 KiB.
        const MAX_ARGUMENT_BYTES: usize = 100_000;
        let mut options = self.arguments.iter().take_while(|argument| *argument != "--");
        if self.mode != Mode::Arg {
            None
        } else if input.starts_with('-') && options.any(|argument| argument == PLACEHOLDER) {
            Some("it could be read as an option (put `--` before it, if the program knows that)")
        } else if input.contains('\0') {
            Some("an argument cannot hold a NUL")
        } else if input.len() > MAX_ARGUMENT_BYTES {
            Some("it is too long for an argument")
        } else {
            None
        }
    }
}
