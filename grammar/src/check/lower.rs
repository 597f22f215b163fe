//! Validates names, ids and echoes while turning expressions into nodes.

use std::collections::{BTreeMap, HashSet};

use super::{Fault, Node, NodeId, NodeKind, Site, Tree, operators};
use crate::escape::escape_unprintable;
use crate::limits::Limit;
use crate::notation::{is_lower_name, is_upper_name};
use crate::shorthand::Desugarer;
use crate::{Count, ErrorKind, Expr, Grammar, Role, RuleId, TokenId, TokenSet, limits};

pub(super) fn lower(grammar: &Grammar) -> Result<Tree, Fault> {
    if grammar.rules.is_empty() {
        return Err(Fault::new(ErrorKind::Rule, "the grammar has no rule"));
    }
    if grammar.tokens.len() > limits::TOKENS {
        let message = Limit::Tokens.to_string();
        return Err(
            Fault::new(ErrorKind::Limit, message).at(Site::Token(TokenId(limits::TOKENS)), "")
        );
    }
    check_names(grammar)?;
    operators::check(grammar)?;
    let (mut tree, mut desugarer) = (Tree::default(), Desugarer::default());
    for (id, rule) in grammar.rules.iter().enumerate() {
        let spelled = desugarer.expr(&rule.body, 0).map_err(|(limit, at)| {
            Fault::in_rule(grammar, RuleId(id), ErrorKind::Limit, &limit.to_string())
                .at(Site::Expr(at), "")
        })?;
        tree.origins.extend(spelled.tags);
        let mut echoed = BTreeMap::new();
        for expr in spelled.expr.preorder() {
            if let Expr::Echo(label) = expr {
                let slot = echoed.len();
                echoed.entry(label.as_str()).or_insert(Echoed { slot, token: None, filled: false });
            }
        }
        tree.slots.push(echoed.len());
        let (nodes, origins) = (&mut tree.nodes, &tree.origins);
        let mut lowering = Lowering {
            grammar,
            rule: RuleId(id),
            nodes,
            origins,
            echoed,
            fills: Vec::new(),
            marks: 0,
            starts_way: false,
        };
        tree.bodies.push(lowering.expr(&spelled.expr, 0)?);
    }
    Ok(tree)
}

fn check_names(grammar: &Grammar) -> Result<(), Fault> {
    let rules = grammar.rules.iter().enumerate().map(|(id, rule)| {
        (&rule.name, is_lower_name(&rule.name) && rule.name != "skip", Site::Rule(RuleId(id)))
    });
    let tokens = grammar.tokens.iter().enumerate().filter_map(|(id, token)| {
        token.name.as_ref().map(|name| (name, is_upper_name(name), Site::Token(TokenId(id))))
    });
    let fragments = grammar.fragments.iter().enumerate();
    let fragments =
        fragments.map(|(id, it)| (&it.name, is_upper_name(&it.name), Site::Fragment(id)));
    let mut seen = HashSet::new();
    for (name, well_formed, site) in rules.chain(tokens).chain(fragments) {
        let fault = match site {
            _ if !seen.insert(name) => "is defined twice",
            _ if well_formed => continue,
            Site::Rule(_) => "cannot name a rule",
            _ => "cannot name a token",
        };
        let message = format!("`{}` {fault}", escape_unprintable(name));
        return Err(Fault::new(ErrorKind::Name, message).at(site, ""));
    }
    Ok(())
}

/// A label that the rule echoes.
struct Echoed {
    slot: usize,
    token: Option<TokenId>,
    /// Every way to the current place passes the label.
    filled: bool,
}

struct Lowering<'g> {
    grammar: &'g Grammar,
    rule: RuleId,
    nodes: &'g mut Vec<Node>,
    origins: &'g [usize],
    echoed: BTreeMap<&'g str, Echoed>,
    /// The labels that are filled, in order, so that leaving a branch can undo its own.
    fills: Vec<&'g str>,
    /// How many marked look aheads are around the current place.
    marks: usize,
    /// The next expression starts an alternative or a repeat's body.
    starts_way: bool,
}

