//! Deep, long and hostile input. A parser that took quadratic time on these would not finish.

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;
use ostend_runtime::{Cause, DEFAULT_MAX_DEPTH};

use crate::generated::{json, marks, overshoot, statements, tails};

const MILLION: usize = 1_000_000;

/// Runs `test` on an eighth of the 2 MiB that threads usually get.
fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_million_open_brackets_are_an_error() {
    on_a_small_stack(|| {
        let (text, cause) = ("[".repeat(MILLION), Cause::TooDeep { limit: DEFAULT_MAX_DEPTH });
        assert_eq!(json::validate(&text).unwrap_err().cause(), &cause);
        assert_eq!(json::parse(&text).unwrap_err().cause(), &cause);
        assert_eq!(json::recover(&text).1[0].cause(), &cause);
    });
}

#[test]
fn the_nesting_limit_is_exact_and_can_be_lifted() {
    on_a_small_stack(|| {
        let nested = |depth| "[".repeat(depth) + "1" + &"]".repeat(depth);
        for limit in [0, 5, 9, 40, 200_000] {
            let parser = json::Parser::<json::Start>::new().with_max_depth(limit);
            let (deepest, deeper) = (nested(limit), nested(limit + 1));
            let tree = parser.parse(&deepest).unwrap();
            assert_eq!(tree.root().walk().count(), 2 * (4 * limit + 1));
            assert_eq!(parser.validate(&deeper).unwrap_err().cause(), &Cause::TooDeep { limit });
        }
    });
}

#[test]
fn calls_in_tail_position_are_not_nesting() {
    on_a_small_stack(|| {
        let text = format!("[{}([z])]", "a,".repeat(100_000));
        let parser = tails::Parser::<tails::Start>::new().with_max_depth(1);
        let tree = parser.parse(&text).unwrap();
        assert_eq!(tree.root().tokens().count(), text.len());
        assert_eq!(tree.root().item().span(), 1..text.len());
    });
}

#[test]
fn long_tokens_and_long_trivia_need_no_stack() {
    on_a_small_stack(|| {
        let string = format!("\"{}\"", r"漢字 \n\u00e9".repeat(MILLION / 4));
        assert_eq!(json::parse(&string).unwrap().root().span(), 0..string.len());
        let comments = "/**/".repeat(MILLION / 2) + &"//\n".repeat(MILLION / 2) + ";";
        assert_eq!(statements::parse(&comments).unwrap().root().text(), ";");
    });
}

#[test]
fn tokens_that_never_end_are_read_once() {
    let checked = Checked::read(include_str!("../grammars/overshoot.ostend"), "grammar").unwrap();
    let interpreter = Interpreter::new(&checked);
    let ladder: String = (0..600).map(|fills| format!("[{}[", "=".repeat(fills))).collect();
    let guarded = "{-".repeat(50_000) + &"-}".repeat(50_000) + "!";
    let runs = ["/* ", "{- ", "[=[", "b"].map(|piece| piece.repeat(60_000));
    for text in runs.into_iter().chain([ladder, guarded, "a".repeat(100_000) + "!"]) {
        let tokens = overshoot::parse(&text).unwrap().root().tokens().count();
        assert_eq!(tokens, text.replace(' ', "").len());
        assert!(interpreter.accepts(&text));
    }
}

#[test]
fn recovery_gets_through_many_errors() {
    let text = format!("[{}0]", "1, 2 3, 4,\n".repeat(2000));
    assert_eq!(json::recover(&text).1.len(), 2000);
    for junk in ["}", "\"\\", ":", "?"] {
        let text = format!("[{}", junk.repeat(20_000));
        assert_eq!(json::recover(&text).0.root().span(), 0..text.len());
    }
}

#[test]
fn marks_take_linear_time_on_deep_nests() {
    on_a_small_stack(|| {
        let nest = |depth, core| format!("{}{core}{};", "(".repeat(depth), ")".repeat(depth));
        // The first fits the rule functions, and the second needs the machine.
        for depth in [60, 4000] {
            assert_eq!(
                marks::parse(&nest(depth, "a")).unwrap().root().tokens().count(),
                2 * depth + 2
            );
            assert_eq!(marks::validate(&nest(depth, "a ?")).unwrap_err().span().start, depth + 2);
            assert_eq!(marks::recover(&nest(depth, "a ?")).1.len(), 1);
        }
        let error = marks::validate(&"(".repeat(200_000)).unwrap_err();
        assert_eq!(error.cause(), &Cause::TooDeep { limit: DEFAULT_MAX_DEPTH });
    });
}

#[test]
fn a_mark_that_reads_to_the_end_each_time_takes_linear_time() {
    let text = "@".repeat(50_000);
    assert_eq!(marks::parse(&text).unwrap().root().children().count(), text.len());
    let errors = marks::recover(&"a = ; b; c; d;".repeat(500)).1;
    assert_eq!(errors.len(), 500);
}
