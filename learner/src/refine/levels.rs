//! Edits of an `operators` rule, which leave its other levels as they are.

use ostend_grammar::{Expr, Fixity, Grammar, Operators, Pattern, Rule, RuleId};

use super::tidy::fresh_name;
use crate::present::convention;
use crate::present::expr::{is_symbol, parts};

type Levels = Vec<(Fixity, Vec<Expr>)>;

fn levels(table: &Operators) -> Levels {
    table.levels().map(|(fixity, operators)| (fixity, operators.to_vec())).collect()
}

fn with_levels(table: &Operators, mut levels: Levels, is_guess: bool) -> Expr {
    levels.retain(|level| !level.1.is_empty());
    if levels.is_empty() {
        return table.operand().clone();
    }
    let mut new = Operators::new(table.operand().clone(), levels);
    (new.greedy, new.assumed) = (table.greedy, table.assumed || is_guess);
    Expr::Operators(Box::new(new))
}

/// Adds an operator to the level that has one of the same usual precedence. If none has, its place
/// is a guess, and the rule says so.
pub fn add(grammar: &mut Grammar, rule: RuleId, fixity: Fixity, new: Expr) {
    let Expr::Operators(table) = grammar.rules[rule.0].body.clone() else { return };
    let text = |operator: &Expr| match parts(operator).first() {
        Some(Expr::Token(id)) => match &grammar.tokens[id.0].pattern {
            Pattern::Literal { text, .. } => text.as_str(),
            _ => convention::UNKNOWN,
        },
        _ => convention::UNKNOWN,
    };
    let mut levels = levels(&table);
    let infixes = Vec::from_iter(table.with_fixity(Fixity::is_infix).chain([&new]).map(text));
    let rank = |operator: &Expr| convention::rank(text(operator), &infixes);
    let own =
        rank(&new).or(convention::rank(convention::UNKNOWN, &[])).filter(|_| fixity.is_infix());
    let has = |level: &(Fixity, Vec<Expr>), order| match own {
        Some(own) => {
            level.0.is_infix()
                && level.1.iter().filter_map(rank).any(|it| it.0.cmp(&own.0) == order)
        }
        None => level.0 == fixity && order.is_eq(),
    };
    let same = levels.iter().rposition(|it| has(it, std::cmp::Ordering::Equal));
    let tighter = levels.iter().position(|it| has(it, std::cmp::Ordering::Greater));
    let new = symbol(grammar, new, if fixity.is_infix() { "operator" } else { "affix" });
    match same {
        Some(at) => levels[at].1.push(new),
        None => levels
            .insert(tighter.unwrap_or(levels.len()), (own.map_or(fixity, |it| it.1), vec![new])),
    }
    grammar.rules[rule.0].body = with_levels(&table, levels, same.is_none());
}

/// Gives an operand that has grown a rule of its own.
pub fn lift_operand(grammar: &mut Grammar, rule: RuleId) {
    if let Expr::Operators(table) = &grammar.rules[rule.0].body {
        let operand = table.operand().clone();
        grammar.rules[rule.0].body.children_mut()[0] = symbol(grammar, operand, "operand");
    }
}

/// One symbol for `expr`, which is a new rule if need be.
fn symbol(grammar: &mut Grammar, expr: Expr, name: &str) -> Expr {
    if is_symbol(&expr) {
        return expr;
    }
    grammar.rules.push(Rule { name: fresh_name(grammar, name), comments: Vec::new(), body: expr });
    Expr::Rule(RuleId(grammar.rules.len() - 1))
}

/// The table without each of its operators that `is_suspect`.
pub fn without_each(table: &Operators, is_suspect: impl Fn(&Expr) -> bool) -> Vec<Expr> {
    let mut bodies = Vec::new();
    for (level, (_, operators)) in table.levels().enumerate() {
        for at in (0..operators.len()).filter(|&at| is_suspect(&operators[at])) {
            let mut levels = levels(table);
            levels[level].1.remove(at);
            bodies.push(with_levels(table, levels, false));
        }
    }
    bodies
}

/// The table with each of its infix levels made to chain, or made not to.
pub fn with_each_chaining(table: &Operators, chains: bool) -> Vec<Expr> {
    let is_other = |it: Fixity| it.is_infix() && (it == Fixity::NonAssociative) == chains;
    let changed = |at: usize| {
        let mut levels = levels(table);
        levels[at].0 = if chains { Fixity::Left } else { Fixity::NonAssociative };
        with_levels(table, levels, false)
    };
    table.levels().enumerate().filter(|it| is_other(it.1.0)).map(|it| changed(it.0)).collect()
}
