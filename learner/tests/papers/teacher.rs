//! The repaired IIA, with exact teachers and with others.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use ostend_grammar::Checked;
use ostend_grammar::decide::{Effort, Letter, Nonterminal, Relation, Simple, compare};
use ostend_grammar::random::{Features, grammar_with};
use ostend_learner::spelling::{Spelling, Tokens};
use ostend_learner::teacher::{
    Conflict, Context, CoverGraph, Error, Explanation, Known, Limit, Limits, Role, Teacher, Word,
    infer,
};
use serde_json::Value;

use crate::cases::{Alphabet, CASES, list, section, text};
use crate::{random, seeds};

fn setting(case: &Value) -> (Alphabet, Simple, Known) {
    let mut alphabet = Alphabet::of(&case["grammar"]);
    let grammar = alphabet.simple(&case["grammar"]);
    let known = Known::new(&grammar, alphabet.0.len());
    (alphabet, grammar, known)
}

/// A teacher made of the size of its alphabet, two functions, and whether it claims to be exact.
struct Custom<C, S>(usize, C, S, bool);

impl<C: FnMut(&[Letter]) -> Option<Word>, S: FnMut(&Context, &Context) -> bool> Teacher
    for Custom<C, S>
{
    fn letters(&self) -> usize {
        self.0
    }

    fn complete(&mut self, prefix: &[Letter]) -> Result<Option<Word>, Error> {
        Ok(self.1(prefix))
    }

    fn same(&mut self, left: &Context, right: &Context) -> Result<bool, Error> {
        Ok(self.2(left, right))
    }

    fn is_exact(&self) -> bool {
        self.3
    }
}

/// A truthful teacher that gives any of the shortest words.
fn careless(grammar: &Simple, letters: usize, seed: u64) -> impl Teacher {
    let (mut known, mut rng) = (Known::new(grammar, letters), Rng::with_seed(seed));
    let complete = move |prefix: &[Letter]| {
        let (mut word, mut stack) = (prefix.to_vec(), grammar.after(grammar.start(), prefix)?);
        while let Some(&top) = stack.first() {
            let rules = grammar
                .rules(top)
                .iter()
                .filter(|(_, body)| grammar.norm(body) < grammar.norm(&[top]));
            let (&letter, body) = rng.choice(rules.collect::<Vec<_>>()).unwrap();
            word.push(letter);
            stack.splice(..1, body.iter().copied());
        }
        Some(word)
    };
    Custom(
        letters,
        complete,
        move |left: &Context, right: &Context| known.same(left, right).unwrap(),
        false,
    )
}

#[test]
fn prefix_queries_match_the_vectors() {
    for case in section("prefix_queries", 31) {
        let (mut alphabet, _, mut known) = setting(case);
        let expected = case["answer"].is_string().then(|| alphabet.word(&case["answer"]));
        assert_eq!(known.complete(&alphabet.word(&case["prefix"])), Ok(expected), "{case}");
    }
}

/// The two readings of the paper's derivative oracle, on the words of a few letters.
fn as_printed(grammar: &Simple, context: &Context, prefix_minimal: bool) -> BTreeSet<Word> {
    let Some(stack) = grammar.after(grammar.start(), &context.before) else {
        return BTreeSet::new();
    };
    let mut found = BTreeSet::new();
    let mut todo = vec![(Vec::new(), stack)];
    while let Some((word, stack)) = todo.pop() {
        let fits = grammar.after(&stack, &context.after).is_some_and(|rest| rest.is_empty());
        if let Some(&top) = stack.first().filter(|_| word.len() < 6 && !(fits && prefix_minimal)) {
            let next = |(&a, body): (_, &Vec<_>)| {
                ([&word[..], &[a]].concat(), [body, &stack[1..]].concat())
            };
            todo.extend(grammar.rules(top).iter().map(next));
        }
        found.extend(fits.then_some(word));
    }
    found
}

