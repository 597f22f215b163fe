//! What `check` and `parse` share.

use std::path::PathBuf;

use ostend_grammar::interpret::{DEFAULT_MAX_DEPTH, Interpreter};
use ostend_grammar::{Checked, RuleId};

use crate::outcome::Error;

#[derive(Debug, clap::Args)]
pub struct ParserOptions {
    /// The grammar file
    pub grammar: PathBuf,
    /// Start at this rule instead of the first
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Reject input that is nested more than this many rules deep
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_DEPTH)]
    max_depth: usize,
}

impl ParserOptions {
    /// A parser for `checked`, which is what the grammar file holds.
    pub fn interpreter<'g>(&self, checked: &'g Checked) -> Result<Interpreter<'g>, Error> {
        let start = self.rule.as_ref().map_or(Ok(0), |name| {
            let position = checked.grammar().rules.iter().position(|rule| rule.name == *name);
            position
                .ok_or_else(|| Error::file(&self.grammar, format!("no rule is called `{name}`")))
        })?;
        Ok(Interpreter::new(checked).starting_at(RuleId(start)).with_max_depth(self.max_depth))
    }
}
