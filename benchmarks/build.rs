use std::path::Path;
use std::{env, fs};

use ostend_grammar::{Checked, Count, Expr};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    lelwel::build("src/lelwel_json/json.llw");
    // To compare scanners alone, each grammar gets a twin that takes its tokens in any order.
    for name in ["json", "script"] {
        let path = format!("grammars/{name}.ostend");
        println!("cargo::rerun-if-changed={path}");
        let mut grammar = Checked::read(&fs::read_to_string(&path)?, &path)?.into_grammar();
        let body =
            Box::new(Expr::Choice(grammar.used_tokens().into_iter().map(Expr::Token).collect()));
        grammar.rules.truncate(1);
        grammar.rules[0].body = Expr::Repeat { body, count: Count::Any, greedy: false };
        let out = Path::new(&env::var("OUT_DIR")?).join(format!("{name}_tokens.rs"));
        fs::write(out, ostend_codegen::source(&Checked::new(grammar)?))?;
    }
    Ok(())
}
