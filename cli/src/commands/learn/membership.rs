//! `ostend learn --oracle`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ostend_grammar::{Checked, Sampler};
use ostend_learner::coverage::Coverage;
use ostend_learner::examples::{self, Collection, Reader};
use ostend_learner::oracle::{
    Budget, CommandOracle, Journal, JournalError, Journalled, Limits, Meaning, Mode, Pool,
    Speculative, Start, Stop, Supervisor, SyntaxOnly, Trace, Unfit,
};
use ostend_learner::{Example, Learned, Options, precedence, refine};

use super::destination::Destination;
use super::meter::Meter;
use super::report::Report;
use crate::outcome::{Error, Outcome};
use crate::output::{Kind, Plan};
use crate::terminal::quoted;
use crate::{files, oracle};

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Learning from an oracle")]
pub struct Args {
    /// A file, or a folder of files, to reject whatever the oracle says
    ///
    /// The grammar rejects inputs like these too, and records them.
    #[arg(long, value_name = "PATH")]
    reject: Vec<PathBuf>,
    /// Like --reject, for the input itself
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reject_text: Vec<String>,
    /// A list of words, one a line, that may be syntax though no example has them
    #[arg(long, value_name = "FILE")]
    dictionary: Vec<PathBuf>,
    /// Try no words from the oracle's own program and libraries
    #[arg(long)]
    no_oracle_words: bool,
    /// Stop after this many queries, with the best grammar so far [default: about 230000]
    #[arg(long, value_name = "N")]
    pub max_queries: Option<usize>,
    /// Stop after this long, as in 90s or 10m, with the best grammar so far
    #[arg(long, value_name = "TIME", value_parser = oracle::duration)]
    max_time: Option<Duration>,
    /// Keep the oracle's answers in this file, for later runs too
    ///
    /// By default they are kept in OUTPUT.journal until learning is finished, so that the same
    /// command takes up a run that was stopped or killed.
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Keep no journal
    #[arg(long, conflicts_with = "journal")]
    no_journal: bool,
    /// Write a report of the run as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Seeds the learner's random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Args {
    /// The paths that these options name, none of which is an example.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let inputs = self.reject.iter().chain(&self.dictionary);
        inputs.chain(&self.journal).chain(&self.report).cloned()
    }

    pub fn protect(&self, plan: &mut Plan) {
        self.reject.iter().for_each(|path| plan.reads(path, "an input to reject"));
        self.dictionary.iter().for_each(|path| plan.reads(path, "a dictionary"));
    }

    pub fn claim(&self, plan: &mut Plan, destination: &Destination<'_>) -> Result<(), Error> {
        if let Some(path) = self.journal(destination) {
            let start = path.is_file().then(|| files::read_start(&path, 64).ok()).flatten();
            plan.take(
                &path,
                "journal",
                start.is_some_and(|it| it.starts_with(b"ostend journal ")),
            )?;
        }
        let Some(path) = &self.report else { return Ok(()) };
        plan.claim(path, Kind::Report)?;
        files::check_writable(path)
    }

    fn journal(&self, destination: &Destination<'_>) -> Option<PathBuf> {
        let file = destination.file().filter(|_| !self.no_journal);
        self.journal.clone().or(file.map(|file| file.with_added_extension("journal")))
    }
}

pub fn run(args: &super::Args, destination: &Destination<'_>) -> Outcome {
    let own = &args.membership;
    let started = Instant::now();
    // Seeing what the oracle loads takes queries of its own, unless it need only be started.
    let is_persistent = args.oracle.command()?.is_some_and(|it| it.mode() == Mode::Persistent);
    let reserved = if is_persistent { 0 } else { CommandOracle::TRACE_QUERIES };
    let max_queries = own.max_queries.map(|max| max.saturating_sub(reserved));
    let deadline = own.max_time.and_then(|time| started.checked_add(time));
    let limits = Limits::new(max_queries, deadline);
    let found = args.read_examples(destination)?;
    let options = options(args, destination, &found.examples, deadline)?;
    let program = args.oracle.start(found.extension.as_deref(), &limits)?;
    let path = own.journal(destination);
    let needs_trace = (path.is_some() || !own.no_oracle_words)
        && own.max_queries.is_none_or(|max| max >= reserved);
    let shortest = found.examples.iter().map(|it| &it.text).min_by_key(|it| (it.len(), *it));
    let trace = shortest.filter(|_| needs_trace).map(|it| program.trace(it)).unwrap_or_default();
    let mut run = Run { args, destination, program, trace, limits, started };

    let journal = path.as_deref().map(|path| run.open_journal(path)).transpose()?.flatten();
    let mut unfinished = false;
    let outcome = run.learn(found, options, journal.as_ref().map(|it| &it.0), &mut unfinished);
    if let Some(((journal, start), path)) = journal.zip(path) {
        // After an error, an earlier run's answers are still worth keeping.
        if unfinished || (outcome.is_err() && matches!(start, Start::Resumed(_))) {
            args.say(format!("The answers so far are in {}; run again to go on.", path.display()));
        } else if own.journal.is_none() {
            journal.remove().map_err(|error| Error::file(&path, error))?;
        }
    }
    outcome
}

