//! Checks assumed levels against where the examples put parentheses.
//!
//! Authors write `(a ~ b) + c` mostly where `a ~ b + c` would mean something else. But they also
//! write `(a < b) and c`, so this moves only an operator that has no usual place. Of the others it
//! warns.

use std::collections::BTreeMap;

use ostend_grammar::interpret::{Kind, Node};
use ostend_grammar::{Checked, Expr, Fixity, Grammar, Pattern};

use super::levels::{Seen, Table, Winner};
use crate::examples::trees;
use crate::present::convention;
use crate::{Example, Learned};

/// So many needless parentheses, with no case of leaving them out, are no accident.
const TELLING: usize = 3;

/// How often one operator stands within another.
#[derive(Clone, Copy, Default)]
struct Count {
    grouped: usize,
    bare: usize,
}

/// Moves each unusual operator to where the parentheses put it, and adds a notice for the others.
pub(crate) fn check_parentheses(learned: &mut Learned, examples: &[Example]) {
    let is_assumed = learned.grammar.operators().any(|it| it.1.assumed);
    let Some(Ok(checked)) = is_assumed.then(|| Checked::new(learned.grammar.clone())) else {
        return;
    };
    let (grammar, trees) = (checked.grammar(), trees(&checked, examples));
    for (rule, assumed) in grammar.operators().filter(|it| it.1.assumed) {
        let (table, mut counts) = (Table::new(assumed), BTreeMap::<[usize; 2], Count>::new());
        let nodes = trees.iter().flat_map(|tree| tree.root().descendants());
        for node in nodes.filter(|node| node.kind() == rule.into()) {
            let Some((outer, sides)) = operation(&table, node) else { continue };
            for side in sides {
                let inside = grouped(side, rule.into());
                if let Some((inner, _)) = operation(&table, inside.unwrap_or(side)) {
                    let count = counts.entry([inner, outer]).or_default();
                    *(if inside.is_some() { &mut count.grouped } else { &mut count.bare }) += 1;
                }
            }
        }

        let count = |pair| counts.get(&pair).copied().unwrap_or_default();
        let name = |operator: usize| grammar.show_expr(table.operators[operator].1);
        let is_usual = |operator: usize| is_usual(grammar, table.operators[operator].1);
        let (mut seen, mut doubts) = (Seen::new(), Vec::new());
        for (&[inner, outer], own) in counts.iter().filter(|it| it.0[0] != it.0[1]) {
            let is_needless = table.assumed_winner([inner, outer]) == Winner::First
                && table.assumed_winner([outer, inner]) == Winner::Second;
            if own.grouped == 0 || count([outer, inner]).grouped > 0 || is_needless && own.bare > 0
            {
                continue;
            }
            if !is_usual(inner) || !is_usual(outer) {
                seen.extend([([inner, outer], Winner::Second), ([outer, inner], Winner::First)]);
            } else if is_needless && own.grouped >= TELLING {
                doubts.push(format!("{} within {}", name(inner), name(outer)));
            }
        }
        let own = &mut learned.grammar.rules[rule.0];
        if let Some(fitted) =
            table.fitted(&seen, |it| !is_usual(it) && seen.keys().any(|pair| pair.contains(&it)))
        {
            own.body = Expr::Operators(Box::new(fitted));
        }
        if !doubts.is_empty() {
            learned.notices.push(format!(
                "The examples always put parentheses around {}, though the levels assumed in `{}` need none.",
                doubts.join(", "),
                own.name
            ));
        }
    }
}

/// The infix operator of a node, and its operands.
fn operation<'t>(table: &Table, node: Node<'t>) -> Option<(usize, [Node<'t>; 2])> {
    let [left, operator, right] = Vec::from_iter(node.children().take(4))[..] else { return None };
    let is_it = |it: &(Fixity, &Expr)| it.0.is_infix() && Kind::of(it.1) == Some(operator.kind());
    Some((table.operators.iter().position(is_it)?, [left, right]))
}

/// The expression that an operand has in parentheses, if it is nothing but that.
fn grouped(operand: Node<'_>, rule: Kind) -> Option<Node<'_>> {
    let inside = operand.text().strip_prefix('(')?.strip_suffix(')')?.trim();
    let below = operand.descendants().skip(1).take_while(|it| !it.text().is_empty());
    below.filter(|it| it.kind() == rule).take(1).find(|it| it.text() == inside)
}

/// Whether convention gives an operator its place. One of several tokens is left where it is.
fn is_usual(grammar: &Grammar, operator: &Expr) -> bool {
    let Expr::Token(id) = operator else { return true };
    match &grammar.tokens[id.0].pattern {
        Pattern::Literal { text, .. } => {
            convention::rank(&text.trim().to_lowercase(), &[]).is_some()
        }
        _ => false,
    }
}
