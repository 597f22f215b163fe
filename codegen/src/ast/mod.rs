//! Typed views: a struct for each sequence and an enum for each choice.

mod choice;
mod enumeration;
mod fields;
mod operators;
mod sequence;

use std::collections::BTreeSet;

use ostend_grammar::interpret::Kind;
use ostend_grammar::{Checked, Expr, NodeKind, RuleId};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use self::choice::heights;
use crate::docs;
use crate::module::{Imports, attributes, code, with_imports};
use crate::names::{Names, Scope};

const IMPORTS: &[Imports<'_>] = &[
    ("::core::ops", &["Deref"]),
    ("::ostend_runtime::view", &["By", "View", "case", "deciding_child", "operation"]),
    ("::ostend_runtime", &["rule_view", "struct_view"]),
    ("super::tokens", &["Syntax"]),
    ("super", &["Kind", "Label", "Node"]),
];
const PRELUDE: &[Imports<'_>] = &[("::core::iter", &["Iterator"]), ("::core::option", &["Option"])];

pub(crate) fn module(checked: &Checked, names: &Names) -> TokenStream {
    let ids = || (0..checked.grammar().rules.len()).map(RuleId);
    let views: BTreeSet<String> = ids().map(|id| names.of(id).to_string()).collect();
    let borrowed = IMPORTS.iter().chain(PRELUDE).flat_map(|(_, names)| names.iter().copied());
    let scope = Scope::new(views.iter().map(String::as_str).chain(borrowed));
    let mut writer = Writer { checked, names, scope, views: &views, heights: heights(checked) };
    let items: TokenStream = ids().map(|id| writer.rule(id)).collect();
    let free = |names: &[&'static str]| -> Vec<&str> {
        names.iter().copied().filter(|&name| !views.contains(name)).collect()
    };
    let imports: Vec<_> = IMPORTS.iter().map(|(path, names)| (*path, free(names))).collect();
    let imports: Vec<_> = imports.iter().map(|(path, names)| (*path, names.as_slice())).collect();
    let (attributes, items) = (attributes(), with_imports(&imports, &items));
    quote! {
        /// A typed view of each rule. Views are `Copy`, and dereference to their [`Node`].
        #attributes
        #[allow(dead_code, unused_imports)]
        pub mod ast { #items }
    }
}

struct Writer<'a> {
    checked: &'a Checked,
    names: &'a Names,
    scope: Scope,
    /// The names of the rules' views.
    views: &'a BTreeSet<String>,
    heights: Vec<usize>,
}

impl Writer<'_> {
    /// One of [`IMPORTS`], by its full path if a rule has taken its name.
    fn import(&self, name: &str) -> TokenStream {
        let source = IMPORTS.iter().chain(PRELUDE).find(|(_, names)| names.contains(&name));
        let path = source.filter(|_| self.views.contains(name)).map(|(path, _)| code(path));
        let (path, name) = (path.into_iter(), format_ident!("{name}"));
        quote!(#(#path::)* #name)
    }

    fn kind(&self, kind: Kind) -> TokenStream {
        let (path, name) = (self.import("Kind"), self.names.of(kind));
        quote!(#path::#name)
    }

    /// The type that views a child of this kind.
    fn view(&self, kind: Kind) -> TokenStream {
        let name = self.names.of(kind);
        if kind.rule().is_some() { quote!(#name) } else { self.import("Node") }
    }

    fn rule(&mut self, id: RuleId) -> TokenStream {
        let grammar = self.checked.grammar();
        let docs = docs::commented(&grammar.show_rule(id), &grammar.rules[id.0].comments);
        let (name, body) = (self.names.of(id), self.checked.body(id));
        let (syntax, kind) = (self.import("Syntax"), self.kind(id.into()));
        let (definition, rest) = match (&self.checked.node(body).kind, &grammar.rules[id.0].body) {
            (NodeKind::Choice(nodes), Expr::Choice(exprs)) if nodes.len() > 1 => {
                self.choice(name, &docs, body, nodes, exprs)
            }
            (_, Expr::Operators(table)) => self.operators(name, &docs, id, table),
            _ => self.sequence(name, &docs, body, None),
        };
        quote!(#definition rule_view!(#name, #syntax, #kind); #rest)
    }
}
