use ostend_grammar::random::{self, Features};
use ostend_grammar::{Checked, ErrorKind, Grammar, Reach};

use crate::{FIXTURES, assert_verdicts, read};

fn settled(items: &str) -> Checked {
    let mut grammar = Grammar::read(&format!("ostend 1\n{items}")).unwrap();
    grammar.settle_conflicts().unwrap();
    read(&grammar.to_string())
}

fn first_rule(checked: &Checked) -> String {
    checked.grammar().show_expr(&checked.grammar().rules[0].body)
}

#[test]
fn each_conflict_gets_the_least_that_settles_it() {
    let cases = [
        (r#""a" ("," "a")* ","?"#, r#""a" ("," "a")* ","?"#),
        (r#""if" s ("else" s)? | "x""#, r#""if" s ("else" s)?! | "x""#),
        (r#""a"+ | n:"a"+ "=" "b""#, r#""a"+ | &("a"+ "=") n:"a"+ "=" "b""#),
        (r#"("a"+ ",")* "a"+"#, r#"(&("a"+ ",") "a"+ ",")* "a"+"#),
        (r#"("a"? "b"?)+"#, r#"("a" "b"?! | "b")*"#),
        (r#""a"? | "b"*"#, r#""a"? | "b"+"#),
    ];
    for (before, after) in cases {
        assert_eq!(first_rule(&settled(&format!("s = {before} ;"))), after);
    }
}

#[test]
fn an_assignment_is_told_from_a_call() {
    let checked = settled(
        r#"block = (call | assignment | "do" block "end")* ;
        call = prefix suffix* arguments ; assignment = target ("," target)* "=" expr ;
        target = NAME | prefix suffix* index ; prefix = NAME | "(" expr ")" ;
        suffix = index | arguments ; index = "." NAME | "[" expr "]" ;
        arguments = "(" (expr ("," expr)*)? ")" ; expr = prefix suffix* | "1" ;
        NAME = /[a-z]+/ ; skip = " " ;"#,
    );
    assert!(
        first_rule(&checked).contains(r#"&(target ("," target)* "=") assignment"#),
        "{}",
        checked.grammar()
    );
    let accepted = [
        "f()",
        "f().x = 1",
        "a.b.c.d(1)(1).e, f = g(1) h.i()",
        "f(a.b)[1] = 1 do x = y end",
        "f()() x = 1",
    ];
    assert_verdicts(&checked, &accepted, &["f() = 1", "a.b", "f().x"]);
}

#[test]
fn a_nested_rule_is_told_from_a_declaration() {
    let checked = settled(
        r#"block = "{" item (";" item)* "}" ; item = declaration | rule ;
        declaration = NAME ":" (NAME | ":" | "1")+ ; rule = selector block ; selector = (NAME | ":")+ ;
        NAME = /[a-z]+/ ; skip = " " ;"#,
    );
    assert!(
        checked.grammar().to_string().contains(r#"declaration | &(selector "{") rule"#),
        "{}",
        checked.grammar()
    );
    assert_verdicts(&checked, &["{a: b c d e; a:b c d e {f: 1}}"], &["{a: 1 {b: c}}"]);
}

#[test]
fn no_way_is_lost_to_one_that_it_starts_with() {
    let checked = settled(r#"s = p | p "b" | p "b" "c" | p "d" ; p = "(" p? ")" ;"#);
    assert_verdicts(&checked, &["((()))", "((()))b", "((()))bc", "((()))d"], &["((()))c"]);
    let late = settled(r#"s = "(" ("," p)* ("," p "=")* ")" ; p = "a"+ ;"#);
    assert_verdicts(&late, &["(,aaaa,aaaa=)", "(,aaaa)", "(,aaaa=,a=)"], &["(,a=,a)"]);
}

#[test]
fn a_whole_mark_reads_its_way_and_the_next_token() {
    let text = r#"ostend 1
        s = (p "=" p | p) ";" ; p = "(" p? ")" ;"#;
    let marked = |reach| {
        let mut grammar = Grammar::read(text).unwrap();
        grammar.settle_conflicts_with(reach).unwrap();
        first_rule(&read(&grammar.to_string()))
    };
    assert_eq!(marked(Reach::Short), r#"(&(p "=") p "=" p | p) ";""#);
    assert_eq!(marked(Reach::Whole), r#"(&(p "=" p ";") p "=" p | p) ";""#);
}

#[test]
fn a_grammar_without_conflicts_stays_as_it_is() {
    for text in FIXTURES {
        let mut grammar = Grammar::read(text).unwrap();
        grammar.settle_conflicts().unwrap();
        assert_eq!(grammar.to_string(), text);
    }
}

#[test]
fn any_grammar_with_sound_rules_comes_to_check() {
    let mut changed = 0;
    for seed in 0..300 {
        let before = random::crowded(seed, Features::NONE);
        let mut after = before.clone();
        match after.settle_conflicts() {
            Ok(()) => assert_eq!(after.conflicts(), Ok(vec![]), "{before}"),
            Err(error) => {
                assert!(
                    matches!(error.kind, ErrorKind::LeftRecursion | ErrorKind::Unproductive),
                    "{error}\n{before}"
                );
                assert_eq!(before, after);
            }
        }
        changed += usize::from(before != after);
    }
    assert!(changed > 50, "{changed}");
}
