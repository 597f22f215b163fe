//! Reads a `.ostend` file.

use std::path::Path;

use ostend_grammar::Checked;

use crate::outcome::Error;
use crate::{files, snippet};

/// The grammar in the file at `path`.
pub fn load(path: &Path) -> Result<Checked, Error> {
    let text = files::read_text(path)?;
    Checked::read(&text, &path.display().to_string())
        .map_err(|error| Error::Rendered(snippet::grammar_error(path, &text, &error)))
}
