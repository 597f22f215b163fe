//! Expressions become `operators` rules with the same language, and with the usual precedence.

use fastrand::Rng;
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Grammar};

use crate::context_free::{assert_has, assert_verdicts, exact};
use crate::reading::rewritten;

const ATOM: &str = r#"atom = NAME | "(" e ")" ;"#;

/// The texts of the nodes of a sentence that have operands.
fn operations(checked: &Checked, text: &str) -> Vec<String> {
    let tree = Interpreter::new(checked).parse(text).unwrap();
    let is_table = |kind| checked.grammar().operators().any(|it| kind == it.0.into());
    let nodes =
        tree.root().descendants().filter(|it| is_table(it.kind()) && it.children().count() > 1);
    nodes.map(|node| node.text().to_owned()).collect()
}

#[test]
fn levels_follow_convention() {
    let infix = r#"("*" | "^" | "or" | "+" | "<" | "-" | "and")"#;
    let unit = r#"("-" | "not")* atom ("!" | "[" e "]")*"#;
    let checked = exact(&format!("e = {unit} ({infix} {unit})* ; {ATOM}"));
    assert_has(
        &checked,
        r#"assumed operators primary { left "or" ; left "and" ; left "<" ; left "-" "+" ; left "*" ; prefix "-" "not" ; right "^" ; postfix "!" index }"#,
    );
    assert_eq!(operations(&checked, "-a^b^c*d")[1..], ["-a^b^c", "a^b^c", "b^c"]);
}

#[test]
fn what_the_language_shows_of_levels_wins_over_convention() {
    let checked =
        exact(&format!(r#"e = c ("*" c)* ; c = s ("<" s)? ; s = atom ("or" atom)* ; {ATOM}"#));
    assert_has(&checked, r#"{ left "*" ; none "<" ; left "or" }"#);
}

#[test]
fn a_prefix_that_only_some_operands_take_makes_two_rules() {
    let rules = r#"e = n (("and" | "or") n)* ; n = "not"* s_ ; s_ = atom (("+" | "<") atom)* ;"#;
    let checked = exact(&format!("{rules} {ATOM}"));
    assert_eq!(
        operations(&checked, "not a < b + c or d")[1..],
        ["not a < b + c", "a < b + c", "b + c"]
    );
    assert_verdicts(&checked, &[], &["a + not b"]);
}

#[test]
fn an_operator_may_have_several_tokens() {
    let checked = exact(&format!(r#"e = atom (("+" | "not" "in" | "?" e ":") atom)* ; {ATOM}"#));
    assert_has(&checked, r#"{ right conditional ; left not_operator ; left "+" }"#);
}

#[test]
fn operators_between_required_blanks_have_levels() {
    let checked = exact(&format!(r#"e = atom ("\t" ("+" | "*" | "-") "\t" atom)* ; {ATOM}"#));
    assert_eq!(operations(&checked, "a\t-\tb\t*\tc")[1..], ["b\t*\tc"]);
}

#[test]
fn marks_between_plain_tokens_are_no_operators() {
    let checked = exact(r#"path = NAME (("/" | "-") NAME)* ;"#);
    assert_has(&checked, r#"NAME % ("/" | "-")"#);
    assert_eq!(exact(&format!("e = atom (/:+/ atom)* ; {ATOM}")).grammar().operators().count(), 0);
}

#[test]
fn a_copy_that_one_token_of_lookahead_needed_becomes_a_call() {
    let tokens = "NAME = /[a-z]+/ ; NUMBER = /[0-9]+/ ;";
    let expr = r#"e = "-"* atom rest ; rest = (("+" | "*") "-"* atom)* ; atom = NAME | other ;
                  other = NUMBER | "(" e ")" ;"#;
    let statement = r#"s = NAME ("=" e | rest) ";" | ("-"+ atom | other) rest ";" | "{" s* "}" ;"#;
    let lines = rewritten(&format!("{statement} {expr} {tokens}"));
    assert_eq!(lines.iter().filter(|line| line.contains(r#""+""#)).count(), 1, "{lines:#?}");
    assert!(lines.iter().any(|line| line.contains("operators")), "{lines:#?}");
}

#[test]
fn an_expression_that_ends_an_assignment_gets_a_rule() {
    let checked = exact(&format!(r#"e = NAME "=" e | atom (("+" | "*") atom)* ; {ATOM}"#));
    assert_eq!(operations(&checked, "a = b * c + d"), ["b * c + d", "b * c"]);
}

#[test]
fn random_tables_are_found_again() {
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let mut marks = ["+", "*", "<", "==", "or", "^", "!", "#"];
        rng.shuffle(&mut marks[1..]);
        let level = |(at, mark): (usize, &str)| {
            let fixity = ["left", "right", "none", "prefix", "postfix"][rng.usize(..5) * at.min(1)];
            format!(r#"{fixity} "{mark}" ;"#)
        };
        let mut levels = Vec::from_iter(marks.into_iter().enumerate().take(5).map(level));
        rng.shuffle(&mut levels);
        let text = format!(
            r#"ostend 2
            e = operators atom {{ {} }} ; atom = "x" | "(" e ")" ;"#,
            levels.concat()
        );
        let mut grammar = Grammar::read(&text).unwrap();
        grammar.rules[0].body = grammar.rules[0].body.spelled_out().unwrap();
        let rules = &grammar.to_string()["ostend 1".len()..];
        let nones = |text: &str| text.matches("none").count();
        for made in [exact(rules).grammar().to_string(), rewritten(rules).concat()] {
            assert!(made.contains("operators") && nones(&made) == nones(&text), "{text}\n{made}");
        }
    }
}
