//! The errors for conflicts, with advice and an input that gets there.

use super::witness::{self, Witness};
use super::{Checked, Clash, Conflict, Fault, NodeId, NodeKind, Site, Tree};
use crate::{ErrorKind, Expr, Grammar, RuleId, TokenId};

/// An empty body also makes conflicts around it, which would hide the cause.
pub(super) fn refuse_empty_bodies(grammar: &Grammar, tree: &Tree) -> Result<(), Fault> {
    for (id, node) in tree.nodes.iter().enumerate() {
        if matches!(node.kind, NodeKind::Repeat { body, .. } if tree.nodes[body.0].nullable) {
            let message = "what `?`, `*` or `+` applies to must not match the empty text";
            return Err(fault(grammar, node.rule, message).at(tree.site(NodeId(id)), ""));
        }
    }
    Ok(())
}

pub(super) fn explain(checked: &Checked, conflict: &Conflict) -> Fault {
    let (grammar, id) = (checked.grammar(), conflict.node(&checked.tree));
    let fault = |message: &str| fault(grammar, conflict.rule, message);
    let alternatives = match conflict.clash {
        Clash::Alternatives(a, b) => Some([a, b].map(|at| checked.node(id).kind.children()[at])),
        Clash::EnterOrLeave => None,
    };
    let Some(&token) = conflict.tokens.first() else {
        let [first, second] = alternatives.unwrap_or([id; 2]);
        return fault("two alternatives can match the empty text")
            .at(checked.tree.site(first), "this alternative can")
            .at(checked.tree.site(second), "and this one");
    };
    let shown = Vec::from_iter(conflict.tokens.iter().map(|&it| grammar.token_label(it))).join(" ");
    let starts = |way: &NodeId| checked.node(*way).first.contains(token);
    if let Some([first, second]) = alternatives.filter(|both| both.iter().all(starts)) {
        let message = format!(
            "two alternatives can go on with {shown}; factor out what they share, or start one \
             with a look ahead, `&(…)`"
        );
        let mut fault = fault(&message)
            .at(checked.tree.site(first), "this alternative can")
            .at(checked.tree.site(second), "and this one");
        fault.error.input = witness::find(checked, id, token, false).input;
        return fault;
    }
    let mut exprs = grammar.rules.iter().flat_map(|rule| rule.body.preorder());
    let advice = match exprs.nth(checked.tree.origins[id.0]) {
        Some(Expr::Operators(_)) => "add `!` after the `}` if operators are meant to win",
        Some(Expr::List { .. }) => "write the list as `a (b a)*!` if it is meant to win",
        Some(Expr::Choice(_)) => {
            "write the empty alternative with `?!` if the others are meant to win"
        }
        _ => "add `!` after the repeat if it is meant to win",
    };
    let Witness { input, follower } = witness::find(checked, id, token, true);
    let mut fault =
        fault(&format!("{shown} can both start an optional part and follow it; {advice}"))
            .at(checked.tree.site(id), "it can start this");
    fault.error.input = input;
    match follower {
        Some(follower) => fault.at(leaf(checked, follower, token), "it can follow here"),
        None => fault,
    }
}

/// Where `token` is read when a phrase of `id` starts with it.
fn leaf(checked: &Checked, mut id: NodeId, token: TokenId) -> Site {
    let starts = |part: &&NodeId| checked.node(**part).first.contains(token);
    while let Some(&part) = checked.tree.leading(id).iter().find(starts) {
        id = part;
    }
    checked.tree.site(id)
}

fn fault(grammar: &Grammar, rule: RuleId, message: &str) -> Fault {
    Fault::in_rule(grammar, rule, ErrorKind::Conflict, message)
}
