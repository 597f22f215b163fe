//! Refining mends each difference by a small edit, and leaves the rest of the file as it is.

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;
use ostend_learner::{Example, Learned, Options};

const LUA: &str = include_str!("lua.ostend");
const LUA_FILES: &[&str] = &[
    "local function area(w, h)\n  return w * h // 2\nend\n",
    "repeat step() until done or tries >= 0x10\n",
    "if a then f() elseif b then g(1.5) elseif c then h{x = 1, 2} else return end",
    "local limit <const> = 2e10; print('limit', limit)",
];

const LISTS: &str = r#"ostend 1
file  = entry+ ;
entry = key:NAME "=" value ";" ;   # one setting
value = NAME | NUMBER | "[" (value ("," value)*)? "]" ;
NAME   = /[a-z_]+/ ;
NUMBER = /[0-9]+(\.[0-9]+)?/ ;
skip   = /[ \n]+/ ;
"#;

fn read(text: &str) -> Checked {
    Checked::read(text, "g.ostend").unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn refine(earlier: &str, mut oracle: impl FnMut(&str) -> bool, examples: &[&str]) -> Learned {
    let example = |text: &&str| Example { name: "example".into(), text: (*text).into() };
    let examples = Vec::from_iter(examples.iter().map(example));
    let options = Options { refine: Some(read(earlier)), ..Options::default() };
    ostend_learner::learn(&examples, &mut oracle, &options, &mut |_| {}).unwrap()
}

fn replaced(text: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "no {old}");
        text.replacen(old, new, 1)
    })
}

/// The text of `earlier` once it has been refined against `target`, and the queries that this took.
fn mended(earlier: &str, target: &str, examples: &[&str]) -> (String, usize) {
    let target = read(target);
    let oracle = Interpreter::new(&target);
    let learned = refine(earlier, |text| oracle.accepts(text), examples);
    let text = learned.grammar.to_string_over(earlier);
    assert!(learned.is_exact(), "{text}");
    (text, learned.queries)
}

#[test]
fn five_errors_in_lua_are_mended_and_nothing_else_changes() {
    let errors = [
        (r#""/" "//" "%""#, r#""/" "%""#),
        (r#""until" condition"#, r#""untill" condition"#),
        (r#""then" block)*"#, r#""then" block)?"#),
        (r#"numeric     = NAME"#, r#"numeric     = funcname"#),
        ("[A-Za-z0-9_]*/", "[A-Za-z0-9_$]*/"),
    ];
    let (text, queries) = mended(&replaced(LUA, &errors), LUA, LUA_FILES);
    assert_eq!(text, replaced(LUA, &[(r#""//" "%""#, r#""%" "//""#)]));
    assert!(queries < 10_000, "{queries}");
}

#[test]
fn missing_parts_and_a_stray_statement_are_mended_in_their_places() {
    let errors = [
        ("(NAME attrib?) %", "NAME %"),
        (r#""if" exp "then""#, r#""if" exp"#),
        (r#"| "break""#, r#"| "break" | "continue""#),
        ("field %% (", "field % ("),
    ];
    assert_eq!(mended(&replaced(LUA, &errors), LUA, LUA_FILES).0, LUA);
}

#[test]
fn a_lost_keyword_that_parses_as_a_name_gets_its_place() {
    let earlier = replaced(LUA, &[(r#""nil" | "#, "")]);
    let wanted =
        replaced(&earlier, &[("| prefixexp | table ;", r#"| prefixexp | table | "nil" ;"#)]);
    assert_eq!(mended(&earlier, LUA, &["local found = nil"]).0, wanted);
}

#[test]
fn an_error_that_no_example_shows_is_mended_too() {
    for error in [
        ("entry+", "entry*"),
        (r#"value)*)? "]""#, r#"value)?)? "]""#),
        (r#"value)*)? "]""#, r#"value)*) "]""#),
        (r#"value)*)? "]""#, r#"value)* ","?)? "]""#),
        ("| NUMBER |", r#"| NUMBER | "nil" "!" |"#),
        (r#"value ";""#, r#"value ";"?"#),
        ("[a-z_]", "[a-z]"),
        (r"\.[0-9]+", r"\.[0-9]*"),
    ] {
        assert_eq!(mended(&replaced(LISTS, &[error]), LISTS, &[]).0, LISTS);
    }
}

#[test]
fn what_an_example_brings_is_added_in_its_general_form() {
    for (old, new, example) in [
        (r#""]" ;"#, r#""]" | "{" file "}" ;"#, "a = { b = [1]; c = d; };"),
        (r#"NAME "=""#, r#"NAME (":" NAME)? "=""#, "a: int = 1;"),
        (r"[0-9]+)?/", r"[0-9]+)?%?/", "a = 2.5%;"),
    ] {
        let target = replaced(LISTS, &[(old, new)]);
        assert_eq!(mended(LISTS, &target, &[example]).0, target);
    }
}

#[test]
fn a_new_kind_of_comment_is_skipped() {
    let target = format!(r"{LISTS}skip = /%[^\r\n]*/ ; skip = /\(\*([^*]|\*+[^*)])*\*+\)/ ;");
    let (text, _) = mended(LISTS, &target, &["a = 1; % first\nb = (* none *) 2;"]);
    assert!(text.starts_with(LISTS) && text.lines().count() == LISTS.lines().count() + 2, "{text}");
}

#[test]
fn a_check_beyond_syntax_is_reported_and_costs_no_rule() {
    let earlier = replaced(LISTS, &[("| NUMBER |", r#"| NUMBER | "@" NAME |"#)]);
    let checked = read(&earlier);
    let parser = Interpreter::new(&checked);
    // `@name` must refer to a key.
    let oracle = |text: &str| {
        let dense = text.replace([' ', '\n'], "");
        let mut names = dense.split('@').skip(1).flat_map(|it| it.split([';', ',', ']']).next());
        parser.accepts(text) && names.all(|name| format!(";{dense}").contains(&format!(";{name}=")))
    };
    let learned = refine(&earlier, oracle, &["a = 1;"]);
    assert_eq!(learned.grammar.rules, checked.grammar().rules);
    assert!(!learned.is_exact() && learned.disagreements[0].text.contains('@'));
}
