//! Forms, equivalence and inclusion of simple grammars.

use fastrand::Rng;
use ostend_grammar::decide::{
    ContextFree, Inclusion, Letter, MAX_NORM, Nonterminal, NotSimple, Production, RightUnique,
    Rules, Simple, Symbol,
};
use serde_json::json;

use crate::cases::{Alphabet, section, text};
use crate::{random, seeds};

#[test]
fn recognises_simple_grammars() {
    let recognise =
        |rules| Simple::try_from(&Alphabet::default().context_free(&json!({ "rules": rules })));
    let tree = recognise(vec!["S -> a S S", "S -> b", "S -> c U", "U -> a U", "V -> a"]).unwrap();
    assert_eq!(tree, Alphabet::default().simple(&json!("tree")));
    assert!(tree.is_very_simple());
    assert_eq!(
        recognise(vec!["S -> a", "S -> a S"]),
        Err(NotSimple::TwoRules(Nonterminal(0), Letter(0)))
    );
    assert_eq!(recognise(vec!["S -> a S"]), Err(NotSimple::Empty));
    let empty_body =
        ContextFree::new(Nonterminal(0), &[Production { head: Nonterminal(0), body: vec![] }]);
    assert_eq!(Simple::try_from(&empty_body), Err(NotSimple::NotGreibach(Nonterminal(0))));

    let fol = Alphabet::default().simple(&json!("fol"));
    assert!(fol.is_right_unique() && !fol.is_very_simple());
    assert!(!Alphabet::default().simple(&json!("json")).is_right_unique());
}

#[test]
fn refuses_exponential_norms() {
    let doubling = |levels: usize| {
        let body = |level| if level < levels { vec![Nonterminal(level + 1); 2] } else { vec![] };
        let rules: Vec<Rules> =
            (0..=levels).map(|level| Rules::from([(Letter(0), body(level))])).collect();
        Simple::new(&[Nonterminal(0)], &rules)
    };
    assert_eq!(doubling(11).unwrap().prime_form().start().len(), MAX_NORM - 1);
    assert_eq!(doubling(200), Err(NotSimple::TooLong));
}

#[test]
fn forms_match_the_vectors() {
    for case in section("learned", 31) {
        let mut alphabet = Alphabet::of(&case["grammar"]);
        let primes = alphabet.simple(&case["grammar"]).prime_form();
        assert_eq!(primes, alphabet.simple(&case["prime"]), "{case}");
        assert_eq!(
            primes.two_standard_form(),
            Ok(alphabet.simple(&case["two_standard"])),
            "{case}"
        );
    }
}

#[test]
fn regrouping_restores_yoshinakas_example() {
    let fol = Alphabet::of(&json!("fol")).simple(&json!("fol"));
    assert_ne!(fol.prime_form(), fol);
    assert_eq!(fol.prime_form().regrouped(), fol);
}

#[test]
fn forms_keep_the_language() {
    for seed in seeds(300, 10_000) {
        let rng = &mut Rng::with_seed(seed);
        let grammar = random::simple(rng, 1 + seed as usize % 6, 2 + seed as usize % 2);
        let primes = grammar.prime_form();
        assert_eq!(random::rewritten(rng, &grammar).prime_form(), primes, "{seed}");
        let standard = primes.two_standard_form().unwrap();
        let mut bodies = standard.nonterminals().flat_map(|head| standard.rules(head).values());
        assert!(standard.start().len() == 1 && bodies.all(|body| body.len() <= 2), "{seed}");
        for form in [&primes, &primes.regrouped(), &standard] {
            assert_eq!(random::words(form, 8), random::words(&grammar, 8), "{seed}");
            assert!(form.is_equivalent_to(&grammar), "{seed}");
        }
    }
}

#[test]
fn equivalence_matches_the_vectors() {
    for case in section("equivalence", 13) {
        let mut alphabet = Alphabet::default();
        let (left, right) = (alphabet.simple(&case["left"]), alphabet.simple(&case["right"]));
        assert_eq!(left.is_equivalent_to(&right), case["equal"], "{case}");
        assert_eq!(right.is_equivalent_to(&left), case["equal"], "{case}");
    }
}

/// Whether `holds` for the words up to each length, for as long as there are few enough of them.
fn at_every_length(mut words: impl FnMut(usize) -> (usize, bool)) -> bool {
    let sizes = (4..60).step_by(2).map(&mut words);
    let mut few = true;
    sizes.take_while(|(size, _)| std::mem::replace(&mut few, *size < 300)).all(|(_, holds)| holds)
}

