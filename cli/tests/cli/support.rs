//! A scratch folder to run the command in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// A working folder, with a folder for temporary files of its own.
pub struct Dir {
    work: TempDir,
    temporary: TempDir,
}

impl Dir {
    pub fn new() -> Self {
        Dir { work: TempDir::new().unwrap(), temporary: TempDir::new().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.work.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The names at the top of the working folder and of the temporary one, sorted.
    pub fn entries(&self) -> Vec<String> {
        let entries = [&self.work, &self.temporary].map(|folder| fs::read_dir(folder).unwrap());
        let names = entries.into_iter().flatten().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<String> = names.map(|name| name.into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `ostend` with the words of `line`, which may be quoted, ready to run here.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ostend"));
        command.args(shlex::split(line).unwrap()).current_dir(&self.work).stdin(Stdio::null());
        command.env("TMPDIR", self.temporary.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs `ostend` with the words of `line`.
    pub fn ostend(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    /// Like [`Dir::ostend`], with `input` on standard input.
    pub fn piped(&self, line: &str, input: &str) -> Ran {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, input).unwrap();
        self.command(line).stdin(file.reopen().unwrap()).output().unwrap().into()
    }
}

/// How a run ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output contains `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    /// Asserts that standard error contains `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }
}
