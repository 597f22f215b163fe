//! Where examples come from, and what is said of those that cannot be used.

use std::fs::File;

use crate::support::Dir;
use crate::toy::{self, assert_lists, server};

fn learn(paths: &str) -> String {
    format!("learn {paths} -o g.ostend --no-oracle-words {}", server("list"))
}

#[test]
fn files_folders_lists_and_standard_input_give_one_grammar() {
    let dir = toy::with_examples("list", &["(x)", "(y(x)y)"]);
    dir.ostend(&learn("in")).exits(0);
    let grammar = dir.read("g.ostend");
    dir.write("deep/a/b/c", "(x)").write("deep/d", "(y(x)y)");
    dir.write("deep/.hidden", "junk").write("deep/.git/config", "junk");
    dir.write("list", "\u{FEFF}(y(x)y)\r\n\r\n  \r\n(x)\r\n");
    dir.write("cr", "(y(x)y)\r(x)\r");
    for paths in ["in/1.list in/0.list", "deep", "--lines list", "--lines cr", "in/1.list -"] {
        dir.piped(&learn(paths), "(x)").exits(0).says("2 examples");
        assert_eq!(dir.read("g.ostend"), grammar, "from {paths}");
    }
}

#[test]
fn the_output_is_no_example_and_overwrites_none() {
    let dir = toy::lists();
    let oracle = server("list");
    for _ in 0..2 {
        dir.ostend(&format!("learn in -o in/g.ostend {oracle}")).exits(0).says("4 examples");
    }
    dir.ostend(&format!("learn in -o in/0.list {oracle}")).exits(2).says("overwrite");
    dir.ostend(&format!("learn in/0.list -o in/0.list {oracle}")).exits(2).says("overwrite");
    assert_eq!(dir.read("in/0.list"), "()");
}

#[test]
fn nothing_to_read_or_nowhere_to_write_is_an_error() {
    let dir = toy::lists();
    dir.write("empty/.keep", "");
    dir.ostend(&learn("empty")).exits(2).says("empty: no examples");
    dir.ostend(&learn("nowhere")).exits(2).says("nowhere: ");
    dir.ostend(&learn("")).exits(2).says("no examples");
    dir.ostend(&format!("learn in -o a/b.ostend {}", server("list"))).exits(2).says("a/b.ostend");
    assert_eq!(dir.entries(), ["empty", "in"]);
}

#[test]
fn unusable_examples_are_listed_together_and_can_be_skipped() {
    let dir = toy::lists();
    dir.write("in/latin", b"(\xE9)").write("in/wrong", "(z)");
    dir.write("in/marked", "\u{FEFF}()").write("in/ended", "()\n");
    File::create(dir.path("in/huge")).unwrap().set_len(1 << 30).unwrap();
    for (options, status) in [("in", 2), ("in --skip-invalid", 0)] {
        dir.ostend(&learn(options))
            .exits(status)
            .says("5 of 9 examples")
            .says("in/latin: not UTF-8")
            .says("in/huge: larger than the limit of 16 MiB")
            .says("in/wrong: the oracle rejects it\n")
            .says("in/marked: the oracle rejects it, only because of its byte order mark")
            .says("in/ended: the oracle rejects it, only because of its last newline");
    }
    assert_lists(&dir);
}

#[test]
fn a_line_is_named_by_its_number() {
    let dir = Dir::new();
    dir.write("list", "()\n\n(z)\n");
    dir.ostend(&learn("--lines list")).exits(2).says("list:3: the oracle rejects it");
}

#[test]
fn an_option_that_would_be_ignored_is_an_error() {
    let dir = toy::lists();
    dir.ostend("learn in --no-oracle --reject-text x").exits(2).says("cannot be used with");
}
