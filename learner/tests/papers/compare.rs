//! Conversion from LL(1) and `compare`, held to the interpreter.

use std::collections::BTreeMap;

use fastrand::Rng;
use ostend_grammar::decide::{
    Conversion, Effort, Excess, Letter, Letters, Obstacle, Proof, Relation, Simple, compare,
};
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::random::{Features, beyond_ll1, grammar_with};
use ostend_grammar::{Checked, Count, Expr, Role, Sampler, TokenId};

use crate::cases::{Alphabet, checked, section};
use crate::{random, seeds};

const QUICK: Effort = Effort { steps: 200_000, bytes: 30_000, seed: 0 };
pub const EXPANDABLE: Features = Features { delimited: false, echo: false, ..Features::ALL };

pub fn read(rules: &str) -> Checked {
    Checked::read(&format!("ostend 2\n{rules}"), "test").unwrap_or_else(|error| panic!("{error}"))
}

/// For each side a shortest word that only it has, checked against the grammars themselves.
pub fn witnesses(left: &Simple, right: &Simple) -> [Option<usize>; 2] {
    let comparison = compare(&checked(left), &checked(right), &Effort { bytes: 0, ..QUICK });
    [0, 1].map(|side| {
        let Excess::Witness { text, shortest: true } = &comparison.excess[side] else {
            return None;
        };
        let word: Vec<Letter> = text.bytes().map(|byte| Letter(usize::from(byte - b'a'))).collect();
        assert_eq!([left.accepts(&word), right.accepts(&word)], [side == 0, side == 1], "{text}");
        Some(word.len())
    })
}

#[test]
fn witnesses_are_as_short_as_the_vectors() {
    for case in section("equivalence", 13).iter().chain(section("inclusion", 17)) {
        let mut alphabet = Alphabet::default();
        let (left, right) = (alphabet.simple(&case["left"]), alphabet.simple(&case["right"]));
        let comparison = compare(&checked(&left), &checked(&right), &QUICK);
        assert!(comparison.relation().is_some(), "{case}");
        let side = usize::from(case["accepted_by"] == "right");
        let expected = case.get("witness").map(|word| alphabet.word(word).len());
        assert_eq!(witnesses(&left, &right)[side], expected, "{case}");
        assert!(case["equal"] != true || comparison.relation() == Some(Relation::Equal), "{case}");
    }
}

#[test]
fn simple_grammars_compare_as_by_brute_force() {
    let mut relations = BTreeMap::new();
    for seed in seeds(150, 3_000) {
        let rng = &mut Rng::with_seed(seed);
        let left = random::simple(rng, 1 + seed as usize % 5, 3);
        let right = random::rewritten(rng, &left);
        let right = random::mutant(rng, &right, 3);
        let comparison = compare(&checked(&left), &checked(&right), &QUICK);
        assert_eq!(comparison.differ, !left.is_equivalent_to(&right), "{seed}");
        let words = [random::words(&left, 8), random::words(&right, 8)];
        for side in 0..2 {
            let shortest = words[side].difference(&words[1 - side]).map(Vec::len).min();
            let claimed = match &comparison.excess[side] {
                Excess::Witness { text, .. } => Some(text.len()),
                _ => None,
            };
            assert_eq!(claimed.filter(|&length| length <= 8), shortest, "{seed}");
        }
        *relations.entry(format!("{:?}", comparison.relation())).or_insert(0) += 1;
    }
    println!("compare, simple grammars: {relations:?}");
    assert!(relations.len() >= 4);
}

/// Sentences of a grammar and texts close to them.
fn probes(grammar: &Checked, count: usize) -> Vec<String> {
    let mut sampler = Sampler::new(grammar, 7);
    let mut texts = vec![String::new(), " ".to_owned()];
    for _ in 0..count {
        let Some(sample) = sampler.sample_lexemes() else { break };
        texts.extend([sampler.mutate(&sample), sampler.mutate(&sample), sample.text]);
    }
    texts
}

