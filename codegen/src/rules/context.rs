//! Tells the scanner which contextual tokens can come next.

use ostend_grammar::interpret::Kind;
use ostend_grammar::{NodeId, TokenSet};
use ostend_runtime::scan::Stands;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Writer;
use crate::module::intern;

/// The watched tokens that can come after a part of a rule.
#[derive(Clone, Default)]
pub(super) struct After {
    pub tokens: TokenSet,
    /// The rule can end there, so what follows the rule counts too.
    pub ends: bool,
}

impl Writer<'_> {
    /// What can come before a node.
    pub(super) fn before(&self, id: NodeId, after: &After) -> After {
        let node = self.checked.node(id);
        let mut before = if node.nullable { after.clone() } else { After::default() };
        before
            .tokens
            .union_with(&self.watched.iter().filter(|&it| node.first.contains(it)).collect());
        before
    }

    /// The argument that tells the scanner what can come next, if it needs one.
    pub(super) fn next(&mut self, after: &After) -> Option<TokenStream> {
        if self.watched.is_empty() {
            return None;
        }
        self.follow_is_used |= after.ends;
        if after.tokens.is_empty() {
            return Some(if after.ends { quote!(follow) } else { quote!(Next::EMPTY) });
        }
        let name = format_ident!("NEXT_{}", intern(&mut self.sets, after.tokens.clone()));
        Some(if after.ends { quote!(#name.or(follow)) } else { quote!(#name) })
    }

    /// Whether the end of the input is watched too: a line end is not needed where that can come.
    fn watches_end(&self) -> bool {
        self.checked.layout().is_some_and(|layout| layout.stands == Stands::IfNeeded)
    }

    /// The argument for what can come after the start rule, if the scanner needs one.
    pub(super) fn after_start(&mut self) -> Option<TokenStream> {
        if self.watches_end() {
            Some(quote!(next(&[Kind::End])))
        } else {
            self.next(&After::default())
        }
    }

    /// The sets of watched tokens.
    pub(super) fn context(&self) -> TokenStream {
        let end = self.watches_end().then_some(Kind::END);
        let watched = Vec::from_iter(self.watched.iter().map(Kind::from).chain(end));
        let words = Literal::usize_unsuffixed(watched.len().div_ceil(64));
        let numbers = watched.into_iter().enumerate().map(|(number, token)| {
            let (kind, number) = (self.names.path(token), Literal::usize_unsuffixed(number));
            quote!(#kind => Some(#number),)
        });
        let sets = self.sets.iter().enumerate().map(|(position, set)| {
            let (name, kinds) =
                (format_ident!("NEXT_{position}"), set.iter().map(|it| self.names.path(it)));
            quote!(const #name: Next = next(&[#(#kinds),*]);)
        });
        quote! {
            /// The tokens that can come next, of those that are `watched`.
            type Next = ::ostend_runtime::descent::TokenSet<#words>;
            #(#sets)*

            /// Numbers the contextual tokens that could be taken for others.
            const fn watched(token: Kind) -> Option<usize> {
                match token { #(#numbers)* _ => None }
            }

            #[allow(dead_code)]
            const fn next(mut tokens: &[Kind]) -> Next {
                let mut set = Next::EMPTY;
                while let [first, rest @ ..] = tokens {
                    (set, tokens) = (set.with(watched(*first)), rest);
                }
                set
            }

            impl ::ostend_runtime::Context<Kind> for Next {
                #[inline]
                fn allows(&self, token: Kind) -> bool {
                    watched(token).is_none_or(|number| self.contains(number))
                }
            }
        }
    }
}