#[test]
fn derivative_queries_match_the_vectors() {
    for case in section("derivative_queries", 28) {
        let (mut alphabet, grammar, mut known) = setting(case);
        let [left, right] = [["u1", "v1"], ["u2", "v2"]].map(|[u, v]| Context {
            before: alphabet.word(&case[u]),
            after: alphabet.word(&case[v]),
        });
        assert_eq!(known.same(&left, &right).unwrap(), case["exact"], "{case}");
        for (reading, minimal) in [("literal", false), ("prefix_minimal", true)] {
            let same =
                as_printed(&grammar, &left, minimal) == as_printed(&grammar, &right, minimal);
            assert_eq!(same, case[reading], "{reading} {case}");
        }
    }
}

#[test]
fn runs_match_the_vectors() {
    for case in section("learned", 31) {
        let (mut alphabet, _, mut known) = setting(case);
        let run = infer(&mut known, Limits::default()).unwrap();
        assert_eq!(run.grammar, alphabet.simple(&case["prime"]), "{case}");
        assert_eq!(run.prefix_queries, case["prefix_queries"], "{case}");
        assert_eq!(run.derivative_queries, case["derivative_queries"], "{case}");
        for (number, prime) in run.primes.into_iter().enumerate() {
            let expected: Vec<Word> = list(&case["access"][format!("P{number}")])
                .iter()
                .map(|it| alphabet.word(it))
                .collect();
            assert_eq!(
                expected,
                [prime.context.before, prime.backbone, prime.context.after],
                "{case}"
            );
        }
    }
}

#[test]
fn the_cover_graph_is_that_of_example_3_4() {
    let case = &CASES["cover_graph"];
    let (alphabet, grammar, _) = setting(case);
    let graph = CoverGraph::new(&grammar, 100).unwrap();
    let name = |symbol: &Nonterminal| ["S", "A", "C", "B", "D"][symbol.0].to_owned();
    let node = |at: usize| {
        Some(graph.nodes[at].0.iter().map(name).collect())
            .filter(|it: &String| !it.is_empty())
            .unwrap_or("F".into())
    };
    let label = |role| match role {
        Role::Complete(top) => format!("X_{}", name(&top)),
        Role::Repeat(top) => format!("L_X_{}", name(&top)),
        Role::Final => "F".to_owned(),
    };
    let labels: HashMap<_, _> =
        graph.nodes.iter().enumerate().map(|(at, it)| (node(at), label(it.1))).collect();
    let edges =
        graph.edges.iter().map(|&(from, a, to)| [node(from), alphabet.0[a.0].clone(), node(to)]);
    let dotted = graph.dotted.iter().map(|(from, top, to)| [node(*from), name(top), node(*to)]);
    assert_eq!(serde_json::json!(labels), case["relabel"]);
    assert_eq!(serde_json::json!(edges.collect::<Vec<_>>()), case["edges"]);
    assert_eq!(serde_json::json!(dotted.collect::<Vec<_>>()), case["dotted"]);
    assert_eq!(CoverGraph::new(&grammar, 9), None);
}

#[test]
fn the_papers_counterexamples_are_learned() {
    for case in section("counterexamples", 9) {
        let (mut alphabet, target, mut known) = setting(case);
        let learned = infer(&mut known, Limits::default()).unwrap().grammar;
        assert!(learned.is_equivalent_to(&target), "{case}");
        assert!(
            case.get("witness")
                .is_none_or(|it| learned.accepts(&alphabet.word(it)) == case["in_target"])
        );
        for seed in 0..20 {
            let run = infer(&mut careless(&target, alphabet.0.len(), seed), Limits::default());
            assert_eq!(run.unwrap().grammar, learned, "{case}");
        }

        // With the oracle as printed, even the repaired learner cannot succeed.
        let Some(reading) = text(&case["fault"]).strip_suffix("_oracle") else { continue };
        let quotient =
            |context: &Context| as_printed(&target, context, reading == "prefix_minimal");
        let complete = |prefix: &[Letter]| known.complete(prefix).unwrap();
        let mut printed = Custom(
            alphabet.0.len(),
            complete,
            |a: &Context, b: &Context| quotient(a) == quotient(b),
            true,
        );
        let primes = if case["outcome"] == "diverge" { 3 } else { 10 };
        let failure =
            infer(&mut printed, Limits { primes, ..Limits::default() }).map(|run| run.grammar);
        match text(&case["outcome"]) {
            "diverge" => assert_eq!(failure, Err(Error::Limit(Limit::Primes(3))), "{case}"),
            _ => assert_ne!(
                failure.unwrap().accepts(&alphabet.word(&case["witness"])),
                case["in_target"]
            ),
        }
    }
}

