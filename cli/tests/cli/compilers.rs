//! An oracle that checks more than syntax.

use crate::support::Dir;

/// Each line is `+NAME` or `-NAME`. Once all are parsed, each `-` must have its `+`.
const COMPILER: &str = r#"
/^\+[a-z]+$/ { defined[substr($0, 2)] = 1; next }
/^-[a-z]+$/ { used[NR] = substr($0, 2); next }
/./ { print FILENAME ":" NR ": bad line"; failed = 1; exit }
END {
    if (!failed) for (line = 1; line <= NR; line++) if (line in used && !(used[line] in defined)) {
        print FILENAME ":" line ": \007 \033[31mnobody defines " used[line]
        failed = 1
    }
    exit failed
}
"#;

const GRAMMAR: &str = r#"ostend 1
file = (ITEM? "\n")* ITEM? ;
ITEM = /[+\-][a-z]+/ ;
"#;

const ORACLE: &str = "--oracle 'awk -f compiler.awk'";

fn project() -> Dir {
    let dir = Dir::new();
    dir.write("compiler.awk", COMPILER).write("in/a", "+secret\n-secret\n");
    dir.write("g.ostend", GRAMMAR);
    dir
}

#[test]
fn verify_measures_syntax_and_fails_for_other_checks_unless_they_are_unwanted() {
    let dir = project();
    let verify = format!("verify g.ostend in -n 10 {ORACLE}");
    let ran = dir.ostend(&verify).exits(1).prints("precision    1.000").says("--syntax-only");
    ran.prints("in no figure: nobody defines …\n");
    dir.ostend(&format!("{verify} --syntax-only")).exits(0);
    dir.ostend(&format!("{verify} --all-checks")).exits(1).prints("only the grammar accepts");
    dir.ostend(&format!("{verify} --syntax-only=(")).exits(2).says("--syntax-only");
}

#[test]
fn a_grammar_says_what_it_does_not_check_until_only_syntax_is_wanted() {
    let dir = project();
    // A file that fails such a check is an example too.
    dir.write("in/b", "-hidden\n");
    let refine = format!("learn in --refine g.ostend --no-oracle-words --journal j {ORACLE}");
    let ran = dir.ostend(&refine).exits(3).says("--syntax-only");
    assert!(!ran.stderr.contains(['\u{7}', '\u{1b}']), "{}", ran.stderr);
    let reason = "inexact \"beyond syntax, the oracle checks: nobody defines …\" ;\n";
    assert!(dir.read("g.ostend").contains(reason), "{}", dir.read("g.ostend"));
    assert_eq!(dir.read("g.ostend").matches("inexact").count(), 1);
    dir.ostend(&format!("{refine} --syntax-only -j3")).exits(0).says("left out: nobody defines");
    assert!(!dir.read("g.ostend").contains("inexact"));
    dir.ostend(&format!("{refine} --all-checks")).exits(2).says("in/b");
}
