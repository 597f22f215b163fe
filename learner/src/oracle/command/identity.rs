//! Telling whether an oracle is still the one that it was.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::UNIX_EPOCH;
use std::{env, fs};

use xxhash_rust::xxh3::xxh3_128;

use super::{Command, Trace};

/// A larger file is known by its size and time, and is not taken for a script.
const MAX_READ_BYTES: u64 = 1 << 20;
/// How many scripts deep names are followed.
const MAX_DEPTH: usize = 3;
/// How many scripts are searched for names.
const MAX_SCRIPTS: usize = 32;

/// Digests of all that is known to decide an oracle's answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The command line, its mode and directory, and what counts as a yes.
    pub settings: u128,
    /// The program, its libraries, and the files that the command or one of its scripts names.
    pub files: BTreeMap<PathBuf, u128>,
}

impl Identity {
    /// Adds these files, as they are now.
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.files.extend(paths.into_iter().filter_map(|path| stamp(&path).map(|it| (path, it))));
    }
}

impl Command {
    /// Looks at the oracle's files as they are now.
    pub fn identity(&self) -> Identity {
        let Command { program, arguments, mode, directory, judge, extension, .. } = self;
        let judge = judge.describe();
        let settings =
            format!("{program:?} {arguments:?} {mode} {directory:?} {judge} {extension:?}");
        let mut identity = Identity { settings: xxh3_128(settings.as_bytes()), files: [].into() };
        identity.add(self.own_files().into_iter().chain(libraries(program)));
        identity
    }

    /// Like [`Command::identity`], with the files that a run was seen to load.
    pub fn identity_with(&self, trace: &Trace) -> Identity {
        let mut identity = self.identity();
        identity.add(trace.binaries.iter().chain(&trace.modules).cloned());
        identity
    }

    /// The program, and the files that its arguments name.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.program.clone()];
        files.extend(self.arguments.iter().map(|argument| self.directory.join(argument)));
        files.extend(self.files_named_in(&self.arguments.join(" "), None));
        files.retain(|path| path.is_file());
        files
    }

    /// The program, the files that its arguments name, and those that such a script names in turn:
    /// the program that it wraps, say, or a module beside it.
    pub(super) fn own_files(&self) -> Vec<PathBuf> {
        let mut found = self.named_files();
        let (mut files, mut scripts) = (Vec::new(), 0);
        for _ in 0..=MAX_DEPTH {
            for path in std::mem::take(&mut found) {
                let Ok(path) = fs::canonicalize(path) else { continue };
                if !path.is_file() || files.contains(&path) {
                    continue;
                }
                let text = small_content(&path).and_then(|bytes| String::from_utf8(bytes).ok());
                if let Some(script) = text.filter(|_| scripts < MAX_SCRIPTS) {
                    scripts += 1;
                    found.extend(self.files_named_in(&script, Some(&path)));
                }
                files.push(path);
            }
        }
        files
    }

    /// The files that the words of `text` may refer to.
    fn files_named_in(&self, text: &str, script: Option<&Path>) -> Vec<PathBuf> {
        const MAX_WORDS: usize = 2000;
        let in_path = |c: char| c.is_alphanumeric() || "/._-+".contains(c);
        let words: BTreeSet<&str> = text.split(|c| !in_path(c)).collect();
        // Only a shell looks commands up.
        let first_line = text.lines().next().unwrap_or_default();
        let is_shell = script.is_none_or(|script| {
            script.extension().is_some_and(|extension| extension == "sh")
                || (first_line.starts_with("#!") && first_line.contains("sh"))
        });
        let search_path = env::var_os("PATH").filter(|_| is_shell).unwrap_or_default();
        let mut files = Vec::new();
        for word in words.into_iter().take(MAX_WORDS) {
            files.push(self.directory.join(word));
            if let Some(script) = script {
                let sibling = script.with_file_name(word.trim_start_matches('/'));
                files.extend(script.extension().map(|extension| sibling.with_extension(extension)));
                files.push(sibling);
            }
            files.extend(
                env::split_paths(&search_path).map(|dir| dir.join(word)).find(|p| p.is_file()),
            );
        }
        files.retain(|path| path.is_file());
        files
    }
}

/// The shared libraries that `program` links, on systems that have `ldd`.
pub(super) fn libraries(program: &Path) -> Vec<PathBuf> {
    let listing = std::process::Command::new("ldd").arg(program).stdin(Stdio::null()).output();
    let listing = listing.map(|listing| listing.stdout).unwrap_or_default();
    let path = |line: &str| Some(line[line.find('/')?..].rsplit_once(" (")?.0.into());
    String::from_utf8_lossy(&listing).lines().filter_map(path).collect()
}

fn small_content(path: &Path) -> Option<Vec<u8>> {
    // What claims to be empty may be a view of the kernel, which has no end.
    (1..=MAX_READ_BYTES).contains(&fs::metadata(path).ok()?.len()).then(|| fs::read(path).ok())?
}

fn stamp(path: &Path) -> Option<u128> {
    if let Some(content) = small_content(path) {
        return Some(xxh3_128(&content));
    }
    let metadata = fs::metadata(path).ok().filter(|metadata| metadata.len() > 0)?;
    let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Some(modified.as_nanos() ^ u128::from(metadata.len()) << 64)
}
