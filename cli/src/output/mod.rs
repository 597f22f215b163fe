//! What a command may write, and where.
//!
//! Before any work, a command tells its [`Plan`] what it reads and claims what it will write. An
//! output never replaces an input or another output. It replaces some other file only if that is
//! empty, or is an unedited output of the same [`Kind`], or with `--force`.

mod checksum;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use ostend_learner::examples::Reader;
use ostend_learner::oracle::Command;

pub use self::checksum::{Author, Kind};
use crate::outcome::Error;
use crate::{files, terminal};

/// The option that every command with an output has.
#[derive(Clone, Copy, Debug, clap::Args)]
#[group(skip)]
pub struct Force {
    /// Replace a file that ostend did not write, or that was edited; never an input
    #[arg(long)]
    pub force: bool,
}

/// A file, by whatever path or link it is reached.
#[derive(PartialEq, Eq, Hash)]
enum Place {
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
}

impl Place {
    fn of(path: &Path) -> Self {
        #[cfg(unix)]
        if let Ok(file) = fs::metadata(path) {
            use std::os::unix::fs::MetadataExt;
            return Place::Inode(file.dev(), file.ino());
        }
        Place::Path(files::resolve(path))
    }
}

/// The files of one run, each with what a message calls it.
pub struct Plan {
    force: bool,
    /// Inputs that the user named, and outputs.
    taken: HashMap<Place, String>,
    /// Inputs that were come upon, as in a folder. An earlier output may well be among them.
    found: HashMap<Place, &'static str>,
}

impl Plan {
    pub fn new(Force { force }: Force) -> Self {
        Plan { force, taken: HashMap::new(), found: HashMap::new() }
    }

    /// For a command that makes one file from the grammar at `path`.
    pub fn derived(
        path: &Path,
        output: Option<&Path>,
        kind: Kind,
        force: Force,
    ) -> Result<Self, Error> {
        let mut plan = Plan::new(force);
        plan.reads(path, "the grammar itself");
        output.map_or(Ok(()), |output| plan.claim(output, kind))?;
        Ok(plan)
    }

    /// Protects a file, or the files of a folder.
    pub fn reads(&mut self, path: &Path, role: &'static str) {
        let path = if files::is_standard_stream(path) { Path::new("/dev/stdin") } else { path };
        if path.is_dir() {
            let files = Reader::default().entries(path);
            self.found.extend(files.iter().map(|file| (Place::of(file), role)));
        } else if path.exists() {
            self.taken.insert(Place::of(path), role.to_owned());
        }
    }

    /// Protects a program and its scripts.
    pub fn runs(&mut self, command: &Command, role: &'static str) {
        command.named_files().iter().for_each(|file| self.reads(file, role));
        self.found.extend(command.identity().files.keys().map(|file| (Place::of(file), role)));
    }

    /// Protects the file that standard output goes to, which holds `what`.
    pub fn prints(&mut self, what: &str) {
        self.taken.insert(Place::of(Path::new("/dev/stdout")), what.to_owned());
    }

    /// Fails unless an output of this kind may be written to `path`.
    pub fn claim(&mut self, path: &Path, kind: Kind) -> Result<(), Error> {
        let noun = kind.noun();
        if files::is_stream(path) {
            return Ok(());
        }
        if path.is_dir() {
            return Err(Error::file(path, "this is a folder"));
        }
        let old = content(path)?;
        let author = old.as_deref().map(|text| kind.author(text));
        self.take(path, noun, author != Some(Author::Unrelated))?;
        let cause = match author {
            _ if self.force || old.is_none_or(|text| text.trim().is_empty()) => return Ok(()),
            Some(Author::User) => format!("this {noun} was written or edited by hand"),
            Some(Author::Unrelated) => format!("this file is no {noun} that ostend wrote"),
            _ => return Ok(()),
        };
        let hint = match (kind, author) {
            (Kind::Grammar, Some(Author::User)) => {
                "--refine mends it and keeps your names and comments; --force overwrites it"
            }
            _ => "name another file, or replace it with --force",
        };
        Err(Error::file(path, format!("{cause}, so it is not overwritten\nhint: {hint}")))
    }

    /// Like [`Plan::claim`], for what is read before it is written to, and refused then if it is
    /// something else. `is_own` says that the file there is known to be no other input.
    pub fn take(&mut self, path: &Path, noun: &str, is_own: bool) -> Result<(), Error> {
        if files::is_stream(path) {
            return Ok(());
        }
        let place = Place::of(path);
        let found = self.found.get(&place).copied().filter(|_| !is_own);
        if let Some(role) = self.taken.get(&place).map(String::as_str).or(found) {
            return Err(Error::file(path, format!("the {noun} would overwrite {role}")));
        }
        self.taken.insert(place, format!("the {noun}"));
        Ok(())
    }

    /// Writes `text` to a path that has been claimed, or to standard output if there is none.
    pub fn write(&self, path: Option<&Path>, kind: Kind, text: &str) -> Result<(), Error> {
        let whole = kind.with_checksum(text);
        if let Some(path) = path.filter(|path| !self.force && !files::is_stream(path)) {
            // The file may also have been edited since it was claimed.
            let is_at_risk = |old: String| {
                ![text.trim(), whole.trim(), ""].contains(&old.trim())
                    && kind.author(&old) != Author::Ostend
            };
            if content(path)?.is_some_and(is_at_risk) {
                self.keep_copy(path, &format!("The {} as you left it", kind.noun()))?;
            }
        }
        files::write_output(path, &whole)
    }

    /// Copies the file at `path`, and says where `what` is now.
    pub fn keep_copy(&self, path: &Path, what: &str) -> Result<(), Error> {
        let old = fs::read(path).map_err(|error| Error::file(path, error))?;
        let copy = self.beside(path, "old", |copy| fs::read(copy).is_ok_and(|it| it == old));
        if !copy.exists() {
            fs::copy(path, &copy).map_err(|error| Error::file(&copy, error))?;
        }
        terminal::note(format!("{what} is kept in {}.", copy.display()));
        Ok(())
    }

    /// The first of `PATH.old`, `PATH.old2`... for the `extension` `old` that has no other use in
    /// this run, and where there is nothing, or only what `will_do`.
    pub fn beside(&self, path: &Path, extension: &str, will_do: impl Fn(&Path) -> bool) -> PathBuf {
        let is_free = |name: &PathBuf| {
            let is_usable = || !name.is_symlink() && !files::is_stream(name) && will_do(name);
            !self.taken.contains_key(&Place::of(name)) && (files::is_vacant(name) || is_usable())
        };
        numbered(path, extension).find(is_free).unwrap_or_default()
    }
}

/// `PATH.old`, `PATH.old2` and so on without end, for the `extension` `old`.
pub fn numbered(path: &Path, extension: &str) -> impl Iterator<Item = PathBuf> {
    let number = |number| if number > 1 { format!("{number}") } else { String::new() };
    (1_u64..).map(move |it| path.with_added_extension(format!("{extension}{}", number(it))))
}

/// What the file at `path` holds, if there is one.
pub fn content(path: &Path) -> Result<Option<String>, Error> {
    /// No output is as large, so a start of this size is enough to refuse the file.
    const MAX_BYTES: u64 = 256 << 20;
    let read = || files::read_start(path, MAX_BYTES).map_err(|error| Error::file(path, error));
    Ok(path
        .is_file()
        .then(read)
        .transpose()?
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}
