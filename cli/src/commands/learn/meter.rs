//! Showing progress: one live line on a terminal, and a plain line now and then elsewhere.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use ostend_learner::oracle::{CommandOracle, Log, Mode};
use ostend_learner::{Progress, Stage};

use crate::terminal;

const TICK: Duration = Duration::from_millis(100);
const BETWEEN_PLAIN_LINES: Duration = Duration::from_secs(5);
/// A live line must not wrap.
const WIDTH: usize = 79;
/// What a small and a large language take.
const TYPICAL_QUERIES: [u32; 2] = [5_000, 50_000];
/// A persistent oracle would be much faster than one that takes this long.
const SLOW: Duration = Duration::from_millis(5);

/// A thread that shows progress until this is dropped, even while the oracle is busy.
pub struct Meter {
    display: Arc<Mutex<Display>>,
    ticker: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

pub struct Display {
    oracle: CommandOracle,
    jobs: NonZeroUsize,
    progress: Option<Progress>,
    started: Instant,
    deadline: Option<Instant>,
    last_plain_line: Instant,
    has_estimated: bool,
    has_live_line: bool,
}

impl Meter {
    pub fn start(
        oracle: CommandOracle,
        jobs: NonZeroUsize,
        deadline: Option<Instant>,
        quiet: bool,
    ) -> Self {
        let now = Instant::now();
        let display = Arc::new(Mutex::new(Display {
            oracle,
            jobs,
            progress: None,
            started: now,
            deadline,
            last_plain_line: now,
            has_estimated: false,
            has_live_line: false,
        }));
        let ticker = (!quiet).then(|| {
            let (sender, receiver) = mpsc::channel();
            let display = Arc::clone(&display);
            let tick = move || {
                while receiver.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    lock(&display).tick();
                }
            };
            (sender, thread::spawn(tick))
        });
        Meter { display, ticker }
    }

    pub fn update(&self, progress: &Progress) {
        lock(&self.display).progress = Some(*progress);
    }

    /// Clears the way for other messages, until the result is dropped.
    pub fn pause(&self) -> MutexGuard<'_, Display> {
        let mut display = lock(&self.display);
        display.clear();
        display
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if let Some((sender, ticker)) = self.ticker.take() {
            drop(sender);
            let _ = ticker.join();
        }
        lock(&self.display).clear();
    }
}

fn lock(display: &Mutex<Display>) -> MutexGuard<'_, Display> {
    display.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Display {
    fn tick(&mut self) {
        let log = self.oracle.log();
        // The first answers of a persistent oracle include its start.
        let is_timed = log.queries >= 200 || (log.queries >= 10 && log.busy.as_secs() >= 1);
        if is_timed && !self.has_estimated && log.unanswered < log.queries / 2 {
            self.has_estimated = true;
            self.clear();
            self.estimate(&log);
        }
        if io::stderr().is_terminal() {
            self.has_live_line = true;
            let _ = write!(io::stderr(), "\r{:WIDTH$.WIDTH$}\r", self.line(&log));
        } else if self.last_plain_line.elapsed() >= BETWEEN_PLAIN_LINES {
            self.last_plain_line = Instant::now();
            terminal::note(self.line(&log));
        }
    }

    fn estimate(&self, log: &Log) {
        let each = log.busy.div_f64(log.queries as f64);
        let [least, most] = TYPICAL_QUERIES.map(|queries| each * queries);
        terminal::note(format!(
            "The oracle takes {each:.1?} a query. Estimated time: {}, more for a large language.",
            between(least.div_f64(self.jobs.get() as f64), most),
        ));
        if each >= SLOW && self.oracle.command().mode() != Mode::Persistent {
            terminal::note(
                "hint: --oracle-mode persistent is often a hundred times as fast; ostend's \
                 examples/oracles has wrappers for Python and Node",
            );
        }
    }

    fn line(&self, log: &Log) -> String {
        let elapsed = self.started.elapsed();
        let rate = log.queries as f64 / elapsed.as_secs_f64();
        let pace = format!("{} queries in {} ({rate:.0}/s)", log.queries, roughly(elapsed));
        let Some(Progress { stage, queries_left, symbols, states, .. }) = self.progress else {
            return format!("checking the oracle: {pace}");
        };
        let stage = match stage {
            Stage::Tokens => "tokens",
            Stage::Structure => "structure",
            Stage::Grammar => "grammar",
            Stage::Testing => "testing",
        };
        let left = queries_left.and_then(|it| Duration::try_from_secs_f64(it as f64 / rate).ok());
        let allowed = self.deadline.map(|it| it.saturating_duration_since(Instant::now()));
        let left = left.map(|it| it.min(allowed.unwrap_or(it)));
        let left = left.map(|it| format!(", {} left", roughly(it))).unwrap_or_default();
        format!("{stage}: {pace}{left}, {symbols} symbols, {states} states")
    }

    fn clear(&mut self) {
        if std::mem::take(&mut self.has_live_line) {
            let _ = write!(io::stderr(), "\r{:WIDTH$}\r", "");
        }
    }
}

fn between(least: Duration, most: Duration) -> String {
    let (least, most) = (roughly(least), roughly(most));
    if least == most { most } else { format!("{least} to {most}") }
}

fn roughly(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 100.0 => format!("{:.0} s", seconds.max(1.0)),
        seconds if seconds < 6000.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.0} h", seconds / 3600.0),
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, between};

    #[test]
    fn an_estimate_is_a_range_only_if_its_ends_differ() {
        let [short, shorter, long] = [700, 40, 180_000].map(Duration::from_millis);
        assert_eq!(between(shorter, short), "1 s");
        assert_eq!(between(short, long), "1 s to 3 min");
    }
}
