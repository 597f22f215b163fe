//! The scanner: one `match` on the first byte, and a function for each pattern.

mod automaton;
mod bytewise;
mod classes;
mod keywords;
mod layout;
mod matchers;
mod plan;
mod window;

use std::collections::BTreeMap;

use ostend_grammar::interpret::{describe, opener_characters};
use ostend_grammar::{Checked, Role, TokenId};
use ostend_runtime::scan::Lead;
pub(crate) use plan::Plan;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use self::classes::{Tables, byte_pattern, byte_ranges};
use crate::module::{Imports, arm, attributes, mentions, with_imports};
use crate::names::{Names, Scope};

const IMPORTS: &[Imports<'_>] = &[
    ("::core::hint", &["cold_path"]),
    (
        "::ostend_runtime::scan",
        &[
            "Bracket", "Counted", "Cursor", "Index", "Layout", "Lead", "Match", "Scan", "Stands",
            "Window", "within",
        ],
    ),
    ("::ostend_runtime", &["Context", "Lexicon"]),
    ("super", &["Kind"]),
];

pub(crate) fn module(
    checked: &Checked,
    names: &Names,
    plan: &Plan<'_>,
    is_small: bool,
) -> TokenStream {
    let grammar = checked.grammar();
    let mut writer = Writer {
        checked,
        names,
        plan,
        is_small,
        is_index_taken: false,
        scope: Scope::new([
            "s",
            "context",
            "found",
            "token",
            "lengths",
            "word",
            "within",
            "cold_path",
        ]),
        tables: Tables::default(),
        functions: TokenStream::new(),
    };
    let dispatch = plan.dispatch();
    let (mut offers, mut finishes) = (BTreeMap::new(), Vec::new());
    for &id in dispatch.iter().flat_map(|(_, ids)| ids) {
        offers.entry(id).or_insert_with(|| {
            let (kind, (prelude, found)) = (names.path(id), writer.find(id));
            if !plan.is_trivia(id) {
                finishes.push(match &prelude {
                    Some(prelude) => quote!(#kind => { #prelude #found }),
                    None => quote!(#kind => #found,),
                });
            }
            writer.offer(id, prelude, &found)
        });
    }
    let bytewise =
        (is_small && plan.can_be_bytewise()).then(|| bytewise::items(plan, names, &finishes));
    let arms = dispatch.iter().map(|(bytes, ids)| {
        let pattern = byte_pattern(bytes);
        arm(&quote!(Some(#pattern)), &ids.iter().map(|id| offers[id].clone()).collect())
    });
    let (scan, body) = if dispatch.is_empty() {
        (quote!(_), quote!())
    } else {
        (quote!(s), quote!(match s.byte() { #(#arms)* _ => {} }))
    };
    let context =
        if offers.values().any(|it| mentions(it, "context")) { quote!(context) } else { quote!(_) };
    let leads = plan.leads().into_iter().filter_map(|(bytes, lead)| {
        let (variant, kind) = match lead {
            Lead::Blank(kind) => (quote!(Blank), names.path(kind)),
            Lead::Whole(kind) => (quote!(Whole), names.path(kind)),
            Lead::Undecided => return None,
        };
        let bytes = Literal::byte_string(&bytes);
        Some(quote!((#bytes, Lead::#variant(#kind))))
    });
    let blanks = byte_ranges(&plan.blanks());
    let ids = || (0..grammar.tokens.len()).map(TokenId);
    let trivia = names.pattern(ids().filter(|id| grammar.tokens[id.0].role == Role::Trivia));
    let (token, is_trivia) = if trivia.is_empty() {
        (quote!(_), quote!(false))
    } else {
        (quote!(token), quote!(matches!(token, #trivia)))
    };
    let descriptions = ids().map(|id| {
        let (kind, description) = (names.path(id), describe(grammar, id));
        quote!(#kind => #description,)
    });
    let tight =
        [(grammar.tight_start, quote!(tight_start)), (grammar.tight_end, quote!(tight_end))];
    let tight = tight.into_iter().filter_map(|(is_tight, method)| is_tight.then_some(method));
    let openers = Some(opener_characters(checked)).filter(|it| !it.is_empty());
    let openers = openers.map(|it| quote!(fn opener_characters(&self) -> &'static str { #it }));
    let layout = checked.layout().map(|it| layout::methods(it, names));
    let (functions, tables) = (writer.functions, writer.tables.items());
    let items = quote! {
        /// The grammar, for the runtime.
        #[derive(Clone, Copy, Debug)]
        pub struct Syntax;

        /// The bytes that need no scan.
        static LEADS: [Lead<Kind>; 256] = Lead::table(&[#(#leads),*]);

        impl ::ostend_runtime::Scanned for Kind {
            type Lexicon = Syntax;
            const LEXICON: &'static Syntax = &Syntax;
        }

        impl Lexicon for Syntax {
            type Kind = Kind;
            const BLANKS: &'static [(u8, u8)] = #blanks;
            #bytewise

            #[inline(always)]
            fn lead(&self, byte: u8) -> Lead<Kind> {
                LEADS[usize::from(byte)]
            }

            #[inline(always)]
            fn scan(&self, #scan: &mut Scan<'_, Kind>, #context: &impl Context<Kind>) {
                #body
            }

            #[inline]
            fn is_trivia(&self, #token: Kind) -> bool {
                #is_trivia
            }

            fn describe(&self, token: Kind) -> &'static str {
                match token { #(#descriptions)* _ => "" }
            }

            #openers
            #layout
            #(fn #tight(&self) -> bool { true })*
        }

        #functions
        #tables
    };
    let (attributes, items) = (attributes(), with_imports(IMPORTS, &items));
    quote! {
        /// The scanner. Each token that can start with the next byte offers its longest match.
        #attributes
        mod tokens { #items }
    }
}

struct Writer<'a> {
    checked: &'a Checked,
    names: &'a Names,
    plan: &'a Plan<'a>,
    is_small: bool,
    is_index_taken: bool,
    scope: Scope,
    tables: Tables,
    functions: TokenStream,
}

impl Writer<'_> {
    /// The statements that enter a token into the contest.
    fn offer(
        &mut self,
        id: TokenId,
        prelude: Option<TokenStream>,
        found: &TokenStream,
    ) -> TokenStream {
        let kind = self.names.path(id);
        let offer = match self.plan.keywords.get(&id) {
            Some(keywords) => {
                let lookup = self.lookup(id, keywords);
                quote!(#prelude s.offer_word(#kind, #found, #lookup);)
            }
            None => quote!(#prelude s.offer(#kind, #found);),
        };
        if self.checked.contextual().contains(id) {
            quote!(if context.allows(#kind) { #offer })
        } else {
            offer
        }
    }
}
