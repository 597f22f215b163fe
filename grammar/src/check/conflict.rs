//! The decisions that lookahead does not settle, as data.

use super::{NodeId, Tree};
use crate::{RuleId, TokenId};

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

impl Conflict {
    pub(super) fn node(&self, tree: &Tree) -> NodeId {
        NodeId(tree.bodies[self.rule.0].0 + self.position)
    }
}
