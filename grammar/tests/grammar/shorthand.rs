//! Lists, `operators` rules and fragments.

use ostend_grammar::decide::{Effort, Relation, compare};
use ostend_grammar::export::{Format, export};
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::random::{self, Features};
use ostend_grammar::{Checked, ErrorKind, Grammar, Sampler, diagram};

use crate::{assert_verdicts, grammar, read};

#[test]
fn shorthand_prints_reads_samples_and_draws() {
    for seed in 0..40 {
        let checked = random::with_shorthand(seed, Features::ALL);
        let mut normal = checked.grammar().clone();
        normal.normalize();
        assert_eq!(read(&normal.to_string()).grammar(), &normal, "seed {seed}");
        let (parser, mut sampler) = (Interpreter::new(&checked), Sampler::new(&checked, seed));
        assert!(sampler.cover().iter().all(|text| parser.accepts(text)), "{normal}");
        let drawn = diagram::svg(&checked).contains("more tightly");
        assert_eq!(drawn, normal.operators().next().is_some(), "{normal}");
    }
}

#[test]
fn the_new_words_can_still_name_rules() {
    let text = r#"a = assumed operators ; assumed = operators fragment ; operators = "o" ; fragment = "f" ;"#;
    assert_verdicts(&grammar(text), &["ofo"], &["o"]);
}

#[test]
fn faults_point_at_the_shorthand() {
    for (items, place, words) in [
        (r#"e = operators "a" { left "+" ; right "*" "+" } ;"#, r#""+""#, "listed twice"),
        (r#"e = operators "a" { postfix "a" } ;"#, r#""a""#, "both the operand"),
        (r#"e = operators "a" { left o } ; o = "+"? ;"#, "o", "must not match the empty"),
        (r#"e = operators "a" { } ;"#, "}", "expected `left`"),
        (r#"e = operators "a" { left ("+") } ;"#, "(", "one token or one rule"),
        (
            r#"e = operators a { left "+" } ; a = "x" | "if" e ;"#,
            r#"operators a { left "+" }"#,
            "after the `}`",
        ),
        (r#"s = "a" ("x" % ",") ("," "x")* ;"#, r#""x" % ",""#, "write the list as"),
        (r#"s = ("a" % ",") "b"? "b"* ;"#, r#""b"?"#, "add `!`"),
        ("s = /{A}/ ; fragment A = /a{B}/ ; fragment B = /{A}/ ;", "A = /a{B}/", "contains itself"),
        ("s = /{B}/ ; fragment A = /a/ ;", "/{B}/", "not a fragment"),
        ("s = /{A}/ ; fragment A = /a)|(b/ ;", "A = /a)|(b/", "in A:"),
        ("s = A ; fragment A = /a/ ;", "A", "is a fragment"),
        ("s = A ; A = /a/ ; fragment A = /a/ ;", "A = /a/", "defined twice"),
    ] {
        let text = format!("ostend 2\n{items}");
        let error = Checked::read(&text, "g").unwrap_err();
        assert!(error.message.contains(words), "{error}");
        assert_eq!(&text[error.places[0].span.clone()], place, "{error}");
    }
}

#[test]
fn what_doubles_at_each_level_meets_a_limit() {
    let lists = format!("s = {}\"a\"{} ;", "(".repeat(60), " % \",\")".repeat(60));
    let levels: String = (0..60).map(|n| format!("none \"o{n}\" ;")).collect();
    let fragments: String =
        (0..60).map(|n| format!("fragment F{} = /{{F{n}}}{{F{n}}}/ ;", n + 1)).collect();
    for items in [
        lists,
        format!("s = operators \"a\" {{ {levels} }} ;"),
        format!("s = /{{F60}}/ ; fragment F0 = /a/ ; {fragments}"),
    ] {
        let error = Checked::read(&format!("ostend 2\n{items}"), "g").unwrap_err();
        assert_eq!(error.kind, ErrorKind::Limit, "{error}");
    }
}

#[test]
fn braces_in_classes_and_escapes_mention_no_fragment() {
    let text =
        "ostend 2\ns          = /[]{L}]\\p{L}\\{L}{L}+/ ;\n# A digit.\nfragment L = /0|1/ ;\n";
    let checked = read(text);
    assert_eq!(checked.grammar().to_string(), text);
    assert_verdicts(&checked, &["Lé{L}01", "]a{L}1"], &["0a{L}1", "La{L}"]);
}

#[test]
fn marks_are_set_on_operators_and_keep_other_shorthand() {
    let text = "ostend 2\ne = operators a { left \"+\" } ;\na = \"x\" % \",\" | \"if\" e ;\n";
    let mut marked = Grammar::read(text).unwrap();
    marked.mark_greedy();
    assert_eq!(marked.to_string(), text.replace('}', "}!"));
    let mut settled = Grammar::read(text).unwrap();
    settled.settle_conflicts().unwrap();
    assert_eq!(settled, marked);
}

#[test]
fn a_trailing_separator_among_contextual_tokens_is_exported_and_compared() {
    let tokens = r#"contextual "end" ; NAME = /[a-z]+/ ; skip = " " ;"#;
    let short = grammar(&format!(r#"s = (NAME %% ",") "end" ; {tokens}"#));
    let long = grammar(&format!(r#"s = l "end" ; l = NAME ("," l?)? ; {tokens}"#));
    assert_verdicts(&short, &["end, a, end", "a end"], &["a, end end"]);
    assert_eq!(compare(&short, &long, &Effort::default()).relation(), Some(Relation::Equal));
    assert!(export(&short, Format::Pest, "g").unwrap().contains("s_list_1"));
}
