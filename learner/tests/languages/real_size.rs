//! Folders of real size, with a grammar as the oracle.

use std::collections::BTreeSet;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Sampler};
use ostend_learner::{Example, Options};

const LUA: &str = include_str!("../oracles/lua.ostend");

fn samples(grammar: &Checked, seed: u64, count: usize) -> BTreeSet<String> {
    let mut sampler = Sampler::new(grammar, seed);
    (0..count).map_while(|_| sampler.sample()).collect()
}

/// The share of `texts` that a parser accepts.
fn share(parser: &Interpreter, texts: &BTreeSet<String>) -> f64 {
    texts.iter().filter(|it| parser.accepts(it)).count() as f64 / texts.len() as f64
}

/// Learns from so many samples of a grammar, within a number of queries and of rules. Returns the result.
#[track_caller]
fn assert_learned(target: &str, files: usize, most_queries: usize, most_rules: usize) -> String {
    assert_learned_despite(|_| false, target, files, most_queries, most_rules)
}

/// The same, with an oracle that also takes the texts of a `quirk`.
#[track_caller]
fn assert_learned_despite(
    quirk: impl Fn(&str) -> bool,
    target: &str,
    files: usize,
    most_queries: usize,
    most_rules: usize,
) -> String {
    let target = Checked::read(target, "target").unwrap();
    let oracle = Interpreter::new(&target);
    let files = samples(&target, 1, files).into_iter().enumerate();
    let files = Vec::from_iter(files.map(|(at, text)| Example { name: at.to_string(), text }));
    let mut accepts = |text: &str| oracle.accepts(text) || quirk(text);
    let learned = ostend_learner::learn(&files, &mut accepts, &Options::default(), &mut |_| {});
    let learned = learned.unwrap();

    let grammar = Checked::new(learned.grammar.clone()).unwrap();
    let recall = share(&Interpreter::new(&grammar), &samples(&target, 2, 500));
    let precision = share(&oracle, &samples(&grammar, 3, 500));
    let (queries, rules) = (learned.queries, learned.grammar.rules.len());
    assert!(
        recall.min(precision) >= 0.97 && queries <= most_queries && rules <= most_rules,
        "recall {recall}, precision {precision}, {queries} queries:\n{}",
        learned.grammar
    );
    learned.grammar.to_string()
}

#[test]
fn lua_is_learned_from_two_hundred_files() {
    assert_learned(LUA, 200, 60_000, 60);
}

#[test]
fn a_soft_keyword_by_itself_is_a_statement_and_not_a_name() {
    let target = r#"ostend 2
        steps = step+ ;
        step  = "give" sum? ";" | "while" "(" sum ")" step | "{" steps? "}" | sum ";" ;
        sum   = term (("+" | "-" | "*" | "/" | "<" | "==") term)* ;
        term  = (NAME | NUMBER | "(" sum ")") ("." NAME)* ;
        contextual "give" "while" ;
        NAME = /[a-z]+/ ; NUMBER = /[0-9]+/ ; skip = /[ \n]+/ ;"#;
    assert_learned(target, 1500, 20_000, 20);
}

const SUM: &str = r#"
    sum  = term % ("+" | "-" | "*" | "<") ;
    term = (NAME | NUMBER | "(" sum ")") ("." NAME | "[" sum "]")* ;
    NAME = /[a-z]+/ ; NUMBER = /[0-9]+/ ; skip = /[ \n]+/ ;"#;

#[test]
fn blocks_are_told_by_their_indentation() {
    let target = r#"ostend 2
        steps = step+ ;
        step  = "while" sum ":" NEWLINE INDENT steps DEDENT | "let" NAME "=" sum NEWLINE ;
        NEWLINE = line end except in "(" ")" "[" "]" ; INDENT = indent ; DEDENT = dedent ;"#;
    let learned = assert_learned(&[target, SUM].concat(), 600, 40_000, 25);
    assert!(learned.contains("= indent ;"), "{learned}");
}