#[test]
fn equivalence_agrees_with_brute_force() {
    let mut equal = 0;
    let seeds = seeds(400, 10_000);
    for seed in seeds.clone() {
        let rng = &mut Rng::with_seed(seed);
        let left = random::simple(rng, 1 + seed as usize % 4, 2);
        let mut right = random::rewritten(rng, &left);
        if seed % 3 > 0 {
            right = random::mutant(rng, &right, 2);
        }
        let same = at_every_length(|length| {
            let (ours, theirs) = (random::words(&left, length), random::words(&right, length));
            (if length < 20 { ours.len() } else { usize::MAX }, ours == theirs)
        });
        // A difference past the reach of brute force must still be a real one.
        let claimed = left.is_equivalent_to(&right);
        assert!(
            claimed == same || !claimed && crate::compare::witnesses(&left, &right) != [None, None],
            "{seed}"
        );
        assert_eq!(claimed, left.prime_form() == right.prime_form(), "{seed}");
        equal += u64::from(claimed);
    }
    println!("equivalence: {} pairs, {equal} equal", seeds.end);
    assert!(equal > seeds.end / 4 && equal < seeds.end * 3 / 4);
}

#[test]
fn inclusion_matches_the_vectors() {
    for case in section("inclusion", 17).iter().chain(section("inclusion_general", 3)) {
        let mut alphabet = Alphabet::default();
        let (left, right) = (alphabet.context_free(&case["left"]), alphabet.simple(&case["right"]));
        let expected = match case.get("fails_at").map(text) {
            None => Inclusion::Included,
            Some("letter") => Inclusion::UnknownLetter,
            Some("net") => Inclusion::Unbalanced,
            Some("need") => Inclusion::Overrun,
            Some(_) => Inclusion::MissingRule,
        };
        assert_eq!(RightUnique::new(&right).unwrap().includes(&left), expected, "{case}");
        assert_eq!(expected == Inclusion::Included, case["included"]);
        assert!(case.get("witness").is_none_or(|word| !right.accepts(&alphabet.word(word))));
    }
}

/// Rules close to those of `grammar`, so that inclusion is often true and rarely plain. They may
/// be ambiguous, left-recursive or empty.
fn context_free_near(rng: &mut Rng, grammar: &Simple) -> (Vec<Production>, usize) {
    let mut productions = Vec::new();
    for head in grammar.nonterminals() {
        for (&letter, body) in grammar.rules(head) {
            let body = [Symbol::Letter(letter)]
                .into_iter()
                .chain(body.iter().copied().map(Symbol::Nonterminal));
            productions.push(Production { head, body: body.collect() });
        }
    }
    let mut count = grammar.nonterminals().len();
    for _ in 0..rng.usize(1..6) {
        let at = rng.usize(..productions.len());
        let mut copy = productions[at].clone();
        let start = rng.usize(..=copy.body.len());
        let span = start..rng.usize(start..=copy.body.len());
        let any = Nonterminal(rng.usize(..count));
        match rng.u8(..6) {
            0 => copy.head = any,
            1 => drop(copy.body.splice(span, [Symbol::Nonterminal(any)])),
            _ => {
                let part =
                    productions[at].body.splice(span, [Symbol::Nonterminal(Nonterminal(count))]);
                copy = Production { head: Nonterminal(count), body: part.collect() };
                count += 1;
            }
        }
        productions.push(copy);
    }
    (productions, count)
}

#[test]
fn inclusion_of_any_context_free_grammar_agrees_with_brute_force() {
    let mut included = 0;
    let seeds = seeds(300, 10_000);
    for seed in seeds.clone() {
        let rng = &mut Rng::with_seed(seed);
        let outer = random::right_unique(rng, 1 + seed as usize % 3, 3);
        let (productions, count) = context_free_near(rng, &outer);
        let answer = RightUnique::new(&outer)
            .unwrap()
            .includes(&ContextFree::new(Nonterminal(0), &productions));
        let within = |length| {
            let words = random::derivable(&productions, count, length);
            (words.len(), words.iter().all(|word| outer.accepts(word)))
        };
        if answer == Inclusion::Included {
            included += 1;
            assert!(within(7).1, "{seed}");
        } else {
            assert!((0..30).any(|length| !within(length).1), "{seed}: {answer:?}");
        }
    }
    println!("inclusion: {} pairs, {included} included", seeds.end);
    assert!(included > seeds.end / 4 && included < seeds.end * 3 / 4);
}
