//! Finding out what an oracle loads, by running it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use super::{CommandOracle, Identity, Mode, reads};

/// The variables that make an interpreter name each module that it loads.
const TALKATIVE: [(&str, &str); 2] = [("PYTHONVERBOSE", "1"), ("NODE_DEBUG", "module,esm")];

/// The files that one run of an oracle loaded.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// What the GNU loader started and loaded: also the program behind a wrapper, and an
    /// interpreter's native modules.
    pub binaries: BTreeSet<PathBuf>,
    /// What Python and Node imported and, on Linux, any other file near the program that it read.
    pub modules: BTreeSet<PathBuf>,
}

impl CommandOracle {
    /// The most queries that [`CommandOracle::trace`] takes.
    pub const TRACE_QUERIES: usize = 2;

    /// Runs the program on `example`. A persistent one is only started, which is no query.
    pub fn trace(&self, example: &str) -> Trace {
        let input = (self.command().mode != Mode::Persistent).then_some(example);
        let patience = self.command().timeout.unwrap_or(Duration::MAX).min(Duration::from_secs(2));
        self.trace_with_reads(input, patience)
    }

    /// All that can be found to decide the answers: what [`super::Command::identity`] knows of, and
    /// what the program loads for `example`. What it writes, such as a log, is left out.
    pub fn sources(&self, example: &str) -> Identity {
        const PATIENCE: Duration = Duration::from_secs(10);
        let trace = self.trace_with_reads(Some(example), PATIENCE);
        let mut identity = self.command().identity_with(&trace);
        // Another input shows a wrapper's copy of the query for what it is.
        let _ = self.run_with(Some(""), &[], PATIENCE);
        let afterwards = self.command().identity_with(&trace);
        identity.files.retain(|path, stamp| afterwards.files.get(path) == Some(stamp));
        identity
    }

    fn trace_with_reads(&self, input: Option<&str>, patience: Duration) -> Trace {
        let run = || self.trace_for(input, patience).unwrap_or_default();
        let (mut trace, mut read) = reads::during(self.command(), run);
        let known = self.command().identity_with(&trace).files;
        read.retain(|path| !known.contains_key(path));
        if !read.is_empty() {
            // What some other process happened to read meanwhile is not read again.
            trace.modules.extend(&read & &reads::during(self.command(), run).1);
        }
        trace
    }

    fn trace_for(&self, input: Option<&str>, patience: Duration) -> Option<Trace> {
        let logs = tempfile::tempdir().ok()?;
        let log = logs.path().join("log");
        let mut variables = TALKATIVE.map(|(name, value)| (name, OsStr::new(value))).to_vec();
        variables.extend([("LD_DEBUG", OsStr::new("files")), ("LD_DEBUG_OUTPUT", log.as_os_str())]);
        let printed = self.run_with(input, &variables, patience).ok()?;

        let search = |name| which::which_in(name, env::var_os("PATH"), &self.command().directory);
        let logs = fs::read_dir(&logs).ok()?.flatten().flat_map(|it| fs::read_to_string(it.path()));
        let logs: Vec<String> = logs.collect();
        let binary = |line| match str::split_once(line, "calling init: ") {
            Some((_, library)) => Some(self.command().directory.join(library)),
            None => search(line.split_once("initialize program: ")?.1).ok(),
        };
        let binaries = logs.iter().flat_map(|log| log.lines()).filter_map(binary);
        let modules =
            printed.lines().filter_map(module).map(|it| self.command().directory.join(it));
        Some(Trace {
            binaries: binaries.flat_map(fs::canonicalize).collect(),
            modules: modules.filter(|path| path.is_file()).flat_map(fs::canonicalize).collect(),
        })
    }
}

/// The source file that a line of an interpreter's log says was loaded.
fn module(line: &str) -> Option<&Path> {
    let after = |text| line.split_once(text).map(|(_, rest)| rest);
    let path = match line.split_once(' ')?.0 {
        // A compiled file is quoted, and comes with a line that names its source.
        "#" => after(".pyc matches ").or_else(|| after("code object from ")),
        "MODULE" => after(": load \"")?.split('"').next(),
        "ESM" => after("file://"),
        _ => None,
    };
    path.map(Path::new)
}
