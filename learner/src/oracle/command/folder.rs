//! Where the files that hold queries go.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// What the name of each such folder starts with.
pub const PREFIX: &str = "ostend-";

/// A temporary folder that other users cannot look into, and whose path a shell reads as one word.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// The folder and, if its own path would not do, one that holds a link to it.
    parts: Vec<TempDir>,
}

impl Folder {
    pub fn new() -> io::Result<Self> {
        let real = private_folder(&std::env::temp_dir())?;
        // The queries quote the examples, so they stay where `TMPDIR` says.
        #[cfg(unix)]
        if !real.path().to_str().is_some_and(is_plain) {
            let cause = |_| io::Error::other("TMPDIR has a character that is special to a shell");
            let holder = private_folder(Path::new("/tmp")).map_err(cause)?;
            let path = holder.path().join("queries");
            std::os::unix::fs::symlink(real.path(), &path)?;
            return Ok(Folder { path, parts: vec![real, holder] });
        }
        Ok(Folder { path: real.path().to_owned(), parts: vec![real] })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// All that must be removed for nothing to be left.
    pub fn parts(&self) -> Vec<&Path> {
        self.parts.iter().map(TempDir::path).collect()
    }
}

/// Whether `text` means itself in a script, quoted or not.
pub fn is_plain(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "/._-+".contains(c))
}

fn private_folder(parent: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(PREFIX).tempdir_in(parent)
}
