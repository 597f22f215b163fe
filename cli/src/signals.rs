//! Ctrl-C and its kin.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, process, thread};

use ostend_learner::oracle::Limits;
use signal_hook::consts::signal;

use crate::outcome::Error;

/// The first signal ends the work in good order. A later one removes `folder` and ends the process.
pub fn interrupt_on_signal(limits: Limits, folder: Option<&Path>) -> Result<(), Error> {
    /// Supervisors often signal both a process and its group, which is one request.
    const SAME_REQUEST: Duration = Duration::from_secs(1);
    const POLL: Duration = Duration::from_millis(10);
    let signalled = Arc::new(AtomicBool::new(false));
    let listen = |signal| signal_hook::flag::register(signal, Arc::clone(&signalled));
    listen(signal::SIGINT).and_then(|_| listen(signal::SIGTERM)).map_err(Error::message)?;
    #[cfg(unix)]
    for signal in
        [signal::SIGQUIT].into_iter().chain((!survives_hangup()).then_some(signal::SIGHUP))
    {
        listen(signal).map_err(Error::message)?;
    }
    let folder = folder.map(Path::to_owned);
    thread::spawn(move || {
        let mut first = None;
        loop {
            thread::sleep(POLL);
            if signalled.swap(false, Ordering::Relaxed) {
                limits.interrupt();
                if first.get_or_insert_with(Instant::now).elapsed() > SAME_REQUEST {
                    let _ = folder.as_ref().map(fs::remove_dir_all);
                    process::exit(130);
                }
            }
        }
    });
    Ok(())
}

/// Whether the run was started to ignore SIGHUP, as by `nohup`. Only Linux tells. Elsewhere a run
/// that has left its terminal is taken to be such a one.
#[cfg(unix)]
fn survives_hangup() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match ignored.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()) {
        Some(mask) => mask & (1 << (signal::SIGHUP - 1)) != 0,
        None => !std::io::IsTerminal::is_terminal(&std::io::stderr()),
    }
}
