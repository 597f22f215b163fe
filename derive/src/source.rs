//! The grammar that the macro makes a parser of.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ostend_grammar::Checked;
use syn::{Error, LitStr, Result};

/// A grammar, and where it came from.
pub(crate) struct Source {
    pub(crate) checked: Checked,
    /// What a message calls the file that holds it.
    pub(crate) name: String,
    /// The files and the variables on whose change cargo must compile the crate again.
    pub(crate) watched: Vec<PathBuf>,
    pub(crate) variables: &'static [&'static str],
}

/// The grammar in the file that `setting` names, in the package at `root`.
pub(crate) fn read(root: &Path, setting: &LitStr) -> Result<Source> {
    let name = setting.value();
    let unreadable = |error| {
        Error::new(setting.span(), format!("cannot read {name}, relative to Cargo.toml: {error}"))
    };
    let path = std::path::absolute(root.join(&name)).map_err(unreadable)?;
    let bytes = fs::read(&path).map_err(unreadable)?;
    if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, _, ..] | [_, 0, ..] = bytes[..] {
        return Err(Error::new(
            setting.span(),
            format!("{name}: this file is UTF-16; save it as UTF-8"),
        ));
    }
    let text = io::read_to_string(bytes.as_slice()).map_err(unreadable)?;
    let checked = Checked::read(&text, &name).map_err(|error| Error::new(setting.span(), error))?;
    Ok(Source { checked, name, watched: vec![path], variables: &[] })
}

/// Why the grammar cannot be trusted, if it says so itself.
pub(crate) fn inexactness(source: &Source) -> Option<String> {
    let reasons =
        source.checked.grammar().inexact_reasons().map(|reason| format!("\n  {reason:?}"));
    let (name, reasons) = (&source.name, reasons.collect::<String>());
    (!reasons.is_empty()).then(|| {
        format!("{name} is known to be inexact:{reasons}\nset `allow_inexact` to use it anyway")
    })
}
