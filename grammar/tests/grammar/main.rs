//! The notation, the checker, the token automaton and the sampler.

mod automaton;
mod diagram;
mod errors;
mod export;
mod notation;
mod sampler;

use ostend_grammar::Checked;

/// Grammars as the printer lays them out, which between them use the whole notation.
const FIXTURES: [&str; 5] = [
    JSON,
    STATEMENTS,
    include_str!("../grammars/csv.ostend"),
    include_str!("../grammars/markup.ostend"),
    include_str!("../grammars/query.ostend"),
];
const JSON: &str = include_str!("../grammars/json.ostend");
const STATEMENTS: &str = include_str!("../grammars/statements.ostend");

fn read(text: &str) -> Checked {
    Checked::read(text, "g.ostend").unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The grammar whose items follow the first line.
fn grammar(items: &str) -> Checked {
    read(&format!("ostend 1\n{items}"))
}
