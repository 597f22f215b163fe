//! The kinds of `operators` rules, and of their operands and operators.

use ostend_grammar::{Fixity, RuleId};

use super::Kinds;
use crate::present::look::mark_name;
use crate::present::rules::Table;
use crate::present::term::Term;

impl<'a> Kinds<'a> {
    /// The kind of an `operators` rule.
    pub(super) fn table(&self, table: &'a Table) -> &'static str {
        let infixes = || table.levels.iter().filter(|it| it.0.is_infix()).flat_map(|it| &it.1);
        let has = |texts: &str| {
            infixes()
                .filter_map(|it| self.vocabulary.text(it))
                .any(|it| texts.split(' ').any(|text| text == it))
        };
        let is_outermost = self.rules.table_with(table.rule).is_none();
        let wraps_another = table.operand.rules().any(|it| self.rules.table(it).is_some());
        match () {
            _ if self.rules.tables.len() == 1 => "expr",
            _ if !is_outermost && has("< == =") => "comparison",
            _ if !is_outermost && has("+ -") => "sum",
            _ if !is_outermost => "term",
            _ if !wraps_another && !has("+ *") && has("and && <") => "condition",
            _ => "expr",
        }
    }

    /// The kind of a rule that is the operand or an operator of `table`.
    pub(super) fn table_part(&self, table: &'a Table, rule: RuleId) -> String {
        let (this, body) = (Term::Rule(rule), &self.rules.bodies[rule.0]);
        let level = table.levels.iter().find(|level| level.1.contains(&this));
        let first =
            self.parts(body).first().and_then(|it| self.vocabulary.text(&it.alternatives()[0]));
        let word = first.and_then(|it| it.chars().next().and_then(mark_name).or(Some(it)));
        let kind = match (level.map(|level| level.0), first) {
            (None, _) if matches!(body, Term::Choice(_)) => "primary",
            (None, _) => "operand",
            (Some(_), _) if body.is_token_choice() => "operator",
            (Some(Fixity::Postfix), Some("(")) => "arguments",
            (Some(Fixity::Postfix), Some("[")) => "index",
            (Some(Fixity::Postfix), Some("." | "->")) => "selector",
            (Some(Fixity::Postfix), _) => "suffix",
            (Some(Fixity::Prefix), Some("(")) => "cast",
            (Some(Fixity::Prefix), _) => return format!("{}_prefix", word.unwrap_or("operand")),
            (Some(_), Some("?" | "if")) => "conditional",
            (Some(_), _) => return format!("{}_operator", word.unwrap_or("infix")),
        };
        kind.into()
    }
}
