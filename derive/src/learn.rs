//! Learns a grammar while the crate compiles.

use std::fmt::Display;
use std::fs;
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::path::{MAIN_SEPARATOR, Path};

use ostend_grammar::{Checked, Grammar};
use ostend_learner::examples::{Collection, Reader};
use ostend_learner::oracle::{Command, CommandOracle, Limits, Mode, Pool, learn_checked};
use ostend_learner::positive::{self, Tokens};
use ostend_learner::{Example, Options};
use syn::{Error, LitStr, Result};
use xxhash_rust::xxh3::Xxh3;

use crate::cache::{self, Entry};
use crate::expand::Source;
use crate::settings::Settings;

/// What the grammar is learned from, besides the examples.
enum Method {
    Oracle(Box<Command>),
    ExamplesAlone(Tokens),
}

/// The grammar of the examples at `path` in the package at `root`.
pub(crate) fn learn(root: &Path, path: &LitStr, settings: &Settings) -> Result<Source> {
    let prefix = format!("{}{MAIN_SEPARATOR}", root.display());
    let fail =
        |cause: &dyn Display| Error::new(path.span(), cause.to_string().replace(&prefix, ""));
    let reader = Reader { lines: settings.lines, ..Reader::default() };
    let Collection { examples, unusable, extension } =
        reader.read(&[root.join(path.value())]).map_err(|error| fail(&error))?;
    if !unusable.is_empty() {
        return Err(fail(&unusable.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")));
    }
    let method = Method::new(root, settings, extension)?;
    let folder = cache::folder(root);
    let cache_error = |error| fail(&format!("cannot write to {}: {error}", folder.display()));
    let entry = Entry::open(&folder, method.digest(&examples)).map_err(cache_error)?;
    let cached =
        fs::read_to_string(&entry.path).ok().and_then(|text| Checked::read(&text, "").ok());
    let checked = match cached {
        Some(checked) => checked,
        None => {
            let text = method.learn(&examples).map_err(|error| fail(&error))?.to_string();
            entry.store(&text).map_err(cache_error)?;
            Checked::read(&text, &entry.path.display().to_string()).map_err(|error| fail(&error))?
        }
    };
    let watched =
        settings.recheck.then(|| entry.always_changed()).transpose().map_err(cache_error)?;
    Ok(Source { checked, name: format!("the grammar learned from {}", path.value()), watched })
}

impl Method {
    fn new(root: &Path, settings: &Settings, extension: Option<String>) -> Result<Self> {
        let Some(line) = &settings.oracle else {
            return Ok(Method::ExamplesAlone(match &settings.tokens {
                Some(unit) if unit.value() == "words" => Tokens::Words,
                Some(unit) if unit.value() != "chars" => {
                    return Err(Error::new(unit.span(), "`tokens` is \"chars\" or \"words\""));
                }
                _ => Tokens::Characters,
            }));
        };
        let mode = settings.oracle_mode.as_ref().map_or(Ok(Mode::default()), |mode| {
            mode.value().parse().map_err(|error| Error::new(mode.span(), error))
        })?;
        let mut command = Command::parse_in(&line.value(), mode, root)
            .map_err(|error| Error::new(line.span(), error))?;
        command.extension = extension;
        Ok(Method::Oracle(Box::new(command)))
    }

    /// A digest of all that decides the grammar. The examples' names and order do not.
    fn digest(&self, examples: &[Example]) -> u128 {
        let mut texts: Vec<&str> = examples.iter().map(|example| example.text.as_str()).collect();
        texts.sort_unstable();
        let method = match self {
            Method::Oracle(command) => command.identity().digest().to_string(),
            Method::ExamplesAlone(tokens) => format!("{tokens:?}"),
        };
        let mut hasher = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), method, texts).hash(&mut hasher);
        hasher.digest128()
    }

    fn learn(
        self,
        examples: &[Example],
    ) -> std::result::Result<Grammar, Box<dyn std::error::Error>> {
        match self {
            Method::Oracle(command) => {
                let options = Options { dictionary: command.words(examples), ..Options::default() };
                let jobs = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
                let mut oracle = Pool::new(CommandOracle::new(*command, Limits::default())?, jobs);
                Ok(learn_checked(examples, &mut oracle, &options, &mut |_| {})?.grammar)
            }
            Method::ExamplesAlone(tokens) => {
                let options = positive::Options { tokens, ..positive::Options::default() };
                Ok(positive::learn(examples, &options)?.grammar)
            }
        }
    }
}
