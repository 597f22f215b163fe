//! The oracle that the tests question, built on first use with nothing but `rustc`.

// Declared only so that it is formatted and linted with the rest.
#[allow(dead_code)]
mod program;

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::LazyLock;
use std::{env, fs};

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
        if modified(&program) == stale { fs::rename(draft, &program) } else { fs::remove_file(draft) }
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
