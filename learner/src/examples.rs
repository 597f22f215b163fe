//! Reading examples from files, folders and standard input.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{cmp, fmt};

use ostend_grammar::Checked;
use ostend_grammar::interpret::{Interpreter, Tree};
use walkdir::{DirEntry, WalkDir};

use crate::Example;

/// The largest file, in bytes.
pub const MAX_FILE_BYTES: u64 = 16 << 20;
/// The most bytes in all files together.
pub const MAX_TOTAL_BYTES: usize = 256 << 20;
/// The most examples.
pub const MAX_EXAMPLES: usize = 1_000_000;
/// UTF-16 without a byte order mark is recognised by this many pairs of bytes at the start.
const UNITS_SNIFFED: usize = 1000;

/// How to find examples.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    /// Each line that is not blank is an example, rather than each file.
    pub lines: bool,
    /// What to pass over in a folder: the run's own outputs, say.
    pub ignored: Vec<PathBuf>,
}

/// What was found.
#[derive(Clone, Debug, Default)]
pub struct Collection {
    /// The examples: paths in the order given, a folder's files by name.
    pub examples: Vec<Example>,
    /// Files that cannot be examples.
    pub unusable: Vec<Unusable>,
    /// The commonest extension of the example files, without its dot.
    pub extension: Option<String>,
}

/// Something that was given as an example and cannot be learned from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unusable {
    /// Its path, or its path and line.
    pub name: String,
    /// What is wrong with it.
    pub cause: String,
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.cause)
    }
}

/// Why examples cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// A path that was given leads nowhere.
    #[error("{}: {}", .0.display(), .1)]
    Missing(PathBuf, #[source] io::Error),
    /// A path that was given holds nothing.
    #[error("{}: no examples here: it is empty, but for hidden files or blank lines", .0.display())]
    Empty(PathBuf),
    /// With this path there is more than the limits allow.
    #[error("{}: past the limit of 1,000,000 examples or 256 MiB in all", .0.display())]
    TooMuch(PathBuf),
}

impl Reader {
    /// Reads files, whole folders less their hidden entries, and standard input for `-`.
    pub fn read(&self, paths: &[impl AsRef<Path>]) -> Result<Collection, ReadError> {
        let mut found = Collection::default();
        let mut extensions: BTreeMap<String, usize> = BTreeMap::new();
        let mut total_bytes = 0;
        for root in paths.iter().map(AsRef::as_ref) {
            let before = found.examples.len() + found.unusable.len();
            for path in self.files(root, &mut found.unusable)? {
                let is_stdin = path == Path::new("-");
                let name = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
                match read_text(&path) {
                    Ok(text) => {
                        total_bytes += text.len();
                        self.split(name, text, &mut found.examples);
                    }
                    Err(cause) => found.unusable.push(Unusable { name, cause: cause.to_string() }),
                }
                if total_bytes > MAX_TOTAL_BYTES || found.examples.len() > MAX_EXAMPLES {
                    return Err(ReadError::TooMuch(root.to_owned()));
                }
                if let Some(extension) = path.extension().filter(|_| !self.lines) {
                    *extensions.entry(extension.to_string_lossy().into_owned()).or_default() += 1;
                }
            }
            if found.examples.len() + found.unusable.len() == before {
                return Err(ReadError::Empty(root.to_owned()));
            }
        }
        let commonest = extensions.into_iter().min_by_key(|(_, count)| cmp::Reverse(*count));
        found.extension = commonest.map(|(extension, _)| extension);
        Ok(found)
    }

    /// The files that [`Reader::read`] would read for `root`, and the folders that it would search.
    pub fn entries(&self, root: &Path) -> Vec<PathBuf> {
        self.walk(root).flatten().map(DirEntry::into_path).take(MAX_EXAMPLES).collect()
    }

