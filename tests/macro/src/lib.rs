//! Tests of the macro.

#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

#[derive(ostend_derive::Parser)]
#[ostend(grammar = "../grammars/awkward.ostend")]
struct Type;

#[derive(ostend_derive::Parser)]
#[ostend(grammar = "../grammars/config.ostend", module = settings)]
struct Config<T>(T);

#[test]
fn parsers_share_a_module() {
    assert_eq!(Type::validate("p p .").unwrap_err().found(), r#type::Kind::End);
    let tree: settings::Tree<'_> = Config::<()>::parse("a = 1;").unwrap();
    assert_eq!(tree.root().entries().count(), 1);
    assert_eq!(Config::<()>::recover("a = 1 b = 2;").1.len(), 1);
}

/// The package that trybuild compiles the cases in, to which their paths are relative.
struct Package(PathBuf);

impl Package {
    fn new() -> Self {
        // Cargo is asked, as trybuild asks it: no file marks a target folder that it did not make.
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
        let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
        let target = Path::new(metadata["target_directory"].as_str().unwrap());
        let package = Package(target.join("tests/trybuild").join(env!("CARGO_PKG_NAME")));
        _ = fs::remove_dir_all(package.0.join("data"));
        _ = fs::remove_dir_all(package.0.with_file_name("ostend"));
        package
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.join("data").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Builds and runs a program with plain cargo, which alone decides whether to compile it.
    fn build(&self) -> Build {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--offline", "--bin", "learned", "--target-dir", ".."]);
        cargo.current_dir(&self.0).env_remove("CARGO_TARGET_DIR").env("CARGO_INCREMENTAL", "0");
        let output = cargo.args(["--color", "never"]).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{log}");
        match fs::remove_file(self.0.join("data/asked")) {
            Ok(()) => Build::Learned,
            Err(_) if log.contains("Compiling") => Build::Compiled,
            Err(_) => Build::Nothing,
        }
    }
}

/// The most that a build had to do.
#[derive(Debug, PartialEq, Eq)]
enum Build {
    Nothing,
    Compiled,
    Learned,
}

/// An oracle for runs of some letters, which leaves a mark when it is started. Its script names
/// neither the module nor the file that they come from.
const ORACLE: &str = "\
import re, sys
from rules.letters import LETTERS
open('data/' + 'asked', 'w')
pattern = b'[' + LETTERS + open('data/' + 'more' + '.txt', 'rb').read() + b']+'
for n in sys.stdin.buffer:
    print(int(bool(re.fullmatch(pattern, sys.stdin.buffer.read(int(n))))), flush=True)
";

/// An oracle that prints the value of an expression in which `+` binds more tightly than `*`.
const PRODUCTS: &str = "\
import math, re, sys
def value(text):
    while inner := re.search(r'(?<![0-9])[(]([^()]*)[)](?![0-9])', text):
        text = text[:inner.start()] + str(value(inner[1])) + text[inner.end():]
    assert re.fullmatch('[0-9]+([+*][0-9]+)*', text)
    return math.prod(sum(map(int, factor.split('+'))) for factor in text.split('*'))
for n in sys.stdin.buffer:
    try:
        print(1, value(sys.stdin.buffer.read(int(n)).decode()), flush=True)
    except AssertionError:
        print(0, flush=True)
";

/// One test, since trybuild has one folder for the package.
#[test]
fn errors_are_clear_and_learning_is_cached_but_never_stale() {
    let package = Package::new();
    package.write("conflict.ostend", "ostend 1\nstart = \"a\" \"b\" | \"a\" \"b\" ;\n");
    package.write("malformed.ostend", "ostend 1\nstart = ( ;\n");
    package.write("inexact.ostend", "ostend 1\ninexact \"keys must differ\" ;\nstart = \"a\" ;\n");
    package.write("binary/image.png", b"\x89PNG");
    package.write("wide.ostend", b"\xFF\xFEo\0s\0");
    package.write("empty/.keep", "");
    package.write("prefixes.txt", "a\naa\n");
    package.write("foreign/c.txt", "c");
    package.write("words/1.txt", "abba");
    package.write("sums.txt", "x\n+ x x\n+ + x x x\n+ x + x x\n");
    package.write("products.txt", "7\n1+2*3\n(4*5)+60\n");
    package.write("products.py", PRODUCTS);
    package.write("oracle.py", ORACLE);
    package.write("rules/letters.py", "LETTERS = b'a'");
    package.write("more.txt", "b");
    trybuild::TestCases::new().compile_fail("ui/errors_*.rs");
    _ = fs::remove_file(package.0.join("data/asked"));

    let manifest = package.0.join("Cargo.toml");
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/learned.rs");
    let binary = format!("\n[[bin]]\nname = \"learned\"\npath = {program:?}\n");
    fs::write(&manifest, fs::read_to_string(&manifest).unwrap() + &binary).unwrap();
    package.write("wanted.txt", "a b");
    assert_eq!(package.build(), Build::Learned);
    assert!(!package.0.join("target").exists(), "the cache belongs in the real target folder");
    assert_eq!(package.build(), Build::Nothing);
    package.write("words/1.txt", "abba");
    assert_eq!(package.build(), Build::Compiled, "an example was saved unchanged");
    let changes = [
        ("words/one more.txt", "b", "a b"),
        ("rules/letters.py", "LETTERS = b'ac'", "a b c"),
        ("more.txt", "bd", "a b c d"),
    ];
    for (file, content, wanted) in changes {
        package.write(file, content);
        package.write("wanted.txt", wanted);
        assert_eq!(package.build(), Build::Learned, "{file} has changed");
    }
    assert_eq!(package.build(), Build::Nothing);
}
