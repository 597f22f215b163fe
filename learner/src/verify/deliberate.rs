//! Telling the differences that a grammar means from its mistakes.
//!
//! A grammar that records `reject "{}{}"` also rejects `[] 1`, and means that too. An input counts
//! as one of a recorded kind if the parser fails on both in the same way, or if both shrink to the
//! same shape, or if both hold a NUL.

use ostend_grammar::Grammar;
use ostend_grammar::interpret::{Error, Interpreter, Kind};

use super::shrink::shrink;
use crate::oracle::{Oracle, Stop, Verdict};
use crate::refine;

pub struct Deliberate<'a> {
    parser: &'a Interpreter<'a>,
    inputs: Vec<&'a str>,
    errors: Vec<Error>,
    shapes: Vec<String>,
}

impl<'a> Deliberate<'a> {
    pub fn new(
        grammar: &'a Grammar,
        parser: &'a Interpreter<'a>,
        oracle: &mut dyn Oracle,
    ) -> Result<Self, Stop> {
        let mut kinds = Deliberate { parser, inputs: vec![], errors: vec![], shapes: vec![] };
        for input in refine::rejects(grammar) {
            let Err(error) = parser.validate(input) else { continue };
            // What the oracle rejects as well is no difference, and excuses none.
            if oracle.ask_one(input)? == Verdict::Accept {
                kinds.shapes.push(shape(&shrink(input, parser, oracle)?));
                kinds.inputs.push(input);
                kinds.errors.push(error);
            }
        }
        Ok(kinds)
    }

    /// Whether the parser fails on `text` as it does on a recorded input.
    pub fn fails_alike(&self, text: &str) -> bool {
        let Err(error) = self.parser.validate(text) else { return false };
        // Text that is no token may be anything, so there the error alone says too little.
        let is_junk = |error: &Error| error.found() == Kind::ERROR;
        let alike = |recorded: &Error| match recorded.expected() {
            expected if expected != error.expected() => false,
            [Kind::END] => is_junk(recorded) || !is_junk(&error),
            _ => recorded.found() == error.found() && !is_junk(recorded),
        };
        let shares_nul = |recorded: &&str| recorded.contains('\0') && text.contains('\0');
        self.inputs.contains(&text)
            || self.inputs.iter().any(shares_nul)
            || self.errors.iter().any(alike)
    }

    /// Whether `shrunk` is what a recorded input comes down to.
    pub fn looks_alike(&self, shrunk: &str) -> bool {
        self.shapes.contains(&shape(shrunk))
    }
}

/// `text` with all digits made one, and all control characters.
fn shape(text: &str) -> String {
    let plain = |c: char| match c {
        '0'..='9' => '0',
        _ if c.is_control() => '\0',
        _ => c,
    };
    text.chars().map(plain).collect()
}
