//! Putting queries to a program.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::folder::{Folder, PREFIX, is_plain};
use super::judge::ending;
use super::persistent::{Fault, Server, framed};
use super::pipe::Capture;
use super::process::{Silence, Watchdog};
use super::warden::Warden;
use super::{Command, CommandError, Mode};
use crate::oracle::{Answer, Limits, Meaning, Oracle, Stop, Verdict, lock};

/// What a program did with one input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// What that means.
    pub verdict: Verdict,
    /// How it ended, in words.
    pub ending: String,
    /// The end of what it printed.
    pub output: String,
}

/// What a [`CommandOracle`] and its clones have seen.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// Queries that reached the program.
    pub queries: usize,
    /// The time that they took, summed over all workers.
    pub busy: Duration,
    /// Queries on which it crashed or hung.
    pub unanswered: usize,
    /// The shortest such inputs, by length and text.
    pub incidents: BTreeMap<(usize, String), Observation>,
    /// How many inputs were not passed to it, for each reason.
    pub withheld: BTreeMap<&'static str, usize>,
    /// How often a persistent process had to be replaced.
    pub restarts: usize,
    slowest_answer: Option<Duration>,
    has_hung: bool,
}

impl Log {
    const MAX_INCIDENTS: usize = 20;

    /// The default timeout. It is generous, so that a busy machine changes no verdict, until the
    /// program proves to hang: such inputs come by the hundred.
    fn patience(&self) -> Duration {
        const GENEROUS: Duration = Duration::from_secs(10);
        match self.slowest_answer {
            _ if !self.has_hung => GENEROUS,
            Some(slowest) => (slowest * 20).clamp(Duration::from_millis(250), GENEROUS),
            None => GENEROUS / 4,
        }
    }

    fn record(&mut self, input: &str, seen: &Observation, took: Duration) {
        self.queries += 1;
        self.busy += took;
        if seen.verdict == Verdict::NoAnswer {
            self.unanswered += 1;
            self.incidents.entry((input.len(), input.to_owned())).or_insert_with(|| seen.clone());
            if self.incidents.len() > Self::MAX_INCIDENTS {
                self.incidents.pop_last();
            }
        } else {
            self.slowest_answer = self.slowest_answer.max(Some(took));
        }
    }
}

/// What the clones of an oracle have in common.
#[derive(Debug)]
struct Shared {
    command: Command,
    limits: Limits,
    /// It comes first, so that no process is left to write to the folder when that is removed.
    warden: Arc<Warden>,
    folder: Option<Folder>,
    workers: AtomicUsize,
    log: Mutex<Log>,
}

/// A [`Command`] as an oracle.
///
/// A clone is another worker, with processes and a query file of its own and the same [`Log`].
/// When the last one is dropped, no process or file is left.
#[derive(Debug)]
pub struct CommandOracle {
    server: Option<Server>,
    watchdog: Option<Watchdog>,
    number: usize,
    shared: Arc<Shared>,
}

impl CommandOracle {
    /// Starts nothing yet. An interruption or the deadline of `limits` ends even a running query.
    pub fn new(command: Command, limits: Limits) -> Result<Self, CommandError> {
        let needs_files = matches!(command.mode, Mode::File | Mode::Stdin);
        let folder = needs_files.then(Folder::new).transpose()?;
        let warden =
            Arc::new(Warden::start(&folder.as_ref().map(Folder::parts).unwrap_or_default()));
        let (workers, log) = Default::default();
        Ok(Self::worker(Arc::new(Shared { command, limits, warden, folder, workers, log })))
    }

    fn worker(shared: Arc<Shared>) -> Self {
        let number = shared.workers.fetch_add(1, Ordering::Relaxed);
        CommandOracle { shared, number, watchdog: None, server: None }
    }

    /// What is run.
    pub fn command(&self) -> &Command {
        &self.shared.command
    }

    /// The temporary folder that holds the queries, if the mode needs one.
    pub fn folder(&self) -> Option<&Path> {
        self.shared.folder.as_ref().map(Folder::path)
    }

    /// What has been seen so far.
    pub fn log(&self) -> Log {
        lock(&self.shared.log).clone()
    }

    /// What the program does with `input`, to show to a user. A known hang is not sat out again.
    pub fn explain(&mut self, input: &str) -> Result<Observation, Stop> {
        if let Some(seen) = self.log().incidents.remove(&(input.len(), input.to_owned())) {
            return Ok(seen);
        }
        self.stop_server();
        let mut seen = self.observe(input, false)?;
        if let Some(errors) = self.stop_server() {
            seen.output = errors;
        }
        Ok(seen)
    }

