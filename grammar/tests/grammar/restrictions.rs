use ostend_grammar::Sampler;
use ostend_grammar::interpret::{Cause, Interpreter};

use crate::{assert_verdicts, grammar};

const LOOPS: &str = r#"block = (loop | function | "b" | "x")* ; loop = "[" block "]" ;
    function = "(" block ")" ; only "b" in loop not across function ;"#;

#[test]
fn the_nearest_named_rule_decides() {
    assert_verdicts(
        &grammar(LOOPS),
        &["[b]", "([b])", "[()b]", "[([b])b]"],
        &["b", "[]b", "[(b)]", "([]b)"],
    );
}

#[test]
fn a_scope_ends_with_its_rule_after_a_call_in_tail_position() {
    let checked = grammar(
        r#"s = loop jump? ; loop = "l" body ; body = jump | "x" ; jump = "b" ; only jump in loop ;"#,
    );
    assert_verdicts(&checked, &["lb", "lx"], &["lbb", "lxb"]);
}

#[test]
fn a_breach_is_explained_and_recovery_goes_on() {
    let checked = grammar(LOOPS);
    let errors = Interpreter::new(&checked).recover("b[(b)]").1;
    let places = errors.iter().map(|it| (it.cause().clone(), it.span()));
    assert_eq!(Vec::from_iter(places), [(Cause::Misplaced, 0..1), (Cause::Misplaced, 3..4)]);
    assert_eq!(
        errors[0].to_string(),
        "1:1: `b` may stand only within `loop`, with no `function` between"
    );
}

#[test]
fn the_words_of_these_lines_can_still_name_rules() {
    let checked = grammar(
        r#"only = not across? unchecked? ; not = "n" in? ; across = "a" in? ; in = "i" ;
        unchecked = "u" ; only in in not ; unchecked unchecked ;"#,
    );
    assert_verdicts(&checked, &["niau"], &["nai"]);
}

#[test]
fn samples_use_a_restricted_token_where_it_may_stand() {
    let checked = grammar(LOOPS);
    let (interpreter, mut sampler) = (Interpreter::new(&checked), Sampler::new(&checked, 0));
    let samples = Vec::from_iter((0..100).map(|_| sampler.sample().unwrap()));
    assert!(samples.iter().all(|text| interpreter.accepts(text)));
    assert!(samples.iter().filter(|text| text.contains('b')).count() > 10);
}

#[test]
fn unchecked_rules_are_parsed_but_sampled_only_if_nothing_else_is_left() {
    let checked = grammar(
        r#"s = ("x" | jump | "(" jump? ")" | "[" jump "]")+ ; jump = "goto" ; unchecked jump ;"#,
    );
    assert_verdicts(&checked, &["goto(goto)"], &[]);
    let mut sampler = Sampler::new(&checked, 0);
    assert!((0..200).all(|_| !sampler.sample().unwrap().contains("goto")));
    for items in [r#"s = jump ; jump = "goto" ;"#, r#"s = jump | "x"*! "x" ; jump = "goto" ;"#] {
        let checked = grammar(&format!("{items} unchecked jump ;"));
        assert_eq!(Sampler::new(&checked, 0).sample().as_deref(), Some("goto"));
    }
}
