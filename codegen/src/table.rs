//! The rules as data, for the runtime's machine.

use ostend_grammar::interpret::{Kind, Label, Operators, Steps};
use ostend_grammar::{Checked, RuleId};
use ostend_runtime::lookahead::{Edge, Goal};
use ostend_runtime::machine::{Speculable, Step, Test};
use ostend_runtime::operators::{Labels, Operator};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use crate::module::{Imports, attributes, variant, with_imports};
use crate::names::Names;

const IMPORTS: &[Imports<'_>] = &[
    ("::ostend_runtime::descent", &["RuleSteps"]),
    (
        "::ostend_runtime::machine::Step",
        &[
            "Ahead", "Call", "Case", "Echo", "Either", "Fail", "Keep", "Look", "Require", "Return",
            "Scope", "SetLabel", "Take",
        ],
    ),
    ("::ostend_runtime::machine", &["Speculable", "Step", "Test"]),
    ("::ostend_runtime::lookahead", &["Edge"]),
    ("::ostend_runtime::lookahead::Goal", &["Row", "Way"]),
    ("::ostend_runtime::lookahead::Reach", &["Beyond", "Follow", "Inside"]),
    ("::ostend_runtime::operators", &["Fixity", "Labels", "Operator", "Precedence"]),
    ("super", &["Kind", "Label"]),
];

pub(crate) fn module(checked: &Checked, steps: &Steps<'_>, names: &Names) -> TokenStream {
    let rules = steps.rules.iter().enumerate().map(|(id, steps)| {
        let (kind, steps) = (names.path(RuleId(id)), steps.iter().map(|&it| step(it, names)));
        quote!((#kind, &[#(#steps),*]))
    });
    let marks = steps.marks.iter().map(|(_, steps)| {
        let steps = steps.iter().map(|&it| step(it, names));
        quote!(&[#(#steps),*])
    });
    let marks = (marks.len() > 0)
        .then(|| quote!(pub(super) const MARKS: &[&[Step<Kind>]] = &[#(#marks),*];));
    let ways = steps.speculable.iter().map(|&it| speculable(it, names));
    let ways = (ways.len() > 0)
        .then(|| quote!(pub(super) const SPECULABLE: &[Speculable<Kind>] = &[#(#ways),*];));
    let rows = checked.lookahead_table().iter().map(|row| {
        let edges = row.iter().map(|&it| edge(it, names));
        quote!(&[#(#edges),*])
    });
    let rows = (rows.len() > 0)
        .then(|| quote!(pub(super) const LOOKAHEAD: &[&[Edge<Kind>]] = &[#(#rows),*];));
    let precedence = steps.operators.as_ref().map(|it| precedence(it, names));
    let first_rule = names.of(RuleId(0));
    let items = quote! {
        pub(super) const RULES: &[RuleSteps<Kind>] = &[#(#rules),*];
        #marks
        #ways
        #rows
        #precedence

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

fn precedence(Operators { rules, labels }: &Operators, names: &Names) -> TokenStream {
    let operators = rules.iter().flat_map(|(&rule, own)| own.iter().map(move |it| (rule, it)));
    let arms = operators.map(|(rule, (&(symbol, is_prefix), &Operator { fixity, level }))| {
        let (rule, symbol) = (names.path(rule), names.path(symbol));
        let (fixity, level) = (variant(fixity), Literal::u32_unsuffixed(level));
        quote!((#rule, #symbol, #is_prefix) => (Fixity::#fixity, #level),)
    });
    let rules = names.pattern(rules.keys().copied());
    let Labels { lhs, op, rhs, operand } = *labels;
    let [lhs, op, rhs, operand] = [lhs, op, rhs, operand].map(|it| label(it, names));
    quote! {
        impl Precedence<Kind> for super::tokens::Syntax {
            #[inline]
            fn labels(&self) -> Labels<Label> {
                Labels { lhs: #lhs, op: #op, rhs: #rhs, operand: #operand }
            }

            fn has_operators(&self, rule: Kind) -> bool {
                matches!(rule, #rules)
            }

            #[inline]
            fn operator(&self, rule: Kind, symbol: Kind, is_prefix: bool) -> Option<Operator> {
                let (fixity, level) = match (rule, symbol, is_prefix) {
                    #(#arms)*
                    _ => return None,
                };
                Some(Operator { fixity, level })
            }
        }
    }
}

fn label(label: Label, names: &Names) -> TokenStream {
    let name = &names.labels[label.index()].1;
    quote!(Label::#name)
}

fn speculable(way: Speculable<Kind>, names: &Names) -> TokenStream {
    let rule = names.path(way.rule);
    let [mark, phrase, mark_rest, way_rest] =
        [way.mark, way.phrase, way.mark_rest, way.way_rest].map(Literal::u32_unsuffixed);
    quote!(Speculable { mark: #mark, rule: #rule, phrase: #phrase, mark_rest: #mark_rest, way_rest: #way_rest })
}

fn edge(Edge(token, goal, reach): Edge<Kind>, names: &Names) -> TokenStream {
    let (token, reach) = (names.path(token), variant(reach));
    let (goal, number) = match goal {
        Goal::Way(way) => (quote!(Way), Literal::u32_unsuffixed(way)),
        Goal::Row(row) => (quote!(Row), Literal::u32_unsuffixed(row)),
    };
    quote!(Edge(#token, #goal(#number), #reach))
}

fn step(step: Step<Kind>, names: &Names) -> TokenStream {
    let to = Literal::u32_unsuffixed;
    let number = |it: u32| to(it).into_token_stream();
    let label = |it| label(it, names);
    let (name, operand, next) = match step {
        Step::Take(token, next) => (quote!(Take), names.path(token), to(next)),
        Step::Call(rule, next) => (quote!(Call), names.path(rule), to(next)),
        Step::Either(first, second) => (quote!(Either), number(first), to(second)),
        Step::Look(row, fork) => (quote!(Look), number(row), to(fork)),
        Step::Ahead(Test(mark, needs_token), first, second) => {
            let (mark, first) = (to(mark), to(first));
            (quote!(Ahead), quote!(Test(#mark, #needs_token), #first), to(second))
        }
        Step::Case(alternative, next) => (quote!(Case), number(alternative), to(next)),
        Step::Scope(restriction, allow, next) => {
            let restriction = to(restriction.into());
            (quote!(Scope), quote!(#restriction, #allow), to(next))
        }
        Step::Require(restriction, next) => (quote!(Require), number(restriction.into()), to(next)),
        Step::Fail => return quote!(Fail),
        Step::SetLabel(it, next) => (quote!(SetLabel), label(it), to(next)),
        Step::Keep(it, next) => (quote!(Keep), label(it), to(next)),
        Step::Echo(it, next) => (quote!(Echo), label(it), to(next)),
        Step::Return => return quote!(Return),
    };
    quote!(#name(#operand, #next))
}