#[test]
fn random_simple_grammars_are_learned_exactly_within_the_bounds() {
    let mut counts = [Vec::new(), Vec::new()];
    for seed in seeds(600, 3_000) {
        let letters = 2 + seed as usize % 3;
        let target = random::simple(&mut Rng::with_seed(seed), 1 + seed as usize % 8, letters);
        let run = infer(&mut Known::new(&target, letters), Limits::default()).unwrap();
        assert!(run.grammar.is_equivalent_to(&target), "{seed}");
        assert_eq!(random::words(&run.grammar, 6), random::words(&target, 6), "{seed}");
        assert_eq!(run.grammar, target.prime_form(), "{seed}");

        let (n, m) = (target.nonterminals().len(), letters);
        let t = target.nonterminals().map(|it| target.norm(&[it])).max().unwrap();
        let calls = t + 2 * n * m * t;
        assert!(run.primes.len() <= n, "{seed}");
        assert!(
            run.prefix_queries <= m * (calls + 1) && run.derivative_queries <= n * (calls + t),
            "{seed}"
        );
        counts[0].push(run.prefix_queries);
        counts[1].push(run.derivative_queries);

        let with_any_ties = infer(&mut careless(&target, letters, seed), Limits::default());
        assert_eq!(with_any_ties.unwrap().grammar, run.grammar, "{seed}");
    }
    for (kind, mut counts) in ["prefix", "derivative"].into_iter().zip(counts) {
        counts.sort();
        println!(
            "IIA, {kind} queries: median {}, most {}",
            counts[counts.len() / 2],
            counts[counts.len() - 1]
        );
    }
}

#[test]
fn a_wrong_answer_never_gives_a_grammar_that_contradicts_the_teacher() {
    let mut caught = 0;
    for seed in seeds(400, 5_000) {
        let rng = &mut Rng::with_seed(seed);
        let (truth, lie) = (random::simple(rng, 4, 3), random::simple(rng, 2, 3));
        let [mut words, mut quotients, mut other] =
            [&truth, &truth, &lie].map(|it| Known::new(it, 3));
        let (mut word_turn, mut quotient_turn) = (rng.i32(1..60), rng.i32(..12).rem_euclid(12));
        let mut said = Vec::new();
        let complete = |prefix: &[Letter]| {
            word_turn -= 1;
            let word =
                if word_turn == 0 { &mut other } else { &mut words }.complete(prefix).unwrap();
            said.extend((!prefix.is_empty()).then(|| (prefix.to_vec(), word.clone())));
            word
        };
        let same = |a: &Context, b: &Context| {
            quotient_turn -= 1;
            quotients.same(a, b).unwrap() != (quotient_turn == 0)
        };
        let result = infer(
            &mut Custom(3, complete, same, false),
            Limits { primes: 30, ..Limits::default() },
        );
        match result {
            Ok(run) => {
                let mut learned = Known::new(&run.grammar, 3);
                let length = |word: Option<Word>| word.map(|it| it.len());
                assert!(
                    said.into_iter()
                        .all(|(u, word)| length(learned.complete(&u).unwrap()) == length(word)),
                    "{seed}"
                );
            }
            Err(Error::Contradiction(contradiction)) => {
                assert!(
                    contradiction.answers.len() == 2
                        || contradiction.conflict == Conflict::Unexplained
                );
                caught += 1;
            }
            Err(error) => {
                assert!(matches!(error, Error::Limit(_) | Error::NoWord), "{seed}: {error}")
            }
        }
    }
    assert!(caught > 50, "{caught}");
}

