//! Tells keywords from other words.

use std::collections::BTreeMap;

use ostend_grammar::TokenId;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Writer;
use crate::docs;
use crate::module::bits;

impl Writer<'_> {
    /// A function from the text of a word to the keyword that it is. Most other words fail one test:
    /// no keyword has both their first byte and their length.
    pub(super) fn lookup(&mut self, word: TokenId, keywords: &[(TokenId, &str)]) -> TokenStream {
        let name = self.scope.lower("keyword", &format!("_{}", self.names.lower(word)));
        let label = docs::inline(&self.checked.grammar().token_label(word));
        let docs = docs::line(&format!("The literals that {label} also matches."));
        let is_soft = |id| self.checked.contextual().contains(id);
        let arms = keywords.iter().map(|&(id, text)| {
            let (text, kind) = (Literal::byte_string(text.as_bytes()), self.names.path(id));
            let guard = is_soft(id).then(|| quote!(if context.allows(#kind)));
            quote!(#text #guard => Some(#kind),)
        });
        let mut lengths = BTreeMap::<u8, u32>::new();
        for (_, text) in keywords {
            *lengths.entry(text.as_bytes()[0]).or_default() |= 1 << (text.len() % 32);
        }
        let lengths = lengths.into_iter().map(|(first, lengths)| {
            let (first, lengths) = (Literal::byte_character(first), bits(lengths.into()));
            quote!(Some(#first) => #lengths,)
        });
        let (context, lookup) = if keywords.iter().any(|&(id, _)| is_soft(id)) {
            (quote!(, context: &impl Context<Kind>), quote!(|word| #name(word, context)))
        } else {
            (quote!(), quote!(#name))
        };
        self.functions.extend(quote! {
            #docs
            #[inline]
            fn #name(word: &[u8] #context) -> Option<Kind> {
                let lengths: u32 = match word.first() { #(#lengths)* _ => 0 };
                if lengths >> (word.len() % 32) & 1 == 0 {
                    return None;
                }
                match word { #(#arms)* _ => None }
            }
        });
        lookup
    }
}
