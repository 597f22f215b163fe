//! Yoshinaka's learner.

use std::collections::BTreeSet;
use std::time::Instant;

use fastrand::Rng;
use ostend_grammar::Checked;
use ostend_grammar::decide::{
    ContextFree, Inclusion, Letter, Nonterminal, RightUnique, Rules, Simple,
};
use ostend_grammar::interpret::Interpreter;
use ostend_learner::Example;
use ostend_learner::positive::{
    self, Class, DEFAULT_BUDGET, Error, Learner, Minimum, Options, Outcome, Tokens,
    minimum_grammars,
};

use crate::cases::{Alphabet, list, section};
use crate::random::{self, Word};
use crate::seeds;

fn includes(outer: &Simple, inner: &Simple) -> bool {
    RightUnique::new(outer).unwrap().includes(&ContextFree::from(inner)) == Inclusion::Included
}

fn is_minimal(grammar: &Simple, rivals: &[Minimum]) -> bool {
    rivals
        .iter()
        .map(|it| it.grammar().unwrap())
        .all(|it| !includes(grammar, &it) || includes(&it, grammar))
}

#[test]
fn samples_match_the_vectors() {
    for case in section("samples", 12) {
        let name = &case["name"];
        let mut alphabet = Alphabet::default();
        let words: Vec<Word> =
            list(&case["words"]).iter().map(|word| alphabet.word(word)).collect();
        let all = minimum_grammars(&words, Class::RightUnique, DEFAULT_BUDGET).unwrap();
        assert_eq!(all.len(), case["shape_count"], "{name}");
        let target = case.get("target").map(|target| alphabet.simple(target));
        for expected in case.get("shapes").map_or(&[][..], list) {
            let shape: Vec<i64> =
                alphabet.0.iter().map(|a| expected["shape"][a].as_i64().unwrap()).collect();
            let minimum = all.iter().find(|it| it.shape == shape).unwrap();
            let grammar = minimum.grammar().unwrap();
            assert_eq!(minimum.cost, expected["cost"], "{name}");
            assert_eq!(is_minimal(&grammar, &all), expected["minimal"], "{name}");
            assert!(
                expected.get("rules").is_none() || grammar == alphabet.simple(expected),
                "{name}"
            );
            assert!(
                target.iter().all(|it| it.is_equivalent_to(&grammar) == expected["equals_target"]),
                "{name}"
            );
        }
        match Outcome::of(&words, Class::RightUnique, DEFAULT_BUDGET) {
            Outcome::Minimal(chosen) => {
                assert!(is_minimal(&chosen, &all), "{name}");
                assert!(target.is_none_or(|target| target.is_equivalent_to(&chosen)), "{name}");
            }
            other => assert!(other == Outcome::Excluded && all.is_empty(), "{name}: {other:?}"),
        }
    }
}

#[test]
fn shapes_and_the_choice_agree_with_brute_force() {
    for seed in seeds(400, 10_000) {
        let rng = &mut Rng::with_seed(seed);
        let source = random::right_unique(rng, 3, 4);
        let mut words: Vec<Word> =
            (0..rng.usize(1..4)).map(|_| random::word(rng, &source, 4)).collect();
        if seed % 3 == 0 {
            words.push((0..rng.usize(..5)).map(|_| Letter(rng.usize(..4))).collect());
        }
        words.iter_mut().for_each(|word| word.truncate(7));
        let used = |letter| words.iter().flatten().any(|it| it.0 == letter);
        let letters = (0..4).rev().find(|&letter| used(letter)).map_or(0, |last| last + 1);
        let fits = |shape: &Vec<i64>| {
            let height = |part: &[Letter]| part.iter().map(|letter| shape[letter.0]).sum::<i64>();
            (0..letters).all(|letter| used(letter) || shape[letter] == -1)
                && words.iter().all(|word| {
                    height(word) == -1 && (0..word.len()).all(|n| height(&word[..n]) >= 0)
                })
        };
        let boxed = (0..7_i64.pow(letters as u32))
            .map(|code| (0..letters as u32).map(|at| code / 7_i64.pow(at) % 7 - 1).collect());
        let expected: BTreeSet<Vec<i64>> = boxed.filter(fits).collect();
        for class in [Class::RightUnique, Class::VerySimple] {
            let all = minimum_grammars(&words, class, DEFAULT_BUDGET).unwrap();
            assert_eq!(
                all.iter().map(|it| it.shape.clone()).collect::<BTreeSet<_>>(),
                expected,
                "{seed}"
            );
            match Outcome::of(&words, class, DEFAULT_BUDGET) {
                Outcome::Minimal(chosen) => assert!(is_minimal(&chosen, &all), "{seed}"),
                other => assert!(other == Outcome::Excluded && all.is_empty(), "{seed}: {other:?}"),
            }
        }
    }
}

