//! The decisions that lookahead does not settle, as data and as errors.

use super::decisions::{Decider, Decisions};
use super::witness::{self, Witness};
use super::{Checked, Fault, NodeId, NodeKind, Site, Tree};
use crate::{ErrorKind, Expr, Grammar, GrammarError, RuleId, TokenId};

/// A choice or a repeat that looking ahead does not settle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The rule that it is in.
    pub rule: RuleId,
    /// Its position in the [`preorder`](crate::Expr::preorder) of that rule's body, once that is
    /// [spelled out](crate::Expr::spelled_out).
    pub position: usize,
    /// Two of its ways that clash.
    pub clash: Clash,
    /// Tokens with which both can go on. They are fewer than [the most](crate::limits::LOOKAHEAD)
    /// if the input can end after them or a limit on steps was passed, and none if both ways can be empty.
    pub tokens: Vec<TokenId>,
}

/// The two ways of a [`Conflict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clash {
    /// These alternatives of a choice, the earlier one first.
    Alternatives(usize, usize),
    /// Entering a repeat, and leaving it.
    EnterOrLeave,
}

impl Grammar {
    /// Every decision that lookahead does not settle, in the order of the text. Patterns are not
    /// looked at; any other fault in the rules is an error.
    pub fn conflicts(&self) -> Result<Vec<Conflict>, GrammarError> {
        let tree = Tree::new(self).map_err(|fault| *fault.error)?;
        refuse_empty_bodies(self, &tree).map_err(|fault| *fault.error)?;
        Ok(Decider::new(&tree).conflicts().collect())
    }
}

impl Conflict {
    pub(super) fn node(&self, tree: &Tree) -> NodeId {
        NodeId(tree.bodies[self.rule.0].0 + self.position)
    }
}

/// The lookahead table, or the first conflict.
pub(super) fn decide(checked: &Checked) -> Result<Decisions, Fault> {
    refuse_empty_bodies(checked.grammar(), &checked.tree)?;
    let mut decider = Decider::new(&checked.tree);
    let first = decider.conflicts().next();
    first.map_or(Ok(decider.decisions), |conflict| Err(explain(checked, &conflict)))
}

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

fn explain(checked: &Checked, conflict: &Conflict) -> Fault {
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
