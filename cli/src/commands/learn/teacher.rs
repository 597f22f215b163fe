//! `ostend learn` with a teacher: a grammar, a program or a person.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ostend_grammar::decide::{Effort, Relation, compare};
use ostend_grammar::{Checked, Grammar};
use ostend_learner::oracle::{Command, Mode};
use ostend_learner::spelling::Spelling;
use ostend_learner::teacher::{
    self, Answers, Explanation, Known, Limits, Person, Program, Run, infer,
};

use super::Learning;
use super::destination::Destination;
use crate::outcome::{Error, Status};
use crate::output::{Kind, Plan};
use crate::{files, grammar_file, signals, terminal};

const DEFAULT_PATIENCE: Duration = Duration::from_secs(10);
const NO_TEACHER: [&str; 2] = ["oracle", "no_oracle"];
const EXPLANATIONS: [&str; 3] = ["run.txt", "cover.dot", "characteristic-cover.dot"];

/// An option that picks a teacher is in the group `learner`, of which exactly one is given.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Learning from a teacher")]
pub struct Args {
    /// Let this grammar answer the learner's questions
    #[arg(long, value_name = "GRAMMAR", group = "learner")]
    teacher: Option<PathBuf>,
    /// Let this program answer them, one line of JSON for each
    #[arg(long, value_name = "CMD", group = "learner")]
    teacher_command: Option<String>,
    /// Answer them yourself, at the terminal
    #[arg(long, group = "learner")]
    ask: bool,
    /// Where --ask keeps your answers, to go on from them [default: the output with .answers added]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["oracle", "no_oracle", "teacher", "teacher_command"])]
    answers: Option<PathBuf>,
    /// Print the queries, the table and the cover graphs, or write them to a folder
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, default_missing_value = "-", conflicts_with_all = NO_TEACHER)]
    explain: Option<PathBuf>,
    /// Give up at this many nonterminals [default: 500, unless a grammar teaches]
    #[arg(long, value_name = "N", conflicts_with_all = NO_TEACHER)]
    max_primes: Option<usize>,
    /// Give up at a text of more letters than this [default: 500, unless a grammar teaches]
    #[arg(long, value_name = "N", conflicts_with_all = NO_TEACHER)]
    max_length: Option<usize>,
}

impl Args {
    /// Whether the user named a teacher.
    pub fn is_chosen(&self) -> bool {
        self.teacher.is_some() || self.teacher_command.is_some() || self.ask
    }

    pub fn protect(&self, plan: &mut Plan) {
        self.teacher.iter().for_each(|path| plan.reads(path, "the teacher's grammar"));
        // A command that cannot be run is reported when it is started.
        for command in
            self.teacher_command.iter().flat_map(|it| Command::parse(it, Mode::Persistent))
        {
            plan.runs(&command, "a file of the teacher's");
        }
    }

    pub fn claim(&self, plan: &mut Plan, destination: &Destination<'_>) -> Result<(), Error> {
        if let Some(path) = self.answers(destination).filter(|_| self.ask) {
            plan.take(&path, "file of answers", false)?;
        }
        let Some(folder) = self.explain.as_ref().filter(|it| !files::is_standard_stream(it)) else {
            return Ok(());
        };
        files::check_folder(folder)?;
        plan.take(folder, "folder of explanations", false)?;
        EXPLANATIONS.iter().try_for_each(|name| plan.claim(&folder.join(name), Kind::Explanation))
    }

    fn answers(&self, destination: &Destination<'_>) -> Option<PathBuf> {
        self.answers.clone().or(destination.file().map(|file| file.with_added_extension("answers")))
    }
}

pub fn run(args: &super::Args, destination: &Destination<'_>) -> Learning {
    let grammar = match (&args.teacher.teacher, &args.teacher.teacher_command) {
        (Some(path), _) => from_grammar(args, destination, path)?,
        (_, Some(line)) => from_program(args, destination, line)?.into_grammar(),
        _ => from_person(args, destination)?.into_grammar(),
    };
    Ok((grammar, Status::Yes))
}

fn from_grammar(
    args: &super::Args,
    destination: &Destination<'_>,
    path: &Path,
) -> Result<Grammar, Error> {
    let target = grammar_file::load(path)?;
    let (mut known, spelling) = Known::of_grammar(&target, args.positive.tokens)
        .map_err(|error| Error::file(path, error))?;
    let run = infer(&mut known, limits(args, Limits::GENEROUS)).map_err(|error| match error {
        teacher::Error::Limit(limit) => Error::file(path, format!("learning gave up {limit}")),
        _ => Error::file(path, error),
    })?;
    let learned = conclude(args, &destination.plan, &run, &spelling)?;
    let comparison = compare(&target, &learned, &Effort { bytes: 0, ..Effort::default() });
    if comparison.differ {
        return Err(Error::file(path, "internal error: the learned grammar differs from this one"));
    }
    if comparison.relation() == Some(Relation::Equal) {
        args.say(format!("It is proved to accept just the texts that {} does.", path.display()));
    }
    // The language is the teacher's, and so are its differences from any oracle.
    Ok(Grammar { caveats: target.into_grammar().caveats, ..learned.into_grammar() })
}