#[test]
fn word_by_word_it_is_consistent_and_conservative_and_converges() {
    let mut needed = Vec::new();
    for seed in seeds(60, 1_000) {
        let rng = &mut Rng::with_seed(seed);
        let (class, target) = match seed % 3 {
            0 => (Class::VerySimple, random::very_simple(rng, 3, 7)),
            _ => (Class::RightUnique, random::right_unique(rng, 4, 6)),
        };
        let mut learner = Learner::new(class, DEFAULT_BUDGET);
        let (mut words, mut last) = (Vec::new(), None::<Simple>);
        while !last.as_ref().is_some_and(|last| last.is_equivalent_to(&target)) {
            assert!(words.len() < 20_000, "{seed}");
            let word = random::word(rng, &target, 4 + words.len().min(20));
            let Outcome::Minimal(guess) = learner.feed(&word).clone() else { panic!("{seed}") };
            assert!(last.iter().all(|last| !last.accepts(&word) || *last == guess), "{seed}");
            words.push(word);
            if last.as_ref() != Some(&guess) {
                assert!(words.iter().all(|word| guess.accepts(word)), "{seed}");
                assert!(!includes(&guess, &target) || includes(&target, &guess), "{seed}");
                assert!(class == Class::RightUnique || guess.is_very_simple());
            }
            last = Some(guess);
        }
        needed.push(words.len());
    }
    needed.sort();
    println!(
        "word by word: median {} words, most {}",
        needed[needed.len() / 2],
        needed[needed.len() - 1]
    );
}

/// A right-unique grammar that uses all of its letters, and some of its words.
fn large(seed: u64, letters: usize, words: usize) -> (Simple, Vec<Word>) {
    let rng = &mut Rng::with_seed(seed);
    let count = letters / 5;
    loop {
        let mut rules = vec![Rules::new(); count];
        for letter in 0..letters {
            let length = if letter < count { 0 } else { rng.usize(..=3) };
            let body: Vec<_> = (0..length).map(|_| Nonterminal(rng.usize(..count))).collect();
            for head in [letter % count, rng.usize(..count)] {
                rules[head].insert(Letter(letter), body.clone());
            }
        }
        let grammar = Simple::new(&[Nonterminal(0)], &rules).unwrap();
        if grammar.nonterminals().len() == count {
            let words = (0..words).map(|_| random::word(rng, &grammar, 20)).collect();
            return (grammar, words);
        }
    }
}

#[test]
fn a_hundred_letters_give_a_minimal_grammar() {
    let mut slowest = 0.0_f64;
    for seed in seeds(2, 50) {
        let (target, words) = large(seed, 100, 1_000);
        let tokens = [Tokens::Words, Tokens::Characters][seed as usize % 2];
        let spell = |letter: &Letter| match tokens {
            Tokens::Words => format!("w{} ", letter.0),
            Tokens::Characters => ('!'..).nth(letter.0).unwrap().to_string(),
        };
        let spelt = |word: &Word| word.iter().map(spell).collect::<String>() + "\n";
        let texts: Vec<String> = words.iter().map(spelt).collect();
        let started = Instant::now();
        let learned = learn(&texts, Options { tokens, ..Options::default() }).unwrap();
        slowest = slowest.max(started.elapsed().as_secs_f64());
        assert!(learned.minimal, "{seed}");
        let chosen = Outcome::of(&words, Class::RightUnique, DEFAULT_BUDGET);
        let chosen = chosen.grammar().unwrap();
        assert!(includes(&target, chosen) || !includes(chosen, &target), "{seed}");

        let file = Checked::read(&learned.grammar.to_string(), "learned").unwrap();
        assert!(file.grammar().rules.len() < 300, "{seed}");
        let (parser, rng) = (Interpreter::new(&file), &mut Rng::with_seed(seed));
        for word in (0..200).map(|_| random::word(rng, &target, 20)) {
            assert_eq!(parser.accepts(&spelt(&word)), chosen.accepts(&word), "{seed}");
        }
    }
    println!("100 letters, 1,000 words: at most {slowest:.3} s");
}