/// A teacher of a finite list of words, to whom only equal completions are the same.
fn listing(letters: usize, mut words: Vec<Word>) -> impl Teacher {
    words.sort_by_key(Vec::len);
    let all = words.clone();
    let complete =
        move |prefix: &[Letter]| words.iter().find(|word| word.starts_with(prefix)).cloned();
    let after = move |it: &Context| {
        all.iter()
            .filter_map(|word| word.strip_prefix(&it.before[..]))
            .map(<[_]>::to_vec)
            .collect::<Vec<_>>()
    };
    Custom(
        letters,
        complete,
        move |a: &Context, b: &Context| {
            a.after.is_empty() && b.after.is_empty() && after(a) == after(b)
        },
        false,
    )
}

#[test]
fn a_language_that_is_not_simple_ends_in_an_error() {
    let [a, b, c] = [0, 1, 2].map(Letter);
    let counted = || (1..200).map(|n| [vec![a; n], vec![b; n], vec![c; n]].concat()).collect();
    let error = |words, limits| infer(&mut listing(3, words), limits).unwrap_err();
    let limits = Limits::default();
    assert_eq!(error(counted(), Limits { primes: 20, ..limits }), Error::Limit(Limit::Primes(20)));
    assert_eq!(
        error(counted(), Limits { word_length: 20, ..limits }),
        Error::Limit(Limit::WordLength(20))
    );
    assert_eq!(
        error(counted(), Limits { queries: 20, ..limits }),
        Error::Limit(Limit::Queries(20))
    );
    assert_eq!(error(vec![], limits), Error::NoWord);
    assert_eq!(error(vec![vec![], vec![a]], limits), Error::EmptyWord);
    for words in [vec![vec![a], vec![a, a]], vec![vec![a], vec![b], vec![b, c]]] {
        assert!(
            matches!(error(words, limits), Error::Contradiction(it) if it.conflict == Conflict::NotPrefixFree)
        );
    }
}

#[test]
fn a_grammar_that_teaches_comes_back_equal() {
    let (mut taught, mut proved) = (0, 0);
    let seeds = seeds(25, 300);
    for seed in seeds.clone() {
        let target = grammar_with(seed, Features { echo: false, ..Features::ALL });
        let Ok((mut known, spelling)) = Known::of_grammar(&target, None) else { continue };
        let run = infer(&mut known, Limits::GENEROUS).unwrap();
        let file = spelling.grammar(&run.grammar).unwrap().grammar().to_string();
        let learned = Checked::read(&file, "learned")
            .unwrap_or_else(|error| panic!("{seed}: {error}\n{file}"));
        let comparison =
            compare(&target, &learned, &Effort { steps: 1_000_000, bytes: 30_000, seed });
        assert!(!comparison.differ, "{seed} {comparison:?}\n{}\n{file}", target.grammar());
        taught += 1;
        proved += u64::from(comparison.relation() == Some(Relation::Equal));
    }
    println!("teachers: {taught} of {} random grammars, {proved} proved equal", seeds.end);
    assert!(proved > seeds.end / 2);
}

#[test]
fn a_letter_of_any_length_is_explained() {
    let long = "x".repeat(70_000);
    let spelling = Spelling::new(Tokens::Words, [long.as_str()]).unwrap();
    let grammar = Simple::new(&[Nonterminal(0)], &[[(Letter(0), Vec::new())].into()]).unwrap();
    let run = infer(&mut Known::new(&grammar, 1), Limits::default()).unwrap();
    assert!(Explanation::new(&run, &spelling).text.contains(&format!("\n{long}  1\n")));
}