#[test]
fn a_conversion_accepts_what_the_interpreter_does() {
    let mut converted = 0;
    let seeds = seeds(40, 1_000);
    let beyond = seeds.clone().map(|seed| (seed, beyond_ll1(seed, EXPANDABLE)));
    for (seed, grammar) in seeds.clone().map(|it| (it, grammar_with(it, EXPANDABLE))).chain(beyond)
    {
        let Ok(Conversion { grammar: simple, letters: Letters::Characters(classes), end_marker }) =
            Conversion::over_characters(&grammar)
        else {
            continue;
        };
        converted += u64::from(grammar.is_ll1());
        let interpreter = Interpreter::new(&grammar);
        let letter = |c: char| {
            classes
                .iter()
                .position(|class| class.iter().any(|it| (it.start()..=it.end()).contains(&c)))
        };
        for text in probes(&grammar, 40) {
            let word: Option<Vec<Letter>> =
                text.chars().map(|c| letter(c).map(Letter)).chain(end_marker.map(Some)).collect();
            let accepted = word.is_some_and(|word| simple.accepts(&word));
            assert_eq!(
                accepted,
                interpreter.accepts(&text),
                "{seed} {text:?}\n{}",
                grammar.grammar()
            );
        }
    }
    println!("conversion: {converted} of {} random grammars", seeds.end);
    assert!(converted > seeds.end / 3);
}

/// A valid grammar with one small change, which may or may not change the language.
fn mutant(rng: &mut Rng, original: &Checked) -> Checked {
    loop {
        let mut grammar = original.grammar().clone();
        let (rule, token) = (rng.usize(..grammar.rules.len()), rng.usize(..grammar.tokens.len()));
        let mut countdown = rng.usize(..8);
        match rng.u8(..8) {
            0 => {
                grammar.tokens[token].role =
                    if rng.bool() { Role::Global } else { Role::Contextual }
            }
            1 => grammar.tokens[token].not_before = rng.bool().then(|| "[a-c=]".to_owned()),
            2 => (grammar.tight_start, grammar.tight_end) = (rng.bool(), rng.bool()),
            _ => grammar.rules[rule].body.for_each_mut(|expr| {
                countdown = countdown.wrapping_sub(1);
                match expr {
                    _ if countdown != usize::MAX => {}
                    Expr::Token(old) => *old = TokenId(token),
                    Expr::Choice(all) if all.len() > 2 => drop(all.remove(rng.usize(..all.len()))),
                    Expr::Choice(all) => all.reverse(),
                    Expr::Repeat { count, .. } => {
                        *count = [Count::Any, Count::Optional, Count::AtLeastOne][rng.usize(..3)]
                    }
                    _ => *expr = Expr::Sequence(vec![expr.clone(), Expr::Sequence(vec![])]),
                }
            }),
        }
        grammar.mark_greedy_ll1();
        if let Some(mutant) =
            Checked::new(grammar).ok().filter(|it| it.grammar() != original.grammar())
        {
            return mutant;
        }
    }
}

#[test]
fn no_test_refutes_a_proof_and_every_witness_is_real() {
    let mut relations = BTreeMap::new();
    let plain = |seed| grammar_with(seed, if seed % 4 == 0 { Features::ALL } else { EXPANDABLE });
    let beyond = |seed| beyond_ll1(seed, if seed % 2 == 0 { Features::NONE } else { EXPANDABLE });
    for (seed, left) in seeds(30, 1_000).flat_map(|it| [(it, plain(it)), (it, beyond(it))]) {
        let right = mutant(&mut Rng::with_seed(seed), &left);
        let comparison = compare(&left, &right, &QUICK);
        let parsers = [Interpreter::new(&left), Interpreter::new(&right)];
        let texts = [probes(&left, 40), probes(&right, 40)].concat();
        let context = format!("{seed} {comparison:?}\n{}\n{}", left.grammar(), right.grammar());
        for side in 0..2 {
            let only =
                |text: &String| parsers[side].accepts(text) && !parsers[1 - side].accepts(text);
            let least =
                texts.iter().filter(|text| only(text)).map(|text| text.chars().count()).min();
            let bound = match &comparison.excess[side] {
                Excess::Nothing(_) => usize::MAX,
                Excess::Unknown => comparison.horizon as usize,
                Excess::Witness { text, shortest } => {
                    assert!(only(text), "{context}");
                    if *shortest { text.chars().count() } else { 0 }
                }
            };
            assert!(least.is_none_or(|least| least >= bound), "{least:?} {context}");
        }
        *relations.entry(format!("{:?}", comparison.relation())).or_insert(0) += 1;
    }
    println!("compare, random grammars and their mutants: {relations:?}");
    assert!(relations.len() >= 4);
}

