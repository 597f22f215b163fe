//! Generates a parser for each grammar in the test folders, and for some random grammars.
//!
//! `OSTEND_RANDOM_GRAMMARS=100..400 cargo test -p ostend-tests` takes other seeds.

mod visitor;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use ostend_grammar::{Checked, random};
use quote::{format_ident, quote};

const SEEDS: &str = "OSTEND_RANDOM_GRAMMARS";

fn main() -> Result<(), Box<dyn Error>> {
    let mut grammars = Vec::new();
    for folder in ["grammars", "fixtures"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let name = path.file_stem().unwrap_or_default().display().to_string();
            grammars.push((name, fs::read_to_string(&path)?));
        }
    }
    grammars.sort();
    // More choices in a row than the compiler lets types nest.
    let chain: String = (0..140).map(|n| format!("r{n} = \"k{n}\" | r{} ;\n", n + 1)).collect();
    grammars.push(("chain".into(), format!("ostend 1\n{chain}r140 = \".\" ;")));
    println!("cargo::rerun-if-env-changed={SEEDS}");
    let seeds = env::var(SEEDS).unwrap_or_else(|_| "0..24".into());
    let (from, to) = seeds.split_once("..").ok_or("the seeds are not a range")?;
    for seed in from.parse()?..to.parse()? {
        grammars.push((format!("random_{seed}"), random::grammar(seed).grammar().to_string()));
        let beyond = random::beyond_ll1(seed, random::Features::ALL);
        grammars.push((format!("beyond_ll1_{seed}"), beyond.grammar().to_string()));
        if seed % 12 < 4 {
            let layout = random::with_layout(seed);
            grammars.push((format!("layout_{seed}"), layout.grammar().to_string()));
        }
        if seed % 6 < 2 {
            let short = random::with_shorthand(seed, random::Features::ALL);
            grammars.push((format!("shorthand_{seed}"), short.grammar().to_string()));
        }
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut modules = quote!();
    for (name, text) in grammars {
        let source = ostend_codegen::source(&Checked::read(&text, &name)?);
        let visitor = visitor::items(&syn::parse_file(&source)?);
        let (module, file) = (format_ident!("{name}"), format!("{name}.rs"));
        fs::write(out.join(&file), source)?;
        modules.extend(quote! {
            pub(crate) mod #module {
                include!(#file);
                #visitor

                #[test]
                fn agrees_with_the_interpreter() {
                    crate::agreement::check::<Start>(#text, |label| label as usize, |tree, seen| {
                        crate::agreement::Visit::visit(tree.root(), seen);
                    });
                }
            }
        });
    }
    Ok(fs::write(out.join("generated.rs"), modules.to_string())?)
}
