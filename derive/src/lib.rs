//! `#[derive(Parser)]`: a parser from an ostend grammar, or from examples and an oracle.

#[cfg(feature = "learn")]
mod cache;
mod expand;
#[cfg(feature = "learn")]
mod learn;
mod settings;
mod source;
#[cfg(feature = "learn")]
mod watch;

/// Gives a type the functions `parse`, `validate` and `recover`, and puts the parser's types in a
/// module beside it. The crate must also depend on `ostend-runtime`.
///
/// ```text
/// #[derive(ostend_derive::Parser)]
/// #[ostend(grammar = "json.ostend")]
/// pub struct Json;
/// ```
///
/// | setting | meaning |
/// | --- | --- |
/// | `grammar = "FILE"` | the grammar file, relative to `Cargo.toml` |
/// | `module = name` | the module's name; by default the type's, in lower case |
/// | `allow_inexact` | take a grammar that is known to differ from its oracle |
///
/// With the feature `learn`, these take the place of `grammar`:
///
/// | setting | meaning |
/// | --- | --- |
/// | `examples = "PATH"` | a file or folder of examples, relative to `Cargo.toml` |
/// | `lines` | each line is an example |
/// | `oracle = "COMMAND"` | the oracle, which runs in the folder of `Cargo.toml` |
/// | `oracle_mode = "MODE"` | `file`, `stdin`, `arg` or `persistent` |
/// | `output_is_meaning` | inputs that mean the same get the same output, which shows precedence |
/// | `syntax_only`, `syntax_only = "REGEX"` | the oracle's checks beyond syntax, and messages that match, leave the grammar exact |
/// | `all_checks` | take every refusal as it is, even if its messages are not about syntax |
/// | `tokens = "UNIT"` | without an oracle: `chars` or `words` |
/// | `recheck = false` | where cargo cannot watch the examples, as on Windows, a build script tells it when they or the oracle change |
#[proc_macro_derive(Parser, attributes(ostend))]
pub fn derive_parser(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = syn::parse_macro_input!(input);
    expand::expand(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}
