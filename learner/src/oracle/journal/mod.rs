//! Answers on disk, so that an unfinished run can be taken up again.
//!
//! Version 1 of the file is a header and then a record for each answer, with digests in hex:
//!
//! ```text
//! ostend journal 1
//! SETTINGS PATH=STAMP PATH=STAMP...
//! VERDICT LENGTH CHECKSUM
//! INPUT
//! ```
//!
//! A file becomes version 2 with its first record that has the oracle's output. That has the
//! output's `LENGTH CHECKSUM` at the end of its first line, and the output right after the input.
//! The verdict is always the program's own, so it holds whatever is made of the output.
//!
//! A record answers one query, once. An input that was asked about three times thus gets its three
//! answers in turn, and a vote comes out as it did.

mod past;
mod record;

use std::collections::VecDeque;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use self::past::Past;
use self::record::{Record, read_line};
use super::{Answer, Identity, Oracle, Stop, Verdict, answer, lock};

const MAGIC: &str = "ostend journal ";
const VERSION: &str = "1";
const VERSION_WITH_OUTPUT: &str = "2";

/// A verdict, and the output if that was recorded.
type Recorded = (Verdict, Option<Box<str>>);

/// Why a journal cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    /// The file is something else, and has been left alone.
    #[error("this file is not a journal")]
    Foreign,
    /// A later release wrote it.
    #[error("this journal has version {0}, which needs a later release of ostend")]
    Version(String),
    /// Its first line has been changed, as by a conversion of line ends.
    #[error("this journal is damaged")]
    Damaged,
    /// The oracle seems to have an outage, and the journal has been left alone.
    #[error("the oracle now accepts nothing that it did when this journal was written")]
    Down,
    /// Another process has it open.
    #[error("another run is using this journal")]
    InUse,
    /// The oracle stopped while it was compared with the journal.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// The file cannot be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What opening a journal came upon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// No answers.
    Fresh,
    /// Answers of an oracle that has changed since. They are gone now.
    Outdated,
    /// This many answers, which will be replayed.
    Resumed(usize),
}

/// An open journal. Clones are handles to the same one.
#[derive(Clone, Debug)]
pub struct Journal(Arc<Mutex<Book>>);

#[derive(Debug)]
struct Book {
    path: PathBuf,
    file: File,
    /// Answers of earlier runs that have not been replayed yet, by the digest of their input.
    unused: FxHashMap<u128, VecDeque<Recorded>>,
    /// Whether this run has raised the file's version.
    is_marked: bool,
}

impl Journal {
    /// Opens or creates the journal at `path`. Its answers are kept only if `identify` gives what
    /// it gave when they were written, and `oracle` repeats a sample of them.
    pub fn open(
        path: &Path,
        identify: &dyn Fn() -> Identity,
        oracle: &mut dyn Oracle,
    ) -> Result<(Self, Start), JournalError> {
        let mut options = File::options();
        // It quotes the examples, which may be private.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.read(true).write(true).create(true).truncate(false).open(path)?;
        if !file.metadata()?.is_file() {
            return Err(JournalError::Foreign);
        }
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(JournalError::InUse);
        }
        let mut past = Past::read(&mut BufReader::new(&file))?;
        let (now, written) = (identify(), file.metadata()?.modified()?);
        let start = match past.count() {
            0 => Start::Fresh,
            count if past.still_holds(&now, written, identify, oracle)? => Start::Resumed(count),
            _ => Start::Outdated,
        };
        if !matches!(start, Start::Resumed(_)) {
            past = Past::default();
        }
        file.set_len(past.sound_bytes)?;
        file.seek(io::SeekFrom::End(0))?;
        if past.sound_bytes == 0 {
            file.write_all(format!("{MAGIC}{VERSION}\n{}\n", header(&now)).as_bytes())?;
        }
        let book = Book { path: path.to_owned(), file, unused: past.answers, is_marked: false };
        Ok((Journal(Arc::new(Mutex::new(book))), start))
    }

    /// Takes the answers out of the file that `keep` refuses, given an input and if it was accepted.
    pub fn retain(&self, keep: impl Fn(&str, bool) -> bool) -> io::Result<()> {
        let file = &mut lock(&self.0).file;
        file.rewind()?;
        let mut reader = BufReader::new(&*file);
        let start = read_line(&mut reader)?.len() + read_line(&mut reader)?.len();
        let mut kept = BufWriter::new(tempfile::tempfile()?);
        while let Some((record, _)) = Record::read(&mut reader)? {
            if keep(&record.input, record.accepted) {
                kept.write_all(record.text().as_bytes())?;
            }
        }
        let mut kept = kept.into_inner()?;
        kept.rewind()?;
        // The file itself must stay, since it holds the lock.
        file.set_len(start as u64)?;
        file.seek(io::SeekFrom::End(0))?;
        io::copy(&mut kept, file).map(drop)
    }

    /// Deletes the file.
    pub fn remove(self) -> io::Result<()> {
        fs::remove_file(&lock(&self.0).path)
    }

    /// A refusal that was recorded without its output cannot say what it was for.
    fn replay(&self, input: &str, with_output: bool) -> Option<Answer> {
        let mut book = lock(&self.0);
        let unused = book.unused.get_mut(&xxh3_128(input.as_bytes()))?;
        let serves = |(verdict, output): &Recorded| {
            !with_output || output.is_some() || *verdict == Verdict::Accept
        };
        let (verdict, output) = unused.remove(unused.iter().position(serves)?)?;
        Some(Answer { verdict, output: output.unwrap_or_default().into() })
    }

    fn append(&self, record: &Record) -> Result<(), Stop> {
        let mut book = lock(&self.0);
        let written = book.append(record);
        written.map_err(|error| Stop::Failed(format!("{}: {error}", book.path.display())))
    }
}