#[test]
fn tokens_may_be_cut_differently() {
    let by_token = read(
        r#"list = "[" (item ("," item)*)? "]" ; item = NUM | "nil" | list ; NUM = /[0-9]+/ ; skip = / +/ ;"#,
    );
    let by_character = read(
        r#"top = " "* list ; list = "[" " "* ("]" | item rest) " "* ; rest = "]" | "," " "* item rest ;
           item = /[0-4]/ digits | /[5-9]/ digits | "n" "il" " "* | list ; digits = /[0-9]/* " "* ; default contextual ;"#,
    );
    let comparison = compare(&by_token, &by_character, &Effort::default());
    assert_eq!(comparison.excess, [(); 2].map(|()| Excess::Nothing(Proof::SimpleEquivalence)));
}

#[test]
fn the_longest_match_is_part_of_the_language() {
    let comparison =
        compare(&read(r#"s = "a" "a" | "b" ; reserved "aa" ;"#), &read(r#"s = "b" ;"#), &QUICK);
    assert_eq!(comparison.relation(), Some(Relation::Equal));
}

#[test]
fn the_order_of_tokens_that_tie_is_part_of_the_language() {
    let (nested, plain) = (r#"N = nested "<" to ">" ;"#, "P = /<[a-z]*>/ ;");
    let with = |tokens: [&str; 2]| read(&format!(r#"s = N | P "!" ; {}"#, tokens.concat()));
    assert!(compare(&with([nested, plain]), &with([plain, nested]), &QUICK).differ);
    let word = "P = /[a-z]+/ ;";
    let comparison = compare(&with([nested, word]), &with([word, nested]), &QUICK);
    assert_eq!(comparison.relation(), Some(Relation::Equal));
}

#[test]
fn decides_beyond_simple_grammars() {
    let dangling = read(r#"s = "i" s ("e" s)?! | "x" ;"#);
    let relation = |other| compare(&dangling, &read(other), &QUICK).relation();
    assert_eq!(
        relation(
            r#"s = "x" | "i" s t ; t = ("ex" | "e" u)?! ; u = "i" s t ; default contextual ;"#
        ),
        Some(Relation::Equal)
    );
    assert_eq!(relation(r#"s = "i" s "e" s | "x" ;"#), Some(Relation::Wider));
    assert_eq!(relation(r#"s = /i*x(ei*x)*/ ;"#), Some(Relation::Narrower));
}

#[test]
fn finds_a_difference_that_no_sample_would() {
    let nested = |depth: usize| {
        let levels = (0..depth).map(|n| format!("s{n} = \"(\" s{} \")\" | \"x\" ;", n + 1));
        read(&format!("{} s{depth} = \"x\" ;", levels.collect::<String>()))
    };
    let comparison = compare(&nested(300), &read(r#"s = "(" s ")" | "x" ;"#), &Effort::default());
    let text = format!("{}x{}", "(".repeat(301), ")".repeat(301));
    assert_eq!(comparison.relation(), Some(Relation::Narrower));
    assert_eq!(comparison.excess[1], Excess::Witness { text, shortest: true });
}

#[test]
fn yoshinakas_algorithm_proves_what_running_side_by_side_cannot() {
    let inner = read(r#"s = a "d" ; a = "a" a "c" | "b" ;"#);
    let outer = read(r#"s = p q ; p = "a" p | "b" | "e" p p ; q = "c" q | "d" ;"#);
    let comparison = compare(&inner, &outer, &QUICK);
    assert_eq!(comparison.excess[0], Excess::Nothing(Proof::RightUniqueInclusion));
    // The left side need not be simple.
    let inner = read(r#"s = a "d" ; a = "a" a "c"?! | "b" ;"#);
    assert_eq!(
        compare(&inner, &outer, &QUICK).excess[0],
        Excess::Nothing(Proof::RightUniqueInclusion)
    );
}

#[test]
fn searches_where_nothing_can_be_proved() {
    let element =
        |name| read(&format!(r#"e = "<" tag:NAME ">" e* "</" $tag ">" ; NAME = /{name}/ ;"#));
    let comparison = compare(&element("[a-z]+"), &element("[a-z][a-z]*"), &QUICK);
    assert_eq!((comparison.relation(), comparison.differ), (None, false));
    assert!(comparison.tested > 100);

    let comparison = compare(&element("[a-z]+"), &element("[a-pr-z]+"), &QUICK);
    let witness = Excess::Witness { text: "<q></q>".to_owned(), shortest: false };
    assert_eq!((comparison.relation(), comparison.excess), (None, [witness, Excess::Unknown]));
}

#[test]
fn adds_an_end_marker_only_where_one_is_needed() {
    let marker = |rules| Conversion::over_characters(&read(rules)).unwrap().end_marker.is_some();
    assert!(!marker(r#"s = "(" s* ")" ;"#));
    assert!(!marker(r#"s = /[0-9]+/ ";" ;"#));
    assert!(marker(r#"s = "a"+ ;"#));
    assert!(marker(r#"s = ("a" s "b")? ;"#));
    assert!(marker(r#"s = () ;"#));
    assert!(marker(r#"e = t ("+" e)*! ; t = /[0-9]+/ | "(" e ")" ;"#));
}

#[test]
fn says_why_there_is_no_simple_grammar() {
    let obstacle = |rules| Conversion::over_characters(&read(rules)).unwrap_err();
    assert_eq!(
        obstacle(r#"top = s ; s = "i" s ("e" s)?! | "x" ;"#),
        Obstacle::OpenEnded("s".into())
    );
    assert_eq!(obstacle(r#"s = a:A "=" $a ; A = /a+/ ;"#), Obstacle::Echo("s".into()));
    assert_eq!(obstacle(r#"s = C ; C = nested "(*" to "*)" ;"#), Obstacle::Delimited("C".into()));
    assert_eq!(obstacle(r#"s = ("a" | /a+b/)* ;"#), Obstacle::Lookahead("s".into()));
}

#[test]
fn many_optional_clauses_take_few_steps() {
    let clauses = String::from_iter((0..100).map(|n| format!("(\"k{n}\" NAME)? ")));
    let with = |first: &str| {
        read(&format!(r#"s = "go" {first} {clauses} ; NAME = /[a-z][a-z0-9]*/ ; skip = " " ;"#))
    };
    let effort = Effort { steps: 1_000_000, bytes: 0, seed: 0 };
    let witness = |text: &str| Excess::Witness { text: text.to_owned(), shortest: true };
    let comparison = compare(&with(""), &with(r#""to"?"#), &effort);
    assert_eq!(comparison.excess, [witness("go k0 to"), witness("go to")]);
}

#[test]
fn decides_with_lookahead_and_restrictions() {
    let relation = |left: &str, right: &str| compare(&read(left), &read(right), &QUICK).relation();
    let ahead = r#"t = "{" (f ("," f)* ","?)? "}" ; f = N "=" v | v ; v = N | t ; N = /[a-z]+/ ;"#;
    let factored = r#"t = "{" l? "}" ; l = (N ("=" (N | t))? | t) ("," l?)? ; N = /[a-z]+/ ;"#;
    assert_eq!(relation(ahead, factored), Some(Relation::Equal));
    assert_eq!(relation(&ahead.replace(r#" ","?"#, ""), factored), Some(Relation::Narrower));

    let free = r#"b = (l | f | "!")* ; l = "(" b ")" ; f = "[" b "]" ;"#;
    let restricted = format!(r#"{free} only "!" in l not across f ;"#);
    let copied = r#"b = (l | f)* ; l = "(" (l | f | "!")* ")" ; f = "[" b "]" ;"#;
    assert_eq!(relation(&restricted, copied), Some(Relation::Equal));
    assert_eq!(relation(&restricted, free), Some(Relation::Narrower));
}

#[test]
fn only_searches_where_there_is_a_mark() {
    let marked = read(r#"s = &("x"* "y") "x"* "y" | "x"* "z" ;"#);
    let comparison = compare(&marked, &read(r#"s = "x"* ("y" | "z") ;"#), &QUICK);
    assert_eq!((comparison.relation(), comparison.differ), (None, false));
    assert!(compare(&marked, &read(r#"s = "x"* "y" ;"#), &QUICK).differ);
}
