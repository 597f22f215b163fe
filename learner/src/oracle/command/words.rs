//! Words that an oracle may know though no example shows them.
//!
//! A parser has its keywords among its constants, usually side by side. So the likeliest words are
//! those that stand alone there, near one that the examples use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use object::{Object, ObjectSection, SectionKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::identity::libraries;
use super::{Command, CommandOracle, Trace};
use crate::Example;
use crate::oracle::Limits;

/// Each word costs a query or two.
const MAX_WORDS: usize = 300;
const MAX_FILE_BYTES: u64 = 128 << 20;
/// More code than this holds too many letters by chance.
const MAX_CODE_BYTES: usize = 2 << 20;
/// How many words away a word of the examples still counts as near.
const REACH: usize = 6;

impl Command {
    /// Words from the program, its scripts and its libraries, likeliest first. This runs the
    /// program once.
    pub fn words(&self, examples: &[Example]) -> Vec<String> {
        let shortest = examples.iter().map(|it| it.text.as_str()).min_by_key(|it| (it.len(), *it));
        let limits = Limits::default();
        let oracle = CommandOracle::new(self.clone(), limits.clone()).ok();
        let trace = oracle.zip(shortest).map(|(oracle, example)| oracle.trace(example));
        self.words_in(&trace.unwrap_or_default(), examples, &limits)
    }

    /// Like [`Command::words`], from a run that has been traced. Gives up at the `limits`.
    pub fn words_in(&self, trace: &Trace, examples: &[Example], limits: &Limits) -> Vec<String> {
        let known: FxHashSet<&[u8]> = (examples.iter())
            .take_while(|_| limits.check().is_ok())
            .flat_map(|example| occurrences(example.text.as_bytes()).map(|found| found.word))
            .filter(|word| word.len() > 2)
            .collect();
        let mut scores: FxHashMap<String, f64> = FxHashMap::default();
        for path in self.files_with_words(trace).into_iter().take_while(|_| limits.check().is_ok())
        {
            let Some(constants) = constants(&path) else { continue };
            for (word, score) in score_words(&constants, &known) {
                *scores.entry(String::from_utf8_lossy(word).into_owned()).or_default() += score;
            }
        }
        let mut ranked: Vec<(String, f64)> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        ranked.into_iter().take(MAX_WORDS).map(|(word, _)| word).collect()
    }

    fn files_with_words(&self, trace: &Trace) -> BTreeSet<PathBuf> {
        // What this program links too is the platform's, and knows nothing of the language.
        let platform = env::current_exe().map(|own| libraries(&own)).unwrap_or_default();
        let platform: Vec<PathBuf> = platform.into_iter().flat_map(fs::canonicalize).collect();
        let mut files = vec![self.program.clone()];
        files.extend(self.arguments.iter().map(|argument| self.directory.join(argument)));
        files.extend(libraries(&self.program));
        files.extend(trace.binaries.iter().cloned());
        files.into_iter().flat_map(fs::canonicalize).filter(|it| !platform.contains(it)).collect()
    }
}

/// The constants of a binary, each between NULs, or all of a script.
fn constants(path: &Path) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
    let bytes = fs::read(path).ok()?;
    let Ok(binary) = object::File::parse(bytes.as_slice()) else { return Some(bytes) };
    let mut constants = Vec::new();
    let mut add = |constant: &[u8]| constants.extend(constant.iter().chain(&[0]));
    for section in binary.sections() {
        let data = section.data().unwrap_or_default();
        match section.kind() {
            SectionKind::ReadOnlyData | SectionKind::ReadOnlyString => add(data),
            // A compiler makes four letters one operand, and the next opcode may look like a fifth.
            SectionKind::Text if data.len() <= MAX_CODE_BYTES => {
                let runs = data.split(|byte| !byte.is_ascii_lowercase());
                runs.filter(|run| matches!(run.len(), 4 | 5)).for_each(|run| add(&run[..4]));
            }
            _ => {}
        }
    }
    Some(constants)
}

struct Occurrence<'a> {
    word: &'a [u8],
    /// It is a whole string constant, or is quoted.
    alone: bool,
}

/// The runs of letters in `bytes` that could be keywords.
fn occurrences(bytes: &[u8]) -> impl Iterator<Item = Occurrence<'_>> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut end = 0;
    bytes.chunk_by(move |a, b| in_word(a) == in_word(b)).filter_map(move |word| {
        end += word.len();
        let plausible = (2..=16).contains(&word.len()) && word.iter().all(u8::is_ascii_alphabetic);
        let before = (end - word.len()).checked_sub(1).map_or(0, |index| bytes[index]);
        let after = bytes.get(end).copied().unwrap_or(0);
        let alone = before == after && matches!(after, 0 | b'"' | b'\'');
        let in_text = [before, after].iter().all(|byte| matches!(byte, 0 | b'\n' | b' '..=b'~'));
        (plausible && in_text).then_some(Occurrence { word, alone })
    })
}

fn score_words<'a>(constants: &'a [u8], known: &FxHashSet<&[u8]>) -> FxHashMap<&'a [u8], f64> {
    let found: Vec<Occurrence<'_>> = occurrences(constants).collect();
    let anchors: Vec<bool> = found.iter().map(|at| at.alone && known.contains(at.word)).collect();
    let mut tallies: FxHashMap<&[u8], (f64, f64)> = FxHashMap::default();
    for (index, at) in found.iter().enumerate() {
        // Two letters in a row turn up by chance in any table of numbers.
        let weight = if at.word.len() > 2 { 1.0 } else { 0.2 };
        let near = index.saturating_sub(REACH)..found.len().min(index + REACH + 1);
        let near = near.filter(|&other| anchors[other] && found[other].word != at.word);
        let nearness: f64 = near.map(|other| 1.0 / other.abs_diff(index) as f64).sum();
        let (count, best) = tallies.entry(at.word).or_default();
        *count += weight;
        *best = best.max(weight * (1.0 + 2.0 * nearness) * if at.alone { 1.0 } else { 0.25 });
    }
    // A word is the likelier for being one of few.
    let crowd = (tallies.len() as f64 + 100.0).sqrt();
    let score = |(count, best): (f64, f64)| best * (1.0 + count.ln_1p()) / crowd;
    tallies.into_iter().map(|(word, tally)| (word, score(tally))).collect()
}
