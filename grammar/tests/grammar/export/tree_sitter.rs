//! The export to tree-sitter. `tests/tools/run` installs the tool.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ostend_grammar::export::{ExportError, Fidelity, Format, approximate, export, files};
use ostend_grammar::random::Features;
use ostend_grammar::{Checked, Sampler};

use super::cases::{Case, assert_agree, case, grammars, seed_count};
use crate::read;

/// Runs the tool in a folder, and gives its output. It may fail only on a text with an error.
fn tool(folder: &Path, arguments: &[&str]) -> String {
    let output = Command::new("tree-sitter").args(arguments).current_dir(folder).output().unwrap();
    let is_fine = output.status.success() || arguments[0] == "parse" && !output.stdout.is_empty();
    assert!(is_fine, "in {}: {}", folder.display(), String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The arguments with which the tool finds what [`built`] has made.
const LIBRARY: [&str; 4] = ["--lib-path", "case.so", "--lang-name", "case"];

/// A folder with the grammar's export, generated and compiled.
fn built(checked: &Checked, name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tree-sitter").join(name);
    let _ = fs::remove_dir_all(&folder);
    for file in files(checked, Format::TreeSitter, "Case", Fidelity::Approximate).unwrap() {
        let path = folder.join(file.path.unwrap());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, file.text).unwrap();
    }
    tool(&folder, &["generate", "--js-runtime", "native"]);
    tool(&folder, &["build", "--debug", "--output", "case.so"]);
    folder
}

fn verdicts(folder: &Path, case: &Case) -> String {
    let names = Vec::from_iter((0..case.inputs.len()).map(|number| format!("{number}.txt")));
    names
        .iter()
        .zip(&case.inputs)
        .for_each(|(name, it)| fs::write(folder.join(name), &it.0).unwrap());
    fs::write(folder.join("inputs"), names.join("\n")).unwrap();
    let report = tool(
        folder,
        &[&["parse", "--json-summary", "--quiet", "--paths", "inputs"], &LIBRARY[..]].concat(),
    );
    let verdict = |rest: &str| if rest.trim_start().starts_with("true") { '1' } else { '0' };
    report.split("\"successful\":").skip(1).map(verdict).collect()
}

#[test]
#[ignore = "needs tests/tools/run"]
fn it_gives_the_same_verdicts() {
    let learned = ["lua", "protobuf"].map(|name| {
        let path = format!("{}/../docs/grammars/{name}.ostend", env!("CARGO_MANIFEST_DIR"));
        let checked = read(&fs::read_to_string(path).unwrap());
        let mut sampler = Sampler::new(&checked, 1);
        let mut texts = sampler.cover();
        texts.extend((0..200).flat_map(|_| [sampler.sample(), sampler.near_miss()]).flatten());
        let case = case(&checked, Format::TreeSitter, texts);
        (case.unwrap_or_else(|error| panic!("{name}: {error}")), checked)
    });
    let mut others = grammars(seed_count(6), Features::ALL);
    let clashing = r#"ostend 1
        source_file = ("string" STRING | "AT" "@" | constructor)* ; constructor = "end" "??/"? ;
        STRING = /'[a-z]*'/ ; skip INVALID = " " ;"#;
    others.push(read(clashing));
    let count = others.len();
    let others =
        others.into_iter().filter_map(|checked| match case(&checked, Format::TreeSitter, vec![]) {
            Err(ExportError::Unsupported(_) | ExportError::TooLarge) => None,
            case => Some((case.unwrap(), checked)).filter(|it| !it.0.inputs.is_empty()),
        });
    let (cases, grammars): (Vec<_>, Vec<_>) = learned.into_iter().chain(others).unzip();
    println!("tree-sitter: {} of {} grammars exported", cases.len(), count + 2);
    assert!(cases.len() * 2 > count);
    let lines = cases.iter().zip(&grammars).zip(0..).map(|((case, checked), number)| {
        let folder = built(checked, &format!("{number}"));
        let verdicts = verdicts(&folder, case);
        tool(&folder, &[&["query", "queries/highlights.scm", "0.txt"], &LIBRARY[..]].concat());
        verdicts
    });
    assert_agree(&cases, lines.collect());
}

#[test]
#[ignore = "needs tests/tools/run"]
fn it_has_fields_precedence_and_highlights() {
    let checked = read(
        r#"ostend 2
        stmt = "if" condition:expr stmt ("else" otherwise:stmt)?! | ";" ;
        expr = operators NUMBER { left "+" ; prefix "-" ; right "^" } ;
        NUMBER = /[0-9]+/ ; skip = " " ; skip COMMENT = nested "(*" to "*)" ;"#,
    );
    let folder = built(&checked, "fields");
    fs::write(folder.join("input"), "if 1 + -2 ^ 3 ^ 4 if 5 ; else ; (* (* *) *)").unwrap();
    let tree = tool(&folder, &[&["parse", "--no-ranges", "input"], &LIBRARY[..]].concat());
    let wanted = "(source_file (stmt condition: (expr lhs: (expr (N)) rhs: (expr operand: \
        (expr lhs: (expr (N)) rhs: (expr lhs: (expr (N)) rhs: (expr (N)))))) \
        (stmt condition: (expr (N)) (stmt) otherwise: (stmt))) (comment))";
    assert_eq!(Vec::from_iter(tree.split_whitespace()).join(" "), wanted.replace('N', "number"));
    let captures =
        tool(&folder, &[&["query", "queries/highlights.scm", "input"], &LIBRARY[..]].concat());
    for (capture, text) in
        [("keyword", "else"), ("operator", "^"), ("number", "5"), ("comment", "(* (* *) *)")]
    {
        let is_it = |line: &str| line.contains(capture) && line.ends_with(&format!("`{text}`"));
        assert!(captures.lines().any(is_it), "{capture}\n{captures}");
    }
}

#[test]
fn what_it_cannot_express_is_named() {
    let message =
        |rules: &str, write: fn(&Checked, Format, &str) -> Result<String, ExportError>| {
            write(&read(&format!("ostend 2\n{rules}")), Format::TreeSitter, "G")
                .err()
                .map(|it| it.to_string())
        };
    for (rules, ending, has_approximation) in [
        (
            r#"a = b "x" "y" | c "x" "z" ; b = "w" ; c = "w" ;"#,
            "LR(1) does not settle in `c`",
            false,
        ),
        (r#"a = "x"*! "x"? "y" ;"#, "wins over the next part in `a`", false),
        (
            r#"a = e "+" "!" ; e = operators "x" { left "+" } ;"#,
            "`e` looks past an operator",
            false,
        ),
        (r#"e = operators "x" { none "<" } ;"#, "the `none` level of `e`", true),
        (r#"a = x:/[a-z]/ $x ;"#, "the echo in `a`", true),
        (r#"a = "x" | b ; b = "(" a ")" ; only "x" in b ;"#, "the restriction on \"x\"", true),
        (r#"a = "x" ; skip = " " ; tight end ;"#, "the `tight` line", true),
    ] {
        assert!(message(rules, export).is_some_and(|it| it.ends_with(ending)), "{rules}");
        assert_eq!(message(rules, approximate).is_none(), has_approximation, "{rules}");
    }
}
