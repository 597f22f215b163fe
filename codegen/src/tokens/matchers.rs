//! Chooses how each token is matched, and writes its function.

use ostend_grammar::{Pattern, TokenId};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Writer, automaton, window};
use crate::docs;
use crate::module::mentions;

impl Writer<'_> {
    /// An expression for a token's match, after a statement if finding it changes the scan.
    pub(super) fn find(&mut self, id: TokenId) -> (Option<TokenStream>, TokenStream) {
        let kind = self.names.path(id);
        let guard = self.checked.automaton().guard(id);
        let bound = |found: TokenStream| (Some(quote!(let found = #found;)), quote!(found));
        let (prelude, found) = match &self.checked.grammar().tokens[id.0].pattern {
            Pattern::Literal { text, .. } if text.len() == 1 => (None, quote!(s.single())),
            Pattern::Literal { text, any_case: false } => (None, quote!(s.literal(#text))),
            Pattern::Literal { text, .. } if text.is_ascii() => (None, quote!(s.any_case(#text))),
            Pattern::Literal { .. } => {
                let (prelude, _) = bound(self.remembering(id));
                return (prelude, quote!(s.whole(found)));
            }
            Pattern::Regex(_) if self.plan.is_direct(id) => match self.direct(id) {
                (name, true) => bound(quote!(#name(s.cursor(), s.index()))),
                (name, false) => (None, quote!(#name(s.cursor()))),
            },
            Pattern::Regex(_) => return bound(self.remembering(id)),
            Pattern::Layout(_) => unreachable!("no byte starts a layout token"),
            Pattern::Nested { open, close } => bound(quote!(s.nested(#kind, #open, #close))),
            Pattern::Counted { open: (a, b), fill, close: (c, d) } => bound(
                quote!(s.counted(#kind, Counted { open: (#a, #b), fill: #fill, close: (#c, #d) })),
            ),
        };
        match guard.map(|guard| self.tables.test(guard)) {
            Some(guard) => (prelude, quote!(s.not_before(#found, #guard))),
            None => (prelude, found),
        }
    }

    /// The function of a token that needs no memory, and whether it takes the scanner's index.
    fn direct(&mut self, id: TokenId) -> (Ident, bool) {
        let dfa = self.checked.automaton().token(id);
        // An index and a window shorten the wait for a token's end, which bounds a small parser.
        let is_hot = self.is_small && !self.plan.is_trivia(id);
        let may_index = is_hot && !self.is_index_taken;
        let body = automaton::direct(dfa, &mut self.tables, may_index);
        let has_index = mentions(&body, "index");
        self.is_index_taken |= has_index;
        let (parameters, body) = match is_hot.then(|| window::matcher(dfa)).flatten() {
            Some(end) => (
                quote!(c: Cursor<'_>),
                quote! {
                    let end = match c.window() { Some(w) => #end, None => None };
                    end.map_or_else(|| c.seldom(|mut c| { #body }), Ok)
                },
            ),
            None if has_index => (quote!(mut c: Cursor<'_>, index: &mut Index), body),
            None => (quote!(mut c: Cursor<'_>), body),
        };
        (self.function(id, &parameters, &body), has_index)
    }

    fn remembering(&mut self, id: TokenId) -> TokenStream {
        let (dfa, guard) = (self.checked.automaton().token(id), self.checked.automaton().guard(id));
        let body = automaton::remembering(dfa, &self.names.path(id), guard, &mut self.tables);
        let name = self.function(id, &quote!(s: &mut Scan<'_, Kind>), &body);
        quote!(#name(s))
    }

    fn function(&mut self, id: TokenId, parameter: &TokenStream, body: &TokenStream) -> Ident {
        let name = self.scope.lower(&self.names.lower(id), "_token");
        let docs = docs::code(&self.checked.grammar().tokens[id.0].pattern.to_string());
        let inline = if self.is_small { quote!(#[inline(always)]) } else { quote!(#[inline]) };
        self.functions.extend(quote!(#docs #inline fn #name(#parameter) -> Match { #body }));
        name
    }
}
