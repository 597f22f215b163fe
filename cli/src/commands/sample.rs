//! `ostend sample`.

use std::io::{self, IsTerminal, Write};
use std::iter;
use std::path::{Path, PathBuf};

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Mutator, SampleLimits, Sampler};
use ostend_learner::examples::Reader;

use crate::outcome::{Error, Outcome, Status};
use crate::{files, grammar_file, terminal};

/// How many texts are made by default.
const COUNT: usize = 10;

/// Print random sentences of a grammar
#[derive(Debug, clap::Args)]
// `--mutate` takes many paths, so the grammar must come before it.
#[command(override_usage = "ostend sample <GRAMMAR> [OPTIONS]")]
#[command(after_help = "Examples:
  ostend sample json.ostend -n 1000 --seed 1 --jsonl
  ostend sample json.ostend --cover --corpus corpus --extension json
  ostend sample json.ostend --near-misses
  ostend sample json.ostend --max-bytes 80 --max-depth 6
  ostend sample json.ostend -n 100 --corpus corpus --mutate a.json b.json")]
pub struct Args {
    /// The grammar file
    grammar: PathBuf,
    /// How many to make [default: 10, or with --cover as many as that takes]
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<usize>,
    /// The same seed gives the same sentences
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Start with sentences that use every rule and alternative, even if that takes more than N
    #[arg(long)]
    cover: bool,
    /// Make texts that the grammar rejects, each one edit away from a sentence
    #[arg(long, conflicts_with = "cover")]
    near_misses: bool,
    /// Make sentences from these files or folders, each with one subtree replaced
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["cover", "near_misses", "max_depth"])]
    mutate: Vec<PathBuf>,
    /// Make none that is longer
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,
    /// Make none in which more rules are nested
    #[arg(long, value_name = "N")]
    max_depth: Option<u32>,
    /// Print each as a JSON string on one line
    #[arg(long)]
    jsonl: bool,
    /// Write each to a file of its own in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "jsonl")]
    corpus: Option<PathBuf>,
    /// The extension of the files in the corpus
    #[arg(long, value_name = "EXT", requires = "corpus", value_parser = extension)]
    extension: Option<String>,
}

fn extension(text: &str) -> Result<String, &'static str> {
    match text.trim_start_matches('.') {
        name if name.is_empty() || name.contains(std::path::is_separator) => {
            Err("an extension is a part of a file name, such as json")
        }
        name => Ok(format!(".{name}")),
    }
}

pub fn run(args: &Args) -> Outcome {
    let checked = grammar_file::load(&args.grammar)?;
    if !args.mutate.is_empty() {
        return put(args, "mutant", mutants(args, &checked)?.take(args.count.unwrap_or(COUNT)));
    }
    let limits = SampleLimits { bytes: args.max_bytes, depth: args.max_depth };
    let mut sampler = Sampler::new(&checked, args.seed).with_limits(limits);
    let cover = if args.cover { sampler.cover() } else { Vec::new() };
    if args.cover {
        for rule in sampler.unused_rules() {
            let name = &checked.grammar().rules[rule.0].name;
            terminal::warn(format!("found no sentence that uses the rule `{name}`"));
        }
    }
    let count = args.count.unwrap_or(if args.cover { 1 } else { COUNT }).max(cover.len());
    let more = iter::repeat_with(|| {
        let (text, missing) = if args.near_misses {
            (sampler.near_miss(), "found no near miss: does the grammar accept all or nothing?")
        } else {
            (
                sampler.sample(),
                "found no sentence: is a token hidden by another, or a repeat too greedy?",
            )
        };
        let missing = if limits == SampleLimits::default() {
            missing
        } else {
            "found no text within the limits"
        };
        text.ok_or_else(|| Error::file(&args.grammar, missing))
    });
    let texts = cover.into_iter().map(Ok).chain(more).take(count);
    put(args, if args.near_misses { "near-miss" } else { "sample" }, texts)
}

/// Endless mutants of the files that the grammar accepts.
fn mutants(
    args: &Args,
    checked: &Checked,
) -> Result<impl Iterator<Item = Result<String, Error>>, Error> {
    let mut mutator = Mutator::new(checked, args.seed);
    let texts = add_files(&mut mutator, args, checked)?;
    let cause = match args.max_bytes {
        Some(_) => "found no mutant: are the files longer than --max-bytes?",
        None => "found no mutant: does the grammar have other sentences?",
    };
    let (mut turns, max_bytes) = ((0..texts.len()).cycle(), args.max_bytes.unwrap_or(usize::MAX));
    Ok(iter::repeat_with(move || {
        // A file may be too long, or be the only sentence of its shape. Chance can fail too.
        let mut turns = turns.by_ref().take(texts.len().max(16));
        let mutant = turns.find_map(|turn| mutator.mutate(&texts[turn], max_bytes));
        mutant.ok_or_else(|| Error::message(cause))
    }))
}

/// Adds the files of `--mutate`, and gives the texts of those that the grammar accepts.
fn add_files(
    mutator: &mut Mutator<'_>,
    args: &Args,
    checked: &Checked,
) -> Result<Vec<String>, Error> {
    let (parser, mut texts) = (Interpreter::new(checked), Vec::new());
    let leave_out = |error: String| terminal::warn(format!("{error}; the file is left out"));
    for root in &args.mutate {
        let mut paths = vec![root.clone()];
        if root.is_dir() {
            paths = Reader::default().entries(root).into_iter().filter(|it| it.is_file()).collect();
        }
        if paths.is_empty() {
            terminal::warn(Error::file(root, "this folder has no files"));
        }
        for path in paths {
            match files::read_input(&path, |text| parser.accepts(text)) {
                Ok(text) => match mutator.add(&text) {
                    Ok(()) => texts.push(text),
                    Err(error) => leave_out(format!("{}:{error}", path.display())),
                },
                // A fuzzer's corpus holds files that are not text.
                Err(error) if path.is_file() => leave_out(error.to_string()),
                Err(error) => return Err(error),
            }
        }
    }
    if texts.is_empty() {
        return Err(Error::file(&args.grammar, "the grammar accepts none of the files"));
    }
    Ok(texts)
}

/// Prints the texts, or writes them to files whose names start with `stem`.
fn put(args: &Args, stem: &str, texts: impl Iterator<Item = Result<String, Error>>) -> Outcome {
    match &args.corpus {
        Some(folder) => write_corpus(args, folder, stem, texts)?,
        None => print(args, texts)?,
    }
    Ok(Status::Yes)
}

fn print(args: &Args, texts: impl Iterator<Item = Result<String, Error>>) -> Result<(), Error> {
    let is_terminal = io::stdout().is_terminal();
    let mut out = terminal::stdout();
    for text in texts {
        let line = if args.jsonl { serde_json::Value::String(text?).to_string() } else { text? };
        writeln!(out, "{}", if is_terminal { terminal::harmless(&line) } else { line })?;
    }
    Ok(out.flush()?)
}

/// Adds to what the folder holds. A name that another text has taken is passed over.
fn write_corpus(
    args: &Args,
    folder: &Path,
    stem: &str,
    texts: impl Iterator<Item = Result<String, Error>>,
) -> Result<(), Error> {
    files::create_folder(folder)?;
    let extension = args.extension.as_deref().unwrap_or_default();
    let mut paths =
        (1_u64..).map(|n| folder.join(format!("{stem}-{}-{n:04}{extension}", args.seed)));
    for text in texts {
        files::write_new(&mut paths, &text?)?;
    }
    Ok(())
}
