//! What a journal held when it was opened, and whether that is still true.

use std::collections::{BTreeMap, VecDeque};
use std::io::BufRead;
use std::path::Path;
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::record::{Record, read_line};
use super::{JournalError, MAGIC, Recorded, VERSION, VERSION_WITH_OUTPUT, header, path_key};
use crate::oracle::{Identity, Oracle, Stop, Verdict};

/// How many answers of each kind the oracle must repeat before a journal is trusted.
const SPOT_CHECKS: usize = 16;
/// So many are left if the last streak has to be repeated too.
const MIN_SPOT_CHECKS: usize = 4;
/// An outage is noticed before it has lasted for this many queries.
const MAX_STREAK: usize = 64;

#[derive(Default)]
pub struct Past {
    header: String,
    pub answers: FxHashMap<u128, VecDeque<Recorded>>,
    /// Rejected and accepted inputs with the lowest digests, which is a fair sample.
    samples: [BTreeMap<u128, String>; 2],
    /// The first input that was accepted, which is an example.
    example: Option<String>,
    streak: Streak,
    /// Where the last whole record ends.
    pub sound_bytes: u64,
}

/// The records at the end that have one verdict. The run may have ended in an outage.
#[derive(Default)]
struct Streak {
    accepted: bool,
    last_inputs: VecDeque<String>,
}

impl Past {
    pub fn read(reader: &mut impl BufRead) -> Result<Self, JournalError> {
        let first = read_line(reader)?;
        let known = [VERSION, VERSION_WITH_OUTPUT];
        if !known.iter().any(|version| format!("{MAGIC}{version}\n").starts_with(&first)) {
            let version = first.strip_prefix(MAGIC).ok_or(JournalError::Foreign)?.trim();
            let is_later = !known.contains(&version) && version.parse::<u32>().is_ok();
            return Err(if is_later {
                JournalError::Version(version.to_owned())
            } else {
                JournalError::Damaged
            });
        }
        let mut past = Past { header: read_line(reader)?, ..Past::default() };
        past.sound_bytes = (first.len() + past.header.len()) as u64;
        while let Some((record, bytes)) = Record::read(reader)? {
            past.add(record);
            past.sound_bytes += bytes;
        }
        Ok(past)
    }

    fn add(&mut self, Record { input, accepted, output }: Record) {
        let digest = xxh3_128(input.as_bytes());
        self.answers
            .entry(digest)
            .or_default()
            .push_back((verdict(accepted), output.map(Box::from)));
        if accepted {
            self.example.get_or_insert_with(|| input.clone());
        }
        let sample = &mut self.samples[usize::from(accepted)];
        sample.insert(digest, input.clone());
        if sample.len() > SPOT_CHECKS {
            sample.pop_last();
        }
        if self.streak.accepted != accepted {
            self.streak = Streak { accepted, ..Streak::default() };
        }
        if !self.streak.last_inputs.contains(&input) {
            self.streak.last_inputs.push_back(input);
        }
        if self.streak.last_inputs.len() > MAX_STREAK {
            self.streak.last_inputs.pop_front();
        }
    }

    pub fn count(&self) -> usize {
        self.answers.values().map(VecDeque::len).sum()
    }

    /// Whether the oracle, which `identify` has just said is `now`, is the one that gave these
    /// answers, the last of them when the file was `written`.
    pub fn still_holds(
        &self,
        now: &Identity,
        written: SystemTime,
        identify: &dyn Fn() -> Identity,
        oracle: &mut dyn Oracle,
    ) -> Result<bool, JournalError> {
        if self.header.split_whitespace().next() != header(now).split_whitespace().next() {
            return Ok(false);
        }
        let spare = SPOT_CHECKS.saturating_sub(self.streak.last_inputs.len().div_ceil(2));
        let mut is_repeated =
            repeats(oracle, self.streak.last_inputs.iter(), self.streak.accepted)?;
        for (sample, accepted) in self.samples.iter().zip([false, true]) {
            let sample = sample.values().take(spare.max(MIN_SPOT_CHECKS));
            is_repeated = is_repeated && repeats(oracle, sample, accepted)?;
        }
        if !self.has_same_files(now, written, &identify()) {
            return Ok(false);
        }
        if !is_repeated && self.is_down(oracle)? {
            return Err(JournalError::Down);
        }
        Ok(is_repeated)
    }

    /// Whether the oracle accepts nothing that it did. Its answers are not to be lost for that.
    fn is_down(&self, oracle: &mut dyn Oracle) -> Result<bool, Stop> {
        for input in self.example.iter().chain(self.samples[1].values().take(MIN_SPOT_CHECKS)) {
            if oracle.ask_one(input)? == Verdict::Accept {
                return Ok(false);
            }
        }
        Ok(self.example.is_some())
    }

    fn has_same_files(&self, now: &Identity, written: SystemTime, afterwards: &Identity) -> bool {
        let fields = self.header.split_whitespace();
        let mut then: BTreeMap<&str, &str> = fields.filter_map(|it| it.split_once('=')).collect();
        let is_older = |path: &Path| {
            path.metadata().and_then(|it| it.modified()).is_ok_and(|it| it <= written)
        };
        let all_hold = now.files.iter().all(|(path, stamp)| {
            let is_same = match then.remove(path_key(path).as_str()) {
                Some(recorded) => recorded == format!("{stamp:x}"),
                // It may have been there all along, and unknown to the run that wrote the journal.
                None => is_older(path),
            };
            // A file that changed just now, while the oracle ran, is one that it writes, such as a log.
            is_same || afterwards.files.get(path) != Some(stamp)
        });
        for path in afterwards.files.keys() {
            then.remove(path_key(path).as_str());
        }
        all_hold && then.is_empty()
    }
}

/// Whether `oracle` gives this verdict on all `inputs`. One slip of a flaky oracle is no change.
fn repeats<'i>(
    oracle: &mut dyn Oracle,
    inputs: impl Iterator<Item = &'i String>,
    accepted: bool,
) -> Result<bool, Stop> {
    for input in inputs {
        let mut answer = oracle.ask_one(input)?;
        if answer == verdict(!accepted) {
            answer = oracle.ask_one(input)?;
        }
        if answer != verdict(accepted) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn verdict(accepted: bool) -> Verdict {
    if accepted { Verdict::Accept } else { Verdict::Reject }
}
