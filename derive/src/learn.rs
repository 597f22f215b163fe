//! Learns a grammar while the crate compiles.

use std::collections::BTreeSet;
use std::env;
use std::fmt::Display;
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::SystemTime;

use ostend_grammar::Checked;
use ostend_learner::examples::{Collection, Reader};
use ostend_learner::oracle::{
    Checks, Command, CommandOracle, Limits, Mode, Pool, Speculative, learn_checked,
};
use ostend_learner::positive::{self, Tokens};
use ostend_learner::{Example, Options, precedence};
use syn::{Error, LitStr, Result};
use xxhash_rust::xxh3::Xxh3;

use crate::cache::{self, Entry, Record};
use crate::settings::Settings;
use crate::source::Source;
use crate::watch;

/// The variables that say where an oracle, and what it loads, is found. Cargo changes `PATH` on
/// Windows, so there it would never be the same.
const SEARCH_PATHS: &[&str] = if cfg!(unix) { &["PATH", "PYTHONPATH", "NODE_PATH"] } else { &[] };

/// What the grammar is learned from, besides the examples.
enum Method {
    Oracle(Box<Command>, Checks),
    ExamplesAlone(Tokens),
}

/// The grammar of the examples at `path` in the package at `root`.
pub(crate) fn learn(root: &Path, path: &LitStr, settings: &Settings) -> Result<Source> {
    let prefix = format!("{}{MAIN_SEPARATOR}", root.display());
    let fail =
        |cause: &dyn Display| Error::new(path.span(), cause.to_string().replace(&prefix, ""));
    let (started, given) = (SystemTime::now(), root.join(path.value()));
    let reader = Reader { lines: settings.lines, ..Reader::default() };
    let Collection { examples, unusable, extension } =
        reader.read(&[&given]).map_err(|error| fail(&error))?;
    if !unusable.is_empty() {
        return Err(fail(&unusable.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")));
    }
    let method = Method::new(root, settings, extension)?;
    let folder = cache::folder(root);
    let cache_error = |error| fail(&format!("cannot write to {}: {error}", folder.display()));
    let entry = Entry::open(&folder, method.digest(&examples)).map_err(cache_error)?;
    let record = match entry.load().filter(|record| Checked::read(&record.grammar, "").is_ok()) {
        Some(record) => record,
        None => {
            let record = method.learn(&examples).map_err(|error| fail(&error))?;
            entry.store(&record).map_err(cache_error)?;
            record
        }
    };
    let checked = Checked::read(&record.grammar, &entry.path.display().to_string())
        .map_err(|error| fail(&error))?;

    let mut paths = reader.entries(&given);
    let mut variables: &[&str] = &[];
    if let Method::Oracle(command, _) = &method {
        let sources: Vec<PathBuf> =
            record.sources.into_keys().chain(command.named_files()).collect();
        // An installed file keeps the time of its package, and only its folder shows that it is new.
        let is_installed = |home: &&Path| {
            let is_still =
                home.metadata().and_then(|it| it.modified()).is_ok_and(|it| it < started);
            let target = folder.parent().unwrap_or(root);
            is_still
                && !home.starts_with(root)
                && !root.starts_with(home)
                && !home.starts_with(target)
        };
        let homes: BTreeSet<&Path> = sources.iter().filter_map(|it| it.parent()).collect();
        paths.extend(homes.into_iter().filter(is_installed).map(Path::to_owned));
        paths.extend(sources);
        variables = SEARCH_PATHS;
    }
    let watched = watch::stand_ins(&folder, &paths.into_iter().collect(), settings.recheck)
        .map_err(cache_error)?;
    Ok(Source {
        checked,
        name: format!("the grammar learned from {}", path.value()),
        watched,
        variables,
    })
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
        command.output_is_meaning = settings.output_is_meaning;
        let checks = match &settings.syntax_only {
            Some(Some(pattern)) => Checks::Ignore(Some(
                pattern.value().parse().map_err(|error| Error::new(pattern.span(), error))?,
            )),
            Some(None) => Checks::Ignore(None),
            None if settings.all_checks => Checks::Follow,
            None => Checks::Report,
        };
        Ok(Method::Oracle(Box::new(command), checks))
    }

    /// A digest of all that decides the grammar, but for the oracle's files. The examples' names
    /// and order do not.
    fn digest(&self, examples: &[Example]) -> u128 {
        let mut texts: Vec<&str> = examples.iter().map(|example| example.text.as_str()).collect();
        texts.sort_unstable();
        let method = match self {
            Method::Oracle(command, checks) => {
                let places = SEARCH_PATHS.iter().filter(|name| **name != "PATH").map(env::var_os);
                // Of `PATH`, only what it leads to matters.
                let search_path = env::var_os("PATH").unwrap_or_default();
                let mut programs = command.named_files();
                programs.retain(|it| env::split_paths(&search_path).any(|dir| it.starts_with(dir)));
                let settings = (command.identity().settings, command.output_is_meaning, checks);
                format!("{:?}", (settings, programs, Vec::from_iter(places)))
            }
            Method::ExamplesAlone(tokens) => format!("{tokens:?}"),
        };
        let mut hasher = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), method, texts).hash(&mut hasher);
        hasher.digest128()
    }

    fn learn(
        &self,
        examples: &[Example],
    ) -> std::result::Result<Record, Box<dyn std::error::Error>> {
        match self {
            Method::Oracle(command, checks) => {
                from_oracle(command, checks, examples).map_err(|error| {
                    let hint = command.placeholder_hint().map(|hint| format!("\nhint: {hint}"));
                    format!("{error}{}", hint.unwrap_or_default()).into()
                })
            }
            Method::ExamplesAlone(tokens) => {
                let options = positive::Options { tokens: *tokens, ..positive::Options::default() };
                let grammar = positive::learn(examples, &options)?.grammar.to_string();
                Ok(Record { grammar, sources: [].into() })
            }
        }
    }
}

fn from_oracle(
    command: &Command,
    checks: &Checks,
    examples: &[Example],
) -> std::result::Result<Record, Box<dyn std::error::Error>> {
    let program = CommandOracle::new(command.clone(), Limits::default())?;
    // The longest example makes the oracle load the most. An edit during learning shows next time.
    let longest = examples.iter().map(|it| it.text.as_str()).max_by_key(|it| (it.len(), *it));
    let sources = program.sources(longest.unwrap_or_default()).files;
    let options = Options {
        dictionary: command.words(examples),
        checks: checks.clone(),
        ..Options::default()
    };
    let jobs = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let mut oracle = Speculative::new(Pool::new(program.clone(), jobs), jobs);
    let mut learned = learn_checked(examples, &mut oracle, &options, &mut |_| {})?;
    if command.output_is_meaning {
        precedence::measure(&mut learned, examples, &mut program.clone());
    }
    let log = program.log();
    if let Some(((_, input), seen)) = log.incidents.first_key_value() {
        // A macro cannot raise a warning on stable Rust, but cargo shows what it prints.
        eprintln!(
            "warning: the oracle `{}` crashed or hung on {} of the queries, such as {input:?}: {}",
            command.name(),
            log.unanswered,
            seen.ending
        );
    }
    Ok(Record { grammar: learned.grammar.to_string(), sources })
}
