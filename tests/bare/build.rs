use std::path::Path;
use std::{env, fs};

use ostend_codegen::Checked;

const GRAMMAR: &str = "awkward.ostend";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={GRAMMAR}");
    let checked = Checked::read(&fs::read_to_string(GRAMMAR)?, GRAMMAR)?;
    let path = Path::new(&env::var("OUT_DIR")?).join("parser.rs");
    Ok(fs::write(path, ostend_codegen::source(&checked))?)
}
