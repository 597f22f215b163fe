//! Reading and writing users' files. The path `-` is standard input or output.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::outcome::Error;

/// The largest file that is read, in bytes.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Whether `path` stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The exact content of a UTF-8 file.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read_bytes(path).map_err(|error| Error::file(path, error))?;
    String::from_utf8(bytes).map_err(|error| {
        let offset = error.utf8_error().valid_up_to();
        Error::file(path, format!("not UTF-8: invalid byte at offset {offset}"))
    })
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("larger than the limit of 1 GiB");
    let mut bytes = Vec::new();
    if is_standard_stream(path) {
        io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > MAX_FILE_BYTES {
            return Err(too_large());
        }
        bytes.reserve(size as usize);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// Writes a result to `path`, or to standard output if there is none.
///
/// A file is replaced whole or not at all, and one that already holds `text` is left alone.
pub fn write_output(path: Option<&Path>, text: &str) -> Result<(), Error> {
    match path.filter(|path| !is_standard_stream(path)) {
        Some(path) => replace(path, text).map_err(|error| Error::file(path, error)),
        None => {
            let mut out = io::stdout().lock();
            out.write_all(text.as_bytes())?;
            Ok(out.flush()?)
        }
    }
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if let Some(old) = &old {
        if !old.is_file() {
            // A device or a pipe is written to, never replaced.
            return fs::write(path, text);
        }
        if old.len() == text.len() as u64 && fs::read(path)? == text.as_bytes() {
            return Ok(());
        }
    }
    // Through a symbolic link, it is the target that changes.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut draft = tempfile::Builder::new()
        .prefix(".ostend")
        .make_in(folder_of(&path), |draft| File::create_new(draft))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}

/// Writes `text` to the first of `name(1)`, `name(2)`... that is free or already holds it.
pub fn write_new(name: impl Fn(usize) -> PathBuf, text: &str) -> Result<PathBuf, Error> {
    let mut number = 1;
    while name(number).exists() && !fs::read(name(number)).is_ok_and(|old| old == text.as_bytes()) {
        number += 1;
    }
    write_output(Some(&name(number)), text).map(|()| name(number))
}

/// Fails now if writing to `path` would fail after long work.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    if path.is_dir() {
        Err(Error::file(path, "this is a folder"))
    } else if is_standard_stream(path) || (path.exists() && !path.is_file()) {
        Ok(())
    } else {
        let trial = tempfile::tempfile_in(folder_of(path));
        trial
            .map(drop)
            .map_err(|error| Error::file(path, format!("cannot write here: {}", error.kind())))
    }
}

/// The folder that holds `path`.
fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether two paths lead to one existing file.
pub fn are_same(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}