/// What the user knows beyond the examples.
fn options(
    args: &super::Args,
    destination: &Destination<'_>,
    examples: &[Example],
    deadline: Option<Instant>,
) -> Result<Options, Error> {
    let own = &args.membership;
    let mut dictionary = Vec::new();
    for path in &own.dictionary {
        let list = files::read_text(path)?;
        dictionary.extend(examples::lines(&list).map(|(_, word)| word.trim().to_owned()));
    }
    let reader = Reader { lines: args.lines, ..Reader::default() };
    let found = reader.read(&own.reject).map_err(|error| {
        Error::message(format!("{error}\nhint: --reject takes a path, and --reject-text an input"))
    })?;
    if let Some(unusable) = found.unusable.first() {
        return Err(Error::message(unusable));
    }
    let mut rejects = own.reject_text.clone();
    rejects.extend(found.examples.into_iter().map(|reject| reject.text));
    let recorded = destination.earlier().into_iter().flat_map(|old| refine::rejects(old.grammar()));
    rejects.extend(recorded.map(str::to_owned));
    rejects.sort();
    rejects.dedup();
    match examples.iter().find(|example| rejects.binary_search(&example.text).is_ok()) {
        Some(Example { name, text }) => Err(Error::message(format!(
            "{name}: this example is also an input to reject: {}",
            quoted(text)
        ))),
        None => Ok(Options {
            seed: own.seed,
            dictionary,
            rejects,
            max_queries: own.max_queries,
            deadline,
            refine: destination.earlier().cloned(),
            checks: args.oracle.checks(),
        }),
    }
}

/// One run of the learner.
struct Run<'a> {
    args: &'a super::Args,
    destination: &'a Destination<'a>,
    /// The oracle with nothing around it.
    program: CommandOracle,
    trace: Trace,
    limits: Limits,
    started: Instant,
}

