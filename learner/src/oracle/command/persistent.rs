//! One process that answers many queries.

use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::process::{Capture, Group, Output, Watchdog};
use crate::oracle::Verdict;

/// How long a process may take to exit once its input has ended.
const GRACE: Duration = Duration::from_millis(200);

/// Why a server gave no verdict. It is of no use after that.
#[derive(Debug)]
pub enum Fault {
    /// The watchdog killed it.
    Killed,
    /// It closed a pipe, most likely by dying.
    Gone,
    /// It sent this in place of an answer.
    Nonsense(String),
}

/// A running persistent oracle.
#[derive(Debug)]
pub struct Server {
    group: Group,
    answers: BufReader<PipeReader>,
    errors: Capture,
    /// Whether it has answered anything yet.
    pub seasoned: bool,
}

impl Server {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (answers, stdout) = io::pipe()?;
        let (errors, stderr) = io::pipe()?;
        command.stdin(Stdio::piped()).stdout(stdout).stderr(stderr);
        let errors = Capture::start(errors, Capture::MESSAGE_BYTES)?;
        let (group, answers) = (Group::spawn(command)?, BufReader::new(answers));
        Ok(Server { group, answers, errors, seasoned: false })
    }

    pub fn ask(
        &mut self,
        input: &str,
        watchdog: &Watchdog,
        patience: Duration,
    ) -> Result<Verdict, Fault> {
        const MAX_ANSWER_BYTES: u64 = 80;
        let mut answer = Vec::new();
        let exchange = |child: &mut Child| {
            let stdin = child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
            stdin.write_all(format!("{}\n{input}", input.len()).as_bytes())?;
            self.answers.by_ref().take(MAX_ANSWER_BYTES).read_until(b'\n', &mut answer)
        };
        let sent = watchdog.guard(&mut self.group, patience, exchange).ok_or(Fault::Killed)?;
        // Anything after the answer would be taken for the answer to the next query.
        answer.extend(self.answers.buffer().iter().take(MAX_ANSWER_BYTES as usize));
        let verdict = match (sent, answer.as_slice()) {
            (Err(_), _) | (_, b"") => return Err(Fault::Gone),
            (_, b"1\n" | b"1\r\n") => Verdict::Accept,
            (_, b"0\n" | b"0\r\n") => Verdict::Reject,
            (_, other) => return Err(Fault::Nonsense(String::from_utf8_lossy(other).into_owned())),
        };
        self.seasoned = true;
        Ok(verdict)
    }

    /// Closes its input, and gives how it then ended and its standard error.
    pub fn stop(mut self, watchdog: &Watchdog) -> (String, Output) {
        let ending = match watchdog.guard(&mut self.group, GRACE, Child::wait) {
            Some(Ok(status)) => status.to_string(),
            _ => "it had to be killed".to_owned(),
        };
        drop(self.group);
        (ending, self.errors.finish())
    }
}
