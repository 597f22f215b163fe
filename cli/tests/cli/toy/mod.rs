//! The oracle that the tests question, built on first use with nothing but `rustc`.

// Declared only so that it is formatted and linted with the rest.
#[allow(dead_code)]
mod program;

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::LazyLock;
use std::{env, fs};

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;

use crate::support::Dir;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/toy/program.rs");
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("toy");
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified(&program) < modified(&source) {
        // Test processes may race to build it. The first wins, so that it never changes under one.
        let stale = modified(&program);
        let draft = program.with_file_name(format!("toy{}", process::id()));
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "-O", "-o"]).arg(&draft).arg(&source);
        assert!(rustc.status().unwrap().success());
        if modified(&program) == stale {
            fs::rename(draft, &program)
        } else {
            fs::remove_file(draft)
        }
        .unwrap();
    }
    program
});

/// The program's path, quoted for a command line.
pub fn path() -> String {
    shlex::try_quote(PROGRAM.to_str().unwrap()).unwrap().into_owned()
}

/// The option that makes the program the oracle, with these `arguments`.
pub fn oracle(arguments: &str) -> String {
    format!("--oracle {}", shlex::try_quote(&format!("{} {arguments}", path())).unwrap())
}

/// Like [`oracle`], in persistent mode.
pub fn server(arguments: &str) -> String {
    format!("{} --oracle-mode persistent", oracle(&format!("{arguments} serve")))
}

/// A folder with examples of the `list` language in `in/`.
pub fn lists() -> Dir {
    with_examples("list", &["()", "(x)", "(y(x)y)", "((xy)(()))"])
}

/// A folder with examples of JSON in `in/`. None has a `null`.
pub fn json() -> Dir {
    with_examples(
        "json",
        &[
            "{\"name\": \"ostend\", \"tags\": [\"a\", \"b\\n\"], \"stable\": false}\n",
            "[1, -2.5, 3e10, 0]\n",
            "{\"a\": {\"b\": [], \"c\": {}}, \"d\": true}\n",
            "[[\"\\u00e9\", [true]], {\"x\": 10}]\n",
        ],
    )
}

pub fn with_examples(extension: &str, examples: &[&str]) -> Dir {
    let dir = Dir::new();
    for (number, example) in examples.iter().enumerate() {
        dir.write(&format!("in/{number}.{extension}"), example);
    }
    dir
}

/// Asserts what `g.ostend` makes of some inputs.
#[track_caller]
pub fn assert_language(dir: &Dir, accepted: &[&str], rejected: &[&str]) {
    let text = dir.read("g.ostend");
    let checked = Checked::read(&text, "g.ostend").unwrap();
    let parser = Interpreter::new(&checked);
    for (inputs, wanted) in [(accepted, true), (rejected, false)] {
        for input in inputs {
            assert_eq!(parser.accepts(input), wanted, "on {input:?}:\n{text}");
        }
    }
}

#[track_caller]
pub fn assert_lists(dir: &Dir) {
    assert_language(dir, &["(((((yyx)))x)())"], &["", "x", "(()", "()()", "(z)"]);
}

/// The grammar of JSON, as one would write it.
pub const JSON: &str = r#"ostend 1
value  = object | array | STRING | NUMBER | "true" | "false" | "null" ;
object = "{" (member ("," member)*)? "}" ;
member = STRING ":" value ;
array  = "[" (value ("," value)*)? "]" ;
STRING = /"([^"\\\x00-\x1F]|\\["\\\/bfnrt]|\\u[0-9a-fA-F]{4})*"/ ;
NUMBER = /-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?/ ;
skip   = /[ \t\r\n]+/ ;
"#;
