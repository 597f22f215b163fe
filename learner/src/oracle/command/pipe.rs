//! Pipes to a child that cannot block their user for ever, or flood it.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Write};
use std::process::ChildStdin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

/// Whether a child is done with. Clones share the state.
#[derive(Clone, Debug, Default)]
pub struct Ended(Arc<AtomicBool>);

impl Ended {
    pub fn set(&self) {
        self.0.store(true, Ordering::Release);
    }

    fn is_set(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}

/// A pipe that counts as closed once its child has ended and nothing more is in it. A daemon that
/// the child started may hold the other end open for as long as it likes.
#[derive(Debug)]
pub struct Pipe<P> {
    end: P,
    ended: Ended,
}

impl Pipe<PipeReader> {
    pub fn reading(end: PipeReader, ended: Ended) -> Self {
        Pipe { end, ended }
    }
}

impl Pipe<ChildStdin> {
    pub fn writing(end: ChildStdin, ended: Ended) -> io::Result<Self> {
        #[cfg(unix)]
        rustix::io::ioctl_fionbio(&end, true)?;
        Ok(Pipe { end, ended })
    }
}

#[cfg(unix)]
impl<P: std::os::fd::AsFd> Pipe<P> {
    /// Waits until the pipe is ready, or else the child has ended, and says if it was the former.
    fn is_ready(&self, wanted: rustix::event::PollFlags) -> io::Result<bool> {
        use rustix::event::{PollFd, Timespec, poll};
        const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
        loop {
            // Read first: all that the child wrote before its end is then in the pipe.
            let has_ended = self.ended.is_set();
            let is_ready = poll(&mut [PollFd::new(&self.end, wanted)], Some(&TICK))? > 0;
            if is_ready || has_ended {
                return Ok(is_ready);
            }
        }
    }
}

impl Read for Pipe<PipeReader> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        if !self.is_ready(rustix::event::PollFlags::IN)? {
            return Ok(0);
        }
        self.end.read(buffer)
    }
}

impl Write for Pipe<ChildStdin> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while !self.ended.is_set() {
            match self.end.write(bytes) {
                #[cfg(unix)]
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    self.is_ready(rustix::event::PollFlags::OUT)?;
                }
                result => return result,
            }
        }
        Err(io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.end.flush()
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
    /// Enough for all the messages about one input.
    pub const MESSAGES_BYTES: usize = 256 << 10;
    /// Enough to search for a pattern.
    pub const SEARCH_BYTES: usize = 16 << 20;

    pub fn start(mut pipe: Pipe<PipeReader>, max_bytes: usize) -> io::Result<Self> {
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

    /// The output of a child that has ended. A daemon that goes on printing is not waited for.
    pub fn finish(self) -> Output {
        let lost = |_| Output { text: String::new(), truncated: true };
        self.0.recv_timeout(Duration::from_secs(1)).unwrap_or_else(lost)
    }
}
