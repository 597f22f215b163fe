//! pest runs here. The other tools need `tests/tools/run`, which installs them.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use ostend_grammar::export::{ExportError, Format, export};
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::random::{self, Features};
use ostend_grammar::{Checked, Sampler};
use regex::{Captures, Regex};

use crate::{FIXTURES, JSON, grammar, read};

/// A token whose lookahead takes thousands of parts.
const TANGLED: &str = r#"a = A+ ; A = /[ab]*a[ab]{4}/ ; skip = " " ;"#;
/// Long comments that race with line comments.
const RACING: &str = r#"a = ("-" | "x" | "]")* ; skip = /[ \n]/ ; skip = /--[^\n]*/ ;
    skip = counted "--[" "="* "[" to "]" "="* "]" ;"#;

/// Names that the tools keep for themselves, every ASCII character, and awkward regexes.
const AWKWARD: [&str; 4] = [
    r#"start = root self gap "a"* ; root = ANY | EOF ; self = PUSH? grammar ; grammar = "(" ")" ;
       gap = "_" ; ANY = "1" ; EOF = "2" ; PUSH = "3" ; skip COMMENT = /#[^\n]*/ ;"#,
    r##"a = ("\\\"" | " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~" | "\x00\x7F\u{FFFF}\u{10FFFF}" | /[\]^\-\[a]/ | /x[\\"&~|]/)+ ;"##,
    r#"a = (A | B | C | D ";")* ; A = /(ab)*a/ ; B = /(x?y?)*z|0{2,4}/ ; C = /1|12|123+/ ; D = /\p{Greek}+/ ;"#,
    r#"a = "x"? "y"? "z"? ("1" | "2")? ("3" | "4")? "5"? "6"? "7"? "8"? "9"? "p"? "q"? ; skip = " " ;"#,
];

/// An export, and inputs with ostend's verdicts.
struct Case {
    source: String,
    export: String,
    inputs: Vec<(String, bool)>,
}

/// Cases for the grammars that the format can express, which must be most of them.
fn cases(format: Format, seeds: u64) -> Vec<Case> {
    let seeds = std::env::var("OSTEND_EXPORT_SEEDS").map_or(seeds, |it| it.parse().unwrap());
    let looks_ahead = matches!(format, Format::Pest | Format::Lark);
    let features =
        Features { echo: format == Format::Pest, delimited: looks_ahead, ..Features::ALL };
    let random = (0..seeds)
        .map(|it| random::grammar_with(it, if it % 3 == 0 { Features::NONE } else { features }));
    let written = AWKWARD.into_iter().chain([TANGLED, RACING]).map(grammar);
    let grammars: Vec<Checked> =
        FIXTURES.map(read).into_iter().chain(written).chain(random).collect();
    let mut cases = Vec::new();
    for checked in &grammars {
        match export(checked, format, "Case") {
            Ok(export) => cases.push(Case {
                source: checked.grammar().to_string(),
                export,
                inputs: inputs(checked),
            }),
            Err(ExportError::Unsupported(_) | ExportError::TooLarge) => {}
            Err(error) => panic!("{error}\n{}", checked.grammar()),
        }
    }
    println!("{}: {} of {} grammars exported", format.name(), cases.len(), grammars.len());
    assert!(cases.len() * 3 > grammars.len() * 2);
    cases
}

/// Sentences, texts one edit away, and sentences with their trivia taken out or put at the ends.
fn inputs(checked: &Checked) -> Vec<(String, bool)> {
    let mut sampler = Sampler::new(checked, 1);
    let samples = Vec::from_iter(
        (0..40).map_while(|_| sampler.sample_lexemes()).filter(|it| it.text.len() < 60).take(12),
    );
    let mut texts = vec![String::new(), " ".to_owned()];
    for sample in samples {
        texts.extend([sampler.mutate(&sample), sampler.mutate(&sample), sampler.mutate(&sample)]);
        texts.extend([sample.text.replace(' ', ""), sample.text.replacen(' ', "", 1)]);
        texts.extend([format!(" {}", sample.text), format!("{} ", sample.text), sample.text]);
    }
    texts.sort();
    texts.dedup();
    let interpreter = Interpreter::new(checked);
    texts
        .into_iter()
        .map(|text| (interpreter.accepts(&text), text))
        .map(|(yes, text)| (text, yes))
        .collect()
}

