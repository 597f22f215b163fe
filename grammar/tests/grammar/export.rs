//! pest runs here. The other tools need `tests/tools/run`, which installs them.

mod cases;
mod logos;
mod random_tokens;
mod tools;
mod tree_sitter;

use std::fs;
use std::num::NonZero;

use ostend_grammar::export::{ExportError, Format, approximate, export};

use self::cases::{RACING, TANGLED, assert_agree, cases};
use crate::{FIXTURES, JSON, grammar, read};

/// The formats that specialise rules. The other two have their own tests.
const NOTATIONS: [Format; 5] =
    [Format::Pest, Format::Antlr4, Format::Lark, Format::Gbnf, Format::Ebnf];

fn pest_verdicts<'t>(export: &str, texts: impl Iterator<Item = &'t str>) -> String {
    // pest remembers no result, so nested look aheads can take it exponential time.
    pest::set_call_limit(NonZero::new(1_000_000));
    match pest_meta::parse_and_optimize(export) {
        Ok((_, rules)) => {
            let vm = pest_vm::Vm::new(rules);
            let mut is_slow = false;
            let verdict = |text| {
                let result = (!is_slow).then(|| vm.parse("start", text));
                let error =
                    result.and_then(Result::err).map(|it| it.variant.message().into_owned());
                is_slow |= error.as_deref() == Some("call limit reached");
                if is_slow {
                    '?'
                } else if error.is_some() {
                    '0'
                } else {
                    '1'
                }
            };
            texts.map(verdict).collect()
        }
        Err(errors) => errors[0].to_string(),
    }
}

#[test]
fn pest_gives_the_same_verdicts() {
    let cases = cases(Format::Pest, 140);
    let verdicts =
        cases.iter().map(|it| pest_verdicts(&it.export, it.inputs.iter().map(|it| &*it.0)));
    assert_agree(&cases, verdicts.collect());
}

/// A loop that read its last round twice would need 2^40 steps.
#[test]
fn pest_reads_nested_lists_once() {
    let nests = [
        (r#"list = item ("," list?)? ; item = "x" | "[" list "]" ;"#, "[x,", "x", "]"),
        (r#"s = "if" s ("else" s)?! | "do" s | "x" ;"#, "if", "x", ""),
        (r#"e = "-" e | atom ("+" e)? ; atom = "x" | "(" e ")" ;"#, "-(x+", "x", ")"),
    ];
    for (rules, open, middle, close) in nests {
        let export = export(&grammar(rules), Format::Pest, "G").unwrap();
        let text = open.repeat(40) + middle + &close.repeat(40);
        assert_eq!(
            pest_verdicts(&export, [&*text, &text[..text.len() - 1]].into_iter()),
            "10",
            "{export}"
        );
    }
}

/// In the W3C's notation a class matches only characters that XML allows.
#[test]
fn ebnf_spells_out_the_characters_that_xml_lacks() {
    let ebnf =
        export(&grammar(r"a = /[\x07-\x0B\u{FFFC}-\u{10000}]/ ;"), Format::Ebnf, "G").unwrap();
    let spelled = "[#x9#xA#xFFFC#xFFFD#x10000] | #x7 | #x8 | #xB | #xFFFE | #xFFFF\n";
    assert!(ebnf.ends_with(spelled), "{ebnf}");
    let ebnf = export(&grammar(r"line = /[^\n]+/ ;"), Format::Ebnf, "G").unwrap();
    assert!(!ebnf.contains("[^") && ebnf.contains("#x0\n    | #x1\n"), "{ebnf}");
}

#[test]
fn a_decision_that_a_format_cannot_make_is_named() {
    let marked = read("ostend 2\na = b ; b = &(\"x\"* \"y\") \"x\"* \"y\" | \"x\"* \"z\" ;");
    let contested = grammar(r#"a = "x" "=" /=?y/ | "x" "==" "z" ; default contextual ;"#);
    for format in NOTATIONS {
        let message = |checked| export(checked, format, "G").err().map(|error| error.to_string());
        assert!(message(&contested).unwrap().ends_with("\"==\" competes while `a` looks ahead"));
        if format != Format::Pest {
            assert!(message(&marked).unwrap().ends_with("the `&(…)` in `b`"));
            assert!(approximate(&marked, format, "G").unwrap().contains("may accept more"));
        }
    }
}

/// The manual shows JSON in each format.
#[test]
fn a_plain_grammar_keeps_its_rules() {
    let page =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/export.md")).unwrap();
    for format in NOTATIONS {
        let export = export(&read(JSON), format, "Json").unwrap();
        let rule = export.lines().find(|line| line.starts_with("array")).unwrap();
        assert!(page.contains(&format!("`{rule}`")), "{rule}");
        assert!(
            !export.contains("value_2")
                && !export.contains("value-2")
                && export.lines().count() < 32,
            "{export}"
        );
    }
}

#[test]
fn what_a_format_cannot_express_is_an_error() {
    let (markup, query) = (read(FIXTURES[3]), read(FIXTURES[4]));
    let (tangled, racing) = (grammar(TANGLED), grammar(RACING));
    let unclosed = grammar(r#"a = "/" "*" ; skip C = nested "/*" to "*/" ;"#);
    for format in NOTATIONS {
        let message = |checked| export(checked, format, "G").err().map(|error| error.to_string());
        if format == Format::Pest {
            assert_eq!((message(&markup), message(&query)), (None, None));
        } else {
            assert!(message(&markup).unwrap().ends_with("cannot express the echo in `element`"));
        }
        if format == Format::Lark {
            assert_eq!((message(&query), message(&racing)), (None, None));
            assert!(message(&unclosed).unwrap().contains("can spell an unclosed opener of C"));
        } else if format != Format::Pest {
            assert!(message(&query).unwrap().contains("delimiters of"));
        }
        assert_eq!(message(&tangled), None);
    }
    let knotted = grammar(&TANGLED.replace("{4}", "{5}"));
    assert_eq!(export(&knotted, Format::Lark, "G"), Err(ExportError::TooLarge));
    let levels =
        String::from_iter((0..40).map(|n| format!("e{n} = e{0} (\"+{n}+\" e{0})* ;", n + 1)));
    let deep = grammar(&format!(r#"s = e0+ ; {levels} e40 = /[a-z]+/ | "()" ; skip = " " ;"#));
    assert!(
        export(&deep, Format::Gbnf, "G").unwrap_err().to_string().contains("llama.cpp can load")
    );
    let endless = grammar(r#"a = "x"*! "x" ;"#);
    assert_eq!(export(&endless, Format::Gbnf, "G"), Err(ExportError::NoSentence));
    assert_eq!(export(&endless, Format::Antlr4, "a-b"), Err(ExportError::Name("a-b".into())));
}
