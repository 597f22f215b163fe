//! What the macro writes.

use std::env;
use std::path::PathBuf;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Error, Result};

use crate::settings::Settings;
use crate::source::{inexactness, read};

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let settings = Settings::read(input)?;
    let (name, visibility) = (&input.ident, &input.vis);
    let module = settings.module.clone();
    let module = module.unwrap_or_else(|| ostend_codegen::module_name(&name.unraw().to_string()));
    if module == *name {
        let message = "the parser's module would have the type's name; set `module = ...`";
        return Err(Error::new(name.span(), message));
    }
    let root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
    let (origin, source) = match (&settings.grammar, &settings.examples) {
        (Some(path), _) => (path, read(&root, path)?),
        #[cfg(feature = "learn")]
        (_, Some(path)) => (path, crate::learn::learn(&root, path, &settings)?),
        #[cfg(not(feature = "learn"))]
        (_, Some(path)) => {
            let message = "`examples` needs the feature `learn` of ostend-derive";
            return Err(Error::new(path.span(), message));
        }
        (None, None) => {
            let message = r#"add #[ostend(grammar = "FILE")] or #[ostend(examples = "FOLDER", oracle = "COMMAND")]"#;
            return Err(Error::new(name.span(), message));
        }
    };
    if let Some(message) = inexactness(&source).filter(|_| !settings.allow_inexact) {
        return Err(Error::new(origin.span(), message));
    }
    let watched = source.watched.iter().map(|path| path.display().to_string());
    let variables = source.variables;
    let items = ostend_codegen::items(&source.checked);
    let docs = format!(" The types and functions of the parser `{name}`.");
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[doc = #docs]
        #visibility mod #module {
            #(const _: &[u8] = ::core::include_bytes!(#watched);)*
            #(const _: ::core::option::Option<&str> = ::core::option_env!(#variables);)*
            #items
        }

        #[allow(dead_code)]
        impl #generics #name #arguments #bounds {
            /// Builds the text's tree, or gives its first error.
            pub fn parse(text: &str) -> ::core::result::Result<#module::Tree<'_>, #module::Error> {
                #module::parse(text)
            }

            /// Finds the text's first error, and builds no tree.
            pub fn validate(text: &str) -> ::core::result::Result<(), #module::Error> {
                #module::validate(text)
            }

            /// Builds an untyped tree whatever the text, and finds all its errors.
            pub fn recover(text: &str) -> ::ostend_runtime::Recovered<'_, #module::Kind> {
                #module::recover(text)
            }
        }
    })
}
