//! What comes back when the network of a written grammar is turned into a grammar again.

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Grammar, Sampler};
use ostend_learner::network::{
    Move, Network, Nonterminal, NonterminalId, State, StateId, Symbol, Terminals,
};
use ostend_learner::present::{self, PresentError};

use crate::networks;
use crate::simulation::class;

fn read(text: &str) -> Checked {
    let text = if text.starts_with("ostend") { text.into() } else { format!("ostend 1\n{text}") };
    let mut grammar = Grammar::read(&text).unwrap();
    grammar.mark_greedy_ll1();
    Checked::new(grammar).unwrap()
}

/// The declarations of a grammar, each on one line with single spaces, once it has been seen to
/// agree with `original` on samples and near misses of both.
fn declarations(original: &Checked, made: Grammar) -> Vec<String> {
    let made = Checked::new(made).unwrap();
    let (ours, theirs) = (Interpreter::new(&made), Interpreter::new(original));
    for mut sampler in [Sampler::new(original, 1), Sampler::new(&made, 1)] {
        for _ in 0..150 {
            let sample = sampler.sample_lexemes().unwrap();
            for text in [sampler.mutate(&sample), sample.text] {
                assert_eq!(ours.accepts(&text), theirs.accepts(&text), "{text:?}");
            }
        }
    }
    let text = made.grammar().to_string();
    let tidy = |it: &str| it.split_whitespace().collect::<Vec<_>>().join(" ");
    text["ostend 1".len()..].split_terminator(" ;\n").map(tidy).collect()
}

pub fn rewritten(text: &str) -> Vec<String> {
    let original = read(text);
    let (network, terminals) = networks::of_grammar(&original);
    declarations(&original, present::grammar(&network, &terminals).unwrap())
}

fn folded(regex: &str) -> Vec<String> {
    let (network, terminals) = networks::of_regex(regex);
    let original = read(&format!("start = /{}/ ;", regex.replace('/', r"\/")));
    declarations(&original, present::grammar(&network, &terminals).unwrap())
}

/// Checks that a grammar comes back as it was written.
fn survives(lines: &[&str]) {
    assert_eq!(rewritten(&(lines.join(" ;\n") + " ;\n")), lines);
}

#[test]
fn nested_data_gets_its_usual_rules() {
    survives(&[
        r#"value = "true" | "null" | NUMBER | STRING | array | object"#,
        r#"array = "[" (value % ",")? "]""#,
        r#"object = "{" (member % ",")? "}""#,
        r#"member = STRING ":" value"#,
        r"NUMBER = /-?(0|[1-9][0-9]*)(\.[0-9]+)?([Ee][+\-]?[0-9]+)?/",
        r#"STRING = /"([^\x00-\x1F"\\]|\\([nt"\\]|u[A-Fa-f0-9]{4}))*"/"#,
    ]);
}

#[test]
fn statements_keep_their_recursion_and_the_dangling_else() {
    survives(&[
        r#"stmt = ";" | while_stmt | if_stmt | block"#,
        r#"while_stmt = "while" condition:paren_expr stmt"#,
        r#"if_stmt = "if" condition:paren_expr stmt ("else" otherwise:stmt)?!"#,
        r#"block = "{" stmt* "}""#,
        r#"paren_expr = "(" expr ")""#,
        r#"expr = assumed operators primary { left "+" "-" }"#,
        "primary = NAME | paren_expr",
        r"NAME = /\p{L}[\p{L}0-9]*/",
        "skip = / +/",
        r"skip BLOCK_COMMENT = /<#([^#]|#+[^#>])*#+>/",
    ]);
}

