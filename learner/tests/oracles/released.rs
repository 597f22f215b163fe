//! Files as version 0.1.0 wrote them, which every later one must open whole.

use std::fs;

use ostend_grammar::interpret::{Interpreter, Node};
use ostend_grammar::{Checked, Grammar};
use ostend_learner::oracle::{Identity, Journal, Start};
use ostend_learner::refine;
use tempfile::TempDir;

const GRAMMAR: &str = include_str!("released/json.ostend");
/// Pairs of lines: a grammar's file and an input as JSON, then the tree that the release gave it.
const TREES: &str = include_str!("released/trees.txt");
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

/// A node as `label:kind@start..end(children)`.
fn show(node: Node, parser: &Interpreter, grammar: &Grammar) -> String {
    let label = node.label().map_or(String::new(), |it| format!("{}:", parser.label_name(it)));
    let children = Vec::from_iter(node.children().map(|it| show(it, parser, grammar))).join(" ");
    let inside = node.kind().rule().map_or(String::new(), |_| format!("({children})"));
    format!("{label}{}@{:?}{inside}", node.kind().name(grammar), node.span())
}

#[test]
fn grammars_of_format_1_keep_their_trees() {
    let lines = Vec::from_iter(TREES.lines());
    assert_eq!(lines.len(), 2 * 12);
    for pair in lines.chunks(2) {
        let (file, input) = pair[0].split_once(' ').unwrap();
        let path = format!("{}/tests/oracles/released/{file}", env!("CARGO_MANIFEST_DIR"));
        let checked = Checked::read(&fs::read_to_string(path).unwrap(), file).unwrap();
        let input: String = serde_json::from_str(input).unwrap();
        let parser = Interpreter::new(&checked);
        let tree = parser.parse(&input).unwrap();
        assert_eq!(show(tree.root(), &parser, checked.grammar()), pair[1], "{}", pair[0]);
    }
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
