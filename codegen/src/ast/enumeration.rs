//! What the enums of choices, of operators and of accessors have in common.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Writer;

/// A variant of an enum view.
pub(super) struct Variant {
    pub docs: TokenStream,
    pub name: Ident,
    pub view: TokenStream,
    /// The pattern that selects it.
    pub pattern: TokenStream,
    /// The node that it views.
    pub source: TokenStream,
}

impl Writer<'_> {
    /// An enum and its impls. The `selector` and the variants may use `node`, and what `setup` binds.
    pub(super) fn enumeration(
        &self,
        name: &Ident,
        docs: &TokenStream,
        variants: &[Variant],
        default: Option<usize>,
        (setup, selector): &(TokenStream, TokenStream),
    ) -> (TokenStream, TokenStream) {
        let [deref, view, kind, node] = ["Deref", "View", "Kind", "Node"].map(|it| self.import(it));
        let cases =
            variants.iter().map(|Variant { docs, name, view, .. }| quote!(#docs #name(#view<'t>)));
        let default = default.unwrap_or(variants.len() - 1);
        let wrap =
            |Variant { name, source, .. }: &Variant| quote!(Self::#name(#view::wrap(#source)));
        let arms =
            variants.iter().enumerate().filter(|&(at, _)| at != default).map(|(_, variant)| {
                let (pattern, wrap) = (&variant.pattern, wrap(variant));
                quote!(#pattern => #wrap,)
            });
        let default = wrap(&variants[default]);
        let selection = quote!(match #selector { #(#arms)* _ => #default });
        let names = variants.iter().map(|variant| &variant.name);
        let definition = quote! {
            #docs
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub enum #name<'t> { #(#cases,)* }
        };
        let impls = quote! {
            impl<'t> #view<'t, #kind> for #name<'t> {
                fn wrap(node: #node<'t>) -> Self {
                    #setup
                    #selection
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
}