#[test]
fn a_list_with_a_trailing_separator_needs_no_recursion() {
    let lines = rewritten(r#"v = "0" | "[" l "]" ; l = v ("," l?)? ;"#);
    assert_eq!(lines, [r#"term = "0" | array"#, r#"array = "[" (term %% ",") "]""#]);
}

#[test]
fn a_tail_call_after_a_whole_phrase_becomes_a_loop() {
    let lines = rewritten(r#"e = ("x" | "(" e ")") (("+" | "*") e)? ;"#);
    assert_eq!(lines[0], r#"expr = assumed operators primary { left "+" ; left "*" }"#);
}

#[test]
fn a_keyword_that_may_be_any_name_becomes_contextual() {
    let text = r#"s = ("let" n "=" n)+ ; n = N | "let" ; N = /[a-z]+/ ; skip = / / ;"#;
    let lines = rewritten(text);
    assert!(lines.contains(&r#"contextual "let""#.into()), "{lines:#?}");
    assert!(lines.iter().any(|it| it.ends_with(r#"= "let" NAME "=" NAME"#)), "{lines:#?}");
}

#[test]
fn only_unused_tokens_that_reserve_something_stay() {
    let lines = rewritten(r#"s = N+ ; N = /[a-z]+/ ; reserved "goto" "%" ; skip = / / ;"#);
    assert!(lines.contains(&r#"reserved "goto""#.into()), "{lines:#?}");
}

#[test]
fn tokens_that_move_alike_are_united() {
    let lines = rewritten(r#"s = (A | B) "!" ; A = /[0-9]+/ ; B = /[0-9]+\.[0-9]+/ ;"#);
    assert_eq!(lines, [r#"document = NUMBER "!""#, r"NUMBER = /[0-9]+(\.[0-9]+)?/"]);
}

#[test]
fn large_languages_stay_about_as_short_as_they_were_written() {
    for text in [include_str!("written/script.ostend"), include_str!("written/schema.ostend")] {
        let lines = rewritten(text);
        let size = |text: &str| text.split_whitespace().count();
        assert!(lines.len() <= 45, "{lines:#?}");
        assert!(size(&lines.join(" ")) * 4 <= size(text) * 5, "{lines:#?}");
    }
}

#[test]
fn characters_fold_into_fields() {
    assert_eq!(
        folded(r#"(([^",\n][^,\n]*|"([^"]|"")*")?(,([^",\n][^,\n]*|"([^"]|"")*")?)*\n)+"#),
        [
            "lines = line+",
            r#"line = (field? % ",") "\n""#,
            "field = STRING | TEXT",
            r#"STRING = /("[^"]*")+/"#,
            r#"TEXT = /[^\n",][^\n,]*/"#,
        ]
    );
    let octet = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
    let address = folded(&format!(r"{octet}(\.{octet}){{3}}"));
    assert_eq!(address[0], r#"document = NUMBER "." NUMBER "." NUMBER "." NUMBER"#);
}

#[test]
fn line_ends_bind_more_loosely_than_other_separators() {
    let field = r#"([^",\n][^,\n]*|"[^"]*")"#;
    let lines = folded(&format!(r"{field}([,\n]{field})*"));
    assert_eq!(lines[..2], [r#"rows = row % "\n""#, r#"row = field % ",""#]);
}

#[test]
fn required_spaces_belong_to_the_operators_between_them() {
    let lines = folded("if (yes|no)( & (yes|no))* then stop");
    let expected =
        [r#"document = "if " condition:expr " then " "stop""#, r#"expr = operand % " & ""#];
    assert_eq!(lines[..2], expected);
}

#[test]
fn a_comment_a_key_and_a_value_are_one_token_each() {
    let lines = folded(r"((#[^\n]*|\[[a-z]+\]|[a-z]+=[^\n]*)?\n)+");
    for wanted in [r"COMMENT = /#[^\n]*/", r#"assignment = NAME "=" TEXT?"#] {
        assert!(lines.iter().any(|it| it.ends_with(wanted)), "{lines:#?}");
    }
}

/// A symbol, the nonterminal that is called on it, and the target.
type Edge = (u16, Option<usize>, usize);

fn nonterminal(states: &[(bool, &[Edge])]) -> Nonterminal {
    let step = |&(symbol, call, target): &Edge| {
        (Symbol(symbol), Move { call: call.map(NonterminalId), target: StateId(target) })
    };
    let state = |&(accepting, moves): &(bool, &[_])| State {
        accepting,
        moves: moves.iter().map(step).collect(),
    };
    Nonterminal { states: states.iter().map(state).collect() }
}

#[test]
fn a_network_without_a_grammar_is_an_error() {
    let terminals = Terminals::Characters(vec![class("a")]);
    let grammar = |nonterminals| present::grammar(&Network { nonterminals }, &terminals);
    assert_eq!(grammar(Vec::new()), Err(PresentError::Empty));
    let dangling = PresentError::Dangling { nonterminal: 0, state: 0 };
    assert_eq!(grammar(vec![nonterminal(&[(true, &[(0, None, 7)])])]), Err(dangling));
    // The callee swallows the `a` that its caller needs.
    let caller = nonterminal(&[(false, &[(0, Some(1), 1)]), (false, &[(0, None, 2)]), (true, &[])]);
    assert_eq!(
        grammar(vec![caller, nonterminal(&[(true, &[(0, None, 0)])])]),
        Err(PresentError::Empty)
    );
}
