use std::collections::{BTreeSet, HashSet};

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Role, RuleId, Sampler, random};

use crate::{FIXTURES, JSON, STATEMENTS, grammar, read};

fn samples(checked: &Checked, seed: u64, count: usize) -> Vec<String> {
    let mut sampler = Sampler::new(checked, seed);
    (0..count).map(|_| sampler.sample().unwrap()).collect()
}

#[test]
fn every_sample_parses_into_the_tokens_it_was_made_of() {
    let fixtures = FIXTURES.map(|text| (read(text), 1, 300));
    let ll1 = (0..300).map(|it| (random::grammar(it), it, 20));
    let beyond = (0..60).map(|it| (random::beyond_ll1(it, random::Features::ALL), it, 10));
    for (checked, seed, count) in fixtures.into_iter().chain(ll1).chain(beyond) {
        let (grammar, interpreter) = (checked.grammar(), Interpreter::new(&checked));
        let mut sampler = Sampler::new(&checked, seed);
        for _ in 0..count {
            let mut sample =
                sampler.sample_lexemes().unwrap_or_else(|| panic!("none in\n{grammar}"));
            let tree = interpreter.parse(&sample.text);
            let tree = tree.unwrap_or_else(|error| panic!("{:?}: {error}\n{grammar}", sample.text));
            let parsed =
                tree.root().tokens().map(|node| (node.kind().token().unwrap(), node.span()));
            sample.lexemes.retain(|(token, _)| grammar.tokens[token.0].role != Role::Trivia);
            assert_eq!(Vec::from_iter(parsed), sample.lexemes, "{:?}\n{grammar}", sample.text);
        }
        for rule in (0..grammar.rules.len()).map(RuleId) {
            let interpreter = interpreter.clone().starting_at(rule);
            assert!(
                sampler.shortest(rule).is_none_or(|text| interpreter.accepts(&text)),
                "{grammar}"
            );
        }
        assert!(sampler.near_miss().is_none_or(|text| !interpreter.accepts(&text)), "{grammar}");
    }
}

#[test]
fn the_seed_decides_the_samples() {
    let checked = read(JSON);
    assert_eq!(samples(&checked, 7, 50), samples(&checked, 7, 50));
    assert_ne!(samples(&checked, 7, 50), samples(&checked, 8, 50));
}

#[test]
fn samples_vary_and_are_mostly_ordinary_text() {
    for text in FIXTURES {
        let mut all = samples(&read(text), 1, 500);
        assert!(all.iter().collect::<HashSet<_>>().len() > 450);
        all.sort_by_key(String::len);
        assert!(all[25].len() < 25 && all[250].len() > 20 && all[475].len() > 200, "{text}");
        let joined = all.concat();
        let odd = joined.chars().filter(|c| !c.is_ascii_graphic() && !c.is_ascii_whitespace());
        assert!(odd.count() * 30 < joined.len(), "{text}");
    }
}

#[test]
fn rare_parts_of_tokens_and_trivia_are_reached() {
    let json = samples(&read(JSON), 1, 500).concat();
    for part in ["\\u", "\\/", "\\b", "\\\"", "e+", "E-", "-0.", "\t", "\r", "\u{7F}"] {
        assert!(json.contains(part), "{part:?}");
    }
    assert_eq!(BTreeSet::from_iter(json.chars().map(char::len_utf8)), BTreeSet::from([1, 2, 3, 4]));
    let program = samples(&read(STATEMENTS), 1, 100).concat();
    assert!(["//", "/*", "**/", "else"].iter().all(|part| program.contains(part)));
}

#[test]
fn alternatives_that_chance_would_miss_are_reached() {
    let ladder: String =
        (0..40).map(|n| format!("r{n} = \"a\" | \"b\" | \"c\" r{} ;\n", n + 1)).collect();
    let checked = grammar(&format!("top = r0 ; {ladder}r40 = \"deep\" ; apart = \"x\" ;"));
    assert!(samples(&checked, 1, 300).iter().any(|text| text.ends_with("deep")));
    let mut sampler = Sampler::new(&checked, 1);
    assert_eq!(sampler.cover().into_iter().collect::<HashSet<_>>().len(), 81);
    assert_eq!(sampler.unused_rules(), [RuleId(42)]);
}

