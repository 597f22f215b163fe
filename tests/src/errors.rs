//! Errors and recovery.

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;
use ostend_runtime::{Cause, Position};

use crate::generated::json::{self, Kind, ast};
use crate::generated::{config, csv, markup, query, statements};

#[test]
fn an_error_is_data() {
    let error = json::validate("[\n \"é\", 1}").unwrap_err();
    assert_eq!((error.span(), error.position()), (10..11, Position { line: 2, column: 8 }));
    assert_eq!(
        (error.found(), error.expected()),
        (Kind::RBrace, &[Kind::Comma, Kind::RBracket][..])
    );
    let error: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert_eq!(error.to_string(), "2:8: expected `,` or `]`, found `}`");
}

#[test]
fn any_line_end_counts_as_one_line() {
    for end in ["\n", "\r\n", "\r"] {
        let text = ["[1,", "2 3, 4, 5,", "", " 6 7]"].join(end);
        let places = Vec::from_iter(json::recover(&text).1.iter().map(|it| it.position()));
        assert_eq!(places, [Position { line: 2, column: 3 }, Position { line: 4, column: 4 }]);
    }
}

#[test]
fn messages_speak_in_the_terms_of_the_input() {
    for (text, message) in [
        ("{\u{FEFF}}", "1:2: expected `}` or STRING, found a byte order mark (U+FEFF)"),
        ("1\u{2062}", "1:2: expected the end of the input, found U+2062"),
        ("{\"a\"", "1:5: expected `:`, found the end of the input"),
        ("{oops: 1}", "1:2: expected `}` or STRING, found `oops`"),
        ("1 \"\u{202E}\"", r#"1:3: expected the end of the input, found `"\u{202e}"`"#),
        ("[\"a\nb\"]", "1:4: the STRING that starts at 1:2 breaks off at a line break"),
        ("\"abc", "1:5: the STRING that starts at 1:1 breaks off at the end of the input"),
    ] {
        assert_eq!(json::validate(text).unwrap_err().to_string(), message);
    }
    let long = json::validate(&format!("1 {}", "7".repeat(1000))).unwrap_err();
    assert_eq!(
        long.message(),
        format!("expected the end of the input, found `{}…`", "7".repeat(32))
    );
}

#[test]
fn the_expected_set_looks_through_rules_that_could_have_gone_on() {
    let message = statements::validate("a = 1 2").unwrap_err().to_string();
    assert_eq!(message, "1:7: expected `;`, `<`, `<=`, `==`, `+`, `-`, `*` or `/`, found `2`");
}

#[test]
fn special_tokens_have_their_own_errors() {
    let error = markup::validate("<a><b></a></b>").unwrap_err();
    assert_eq!(error.to_string(), "1:9: expected `b` again, found `a`");
    assert_eq!(error.cause(), &Cause::Mismatch { original: 4..5 });
    let message = markup::validate(" <a/>").unwrap_err().to_string();
    assert_eq!(message, "1:1: expected `<`, found a space");
    let message = query::validate("select /* /* */ a").unwrap_err().to_string();
    assert_eq!(message, "1:18: the COMMENT that starts at 1:8 breaks off at the end of the input");
    assert_eq!(csv::validate("a,\"b\"c").unwrap_err().span(), 5..6);
}

fn lines_of<K: ostend_runtime::Kind>(errors: &[ostend_runtime::Error<K>]) -> Vec<usize> {
    errors.iter().map(|error| error.position().line).collect()
}

#[test]
fn recovery_finds_each_error_and_keeps_what_is_whole() {
    let (tree, errors) = config::recover("a = 1;\nb = [1 2];\nc = 3;\nd = ? ;\ne = 5\nf = 6;");
    assert_eq!(lines_of(&errors), [2, 4, 6]);
    let whole = tree.root().children().filter_map(|node| node.cast::<config::ast::Entry>());
    assert_eq!(whole.map(|entry| entry.key().text()).collect::<Vec<_>>(), ["a", "c", "f"]);
    assert!(tree.root().cast::<config::ast::File>().is_none());
}

#[test]
fn one_missing_bracket_spoils_one_record() {
    let record = r#"{"id": 1, "tags": ["x", "y"], "at": {"x": [1], "y": 2}, "ok": true}"#;
    for (at, _) in record.match_indices(['{', '}', '[', ']']) {
        let broken = [&record[..at], &record[at + 1..]].concat();
        let text = format!("[{record},\n{broken},\n{}]", [record; 50].join(",\n"));
        let (tree, errors) = json::recover(&text);
        let objects = tree.root().descendants().filter_map(|node| node.cast::<ast::Object>());
        assert_eq!(objects.filter(|it| it.text() == record).count(), 51, "{broken}");
        assert!(matches!(lines_of(&errors)[..], [2 | 3]), "{broken}: {errors:?}");
    }
}

#[test]
fn one_missing_token_spoils_one_statement() {
    let statement = "while ( a < f ( b , 2 ) ) { x = ( x + 1 ) * 2 ; }";
    let words: Vec<&str> = statement.split(' ').collect();
    for at in 0..words.len() {
        let broken = [&words[..at], &words[at + 1..]].concat().join(" ");
        let text = format!("{broken}\n{}", [statement; 20].join("\n"));
        let (tree, errors) = statements::recover(&text);
        let whole = tree.root().descendants().filter(|node| !node.has_errors());
        let whole =
            whole.filter(|it| it.kind() == statements::Kind::Statement && it.text() == statement);
        assert_eq!((whole.count(), errors.len()), (20, 1), "{broken}: {errors:?}");
    }
}

/// Lua in small. `field` and the list of fields each look at two tokens.
const SCRIPTS: &str = r#"ostend 2
file  = (NAME "=" expr)* ;
expr  = TEXT | LONG | "{" (field %% ",")? "}" | NAME ("(" (expr % ",")? ")" | "[" expr "]")* ;
field = NAME "=" expr | expr ;
NAME  = /[a-z]+/ ;
TEXT  = /"[^"\n]*"/ ;
LONG  = counted "[" "="* "[" to "]" "="* "]" ;
skip  = /\s+/ ;
skip  = counted "--[" "="* "[" to "]" "="* "]" ;
skip  = /--[^\n\[]*(\[[^\n\[=]*)?/ ;
"#;

/// For a statement among good ones: how many errors it gives, and the texts of the error nodes.
fn recover_script(statement: &str) -> (usize, Vec<String>) {
    let checked = Checked::read(SCRIPTS, "scripts").unwrap();
    let text = format!("a = b\n{statement}\n{}", "c = {d, e = f(g)}\n".repeat(3));
    let parser = Interpreter::new(&checked);
    let (tree, errors) = parser.recover(&text);
    assert_eq!(errors.first(), parser.validate(&text).err().as_ref());
    crate::reference::assert_holds_its_source(&tree, statement);
    let nodes = tree.root().tokens().filter(|node| node.has_errors());
    (errors.len(), nodes.map(|node| node.text().to_owned()).collect())
}

#[test]
fn a_string_or_a_comment_that_lacks_a_character_of_its_opener_is_one_error() {
    let prose = "Say it (twice!), so that a newcomer, or anybody: follows.";
    for (before, broken) in [
        ("s = ", format!("[{prose}\n{prose}]]")),
        ("s = ", format!("[ [{prose}]]")),
        ("s = ", format!("==[{}]==]", prose.repeat(1000))),
        ("s = ", format!("[=={prose} é]==]")),
        ("s = ", format!("({prose}\"")),
        ("", format!("--[\n{prose}\n{prose}]]")),
    ] {
        assert_eq!(recover_script(&format!("{before}{broken}")), (1, vec![broken]));
    }
}

#[test]
fn the_root_holds_a_mended_comment_at_the_start() {
    let checked = Checked::read(SCRIPTS, "scripts").unwrap();
    let text = "--[\nSay it (twice!), so: that, all follow. ]]\na = b";
    let (tree, errors) = Interpreter::new(&checked).recover(text);
    assert_eq!((errors.len(), tree.root().text()), (1, text));
}

#[test]
fn brackets_that_close_in_their_place_are_no_end_of_a_string() {
    let errors = recover_script("s = [ t\nu = v\nw = = x\ny = z\na = b[c[d]]").0;
    assert_eq!(errors, 2);
}

#[test]
fn a_bracket_is_found_missing_far_back_and_within_a_look_ahead() {
    let far = format!("s = f({}h), a = b, c = d}}", "g(h), ".repeat(60));
    for statement in [&far, "s = {f a, b), c}", "s = {a, b,\nt = u\nv = w"] {
        assert_eq!(recover_script(statement), (1, vec![String::new()]), "{statement}");
    }
}

#[test]
fn an_error_that_a_mark_finds_is_reported_once_and_recovery_goes_on() {
    let errors = crate::generated::marks::recover("a = b; (c ? d) = e; f = g; h = = i; j;").1;
    assert_eq!(Vec::from_iter(errors.iter().map(|error| error.span().start)), [10, 31]);
}
