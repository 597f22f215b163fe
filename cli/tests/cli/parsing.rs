//! `check`, `parse` and `generate`.

use std::fs;

use crate::support::Dir;

const LISTS: &str = "ostend 1
list = \"(\" items:(WORD | list)* \")\" ;
WORD = /[a-z]+/ ;
skip = /[ \\n]+/ ;
";

fn dir() -> Dir {
    let dir = Dir::new();
    dir.write("g.ostend", LISTS);
    dir.write("good", "(a (b))");
    dir.write("bad", "(a\n 1)");
    dir
}

#[test]
fn check_gives_each_file_a_verdict() {
    let dir = dir();
    dir.ostend("check g.ostend good").exits(0).prints("accept good");
    let run = dir.ostend("check g.ostend bad good").exits(1).prints("reject bad\naccept good\n");
    run.says("bad:2:2: expected `(`, `)` or WORD, found `1`").says("2 |  1)\n  |  ^");
    dir.ostend("check g.ostend absent good").exits(2).says("absent").prints("accept good");
    dir.ostend("check g.ostend good --max-depth 0").exits(1).says("nested more than 0");
    dir.ostend("check g.ostend good --rule lst").exits(2).says("no rule is called `lst`");
}

#[test]
fn check_reads_lines_however_they_were_saved() {
    let dir = dir();
    for end in ["\r\n", "\r"] {
        let lines = ["\u{FEFF}\"(\\u0061)\"", "", "\"(\"", ""].join(end);
        let run = dir.piped("check g.ostend --jsonl -", &lines);
        assert_eq!(run.exits(1).stdout, "accept\nreject\n");
    }
    let run = dir.piped("check g.ostend --jsonl -", "\"()\"\n()\n").exits(2).says("line 2");
    assert_eq!(run.stdout, "");
}

#[test]
fn a_snippet_is_short_and_cannot_steer_the_terminal() {
    let dir = dir();
    dir.write(
        "long",
        format!("({}\u{1B}[2J\u{9B}\u{202E}{}", "a ".repeat(50_000), "b".repeat(1000)),
    );
    let run = dir.ostend("check g.ostend long").exits(1).says("long:1:100002:");
    assert!(run.stderr.len() < 600 && !run.stderr.contains(['\u{1B}', '\u{9B}', '\u{202E}']));
}

#[test]
fn a_faulty_grammar_is_shown_in_place() {
    let dir = dir();
    dir.write("g.ostend", "ostend 1\na = \"x\" | \"x\" \"y\"? ;");
    dir.ostend("check g.ostend good").exits(2).says("g.ostend:2:5").says("gets there: \"x\"");
}

#[test]
fn a_byte_order_mark_takes_no_column_in_a_grammar_and_is_named_in_an_input() {
    let dir = dir();
    dir.write("marked", "\u{FEFF}()").write("new.ostend", "\u{FEFF}ostend 9\r\n");
    dir.ostend("check g.ostend marked").exits(1).says("found a byte order mark");
    dir.ostend("check new.ostend good").exits(2).says("new.ostend:1:1");
}

#[test]
fn parse_prints_text_or_json() {
    let dir = dir();
    let text = dir.piped("parse g.ostend -", "(a)").exits(0).stdout;
    assert_eq!(text, "list 0..3\n  \"(\" 0..1\n  items:WORD 1..2 \"a\"\n  \")\" 2..3\n");
    let json = dir.ostend("parse g.ostend good --format json").exits(0).stdout;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let word =
        serde_json::json!({"kind": "WORD", "label": "items", "start": 4, "end": 5, "text": "b"});
    assert_eq!(json["children"][2]["children"][1], word);
}