impl Book {
    /// One unbuffered write, so that the record outlives the process.
    fn append(&mut self, record: &Record) -> io::Result<()> {
        if record.output.is_some() && !self.is_marked {
            self.file.seek(io::SeekFrom::Start(MAGIC.len() as u64))?;
            self.file.write_all(VERSION_WITH_OUTPUT.as_bytes())?;
            self.file.seek(io::SeekFrom::End(0))?;
            self.is_marked = true;
        }
        self.file.write_all(record.text().as_bytes())
    }
}

/// An oracle whose answers go into a [`Journal`], and come out of it.
#[derive(Clone, Debug)]
pub struct Journalled<O> {
    oracle: O,
    journal: Option<Journal>,
}

impl<O> Journalled<O> {
    /// Wraps `oracle`. Without a journal, queries pass straight through.
    pub fn new(oracle: O, journal: Option<Journal>) -> Self {
        Journalled { oracle, journal }
    }
}

impl<O: Oracle> Journalled<O> {
    fn answer(&mut self, input: &str, with_output: bool) -> Result<Answer, Stop> {
        if let Some(answer) = self.journal.as_ref().and_then(|it| it.replay(input, with_output)) {
            return Ok(answer);
        }
        let answer = answer(&mut self.oracle, input, with_output)?;
        // A timeout may have been the machine's fault, so it is not held against the input.
        if let Some(journal) = self.journal.as_ref().filter(|_| answer.verdict != Verdict::NoAnswer)
        {
            let accepted = answer.verdict == Verdict::Accept;
            let is_telling = with_output && !(accepted && answer.output.is_empty());
            let output = is_telling.then(|| answer.output.clone());
            journal.append(&Record { input: input.to_owned(), accepted, output })?;
        }
        Ok(answer)
    }
}

impl<O: Oracle> Oracle for Journalled<O> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        if self.journal.is_none() || inputs.is_empty() {
            return self.oracle.ask(inputs);
        }
        inputs.iter().map(|input| Ok(self.answer(input, false)?.verdict)).collect()
    }

    fn ask_with_output(&mut self, inputs: &[&str]) -> Result<Vec<Answer>, Stop> {
        if self.journal.is_none() || inputs.is_empty() {
            return self.oracle.ask_with_output(inputs);
        }
        inputs.iter().map(|input| self.answer(input, true)).collect()
    }
}

fn header(identity: &Identity) -> String {
    let stamps =
        identity.files.iter().map(|(path, stamp)| format!(" {}={stamp:x}", path_key(path)));
    format!("{:x}{}", identity.settings, stamps.collect::<String>())
}

fn path_key(path: &Path) -> String {
    format!("{:x}", xxh3_64(path.as_os_str().as_encoded_bytes()))
}
