//! A struct for each sequence, with its accessors.

use ostend_grammar::interpret::Kind;
use ostend_grammar::{NodeId, Pattern};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::Writer;
use super::enumeration::Variant;
use super::fields::{Field, Key, fields};
use crate::docs;
use crate::names::{Scope, camel_case, plural};

impl Writer<'_> {
    /// The struct of a rule or an alternative, and the items that go with it.
    pub(super) fn sequence(
        &mut self,
        name: &Ident,
        docs: &TokenStream,
        body: NodeId,
        label: Option<&str>,
    ) -> (TokenStream, TokenStream) {
        let mut fields = fields(self.checked, body, label);
        fields.retain(|field| !self.is_punctuation(field));
        self.structure(name, docs, fields, label)
    }

    /// A struct with an accessor for each field.
    pub(super) fn structure(
        &mut self,
        name: &Ident,
        docs: &TokenStream,
        fields: Vec<Field<'_>>,
        label: Option<&str>,
    ) -> (TokenStream, TokenStream) {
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
                pattern: self.kind(kind),
                source: quote!(node),
            });
            let (definition, impls) = self.enumeration(
                &name,
                &docs::code(&spelled),
                &variants.collect::<Vec<_>>(),
                None,
                &(quote!(), quote!(node.kind())),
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
