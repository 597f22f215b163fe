//! Oracles behind a shell, and what is left of them after a run.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use crate::support::{Dir, Ran};
use crate::toy;

const LEARN: &str = "learn in -o g.ostend --no-oracle-words --oracle 'sh oracle.sh'";
const VERIFY: &str = "verify g.ostend -n 5";
/// Hangs in a session of its own, and without the environment that it was given.
const ESCAPES: &str = "setsid env -i /bin/sh -c 'echo $$ >> pids; exec /bin/sleep 600'";

fn with_grammar() -> Dir {
    let dir = Dir::new();
    dir.write("g.ostend", "ostend 1\nlist = \"(\" (\"x\" | \"y\" | list)* \")\" ;");
    dir
}

fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let mut tries = (0..6000).inspect(|_| thread::sleep(Duration::from_millis(10)));
    assert!(tries.any(|_| is_so()), "waited in vain until {what}");
}

/// Whether an oracle has noted its process, and all such processes are gone.
fn all_ended(dir: &Dir) -> bool {
    // A zombie has no command line.
    let is_gone = |pid| fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default().is_empty();
    let pids = dir.read("pids");
    !pids.is_empty() && pids.lines().all(is_gone)
}

/// Starts a run whose oracle hangs, and returns once it does.
fn hanging(dir: &Dir, script: &str, mode: &str) -> Child {
    dir.write("oracle.sh", script);
    let mut command = dir.command(&format!("{LEARN} --timeout 1h --oracle-mode {mode}"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("it hangs", || fs::metadata(dir.path("pids")).is_ok_and(|file| file.len() > 0));
    child
}

#[test]
fn a_timeout_ends_an_oracle_that_has_left_its_process_group() {
    for mode in ["file", "persistent"] {
        let dir = toy::lists();
        dir.write("oracle.sh", format!("{ESCAPES}; exit 1"));
        dir.ostend(&format!("{LEARN} --timeout 500ms --oracle-mode {mode}"))
            .exits(2)
            .says("timed out");
        assert!(all_ended(&dir));
    }
}

#[test]
fn each_signal_stops_a_query_in_flight_and_leaves_nothing() {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap();
    let is_under_nohup = u64::from_str_radix(ignored.trim(), 16).unwrap() & 1 == 1;
    let cases = [("INT", "file"), ("TERM", "persistent"), ("QUIT", "stdin"), ("HUP", "file")];
    for (signal, mode) in cases.into_iter().filter(|it| it.0 != "HUP" || !is_under_nohup) {
        let dir = toy::lists();
        let child = hanging(&dir, &format!("{ESCAPES}; exit 1"), mode);
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        Ran::from(child.wait_with_output().unwrap()).exits(3).says("interrupted");
        assert!(all_ended(&dir), "after {signal}");
        assert!(dir.entries().iter().all(|name| !name.starts_with("ostend-")), "after {signal}");
    }
}

#[test]
fn a_run_that_is_killed_leaves_no_oracle_and_no_query() {
    let dir = toy::lists();
    let mut child = hanging(&dir, "setsid sh -c 'echo $$ >> pids; exec sleep 600'; exit 1", "file");
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until("the oracle has ended", || all_ended(&dir));
    wait_until("the queries are gone", || {
        dir.entries().iter().all(|it| !it.starts_with("ostend-"))
    });
}

#[test]
fn a_crash_that_a_shell_reports_is_neither_yes_nor_no() {
    let dir = with_grammar();
    let crashes = [
        ("sh -c 'kill -KILL $$'", "signal 9"),
        ("no-such-program", "not found"),
        ("./g.ostend", "cannot be run"),
    ];
    for (crash, ending) in crashes {
        // As a yes it would differ on the empty input, and as a no on `(y)`.
        let script = format!("case $(cat \"$1\") in ''|*y*) {crash}; exit;; esac");
        dir.write("oracle.sh", format!("{script}\n{} list \"$1\"", toy::path()));
        for options in ["", "--reject-output 'syntax error'"] {
            let ran = dir.ostend(&format!("{VERIFY} --oracle 'sh oracle.sh' {options}"));
            ran.exits(0).says("crashed or hung").says(ending);
        }
    }
    dir.ostend(&format!("{VERIFY} {} --reject-exit 127", toy::oracle("list no=127"))).exits(0);
}

#[test]
fn the_path_of_a_query_is_one_word_whatever_the_temporary_folder() {
    let dir = with_grammar();
    let folder = "a b'; touch injected; $(touch injected) *";
    dir.write(&format!("{folder}/.keep"), "").write("toy", format!("{} list \"$1\"", toy::path()));
    let line = format!("{VERIFY} --extension 'a;b' --oracle \"sh -c 'sh toy {{}}'\"");
    Ran::from(dir.command(&line).env("TMPDIR", dir.path(folder)).output().unwrap()).exits(0);
    assert!(!dir.path("injected").exists());
    assert_eq!(fs::read_dir(dir.path(folder)).unwrap().count(), 1);
}

#[test]
fn a_script_keeps_its_braces_if_the_input_is_passed_otherwise() {
    let dir = with_grammar();
    dir.write("toy", format!("{} list \"$@\"", toy::path()));
    let verify = |command: &str, mode: &str| {
        let command = shlex::try_quote(command).unwrap();
        dir.ostend(&format!("{VERIFY} --oracle {command} --oracle-mode {mode}"))
    };
    let has_braces = r#"b={}; test ${#b} = 2 || exit 127"#;
    verify(&format!("sh -c '{has_braces}; sh toy $0' {{}}"), "file").exits(0);
    verify(&format!("sh -c '{has_braces}; sh toy stdin'"), "stdin").exits(0);
    verify(&format!("sh -c '{has_braces}'"), "file").exits(2).says("was replaced with the path");
}
