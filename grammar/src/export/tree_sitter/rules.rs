//! The rules in the terms of tree-sitter's DSL, where no rule but the first may match the empty text.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::export::{ExportError, Result};
use crate::{Checked, Count, Expr, Fixity, NodeId, NodeKind, Operators, RuleId, TokenId, TokenSet};

/// Parts made before the export counts as too large. Each optional part at a rule's start adds a copy.
const MOST_PARTS: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dsl {
    Token(TokenId),
    Rule(RuleId),
    Seq(Vec<Dsl>),
    Choice(Vec<Dsl>),
    Repeat1(Box<Dsl>),
    Field(String, Box<Dsl>),
    /// An operation of this fixity and precedence.
    Operation(Fixity, usize, Box<Dsl>),
    /// Nothing. A greedy repeat ends here, so none of these tokens comes next.
    Declined(TokenSet),
}

impl Dsl {
    pub fn children(&self) -> &[Dsl] {
        match self {
            Dsl::Seq(parts) | Dsl::Choice(parts) => parts,
            Dsl::Repeat1(body) | Dsl::Field(_, body) | Dsl::Operation(.., body) => {
                std::slice::from_ref(body)
            }
            Dsl::Token(_) | Dsl::Rule(_) | Dsl::Declined(_) => &[],
        }
    }

    /// The tokens and rules within it.
    pub fn symbols(&self) -> impl Iterator<Item = &Dsl> {
        let parts = crate::model::preorder(self, Dsl::children);
        parts.filter(|part| matches!(part, Dsl::Token(_) | Dsl::Rule(_)))
    }
}

/// A whole text, and the phrases that are not empty of each rule that it can reach.
pub(super) struct Rules {
    pub root: Dsl,
    pub bodies: BTreeMap<RuleId, Dsl>,
}

impl Rules {
    pub fn new(checked: &Checked) -> Result<Self> {
        let mut translator = Translator { checked, parts: 0 };
        let callees = |dsl: &Dsl| {
            Vec::from_iter(
                dsl.symbols()
                    .filter_map(|it| if let Dsl::Rule(rule) = it { Some(*rule) } else { None }),
            )
        };
        let (root, mut bodies) = (translator.call(RuleId(0), true)?, BTreeMap::new());
        let mut pending = callees(&root);
        while let Some(rule) = pending.pop() {
            if let Entry::Vacant(entry) = bodies.entry(rule) {
                let body = match &checked.grammar().rules[rule.0].body {
                    Expr::Operators(table) => translator.operators(rule, table)?,
                    _ => translator.node(checked.body(rule), false)?,
                };
                pending.extend(callees(&body));
                entry.insert(body);
            }
        }
        Ok(Rules { root, bodies })
    }

    /// The tokens that some rule takes.
    pub fn tokens(&self) -> TokenSet {
        let symbols = self.bodies.values().flat_map(Dsl::symbols);
        symbols
            .filter_map(|it| if let Dsl::Token(token) = it { Some(*token) } else { None })
            .collect()
    }
}

struct Translator<'g> {
    checked: &'g Checked,
    parts: usize,
}

