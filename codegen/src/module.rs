//! What the modules of a generated parser have in common.

use std::collections::BTreeSet;
use std::fmt::Debug;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{format_ident, quote};

/// A path, and names that may be imported from it.
pub(crate) type Imports<'a> = (&'a str, &'a [&'a str]);

/// The attributes of a module. Its names and shapes come from a grammar, so no lint about them
/// can be obeyed; and formatting it would make the file stale.
pub(crate) fn attributes() -> TokenStream {
    quote!(#[rustfmt::skip] #[allow(clippy::style, clippy::complexity, clippy::pedantic)])
}

/// `items`, after those of the `imports` that they use.
pub(crate) fn with_imports(imports: &[Imports<'_>], items: &TokenStream) -> TokenStream {
    let mut used = BTreeSet::new();
    path_starts(items.clone(), &mut used);
    let imports = imports.iter().map(|(path, names)| {
        let path = code(path);
        let names = names.iter().filter(|&&name| used.contains(name));
        match names.map(|name| format_ident!("{name}")).collect::<Vec<_>>().as_slice() {
            [] => quote!(),
            [name] => quote!(use #path::#name;),
            names => quote!(use #path::{#(#names),*};),
        }
    });
    quote!(#(#imports)* #items)
}

/// Code that the generator spells as text.
pub(crate) fn code(text: &str) -> TokenStream {
    text.parse().expect("the generator's own code is valid")
}

/// The name of a variant without fields.
pub(crate) fn variant(value: impl Debug) -> TokenStream {
    code(&format!("{value:?}"))
}

/// The position of an item in a list, which gets it if it is new.
pub(crate) fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|it| *it == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// A number in binary.
pub(crate) fn bits(bits: u64) -> TokenStream {
    code(&format!("{bits:#b}"))
}

/// Whether code uses a name.
pub(crate) fn mentions(code: &TokenStream, name: &str) -> bool {
    let mut used = BTreeSet::new();
    path_starts(code.clone(), &mut used);
    used.contains(name)
}

/// Collects the identifiers that do not come after `::`.
fn path_starts(tokens: TokenStream, found: &mut BTreeSet<String>) {
    let mut colons = 0;
    for tree in tokens {
        match &tree {
            TokenTree::Ident(name) if colons < 2 => _ = found.insert(name.to_string()),
            TokenTree::Group(group) => path_starts(group.stream(), found),
            _ => {}
        }
        colons = if matches!(tree, TokenTree::Punct(it) if it.as_char() == ':') {
            colons + 1
        } else {
            0
        };
    }
}

/// An arm of a `match`, without braces if `statements` is a single plain one.
pub(crate) fn arm(pattern: &TokenStream, statements: &TokenStream) -> TokenStream {
    let ends_statement = |tree: &TokenTree| match tree {
        TokenTree::Punct(punct) => punct.as_char() == ';',
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => false,
    };
    let trees: Vec<TokenTree> = statements.clone().into_iter().collect();
    match trees.as_slice() {
        [expression @ .., TokenTree::Punct(_)] if !expression.iter().any(ends_statement) => {
            quote!(#pattern => #(#expression)*,)
        }
        _ => quote!(#pattern => { #statements }),
    }
}
