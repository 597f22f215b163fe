//! How a command ends.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// What every command returns.
pub type Outcome = Result<Status, Error>;

/// The exit status of a command that did its work. An [`Error`] gives 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Done, accepted or equal.
    Yes = 0,
    /// Rejected or different.
    No = 1,
    /// A grammar was written that is known to be inexact or unfinished.
    Inexact = 3,
}

impl From<bool> for Status {
    fn from(yes: bool) -> Self {
        if yes { Status::Yes } else { Status::No }
    }
}

/// Why a command could not do its work.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something is wrong with a file.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    /// Anything else. Control characters other than newlines are escaped when it is shown.
    #[error("{0}")]
    Message(String),
    /// Snippets that `annotate-snippets` has rendered, shown as they are.
    #[error("{0}")]
    Rendered(String),
    /// Nobody reads standard output any more.
    #[error("standard output is closed")]
    ClosedPipe,
}

impl Error {
    /// An error about the file at `path`.
    pub fn file(path: &Path, cause: impl Display) -> Self {
        Error::File { path: path.to_owned(), cause: cause.to_string() }
    }

    /// An error that speaks for itself.
    pub fn message(cause: impl Display) -> Self {
        Error::Message(cause.to_string())
    }
}

/// For writes to standard output only: errors about files go through [`Error::file`].
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Error::ClosedPipe,
            _ => Error::Message(format!("cannot write to standard output: {error}")),
        }
    }
}