#[test]
fn most_of_a_large_sample_is_only_parsed() {
    let (target, words) = large(0, 10, 30_000);
    let outcome = Outcome::of(&words, Class::RightUnique, 20_000_000);
    assert!(matches!(outcome, Outcome::Minimal(grammar) if grammar.is_equivalent_to(&target)));
}

#[test]
fn a_short_budget_is_owned_up_to() {
    let (_, words) = large(1, 30, 8);
    let outcome = |budget| Outcome::of(&words, Class::RightUnique, budget);
    assert_eq!(outcome(1), Outcome::Undecided);
    let Outcome::Consistent(guess) = outcome(3_000_000) else { panic!("{:?}", outcome(3_000_000)) };
    assert!(words.iter().all(|word| guess.accepts(word)));
}

fn learn(texts: &[impl AsRef<str>], options: Options) -> Result<positive::Learned, Error> {
    let example = |text: &str| Example { name: text.to_owned(), text: text.to_owned() };
    positive::learn(&texts.iter().map(|text| example(text.as_ref())).collect::<Vec<_>>(), &options)
}

fn verdicts<const N: usize>(examples: &[&str], tokens: Tokens, texts: [&str; N]) -> [bool; N] {
    let learned = learn(examples, Options { tokens, ..Options::default() }).unwrap();
    let checked = Checked::read(&learned.grammar.to_string(), "learned").unwrap();
    texts.map(|text| Interpreter::new(&checked).accepts(text))
}

#[test]
fn words_need_space_between_them() {
    let examples = ["x", "add x x\n", "add add x x x", " add x\tadd x x"];
    let texts = ["add\r\n add x x  add x x ", "addx x", "add xx", "add x"];
    assert_eq!(verdicts(&examples, Tokens::Words, texts), [true, false, false, false]);
}

#[test]
fn a_last_line_break_does_not_hide_the_structure() {
    let examples = ["b\n", "abb\r\n", "aabbb\n", "ababb\n"];
    let texts = ["aabbabb\n", "b\r\n", "aabb\n", "abb"];
    assert_eq!(verdicts(&examples, Tokens::Characters, texts), [true, true, false, false]);
}

#[test]
fn with_an_end_marker_brackets_are_counted() {
    let examples = ["$", "x$", "()$", "xx$", "()x$", "(x)$", "x()$", "(())$", "()()$"];
    assert_eq!(
        verdicts(&examples, Tokens::Characters, ["((x))x$", "(x$", "())$"]),
        [true, false, false]
    );
}

#[test]
fn the_order_of_examples_does_not_matter() {
    let file = |texts: &[&str]| learn(texts, Options::default()).unwrap().grammar.to_string();
    assert_eq!(file(&["+ii", "(i)", "i", "*i(i)"]), file(&["*i(i)", "i", "(i)", "i", "+ii"]));
}

#[test]
fn names_the_examples_that_exclude_every_grammar() {
    let culprits = |texts: &[&str]| match learn(texts, Options::default()) {
        Err(Error::Excluded(examples)) => {
            examples.into_iter().map(|it| it.name).collect::<Vec<_>>()
        }
        other => panic!("{other:?}"),
    };
    assert_eq!(culprits(&["x", "fx", "gxx", "gfxx", "gxxfx"]).len(), 2);
    assert_eq!(culprits(&["t", "n", "[]", "{}", "[n]"]), ["n", "[]", "[n]"]);
    assert_eq!(culprits(&["a", ""]), [""]);
}
