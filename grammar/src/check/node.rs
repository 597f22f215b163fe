//! The rules of a checked grammar, as nodes that refer to each other by id.

use crate::{Count, RuleId, TokenId, TokenSet};

/// The position of a node in [`Checked::nodes`](crate::Checked::nodes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

/// An [`Expr`](crate::Expr) and what is known about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// What it matches.
    pub kind: NodeKind,
    /// The rule that it is part of.
    pub rule: RuleId,
    /// Whether it can match no token at all.
    pub nullable: bool,
    /// The tokens that it can start with.
    pub first: TokenSet,
    /// The tokens that can come after it in some context.
    pub follow: TokenSet,
}

/// The cases of [`Expr`](crate::Expr) that are no shorthand, with parts given by id and echoes resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// One token.
    Token(TokenId),
    /// A phrase of a rule.
    Rule(RuleId),
    /// Each part in turn.
    Sequence(Vec<NodeId>),
    /// The alternative that its [`Decision`](crate::Decision) picks.
    Choice(Vec<NodeId>),
    /// A body that is entered whenever its [`Decision`](crate::Decision) picks it.
    Repeat {
        /// What is repeated. It is not nullable.
        body: NodeId,
        /// How often.
        count: Count,
        /// The body is meant to win over what may follow it.
        greedy: bool,
    },
    /// A body with a label.
    Labelled {
        /// The label.
        label: String,
        /// What it names.
        body: NodeId,
        /// If the label is echoed, where this call of the rule keeps the text of the body, which
        /// is then a single token.
        slot: Option<usize>,
    },
    /// A token whose text must be that last kept in a slot. The slot is always filled by then.
    Echo {
        /// The kind of token.
        token: TokenId,
        /// One of the rule's [`Checked::slots`](crate::Checked::slots).
        slot: usize,
    },
    /// A marked look ahead. It is nullable, and starts with no token.
    Ahead(NodeId),
}

impl NodeKind {
    /// The nodes directly inside this one. The body of a called rule is not among them.
    pub fn children(&self) -> &[NodeId] {
        match self {
            NodeKind::Sequence(parts) | NodeKind::Choice(parts) => parts,
            NodeKind::Repeat { body, .. }
            | NodeKind::Labelled { body, .. }
            | NodeKind::Ahead(body) => std::slice::from_ref(body),
            NodeKind::Token(_) | NodeKind::Rule(_) | NodeKind::Echo { .. } => &[],
        }
    }

    /// The token that this node reads itself.
    pub fn token(&self) -> Option<TokenId> {
        match *self {
            NodeKind::Token(token) | NodeKind::Echo { token, .. } => Some(token),
            _ => None,
        }
    }
}
