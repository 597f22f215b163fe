//! `compare`, and `learn` with a teacher or with examples alone.

use std::fs;
use std::path::Path;

use crate::support::Dir;

fn grammar(rules: &str) -> String {
    format!("ostend 1\n{rules}")
}

/// A folder with a copy of `examples/papers`.
fn examples() -> Dir {
    let dir = Dir::new();
    for entry in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/papers")).unwrap()
    {
        let entry = entry.unwrap();
        dir.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    dir
}

#[test]
fn the_commands_of_the_examples_succeed() {
    let dir = examples();
    let readme = dir.read("README.md");
    let commands: Vec<&str> =
        readme.lines().filter_map(|line| line.strip_prefix("ostend ")).collect();
    assert_eq!(commands.len(), 7);
    for command in commands {
        let ran = dir.ostend(command).exits(0);
        assert!(
            !command.starts_with("compare") || ran.stdout.starts_with("equal: "),
            "{}",
            ran.stdout
        );
    }
}

#[test]
fn the_papers_examples_take_the_known_queries() {
    let dir = examples();
    for (example, prefix, derivative) in [("3-1", 10, 2), ("3-4", 27, 5), ("4-4", 42, 5)] {
        dir.ostend(&format!("learn --teacher example-{example}.ostend -o g.ostend"))
            .exits(0)
            .says(&format!("from {prefix} prefix and {derivative} derivative queries"))
            .says("It is proved");
        dir.ostend(&format!("compare g.ostend example-{example}.ostend"))
            .exits(0)
            .prints("equal: ");
        dir.ostend("generate g.ostend").exits(0).prints("pub fn parse");
    }
}

#[test]
fn explain_shows_the_run() {
    let dir = examples();
    dir.ostend("learn --teacher example-3-4.ostend --explain -o g.ostend")
        .exits(0)
        .prints("complete \"ba\": \"bacab\"\n")
        .prints("same \"bb\" _ \"bb\" and \"b\" _ \"b\": yes\n")
        .prints("# Node characterization table")
        .prints("digraph cover {")
        .prints("[label=\"L_X_S\", style=dashed]");
    dir.ostend("learn --teacher example-3-1.ostend --explain=run -o g.ostend").exits(0);
    assert!(dir.read("run/characteristic-cover.dot").starts_with("digraph characteristic_cover {"));
    assert!(dir.read("run/run.txt").contains("start: P0 P1 P0\n"));

    let ran = dir.ostend("learn --teacher example-3-1.ostend --explain").exits(0).says("digraph");
    assert!(ran.stdout.starts_with("ostend 1") && !ran.stdout.contains("digraph"));
}

#[test]
fn letters_stay_text_in_a_graph() {
    let dir = Dir::new();
    dir.write("t.ostend", grammar(r#"s = "\"" | "\\" | "\n" | "&" ;"#));
    let ran = dir.ostend("learn --teacher t.ostend --explain -o g.ostend").exits(0);
    ran.prints(r#"[label="\""]"#)
        .prints(r#"[label="\\\\"]"#)
        .prints(r#"[label="\\n"]"#)
        .prints("\"&amp;\"");
}

#[test]
fn a_teacher_with_trivia_keeps_its_lexer() {
    let dir = Dir::new();
    dir.write(
        "t.ostend",
        grammar(r#"sum = DIGITS ("+" DIGITS)* ; DIGITS = /[0-9]+/ ; skip = / +/ ;"#),
    );
    dir.ostend("learn --teacher t.ostend").exits(0).prints("DIGITS").prints("skip");
    let spelt = dir.ostend("learn --teacher t.ostend --tokens chars").exits(0).says("It is proved");
    assert!(!spelt.stdout.contains("skip"));
}

#[test]
fn a_grammar_that_is_not_simple_cannot_teach() {
    let dir = Dir::new();
    dir.write("t.ostend", grammar(r#"stmt = "if" stmt ("else" stmt)?! | "x" ;"#));
    dir.ostend("learn --teacher t.ostend -o g.ostend")
        .exits(2)
        .says("t.ostend")
        .says("rule `stmt` nests");
    assert!(!dir.path("g.ostend").exists());
}

#[test]
fn a_program_teaches() {
    let dir = examples();
    dir.write("t.ostend", grammar(r#"e = "i" | "-" e | "+" e e | "*" e e ;"#));
    let learn = "learn --teacher-command 'python3 teacher.py' -o g.ostend";
    dir.ostend(learn).exits(0).says("if the language is simple");
    dir.ostend("compare g.ostend t.ostend").exits(0).prints("equal: ");
    dir.ostend(&format!("{learn} --max-queries 5")).exits(2).says("raise --max-queries");

    dir.write(
        "teacher.py",
        dir.read("teacher.py").replace(
            "prefix + \"i\" * count",
            "None if prefix == \"-i\" else prefix + \"i\" * count",
        ),
    );
    dir.ostend(learn).exits(2).says("complete \"-\": \"-i\"\n  complete \"-i\": no");
}

#[test]
fn a_failing_program_is_named_with_its_cause() {
    let dir = Dir::new();
    for (script, cause) in [
        ("echo broken >&2", "ended without an answer\nits standard error:\nbroken"),
        ("read q; echo ab; read q", "it answered `ab`, but that is not JSON"),
        (r#"read q; echo '"ab"'; read q; echo '"c"'; read q"#, "\"c\" is not in the alphabet"),
        ("sleep 60", "no answer came"),
    ] {
        dir.write("teach.sh", script);
        let timeout = if script.starts_with("sleep") { "100ms" } else { "60" };
        dir.ostend(&format!("learn --teacher-command 'sh teach.sh' --timeout {timeout}"))
            .exits(2)
            .says(cause);
    }
    dir.ostend("learn --teacher-command no-such-teacher")
        .exits(2)
        .says("error: the teacher: cannot run `no-such-teacher`: program not found");
}

#[test]
fn a_person_stops_and_resumes() {
    let dir = examples();
    let learn = "learn --ask -o g.ostend";
    dir.piped(learn, "ab\naaa\na\nab\nababa\n:stop\n").exits(2).says("g.ostend.answers");
    dir.ostend(&format!("{learn} --tokens words")).exits(2).says("are for --tokens chars");
    dir.piped(learn, "y\na\nab\nabbabba\ny\nb\n\n").exits(0).says("Going on from");
    dir.ostend("compare g.ostend example-3-1.ostend").exits(0).prints("equal: ");

    dir.write("notes.txt", "mine");
    dir.ostend("learn --ask --answers notes.txt").exits(2).says("notes.txt: not a file of answers");
    assert_eq!(dir.read("notes.txt"), "mine");
}

#[test]
fn examples_alone_give_one_of_three_outcomes() {
    let dir = examples();
    let learn = "learn --lines formulas.txt --no-oracle --tokens words -o g.ostend";
    dir.ostend(learn).exits(0).says("is minimal").says("rests on the examples alone");
    dir.ostend(&format!("{learn} --very-simple")).exits(0);
    let wider = dir.ostend("compare g.ostend formulas.ostend").exits(1).prints("wider: ");
    wider.prints("only g.ostend accepts \"exists a p ( a )\" (a shortest)");

    dir.write("json.txt", "t\nn\n[]\n[n]\n");
    let listed = dir
        .ostend("learn --lines json.txt --no-oracle")
        .exits(2)
        .says("json.txt:2: \"n\"")
        .says("json.txt:4");
    assert!(!listed.stderr.contains("json.txt:1"));

    dir.write("one.txt", "abcdefghijklmnopqrstuvwxyzkgcoaiqemsuwybdfhjlnprtvx.");
    dir.ostend("learn one.txt --no-oracle -o g.ostend").exits(3).says("not proved minimal");
    dir.ostend("check g.ostend one.txt").exits(0);
    assert!(dir.read("g.ostend").contains("inexact"));
}

#[test]
fn compare_names_the_relation_and_its_witnesses() {
    let dir = Dir::new();
    dir.write("some", grammar(r#"s = "a"+ ;"#))
        .write("any", grammar("s = /a+/? ;"))
        .write("even", grammar(r#"s = "aa"* ;"#));
    dir.ostend("compare some any")
        .exits(1)
        .prints("narrower: ")
        .prints("only any accepts \"\" (a shortest)");
    dir.ostend("compare any even").exits(1).prints("wider: ").prints("only even accepts nothing");
    dir.ostend("compare some even")
        .exits(1)
        .prints("incomparable: ")
        .prints("only some accepts \"a\"");
    dir.ostend("compare some missing").exits(2).says("missing");
}

#[test]
fn compare_does_not_call_a_search_a_proof() {
    let dir = Dir::new();
    dir.write("a", grammar(r#"s = x:W "=" $x ; W = /[ab]+/ ;"#))
        .write("b", grammar(r#"s = x:W "=" $x ; W = /(a|b)+/ ;"#));
    let ran = dir.ostend("compare a b").exits(0).prints("no difference found, which is no proof");
    assert!(!ran.stdout.contains("equal"));
}
