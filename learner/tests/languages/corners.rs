//! Oracles with corners that real parsers have.

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Caveat, Checked};
use ostend_learner::{Example, Learned, Options, Progress};

fn learn(mut oracle: impl FnMut(&str) -> bool, examples: &[&str], options: &Options) -> Learned {
    let example = |text: &&str| Example { name: (*text).to_owned(), text: (*text).to_owned() };
    let examples: Vec<Example> = examples.iter().map(example).collect();
    ostend_learner::learn(&examples, &mut oracle, options, &mut |_| {}).unwrap()
}

/// Learns the language of a grammar.
fn relearn(target: &str, examples: &[&str], options: &Options) -> Learned {
    let target = Checked::read(&format!("ostend 1\n{target}"), "target").unwrap();
    let parser = Interpreter::new(&target);
    learn(|text| parser.accepts(text), examples, options)
}

#[track_caller]
fn assert_verdicts(learned: &Learned, accepted: &[&str], rejected: &[&str]) {
    let grammar = Checked::new(learned.grammar.clone()).unwrap();
    let parser = Interpreter::new(&grammar);
    for (texts, verdict) in [(accepted, true), (rejected, false)] {
        for text in texts {
            assert_eq!(parser.accepts(text), verdict, "{text:?} in\n{}", learned.grammar);
        }
    }
}

#[test]
fn a_limit_on_large_numbers_is_reported_and_not_counted_in_states() {
    let is_number =
        |item: &str| item.bytes().all(|byte| byte.is_ascii_digit()) && item.parse::<u32>().is_ok();
    let oracle = |text: &str| text.split('/').all(is_number);
    let learned = learn(oracle, &["7", "12/0/4567", "1000000/25"], &Options::default());
    assert_verdicts(&learned, &["9999999999/3"], &["1//2", ""]);
    assert!(!learned.is_exact());
    assert!(learned.notices.iter().any(|it| it.contains("size of numbers")), "{learned:?}");
}

#[test]
fn what_follows_a_nul_is_not_learned_as_syntax() {
    let is_sum = |text: &str| text.split('+').all(|term| term == "x");
    let oracle = |text: &str| text.split('\0').next().is_some_and(is_sum);
    let learned = learn(oracle, &["x", "x+x+x"], &Options::default());
    assert_verdicts(&learned, &["x+x"], &["x\0", "x\0+"]);
    assert_eq!(learned.grammar.caveats, [Caveat::Reject("x\0".to_owned())]);
    assert!(learned.notices.iter().any(|it| it.contains("NUL")));
}

#[test]
fn nor_is_the_rest_of_a_word_after_a_nul() {
    let is_term = |term: &str| term.split('\0').next() == Some("x") && !term.contains(' ');
    let learned = learn(|text| text.split('+').all(is_term), &["x", "x+x+x"], &Options::default());
    assert_verdicts(&learned, &["x+x"], &["x\0q", "x\0+x"]);
    assert!(learned.is_exact());
}

#[test]
fn a_clause_that_no_example_shows_is_found_from_the_dictionary() {
    let target = r#"program = step* ;
        step = NAME ";" | "{" program "}" | "when" "(" NAME ")" step ("otherwise" step)?! ;
        NAME = /[a-z]+/ ; skip = / +/ ;"#;
    let examples = ["go; { stop; }", "when (hot) { cool; rest; }", "when (a) when (b) c; d;"];
    let dictionary = ["banana", "otherwise"].map(str::to_owned).to_vec();
    let learned = relearn(target, &examples, &Options { dictionary, ..Options::default() });
    let nested = "when (a) when (b) c; otherwise { } otherwise e;";
    assert_verdicts(&learned, &[nested, "banana;"], &["a; otherwise b;", "otherwise;"]);
}

