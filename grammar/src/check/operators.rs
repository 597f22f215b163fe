//! Checks that each child of an `operators` rule will have just one role in the tree.

use std::collections::BTreeSet;

use super::{Fault, NodeId, NodeKind, Site, Tree};
use crate::{ErrorKind, Expr, Fixity, Grammar, Operators, RuleId};

pub(super) fn check(grammar: &Grammar) -> Result<(), Fault> {
    let rules = grammar.rules.iter().enumerate();
    let exprs = rules.flat_map(|(id, rule)| rule.body.preorder().map(move |it| (RuleId(id), it)));
    for (position, (rule, expr)) in exprs.enumerate() {
        let Expr::Operators(table) = expr else { continue };
        let flaw = if std::ptr::eq(expr, &grammar.rules[rule.0].body) {
            flaw(grammar, table)
        } else {
            Some((0, "`operators` must be the whole body of a rule".to_owned()))
        };
        if let Some((offset, message)) = flaw {
            let fault = Fault::in_rule(grammar, rule, ErrorKind::Rule, &message);
            return Err(fault.at(Site::Expr(position + offset), ""));
        }
    }
    Ok(())
}

/// What is wrong with a table, and how many expressions after the table that is.
fn flaw(grammar: &Grammar, table: &Operators) -> Option<(usize, String)> {
    if table.levels().next().is_none() || table.levels().any(|level| level.1.is_empty()) {
        return Some((0, "`operators` needs a level, and each level an operator".to_owned()));
    }
    let is_symbol = |it: &Expr| matches!(it, Expr::Token(_) | Expr::Rule(_));
    if !table.with_fixity(|_| true).chain([table.operand()]).all(is_symbol) {
        return Some((0, "an operand or an operator must be one token or one rule".to_owned()));
    }
    let mut seen = BTreeSet::from([(table.operand(), true), (table.operand(), false)]);
    let operators = table.levels().flat_map(|(fixity, all)| all.iter().map(move |it| (it, fixity)));
    let mut roles = operators.map(|(it, fixity)| (it, fixity == Fixity::Prefix)).zip(2..);
    let ((symbol, is_prefix), offset) = roles.find(|(role, _)| !seen.insert(*role))?;
    let flaw = match is_prefix {
        _ if symbol == table.operand() => "is both the operand and an operator",
        true => "is listed twice as a prefix operator",
        false => "is listed twice as an infix or postfix operator",
    };
    Some((offset, format!("{} {flaw}", grammar.show_expr(symbol))))
}

/// An operand or an operator without a token would have no place of its own in the tree.
pub(super) fn refuse_empty(grammar: &Grammar, tree: &Tree) -> Result<(), Fault> {
    for (id, node) in tree.nodes.iter().enumerate() {
        if let NodeKind::Rule(callee) = node.kind
            && node.nullable
            && matches!(grammar.rules[node.rule.0].body, Expr::Operators(_))
        {
            let name = &grammar.rules[callee.0].name;
            let message = format!("`{name}` must not match the empty text");
            let fault = Fault::in_rule(grammar, node.rule, ErrorKind::Rule, &message);
            return Err(fault.at(tree.site(NodeId(id)), ""));
        }
    }
    Ok(())
}