#[test]
fn parse_names_each_of_several_files() {
    let dir = dir();
    let run = dir.ostend("parse g.ostend good bad good").exits(1).says("bad:2:2");
    let tree = dir.ostend("parse g.ostend good").stdout;
    assert_eq!(run.stdout, format!("==> good <==\n{tree}").repeat(2));
    dir.ostend("parse g.ostend absent good").exits(2).says("absent").prints(&tree);
    let json = dir.ostend("parse g.ostend -H good --format json").exits(0).stdout;
    assert!(json.starts_with(r#"{"file":"good","kind":"list","#), "{json}");
}

#[test]
fn the_output_for_many_files_is_the_same_for_any_number_of_jobs() {
    let dir = dir();
    // The first file takes longest, so that later ones are done before it.
    let text = |n: usize| format!("({}{}", "a ".repeat(3000 / (n * n + 1)), [")", "?"][n % 7 / 6]);
    let names = Vec::from_iter((0..120).map(|n| n.to_string()));
    names.iter().enumerate().for_each(|(n, name)| _ = dir.write(name, text(n)));
    dir.write("lines", String::from_iter((0..120).map(|n| format!("{:?}\n", text(n)))));
    let names = names.join(" ");
    for line in [
        format!("check g.ostend {names}"),
        format!("parse g.ostend {names} --recover --format json"),
        "check g.ostend --jsonl lines".to_owned(),
    ] {
        let [one, five] = [1, 5].map(|jobs| dir.ostend(&format!("{line} -j {jobs}")).exits(1));
        assert_eq!(one.stdout.lines().count(), 120);
        assert_eq!((one.stdout, one.stderr), (five.stdout, five.stderr));
    }
}

#[test]
fn parse_recovers_when_asked() {
    let dir = dir();
    assert_eq!(dir.ostend("parse g.ostend bad").exits(1).stdout, "");
    dir.ostend("parse g.ostend bad --recover").exits(1).prints("<error> 4..5 \"1\"\n  \")\" 5..6");
}

#[test]
fn generate_checks_and_leaves_an_unchanged_file_alone() {
    let dir = dir();
    dir.ostend("generate g.ostend -o p.rs --check").exits(1).says("missing");
    dir.ostend("generate g.ostend -o p.rs").exits(0);
    assert_eq!(dir.read("p.rs"), dir.ostend("generate g.ostend").exits(0).stdout);
    let modified = || fs::metadata(dir.path("p.rs")).unwrap().modified().unwrap();
    dir.write("p.rs", dir.read("p.rs").replace('\n', "\r\n"));
    let before = modified();
    dir.ostend("generate g.ostend -o p.rs --check").exits(0);
    dir.ostend("generate g.ostend -o p.rs").exits(0);
    dir.write("g.ostend", LISTS.replace("a-z", "a-y"));
    dir.ostend("generate g.ostend -o p.rs --check").exits(1).says("stale");
    dir.write("g.ostend", "ostend 1\nlist = (");
    dir.ostend("generate g.ostend -o p.rs").exits(2);
    assert_eq!(modified(), before);
}

#[test]
fn generate_shows_why_a_grammar_is_inexact() {
    let dir = dir();
    dir.write("g.ostend", format!("{LISTS}\ninexact \"it rejects \\u{{FEFF}}()\" ;"));
    dir.ostend("generate g.ostend").exits(0).says("inexact:\n    \"it rejects \\u{feff}()\"");
}

#[test]
fn an_error_is_shown_in_its_line_whatever_ends_the_lines() {
    let dir = Dir::new();
    for end in ["\n", "\r\n", "\r"] {
        let grammar = "ostend 1\nletters = \"a\"* ;\nskip = /\\s/ ;\n";
        dir.write("g.ostend", grammar.replace('\n', end))
            .write("in", "a\na\na?\na".replace('\n', end));
        dir.ostend("check g.ostend in").exits(1).says("in:3:2").says("3 | a?\n");
        dir.ostend("parse g.ostend in --recover").exits(1).says("in:3:2").says("3 | a?\n");
        dir.write("g.ostend", "ostend 1\n\nletters = other ;\n# Last.\n".replace('\n', end));
        dir.ostend("check g.ostend in")
            .exits(2)
            .says("g.ostend:3:11")
            .says("3 | letters = other ;");
    }
}

#[test]
fn a_utf16_file_is_refused_as_such_by_every_reader() {
    let dir = dir();
    let oracle = crate::toy::server("list");
    dir.write("example", "()");
    for (mark, bytes) in [
        ("\u{FEFF}", u16::to_le_bytes as fn(_) -> _),
        ("\u{FEFF}", u16::to_be_bytes),
        ("", u16::to_le_bytes),
    ] {
        dir.write("wide", Vec::from_iter(format!("{mark}(x)\r\n").encode_utf16().flat_map(bytes)));
        for line in [
            "check g.ostend wide".to_owned(),
            "check g.ostend --jsonl wide".to_owned(),
            "parse g.ostend wide".to_owned(),
            "generate wide".to_owned(),
            "learn --lines wide --no-oracle".to_owned(),
            format!("learn example --dictionary wide {oracle}"),
            format!("learn example --reject wide {oracle}"),
            format!("verify g.ostend wide {oracle}"),
        ] {
            dir.ostend(&line).exits(2).says("wide: this file is UTF-16; save it as UTF-8");
        }
    }
    dir.write("g.ostend", "ostend 1\nnames = /([a-z]\\x00)+/ ;").write("names", "a\0b\0");
    dir.ostend("check g.ostend names").exits(0);
}
