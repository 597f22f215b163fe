//! Proves that a grammar is deterministic, and keeps what was worked out on the way.

mod conflict;
mod decision;
mod explain;
mod fault;
mod layout;
mod lookahead;
mod lower;
mod marks;
mod node;
mod operators;
mod paths;
mod repetition;
mod restrictions;
mod sets;
mod settle;
mod witness;

use ostend_runtime::lookahead::Edge;

pub use self::conflict::{Clash, Conflict};
pub use self::decision::{Decision, Way};
use self::fault::{Fault, Site};
pub(crate) use self::layout::LINE_BREAKS;
pub use self::layout::LayoutTokens;
use self::lookahead::Decider;
pub use self::marks::Reach;
pub use self::node::{Node, NodeId, NodeKind};
pub use self::repetition::Repetition;
pub use self::restrictions::Scope;
use self::restrictions::Scopes;
use crate::kind::Kind;
use crate::notation;
use crate::{
    Automaton, ErrorKind, Grammar, GrammarError, Pattern, PatternError, Role, RuleId, TokenId,
    TokenSet,
};

/// All the rules as one vector of nodes, with their sets. They may still have conflicts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    pub bodies: Vec<NodeId>,
    slots: Vec<usize>,
    /// For each node, the position of its expression among those of all rules, in preorder. Nodes
    /// share one where shorthand is spelled out.
    origins: Vec<usize>,
}

impl Tree {
    pub fn new(grammar: &Grammar) -> Result<Self, Fault> {
        let mut tree = lower::lower(grammar)?;
        tree.compute_sets(grammar)?;
        operators::refuse_empty(grammar, &tree)?;
        Ok(tree)
    }

    fn site(&self, id: NodeId) -> Site {
        Site::Expr(self.origins[id.0])
    }

    /// The children of a node, or the body of the rule that it calls.
    pub fn below(&self, id: NodeId) -> &[NodeId] {
        match &self.nodes[id.0].kind {
            NodeKind::Rule(rule) => std::slice::from_ref(&self.bodies[rule.0]),
            kind => kind.children(),
        }
    }

    /// The nodes below this one whose tokens it reads: a mark only looks at its body.
    pub fn derived(&self, id: NodeId) -> &[NodeId] {
        if matches!(self.nodes[id.0].kind, NodeKind::Ahead(_)) { &[] } else { self.below(id) }
    }
}

impl Grammar {
    /// Every decision that lookahead does not settle, in the order of the text. Patterns are not
    /// looked at; any other fault in the rules is an error.
    pub fn conflicts(&self) -> Result<Vec<Conflict>, GrammarError> {
        let tree = Tree::new(self).map_err(|fault| *fault.error)?;
        explain::refuse_empty_bodies(self, &tree).map_err(|fault| *fault.error)?;
        Ok(Decider::new(&tree).conflicts().collect())
    }
}

/// A grammar that is well formed and deterministic, with its sets, its lookahead table and its
/// token automaton.
#[derive(Clone, Debug)]
pub struct Checked {
    grammar: Grammar,
    pub(crate) tree: Tree,
    /// One for each node.
    decisions: Vec<Decision>,
    rows: Vec<Vec<Edge<Kind>>>,
    scopes: Scopes,
    automaton: Automaton,
    always: TokenSet,
    contextual: TokenSet,
    layout: Option<LayoutTokens>,
}

impl Checked {
    /// Checks a grammar, and leaves its ids as they are.
    pub fn new(grammar: Grammar) -> Result<Self, GrammarError> {
        Self::check(grammar).map_err(|fault| *fault.error)
    }

    /// Reads and checks the text of a `.ostend` file. Errors name `file`.
    pub fn read(text: &str, file: &str) -> Result<Self, GrammarError> {
        let text = &notation::with_line_feeds(text);
        notation::read(text)
            .and_then(|(grammar, spans)| Self::check(grammar).map_err(|it| it.locate(text, &spans)))
            .map_err(|error| GrammarError { file: Some(file.into()), ..error })
    }

