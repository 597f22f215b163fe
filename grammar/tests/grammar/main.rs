//! The notation, the checker, the token automaton and the sampler.

mod automaton;
mod diagram;
mod errors;
mod export;
mod layout;
mod limited;
mod lookahead;
mod notation;
mod restrictions;
mod sampler;
mod settle;
mod shorthand;

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;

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

/// Holds a grammar to texts that it must accept, and to texts that it must reject.
fn assert_verdicts(checked: &Checked, accepted: &[&str], rejected: &[&str]) {
    let (interpreter, grammar) = (Interpreter::new(checked), checked.grammar());
    accepted
        .iter()
        .for_each(|text| assert_eq!(interpreter.validate(text), Ok(()), "{text}\n{grammar}"));
    rejected.iter().for_each(|text| assert!(!interpreter.accepts(text), "{text}\n{grammar}"));
}

/// The grammar whose items follow the first line.
fn grammar(items: &str) -> Checked {
    read(&format!("ostend 1\n{items}"))
}
