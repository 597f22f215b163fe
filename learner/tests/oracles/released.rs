//! Files as version 0.1.0 wrote them, which every later one must open whole.

use std::fs;

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;
use ostend_learner::oracle::{Identity, Journal, Start};
use ostend_learner::refine;
use tempfile::TempDir;

const GRAMMAR: &str = include_str!("released/json.ostend");
/// Its oracle was the program `/tmp/toy`, for the language of [`LISTS`].
const JOURNAL: &[u8] = include_bytes!("released/lists.journal");
const LISTS: &str = "ostend 1\nlist = \"(\" (\"x\" | \"y\" | list)* \")\" ;";

#[test]
fn a_learned_grammar_keeps_its_language_its_rejects_and_its_seal() {
    let checked = Checked::read(GRAMMAR, "json.ostend").unwrap();
    let (grammar, parser) = (checked.grammar(), Interpreter::new(&checked));
    let rules: Vec<&str> = grammar.rules.iter().map(|rule| rule.name.as_str()).collect();
    assert_eq!(rules, ["value", "object", "array", "member"]);
    assert!(parser.accepts(r#"{"a\u00e9": [null, -1.5e3, true, false, {}]}"#));
    assert!(!["", "{}{}", "[1,]", "01"].iter().any(|input| parser.accepts(input)));
    assert_eq!(Vec::from_iter(refine::rejects(grammar)), ["", "{}{}"]);
    assert!(refine::is_untouched(GRAMMAR));
}

#[test]
fn a_journal_is_resumed_with_all_its_answers() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().join("journal");
    fs::write(&path, JOURNAL).unwrap();
    let identify = || Identity {
        settings: 0xd4eb28ba8e2b8a8b50a3e986ddacef18,
        files: [("/tmp/toy".into(), 0x57ef1018f6a1bca99900fb)].into(),
    };
    let lists = Checked::read(LISTS, "lists.ostend").unwrap();
    let parser = Interpreter::new(&lists);
    let (_, start) = Journal::open(&path, &identify, &mut |it: &str| parser.accepts(it)).unwrap();
    assert_eq!(start, Start::Resumed(396));
    assert_eq!(fs::read(&path).unwrap(), JOURNAL);
}