#[test]
fn a_cover_uses_every_rule_that_can_be_reached() {
    let cases = [
        // Rules without a token of their own.
        r#"s = t u? ; u = t ; t = "x" ;"#,
        r#"s = "a" (u | "b") ; u = v ; v = w? ; w = "c" s ;"#,
        r#"s = /x/* ; reserved "x" ;"#,
        // The shortest route to `u` is a dead end.
        r#"s = "x"*! u | "(" "(" u ; u = "x" ;"#,
        r#"s = W u | "(" "(" u ; u = W ; W = /[a-z]+/ ;"#,
        r#"s = u | "(" loop ; loop = "(" u ; u = "x" ; only u in loop ;"#,
        r#"s = "a" u? ; u = "x" ; unchecked u ;"#,
        r#"s = &("x" "y") t | u ; t = "x" "y" ; u = "x" ("y" | "z" "z") ;"#,
    ];
    for items in cases {
        let checked = grammar(items);
        let (interpreter, mut sampler) = (Interpreter::new(&checked), Sampler::new(&checked, 0));
        let mut used = HashSet::new();
        for text in sampler.cover() {
            used.extend(
                interpreter
                    .parse(&text)
                    .unwrap()
                    .root()
                    .descendants()
                    .filter_map(|it| it.kind().rule()),
            );
        }
        assert_eq!(
            (used.len(), sampler.unused_rules()),
            (checked.grammar().rules.len(), vec![]),
            "{items}"
        );
    }
}

#[test]
fn a_cover_misses_no_rule_that_chance_finds() {
    let beyond = (0..20).map(|it| random::beyond_ll1(it, random::Features::ALL));
    for checked in (0..40).map(random::grammar).chain(beyond) {
        let interpreter = Interpreter::new(&checked);
        let rules = |texts: Vec<String>| {
            let trees = Vec::from_iter(texts.iter().map(|text| interpreter.parse(text).unwrap()));
            let nodes = trees.iter().flat_map(|tree| tree.root().descendants());
            BTreeSet::from_iter(nodes.filter_map(|node| node.kind().rule()))
        };
        let covered = rules(Sampler::new(&checked, 0).cover());
        assert!(covered.is_superset(&rules(samples(&checked, 1, 10))), "{}", checked.grammar());
    }
}

#[test]
fn names_seldom_repeat() {
    let checked = grammar("a = NAME+ ; NAME = /[a-z]+/ ; skip = \" \" ;");
    let (mut names, mut repeats) = (0, 0);
    for text in samples(&checked, 1, 500) {
        let all: Vec<&str> = text.split_whitespace().collect();
        names += all.len();
        repeats += all.len() - all.iter().collect::<HashSet<_>>().len();
    }
    assert!(repeats * 200 < names, "{repeats} of {names}");
}

#[test]
fn shortest_phrases_are_short_and_plain() {
    let shortest = |text: &str| {
        let checked = read(text);
        let mut sampler = Sampler::new(&checked, 0);
        Vec::from_iter(
            (0..checked.grammar().rules.len()).map(|it| sampler.shortest(RuleId(it)).unwrap()),
        )
    };
    assert_eq!(shortest(JSON), ["1", "{}", "\"\":1", "[]"]);
    assert_eq!(shortest("ostend 1\na = \"let\" N ; N = /[a-z]+/ ; skip = /\\s/ ;"), ["let a"]);
}

#[test]
fn dead_ends_are_avoided_and_empty_languages_have_no_sample() {
    let checked = grammar(r#"a = ("(" W W | "<" "x"*! "x" | "ok")+ ; W = /[A-Z]+/ ;"#);
    assert!(samples(&checked, 1, 50).iter().all(|text| text.replace("ok", "").is_empty()));
    for items in [r#"a = "x"*! "x" ;"#, "a = W W ; W = /[a-z]+/ ;", r#"a = /x/ ; reserved "x" ;"#] {
        assert_eq!(Sampler::new(&grammar(items), 1).sample(), None, "{items}");
    }
}

#[test]
fn near_misses_exist_unless_everything_is_accepted() {
    let json = read(JSON);
    let mut sampler = Sampler::new(&json, 1);
    assert!((0..100).map(|_| sampler.near_miss().unwrap()).collect::<HashSet<_>>().len() > 90);
    assert_eq!(Sampler::new(&grammar("a = /(?s)./* ;"), 1).near_miss(), None);
}
