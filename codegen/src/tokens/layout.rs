//! Tells the runtime which tokens stand for layout. It does the rest.

use ostend_grammar::LayoutTokens;
use proc_macro2::TokenStream;
use quote::quote;

use crate::module::variant;
use crate::names::Names;

/// The methods of `Lexicon` that a grammar without layout does without.
pub(super) fn methods(layout: &LayoutTokens, names: &Names) -> TokenStream {
    let line_end = names.path(layout.line_end);
    let stands = variant(layout.stands);
    let blocks = layout.blocks.map_or(quote!(None), |(indent, dedent)| {
        let (indent, dedent) = (names.path(indent), names.path(dedent));
        quote!(Some((#indent, #dedent)))
    });
    let sorts = [
        (&layout.openers, quote!(Open)),
        (&layout.closers, quote!(Close)),
        (&layout.stops, quote!(Stop)),
    ];
    let arms =
        Vec::from_iter(sorts.into_iter().filter(|it| !it.0.is_empty()).map(|(tokens, sort)| {
            let tokens = names.pattern(tokens.iter());
            quote!(#tokens => Some(Bracket::#sort),)
        }));
    let bracket = (!arms.is_empty()).then(|| {
        quote! {
            #[inline]
            fn bracket(&self, token: Kind) -> Option<Bracket> {
                match token {
                    #(#arms)*
                    _ => None,
                }
            }
        }
    });
    quote! {
        #[inline(always)]
        fn layout(&self) -> Option<Layout<Kind>> {
            Some(Layout { line_end: #line_end, stands: Stands::#stands, blocks: #blocks })
        }

        #bracket
    }
}
