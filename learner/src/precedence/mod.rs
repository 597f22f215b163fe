//! Evidence for the levels of an `operators` rule that are only assumed.
//!
//! Where equal output means equal meaning, [`measure`] asks the oracle whether `a+b*c` is `(a+b)*c`
//! or `a+(b*c)`. Otherwise the parentheses in the examples give a hint. Neither changes what a
//! grammar accepts.

mod levels;
mod output;
mod parentheses;

use ostend_grammar::Checked;
use ostend_grammar::interpret::{Interpreter, Tree};

pub use self::output::{Meaning, measure};
pub(crate) use self::parentheses::check_parentheses;
use crate::Example;

/// The brackets that may group an expression.
const BRACKETS: [[&str; 2]; 3] = [["(", ")"], ["[", "]"], ["{", "}"]];

/// The trees of the examples that parse, shortest first.
fn trees<'e>(checked: &Checked, examples: &'e [Example]) -> Vec<Tree<'e>> {
    let mut texts = Vec::from_iter(examples.iter().map(|example| example.text.as_str()));
    texts.sort_by_key(|&text| (text.len(), text));
    texts.dedup();
    let parser = Interpreter::new(checked);
    texts.into_iter().filter_map(|text| parser.parse(text).ok()).collect()
}