    /// `output` as any worker of any run would have got it.
    fn without_own_names(&self, output: String) -> String {
        let Some(folder) = self.folder() else { return output };
        let mut names = folder.iter().filter_map(OsStr::to_str);
        let output = match names.rfind(|name| name.starts_with(PREFIX)) {
            Some(name) => output.replace(name, "ostend"),
            None => output,
        };
        output.replace(&file_stem(self.number), &file_stem(0))
    }

    /// Ends the persistent process, if there is one, and gives its standard error.
    fn stop_server(&mut self) -> Option<String> {
        Some(self.server.take()?.dialogue.end(self.watchdog.as_ref()?).1.text)
    }

    /// The output is its end, or with `all_messages` the whole or nothing.
    fn observe(&mut self, input: &str, all_messages: bool) -> Result<Observation, Stop> {
        let shared = Arc::clone(&self.shared);
        shared.limits.check()?;
        if let Some(reason) = shared.command.reason_to_withhold(input) {
            *lock(&shared.log).withheld.entry(reason).or_default() += 1;
            return Ok(no_answer(format!("not passed to the oracle, as {reason}"), String::new()));
        }
        let start = Instant::now();
        let seen = self.run(input, all_messages).map_err(|error| {
            let program = shared.command.program.display();
            Stop::Failed(format!("cannot run the oracle `{program}`: {error}"))
        })?;
        if seen.verdict == Verdict::NoAnswer {
            // It may be the limits that ended it, through no fault of the program.
            shared.limits.check()?;
        }
        lock(&shared.log).record(input, &seen, start.elapsed());
        Ok(seen)
    }

    fn run(&mut self, input: &str, all_messages: bool) -> io::Result<Observation> {
        let shared = &*self.shared;
        let watchdog = match &mut self.watchdog {
            Some(watchdog) => watchdog,
            none => none.insert(shared.watchdog()?),
        };
        let patience = shared.command.timeout.unwrap_or_else(|| lock(&shared.log).patience());
        let query = Query { shared, watchdog, patience, input, all_messages };
        match shared.command.mode {
            Mode::Persistent => query.put_to_server(&mut self.server),
            Mode::File | Mode::Stdin | Mode::Arg => query.put_to_new_process(self.number),
        }
    }

    /// All that a new process prints when it gets `input` and these `variables`. A persistent one
    /// may also be started for no input.
    pub(super) fn run_with(
        &self,
        input: Option<&str>,
        variables: &[(&str, &OsStr)],
        patience: Duration,
    ) -> io::Result<String> {
        let shared = &*self.shared;
        let is_withheld = input.is_some_and(|it| shared.command.reason_to_withhold(it).is_some());
        if is_withheld || shared.limits.check().is_err() {
            return Ok(String::new());
        }
        let mut invocation = match input {
            _ if shared.command.mode == Mode::Persistent => {
                let mut stdin = tempfile::tempfile()?;
                stdin.write_all(input.map(framed).unwrap_or_default().as_bytes())?;
                stdin.rewind()?;
                let mut invocation = shared.command.invocation(OsStr::new(""));
                invocation.stdin(stdin);
                invocation
            }
            Some(input) => shared.invocation(input, self.number)?,
            None => return Ok(String::new()),
        };
        invocation.envs(variables.iter().copied());
        lock(&shared.log).queries += usize::from(input.is_some());
        Ok(shared.watchdog()?.run(invocation, patience, Capture::SEARCH_BYTES)?.1.text)
    }
}

impl Shared {
    fn watchdog(&self) -> io::Result<Watchdog> {
        Watchdog::start(self.limits.clone(), Arc::clone(&self.warden))
    }

    /// A process that gets `input` as the mode says.
    fn invocation(&self, input: &str, worker: usize) -> io::Result<process::Command> {
        let file = self.write_file(input, worker)?;
        let filling = file.as_deref().map_or(OsStr::new(input), Path::as_os_str);
        // A file, unlike a pipe, needs no writer, and the program may leave it unread.
        let stdin = match &file {
            Some(file) if self.command.mode == Mode::Stdin => File::open(file)?.into(),
            _ => Stdio::null(),
        };
        let mut invocation = self.command.invocation(filling);
        invocation.stdin(stdin);
        Ok(invocation)
    }