fn from_program(
    args: &super::Args,
    destination: &Destination<'_>,
    line: &str,
) -> Result<Checked, Error> {
    let interruption = ostend_learner::oracle::Limits::default();
    signals::interrupt_on_signal(interruption.clone(), None)?;
    let patience = args.oracle.timeout.unwrap_or(DEFAULT_PATIENCE);
    let tokens = args.positive.tokens.unwrap_or_default();
    let mut program =
        Program::start(line, tokens, patience, interruption).map_err(Error::message)?;
    let run = infer(&mut program, limits(args, Limits::default()));
    let run = run.map_err(|error| failure(&error, error.describe(program.spelling())))?;
    conclude(args, &destination.plan, &run, program.spelling())
}

fn from_person(args: &super::Args, destination: &Destination<'_>) -> Result<Checked, Error> {
    let path = args.teacher.answers(destination).ok_or_else(|| {
        Error::message("--ask needs -o or --answers, as a place for your answers")
    })?;
    files::check_writable(&path)?;
    let mut answers = Answers::new(args.positive.tokens.unwrap_or_default());
    if path.exists() {
        answers = files::read_text(&path)?.parse().map_err(|error| Error::file(&path, error))?;
        if args.positive.tokens.is_some_and(|tokens| tokens != answers.tokens) {
            return Err(Error::file(
                &path,
                format!("these answers are for --tokens {}", answers.tokens),
            ));
        }
        terminal::note(format!("Going on from {}. To start afresh, delete it.", path.display()));
    }
    let mut save = |answers: &Answers| {
        files::write_output(Some(&path), &answers.to_string()).map_err(|error| error.to_string())
    };
    let (mut input, mut output) = (io::stdin().lock(), io::stderr());
    let taught = Person::new(&mut input, &mut output, answers, &mut save)
        .teach(limits(args, Limits::default()));
    let (run, spelling) = taught.map_err(|error| match error {
        teacher::Error::Stopped => Error::message(format!(
            "{error}; the same command goes on from the answers in {}",
            path.display()
        )),
        _ => failure(&error, error.to_string()),
    })?;
    conclude(args, &destination.plan, &run, &spelling)
}

fn limits(args: &super::Args, default: Limits) -> Limits {
    Limits {
        primes: args.teacher.max_primes.unwrap_or(default.primes),
        word_length: args.teacher.max_length.unwrap_or(default.word_length),
        queries: args.membership.max_queries.unwrap_or(default.queries),
    }
}

fn failure(error: &teacher::Error, message: String) -> Error {
    let teacher::Error::Limit(limit) = error else { return Error::message(message) };
    let option = match limit {
        teacher::Limit::Primes(_) => "--max-primes",
        teacher::Limit::WordLength(_) => "--max-length",
        teacher::Limit::Queries(_) => "--max-queries",
    };
    Error::message(format!("{message}\nhint: if it is simple but large, raise {option}"))
}

/// Reports on a run, and gives its grammar.
fn conclude(
    args: &super::Args,
    plan: &Plan,
    run: &Run,
    spelling: &Spelling,
) -> Result<Checked, Error> {
    if let Some(place) = &args.teacher.explain {
        explain(&Explanation::new(run, spelling), plan, place, args.output.as_deref())?;
    }
    let Run { prefix_queries, derivative_queries, .. } = run;
    args.say(format!(
        "Learned a simple grammar from {prefix_queries} prefix and {derivative_queries} derivative queries."
    ));
    if args.teacher.teacher.is_none() {
        args.say("It is exact if the language is simple and every answer was right.");
    }
    spelling.grammar(&run.grammar).map_err(Error::message)
}

fn explain(
    explanation: &Explanation,
    plan: &Plan,
    place: &Path,
    output: Option<&Path>,
) -> Result<(), Error> {
    if !files::is_standard_stream(place) {
        files::create_folder(place)?;
        let Explanation { text, cover_graph, characteristic_cover_graph } = explanation;
        let mut texts = EXPLANATIONS.iter().zip([text, cover_graph, characteristic_cover_graph]);
        texts.try_for_each(|(name, text)| {
            plan.write(Some(&place.join(name)), Kind::Explanation, text)
        })
    } else if output.is_none_or(files::is_standard_stream) {
        // Standard output is the grammar's.
        terminal::note(explanation);
        Ok(())
    } else {
        let mut out = terminal::stdout();
        write!(out, "{}", terminal::harmless(&explanation.to_string()))?;
        Ok(out.flush()?)
    }
}
