//! Writes a new grammar with the precedence and the shorthand of an earlier one.
//!
//! Code that uses the earlier grammar knows its tree. So a rule for each level of an expression, or
//! a recursive list, stays that.

use std::collections::BTreeSet;

use ostend_grammar::{Checked, Count, Expr, Fixity, Grammar, Operators, Rule, RuleId};

use super::fresh;
use super::levels::Levels;

/// `new` in the style of `earlier`, with the same language.
pub fn restyled(earlier: &Checked, new: &Checked) -> Checked {
    let mut grammar = new.grammar().clone();
    for (rule, table) in new.grammar().operators() {
        let Some(levels) = Levels::for_table(earlier, new, table) else { continue };
        match levels.apply(new, table) {
            Some(table) if levels.is_layered => write_layers(&mut grammar, rule, &table),
            Some(table) => grammar.rules[rule.0].body = Expr::Operators(Box::new(table)),
            None => {}
        }
    }
    let mut exprs = earlier.grammar().rules.iter().flat_map(|rule| rule.body.preorder());
    if !exprs.any(|expr| matches!(expr, Expr::List { .. })) {
        if earlier.is_ll1() {
            grammar.make_lists_recursive();
        }
        for rule in grammar.rules.iter_mut().filter(|it| !matches!(it.body, Expr::Operators(_))) {
            rule.body = rule.body.spelled_out().unwrap_or_else(|| rule.body.clone());
        }
    }
    // A mark that the whole table had is needed on only some of its layers.
    if new.is_ll1() {
        grammar.mark_greedy_ll1();
    }
    grammar.normalize();
    Checked::new(grammar).unwrap_or_else(|_| new.clone())
}

/// Writes a table as a rule for each infix level, and one for the operand with its other operators.
fn write_layers(grammar: &mut Grammar, rule: RuleId, table: &Operators) {
    let mut taken = BTreeSet::from_iter(grammar.rules.iter().map(|it| it.name.clone()));
    let mut add = |grammar: &mut Grammar, name: &str| {
        let (name, body) = (fresh(name, &mut taken), table.operand().clone());
        grammar.rules.push(Rule { name, comments: Vec::new(), body });
        RuleId(grammar.rules.len() - 1)
    };
    let repeat = |body, count| Expr::Repeat { body: Box::new(body), count, greedy: table.greedy };
    let [prefixes, postfixes] = [Fixity::Prefix, Fixity::Postfix].map(|fixity| {
        let all = Vec::from_iter(table.with_fixity(|it| it == fixity).cloned());
        (!all.is_empty()).then(|| repeat(Expr::Choice(all), Count::Any))
    });
    let unit =
        Vec::from_iter(prefixes.into_iter().chain([table.operand().clone()]).chain(postfixes));

    let (mut own, mut levels) = (rule, table.levels().filter(|it| it.0.is_infix()).peekable());
    while let Some((fixity, operators)) = levels.next() {
        let tighter = match levels.peek() {
            Some(_) => Some(add(grammar, "operation")),
            None => (unit.len() > 1).then(|| add(grammar, "operand")),
        };
        let operand = tighter.map_or_else(|| table.operand().clone(), Expr::Rule);
        let (last, count) = match fixity {
            // A call of a rule that a restriction names means more than its body.
            Fixity::Right if grammar.named_rules().all(|it| it != own) => {
                (Expr::Rule(own), Count::Optional)
            }
            Fixity::NonAssociative => (operand.clone(), Count::Optional),
            _ => (operand.clone(), Count::Any),
        };
        let round = Expr::Sequence(vec![Expr::Choice(operators.to_vec()), last]);
        grammar.rules[own.0].body = Expr::Sequence(vec![operand, repeat(round, count)]);
        let Some(tighter) = tighter else { return };
        own = tighter;
    }
    grammar.rules[own.0].body = Expr::Sequence(unit);
}
