//! Reads a `.ostend` file.

use std::path::Path;

use ostend_grammar::Checked;

use crate::outcome::Error;
use crate::{files, snippet};

/// The grammar in the file at `path`.
pub fn load(path: &Path) -> Result<Checked, Error> {
    read(&files::read_text(path)?, path)
}

/// The grammar in `text`, which came from `path`.
pub fn read(text: &str, path: &Path) -> Result<Checked, Error> {
    Checked::read(text, &path.display().to_string())
        .map_err(|error| Error::Rendered(snippet::grammar_error(path, text, &error)))
}