impl Translator<'_> {
    /// The phrases of a node, less the empty one unless it `may_be_empty`.
    fn node(&mut self, id: NodeId, may_be_empty: bool) -> Result<Dsl> {
        self.spend()?;
        let node = self.checked.node(id);
        Ok(match &node.kind {
            _ if node.first.is_empty() && may_be_empty => self.empty(id)?,
            _ if node.first.is_empty() => Dsl::Choice(Vec::new()),
            &NodeKind::Token(token) | &NodeKind::Echo { token, .. } => Dsl::Token(token),
            &NodeKind::Rule(rule) => self.call(rule, may_be_empty)?,
            NodeKind::Labelled { label, body, .. } => {
                Dsl::Field(label.clone(), self.node(*body, may_be_empty)?.into())
            }
            NodeKind::Sequence(parts) if may_be_empty || !node.nullable => {
                Dsl::Seq(self.all(parts, true)?)
            }
            // Any of the parts may be the first that is not empty.
            NodeKind::Sequence(parts) => {
                let (mut ways, mut passed) = (Vec::new(), Vec::new());
                for (at, &part) in parts.iter().enumerate() {
                    if !self.checked.node(part).first.is_empty() {
                        let (own, rest) =
                            (self.node(part, false)?, self.all(&parts[at + 1..], true)?);
                        ways.push(Dsl::Seq([passed.clone(), vec![own], rest].concat()));
                    }
                    passed.push(self.empty(part)?);
                }
                Dsl::Choice(ways)
            }
            NodeKind::Choice(ways) => {
                let mut ways = self.all(ways, may_be_empty)?;
                ways.retain(|way| *way != Dsl::Choice(Vec::new()));
                Dsl::Choice(ways)
            }
            &NodeKind::Repeat { body, count, greedy } => {
                let mut taken = self.node(body, false)?;
                if count != Count::Optional {
                    let declined = greedy.then(|| Dsl::Declined(node.first.clone()));
                    taken = Dsl::Seq(
                        [Dsl::Repeat1(taken.into())].into_iter().chain(declined).collect(),
                    );
                }
                if may_be_empty && node.nullable {
                    Dsl::Choice(vec![taken, self.empty(id)?])
                } else {
                    taken
                }
            }
            NodeKind::Ahead(_) => Dsl::Seq(Vec::new()),
        })
    }

    fn all(&mut self, nodes: &[NodeId], may_be_empty: bool) -> Result<Vec<Dsl>> {
        nodes.iter().map(|&node| self.node(node, may_be_empty)).collect()
    }

    fn call(&mut self, rule: RuleId, may_be_empty: bool) -> Result<Dsl> {
        let (checked, body) = (self.checked, self.checked.body(rule));
        Ok(match &checked.grammar().rules[rule.0].body {
            Expr::Operators(table) if table.greedy => {
                let operators = table.with_fixity(|fixity| fixity != Fixity::Prefix);
                let firsts = operators.flat_map(|operator| match *operator {
                    Expr::Rule(rule) => {
                        Vec::from_iter(checked.node(checked.body(rule)).first.iter())
                    }
                    Expr::Token(token) => vec![token],
                    _ => Vec::new(),
                });
                Dsl::Seq(vec![Dsl::Rule(rule), Dsl::Declined(firsts.collect())])
            }
            _ if checked.node(body).first.is_empty() => self.empty(body)?,
            _ if may_be_empty && checked.node(body).nullable => {
                Dsl::Choice(vec![Dsl::Rule(rule), self.empty(body)?])
            }
            _ => Dsl::Rule(rule),
        })
    }

    /// The empty phrase of a node.
    fn empty(&mut self, id: NodeId) -> Result<Dsl> {
        let (mut declined, mut pending) = (TokenSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            self.spend()?;
            match self.checked.node(id) {
                node if !node.nullable => {}
                node @ crate::Node { kind: NodeKind::Repeat { greedy: true, .. }, .. } => {
                    declined.union_with(&node.first);
                }
                _ => pending.extend(self.checked.tree.derived(id)),
            }
        }
        Ok(Dsl::Declined(declined))
    }

    /// The usual ambiguous rule, with the levels as precedences.
    fn operators(&mut self, rule: RuleId, table: &Operators) -> Result<Dsl> {
        let (checked, name) = (self.checked, &self.checked.grammar().rules[rule.0].name);
        let mut own = checked.nodes().iter().zip(0..).filter(|(node, _)| node.rule == rule);
        // A precedence settles a conflict at once, whatever the tokens after the operator.
        if own.any(|(_, id)| checked.lookahead(NodeId(id)).is_some()) {
            return Err(ExportError::Unsupported(format!("that `{name}` looks past an operator")));
        }
        let field = |label: &str, body: Dsl| Dsl::Field(label.to_owned(), body.into());
        let mut ways = vec![self.symbol(table.operand())?];
        for ((fixity, symbols), level) in table.levels().zip(1..) {
            let symbols = symbols.iter().map(|it| self.symbol(it)).collect::<Result<_>>()?;
            let (op, side) =
                (field("op", Dsl::Choice(symbols)), |label| field(label, Dsl::Rule(rule)));
            let parts = match fixity {
                Fixity::Prefix => vec![op, side("operand")],
                Fixity::Postfix => vec![side("operand"), op],
                _ => vec![side("lhs"), op, side("rhs")],
            };
            ways.push(Dsl::Operation(fixity, level, Dsl::Seq(parts).into()));
        }
        Ok(Dsl::Choice(ways))
    }

    fn symbol(&mut self, symbol: &Expr) -> Result<Dsl> {
        match *symbol {
            Expr::Rule(rule) => self.call(rule, false),
            Expr::Token(token) => Ok(Dsl::Token(token)),
            _ => Ok(Dsl::Choice(Vec::new())),
        }
    }

    fn spend(&mut self) -> Result<()> {
        self.parts += 1;
        if self.parts > MOST_PARTS { Err(ExportError::TooLarge) } else { Ok(()) }
    }
}
