//! An enum for each `operators` rule, with a struct for each sort of operation.

use ostend_grammar::interpret::Kind;
use ostend_grammar::{Fixity, Operators, RuleId};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Writer;
use super::enumeration::Variant;
use super::fields::{Field, Key};
use crate::docs;
use crate::names::Scope;

/// A sort of operation: its name, the fixities of its operators, and the labels of its children.
type Sort = (&'static str, fn(Fixity) -> bool, &'static [&'static str]);

const SORTS: [Sort; 3] = [
    ("Binary", Fixity::is_infix, &["lhs", "op", "rhs"]),
    ("Prefix", |fixity| fixity == Fixity::Prefix, &["op", "operand"]),
    ("Postfix", |fixity| fixity == Fixity::Postfix, &["operand", "op"]),
];

impl Writer<'_> {
    /// The enum of an `operators` rule, and the items that go with it.
    pub(super) fn operators(
        &mut self,
        name: &Ident,
        docs: &TokenStream,
        rule: RuleId,
        table: &Operators,
    ) -> (TokenStream, TokenStream) {
        let mut scope = Scope::new(["Self"]);
        let (mut variants, mut structs) = (Vec::new(), TokenStream::new());
        let [option, label] = ["Option", "Label"].map(|it| self.import(it));
        for (sort, fits, labels) in SORTS {
            let operators = Vec::from_iter(table.with_fixity(fits).filter_map(Kind::of));
            if operators.is_empty() {
                continue;
            }
            let field = |&label: &&'static str| {
                let kinds = if label == "op" { operators.clone() } else { vec![rule.into()] };
                Field { key: Key::Label(label), kinds, least: 1, most: 1 }
            };
            let view = self.scope.upper(&format!("{name}{sort}"), "Case");
            let docs = docs::code(&labels.join(" "));
            let fields = labels.iter().map(field).collect();
            structs.extend(<[_; 2]>::from(self.structure(&view, &docs, fields, None)));
            let first = self.names.label(labels[0]);
            let pattern = quote!(#option::Some(#label::#first));
            let (name, view) = (scope.upper(sort, ""), quote!(#view));
            variants.push(Variant { docs, name, view, pattern, source: quote!(node) });
        }
        variants.extend(Kind::of(table.operand()).map(|kind| Variant {
            docs: docs::code(&kind.name(self.checked.grammar())),
            name: scope.upper(&self.names.of(kind).to_string(), "Operand"),
            view: if self.can_hold(rule, kind) { self.view(kind) } else { self.import("Node") },
            pattern: quote!(_),
            source: quote!(operand),
        }));
        let kind = self.kind(rule.into());
        let setup = quote!(let (first, operand) = operation(node, #kind););
        let (definition, impls) =
            self.enumeration(name, docs, &variants, None, &(setup, quote!(first)));
        (definition, quote!(#impls #structs))
    }
}
