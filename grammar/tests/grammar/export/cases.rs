//! Grammars to export, and inputs with ostend's verdicts.

use ostend_grammar::export::{ExportError, Format, approximate, export};
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::random::{self, Features};
use ostend_grammar::{Checked, Sampler};

use super::random_tokens;
use crate::{FIXTURES, grammar, read};

/// A token whose lookahead takes thousands of parts.
pub const TANGLED: &str = r#"a = A+ ; A = /[ab]*a[ab]{4}/ ; skip = " " ;"#;
/// Long comments that race with line comments.
pub const RACING: &str = r#"a = ("-" | "x" | "]")* ; skip = /[ \n]/ ; skip = /--[^\n]*/ ;
    skip = counted "--[" "="* "[" to "]" "="* "]" ;"#;

/// Names that the tools keep for themselves, every ASCII character, and awkward regexes.
const AWKWARD: [&str; 4] = [
    r#"start = root self gap "a"* ; root = ANY | EOF ; self = PUSH? grammar ; grammar = "(" ")" ;
       gap = "_" ; ANY = "1" ; EOF = "2" ; PUSH = "3" ; skip COMMENT = /#[^\n]*/ ;"#,
    r##"a = ("\\\"" | " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~" | "\x00\x7F\u{FFFF}\u{10FFFF}" | /[\]^\-\[a]/ | /x[\\"&~|]/)+ ;"##,
    r#"a = (A | B | C | D ";")* ; A = /(ab)*a/ ; B = /(x?y?)*z|0{2,4}/ ; C = /1|12|123+/ ; D = /\p{Greek}+/ ;"#,
    r#"a = "x"? "y"? "z"? ("1" | "2")? ("3" | "4")? "5"? "6"? "7"? "8"? "9"? "p"? "q"? ; skip = " " ;"#,
];

