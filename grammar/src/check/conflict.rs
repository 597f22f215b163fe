//! Finds the decisions that one token of lookahead does not settle.

use super::witness::{self, Witness};
use super::{Checked, Fault, NodeId, NodeKind, Site};
use crate::{ErrorKind, TokenId, TokenSet};

pub(super) fn find(checked: &Checked) -> Result<(), Fault> {
    // An empty body also makes conflicts around it, which would hide the cause.
    for (id, node) in checked.nodes().iter().enumerate() {
        if matches!(node.kind, NodeKind::Repeat { body, .. } if checked.node(body).nullable) {
            let message = "what `?`, `*` or `+` applies to must not match the empty text";
            return Err(fault(checked, NodeId(id), message).at(Site::Node(NodeId(id)), ""));
        }
    }
    for (id, node) in checked.nodes().iter().enumerate() {
        let id = NodeId(id);
        let advice = match &node.kind {
            NodeKind::Choice(alternatives) => {
                check_alternatives(checked, id, alternatives)?;
                if !node.nullable {
                    continue;
                }
                "write the empty alternative with `?!` if the others are meant to win"
            }
            NodeKind::Repeat { greedy: false, .. } => {
                "add `!` after the repeat if it is meant to win"
            }
            _ => continue,
        };
        // What starts a nullable alternative is decided, and so reported, inside it.
        let solid = node.kind.children().iter().filter(|&&part| !checked.node(part).nullable);
        for &part in solid {
            if let Some(token) = checked.node(part).first.first_shared(&node.follow) {
                let shown = checked.grammar().token_label(token);
                let message =
                    format!("{shown} can both start an optional part and follow it; {advice}");
                let Witness { input, follower } = witness::find(checked, id, token, true);
                let mut fault =
                    fault(checked, id, &message).at(Site::Node(id), "it can start this");
                fault.error.input = input;
                return Err(match follower {
                    Some(follower) => {
                        fault.at(leaf(checked, follower, token), "it can follow here")
                    }
                    None => fault,
                });
            }
        }
    }
    Ok(())
}

fn check_alternatives(checked: &Checked, id: NodeId, alternatives: &[NodeId]) -> Result<(), Fault> {
    let mut seen = TokenSet::new();
    let mut empty = None;
    for &second in alternatives {
        let node = checked.node(second);
        if let Some(token) = node.first.first_shared(&seen) {
            let starts = |first: &&NodeId| checked.node(**first).first.contains(token);
            let first = *alternatives.iter().find(starts).unwrap_or(&second);
            let shown = checked.grammar().token_label(token);
            let message =
                format!("two alternatives can start with {shown}; factor out what they share");
            let mut fault = fault(checked, id, &message)
                .at(Site::Node(first), "it can start this alternative")
                .at(Site::Node(second), "and this one");
            fault.error.input = witness::find(checked, id, token, false).input;
            return Err(fault);
        }
        if let Some(first) = empty.filter(|_| node.nullable) {
            return Err(fault(checked, id, "two alternatives can match the empty text")
                .at(Site::Node(first), "this alternative can")
                .at(Site::Node(second), "and this one"));
        }
        empty = empty.or(node.nullable.then_some(second));
        seen.union_with(&node.first);
    }
    Ok(())
}

/// Where `token` is read when a phrase of `id` starts with it.
fn leaf(checked: &Checked, mut id: NodeId, token: TokenId) -> Site {
    let starts = |part: &&NodeId| checked.node(**part).first.contains(token);
    while let Some(&part) = checked.tree.leading(id).iter().find(starts) {
        id = part;
    }
    Site::Node(id)
}

fn fault(checked: &Checked, id: NodeId, message: &str) -> Fault {
    let rule = &checked.grammar().rules[checked.node(id).rule.0].name;
    Fault::new(ErrorKind::Conflict, format!("in `{rule}`: {message}"))
}
