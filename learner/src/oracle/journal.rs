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
//! A record answers one query, once. An input that was asked about three times thus gets its three
//! answers in turn, and a vote comes out as it did.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

use super::{Identity, Oracle, Stop, Verdict, lock};

const MAGIC: &str = "ostend journal ";
const VERSION: &str = "1";
/// How many answers of each kind the oracle must repeat before a journal is trusted.
const SPOT_CHECKS: usize = 16;

/// Why a journal cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    /// The file is something else, and has been left alone.
    #[error("this file is not a journal")]
    Foreign,
    /// A later release wrote it.
    #[error("this journal has version {0}, which needs a later release of ostend")]
    Version(String),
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
    unused: FxHashMap<u128, VecDeque<Verdict>>,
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
        let now = header(&identify());
        let start = match past.answers.values().map(VecDeque::len).sum() {
            0 => Start::Fresh,
            count if past.still_holds(&now, identify, oracle)? => Start::Resumed(count),
            _ => Start::Outdated,
        };
        if !matches!(start, Start::Resumed(_)) {
            past = Past::default();
        }
        file.set_len(past.sound_bytes)?;
        file.seek(io::SeekFrom::End(0))?;
        if past.sound_bytes == 0 {
            file.write_all(format!("{MAGIC}{VERSION}\n{now}\n").as_bytes())?;
        }
        let book = Book { path: path.to_owned(), file, unused: past.answers };
        Ok((Journal(Arc::new(Mutex::new(book))), start))
    }

    /// Deletes the file.
    pub fn remove(self) -> io::Result<()> {
        fs::remove_file(&lock(&self.0).path)
    }

    fn replay(&self, input: &str) -> Option<Verdict> {
        lock(&self.0).unused.get_mut(&xxh3_128(input.as_bytes()))?.pop_front()
    }

    /// One unbuffered write, so that the record outlives the process.
    fn append(&self, input: &str, accepted: bool) -> Result<(), Stop> {
        let record = format!("{}{input}\n", record_head(input, accepted));
        let mut book = lock(&self.0);
        let written = book.file.write_all(record.as_bytes());
        written.map_err(|error| Stop::Failed(format!("{}: {error}", book.path.display())))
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

impl<O: Oracle> Oracle for Journalled<O> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let Some(journal) = self.journal.as_ref().filter(|_| !inputs.is_empty()) else {
            return self.oracle.ask(inputs);
        };
        let answer = |input: &&str| {
            if let Some(verdict) = journal.replay(input) {
                return Ok(verdict);
            }
            let verdict = self.oracle.ask_one(input)?;
            // A timeout may have been the machine's fault, so it is not held against the input.
            if verdict != Verdict::NoAnswer {
                journal.append(input, verdict == Verdict::Accept)?;
            }
            Ok(verdict)
        };
        inputs.iter().map(answer).collect()
    }
}

/// What a journal held when it was opened.
#[derive(Default)]
struct Past {
    header: String,
    answers: FxHashMap<u128, VecDeque<Verdict>>,
    /// Rejected and accepted inputs with the lowest digests, which is a fair sample.
    samples: [BTreeMap<u128, String>; 2],
    /// Where the last whole record ends.
    sound_bytes: u64,
}

impl Past {
    fn read(reader: &mut impl BufRead) -> Result<Self, JournalError> {
        let first = read_line(reader)?;
        let own = format!("{MAGIC}{VERSION}\n");
        if !own.starts_with(&first) {
            let version = first.strip_prefix(MAGIC).ok_or(JournalError::Foreign)?;
            return Err(JournalError::Version(version.trim().to_owned()));
        }
        let mut past = Past { header: read_line(reader)?, ..Past::default() };
        past.sound_bytes = (first.len() + past.header.len()) as u64;
        while let Some((input, accepted, bytes)) = read_record(reader)? {
            past.sound_bytes += bytes;
            let digest = xxh3_128(input.as_bytes());
            past.answers.entry(digest).or_default().push_back(verdict(accepted));
            let sample = &mut past.samples[usize::from(accepted)];
            sample.insert(digest, input);
            if sample.len() > SPOT_CHECKS {
                sample.pop_last();
            }
        }
        Ok(past)
    }

    /// Whether the oracle, whose header is `now`, is the one that gave these answers.
    fn still_holds(
        &self,
        now: &str,
        identify: &dyn Fn() -> Identity,
        oracle: &mut dyn Oracle,
    ) -> Result<bool, Stop> {
        if self.header.split_whitespace().next() != now.split_whitespace().next() {
            return Ok(false);
        }
        for (sample, accepted) in self.samples.iter().zip([false, true]) {
            for input in sample.values() {
                let mut answer = oracle.ask_one(input)?;
                if answer == verdict(!accepted) {
                    // One slip of a flaky oracle is no change.
                    answer = oracle.ask_one(input)?;
                }
                if answer != verdict(accepted) {
                    return Ok(false);
                }
            }
        }
        // A file that changed just now, while the oracle ran, is one that it writes, such as a log.
        let afterwards = header(&identify());
        let [then, now, afterwards] = [&self.header, now, &afterwards].map(stamps);
        let holds = |path| then.get(path) == now.get(path) || now.get(path) != afterwards.get(path);
        Ok(then.keys().chain(now.keys()).all(holds))
    }
}

fn verdict(accepted: bool) -> Verdict {
    if accepted { Verdict::Accept } else { Verdict::Reject }
}

fn header(identity: &Identity) -> String {
    let stamps = identity.files.iter().map(|(path, stamp)| {
        format!(" {:x}={stamp:x}", xxh3_64(path.as_os_str().as_encoded_bytes()))
    });
    format!("{:x}{}", identity.settings, stamps.collect::<String>())
}

fn stamps(header: &str) -> BTreeMap<&str, &str> {
    header.split_whitespace().filter_map(|field| field.split_once('=')).collect()
}

fn record_head(input: &str, accepted: bool) -> String {
    let checksum = xxh3_64_with_seed(input.as_bytes(), u64::from(accepted)) as u32;
    format!("{} {} {checksum:08x}\n", u8::from(accepted), input.len())
}

/// The next input, whether it was accepted, and the record's size; nothing if it is torn.
fn read_record(reader: &mut impl BufRead) -> io::Result<Option<(String, bool, u64)>> {
    let head = read_line(reader)?;
    let length = head.split(' ').nth(1).and_then(|length| length.parse::<u32>().ok());
    let Some(length) = length else { return Ok(None) };
    let mut body = Vec::new();
    let bytes = head.len() + reader.take(u64::from(length) + 1).read_to_end(&mut body)?;
    let accepted = head.starts_with('1');
    let ended = body.pop() == Some(b'\n');
    let input = String::from_utf8(body).ok();
    let input = input.filter(|input| ended && record_head(input, accepted) == head);
    Ok(input.map(|input| (input, accepted, bytes as u64)))
}

fn read_line(reader: &mut impl BufRead) -> io::Result<String> {
    const MAX_LINE_BYTES: u64 = 1 << 20;
    let mut line = Vec::new();
    reader.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    Ok(String::from_utf8_lossy(&line).into_owned())
}