/// Grammars that look ahead or have restrictions, with the texts that tell their ways apart.
const BEYOND_LL1: [(&str, &[&str]); 5] = [
    (
        r#"table = "{" (field ("," field)* ","?)? "}" ; field = NAME "=" value | value ;
           value = NAME | table ; NAME = /[a-z]+/ ; skip = " " ;"#,
        &["{a = b, c, {},}", "{a,,}", "{a =}", "{a , }", "{a = b = c}"],
    ),
    (
        r#"a = b "z" | "q" b ; b = "x" | "x" "y" | "x" "y" "y" ;"#,
        &["xz", "xyz", "qxyy", "qx", "qxz"],
    ),
    (
        r#"a = ("x" "y")+ "x" b ; b = ("z" "z")? "z" ; skip = " " ; tight end ;"#,
        &["xyxz", "xyxyxz z z", "xyxzz", "xyxz "],
    ),
    (
        r#"block = (loop | function | "break")* ; loop = "while" block "end" ;
           function = "function" block "end" ; only "break" in loop not across function ; skip = " " ;"#,
        &["while function end break end", "break", "while function break end end"],
    ),
    (r#"a = b | "(" c ")" ; c = a ; b = "x"? ; only b in c ;"#, &["", "x", "()", "((x))"]),
];

/// Only pest has these. A mark never backs up, and its first token is cut as the way expects.
const MARKED: [(&str, &[&str]); 4] = [
    (
        r#"block = "{" item (";" item)* "}" ; item = &(selector "{") selector block | NAME ":" NAME+ ;
           selector = (NAME | ":")+ ; NAME = /[a-z]+/ ; skip = " " ;"#,
        &["{font: a b c d; a:hover b c d {color: red}}", "{a b}", "{a:b{c:d}}"],
    ),
    (r#"a = &("a" ("b" "c")?) "a" /./+ "!" | "a" "b" "d" ;"#, &["abd", "abd!", "abc!", "ad!"]),
    (r#"a = &("x") /[a-z]/ "1" | /[a-z]/ "2" ; default contextual ;"#, &["x1", "x2", "y2"]),
    (r#"a = (&("x" "x") "x")+ "x" | &() "y" | "y" "z" ;"#, &["x", "xx", "xxx", "y", "yz"]),
];

/// Rule names that mean something to ANTLR, Java or Python.
const TAKEN_NAMES: &str = "notify depth finalize async await object clone wait list type stop accept \
    children exception terminal atn sys self nonlocal enumerate int action parent equals record var \
    mode state reset rule context prediction text line";

/// An export, and inputs with ostend's verdicts.
pub struct Case {
    source: String,
    pub export: String,
    pub inputs: Vec<(String, bool)>,
}

/// Grammars at the limits of some tool, each with inputs that no sampler would find. Every format
/// must express them.
fn extremes() -> Vec<(String, Vec<String>)> {
    let numbered = |count, item: fn(usize) -> String| Vec::from_iter((0..count).map(item));
    let around = |count: usize, item: &str| {
        Vec::from_iter([1, 999, 1000, count - 1, count, count + 1].map(|it| item.repeat(it)))
    };
    let names = Vec::from_iter(TAKEN_NAMES.split_whitespace());
    let definitions = String::from_iter(names.iter().map(|it| format!("{it} = \"<{it}>\" ;")));
    vec![
        (
            format!(
                r#"top = ({} | ATN | DFA | EMPTY)+ "." ; {definitions} ATN = "1" ; DFA = "2" ; EMPTY = "3" ;"#,
                names.join(" | ")
            ),
            vec![String::from_iter(names.iter().map(|it| format!("<{it}>"))) + "123."],
        ),
        (r"a = /[A-Z\[\\\]]+/ | /0[0-Z]/ | /1[B-z]/ ;".into(), vec!["AZ[\\]".into(), "0@".into()]),
        (r"a = /[^\n]+/ ;".into(), vec!["\0\u{1}\u{B}\u{FFFE}\u{FFFF}\u{10FFFF}".into()]),
        ("key = /[0-9a-f]{2048}/ ;".into(), around(2048, "a")),
        ("word = /[a-z]{1,2048}/ ;".into(), around(2048, "a")),
        (r#"a = A ";" ; A = /(ab){2001,}/ ; tight end ; skip = " " ;"#.into(), {
            around(2001, "ab").into_iter().map(|it| it + ";").collect()
        }),
        (r"host = /([a-z]{1,63}\.){1,127}/ ;".into(), {
            let labels = [63, 64].map(|length| "a".repeat(length) + ".");
            labels.into_iter().chain([127, 128].map(|count| "a.".repeat(count))).collect()
        }),
        (
            r#"list = "[" part "]" ; part = tail? ; tail = NUMBER ("," part)? ; NUMBER = /[0-9]+/ ;"#.into(),
            vec![format!("[{}]", "1,".repeat(10_000))],
        ),
        (
            r#"s = "if" s ("else" s)?! | "do" s | "x" ;"#.into(),
            vec!["do".repeat(3000) + "x", "ifxelse".repeat(1500) + "x"],
        ),
        (format!("a = {} ;", r#""x" "y" "#.repeat(3000)), around(3000, "xy")),
        (format!("a = {}\"x\"{} ;", r#""(" ("#.repeat(60), r#")* ")""#.repeat(60)), {
            Vec::from_iter([60, 61].map(|depth| "(".repeat(depth) + "x" + &")".repeat(depth)))
        }),
        (
            format!("a = ({})* ;", numbered(45, |it| format!("\"<{it}>\" {}", r#""x"? "y" "#.repeat(45))).join(" | ")),
            vec!["<7>".to_owned() + &"y".repeat(45)],
        ),
    ]
}

pub fn seed_count(default: u64) -> u64 {
    std::env::var("OSTEND_EXPORT_SEEDS").map_or(default, |it| it.parse().unwrap())
}

/// The fixtures, some awkward grammars, and random ones.
pub fn grammars(seeds: u64, features: Features) -> Vec<Checked> {
    let random = (0..seeds).map(|seed| {
        let checked =
            random::grammar_with(seed, if seed % 3 == 0 { Features::NONE } else { features });
        if seed % 2 == 1 { checked } else { random_tokens::respell(checked, seed) }
    });
    let random = random.chain((0..seeds / 2).map(|seed| {
        random::beyond_ll1(seed, if seed % 2 == 0 { Features::NONE } else { features })
    }));
    let random = random.chain((0..seeds / 10).map(|seed| random::with_shorthand(seed, features)));
    let written = AWKWARD.into_iter().chain([TANGLED, RACING]).map(grammar);
    FIXTURES.map(read).into_iter().chain(written).chain(random).collect()
}

/// Cases for the grammars that the format can express, which must be most of them.
pub fn cases(format: Format, seeds: u64) -> Vec<Case> {
    let looks_ahead = matches!(format, Format::Pest | Format::Lark);
    let features =
        Features { echo: format == Format::Pest, delimited: looks_ahead, ..Features::ALL };
    let grammars = grammars(seed_count(seeds), features);
    let mut cases = Vec::new();
    for checked in &grammars {
        match case(checked, format, Vec::new()) {
            // The tools take seconds to load the few that are larger.
            Ok(case) => cases.extend((case.export.len() < 40_000).then_some(case)),
            Err(ExportError::Unsupported(_) | ExportError::TooLarge) => {}
            Err(error) => panic!("{error}\n{}", checked.grammar()),
        }
    }
    println!("{}: {} of {} grammars exported", format.name(), cases.len(), grammars.len());
    assert!(cases.len() * 3 > grammars.len() * 2);
    let marked = MARKED.into_iter().filter(|_| format == Format::Pest);
    let owned = |(rules, texts): (&str, &[&str])| {
        (rules.to_owned(), texts.iter().map(|&it| it.to_owned()).collect())
    };
    for (rules, texts) in BEYOND_LL1.into_iter().chain(marked).map(owned).chain(extremes()) {
        let case = case(&read(&format!("ostend 2\n{rules}")), format, texts);
        cases.push(case.unwrap_or_else(|error| panic!("{error}\n{rules}")));
    }
    cases
}

pub fn case(
    checked: &Checked,
    format: Format,
    mut texts: Vec<String>,
) -> Result<Case, ExportError> {
    let (export, is_exact) = match export(checked, format, "Case") {
        Err(ExportError::Wider(_)) => (approximate(checked, format, "Case")?, false),
        exact => (exact?, true),
    };
    if texts.is_empty() {
        texts = sampled_texts(checked);
    }
    let interpreter = Interpreter::new(checked);
    let verdicts = Vec::from_iter(texts.iter().map(|text| interpreter.accepts(text)));
    let inputs = texts.into_iter().zip(verdicts).filter(|input| is_exact || input.1).collect();
    Ok(Case { source: checked.grammar().to_string(), export, inputs })
}

/// Sentences, texts one edit away, and sentences with their trivia taken out or put at the ends.
fn sampled_texts(checked: &Checked) -> Vec<String> {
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
    texts
}

/// Each line has a tool's verdicts on one case as 0s and 1s, or else what went wrong. A `?` stands
/// for an input that would take the tool too long.
pub fn assert_agree(cases: &[Case], lines: Vec<String>) {
    assert_eq!(lines.len(), cases.len());
    let verdicts = lines.concat();
    let mut faults = Vec::new();
    for (case, line) in cases.iter().zip(lines) {
        let fault = if line.len() == case.inputs.len() && line.chars().all(|c| "01?".contains(c)) {
            let pairs = case.inputs.iter().zip(line.chars());
            let wrong =
                pairs.filter(|(input, verdict)| *verdict == if input.1 { '0' } else { '1' });
            let shortest = wrong.map(|it| it.0).min_by_key(|input| input.0.len());
            shortest.map(|(text, expected)| format!("{text:?} should give {expected}"))
        } else {
            Some(line)
        };
        faults.extend(
            fault.map(|it| format!("{it:.300}\n{:.2000}\n{:.3000}", case.source, case.export)),
        );
    }
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} differ:\n{}",
        faults.len(),
        faults[..faults.len().min(3)].join("\n")
    );
    println!("{} of {} inputs without a verdict", verdicts.matches('?').count(), verdicts.len());
    assert!(verdicts.matches('?').count() * 8 < verdicts.len());
}
