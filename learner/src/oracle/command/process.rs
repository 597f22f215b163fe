//! Child processes that cannot outlive their use or hang for ever.

use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::pipe::{Capture, Ended, Output, Pipe};
use super::warden::{Family, Warden};
use crate::oracle::{Limits, lock};

/// A child that leads a process group. Dropping it kills the whole group.
#[derive(Debug)]
struct Group {
    child: Child,
    family: Family,
    ended: Ended,
}

impl Drop for Group {
    fn drop(&mut self) {
        if cfg!(unix) || matches!(self.child.try_wait(), Ok(None)) {
            self.family.kill_group();
        }
        let _ = self.child.wait();
        self.ended.set();
    }
}

/// A thread that kills a child which takes too long. Its owner can thus use plain blocking calls,
/// and a query costs no switch to another thread.
#[derive(Debug)]
pub struct Watchdog {
    watched: Arc<Mutex<Option<Watch>>>,
    warden: Arc<Warden>,
}

#[derive(Debug)]
struct Watch {
    family: Family,
    ended: Ended,
    /// Counted down in ticks, so that time spent suspended is not held against the child.
    left: Duration,
}

impl Watchdog {
    const TICK: Duration = Duration::from_millis(10);

    /// Starts the thread, which also kills at the `limits`, and ends when this is dropped.
    pub fn start(limits: Limits, warden: Arc<Warden>) -> io::Result<Self> {
        let watched = Arc::new(Mutex::new(None::<Watch>));
        let weak = Arc::downgrade(&watched);
        thread::Builder::new().spawn(move || {
            while let Some(watched) = weak.upgrade() {
                thread::sleep(Self::TICK);
                let mut watched = lock(&watched);
                let Some(watch) = watched.as_mut() else { continue };
                if watch.left.is_zero() || limits.check().is_err() {
                    watch.family.kill();
                    watch.ended.set();
                    *watched = None;
                } else {
                    watch.left = watch.left.saturating_sub(Self::TICK);
                }
            }
        })?;
        Ok(Watchdog { watched, warden })
    }

    /// Like [`Watchdog::start`], for a run with one child at a time and no temporary folder.
    pub fn alone(limits: Limits) -> io::Result<Self> {
        Self::start(limits, Arc::new(Warden::start(&[])))
    }

    /// Runs `command`. Gives its status, unless it had to be killed, and the last `kept` bytes of
    /// its two outputs together.
    pub fn run(
        &self,
        mut command: Command,
        patience: Duration,
        kept: usize,
    ) -> io::Result<(Option<ExitStatus>, Output)> {
        let (reader, writer) = io::pipe()?;
        command.stdout(writer.try_clone()?).stderr(writer);
        let mut group = self.spawn(command)?;
        let capture = Capture::start(Pipe::reading(reader, group.ended.clone()), kept)?;
        let status = self.guard(&mut group, patience, Child::wait).transpose()?;
        drop(group);
        Ok((status, capture.finish()))
    }

    fn spawn(&self, command: Command) -> io::Result<Group> {
        let (child, family) = self.warden.spawn(command)?;
        Ok(Group { child, family, ended: Ended::default() })
    }

    /// The result of `work`, or nothing if `group` had to be killed to end it.
    fn guard<T>(
        &self,
        group: &mut Group,
        patience: Duration,
        work: impl FnOnce(&mut Child) -> T,
    ) -> Option<T> {
        let (family, ended) = (group.family.clone(), group.ended.clone());
        *lock(&self.watched) = Some(Watch { family, ended, left: patience });
        let result = work(&mut group.child);
        lock(&self.watched).take().map(|_| result)
    }
}

/// Why a [`Dialogue`] has no answer. It is of no use after that.
#[derive(Debug)]
pub enum Silence {
    /// The watchdog killed the child.
    Killed,
    /// The child closed a pipe, most likely by dying.
    Gone,
}

/// A running child that answers each question with a line.
#[derive(Debug)]
pub struct Dialogue {
    group: Group,
    questions: Pipe<ChildStdin>,
    answers: BufReader<Pipe<PipeReader>>,
    errors: Capture,
}

impl Dialogue {
    pub fn start(mut command: Command, watchdog: &Watchdog) -> io::Result<Self> {
        let (answers, stdout) = io::pipe()?;
        let (errors, stderr) = io::pipe()?;
        command.stdin(Stdio::piped()).stdout(stdout).stderr(stderr);
        let mut group = watchdog.spawn(command)?;
        let stdin = group.child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let [answers, errors] = [answers, errors].map(|it| Pipe::reading(it, group.ended.clone()));
        Ok(Dialogue {
            questions: Pipe::writing(stdin, group.ended.clone())?,
            answers: BufReader::new(answers),
            errors: Capture::start(errors, Capture::MESSAGE_BYTES)?,
            group,
        })
    }

    /// Sends `question`, and gives up to `max_bytes` of the line that comes back.
    pub fn exchange(
        &mut self,
        question: &str,
        max_bytes: u64,
        watchdog: &Watchdog,
        patience: Duration,
    ) -> Result<Vec<u8>, Silence> {
        let mut answer = Vec::new();
        let talk = |_: &mut Child| {
            self.questions.write_all(question.as_bytes())?;
            self.answers.by_ref().take(max_bytes).read_until(b'\n', &mut answer)
        };
        match watchdog.guard(&mut self.group, patience, talk) {
            None => Err(Silence::Killed),
            Some(Ok(0) | Err(_)) => Err(Silence::Gone),
            Some(Ok(_)) => Ok(answer),
        }
    }

    /// What came with the last answer, after its line.
    pub fn surplus(&self) -> &[u8] {
        self.answers.buffer()
    }

    /// Closes the child's input, and gives how it then ended and its standard error.
    pub fn end(mut self, watchdog: &Watchdog) -> (String, Output) {
        /// How long a process may take to exit once its input has ended.
        const GRACE: Duration = Duration::from_millis(200);
        drop(self.questions);
        let ending = match watchdog.guard(&mut self.group, GRACE, Child::wait) {
            Some(Ok(status)) => super::judge::ending(status),
            _ => "it had to be killed".to_owned(),
        };
        drop(self.group);
        (ending, self.errors.finish())
    }
}