impl<'g> Lowering<'g> {
    fn expr(&mut self, expr: &'g Expr, depth: usize) -> Result<NodeId, Fault> {
        let id = NodeId(self.nodes.len());
        if depth > limits::NESTING {
            return Err(self.fault(ErrorKind::Limit, id, &Limit::Nesting.to_string()));
        }
        if id.0 == limits::NODES {
            return Err(self.fault(ErrorKind::Limit, id, &Limit::Nodes.to_string()));
        }
        self.nodes.push(Node {
            kind: NodeKind::Sequence(Vec::new()),
            rule: self.rule,
            nullable: false,
            first: TokenSet::new(),
            follow: TokenSet::new(),
        });
        let starts_way = self.starts_way;
        self.nodes[id.0].kind = match expr {
            Expr::Labelled(..) | Expr::Echo(_) if self.marks > 0 => {
                let message = "a look ahead builds nothing, so it can have no label or echo";
                return Err(self.fault(ErrorKind::Rule, id, message));
            }
            Expr::Ahead(_) if !starts_way => {
                let message =
                    "`&(…)` must start an alternative, or what `?`, `*` or `+` applies to";
                return Err(self.fault(ErrorKind::Rule, id, message));
            }
            Expr::Ahead(body) => {
                (self.marks, self.starts_way) = (self.marks + 1, false);
                let body = self.expr(body, depth + 1)?;
                self.marks -= 1;
                NodeKind::Ahead(body)
            }
            Expr::Token(token) => self.token(id, *token)?,
            Expr::Rule(rule) if rule.0 < self.grammar.rules.len() => NodeKind::Rule(*rule),
            Expr::Rule(_) => {
                return Err(self.fault(ErrorKind::Rule, id, "a called rule is missing"));
            }
            Expr::Sequence(parts) => NodeKind::Sequence(
                parts.iter().map(|part| self.expr(part, depth + 1)).collect::<Result<_, _>>()?,
            ),
            Expr::Choice(alternatives) => self.choice(id, alternatives, depth)?,
            Expr::Repeat { body, count, greedy } => {
                let filled = self.fills.len();
                self.starts_way = true;
                let body = self.expr(body, depth + 1)?;
                if *count != Count::AtLeastOne {
                    self.unfill(filled);
                }
                NodeKind::Repeat { body, count: *count, greedy: *greedy }
            }
            Expr::Labelled(label, body) => {
                let slot = self.label(id, label, body)?;
                NodeKind::Labelled { label: label.clone(), body: self.expr(body, depth + 1)?, slot }
            }
            Expr::Echo(label) => self.echo(id, label)?,
            Expr::List { .. } | Expr::Operators(_) => unreachable!("shorthand is spelled out"),
        };
        self.starts_way = false;
        Ok(id)
    }

    fn token(&self, id: NodeId, token: TokenId) -> Result<NodeKind, Fault> {
        let message = match self.grammar.tokens.get(token.0) {
            Some(known) if known.role != Role::Trivia => return Ok(NodeKind::Token(token)),
            Some(_) => {
                format!("{} is skipped, so no rule can read it", self.grammar.token_label(token))
            }
            None => "a token is missing".to_owned(),
        };
        Err(self.fault(ErrorKind::Rule, id, &message))
    }

    fn choice(
        &mut self,
        id: NodeId,
        alternatives: &'g [Expr],
        depth: usize,
    ) -> Result<NodeKind, Fault> {
        if alternatives.is_empty() {
            return Err(self.fault(ErrorKind::Rule, id, "a choice has no alternative"));
        }
        let filled = self.fills.len();
        let mut times_filled: BTreeMap<&str, usize> = BTreeMap::new();
        let mut ids = Vec::new();
        for alternative in alternatives {
            // A choice of one prints as that one, where a mark would start nothing.
            self.starts_way = alternatives.len() > 1;
            ids.push(self.expr(alternative, depth + 1)?);
            self.unfill(filled)
                .into_iter()
                .for_each(|it| *times_filled.entry(it).or_default() += 1);
        }
        times_filled.retain(|_, times| *times == ids.len());
        times_filled.into_keys().for_each(|label| self.fill(label));
        Ok(NodeKind::Choice(ids))
    }

    fn label(&mut self, id: NodeId, label: &'g str, body: &Expr) -> Result<Option<usize>, Fault> {
        if !is_lower_name(label) {
            let message =
                format!("the label `{}` must be in ASCII lower case", escape_unprintable(label));
            return Err(self.fault(ErrorKind::Name, id, &message));
        }
        let Some(echoed) = self.echoed.get_mut(label) else { return Ok(None) };
        let slot = echoed.slot;
        if !matches!(*body, Expr::Token(token) if *echoed.token.get_or_insert(token) == token) {
            let message =
                format!("`{label}` is echoed, so it must always label the same one token");
            return Err(self.fault(ErrorKind::Rule, id, &message));
        }
        self.fill(label);
        Ok(Some(slot))
    }

    fn echo(&self, id: NodeId, label: &str) -> Result<NodeKind, Fault> {
        if let Some(&Echoed { slot, token: Some(token), filled: true }) = self.echoed.get(label) {
            return Ok(NodeKind::Echo { token, slot });
        }
        let label = escape_unprintable(label);
        let message =
            format!("every way to `${label}` must first pass a token labelled `{label}:`");
        Err(self.fault(ErrorKind::Rule, id, &message))
    }

    fn fill(&mut self, label: &'g str) {
        if let Some(echoed) = self.echoed.get_mut(label).filter(|echoed| !echoed.filled) {
            echoed.filled = true;
            self.fills.push(label);
        }
    }

    fn unfill(&mut self, filled: usize) -> Vec<&'g str> {
        let labels = self.fills.split_off(filled);
        for label in &labels {
            self.echoed.entry(label).and_modify(|echoed| echoed.filled = false);
        }
        labels
    }

    fn fault(&self, kind: ErrorKind, id: NodeId, message: &str) -> Fault {
        Fault::in_rule(self.grammar, self.rule, kind, message)
            .at(Site::Expr(self.origins[id.0]), "")
    }
}
