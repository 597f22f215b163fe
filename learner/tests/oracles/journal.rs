use std::fs;
use std::path::Path;

use ostend_learner::oracle::{Identity, Journal, JournalError, Journalled, Oracle, Start, Verdict};
use tempfile::TempDir;

/// A journal as the first release wrote it, which every later one must read.
const VERSION_1: &str =
    "ostend journal 1\n7\n1 2 95bc5faf\né\n0 3 75c1ad36\na\nb\n1 0 826f6703\n\n";

fn is_even(input: &str) -> bool {
    input.len().is_multiple_of(2)
}

fn open(path: &Path, mut oracle: fn(&str) -> bool) -> Result<(Journal, Start), JournalError> {
    Journal::open(path, &|| Identity { settings: 7, files: [].into() }, &mut oracle)
}

#[test]
fn version_1_is_written_and_read() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().join("journal");
    let (journal, _) = open(&path, is_even).unwrap();
    Journalled::new(is_even, Some(journal)).ask(&["é", "a\nb", ""]).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), VERSION_1);

    let (journal, start) = open(&path, is_even).unwrap();
    assert_eq!(start, Start::Resumed(3));
    let mut replay = Journalled::new(|_: &str| -> bool { panic!("asked again") }, Some(journal));
    assert_eq!(replay.ask(&["a\nb", "é"]).unwrap(), [Verdict::Reject, Verdict::Accept]);
}

#[test]
fn a_journal_cut_anywhere_keeps_its_whole_records_and_takes_more() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().join("journal");
    let mut kept = Vec::new();
    for length in 0..=VERSION_1.len() {
        fs::write(&path, &VERSION_1.as_bytes()[..length]).unwrap();
        let (journal, _) = open(&path, is_even).unwrap();
        Journalled::new(is_even, Some(journal)).ask(&["more"]).unwrap();
        let Start::Resumed(count) = open(&path, is_even).unwrap().1 else { panic!("at {length}") };
        kept.push(count - 1);
    }
    kept.dedup();
    assert_eq!(kept, [0, 1, 2, 3]);
}

#[test]
fn an_oracle_that_answers_otherwise_has_changed() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().join("journal");
    fs::write(&path, VERSION_1).unwrap();
    assert_eq!(open(&path, |input| input == "é").unwrap().1, Start::Outdated);
    assert_eq!(open(&path, is_even).unwrap().1, Start::Fresh);
}

#[test]
fn two_runs_cannot_share_a_journal() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().join("journal");
    let _first = open(&path, is_even).unwrap();
    assert!(matches!(open(&path, is_even), Err(JournalError::InUse)));
}
