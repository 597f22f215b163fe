//! The items at the top of a parser: its functions, kinds and labels.

use ostend_grammar::{Grammar, RuleId, TokenId};
use proc_macro2::TokenStream;
use quote::quote;

use crate::docs;
use crate::names::Names;

pub(crate) fn items(grammar: &Grammar, names: &Names) -> TokenStream {
    let start = names.of(RuleId(0));
    let tokens = grammar.tokens.iter().enumerate().map(|(id, token)| {
        let (docs, name) = (docs::code(&token.pattern.to_string()), names.of(TokenId(id)));
        quote!(#docs #name)
    });
    let rules = grammar.rules.iter().enumerate().map(|(id, rule)| {
        let docs = docs::line(&format!("The rule `{}`.", rule.name));
        let name = names.of(RuleId(id));
        quote!(#docs #name)
    });
    let labels = names.labels.iter().map(|(label, name)| {
        let docs = docs::code(label);
        quote!(#docs #name)
    });
    let variant_lints = quote!(dead_code, clippy::style);
    quote! {
        /// Builds the text's tree.
        ///
        /// # Errors
        ///
        /// The first error in the text.
        #[allow(dead_code)]
        pub fn parse(text: &str) -> ::core::result::Result<Tree<'_>, Error> {
            Parser::<Start>::new().parse(text)
        }

        /// Checks the text, and builds no tree.
        ///
        /// # Errors
        ///
        /// The first error in the text.
        #[allow(dead_code)]
        pub fn validate(text: &str) -> ::core::result::Result<(), Error> {
            Parser::<Start>::new().validate(text)
        }

        /// Builds an untyped tree whatever the text, and finds all its errors.
        #[allow(dead_code)]
        #[must_use]
        pub fn recover(text: &str) -> ::ostend_runtime::Recovered<'_, Kind> {
            Parser::<Start>::new().recover(text)
        }

        /// A parser that starts at any rule of [`ast`], and whose nesting limit can be set.
        pub type Parser<R> = ::ostend_runtime::Parser<R>;
        /// The rule that a whole text matches.
        pub type Start = ast::#start<'static>;
        /// The tree of a whole text.
        pub type Tree<'s> = ::ostend_runtime::Parsed<'s, Start>;
        /// The memory of a tree that is no longer needed, for `Parser::parse_in`.
        #[allow(dead_code)]
        pub type Memory = ::ostend_runtime::Memory<Kind>;
        /// An untyped node.
        pub type Node<'t> = ::ostend_runtime::Node<'t, Kind>;
        /// Why a text was rejected.
        pub type Error = ::ostend_runtime::Error<Kind>;

        /// The grammar's tokens and rules.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(#variant_lints)]
        pub enum Kind {
            /// Text that is no token and, in a recovered tree, text that is skipped or missing.
            Error,
            /// The end of the input.
            End,
            #(#tokens,)*
            #(#rules,)*
        }

        /// The grammar's labels.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(#variant_lints)]
        pub enum Label {
            #(#labels,)*
        }
    }
}
