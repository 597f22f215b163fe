//! Typed views: a struct for each sequence and an enum for each choice.

mod fields;

use std::collections::BTreeSet;

use ostend_grammar::interpret::Kind;
use ostend_grammar::{Checked, Expr, NodeId, NodeKind, Pattern, RuleId};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use self::fields::{Field, Key, fields, symbol};
use crate::docs;
use crate::module::{Imports, attributes, parse_path, with_imports};
use crate::names::{Names, Scope, camel_case, plural};

const IMPORTS: &[Imports<'_>] = &[
    ("::core::ops", &["Deref"]),
    ("::ostend_runtime::view", &["By", "View", "deciding_child"]),
    ("::ostend_runtime", &["rule_view", "struct_view"]),
    ("super::tokens", &["Syntax"]),
    ("super", &["Kind", "Label", "Node"]),
];
const PRELUDE: &[Imports<'_>] = &[("::core::iter", &["Iterator"]), ("::core::option", &["Option"])];

/// An enum holds its child's view, and the compiler limits how deeply types nest. After so many
/// enums in a row, a variant holds a struct.
const NESTED_ENUMS: usize = 32;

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

/// For each rule, the longest chain of rules below it that are each a whole alternative of the last.
fn heights(checked: &Checked) -> Vec<usize> {
    let mut heights = vec![0; checked.grammar().rules.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for rule in (0..heights.len()).rev() {
            let NodeKind::Choice(alternatives) = &checked.node(checked.body(RuleId(rule))).kind
            else {
                continue;
            };
            let callees = alternatives
                .iter()
                .filter_map(|&it| symbol(checked, unlabelled(checked, it).1)?.rule());
            let height = callees.map(|callee| heights[callee.0] + 1).max().unwrap_or(0);
            changed |= std::mem::replace(&mut heights[rule], height) != height;
        }
    }
    heights
}

/// A node's own label, and what that names.
fn unlabelled(checked: &Checked, id: NodeId) -> (Option<&str>, NodeId) {
    match &checked.node(id).kind {
        NodeKind::Labelled { label, body, .. } => (Some(label), *body),
        _ => (None, id),
    }
}

/// A variant of an enum view.
struct Variant {
    docs: TokenStream,
    name: Ident,
    view: TokenStream,
    /// The kinds of child that select it.
    kinds: Vec<Kind>,
    /// The node that it views.
    source: TokenStream,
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
        let path = source.filter(|_| self.views.contains(name)).map(|(path, _)| parse_path(path));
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
                self.choice(name, &docs, nodes, exprs)
            }
            _ => self.sequence(name, &docs, body, None),
        };
        quote!(#definition rule_view!(#name, #syntax, #kind); #rest)
    }

    /// The enum of a rule, and the items that go with it.
    fn choice(
        &mut self,
        name: &Ident,
        docs: &TokenStream,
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
            let tier = |rule: RuleId| self.heights[rule.0] / NESTED_ENUMS;
            let fits = |kind: &Kind| {
                kind.rule().is_none_or(|it| {
                    tier(it) == tier(self.checked.node(id).rule) || self.heights[it.0] == 0
                })
            };
            let (view, source) = if let Some(kind) = symbol(self.checked, body).filter(fits) {
                (self.view(kind), quote!(child))
            } else {
                let view = self.scope.upper(&format!("{name}{variant}"), "Case");
                structs.extend(<[_; 2]>::from(self.sequence(&view, &docs, body, label)));
                (quote!(#view), quote!(node))
            };
            variants.push(Variant { docs, name: variant, view, kinds, source });
        }
        let default = nodes.iter().position(|&it| self.checked.node(it).nullable);
        let prelude = quote!(let child = deciding_child(node););
        let (definition, impls) = self.enumeration(name, docs, &variants, default, Some(&prelude));
        (definition, quote!(#impls #structs))
    }

    /// Adds the kinds that the first child with text can have.
    fn leading(&self, id: NodeId, kinds: &mut Vec<Kind>) {
        let node = self.checked.node(id);
        let kind = symbol(self.checked, id).filter(|_| !node.first.is_empty());
        kinds.extend(kind.filter(|kind| !kinds.contains(kind)));
        for &child in node.kind.children() {
            self.leading(child, kinds);
            if matches!(node.kind, NodeKind::Sequence(_)) && !self.checked.node(child).nullable {
                break;
            }
        }
    }

    /// An enum and its impls. Without a `prelude` that finds `child`, the node itself decides.
    fn enumeration(
        &self,
        name: &Ident,
        docs: &TokenStream,
        variants: &[Variant],
        default: Option<usize>,
        prelude: Option<&TokenStream>,
    ) -> (TokenStream, TokenStream) {
        let [deref, view, kind, node] = ["Deref", "View", "Kind", "Node"].map(|it| self.import(it));
        let cases =
            variants.iter().map(|Variant { docs, name, view, .. }| quote!(#docs #name(#view<'t>)));
        let default = default.unwrap_or(variants.len() - 1);
        let wrap =
            |Variant { name, source, .. }: &Variant| quote!(Self::#name(#view::wrap(#source)));
        let arms =
            variants.iter().enumerate().filter(|&(at, _)| at != default).map(|(_, variant)| {
                let (kinds, wrap) = (variant.kinds.iter().map(|&it| self.kind(it)), wrap(variant));
                quote!(#(#kinds)|* => #wrap,)
            });
        let default = wrap(&variants[default]);
        let decider = if prelude.is_some() { quote!(child) } else { quote!(node) };
        let names = variants.iter().map(|variant| &variant.name);
        let definition = quote! {
            #docs
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub enum #name<'t> { #(#cases,)* }
        };
        let impls = quote! {
            impl<'t> #view<'t, #kind> for #name<'t> {
                fn wrap(node: #node<'t>) -> Self {
                    #prelude
                    match #decider.kind() { #(#arms)* _ => #default }
                }
            }

            impl<'t> #deref for #name<'t> {
                type Target = #node<'t>;

                fn deref(&self) -> &#node<'t> {
                    match self { #(Self::#names(it) => it,)* }
                }
            }
        };
        (definition, impls)
    }

    /// The struct of a rule or an alternative, and the items that go with it.
    fn sequence(
        &mut self,
        name: &Ident,
        docs: &TokenStream,
        body: NodeId,
        label: Option<&str>,
    ) -> (TokenStream, TokenStream) {
        let mut fields = fields(self.checked, body, label);
        fields.retain(|field| !self.is_punctuation(field));
        // Labels are the user's names, so they are given out first.
        let mut by_priority: Vec<_> = fields.iter().enumerate().collect();
        by_priority.sort_by_key(|(_, field)| !matches!(field.key, Key::Label(_)));
        let mut scope = Scope::new([""; 0]);
        let mut methods = vec![TokenStream::new(); fields.len()];
        let mut enums = TokenStream::new();
        for (position, field) in by_priority {
            let (method, extra) = self.accessor(name, field, label, &mut scope);
            methods[position] = method;
            enums.extend(extra);
        }
        let methods = (!methods.is_empty()).then(|| quote!(impl<'t> #name<'t> { #(#methods)* }));
        let [kind, node] = ["Kind", "Node"].map(|it| self.import(it));
        let definition = quote! {
            #docs
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct #name<'t>(#node<'t>);
            struct_view!(#name, #kind);
        };
        (definition, quote!(#methods #enums))
    }

    fn literal(&self, kind: Kind) -> Option<&str> {
        match &self.checked.grammar().tokens[kind.token()?.0].pattern {
            Pattern::Literal { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Whether a field is a literal that is always there, and so says nothing.
    fn is_punctuation(&self, field: &Field<'_>) -> bool {
        field.least == field.most
            && matches!(&field.key, Key::Kinds(kinds) if kinds.len() == 1 && self.literal(kinds[0]).is_some())
    }

    /// What one child of a field is called.
    fn noun(&self, field: &Field<'_>) -> String {
        let literals: Option<Vec<&str>> = field.kinds.iter().map(|&it| self.literal(it)).collect();
        match (&field.key, field.kinds.as_slice(), literals) {
            (&Key::Label(label), ..) => label.into(),
            (_, &[only], _) => self.names.lower(only),
            (.., Some(texts)) if texts.iter().all(|it| it.contains(char::is_alphabetic)) => {
                "keyword".into()
            }
            (.., Some(_)) => "operator".into(),
            (.., None) => "item".into(),
        }
    }

    /// A field's method, and the enum that it gives if its children are of several kinds.
    fn accessor(
        &mut self,
        owner: &Ident,
        field: &Field<'_>,
        outer: Option<&str>,
        scope: &mut Scope,
    ) -> (TokenStream, TokenStream) {
        let noun = self.noun(field);
        let spelled: Vec<String> =
            field.kinds.iter().map(|it| it.name(self.checked.grammar())).collect();
        let spelled = spelled.join(" | ");
        let (view, extra) = if let &[only] = field.kinds.as_slice() {
            (self.view(only), TokenStream::new())
        } else {
            let name = self.scope.upper(&format!("{owner}{}", camel_case(&noun)), "Choice");
            let variants = field.kinds.iter().map(|&kind| Variant {
                docs: docs::code(&kind.name(self.checked.grammar())),
                name: self.names.of(kind).clone(),
                view: self.view(kind),
                kinds: vec![kind],
                source: quote!(node),
            });
            let (definition, impls) = self.enumeration(
                &name,
                &docs::code(&spelled),
                &variants.collect::<Vec<_>>(),
                None,
                None,
            );
            (quote!(#name), quote!(#definition #impls))
        };
        let [by, labels, option, iterator] =
            ["By", "Label", "Option", "Iterator"].map(|it| self.import(it));
        let kinds = field.kinds.iter().map(|&it| self.kind(it));
        let (is_labelled, selector) = match (&field.key, outer.map(|it| self.names.label(it))) {
            (Key::Label(label), _) => {
                let label = self.names.label(label);
                (true, quote!(#by::Label(#labels::#label)))
            }
            (_, Some(label)) => (false, quote!(#by::Both(#labels::#label, &[#(#kinds),*]))),
            (_, None) => (false, quote!(#by::Kind(&[#(#kinds),*]))),
        };
        let count = Literal::usize_unsuffixed(field.most);
        let (article, result, method) = match (field.least, field.most) {
            (1, 1) => ("The", quote!(#view<'t>), quote!(one)),
            (0, 1) => ("The optional", quote!(#option<#view<'t>>), quote!(optional)),
            (least, most) if least == most => {
                ("Each", quote!([#view<'t>; #count]), quote!(exactly))
            }
            _ => ("Each", quote!(impl #iterator<Item = #view<'t>>), quote!(all)),
        };
        let name =
            scope.lower(&if is_labelled || field.most == 1 { noun } else { plural(&noun) }, "");
        let docs = docs::line(&format!("{article} {}.", docs::inline(&spelled)));
        (quote!(#docs pub fn #name(self) -> #result { #selector.#method(self.0) }), extra)
    }
}
