//! The short cuts of a small parser's scanner, which start only where enough text is left.

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;

use crate::generated::json;

/// Holds the JSON parser to the interpreter on all short texts of these characters, within a list.
fn agree_on_all(alphabet: &str, longest: usize) {
    let checked = Checked::read(include_str!("../fixtures/json.ostend"), "grammar").unwrap();
    let (interpreter, mut texts) = (Interpreter::new(&checked), vec![String::new()]);
    for _ in 0..longest {
        let longer = texts.iter().flat_map(|it| alphabet.chars().map(move |c| format!("{it}{c}")));
        texts = longer.collect();
        for text in texts.iter().map(|it| format!("[{it}]{:32}", "")) {
            let got = json::parse(&text).map(|it| it.root().tokens().map(|it| it.span()).collect());
            let wanted = interpreter.parse(&text);
            let wanted = wanted.map(|it| Vec::from_iter(it.root().tokens().map(|it| it.span())));
            assert_eq!(got.ok(), wanted.ok(), "on {text:?}");
        }
    }
}

#[test]
fn a_number_ends_where_its_automaton_does() {
    agree_on_all("-01.e,", 5);
    for digits in 28..36 {
        let number = "1".repeat(digits) + ".5e1";
        assert_eq!(json::parse(&format!("{number}{:32}", "")).unwrap().root().text(), number);
    }
}

#[test]
fn blanks_end_at_the_next_token() {
    agree_on_all(" \n\u{B}1", 5);
    for blanks in (0..40).flat_map(|count| [" ".repeat(count), format!("\n{:count$}\t", "")]) {
        let text = format!("[{blanks}1{blanks}]{blanks}");
        assert_eq!(json::parse(&text).unwrap().root().tokens().nth(1).unwrap().text(), "1");
    }
}