fn assert_agrees(case: &Case, verdicts: Vec<bool>) {
    assert_eq!(verdicts.len(), case.inputs.len());
    let wrong = case.inputs.iter().zip(verdicts).filter(|(input, verdict)| input.1 != *verdict);
    if let Some(((text, expected), _)) = wrong.min_by_key(|(input, _)| input.0.len()) {
        panic!("{text:?} should give {expected}\n{}\n{}", case.source, case.export);
    }
}

#[test]
fn pest_gives_the_same_verdicts() {
    for case in cases(Format::Pest, 120) {
        let loaded = pest_meta::parse_and_optimize(&case.export);
        let (_, rules) = loaded.unwrap_or_else(|errors| panic!("{}\n{}", errors[0], case.export));
        let vm = pest_vm::Vm::new(rules);
        assert_agrees(
            &case,
            case.inputs.iter().map(|it| vm.parse("start", &it.0).is_ok()).collect(),
        );
    }
}

/// Runs a tool that takes grammar files. It reads inputs as lines of code points, and prints a
/// line of 0s and 1s for each grammar.
fn run_tool(format: Format, command: &[&str], file: &str, convert: fn(&str) -> String) {
    let cases = cases(format, 90);
    let mut tool = Command::new(command[0]);
    tool.args(&command[1..]).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools"));
    for (index, case) in cases.iter().enumerate() {
        let folder =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}/{index}", format.name()));
        fs::create_dir_all(&folder).unwrap();
        let codes = |text: &str| {
            String::from_iter(text.chars().map(|c| format!("{} ", u32::from(c)))) + "\n"
        };
        let inputs: String = case.inputs.iter().map(|input| codes(&input.0)).collect();
        fs::write(folder.join(format!("{file}.inputs")), inputs).unwrap();
        fs::write(folder.join(file), convert(&case.export)).unwrap();
        tool.arg(folder.join(file));
    }
    let output = tool.stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success());
    let lines = String::from_utf8(output.stdout).unwrap();
    assert_eq!(lines.lines().count(), cases.len());
    for (case, line) in cases.iter().zip(lines.lines()) {
        assert_agrees(case, line.chars().map(|verdict| verdict == '1').collect());
    }
}

#[test]
#[ignore = "needs tests/tools/run"]
fn other_tools_lark() {
    run_tool(Format::Lark, &["python3", "lark_verdicts.py"], "case.lark", str::to_owned);
}

#[test]
#[ignore = "needs tests/tools/run"]
fn other_tools_antlr() {
    run_tool(Format::Antlr4, &["java", "AntlrVerdicts.java"], "Case.g4", str::to_owned);
}

#[test]
#[ignore = "needs tests/tools/run"]
fn other_tools_gbnf() {
    run_tool(Format::Gbnf, &["gbnf_verdicts"], "case.gbnf", str::to_owned);
}

/// No parser is the standard one for EBNF, so it is respelled word for word and run as GBNF.
#[test]
#[ignore = "needs tests/tools/run"]
fn other_tools_ebnf() {
    run_tool(Format::Ebnf, &["gbnf_verdicts"], "case.gbnf", |ebnf| {
        let code = Regex::new("#x([0-9A-Fa-f]+)").unwrap();
        let escapes = |text: &str| {
            code.replace_all(text, |it: &Captures| format!("\\U{:0>8}", &it[1])).into_owned()
        };
        let words =
            Regex::new(r#"/\*.*?\*/|"[^"]*"|'"'|\[[^\]]*\]|#x[0-9A-Fa-f]+|\w+|\n +"#).unwrap();
        let gbnf = words.replace_all(ebnf, |it: &Captures| match it[0].as_bytes()[0] {
            b'/' | b'\n' => " ".to_owned(),
            b'"' => it[0].replace('\\', "\\\\"),
            b'\'' => r#""\"""#.to_owned(),
            b'[' => escapes(&it[0]),
            b'#' => format!("\"{}\"", escapes(&it[0])),
            _ => format!("x-{}", it[0].replace('_', "-")),
        });
        format!("root ::= x-start\n{gbnf}")
    });
}

/// The manual shows JSON in each format.
#[test]
fn a_plain_grammar_keeps_its_rules() {
    let page =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/export.md")).unwrap();
    for format in Format::ALL {
        let export = export(&read(JSON), format, "Json").unwrap();
        let rule = export.lines().find(|line| line.starts_with("object")).unwrap();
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
    for format in Format::ALL {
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
    let endless = grammar(r#"a = "x"*! "x" ;"#);
    assert_eq!(export(&endless, Format::Gbnf, "G"), Err(ExportError::NoSentence));
    assert_eq!(export(&endless, Format::Antlr4, "a-b"), Err(ExportError::Name("a-b".into())));
}
