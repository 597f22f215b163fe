//! Generates a parser with awkward names, and a second one that is named after the first one's code.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use ostend_codegen::Checked;

const GRAMMAR: &str = "awkward.ostend";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={GRAMMAR}");
    let out = env::var("OUT_DIR")?;
    let source = ostend_codegen::source(&Checked::read(&fs::read_to_string(GRAMMAR)?, GRAMMAR)?);
    let mirror = ostend_codegen::source(&Checked::read(&mirror(&source), "mirror")?);
    fs::write(Path::new(&out).join("parser.rs"), source)?;
    Ok(fs::write(Path::new(&out).join("mirror.rs"), mirror)?)
}

/// A grammar with a rule, a token and a label for each identifier in `source`.
fn mirror(source: &str) -> String {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let words = code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let is_name = |word: &&str| word.starts_with(|c: char| c.is_ascii_alphabetic());
    let mut names: BTreeSet<String> = words.filter(is_name).map(name_for).collect();
    // Long names are made from the grammar's own, and would only slow the build.
    names.retain(|name| {
        name != "skip" && name.split('_').filter(|word| word.len() > 1).count() <= 2
    });
    let list =
        |item: fn(&str) -> String| Vec::from_iter(names.iter().map(|it| item(it))).join(" | ");
    let (calls, labelled) = (list(str::to_owned), list(|it| format!("{it}:({it} TAG0)")));
    let mut text = format!(
        "ostend 2
        all0 = tag0:TAG0 ({calls}) $tag0 (&(all1) all1 | all2) ;
        all1 = {labelled} ;
        all2 = \"a\" TAG0 | \"a\" \"b\" END0 ;
        END0 = line end where needed ;
        skip = /\\s+/ ;
        only all2 in all0 ;
        contextual \"a\" ;
        TAG0 = /[a-z]+/ ;"
    );
    for (number, name) in names.iter().enumerate() {
        let token = name.to_uppercase();
        text += &format!("{name} = {token} ; {token} = /{number}_+/ ;\n");
    }
    text
}

/// The name that becomes `word` in generated code: `take_text` for `TakeText`, `e_n_d` for `END`.
fn name_for(word: &str) -> String {
    let parted =
        word.chars().flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c]));
    String::from_iter(parted).trim_start_matches('_').to_lowercase()
}
