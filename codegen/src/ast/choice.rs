//! An enum for each choice.

use ostend_grammar::interpret::Kind;
use ostend_grammar::{Checked, Expr, NodeId, NodeKind, RuleId};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::Writer;
use super::enumeration::Variant;
use super::fields::{parts, symbol, unmarked};
use crate::docs;
use crate::module::mentions;
use crate::names::{Scope, camel_case};

/// An enum holds its child's view, and the compiler limits how deeply types nest. After so many
/// enums in a row, a variant holds a struct.
const NESTED_ENUMS: usize = 32;

/// For each rule, the longest chain of rules below it that are each a whole alternative of the last.
pub(super) fn heights(checked: &Checked) -> Vec<usize> {
    let mut heights = vec![0; checked.grammar().rules.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for rule in (0..heights.len()).rev() {
            let body = &checked.node(checked.body(RuleId(rule))).kind;
            let held: Vec<Kind> = match (body, &checked.grammar().rules[rule].body) {
                (_, Expr::Operators(table)) => Vec::from_iter(Kind::of(table.operand())),
                (NodeKind::Choice(all), _) => all
                    .iter()
                    .filter_map(|&it| symbol(checked, unlabelled(checked, it).1))
                    .collect(),
                _ => continue,
            };
            let callees = held.into_iter().filter_map(Kind::rule);
            let height = callees.map(|callee| heights[callee.0] + 1).max().unwrap_or(0);
            changed |= std::mem::replace(&mut heights[rule], height) != height;
        }
    }
    heights
}

/// A node's own label, and what that names.
fn unlabelled(checked: &Checked, id: NodeId) -> (Option<&str>, NodeId) {
    match &checked.node(unmarked(checked, id)).kind {
        NodeKind::Labelled { label, body, .. } => (Some(label), *body),
        _ => (None, id),
    }
}

impl Writer<'_> {
    /// The enum of a rule, and the items that go with it.
    pub(super) fn choice(
        &mut self,
        name: &Ident,
        docs: &TokenStream,
        choice: NodeId,
        nodes: &[NodeId],
        exprs: &[Expr],
    ) -> (TokenStream, TokenStream) {
        let mut scope = Scope::new(["Self"]);
        let (mut variants, mut structs) = (Vec::new(), TokenStream::new());
        for (&id, expr) in nodes.iter().zip(exprs) {
            let (label, body) = unlabelled(self.checked, id);
            let docs = docs::code(&self.checked.grammar().show_expr(expr));
            let mut kinds = Vec::new();
            self.leading(body, &mut kinds);
            let made_up =
                || kinds.first().map_or("Empty".into(), |&it| self.names.of(it).to_string());
            let variant = scope.upper(&label.map_or_else(made_up, camel_case), "");
            let fits = |&kind: &Kind| self.can_hold(self.checked.node(id).rule, kind);
            let (view, source) = if let Some(kind) = symbol(self.checked, body).filter(fits) {
                (self.view(kind), quote!(child))
            } else {
                let view = self.scope.upper(&format!("{name}{variant}"), "Case");
                structs.extend(<[_; 2]>::from(self.sequence(&view, &docs, body, label)));
                (quote!(#view), quote!(node))
            };
            let pattern = match self.checked.case(choice, id).map(Literal::u32_unsuffixed) {
                Some(case) => quote!(#case),
                None => {
                    let kinds = kinds.iter().map(|&it| self.kind(it));
                    quote!(#(#kinds)|*)
                }
            };
            variants.push(Variant { docs, name: variant, view, pattern, source });
        }
        let default = nodes.iter().position(|&it| self.checked.node(it).nullable);
        let selector = if self.checked.looks_ahead(choice) {
            quote!(case(node))
        } else {
            quote!(child.kind())
        };
        let needs_child =
            variants.iter().map(|it| &it.source).chain([&selector]).any(|it| mentions(it, "child"));
        let setup = if needs_child { quote!(let child = deciding_child(node);) } else { quote!() };
        let (definition, impls) =
            self.enumeration(name, docs, &variants, default, &(setup, selector));
        (definition, quote!(#impls #structs))
    }

    /// Whether the enum of a rule may hold the view of this kind directly.
    pub(super) fn can_hold(&self, rule: RuleId, kind: Kind) -> bool {
        let tier = |rule: RuleId| self.heights[rule.0] / NESTED_ENUMS;
        kind.rule().is_none_or(|it| tier(it) == tier(rule) || self.heights[it.0] == 0)
    }

    /// Adds the kinds that the first child with a token can have.
    fn leading(&self, id: NodeId, kinds: &mut Vec<Kind>) {
        let node = self.checked.node(id);
        let kind = symbol(self.checked, id).filter(|_| !node.first.is_empty());
        kinds.extend(kind.filter(|kind| !kinds.contains(kind)));
        for &child in parts(self.checked, id) {
            self.leading(child, kinds);
            if matches!(node.kind, NodeKind::Sequence(_)) && !self.checked.node(child).nullable {
                break;
            }
        }
    }
}
