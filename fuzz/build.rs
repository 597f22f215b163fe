//! Generates the parsers that the `generated` target holds to the interpreter.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use ostend_grammar::{Checked, random};

fn main() -> Result<(), Box<dyn Error>> {
    let mut texts = Vec::new();
    for folder in ["../grammar/tests/grammars", "../tests/grammars"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in fs::read_dir(folder)? {
            texts.push(fs::read_to_string(entry?.path())?);
        }
    }
    texts.sort();
    // The tests use the lowest seeds.
    texts.extend((1000..1023).map(|seed| random::grammar(seed).grammar().to_string()));
    let beyond = (1000..1012).map(|seed| random::beyond_ll1(seed, random::Features::ALL));
    texts.extend(beyond.map(|checked| checked.grammar().to_string()));

    let (mut modules, mut list) = (String::new(), String::new());
    for (index, text) in texts.iter().enumerate() {
        let source = ostend_codegen::source(&Checked::read(text, "grammar")?);
        modules += &format!("mod parser_{index} {{\n{source}}}\n");
        list += &format!("({text:?}, agree::<parser_{index}::Start>),\n");
    }
    let source = format!("{modules}const PARSERS: &[(&str, Check)] = &[\n{list}];\n");
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("parsers.rs"), source)?)
}
