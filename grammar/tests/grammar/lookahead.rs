use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Clash, ErrorKind, Grammar, RuleId};

use crate::{FIXTURES, assert_verdicts, grammar, read};

const FIELDS: &str = r#"table = "{" (field ("," field)* ","?)? "}" ; field = NAME "=" expr | expr ;
    expr = (NAME | table) ("+" expr)? ; NAME = /[a-z]+/ ; skip = " " ;"#;

fn message(items: &str, text: &str) -> String {
    Interpreter::new(&grammar(items)).validate(text).unwrap_err().to_string()
}

#[test]
fn an_ll1_grammar_has_no_table() {
    for checked in FIXTURES.map(read) {
        assert!(checked.is_ll1() && checked.lookahead_table().is_empty());
    }
}

#[test]
fn a_decision_is_data() {
    let checked = read(
        r#"ostend 2
        a = &("x" "x") "x" "x" | "x" b | () | "y" ; b = ("z" "z")* "z" "!" ;"#,
    );
    let choice = checked.body(RuleId(0));
    let (decision, ways) = (checked.decision(choice), checked.node(choice).kind.children());
    assert_eq!(
        (&decision.marked[..], &decision.by_token[..]),
        (&ways[..1], &[ways[1], ways[3]][..])
    );
    assert_eq!(
        (decision.default, decision.row, decision.tokens.len()),
        (Some(Some(ways[2])), None, 2)
    );

    let repeat = checked.node(checked.body(RuleId(1))).kind.children()[0];
    let (decision, body) = (checked.decision(repeat), checked.node(repeat).kind.children()[0]);
    assert_eq!((&decision.unmarked[..], decision.default), (&[Some(body), None][..], Some(None)));
    assert!(decision.row.is_some() && !checked.decision(body).looks_ahead());
}

#[test]
fn up_to_four_tokens_settle_a_decision() {
    assert_verdicts(
        &grammar(FIELDS),
        &["{}", "{a,}", "{a = b, c + d, {e},}"],
        &["{,}", "{a,,}", "{a =}"],
    );
    assert_verdicts(
        &grammar(r#"s = "a" "a" "a" "b" | "a" "a" "a" "c" | "a" ;"#),
        &["aaab", "aaac", "a"],
        &["aa"],
    );
    let five =
        Grammar::read("ostend 1\ns = \"a\" \"a\" \"a\" \"a\" (\"b\") | \"a\" \"a\" \"a\" \"a\" ;");
    assert_eq!(five.unwrap().conflicts().unwrap().len(), 1);
}

#[test]
fn a_greedy_repeat_looks_at_one_token() {
    assert_verdicts(&grammar(r#"s = "a" ("," "a")*! ","? ;"#), &["a,a"], &["a,"]);
}

#[test]
fn a_contextual_token_competes_further_on_only_if_some_way_can_take_it() {
    let soft = grammar(
        r#"s = NAME "as" NAME | NAME NAME "!" | "(" t NAME ; t = NAME ":" | NAME ;
        u = "[" t "as" ; contextual "as" ; NAME = /[a-z]+/ ; skip = " " ;"#,
    );
    assert_verdicts(&soft, &["as as as", "a b !", "(a as", "(a: as"], &["a as !"]);
}

#[test]
fn any_rule_can_be_the_start() {
    let checked = grammar(FIELDS);
    let field = Interpreter::new(&checked).starting_at(RuleId(1));
    assert_eq!(["a", "a = b", "a,"].map(|text| field.accepts(text)), [true, true, false]);
}

#[test]
fn an_error_names_what_every_way_expected() {
    assert_eq!(message(FIELDS, "{a b}"), "1:4: expected `,`, `}`, `=` or `+`, found `b`");
    let marked = r#"s = &("a"+ "=") "a"+ "=" | "a" "!" ;"#;
    assert_eq!(message(marked, "aaa!"), "1:4: expected `a` or `=`, found `!`");
}

#[test]
fn marks_are_tried_in_order_and_before_other_ways() {
    let checked =
        grammar(r#"s = "a"+ "c" | &("a"+ "b") "a"+ "b" "1" | &("a" "a") "a"+ ("b" "2")? ;"#);
    assert_verdicts(&checked, &["ac", "aab1", "aa"], &["aac", "aab2", "a"]);
    let list = grammar(r#"s = (&("a"+ ",") "a"+ ",")+ "a"+ ;"#);
    assert_verdicts(&list, &["a,aaaaa", "aaaaa,a,a"], &["aaaaa", "a,"]);
}

#[test]
fn all_conflicts_come_as_data() {
    let text =
        "ostend 1\ns = \"z\" | \"a\"+ t | \"a\"+ \"b\" ;\nt = \"if\" t (\"else\" t)? | \"x\" ;";
    let conflicts = Grammar::read(text).unwrap().conflicts().unwrap();
    let facts = conflicts.iter().map(|it| (it.rule.0, it.position, it.clash));
    assert_eq!(
        Vec::from_iter(facts),
        [(0, 0, Clash::Alternatives(1, 2)), (1, 4, Clash::EnterOrLeave)]
    );
    let left = Grammar::read("ostend 1\ns = s \"a\" | \"b\" ;").unwrap();
    assert_eq!(left.conflicts().unwrap_err().kind, ErrorKind::LeftRecursion);
}

#[test]
fn a_file_has_the_earliest_format_that_holds_it() {
    assert!(grammar(FIELDS).grammar().to_string().starts_with("ostend 1\n"));
    for items in [
        "s = &(\"a\" | \"b\") \"a\" | \"a\" ;\n",
        "s = \"a\" ;\nonly \"a\" in s ;\n",
        "s = \"a\" ;\nunchecked s ;\n",
    ] {
        assert_eq!(grammar(items).grammar().to_string(), format!("ostend 2\n{items}"));
    }
}
