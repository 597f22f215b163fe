//! Tells the runtime which tokens stand for layout. It does the rest.

use ostend_grammar::LayoutTokens;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::names::Names;

/// The methods of `Lexicon` that a grammar without layout does without.
pub(super) fn methods(layout: &LayoutTokens, names: &Names) -> TokenStream {
    let line_end = names.path(layout.line_end);
    let stands = format_ident!("{}", format!("{:?}", layout.stands));
    let blocks = layout.blocks.map_or(quote!(None), |(indent, dedent)| {
        let (indent, dedent) = (names.path(indent), names.path(dedent));
        quote!(Some((#indent, #dedent)))
    });
    let bracket = (!layout.openers.is_empty()).then(|| {
        let [openers, closers] =
            [&layout.openers, &layout.closers].map(|it| names.pattern(it.iter()));
        quote! {
            #[inline]
            fn bracket(&self, token: Kind) -> Option<Bracket> {
                match token {
                    #openers => Some(Bracket::Open),
                    #closers => Some(Bracket::Close),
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
