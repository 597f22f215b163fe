//! The machine parses a way while it tries the way's mark. Nothing of that may show.

use ostend_grammar::Checked;
use ostend_grammar::interpret::{Cause, Interpreter};

fn grammar(rules: &str) -> Checked {
    let text = format!("ostend 2\n{rules}\nNAME = /[a-z]+/ ;\nskip = \" \" ;");
    Checked::read(&text, "grammar").unwrap()
}

/// The names of the nodes of a text's tree.
fn nodes(checked: &Checked, text: &str) -> String {
    let tree = Interpreter::new(checked).parse(text).unwrap();
    let names = tree.root().descendants().map(|node| node.kind().name(checked.grammar()));
    Vec::from_iter(names).join(" ")
}

#[test]
fn a_mark_reads_no_keyword_that_only_its_caller_takes() {
    let checked = grammar(
        r#"file = (&(item) item | NAME) "end"? ;
        item = NAME (NAME ":")? ;
        contextual "end" ;"#,
    );
    assert_eq!(nodes(&checked, "a"), "file item NAME");
    // To the mark, `end` is a name without its colon.
    assert_eq!(nodes(&checked, "a end"), r#"file NAME "end""#);
    assert_eq!(nodes(&checked, "a b: end"), r#"file item NAME NAME ":" "end""#);
}

#[test]
fn a_mark_that_fails_leaves_no_node_and_no_breach() {
    let checked = grammar(
        r#"file = &(jump "!") jump "!" | "break" "?" | "do" body ;
        body = jump ;
        jump = "break" ;
        only jump in body ;"#,
    );
    assert_eq!(nodes(&checked, "break?"), r#"file "break" "?""#);
    let error = Interpreter::new(&checked).validate("break!").unwrap_err();
    assert_eq!(error.cause(), &Cause::Misplaced);
}

#[test]
fn marks_do_not_move_the_nesting_limit() {
    let plain = grammar(r#"nest = "(" nest ")" | "[" nest "!" | NAME ;"#);
    let marked =
        grammar(r#"nest = &("(" nest ")") "(" nest ")" | &("[" nest) "[" nest "!" | NAME ;"#);
    for (limit, depth) in (0..6).flat_map(|limit| (0..6).map(move |depth| (limit, depth))) {
        for (open, close) in [("(", ")"), ("[", "!")] {
            let text = open.repeat(depth) + "a" + &close.repeat(depth);
            let [wanted, got] = [&plain, &marked].map(|checked| {
                let verdict = Interpreter::new(checked).with_max_depth(limit).validate(&text);
                verdict.map_err(|error| error.to_string())
            });
            assert_eq!(got, wanted, "on {text} within {limit}");
        }
    }
}