    fn walk(&self, root: &Path) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        walk.filter_entry(|entry| entry.depth() == 0 || !self.passes_over(entry))
    }

    fn files(&self, root: &Path, unusable: &mut Vec<Unusable>) -> Result<Vec<PathBuf>, ReadError> {
        let missing = |error| ReadError::Missing(root.to_owned(), error);
        if root == Path::new("-") || !fs::metadata(root).map_err(missing)?.is_dir() {
            return Ok(vec![root.to_owned()]);
        }
        let mut files = Vec::new();
        for entry in self.walk(root) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
                Ok(_) => {}
                // A link back up leads to nothing new, and editors leave hidden links to nowhere.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) if error.path().is_some_and(is_hidden) => {}
                Err(error) => unusable.push(Unusable {
                    name: error.path().unwrap_or(root).display().to_string(),
                    cause: error.io_error().map(io::Error::to_string).unwrap_or_default(),
                }),
            }
            if files.len() > MAX_EXAMPLES {
                return Err(ReadError::TooMuch(root.to_owned()));
            }
        }
        Ok(files)
    }

    fn passes_over(&self, entry: &DirEntry) -> bool {
        let is_entry = |ignored: &PathBuf| {
            ignored.file_name() == Some(entry.file_name())
                && fs::canonicalize(ignored).ok() == fs::canonicalize(entry.path()).ok()
        };
        is_hidden(entry.path()) || self.ignored.iter().any(is_entry)
    }

    fn split(&self, name: String, text: String, examples: &mut Vec<Example>) {
        if self.lines {
            examples.extend(lines(&text).take(MAX_EXAMPLES + 1).map(|(number, line)| Example {
                name: format!("{name}:{number}"),
                text: line.to_owned(),
            }));
        } else {
            examples.push(Example { name, text });
        }
    }
}

/// One example for each text, shortest first. Of several, it is the one with the least name.
pub(crate) fn distinct(examples: &[Example]) -> Vec<&Example> {
    let mut distinct = Vec::from_iter(examples);
    distinct.sort_by_key(|&it| (it.text.len(), &it.text, &it.name));
    distinct.dedup_by(|later, earlier| later.text == earlier.text);
    distinct
}

/// The trees of the [`distinct`] examples that parse.
pub(crate) fn trees<'e>(checked: &Checked, examples: &'e [Example]) -> Vec<Tree<'e>> {
    let parser = Interpreter::new(checked);
    distinct(examples).into_iter().filter_map(|it| parser.parse(&it.text).ok()).collect()
}

/// The lines of a list that are not blank, with their numbers, whatever system saved it.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty())
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn read_text(path: &Path) -> io::Result<String> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("larger than the limit of 16 MiB"));
    }
    decode(bytes).map_err(io::Error::other)
}

/// Why a file is not text.
#[derive(Clone, Debug, thiserror::Error)]
pub enum EncodingError {
    /// It is UTF-16. Without a byte order mark that may be valid UTF-8 too, which is given here.
    #[error("this file is UTF-16; save it as UTF-8")]
    Utf16(Option<String>),
    /// It has an invalid byte at this offset.
    #[error("not UTF-8: invalid byte at offset {0}")]
    Invalid(usize),
}

/// The text of a UTF-8 file.
pub fn decode(bytes: Vec<u8>) -> Result<String, EncodingError> {
    let units = bytes.as_chunks::<2>().0;
    // Most characters of most formats are ASCII, for which UTF-16 has a byte and a zero.
    let is_wide = |high: usize| {
        let narrow =
            units.iter().take(UNITS_SNIFFED).filter(|it| it[high] == 0 && it[1 - high] != 0);
        units.len() > 1
            && bytes.len().is_multiple_of(2)
            && 4 * narrow.count() >= 3 * units.len().min(UNITS_SNIFFED)
    };
    if matches!(units.first(), Some([0xFF, 0xFE] | [0xFE, 0xFF])) || is_wide(0) || is_wide(1) {
        return Err(EncodingError::Utf16(String::from_utf8(bytes).ok()));
    }
    String::from_utf8(bytes).map_err(|it| EncodingError::Invalid(it.utf8_error().valid_up_to()))
}