    fn check(grammar: Grammar) -> Result<Self, Fault> {
        let tree = Tree::new(&grammar)?;
        let scopes = Scopes::new(&grammar)?;
        for (position, fragment) in grammar.fragments.iter().enumerate() {
            Pattern::Regex(fragment.regex.clone()).to_hir().map_err(|error| {
                Fault::new(ErrorKind::Pattern, format!("in {}: {error}", fragment.name))
                    .at(Site::Fragment(position), "")
            })?;
        }
        let automaton = Automaton::new(&grammar.tokens).map_err(|(token, error)| {
            let too_large = error == PatternError::TooLarge;
            let kind = if too_large { ErrorKind::Limit } else { ErrorKind::Pattern };
            match token {
                Some(token) => Fault::in_token(&grammar, token, kind, &error.to_string()),
                None => Fault::new(kind, format!("for all tokens together, {error}")),
            }
        })?;
        let layout = layout::check(&grammar, &automaton)?;
        let with_role = |contextual: bool| {
            let ids = (0..grammar.tokens.len()).map(TokenId);
            ids.filter(|id| (grammar.tokens[id.0].role == Role::Contextual) == contextual).collect()
        };
        let (always, contextual) = (with_role(false), with_role(true));
        explain::refuse_empty_bodies(&grammar, &tree)?;
        let mut decider = Decider::new(&tree);
        let conflict = decider.conflicts().next();
        let Decider { rows, roots, .. } = decider;
        let ids = (0..tree.nodes.len()).map(NodeId);
        let decisions = ids.map(|id| Decision::new(&tree, id, roots.get(&id).copied())).collect();
        let checked =
            Self { grammar, tree, decisions, rows, scopes, automaton, always, contextual, layout };
        match conflict {
            Some(conflict) => Err(explain::explain(&checked, &conflict)),
            None => Ok(checked),
        }
    }

    /// The grammar that was checked.
    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// Gives the grammar back.
    pub fn into_grammar(self) -> Grammar {
        self.grammar
    }

    /// The automaton of all its tokens.
    pub fn automaton(&self) -> &Automaton {
        &self.automaton
    }

    /// A node for each expression of the [spelled-out](crate::Expr::spelled_out) rules, rule by
    /// rule in the order of [`preorder`](crate::Expr::preorder).
    pub fn nodes(&self) -> &[Node] {
        &self.tree.nodes
    }

    /// One node.
    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.tree.nodes[id.0]
    }

    /// The node of a rule's right-hand side.
    #[inline]
    pub fn body(&self, rule: RuleId) -> NodeId {
        self.tree.bodies[rule.0]
    }

    /// How many labels of a rule are echoed.
    pub fn slots(&self, rule: RuleId) -> usize {
        self.tree.slots[rule.0]
    }

    /// Whether the next token settles every decision, and nothing is marked or restricted.
    pub fn is_ll1(&self) -> bool {
        !self.decisions.iter().any(Decision::looks_ahead) && self.grammar.restrictions.is_empty()
    }

    /// How a choice or a repeat picks its way.
    #[inline]
    pub fn decision(&self, id: NodeId) -> &Decision {
        &self.decisions[id.0]
    }

    /// For a choice or a repeat that one token does not settle, its first row in the table.
    pub fn lookahead(&self, id: NodeId) -> Option<u32> {
        self.decision(id).row
    }

    /// The rows of the [lookahead table](ostend_runtime::lookahead).
    pub fn lookahead_table(&self) -> &[Vec<Edge<Kind>>] {
        &self.rows
    }

    /// The [`NodeKind::Ahead`] that an alternative or a repeat's body starts with.
    pub fn mark(&self, way: NodeId) -> Option<NodeId> {
        self.tree.mark(way)
    }

    /// Whether a choice or a repeat looks at more than the next token.
    pub fn looks_ahead(&self, id: NodeId) -> bool {
        self.decision(id).looks_ahead()
    }

    /// The position of a way in a choice, if trees record it. They do for a whole rule that looks
    /// ahead, whose children may not show which way it took.
    pub fn case(&self, choice: NodeId, way: NodeId) -> Option<u32> {
        let node = self.node(choice);
        let is_recorded = choice == self.body(node.rule) && self.looks_ahead(choice);
        is_recorded.then(|| node.kind.children().partition_point(|&other| other < way) as u32)
    }

    /// Its tokens for line ends and indentation, if it has any.
    pub fn layout(&self) -> Option<&LayoutTokens> {
        self.layout.as_ref()
    }

    /// The tokens that compete everywhere: global ones and trivia.
    pub fn always(&self) -> &TokenSet {
        &self.always
    }

    /// The tokens that compete only where the parser can take them.
    pub fn contextual(&self) -> &TokenSet {
        &self.contextual
    }
}
