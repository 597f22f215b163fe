//! The operators of a grammar, as the runtime asks for them.

use std::collections::BTreeMap;

use ostend_runtime::operators::{Fixity, Labels, Operator, Precedence};

use super::{Kind, Label};
use crate::Grammar;

/// The operators of all `operators` rules.
#[derive(Clone, Debug)]
pub struct Operators {
    /// By rule, and then by symbol and whether that stands before its operand.
    pub rules: BTreeMap<Kind, BTreeMap<(Kind, bool), Operator>>,
    /// The labels of an operation's children.
    pub labels: Labels<Label>,
}

impl Operators {
    /// Those of a grammar that has any. This adds the labels of operations to `labels`.
    pub(super) fn new(grammar: &Grammar, labels: &mut Vec<&str>) -> Option<Self> {
        let rules = BTreeMap::from_iter(grammar.operators().map(|(rule, table)| {
            let own = table.levels().zip(0..).flat_map(|((fixity, symbols), level)| {
                let symbols = symbols.iter().filter_map(Kind::of);
                symbols.map(move |it| ((it, fixity == Fixity::Prefix), Operator { fixity, level }))
            });
            (rule.into(), own.collect())
        }));
        rules.first_key_value()?;
        let [lhs, op, rhs, operand] = ["lhs", "op", "rhs", "operand"].map(|name| {
            let known = labels.iter().position(|&label| label == name).unwrap_or(labels.len());
            labels.extend((known == labels.len()).then_some(name));
            Label::new(known)
        });
        Some(Operators { rules, labels: Labels { lhs, op, rhs, operand } })
    }
}

impl Precedence<Kind> for Operators {
    fn labels(&self) -> Labels<Label> {
        self.labels
    }

    fn has_operators(&self, rule: Kind) -> bool {
        self.rules.contains_key(&rule)
    }

    fn operator(&self, rule: Kind, symbol: Kind, is_prefix: bool) -> Option<Operator> {
        self.rules.get(&rule)?.get(&(symbol, is_prefix)).copied()
    }
}
