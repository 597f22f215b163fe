//! No output costs the user a file.

use crate::support::Dir;
use crate::toy::{self, JSON, assert_language, server};

const LISTS: &str = "ostend 1\n# My notes.\nlist = \"(\" (\"x\" | \"y\" | list)* \")\" ;\n";

fn learn(options: &str) -> String {
    format!("learn in --no-oracle-words {} {options}", server("list log=log"))
}

/// Each command that writes, as a line that ends in `-o` or its kin, with the file that it writes.
fn writers() -> Vec<(String, &'static str)> {
    let mut lines = vec![
        (learn("-o out"), "out"),
        (learn("--report out"), "out"),
        ("learn in/1.list --no-oracle -o out".to_owned(), "out"),
        ("learn --teacher g.ostend -o out".to_owned(), "out"),
        ("learn --teacher g.ostend --explain=out".to_owned(), "out/cover.dot"),
        ("generate g.ostend -o out".to_owned(), "out"),
        ("diagram g.ostend -o out".to_owned(), "out"),
        ("diagram g.ostend --svg -o out".to_owned(), "out"),
        ("man -o out".to_owned(), "out/ostend-learn.1"),
    ];
    for format in ostend_grammar::export::Format::ALL {
        let file = if format.name() == "tree-sitter" { "Out/grammar.js" } else { "Out" };
        lines.push((format!("export g.ostend --format {} -o Out", format.name()), file));
    }
    lines
}

#[test]
fn an_output_replaces_its_own_kind_but_nothing_that_a_user_wrote_or_edited() {
    for (line, file) in writers() {
        let dir = toy::lists();
        dir.write("g.ostend", LISTS);
        for mine in ["my notes", JSON] {
            dir.write(file, mine).ostend(&line).exits(2).says(file).says("--force");
            assert_eq!(dir.read(file), mine, "{line}");
        }
        assert!(!dir.path("log").exists(), "{line} started work");

        dir.ostend(&format!("{line} --force")).exits(0);
        let written = dir.read(file);
        dir.write(file, format!("\u{FEFF}{}", written.replace('\n', "\r\n")));
        dir.ostend(&line).exits(0);
        assert!(!dir.path(&format!("{file}.old")).exists(), "{line}");

        let edited = format!("{written}# mine\n");
        dir.write(file, &edited).ostend(&line).exits(2).says(file);
        assert_eq!(dir.read(file), edited, "{line}");
    }
}

#[test]
fn not_even_force_replaces_an_input() {
    let dir = toy::lists();
    let script = format!("{} list serve", toy::path());
    dir.write("g.ostend", LISTS).write("words", "x").write("bad", "(").write("oracle.sh", &script);
    std::fs::hard_link(dir.path("in/0.list"), dir.path("link")).unwrap();
    let scripted = "learn in --oracle 'sh oracle.sh' --oracle-mode persistent";
    let cases = [
        (learn("-o in/0.list"), "an example"),
        (learn("-o link"), "an example"),
        (learn("--report in/../in/0.list"), "an example"),
        (learn("--journal in/0.list"), "an example"),
        (learn("--dictionary words -o words"), "a dictionary"),
        (learn("--reject bad --report bad"), "an input to reject"),
        (learn("--refine g.ostend -o new --report g.ostend"), "the grammar to refine"),
        (learn("-o new --report ./new"), "the report would overwrite the grammar"),
        (learn("-o new --journal new"), "the journal would overwrite the grammar"),
        (learn("-o new --report new.journal"), "the report would overwrite the journal"),
        (format!("{scripted} -o oracle.sh"), "the oracle's"),
        ("learn --teacher-command 'sh oracle.sh' -o oracle.sh".to_owned(), "the teacher's"),
        ("learn --teacher g.ostend -o g.ostend".to_owned(), "the teacher's grammar"),
        ("learn --ask -o new --answers new".to_owned(), "would overwrite the grammar"),
        ("generate g.ostend -o g.ostend".to_owned(), "the grammar itself"),
    ];
    let before = dir.entries();
    for (line, role) in cases {
        dir.ostend(&format!("{line} --force")).exits(2).says(role);
        assert_eq!(dir.entries(), before, "{line}");
    }
    let contents = ["in/0.list", "words", "bad", "g.ostend", "oracle.sh"].map(|it| dir.read(it));
    assert_eq!(contents, ["()", "x", "(", LISTS, &script]);
}

#[test]
fn a_stopped_run_writes_beside_a_finished_grammar_and_beside_a_users_file() {
    let dir = toy::lists();
    dir.ostend(&learn("-o g.ostend")).exits(0);
    let finished = dir.read("g.ostend");
    dir.write("g.ostend.partial", "mine");
    for limit in ["--max-queries 30", "--max-queries 40 --force", "--max-time 1ns"] {
        dir.ostend(&learn(&format!("-o g.ostend {limit}"))).exits(3).says("g.ostend.partial2");
        assert_eq!(dir.read("g.ostend"), finished);
    }
    assert_eq!(dir.read("g.ostend.partial"), "mine");
}

#[test]
fn a_run_that_ends_with_a_narrower_grammar_keeps_the_earlier_one() {
    let dir = toy::lists();
    dir.ostend(&learn("-o g.ostend")).exits(0);
    let finished = dir.read("g.ostend");
    dir.write("g.ostend.old", "mine");
    dir.ostend("learn in/1.list --no-oracle -o g.ostend").says("g.ostend.old2");
    assert_language(&dir, &["(x)"], &["(y)"]);
    assert_eq!([dir.read("g.ostend.old"), dir.read("g.ostend.old2")], ["mine", &finished]);
}

#[test]
fn a_parser_without_a_checksum_is_copied_before_it_is_replaced() {
    let dir = Dir::new();
    let earlier = format!("{}\nfn mine() {{}}\n", ostend_codegen::MARK);
    dir.write("g.ostend", LISTS).write("p.rs", &earlier);
    dir.ostend("generate g.ostend -o p.rs").exits(0).says("p.rs.old");
    assert_eq!(dir.read("p.rs.old"), earlier);
}

#[test]
fn a_missing_folder_and_a_file_in_place_of_one_are_named() {
    let dir = toy::lists();
    dir.write("g.ostend", LISTS).write("file", "mine");
    for line in [&learn(""), "generate g.ostend", "export g.ostend --format logos"] {
        dir.ostend(&format!("{line} -o no/out")).exits(2).says("no/out: its folder does not exist");
    }
    for line in ["export g.ostend --format tree-sitter -o", "sample g.ostend --corpus", "man -o"] {
        dir.ostend(&format!("{line} file")).exits(2).says("file: this is not a folder");
    }
}
