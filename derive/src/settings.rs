//! Reads `#[ostend(...)]`.

use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::{DeriveInput, Error, Ident, LitBool, LitStr, Result, Token};

/// The settings as they were written.
#[derive(Default)]
pub(crate) struct Settings {
    pub(crate) grammar: Option<LitStr>,
    pub(crate) module: Option<Ident>,
    pub(crate) allow_inexact: bool,
    pub(crate) examples: Option<LitStr>,
    pub(crate) lines: bool,
    pub(crate) oracle: Option<LitStr>,
    pub(crate) oracle_mode: Option<LitStr>,
    pub(crate) output_is_meaning: bool,
    /// With the pattern, if one is given.
    pub(crate) syntax_only: Option<Option<LitStr>>,
    pub(crate) all_checks: bool,
    pub(crate) tokens: Option<LitStr>,
    pub(crate) recheck: bool,
}

const NAMES: &str = "grammar, module, allow_inexact, examples, lines, oracle, oracle_mode, output_is_meaning, syntax_only, all_checks, tokens and recheck";
/// Each setting that has a meaning only beside another.
const NEEDS: [(&str, &str); 8] = [
    ("lines", "examples"),
    ("oracle", "examples"),
    ("oracle_mode", "oracle"),
    ("output_is_meaning", "oracle"),
    ("syntax_only", "oracle"),
    ("all_checks", "oracle"),
    ("tokens", "examples"),
    ("recheck", "examples"),
];
const CONFLICTS: [(&str, &str); 3] =
    [("examples", "grammar"), ("tokens", "oracle"), ("all_checks", "syntax_only")];

impl Settings {
    pub(crate) fn read(input: &DeriveInput) -> Result<Self> {
        let mut settings = Settings { recheck: true, ..Settings::default() };
        let mut given: Vec<Ident> = Vec::new();
        for attribute in input.attrs.iter().filter(|it| it.path().is_ident("ostend")) {
            attribute.parse_nested_meta(|meta| {
                let name = meta.path.require_ident()?;
                if given.contains(name) {
                    return Err(meta.error(format!("`{name}` is given twice")));
                }
                given.push(name.clone());
                settings.set(&name.to_string(), &meta)
            })?;
        }
        let find = |name: &str| given.iter().find(|it| *it == name);
        for (name, other) in CONFLICTS {
            if let (Some(name), Some(_)) = (find(name), find(other)) {
                return Err(Error::new(name.span(), format!("`{name}` cannot go with `{other}`")));
            }
        }
        for (name, other) in NEEDS {
            if let (Some(name), None) = (find(name), find(other)) {
                return Err(Error::new(name.span(), format!("`{name}` needs `{other}`")));
            }
        }
        Ok(settings)
    }

    fn set(&mut self, name: &str, meta: &ParseNestedMeta<'_>) -> Result<()> {
        match name {
            "grammar" => self.grammar = Some(value(meta)?),
            "module" => self.module = Some(module(meta)?),
            "allow_inexact" => self.allow_inexact = flag(meta)?,
            "examples" => self.examples = Some(value(meta)?),
            "lines" => self.lines = flag(meta)?,
            "oracle" => self.oracle = Some(value(meta)?),
            "oracle_mode" => self.oracle_mode = Some(value(meta)?),
            "output_is_meaning" => self.output_is_meaning = flag(meta)?,
            "syntax_only" => {
                self.syntax_only =
                    Some(meta.input.peek(Token![=]).then(|| value(meta)).transpose()?);
            }
            "all_checks" => self.all_checks = flag(meta)?,
            "tokens" => self.tokens = Some(value(meta)?),
            "recheck" => self.recheck = flag(meta)?,
            _ => return Err(meta.error(format!("there is no setting `{name}`; there are {NAMES}"))),
        }
        Ok(())
    }
}

fn value<T: Parse>(meta: &ParseNestedMeta<'_>) -> Result<T> {
    meta.value()?.parse()
}

/// A name, with or without quotes.
fn module(meta: &ParseNestedMeta<'_>) -> Result<Ident> {
    let input = meta.value()?;
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() }
}

fn flag(meta: &ParseNestedMeta<'_>) -> Result<bool> {
    if meta.input.peek(Token![=]) { Ok(value::<LitBool>(meta)?.value) } else { Ok(true) }
}
