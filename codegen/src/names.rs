//! Rust names for a grammar's rules, tokens and labels. Any grammar gets valid, distinct ones.

use std::collections::BTreeMap;

use ostend_grammar::interpret::Kind;
pub(crate) use ostend_grammar::naming::camel_case;
use ostend_grammar::naming::{UniqueNames, token_name};
use ostend_grammar::{Grammar, RuleId, TokenId};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// The keywords of every edition.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield";

/// The names of a grammar's symbols.
pub(crate) struct Names {
    kinds: BTreeMap<Kind, Ident>,
    /// The labels as the grammar spells them, with their variants.
    pub(crate) labels: Vec<(String, Ident)>,
}

impl Names {
    pub(crate) fn new(grammar: &Grammar, labels: &[&str]) -> Self {
        let mut scope = Scope::new(["Self"]);
        let mut kinds = BTreeMap::new();
        kinds.insert(Kind::ERROR, scope.upper("Error", ""));
        kinds.insert(Kind::END, scope.upper("End", ""));
        for (id, rule) in grammar.rules.iter().enumerate() {
            kinds.insert(RuleId(id).into(), scope.upper(&camel_case(&rule.name), "Rule"));
        }
        // Names that the user chose come before those that are made up.
        let mut tokens: Vec<_> = grammar.tokens.iter().enumerate().collect();
        tokens.sort_by_key(|(_, token)| token.name.is_none());
        for (id, token) in tokens {
            let (name, suffix) = token_name(token);
            kinds.insert(TokenId(id).into(), scope.upper(&name, suffix));
        }
        let mut scope = Scope::new(["Self"]);
        let label = |&name: &&str| (name.to_owned(), scope.upper(&camel_case(name), "Label"));
        Names { kinds, labels: labels.iter().map(label).collect() }
    }

    /// The variant of `Kind`, which for a rule is also the name of its view.
    pub(crate) fn of(&self, kind: impl Into<Kind>) -> &Ident {
        &self.kinds[&kind.into()]
    }

    /// The name in lower case, with underscores.
    pub(crate) fn lower(&self, kind: impl Into<Kind>) -> String {
        snake_case(&self.of(kind).to_string())
    }

    /// `Kind::Name`.
    pub(crate) fn path(&self, kind: impl Into<Kind>) -> TokenStream {
        let name = self.of(kind);
        quote!(Kind::#name)
    }

    /// `Kind::A | Kind::B`.
    pub(crate) fn pattern(&self, kinds: impl IntoIterator<Item: Into<Kind>>) -> TokenStream {
        let paths = kinds.into_iter().map(|kind| self.path(kind));
        quote!(#(#paths)|*)
    }

    /// The variant of `Label`.
    pub(crate) fn label(&self, label: &str) -> &Ident {
        let found = self.labels.iter().find(|(name, _)| name == label);
        &found.expect("every label of the grammar has a name").1
    }
}

/// Names that must differ from each other.
pub(crate) struct Scope(UniqueNames);

impl Scope {
    pub(crate) fn new(taken: impl IntoIterator<Item: Into<String>>) -> Self {
        Scope(UniqueNames::new(taken))
    }

    /// A name for a type, a variant or a constant.
    pub(crate) fn upper(&mut self, name: &str, suffix: &str) -> Ident {
        Ident::new(&self.0.claim(name, suffix, ""), Span::call_site())
    }

    /// A name for a function or a variable.
    pub(crate) fn lower(&mut self, name: &str, suffix: &str) -> Ident {
        let words: Vec<&str> = name.split('_').filter(|word| !word.is_empty()).collect();
        identifier(&self.0.claim(&escape_path_keyword(words.join("_")), suffix, "_"))
    }
}

/// The module for a struct's parser: its name in lower case.
pub fn module_name(type_name: &str) -> Ident {
    identifier(&escape_path_keyword(snake_case(type_name)))
}

/// These keywords have no raw form.
fn escape_path_keyword(name: String) -> String {
    if matches!(name.as_str(), "self" | "super" | "crate" | "_") { name + "_" } else { name }
}

fn identifier(name: &str) -> Ident {
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

/// `HttpHeader` and `HTTPHeader` as `http_header`.
fn snake_case(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (at, c) in chars.iter().enumerate() {
        let starts_word = c.is_uppercase()
            && at.checked_sub(1).map(|before| chars[before]).is_some_and(|before| {
                let in_acronym =
                    before.is_uppercase() && chars.get(at + 1).is_none_or(|c| !c.is_lowercase());
                before != '_' && !in_acronym
            });
        snake.extend(starts_word.then_some('_').into_iter().chain(c.to_lowercase()));
    }
    snake
}

/// `entry` as `entries`.
pub(crate) fn plural(name: &str) -> String {
    match name.strip_suffix('y') {
        Some(stem) if !stem.is_empty() && !stem.ends_with(['a', 'e', 'o', 'u', '_']) => {
            format!("{stem}ies")
        }
        _ if ["s", "x", "ch", "sh"].iter().any(|end| name.ends_with(end)) => format!("{name}es"),
        _ => format!("{name}s"),
    }
}
