//! Learning over a grammar that is already there.

use crate::toy::{self, JSON, assert_language, server};

fn learn(options: &str) -> String {
    format!("learn in --no-oracle-words {} {options}", server("list"))
}

#[test]
fn only_a_grammar_as_it_was_learned_is_overwritten() {
    let dir = toy::lists();
    dir.ostend(&learn("-o g.ostend")).exits(0);
    let learned = dir.read("g.ostend");
    dir.write("g.ostend", format!("\u{FEFF}{}", learned.replace('\n', "\r\n\r\n")));
    dir.ostend(&learn("-o g.ostend")).exits(0);
    assert_eq!(dir.read("g.ostend"), learned);

    for edited in [format!("{learned}# mine\n"), learned.replace('x', "z"), JSON.to_owned()] {
        dir.write("g.ostend", &edited).ostend(&learn("-o g.ostend")).exits(2).says("--refine");
        assert_eq!(dir.read("g.ostend"), edited);
    }
    dir.ostend(&learn("-o g.ostend --force")).exits(0);
    assert_eq!(dir.read("g.ostend"), learned);
    assert_eq!(dir.entries(), ["g.ostend", "in"]);
}

#[test]
fn refining_keeps_the_users_words_and_shows_the_change() {
    let mine = (JSON
        .replace(" | \"null\"", "")
        .replace("object", "table")
        .replace("NUMBER", "NUM"))
    .replace("member = STRING \":\" value", "# One entry.\nmember = key:STRING \":\" is:value");
    let mine = mine.replace("\narray", "\n\n\n  array");
    let dir = toy::with_examples("json", &["null"]);
    dir.write("g.ostend", &mine);
    let refine = format!("learn in --refine g.ostend {}", server("json"));
    dir.ostend(&refine).exits(0).says("\n+ value = ").says("g.ostend.old");

    assert_language(&dir, &["{\"a\": [null, -1.5e3, true]}"], &["nil"]);
    let refined = dir.read("g.ostend");
    for kept in ["\ntable ", "\nNUM ", "# One entry.\nmember", "key:STRING \":\" is:value"] {
        assert!(refined.contains(kept), "no {kept:?} in:\n{refined}");
    }
    assert_eq!(mine.lines().zip(refined.lines()).filter(|(a, b)| a != b).count(), 1, "{refined}");
    assert_eq!(dir.read("g.ostend.old"), mine);
    // It is still the user's.
    dir.ostend(&format!("learn in -o g.ostend {}", server("json"))).exits(2).says("by hand");
}

#[test]
fn refining_with_nothing_new_changes_nothing() {
    let dir = toy::lists();
    dir.ostend(&learn("-o g.ostend")).exits(0);
    let learned = dir.read("g.ostend");
    dir.ostend(&learn("--refine g.ostend")).exits(0).says("Nothing in g.ostend has changed");
    assert_eq!(dir.read("g.ostend"), learned);
    assert_eq!(dir.entries(), ["g.ostend", "in"]);
}

#[test]
fn an_exact_grammar_comes_back_byte_for_byte() {
    let mine = JSON.replace(" = ", "=").replace(" ;\n", "; # mine\r\n\n");
    let dir = toy::json();
    let refine = format!("learn in --refine g.ostend -o new.ostend {}", server("json"));
    dir.write("g.ostend", &mine).ostend(&refine).exits(0).says("Nothing in g.ostend has changed");
    assert_eq!(dir.read("new.ostend"), mine);
}

#[test]
fn a_counterexample_narrows_what_a_lenient_oracle_taught() {
    let dir = toy::json();
    let oracle = server("json lenient");
    dir.ostend(&format!("learn in -o g.ostend {oracle}")).says("Wrote");
    let rejects = "--reject-text {}{} --reject-text ''";
    dir.ostend(&format!("learn in --refine g.ostend {rejects} {oracle}")).exits(0);
    assert_language(&dir, &["[null, 1e5]"], &["", "1 2", "[][]"]);
    // They are recorded now, and need not be given again.
    dir.ostend(&format!("learn in --refine g.ostend {oracle}")).exits(0);
    assert_language(&dir, &["[null, 1e5]"], &["", "1 2", "[][]"]);
    dir.ostend(&format!("learn in -o g.ostend {oracle}")).says("rejected \"{}{}\" on purpose");
}

#[test]
fn refining_that_is_cut_short_leaves_the_grammar_alone() {
    let dir = toy::json();
    dir.write("g.ostend", JSON);
    let line = format!("learn in --refine g.ostend --max-queries 200 {}", server("json"));
    dir.ostend(&line).exits(3).says("Wrote g.ostend.partial");
    assert_eq!(dir.read("g.ostend"), JSON);
}
