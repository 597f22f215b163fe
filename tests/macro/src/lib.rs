//! Tests of the macro.

#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};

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
        let binary = std::env::current_exe().unwrap();
        let target = binary.ancestors().find(|it| it.join("CACHEDIR.TAG").exists()).unwrap();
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

    /// Compiles and runs a program, and tells whether the oracle was started.
    fn asks_while_building(&self, program: &Path) -> bool {
        trybuild::TestCases::new().pass(program);
        fs::remove_file(self.0.join("data/asked")).is_ok()
    }
}

/// An oracle for runs of the given letters, which leaves a mark when it is started.
fn oracle(letters: &str) -> String {
    format!(
        "import re, sys\n\
         open('data/' + 'asked', 'w')\n\
         for n in sys.stdin.buffer:\n \
             print(int(bool(re.fullmatch(b'[{letters}]+', sys.stdin.buffer.read(int(n))))), flush=True)\n"
    )
}

/// One test, since trybuild has one folder for the package.
#[test]
fn errors_are_clear_and_learning_is_cached_but_never_stale() {
    let package = Package::new();
    package.write("conflict.ostend", "ostend 1\nstart = \"a\" \"b\" | \"a\" \"b\" ;\n");
    package.write("malformed.ostend", "ostend 1\nstart = ( ;\n");
    package.write("inexact.ostend", "ostend 1\ninexact \"keys must differ\" ;\nstart = \"a\" ;\n");
    package.write("binary/image.png", b"\x89PNG");
    package.write("empty/.keep", "");
    package.write("prefixes.txt", "a\naa\n");
    package.write("foreign/c.txt", "c");
    package.write("words/1.txt", "abba");
    package.write("sums.txt", "x\n+ x x\n+ + x x x\n+ x + x x\n");
    package.write("oracle.py", oracle("ab"));
    trybuild::TestCases::new().compile_fail("ui/errors_*.rs");
    _ = fs::remove_file(package.0.join("data/asked"));

    let program = Path::new("ui/learned.rs");
    package.write("wanted.txt", "a b");
    assert!(package.asks_while_building(program));
    assert!(!package.asks_while_building(program), "nothing has changed");
    package.write("words/2.txt", "b");
    assert!(package.asks_while_building(program), "there is a new example");
    package.write("oracle.py", oracle("abc"));
    package.write("wanted.txt", "a b c");
    assert!(package.asks_while_building(program), "the oracle has changed");
}