impl Run<'_> {
    fn open_journal(&mut self, path: &Path) -> Result<Option<(Journal, Start)>, Error> {
        let command = self.program.command().clone();
        let identify = || command.identity_with(&self.trace);
        let (journal, start) = match Journal::open(path, &identify, &mut self.program) {
            Ok(opened) => opened,
            // The learner meets the same stop at once, and the journal stays as it is.
            Err(JournalError::Stopped(_)) => return Ok(None),
            Err(error) => {
                let first = match error {
                    JournalError::InUse => "wait for that run",
                    JournalError::Down => {
                        "run again when it works, or delete the journal to start afresh"
                    }
                    JournalError::Foreign => "move it away",
                    JournalError::Io(_) => "make it a file that you can read and write",
                    _ => "delete it to start afresh",
                };
                let hint = format!(
                    "{first}; --journal FILE keeps the answers elsewhere, and --no-journal keeps none"
                );
                return Err(Error::file(path, format!("{error}\nhint: {hint}")));
            }
        };
        let path = path.display();
        match start {
            Start::Fresh => {}
            Start::Outdated => {
                self.args.say(format!("The oracle has changed, so {path} starts afresh."))
            }
            Start::Resumed(count) => {
                self.args.say(format!("Resuming with {count} answers from {path}."))
            }
        }
        Ok(Some((journal, start)))
    }

    /// Learns and writes the grammar. Meanwhile `unfinished` says that work would be lost.
    fn learn(
        &mut self,
        mut found: Collection,
        mut options: Options,
        journal: Option<&Journal>,
        unfinished: &mut bool,
    ) -> Outcome {
        let (args, jobs) = (self.args, self.args.oracle.jobs());
        let workers = Pool::new(Journalled::new(self.program.clone(), journal.cloned()), jobs);
        let mut budget = Budget::new(Speculative::new(workers, jobs), self.limits.clone());
        let (checks, earlier) = (options.checks.clone(), options.refine.as_ref());
        let mut syntax = SyntaxOnly::new(&mut budget, checks, &found.examples, earlier);
        let mut supervisor = Supervisor::new(&mut syntax);
        let meter = Meter::start(self.program.clone(), jobs, options.deadline, args.quiet);

        let learned = self.vet(&mut supervisor, &mut found, &meter).map(|()| {
            if !args.membership.no_oracle_words {
                let command = self.program.command();
                options.dictionary.extend(command.words_in(
                    &self.trace,
                    &found.examples,
                    &self.limits,
                ));
            }
            *unfinished = true;
            supervisor.learn(&found.examples, &options, &mut |now| meter.update(now))
        });
        drop(meter);
        if let Some(journal) = journal.filter(|_| supervisor.revisions() > 0) {
            let cleaned = journal.retain(|input, accepted| supervisor.upholds(input, accepted));
            cleaned
                .map_err(|error| Error::message(format!("cannot correct the journal: {error}")))?;
        }
        let mut learned = match learned?.map_err(Error::message)? {
            Learned { stopped: Some(Stop::Failed(cause)), .. } => {
                return Err(Error::message(cause));
            }
            learned => learned,
        };
        syntax.disclose(&mut learned);
        if self.program.command().output_is_meaning && learned.stopped.is_none() {
            let mut output = |input: &str| match args.membership.max_queries {
                Some(most) if self.program.log().queries >= most => Err(Stop::Queries),
                _ => self.program.output(input),
            };
            precedence::measure(&mut learned, &found.examples, &mut output);
        }
        let written = self.destination.write(learned.grammar.clone(), learned.stopped.as_ref())?;
        *unfinished = learned.stopped.is_some();

        let is_from_examples = options.refine.is_none() && learned.stopped.is_none();
        let checked = is_from_examples.then(|| Checked::new(learned.grammar.clone()).ok());
        let coverage = checked.flatten().map(|it| Coverage::new(&it, &found.examples));
        let (log, skipped) = (self.program.log(), &found.unusable);
        let (checks, took) = (syntax.overruled(), self.started.elapsed());
        let report = Report { learned: &learned, coverage, log, skipped, checks, took };
        report.show(args, written.as_deref());
        report.keep_unanswered(self.destination, self.program.command().extension.as_deref())?;
        if let Some(path) = &args.membership.report {
            self.destination.plan.write(Some(path), Kind::Report, &report.json())?;
        }
        Ok(report.status())
    }

    /// Checks the oracle, and leaves in `found` only what it accepts.
    fn vet(
        &mut self,
        supervisor: &mut Supervisor<'_>,
        found: &mut Collection,
        meter: &Meter,
    ) -> Result<(), Error> {
        const MAX_DESCRIBED: usize = 5;
        let vetted = match self.destination.earlier().filter(|_| found.examples.is_empty()) {
            // Some samples of a grammar to refine may be wrong, but they will do for the check.
            Some(earlier) => {
                let sample = |text| Example { name: format!("the sample {text:?}"), text };
                let samples = Sampler::new(earlier, 0).cover().into_iter().map(sample);
                supervisor.check(&Vec::from_iter(samples)).map(|()| Default::default())
            }
            None => supervisor.vet(&found.examples),
        };
        let _paused = meter.pause();
        let mut refused = match vetted {
            Ok(refused) => refused,
            Err(Unfit::Stopped(Stop::Queries | Stop::Time | Stop::Interrupted)) => {
                Default::default()
            }
            Err(unfit) => return Err(oracle::explain(&unfit, &mut self.program)),
        };
        let mut described = 0;
        for (index, example) in std::mem::take(&mut found.examples).into_iter().enumerate() {
            match refused.remove(&index) {
                None => found.examples.push(example),
                Some(mut cause) => {
                    if described < MAX_DESCRIBED {
                        described += 1;
                        cause += &oracle::describe(&example.text, &mut self.program);
                    }
                    found.unusable.push(examples::Unusable { name: example.name, cause });
                }
            }
        }
        let set_aside = self.args.set_aside(&found.unusable, found.examples.len());
        set_aside.map_err(|error| match found.examples.len() {
            0 if described > 0 => {
                Error::message(format!("{error}\n{}", self.hint_for_all_refused()))
            }
            _ => Error::message(
                format!("{error}\n{}", oracle::command_hints(&self.program)).trim_end(),
            ),
        })
    }

    fn hint_for_all_refused(&self) -> String {
        let hint = match self.program.command().mode() {
            Mode::File => {
                "the oracle is given a file's path and must exit with 0 if it is valid; see \
                 --oracle-mode and --accept-exit for other kinds"
            }
            _ => "run the oracle on an example by hand, to see whether --oracle-mode is right",
        };
        format!("{}hint: {hint}", oracle::command_hints(&self.program))
    }
}
