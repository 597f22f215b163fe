//! `sample`, `export` and `diagram`.

use crate::support::Dir;

fn with_list() -> Dir {
    let dir = Dir::new();
    let rules = r#"list = "(" (WORD | list)* ")" ; apart = "!" ; WORD = /[a-z]+/ ; skip = /\s+/ ;"#;
    dir.write("g.ostend", format!("ostend 1\n{rules}"));
    dir
}

#[test]
fn samples_are_accepted_and_near_misses_rejected() {
    let dir = with_list();
    for (option, verdict, status) in [("", "accept\n", 0), ("--near-misses", "reject\n", 1)] {
        let line = format!("sample g.ostend -n 50 --seed 1 --jsonl {option}");
        let samples = dir.ostend(&line).exits(0).stdout.clone();
        assert_eq!(samples, dir.ostend(&line).stdout);
        dir.write("s.jsonl", &samples);
        assert_eq!(
            dir.ostend("check g.ostend --jsonl s.jsonl").exits(status).stdout,
            verdict.repeat(50)
        );
    }
}

#[test]
fn a_corpus_covers_the_rules_and_spares_other_files() {
    let dir = with_list();
    dir.write("corpus/sample-0-0001.txt", "mine");
    dir.ostend("sample g.ostend --cover --corpus corpus --extension txt").exits(0).says("`apart`");
    assert_eq!(dir.read("corpus/sample-0-0001.txt"), "mine");
    dir.ostend("check g.ostend corpus/sample-0-0002.txt").exits(0);
}

#[test]
fn a_grammar_without_sentences_is_an_error() {
    let dir = Dir::new();
    dir.write("g.ostend", "ostend 1\na = \"x\"*! \"x\" ;");
    dir.ostend("sample g.ostend").exits(2).says("g.ostend: found no sentence");
}

#[test]
fn an_export_is_named_after_its_file_and_a_refused_one_changes_nothing() {
    let dir = with_list();
    dir.ostend("export g.ostend --format ANTLR4 -o List.g4").exits(0);
    dir.ostend("export g.ostend --format antlr4 -o a-b.g4").exits(2).says("a-b.g4");
    dir.write("g.ostend", "ostend 1\na = x:/[a-z]/ $x ;");
    dir.ostend("export g.ostend --format antlr4 -o List.g4").exits(2).says("the echo in `a`");
    assert!(dir.read("List.g4").contains("grammar List;"));
}

#[test]
fn an_export_that_accepts_more_must_be_asked_for() {
    let dir = Dir::new();
    dir.write("g.ostend", "ostend 2\na = &(\"x\"* \"y\") \"x\"* \"y\" | \"x\"* \"z\" ;");
    dir.ostend("export g.ostend --format lark").exits(2).says("in `a`; --approximate");
    dir.ostend("export g.ostend --format lark --approximate -o g.lark").exits(0);
    assert!(dir.read("g.lark").contains("inexact: may accept more"));
}

#[test]
fn the_file_name_picks_the_kind_of_diagram() {
    let dir = with_list();
    for (file, start) in [("g.html", "<!DOCTYPE html>"), ("g.SVG", "<svg")] {
        dir.ostend(&format!("diagram g.ostend -o {file}")).exits(0);
        assert!(dir.read(file).starts_with(start));
    }
}

#[test]
fn the_grammar_itself_is_never_the_output() {
    let dir = with_list();
    for command in ["diagram", "export --format pest"] {
        dir.ostend(&format!("{command} g.ostend -o ./g.ostend")).exits(2).says("grammar itself");
    }
    assert!(dir.read("g.ostend").starts_with("ostend 1"));
}

#[test]
fn samples_keep_to_limits() {
    let dir = with_list();
    let samples = dir.ostend("sample g.ostend -n 50 --max-bytes 9 --max-depth 1 --jsonl").exits(0);
    for line in samples.stdout.lines() {
        let sample: String = serde_json::from_str(line).unwrap();
        assert!(sample.len() <= 9 && sample.matches('(').count() == 1, "{sample:?}");
    }
    dir.ostend("sample g.ostend --max-bytes 1").exits(2).says("within the limits");
}

#[test]
fn mutants_of_files_are_accepted() {
    let dir = with_list();
    dir.write("a", "(one (two))").write("bad", "(");
    let run = dir.ostend("sample g.ostend -n 30 --jsonl --mutate a bad").exits(0).says("bad:1:2");
    assert!(run.stdout.contains("(one ") && !run.stdout.contains("\"(one (two))\""));
    let verdicts = dir.piped("check g.ostend --jsonl -", &run.stdout).exits(0);
    assert_eq!(verdicts.stdout, "accept\n".repeat(30));
    dir.write("in/deep/a", dir.read("a"));
    assert_eq!(dir.ostend("sample g.ostend -n 30 --jsonl --mutate in").exits(0).stdout, run.stdout);
    dir.ostend("sample g.ostend --mutate bad").exits(2).says("accepts none of the files");
    dir.ostend("sample g.ostend --max-bytes 1 --mutate a").exits(2).says("no mutant");
}

#[test]
fn mutation_passes_over_what_is_not_text_and_names_what_is_wrong() {
    let dir = with_list();
    dir.write("in/a", "(one)").write("in/binary", b"(\xFF)").write("none/.hidden", "()");
    dir.ostend("sample g.ostend --mutate in").exits(0).says("in/binary").says("left out");
    dir.ostend("sample g.ostend --mutate in absent").exits(2).says("absent");
    dir.ostend("sample g.ostend --mutate none").exits(2).says("none: this folder has no files");
    dir.ostend("sample --mutate in g.ostend").exits(2).says("ostend sample <GRAMMAR> [OPTIONS]");
    dir.write("g.ostend", "ostend 1\na = \"(one)\" ;");
    dir.ostend("sample g.ostend --mutate in/a").exits(2).says("have other sentences?");
}

#[test]
fn an_export_to_tree_sitter_fills_a_folder_and_spares_an_edited_file() {
    let dir = with_list();
    dir.ostend("export g.ostend --format tree-sitter").exits(2).says("name a folder");
    let line = "export g.ostend --format tree-sitter -o out";
    for _ in 0..2 {
        dir.ostend(line).exits(0);
    }
    let script = dir.read("out/grammar.js");
    assert!(
        script.contains("name: \"g\"") && dir.read("out/src/scanner.c").contains("tree_sitter_g_")
    );
    let query = dir.read("out/queries/highlights.scm") + "(word) @type\n";
    dir.write("out/queries/highlights.scm", &query).write("g.ostend", "ostend 1\na = \"x\" ;");
    dir.ostend(line).exits(2).says("highlights.scm: this export was written or edited by hand");
    assert_eq!(
        (dir.read("out/grammar.js"), dir.read("out/queries/highlights.scm")),
        (script, query)
    );
}
