//! Runs docs/tutorial.md. Each `sh` block is a script, and a `text` block after it is what it prints.
//! Also holds the README to the grammar that it quotes.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::{Dir, Ran};

#[test]
fn the_tutorial_does_what_it_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let page = fs::read_to_string(root.join("docs/tutorial.md")).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_ostend")).parent().unwrap().to_owned();
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths([programs].into_iter().chain(env::split_paths(&path))).unwrap();
    let dir = Dir::new();

    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).collect();
    let mut scripts = 0;
    for (index, block) in blocks.iter().enumerate() {
        let Some(script) = block.strip_prefix("sh\n") else { continue };
        let mut shell = Command::new("sh");
        shell.args(["-ec", &format!("exec 2>&1\n{script}")]).current_dir(dir.path(""));
        shell.env("PATH", &path).env("OSTEND", root).env("CARGO_NET_OFFLINE", "true");
        shell.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("tutorial"));
        let ran = Ran::from(shell.output().unwrap()).exits(0);
        if let Some(expected) = blocks.get(index + 1).and_then(|next| next.strip_prefix("text\n")) {
            assert!(matches(expected, &ran.stdout), "{script}\nprints\n{}", ran.stdout);
        }
        scripts += 1;
    }
    assert!(scripts > 5);
}

#[test]
fn the_readme_quotes_the_learned_grammar() {
    let unaligned = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let grammar = unaligned(include_str!("../../../docs/grammars/lua.ostend"));
    let (_, rest) = include_str!("../../../README.md").split_once("```text").unwrap();
    for line in rest.split_once("```").unwrap().0.lines() {
        assert!(grammar.contains(&unaligned(line)), "{line}");
    }
}

/// Whether `actual` is `expected`, in which `...` stands for any text.
fn matches(expected: &str, actual: &str) -> bool {
    let Some((start, rest)) = expected.split_once("...") else { return expected == actual };
    let Some(actual) = actual.strip_prefix(start) else { return false };
    (0..=actual.len()).filter_map(|skipped| actual.get(skipped..)).any(|tail| matches(rest, tail))
}
