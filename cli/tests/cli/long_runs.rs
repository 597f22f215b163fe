//! Budgets, signals, journals, reports and workers.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::support::{Dir, Ran};
use crate::toy::{self, assert_language, assert_lists, server};

const LEARN: &str = "learn in -o g.ostend --no-oracle-words";
/// What a resumed run may ask again, to see that the oracle is the same.
const SPOT_CHECKS: usize = 72;

fn asked(dir: &Dir) -> usize {
    fs::read_to_string(dir.path("log")).unwrap_or_default().lines().count()
}

/// Starts learning, and returns once the oracle has had `queries` queries.
fn start(dir: &Dir, line: &str, queries: usize) -> Child {
    let mut command = dir.command(line);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while asked(dir) < queries {
        assert!(child.try_wait().unwrap().is_none(), "learning ended too soon");
        thread::sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn a_budget_ends_with_a_grammar_and_names_the_examples_that_it_rejects() {
    for budget in [0, 10, 300, 2000] {
        let dir = toy::json();
        let oracle = server("json log=log");
        let line = format!("{LEARN} {oracle} --max-queries {budget} --report report");
        dir.ostend(&line).exits(3).says("limit on queries");
        assert!(asked(&dir) <= budget);
        assert!(dir.read("g.ostend").contains("\ninexact "));
        assert!(!dir.read("g.ostend").contains("stable"), "an example is quoted");
        let report: Value = serde_json::from_str(&dir.read("report")).unwrap();
        let unlearned = report["unlearned"].as_array().unwrap();
        for name in ["in/0.json", "in/1.json", "in/2.json", "in/3.json"] {
            let is_named = unlearned.iter().any(|it| it["name"] == name);
            dir.ostend(&format!("check g.ostend {name}")).exits(is_named.into());
        }
        assert_eq!(report["stopped"], "max-queries");
        assert_eq!(report["exact"], false);
        assert_eq!(report["queries"], asked(&dir));
    }
}

#[test]
fn the_limit_on_time_cuts_a_query_short() {
    let dir = toy::lists();
    let line = format!("{LEARN} {} --max-time 0.3 --timeout 1h", server("list hang=yy"));
    let ran = dir.ostend(&line).exits(3).says("limit on time");
    assert!(!ran.stderr.contains("hung"), "{}", ran.stderr);
    assert_language(&dir, &["(x)"], &["(x"]);
}

#[test]
#[cfg(unix)]
fn a_signal_ends_with_the_best_grammar_so_far() {
    for signal in ["INT", "TERM"] {
        let dir = toy::json();
        let child = start(&dir, &format!("{LEARN} {}", toy::oracle("json log=log")), 50);
        let kill = format!("kill -{signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        Ran::from(child.wait_with_output().unwrap()).exits(3).says("interrupted");
        assert!(dir.read("g.ostend").contains("unfinished"));
        dir.ostend("sample g.ostend -n 1").exits(0);
        assert_eq!(dir.entries(), ["g.ostend", "g.ostend.journal", "in", "log"]);
    }
}

#[test]
fn a_killed_run_resumes_though_its_last_record_is_torn() {
    let line = format!("{LEARN} --jobs 1 {}", server("list log=log sleep=1"));
    let whole = toy::lists();
    whole.ostend(&line).exits(0);

    let dir = toy::lists();
    let mut child = start(&dir, &line, asked(&whole) / 3);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!dir.path("g.ostend").exists());
    let mut journal = File::options().append(true).open(dir.path("g.ostend.journal")).unwrap();
    journal.write_all(b"1 12 0badc0de\n(x").unwrap();
    dir.ostend(&line).exits(0).says("Resuming");
    assert!(asked(&dir) <= asked(&whole) + SPOT_CHECKS + 1);
    assert_eq!(dir.read("g.ostend"), whole.read("g.ostend"));
    assert_eq!(dir.entries(), ["g.ostend", "in", "log"]);
}

#[test]
#[cfg(unix)]
fn a_journal_is_dropped_when_a_script_behind_the_oracle_changes() {
    let dir = toy::lists();
    dir.write("outer.sh", ". ./inner.sh").write("inner.sh", format!("{} list serve", toy::path()));
    let line = format!("{LEARN} --oracle 'sh outer.sh' --oracle-mode persistent --max-queries 60");
    dir.ostend(&line).exits(3);
    dir.ostend(&line).exits(3).says("Resuming");
    dir.write("inner.sh", format!("{} list serve length=99", toy::path()));
    dir.ostend(&line).exits(3).says("The oracle has changed");
}

#[test]
#[cfg(target_os = "linux")]
fn a_journal_is_dropped_when_a_file_that_nothing_names_changes() {
    let dir = toy::lists();
    let script = format!(
        "for file in rules/*; do read defect < $file; done; {} list $defect $1",
        toy::path()
    );
    dir.write("oracle.sh", script).write("rules/first", "length=98\n");
    let line = format!("{LEARN} --oracle 'sh oracle.sh' --max-queries 30");
    // The queries are read as well, and here they lie below the working folder.
    let learn =
        || Ran::from(dir.command(&line).env("TMPDIR", dir.path("")).output().unwrap()).exits(3);
    learn();
    learn().says("Resuming");
    dir.write("rules/first", "length=99\n");
    learn().says("The oracle has changed");
}

#[test]
fn a_journal_that_is_named_stays_and_answers_the_next_run() {
    let dir = toy::lists();
    let line = format!("{LEARN} --jobs 1 {} --journal answers", server("list log=log"));
    dir.ostend(&line).exits(0);
    let first = asked(&dir);
    dir.ostend(&line).exits(0);
    assert!(asked(&dir) <= first + SPOT_CHECKS);
    assert_lists(&dir);

    let unreadable = [
        ("my notes", "not a journal", "move it away"),
        ("ostend journal 3\n", "later release", "delete it"),
        ("ostend journal 1\r\n", "damaged", "delete it"),
    ];
    for (content, cause, way_out) in unreadable {
        let ran = dir.write("answers", content).ostend(&line).exits(2);
        ran.says(cause).says(way_out).says("--no-journal");
        assert_eq!(dir.read("answers"), content);
    }
}

#[test]
fn an_outage_leaves_no_trace_in_the_grammar_or_the_journal() {
    let learn = |dir: &Dir, defects: &str| {
        let line = format!("{LEARN} --jobs 1 --journal answers {}", server(defects));
        dir.ostend(&line).exits(0);
        assert_lists(dir);
        let journal = dir.read("answers");
        let lines: Vec<&str> = journal.lines().collect();
        // Each record is a line that starts with its verdict, and then its input.
        let refusals =
            lines.windows(2).filter(|it| it[0].starts_with(&format!("0 {} ", it[1].len())));
        let refused: Vec<&str> = refusals.map(|record| record[1]).collect();
        assert!(!refused.is_empty());
        assert_language(dir, &[], &refused);
    };
    let sound = toy::lists();
    learn(&sound, "list log=log");
    for tenths in [2, 5, 9] {
        learn(&toy::lists(), &format!("list outage={}", asked(&sound) * tenths / 10));
    }
}

#[test]
fn more_jobs_change_neither_the_grammar_nor_what_the_learner_asks() {
    let [one, three] = [1, 3].map(|jobs| {
        let dir = toy::lists();
        let oracle = server("list log=log sleep=2");
        let line = format!("{LEARN} -q --jobs {jobs} --report report {oracle}");
        assert_eq!(dir.ostend(&line).exits(0).stderr, "");
        let report: serde_json::Value = serde_json::from_str(&dir.read("report")).unwrap();
        assert!(report["queries_by_purpose"].is_array());
        ((dir.read("g.ostend"), report["queries_by_purpose"].clone()), asked(&dir))
    });
    assert_eq!(one.0, three.0);
    assert!((one.1..2 * one.1).contains(&three.1), "{} and {} runs", one.1, three.1);
}

#[test]
fn a_slow_oracle_gets_an_estimate_and_a_hint() {
    let dir = toy::json();
    let line = format!("{LEARN} --max-queries 60 --jobs 1 {}", toy::oracle("json sleep=60"));
    let mut child = start(&dir, &line, 0);
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap()));
    assert!(lines.next().unwrap().unwrap().contains("Estimated time"));
    assert!(lines.next().unwrap().unwrap().contains("--oracle-mode persistent"));
    child.kill().unwrap();
    child.wait().unwrap();
}
