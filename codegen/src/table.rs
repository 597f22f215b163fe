//! The rules as data, for the runtime's machine.

use ostend_grammar::RuleId;
use ostend_grammar::interpret::{Kind, Label, Steps};
use ostend_runtime::machine::Step;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::module::{Imports, attributes, with_imports};
use crate::names::Names;

const IMPORTS: &[Imports<'_>] = &[
    ("::ostend_runtime::descent", &["RuleSteps"]),
    (
        "::ostend_runtime::machine::Step",
        &["Call", "Echo", "Either", "Keep", "Mark", "Return", "Take"],
    ),
    ("super", &["Kind", "Label"]),
];

pub(crate) fn module(steps: &Steps<'_>, names: &Names) -> TokenStream {
    let rules = steps.rules.iter().enumerate().map(|(id, steps)| {
        let (kind, steps) = (names.path(RuleId(id)), steps.iter().map(|&it| step(it, names)));
        quote!((#kind, &[#(#steps),*]))
    });
    let first_rule = names.of(RuleId(0));
    let items = quote! {
        pub(super) const RULES: &[RuleSteps<Kind>] = &[#(#rules),*];

        impl ::ostend_runtime::Kind for Kind {
            type Label = Label;
            const ERROR: Self = Self::Error;
            const END: Self = Self::End;

            #[inline]
            fn is_rule(self) -> bool {
                self >= Self::#first_rule
            }

            #[inline]
            fn index(self) -> usize {
                self as usize - if self.is_rule() { Self::#first_rule as usize } else { 0 }
            }
        }
    };
    let (attributes, items) = (attributes(), with_imports(IMPORTS, &items));
    quote! {
        /// The rules again, as data. The runtime follows them to explain an error, to recover from
        /// it, and to read input that is too deep for the call stack.
        #attributes
        mod table { #items }
    }
}

fn step(step: Step<Kind>, names: &Names) -> TokenStream {
    let to = Literal::u32_unsuffixed;
    let label = |label: Label| {
        let name = &names.labels[label.index()].1;
        quote!(Label::#name)
    };
    let (name, operand, next) = match step {
        Step::Take(token, next) => (quote!(Take), names.path(token), to(next)),
        Step::Call(rule, next) => (quote!(Call), names.path(rule), to(next)),
        Step::Either(first, second) => {
            let first = to(first);
            (quote!(Either), quote!(#first), to(second))
        }
        Step::Mark(it, next) => (quote!(Mark), label(it), to(next)),
        Step::Keep(it, next) => (quote!(Keep), label(it), to(next)),
        Step::Echo(it, next) => (quote!(Echo), label(it), to(next)),
        Step::Return => return quote!(Return),
    };
    quote!(#name(#operand, #next))
}
