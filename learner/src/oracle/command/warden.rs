//! Ending all that a run has started, however the run itself ends.
//!
//! Killing a process group is not enough: `timeout` and `setsid` leave theirs. So each child gets a
//! mark in its environment, which its descendants inherit, and by which `/proc` tells them.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};
use std::{fs, process, thread};

const VARIABLE: &str = "OSTEND_CHILD";

/// Waits for the end of its input, which comes when this process dies, and then cleans up after it.
/// `$0` is the start of the run's marks, and the arguments are its temporary folders.
const AFTER_SUDDEN_DEATH: &str = r#"read _
for round in 1 2 3; do
    for file in $(grep -lsF "$0" /proc/[0-9]*/environ); do pid=${file#/proc/}; kill -9 "${pid%/*}"; done
done
rm -rf -- "$@""#;

/// Marks the children of one run, and kills what is left of them when it is dropped.
#[derive(Debug)]
pub struct Warden {
    /// What the marks of this run, and of no other, start with.
    run: String,
    children: AtomicU64,
    /// Stands in if this process is killed, as a compiler is that runs the macro.
    deputy: Option<Child>,
}

impl Warden {
    /// If this process dies before the warden is dropped, `folders` are removed too.
    pub fn start(folders: &[&Path]) -> Self {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let run = format!("{}-{time}-{}-", process::id(), RUNS.fetch_add(1, Ordering::Relaxed));
        let mut deputy = Command::new("/bin/sh");
        deputy.args(["-c", AFTER_SUDDEN_DEATH, &format!("{VARIABLE}={run}")]).args(folders);
        deputy.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        lead_group(&mut deputy);
        Warden { run, children: AtomicU64::new(0), deputy: deputy.spawn().ok() }
    }

    /// Starts `command`, which is consumed so that its copies of pipes are closed.
    pub fn spawn(&self, mut command: Command) -> std::io::Result<(Child, Family)> {
        let mark = format!("{}{}.", self.run, self.children.fetch_add(1, Ordering::Relaxed));
        lead_group(command.env(VARIABLE, &mark));
        let child = command.spawn()?;
        let family = Family { leader: child.id(), mark };
        Ok((child, family))
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        kill_marked(&self.run, None);
        if let Some(deputy) = &mut self.deputy {
            let _ = deputy.kill();
            let _ = deputy.wait();
        }
    }
}

/// A child and all that it starts.
#[derive(Clone, Debug)]
pub struct Family {
    leader: u32,
    mark: String,
}

impl Family {
    /// Kills those that have stayed in the child's process group. This is quick, and spares a
    /// daemon that later queries may need.
    pub fn kill_group(&self) {
        #[cfg(unix)]
        if let Some(leader) = pid(self.leader) {
            // Failure means that nothing is left to kill.
            let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        }
        #[cfg(not(unix))]
        let _ =
            Command::new("taskkill").args(["/F", "/T", "/PID", &self.leader.to_string()]).output();
    }

    /// Kills them all.
    pub fn kill(&self) {
        kill_marked(&self.mark, Some(self.leader));
        self.kill_group();
    }
}

fn lead_group(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(unix)]
fn pid(number: u32) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(number.try_into().ok()?)
}

/// Kills the processes whose mark starts with `mark`, those in `group`, and the descendants of
/// both, which may have cleared their environment. Goes on until all are dead, as they may fork.
fn kill_marked(mark: &str, group: Option<u32>) {
    const MAX_ROUNDS: usize = 50;
    let entry = format!("{VARIABLE}={mark}");
    for _ in 0..MAX_ROUNDS {
        let is_marked = |it: &Process| Some(it.group) == group || it.has(&entry);
        let (mut doomed, mut others): (Vec<_>, Vec<_>) =
            Process::younger().into_iter().partition(is_marked);
        if doomed.is_empty() {
            return;
        }
        while let Some(process) = doomed.pop() {
            doomed.extend(others.extract_if(.., |other| other.parent == process.id));
            #[cfg(unix)]
            if let Some(process) = pid(process.id) {
                let _ = rustix::process::kill_process(process, rustix::process::Signal::KILL);
            }
        }
        thread::sleep(Duration::from_millis(2));
    }
}

/// A live process, as `/proc` shows it.
struct Process {
    id: u32,
    parent: u32,
    group: u32,
    started: u64,
}

impl Process {
    /// Those that are no older than this one. Without a `/proc` there are none.
    fn younger() -> Vec<Self> {
        let (Some(own), Ok(entries)) = (Self::read(process::id()), fs::read_dir("/proc")) else {
            return Vec::new();
        };
        let ids = entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ids.filter_map(Self::read).filter(|it| it.started >= own.started).collect()
    }

    fn read(id: u32) -> Option<Self> {
        // As in `41 (a name) S 40 41 ...`; proc_pid_stat(5) lists the fields.
        let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let [state, parent, group, ..] = fields[..] else { return None };
        let (parent, group) = (parent.parse().ok()?, group.parse().ok()?);
        let started = fields.get(19)?.parse().ok()?;
        (state != "Z").then_some(Process { id, parent, group, started })
    }

    /// Whether a variable of its environment, with its value, starts with `entry`.
    fn has(&self, entry: &str) -> bool {
        let environment = fs::read(format!("/proc/{}/environ", self.id)).unwrap_or_default();
        environment.split(|&byte| byte == 0).any(|it| it.starts_with(entry.as_bytes()))
    }
}
