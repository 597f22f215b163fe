//! Child processes that cannot outlive their use, hang for ever or flood their reader.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use crate::oracle::{Limits, lock};

/// A child that leads a process group. Dropping it kills the whole group.
#[derive(Debug)]
pub struct Group(pub Child);

impl Group {
    /// Starts `command`, which is consumed so that its copies of pipes are closed.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().map(Group)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if cfg!(unix) || matches!(self.0.try_wait(), Ok(None)) {
            kill_group(self.0.id());
        }
        let _ = self.0.wait();
    }
}

/// Failure means that nothing is left to kill.
#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = i32::try_from(leader).ok().and_then(Pid::from_raw) {
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn kill_group(leader: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
}

/// A thread that kills a group which takes too long. Its owner can thus use plain blocking calls,
/// and a query costs no switch to another thread.
#[derive(Debug)]
pub struct Watchdog(Arc<Mutex<Option<Watch>>>);

#[derive(Debug)]
struct Watch {
    leader: u32,
    /// Counted down in ticks, so that time spent suspended is not held against the group.
    left: Duration,
}

impl Watchdog {
    const TICK: Duration = Duration::from_millis(10);

    /// Starts the thread, which also kills at the `limits`, and ends when this is dropped.
    pub fn start(limits: Limits) -> io::Result<Self> {
        let watched = Arc::new(Mutex::new(None::<Watch>));
        let weak = Arc::downgrade(&watched);
        thread::Builder::new().spawn(move || {
            while let Some(watched) = weak.upgrade() {
                thread::sleep(Self::TICK);
                let mut watched = lock(&watched);
                let Some(watch) = watched.as_mut() else { continue };
                if watch.left.is_zero() || limits.check().is_err() {
                    kill_group(watch.leader);
                    *watched = None;
                } else {
                    watch.left = watch.left.saturating_sub(Self::TICK);
                }
            }
        })?;
        Ok(Watchdog(watched))
    }

    /// The result of `work`, or nothing if `group` had to be killed to end it.
    pub fn guard<T>(
        &self,
        group: &mut Group,
        patience: Duration,
        work: impl FnOnce(&mut Child) -> T,
    ) -> Option<T> {
        *lock(&self.0) = Some(Watch { leader: group.0.id(), left: patience });
        let result = work(&mut group.0);
        lock(&self.0).take().map(|_| result)
    }
}

/// The end of what a program printed.
#[derive(Debug, Default)]
pub struct Output {
    pub text: String,
    /// There was more before it.
    pub truncated: bool,
}

/// A thread that empties a pipe, and keeps only the end.
#[derive(Debug)]
pub struct Capture(mpsc::Receiver<Output>);

impl Capture {
    /// Enough for a message.
    pub const MESSAGE_BYTES: usize = 4 << 10;
    /// Enough to search for a pattern.
    pub const SEARCH_BYTES: usize = 16 << 20;

    pub fn start(mut pipe: PipeReader, max_bytes: usize) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let (mut tail, mut truncated) = (VecDeque::<u8>::new(), false);
            let mut chunk = Vec::new();
            while pipe.by_ref().take(1 << 16).read_to_end(&mut chunk).is_ok_and(|read| read > 0) {
                tail.extend(&chunk);
                chunk.clear();
                truncated |= tail.len() > max_bytes;
                tail.drain(..tail.len().saturating_sub(max_bytes));
            }
            let text = String::from_utf8_lossy(tail.make_contiguous()).into_owned();
            let _ = sender.send(Output { text, truncated });
        })?;
        Ok(Capture(receiver))
    }

    /// The output of a group that has been dropped. A daemon that left the group may hold the pipe
    /// open, and is not waited for.
    pub fn finish(self) -> Output {
        let lost = |_| Output { text: String::new(), truncated: true };
        self.0.recv_timeout(Duration::from_secs(1)).unwrap_or_else(lost)
    }
}