#[test]
fn a_comment_may_be_allowed_only_between_entries_though_line_ends_are_trivia() {
    let target = r#"entries = (NOTE | "put" NUMBER "at" NUMBER)* ;
        NOTE = /#[^\n]*\n/ ; NUMBER = /[0-9]+/ ; skip = /[ \n]+/ ;"#;
    let examples = ["put 1 at 2\n", "# a note\nput 3\nat 45\nput 6 at 7\n"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(&learned, &["#x\n# y\nput 1 at 1 # z\nput 2 at 2"], &["put 1 # x\nat 2"]);
}

#[test]
fn an_element_is_one_rule_though_comments_may_stand_around_it_and_inside() {
    let target = r#"default contextual ;
        document = (" " | NOTE)* element (" " | NOTE)* ;
        element = "<" name:NAME ("/>" | ">" (TEXT | NOTE | element)* "</" $name ">") ;
        NAME = /[a-z]+/ ; TEXT = /[^<]+/ ; NOTE = /<![^!]*!>/ ;"#;
    let examples =
        ["<! a <b !> <doc><p>one</p><!x!> two<br/></doc> ", "<a><b><c>d</c></b></a><!!>"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(
        &learned,
        &[" <x><!<y!>t<y/></x><!z!> "],
        &["<x></y>", "<x<!!>/>", "t<x/>", "<x/><y/>"],
    );
    let grammar = learned.grammar.to_string();
    assert!(grammar.matches("$name").count() == 1 && grammar.contains("\nelement "), "{grammar}");
}

#[test]
fn a_mark_that_no_example_shows_is_learned_once_for_all_fields() {
    let field = r#"(/[a-z]/ | /%([a-z]|[0-9]{1,4})/)+"#;
    let fields = [":", ";", "=", ",", "!", "?", "/"].map(|mark| format!("field {mark:?}"));
    let target = format!("default contextual ; line = {} ; field = {field} ;", fields.join(" "));
    let learned = relearn(&target, &["ab:c;de=f,g!hi?j/"], &Options::default());
    assert_verdicts(&learned, &["x:y%12;z=w,vv!%u?t/"], &["x:yy;z=w,vv!u?/", "x%:y;z=w,v!u?t/"]);
    assert!(
        learned.is_exact() && learned.grammar.to_string().lines().count() < 20,
        "{}",
        learned.grammar
    );
}

#[test]
fn a_day_depends_on_its_month() {
    let is_date = |text: &str| {
        let fields = Vec::from_iter(text.split('-'));
        let field = |at: usize, width: usize| {
            let digits = fields[at].bytes().all(|it| it.is_ascii_digit());
            fields[at].parse::<usize>().ok().filter(|_| digits && fields[at].len() == width)
        };
        let lengths = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        fields.len() == 3
            && field(0, 4).is_some()
            && (field(1, 2).zip(field(2, 2))).is_some_and(|(month, day)| {
                lengths.get(month).is_some_and(|&n| (1..=n).contains(&day))
            })
    };
    let examples = ["2019-07-17", "1987-12-30", "2024-02-01"];
    let learned = learn(is_date, &examples, &Options::default());
    assert_verdicts(
        &learned,
        &["2001-08-31", "2001-02-28", "2001-04-30"],
        &["2001-02-30", "2001-09-31", "2001-13-01", "2001-01-00"],
    );
}

#[test]
fn variables_nest_in_values_but_not_in_constants() {
    let target = r#"calls = ("run" "(" value ")" | "let" NAME "=" constant)+ ;
        value = NUMBER | NAME | "$" NAME | "[" value* "]" ;
        constant = NUMBER | NAME | "[" constant* "]" ;
        NAME = /[a-z]+/ ; NUMBER = /[0-9]+/ ; skip = / +/ ;"#;
    let examples = ["run($a) run([1 b [2]])", "let a = [[x] 3] let b = 4", "run([]) let c = d"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(&learned, &["run([[1 [$x]] $y])"], &["let a = $b", "let a = [[$b]]"]);
}

#[test]
fn a_name_may_end_in_the_mark_that_follows_it() {
    let target = r#"path = (NAME | "*") ("/" (NAME | "*"))* ("?" NAME "=" NAME)? ;
        NAME = /[a-z]+[?!]?/ ;"#;
    let examples = ["ab/c!/*", "*?k=v", "is?/x", "go!/*?a?=b!", "x"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(&learned, &["a!?b=c", "*/a??b=c"], &["a?b=c"]);
}

#[test]
fn a_keyword_in_any_case_is_found_behind_a_name() {
    let target = r#"list = "[" (NAME | "none"i)* "]" ; NAME = /[a-z]+/ ; skip = / +/ ;"#;
    let learned = relearn(target, &["[a none]", "[ bc d ]", "[]"], &Options::default());
    assert_verdicts(&learned, &["[NONE nOne x]"], &["[ONE]"]);
}

#[test]
fn a_name_with_a_dash_is_told_from_a_difference() {
    let target = r#"steps = (NAME "=" term ("-" term)* ";")* ; term = NAME | NUMBER ;
        NAME = /[a-z][a-z0-9]*(-[a-z0-9]+)*/ ; NUMBER = /[0-9]+/ ; skip = / +/ ;"#;
    let examples = ["max-size = a-b-1 - 2;", "x = 1; n2 = x - y;"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(&learned, &["a-0 = a;"], &["a - 0 = a;", "a- = a;"]);
}

#[test]
fn a_tripled_quote_stays_whole_where_strings_may_stand_in_a_row() {
    let target = r#"steps = ("say" (LONG | SHORT)+ ";")* ;
        LONG = /"""("{0,2}[^"])*"""/ ; SHORT = /"[^"\n]*"/ !/"/ ; skip = /[ \n]+/ ;"#;
    let examples = ["say \"\"\"one\ntwo\"\"\";", "say \"a\" \"b\"; say \"\"\"it \"is\" so\"\"\";"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(&learned, &["say \"x\" \"\"\"a\n\"b\"\"\";"], &["say \"a\nb\";"]);
}

#[test]
fn an_opener_that_counts_may_be_long_and_start_like_a_line_comment() {
    let target = r##"file = ((NAME "=" NAME)? "\n")* ; NAME = /[a-z]+/ ; skip = " " ;
        skip LINE = /#([^\[\n][^\n]*)?/ ; skip BLOCK = counted "#[" "="* "[" to "]" "="* "]" ;"##;
    let fills = "=".repeat(40);
    let long = format!("a = b\n#[{fills}[ note\nSome (text), here.\n]{fills}]\nc = d\n");
    let examples = ["a = b # one\n", "# two\nkey = value\n", &long];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(&learned, &["#[=[\n?]]\n]=]\na = b\n"], &["#[=[\n?\n]]\na = b\n"]);
}

#[test]
fn a_mark_may_start_like_a_comment_that_no_example_has() {
    let target = r##"items = (("#[" NAME "]")? "item" NAME ";")* ; NAME = /[a-z]+/ ;
        skip = /[ \n]+/ ; skip LINE = /#([^\[\n][^\n]*)?/ ;"##;
    let examples = ["item a;", "item a;\nitem b;", "item c; #[old] item d;"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(&learned, &["#[ new ] item a; # b"], &["#[] item a;", "#?[ a ] ;\n]"]);
    assert!(learned.grammar.to_string().contains("\"#[\""), "{}", learned.grammar);
}

#[test]
fn a_string_with_a_mark_before_its_quote_may_hold_code() {
    let target = r#"steps = ("say" (PLAIN | FORMAT) ";")* ; skip = /[ \n]+/ ; PLAIN = /"[^"\n]*"/ ;
        FORMAT = /\$"([^"\n{}]|\{ *[a-z]+ *\})*"/ ;"#;
    let examples = ["say \"a\";", "say $\"so\";", "say \"b\"; say $\"it is {what}, {who}!\";"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(&learned, &["say $\"{a}{b}{c} ?\";"], &["say $\"{a};", "say $ \"a\";"]);
}

#[test]
fn code_may_start_a_string_whose_quote_can_be_tripled() {
    let target = r#"steps = ("say" (LONG | SHORT) ";")* ; skip = /[ \n]+/ ;
        LONG = /"""("{0,2}[^"])*"""/ ; SHORT = /"([^"\n\\]|\\[n"]|\\\( *[a-z]+ *\))*"/ !/"/ ;"#;
    let examples = ["say \"a\";", r#"say "it is \(what)\n";"#, "say \"\"\"one\ntwo, \"\"\";"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(&learned, &[r#"say "\(a) or \(b)";"#], &[r#"say "\(a";"#]);
}

#[test]
fn each_base_has_its_own_digits() {
    let target = r#"list = NUMBER ("," NUMBER)* ; skip = " " ;
        NUMBER = /0x[0-9a-f]+|0o[0-7]+|0b[01]+|[0-9]+/ ;"#;
    let learned = relearn(target, &["12, 0x1f", "7", "0 , 305, 0xa0"], &Options::default());
    assert_verdicts(&learned, &["0o17, 0b10, 0xf9"], &["0o19", "0b12", "0b1f", "0of"]);
}

#[test]
fn two_kinds_of_number_may_overlap_though_neither_holds_the_other() {
    let target = r#"default contextual ; skip = " " ;
        list = ("at" RATE | "size" SIZE | "mask" MASK) % "," ;
        RATE = /[0-9]+\.[0-9]+/ ; SIZE = /[1-9][0-9]*/ ; MASK = /0[0-9]*|[0-9]{3,}/ ;"#;
    let examples =
        ["at 1.5", "size 27", "mask 0123", "mask 755, size 12", "size 4096, mask 0, mask 644"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(&learned, &["size 100, mask 100, mask 07, size 9"], &["size 07", "mask 12"]);
}

#[test]
fn a_small_language_takes_few_queries() {
    let target = r#"sum = term (("+" | "*") term)* ; term = /[0-9]+/ | "(" sum ")" ;"#;
    let learned = relearn(target, &["1+2", "(30*4)+5", "((6))*78"], &Options::default());
    assert_verdicts(&learned, &["(1+(23*4))*5+6"], &["1+", "(1", "1(2)", "()"]);
    assert!(learned.is_exact() && learned.queries < 1_200, "{} queries", learned.queries);
}

#[test]
fn the_queries_left_are_foretold_within_the_limit() {
    let examples = [Example { name: "sum".to_owned(), text: "x+x+x".to_owned() }];
    let mut oracle = |text: &str| text.split('+').all(|term| term == "x");
    let (options, mut totals) =
        (Options { max_queries: Some(5_000), ..Options::default() }, vec![]);
    let mut note = |it: &Progress| totals.extend(it.queries_left.map(|left| it.queries + left));
    ostend_learner::learn(&examples, &mut oracle, &options, &mut note).unwrap();
    assert_eq!(totals.first(), Some(&5_000));
    assert!(totals.last() < totals.first(), "{totals:?}");
}

#[test]
fn a_byte_order_mark_may_start_a_text_and_changes_nothing_else() {
    let target = r##"ostend 1
        file = (NAME "=" NAME ";")* ;
        NAME = /[a-z]+/ ;
        skip = /[ \n]+/ ;
        skip = /#[^\n]*/ ;"##;
    let target = Checked::read(target, "target").unwrap();
    let parser = Interpreter::new(&target);
    let oracle = |text: &str| parser.accepts(text.strip_prefix('\u{FEFF}').unwrap_or(text));
    for marks in [["\u{FEFF}", ""], ["\u{FEFF}"; 2]] {
        let examples =
            [0, 1].map(|at| [marks[at], ["# one\na = b;\n", "c = d; e = f;"][at]].concat());
        let learned = learn(oracle, &[&examples[0], &examples[1]], &Options::default());
        assert!(learned.is_exact(), "{}", learned.grammar);
        let accepted = ["# c\na=b;", " a=b;", "\u{FEFF}a=b;", "\u{FEFF} # c\n", "\u{FEFF}"];
        assert_verdicts(
            &learned,
            &accepted,
            &[" \u{FEFF}a=b;", "a=b;\u{FEFF}", "\u{FEFF}\u{FEFF}"],
        );
        assert!(Checked::read(&learned.grammar.to_string(), "learned").is_ok());
    }
}

#[test]
fn code_is_learned_though_the_oracle_takes_any_text_before_it() {
    let target = r#"ostend 1
        code = (NAME "=" NAME ";")* ;
        NAME = /[a-z]+/ ;
        skip = /[ \n]+/ ;"#;
    let target = Checked::read(target, "target").unwrap();
    let parser = Interpreter::new(&target);
    let oracle = |text: &str| text.split_once("<%run").is_none_or(|it| parser.accepts(it.1));
    let learned = learn(oracle, &["<%run\na = b;\n", "<%run c = d; e = f;"], &Options::default());
    assert_verdicts(&learned, &["<%run x=y;y=z;z=x;"], &["<%run x=;", "<%run x=y", "text"]);
    assert!(learned.grammar.inexact_reasons().any(|it| it.contains("any text before")));
}

#[test]
fn a_document_is_learned_though_the_oracle_stops_reading_at_its_end() {
    let target = r#"ostend 1
        block = "{" (NAME "=" (NAME | block) ";")* "}" ;
        NAME = /[a-z]+/ ; skip = /[ \n]+/ ; skip COMMENT = /#[^\n]*/ ;"#;
    let target = Checked::read(target, "target").unwrap();
    let parser = Interpreter::new(&target);
    let oracle = |text: &str| text.match_indices('}').any(|it| parser.accepts(&text[..=it.0]));
    let examples = ["{ a = { b = c; }; } # end\n", "# top\n{ d = e; f = {}; }\n"];
    let learned = learn(oracle, &examples, &Options::default());
    assert_verdicts(&learned, &["{x={y={};z=z;};} #"], &["{x={};", "{x={}}", "{} x", "{}{}"]);
    assert!(learned.grammar.inexact_reasons().any(|it| it.contains("any text after")));
}

#[test]
fn a_quoted_character_may_have_a_prefix_and_start_like_a_label() {
    let target = r#"steps = ("let" NAME "=" value ";" | "goto" "'" NAME ";")+ ;
        value = NAME | CHARACTER | BYTE | "(" value % "," ")" ;
        CHARACTER = /'[^']'/ ; BYTE = /b'[^']'/ ; NAME = /[a-z]+/ ; skip = / +/ ;"#;
    let examples =
        ["goto 'top;", "let a = b'.';", "let ab = c; let d = 'n';", "let e = (f, 'm', b'x');"];
    let learned = relearn(target, &examples, &Options::default());
    assert_verdicts(
        &learned,
        &["let x = (b'+', '-', b'y', b);"],
        &["let b'x' = y;", "let x = b'yz';"],
    );
}

#[test]
fn an_only_example_was_not_predicted() {
    let target = r#"pair = NAME "=" NAME ; NAME = /[a-z]+/ ; skip = " " ;"#;
    let predicted = |examples| relearn(target, examples, &Options::default()).predicted;
    assert_eq!([predicted(&["a = b"]), predicted(&["a = b", "cd = ef"])], [0, 1]);
}