#[test]
fn a_line_break_stands_for_a_semicolon() {
    let target = r#"ostend 2
        steps = step+ ;
        step  = "while" "(" sum ")" "{" steps "}" | "let" NAME "=" sum (";" | END) ;
        END   = line end where needed ;"#;
    let learned = assert_learned(&[target, SUM].concat(), 600, 40_000, 25);
    assert!(learned.contains("= line end where needed ;"), "{learned}");
}

#[test]
fn a_directive_ends_with_its_line() {
    let target = r##"ostend 2
        steps = step+ ;
        step  = "while" "(" sum ")" "{" (IF NAME NEWLINE)? steps "}" | "let" NAME "=" sum ";" | sum "?" sum ";"
              | "give" sum ";" | "show" sum % "," ";" ;
        IF    = /# *if/ !/[a-z0-9]/ ;
        contextual NEWLINE = line end ;"##;
    let learned = assert_learned(&[target, SUM].concat(), 600, 40_000, 25);
    assert!(learned.contains("= line end ;"), "{learned}");
}

#[test]
fn a_directive_that_needs_its_line_break_may_not_end_the_file() {
    let target = r##"ostend 2
        steps = (step | IF NAME NEWLINE)+ ;
        step  = "while" "(" sum ")" "{" steps "}" | "let" NAME "=" sum ";" | sum "?" sum ";"
              | "give" sum ";" | "show" sum % "," ";" ;
        IF    = /# *if/ !/[a-z0-9]/ ;
        contextual NEWLINE = line break ;"##;
    let learned = assert_learned(&[target, SUM].concat(), 600, 40_000, 25);
    assert!(learned.contains("= line break ;"), "{learned}");
}

#[test]
fn a_line_break_ends_the_items_in_brackets_too() {
    let target = r#"ostend 2
        steps = step+ ;
        step  = ("while" sum "{" steps "}" | "let" NAME "=" sum | "use" "(" (NAME end)* ")") end ;
        end   = ";" | END ;
        contextual END = line end ;"#;
    let learned = assert_learned(&[target, SUM].concat(), 600, 40_000, 25);
    assert!(learned.contains("= line end ;"), "{learned}");
}

#[test]
fn lists_are_learned_though_any_word_may_stand_anywhere() {
    let target = r#"ostend 2
        items = item+ ;
        item  = SYMBOL | STRING | "(" items? ")" ;
        SYMBOL = /[a-z=,?¿+-]+/ ; STRING = /"[^"]*"/ ; skip = /[ \n]+/ ; skip COMMENT = /;[^\n]*/ ;"#;
    let learned = assert_learned(target, 600, 40_000, 25);
    assert!(learned.contains("\"(\"") && !learned.contains("skip STRING"), "{learned}");
}

#[test]
fn line_breaks_may_be_needed_though_more_may_stand_anywhere() {
    let target = r#"ostend 2
        lines = BREAK* ("key" BREAK* NAME BREAK* "=" BREAK* STRING BREAK+)+ ;
        BREAK = "\n" ; NAME = /[a-z]+/ ; STRING = /"[^"\n]*"/ ; skip = / +/ ;"#;
    assert_learned(target, 600, 40_000, 25);
}

#[test]
fn an_oracle_may_pass_over_all_that_follows_a_character_that_is_no_token() {
    let steps = r#"ostend 2
        steps = step+ ;
        step  = "while" "(" sum ")" "{" steps "}" | "let" NAME "=" sum ";" | "show" sum % "," ";" ;"#;
    let target = [steps, SUM].concat();
    let quirk = |text: &str| {
        let parts = text.split_once(|c: char| !c.is_ascii());
        parts.is_some_and(|(before, _)| before.trim_end().ends_with(')'))
    };
    assert_learned_despite(quirk, &target, 600, 40_000, 25);
}
