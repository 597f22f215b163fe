//! Reading and writing users' files. The path `-` is standard input or output.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use ostend_learner::examples::{EncodingError, decode};

use crate::outcome::Error;

/// The largest file that is read, in bytes.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Whether `path` stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether `path` is written to and never replaced: standard output, a device or a pipe.
pub fn is_stream(path: &Path) -> bool {
    // These may lead to a file, which the shell has opened to be added to.
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    is_standard_stream(path)
        || descriptors.iter().any(|descriptor| path.starts_with(descriptor))
        || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// Whether there is nothing at `path`, not even a link that leads nowhere.
pub fn is_vacant(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

/// The exact content of a UTF-8 file.
pub fn read_text(path: &Path) -> Result<String, Error> {
    read_input(path, |_| false)
}

/// Like [`read_text`]. What only looks like UTF-16 is taken if it `is_meant` as it stands.
pub fn read_input(path: &Path, is_meant: impl Fn(&str) -> bool) -> Result<String, Error> {
    match decode(read_bytes(path).map_err(|error| Error::file(path, error))?) {
        Err(EncodingError::Utf16(Some(text))) if is_meant(&text) => Ok(text),
        decoded => decoded.map_err(|error| Error::file(path, error)),
    }
}

/// The first bytes of a file.
pub fn read_start(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes).read_to_end(&mut bytes).map(|_| bytes)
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
        Some(path) => replace(path, text).map_err(|error| write_error(path, &error)),
        None => {
            let mut out = io::stdout().lock();
            out.write_all(text.as_bytes())?;
            Ok(out.flush()?)
        }
    }
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    if is_stream(path) {
        return File::options().append(true).open(path)?.write_all(text.as_bytes());
    }
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| old.len() == text.len() as u64)
        && fs::read(path)? == text.as_bytes()
    {
        return Ok(());
    }
    // Through a symbolic link, it is the target that changes.
    let path = resolve(path);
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

/// Writes `text` to the first of `names` that is free or already holds it.
pub fn write_new(names: &mut impl Iterator<Item = PathBuf>, text: &str) -> Result<(), Error> {
    let holds_text =
        |path: &Path| path.is_file() && fs::read(path).is_ok_and(|old| old == text.as_bytes());
    write_output(names.find(|name| is_vacant(name) || holds_text(name)).as_deref(), text)
}

/// Fails now if writing to `path` would fail after long work.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    if path.is_dir() {
        Err(Error::file(path, "this is a folder"))
    } else if is_stream(path) {
        Ok(())
    } else {
        let trial = tempfile::tempfile_in(folder_of(&resolve(path)));
        trial.map(drop).map_err(|error| write_error(path, &error))
    }
}

/// Why `path` could not be written. The usual causes do not name the temporary file.
fn write_error(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::file(path, "its folder does not exist"),
        io::ErrorKind::PermissionDenied
        | io::ErrorKind::ReadOnlyFilesystem
        | io::ErrorKind::NotADirectory => {
            Error::file(path, format!("cannot write here: {}", error.kind()))
        }
        _ => Error::file(path, error),
    }
}

/// Makes sure that there is a folder at `path`, and those above it.
pub fn create_folder(path: &Path) -> Result<(), Error> {
    check_folder(path)?;
    fs::create_dir_all(path).map_err(|error| Error::file(path, error))
}

/// Fails if something other than a folder is at `path`.
pub fn check_folder(path: &Path) -> Result<(), Error> {
    if path.exists() && !path.is_dir() {
        Err(Error::file(path, "this is not a folder"))
    } else {
        Ok(())
    }
}

/// The folder that holds `path`.
fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The absolute path without links at which the file `path` is, or would be created.
pub fn resolve(path: &Path) -> PathBuf {
    /// Links may form a loop.
    const MAX_LINKS: usize = 40;
    if let Ok(real) = fs::canonicalize(path) {
        return real;
    }
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    let end = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last();
    let end = end.unwrap_or_default();
    let real = |folder: &Path| {
        Some(
            fs::canonicalize(Path::new(".").join(folder))
                .ok()?
                .join(end.strip_prefix(folder).ok()?),
        )
    };
    end.ancestors().skip(1).find_map(real).unwrap_or_else(|| end.clone())
}

/// Whether two paths lead to one existing file.
pub fn are_same(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}
