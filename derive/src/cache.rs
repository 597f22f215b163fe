//! Keeps learned grammars between expansions, by a digest of all that they depend on.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

/// One grammar's place in the cache, locked so that two compilers do not both learn it.
pub(crate) struct Entry {
    pub(crate) path: PathBuf,
    lock: File,
}

/// The cache's folder for the package at `root`. It is found without the compiler's arguments, so
/// that an editor finds it too.
pub(crate) fn folder(root: &Path) -> PathBuf {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let workspaces = root.ancestors().filter(|folder| folder.join("Cargo.toml").is_file());
    let target = variable("CARGO_TARGET_DIR")
        .or_else(|| workspaces.map(|folder| folder.join("target")).find(|target| target.is_dir()))
        .or_else(|| variable("OUT_DIR"));
    target.unwrap_or_else(|| root.join("target")).join("ostend")
}

impl Entry {
    pub(crate) fn open(folder: &Path, digest: u128) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let path = folder.join(format!("{digest:032x}.ostend"));
        let lock = File::create(path.with_extension("lock"))?;
        lock.lock()?;
        Ok(Entry { path, lock })
    }

    pub(crate) fn store(&self, text: &str) -> io::Result<()> {
        let draft = self.path.with_extension("draft");
        fs::write(&draft, text)?;
        fs::rename(draft, &self.path)
    }

    /// A file that is newer than this build, so that cargo expands the macro in the next one too.
    /// A macro has no other way to notice a file that is added to a folder.
    pub(crate) fn always_changed(&self) -> io::Result<PathBuf> {
        // Some file systems keep times to two seconds.
        self.lock.set_modified(SystemTime::now() + Duration::from_secs(2))?;
        Ok(self.path.with_extension("lock"))
    }
}