    fn write_file(&self, input: &str, worker: usize) -> io::Result<Option<PathBuf>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let mut path = folder.path().join(file_stem(worker));
        // The path may end up in a shell script, so an odd extension is left off.
        let plain = |text: &&str| is_plain(text) && !text.contains('/');
        path.set_extension(self.command.extension.as_deref().filter(plain).unwrap_or(""));
        // Some file systems flush a file that is truncated and written again, which is slow.
        let _ = fs::remove_file(&path);
        fs::write(&path, input)?;
        Ok(Some(path))
    }
}

impl Clone for CommandOracle {
    fn clone(&self) -> Self {
        Self::worker(Arc::clone(&self.shared))
    }
}

impl Drop for CommandOracle {
    fn drop(&mut self) {
        self.stop_server();
    }
}

impl Oracle for CommandOracle {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        self.shared.limits.check()?;
        inputs.iter().map(|input| Ok(self.observe(input, false)?.verdict)).collect()
    }

    fn ask_with_output(&mut self, inputs: &[&str]) -> Result<Vec<Answer>, Stop> {
        self.shared.limits.check()?;
        let answer = |input: &&str| {
            let Observation { verdict, output, .. } = self.observe(input, true)?;
            Ok(Answer { verdict, output: self.without_own_names(output) })
        };
        inputs.iter().map(answer).collect()
    }
}

impl Meaning for CommandOracle {
    fn output(&mut self, input: &str) -> Result<Option<String>, Stop> {
        let seen = self.observe(input, false)?;
        Ok((seen.verdict == Verdict::Accept).then_some(seen.output))
    }
}

/// One input on its way to the program.
struct Query<'a> {
    shared: &'a Shared,
    watchdog: &'a Watchdog,
    patience: Duration,
    input: &'a str,
    all_messages: bool,
}

impl Query<'_> {
    fn put_to_new_process(&self, worker: usize) -> io::Result<Observation> {
        let command = &self.shared.command;
        let invocation = self.shared.invocation(self.input, worker)?;
        let searched = command.judge.reads_output() || command.output_is_meaning;
        let kept = match (searched, self.all_messages) {
            (true, _) => Capture::SEARCH_BYTES,
            (false, true) => Capture::MESSAGES_BYTES,
            (false, false) => Capture::MESSAGE_BYTES,
        };
        let (status, mut output) = self.watchdog.run(invocation, self.patience, kept)?;
        let verdict = status.map(|status| (command.judge.verdict(status, &output), status));
        let is_whole = match verdict {
            None | Some((Verdict::NoAnswer, _)) => false,
            Some((verdict, _)) => {
                self.all_messages || (command.output_is_meaning && verdict == Verdict::Accept)
            }
        };
        if is_whole && self.all_messages && output.truncated {
            // The one message about syntax may have been the first.
            output.text.clear();
        }
        let excess =
            output.text.len().saturating_sub(if is_whole { kept } else { Capture::MESSAGE_BYTES });
        let output = output.text.split_off(output.text.ceil_char_boundary(excess));
        Ok(match verdict {
            Some((verdict, status)) => Observation { verdict, ending: ending(status), output },
            None => no_answer(self.timed_out(), output),
        })
    }

    fn put_to_server(&self, slot: &mut Option<Server>) -> io::Result<Observation> {
        let mut server = match slot.take() {
            Some(server) => server,
            None => Server::start(self.shared.command.invocation(OsStr::new("")), self.watchdog)?,
        };
        let has_output = self.shared.command.output_is_meaning;
        let fault = match server.ask(self.input, has_output, self.watchdog, self.patience) {
            Ok((verdict, output)) => {
                *slot = Some(server);
                return Ok(Observation { verdict, ending: String::new(), output });
            }
            Err(fault) => fault,
        };
        let seasoned = server.seasoned;
        let (ending, errors) = server.dialogue.end(self.watchdog);
        lock(&self.shared.log).restarts += 1;
        let ending = match fault {
            Fault::Silent(Silence::Killed) => self.timed_out(),
            // It may have died of age or of an earlier input, so a new one gets this input too.
            _ if seasoned => return self.put_to_server(slot),
            Fault::Silent(Silence::Gone) => format!("it ended without an answer ({ending})"),
            Fault::Nonsense(answer) => format!("it answered {answer:?}, not a line `1` or `0`"),
        };
        Ok(no_answer(ending, errors.text))
    }

    fn timed_out(&self) -> String {
        lock(&self.shared.log).has_hung = true;
        format!("timed out after {:.1?}", self.patience)
    }
}

fn file_stem(worker: usize) -> String {
    format!("input{worker}")
}

fn no_answer(ending: String, output: String) -> Observation {
    Observation { verdict: Verdict::NoAnswer, ending, output }
}
