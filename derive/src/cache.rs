//! Keeps learned grammars between expansions, with a list of the files that they depend on.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use ostend_learner::oracle::Identity;
use serde_json::{Value, json};

/// One grammar's place in the cache, locked so that two compilers do not both learn it.
pub(crate) struct Entry {
    pub(crate) path: PathBuf,
    _lock: File,
}

/// The text of a grammar, and the files of its oracle, each with its stamp.
pub(crate) struct Record {
    pub(crate) grammar: String,
    pub(crate) sources: BTreeMap<PathBuf, u128>,
}

/// The cache's folder for the package at `root`.
pub(crate) fn folder(root: &Path) -> PathBuf {
    let target = target_of_compiler().or_else(|| target_of_package(root));
    let target = target.or_else(|| env::var_os("OUT_DIR").map(PathBuf::from));
    target.unwrap_or_else(|| root.join("target")).join("ostend")
}

/// Cargo tells the compiler where macros are: `-L dependency=TARGET/debug/deps`, last of its kind.
fn target_of_compiler() -> Option<PathBuf> {
    let folder =
        |word: std::ffi::OsString| Some(PathBuf::from(word.to_str()?.strip_prefix("dependency=")?));
    let macros = std::path::absolute(env::args_os().rev().find_map(folder)?).ok()?;
    let profile = macros.ancestors().find(|folder| folder.join(".cargo-lock").exists());
    Some(profile.or(macros.parent())?.parent()?.to_owned())
}

/// An editor runs the macro without a compiler, so cargo is asked.
fn target_of_package(root: &Path) -> Option<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let printed = cargo.current_dir(root).stdin(Stdio::null()).output().ok()?.stdout;
    Some(serde_json::from_slice::<Value>(&printed).ok()?["target_directory"].as_str()?.into())
}

impl Entry {
    pub(crate) fn open(folder: &Path, digest: u128) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let path = folder.join(format!("{digest:032x}.ostend"));
        let lock = File::create(path.with_extension("lock"))?;
        lock.lock()?;
        Ok(Entry { path, _lock: lock })
    }

    /// What was stored, unless one of its sources has changed.
    pub(crate) fn load(&self) -> Option<Record> {
        let listed: BTreeMap<PathBuf, u128> =
            serde_json::from_slice::<BTreeMap<PathBuf, String>>(&fs::read(self.list()).ok()?)
                .ok()?
                .into_iter()
                .map(|(path, stamp)| Some((path, stamp.parse().ok()?)))
                .collect::<Option<_>>()?;
        let mut now = Identity { settings: 0, files: BTreeMap::new() };
        now.add(listed.keys().cloned());
        let grammar = fs::read_to_string(&self.path).ok()?;
        (now.files == listed).then_some(Record { grammar, sources: listed })
    }

    /// The list is written last, so that a grammar which is cut off is never loaded.
    pub(crate) fn store(&self, record: &Record) -> io::Result<()> {
        fs::write(self.list(), "")?;
        fs::write(&self.path, &record.grammar)?;
        let stamps = record
            .sources
            .iter()
            .map(|(path, stamp)| (path.to_string_lossy(), json!(stamp.to_string())));
        fs::write(self.list(), stamps.collect::<Value>().to_string())
    }

    fn list(&self) -> PathBuf {
        self.path.with_extension("sources")
    }
}
