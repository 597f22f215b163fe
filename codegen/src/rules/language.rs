//! The items of the runtime's trait `Language`.

use ostend_grammar::RuleId;
use proc_macro2::TokenStream;
use quote::quote;

use super::Writer;
use super::context::After;

impl Writer<'_> {
    /// The constants of `Language` that a plain LL(1) grammar does without.
    pub(super) fn tables(&self) -> TokenStream {
        let marks = (!self.steps.marks.is_empty()).then(|| {
            quote!(
                const MARKS: &'static [&'static [Step<Kind>]] = super::table::MARKS;
            )
        });
        let ways = (!self.steps.speculable.is_empty()).then(|| {
            quote!(
                const SPECULABLE: &'static [Speculable<Kind>] = super::table::SPECULABLE;
            )
        });
        let rows = (!self.checked.lookahead_table().is_empty()).then(|| {
            quote!(
                const LOOKAHEAD: &'static [&'static [Edge<Kind>]] = super::table::LOOKAHEAD;
            )
        });
        let breaches = &self.steps.breaches;
        let breaches = (!breaches.is_empty())
            .then(|| quote!(const BREACHES: &'static [&'static str] = &[#(#breaches),*];));
        let precedence = self.steps.operators.is_some().then(|| {
            quote!(
                const PRECEDENCE: Option<&'static dyn Precedence<Kind>> = Some(&Self);
            )
        });
        quote!(#marks #ways #rows #breaches #precedence)
    }

    /// The function that starts a parse at any rule.
    pub(super) fn descend(&mut self) -> TokenStream {
        let follow = self.after_start().map(|follow| quote!(, #follow));
        let arms = (0..self.functions.len()).map(RuleId).map(|rule| {
            let first = self.next(&self.before(self.checked.body(rule), &After::default()));
            let first = first.unwrap_or_else(|| quote!(()));
            let (kind, function) = (self.names.path(rule), &self.functions[rule.0]);
            quote!(#kind => p.begin(#first).and_then(|()| #function(p #follow)),)
        });
        quote! {
            #[inline]
            fn descend(rule: Kind, p: &mut Parser<'_, '_, impl Build<Kind>>) -> Outcome {
                match rule { #(#arms)* _ => Err(Failed) }
            }
        }
    }
}
