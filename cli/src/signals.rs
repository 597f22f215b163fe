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
    // A run that has left its terminal, as under `nohup`, is meant to survive a hangup.
    #[cfg(unix)]
    if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        listen(signal::SIGHUP).map_err(Error::message)?;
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
