//! Getting along with shells, pagers and pipes.

use std::io;

use crate::support::{Dir, Ran};
use crate::toy::JSON;

#[test]
fn completions_and_manual_pages_know_the_options() {
    let dir = Dir::new();
    for shell in ["bash", "zsh", "fish"] {
        dir.ostend(&format!("completions {shell}")).exits(0).prints("oracle-mode");
    }
    dir.ostend("man").exits(0).prints(".TH ostend 1");
    dir.ostend("man -o man1").exits(0);
    assert!(dir.read("man1/ostend-learn.1").contains(r"oracle\-mode"));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly_and_is_no_yes() {
    let dir = Dir::new();
    dir.write("g.ostend", JSON).write("list", "\"[]\"\n\"[\"\n");
    dir.write("good", "[]").write("bad", "[");
    let lines =
        ["sample g.ostend -n 9999", "parse g.ostend good", "completions bash", "man", "--help"];
    let verdicts =
        ["check g.ostend --jsonl list", "parse g.ostend good bad", "parse g.ostend bad --recover"];
    for (line, status) in lines.map(|it| (it, 0)).into_iter().chain(verdicts.map(|it| (it, 141))) {
        let (_, closed) = io::pipe().unwrap();
        let ran = Ran::from(dir.command(line).stdout(closed).output().unwrap());
        assert_eq!(ran.exits(status).stderr, "", "from {line}");
    }
}

#[test]
fn no_color_wins() {
    let dir = Dir::new();
    let has_colour = |no_color: &str| {
        let mut command = dir.command("check missing.ostend a");
        command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
        command.output().unwrap().stderr.contains(&0x1B)
    };
    assert!(has_colour(""));
    assert!(!has_colour("1"));
}

#[test]
#[cfg(unix)]
fn an_output_keeps_its_permissions_and_its_link() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let dir = Dir::new();
    dir.write("g.ostend", JSON).write("real", "earlier");
    fs::set_permissions(dir.path("real"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real", dir.path("link")).unwrap();
    dir.ostend("generate g.ostend -o link --force").exits(0);
    assert!(dir.read("real").contains("fn parse"));
    assert_eq!(fs::metadata(dir.path("real")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(dir.entries(), ["g.ostend", "link", "real"]);
}
