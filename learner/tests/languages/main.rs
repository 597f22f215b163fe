//! Random languages: that they are sound targets, and that the learner finds them. [`corners`] has
//! languages that were written to show one thing each.

mod corners;
mod random;
mod real_size;

use std::collections::BTreeSet;
use std::time::Duration;

use ostend_grammar::interpret::Interpreter;
use random::{Language, Score};

#[test]
fn each_language_has_a_sound_corpus_and_together_they_vary() {
    let mut traits = BTreeSet::new();
    for seed in 0..48 {
        let Language { summary, grammar, corpus } = Language::new(seed);
        let target = Interpreter::new(&grammar);
        assert!((20..=30).contains(&corpus.examples.len()), "seed {seed}");
        assert!(corpus.held_out.len() >= 100 && corpus.near_misses.len() >= 100, "seed {seed}");
        assert!(corpus.examples.iter().all(|it| target.accepts(&it.text)), "seed {seed}");
        assert!(corpus.held_out.iter().all(|it| target.accepts(it)), "seed {seed}");
        assert!(!corpus.near_misses.iter().any(|it| target.accepts(it)), "seed {seed}");
        traits.extend(summary.split(' ').map(str::to_owned));
    }
    for wanted in
        "free lines tight reserved soft caseless line block nested program table".split(' ')
    {
        assert!(traits.contains(wanted), "no language is {wanted}");
    }
}

#[test]
fn a_seed_always_gives_the_same_language() {
    let (first, second) = (Language::new(6), Language::new(6));
    assert_eq!(first.grammar.grammar(), second.grammar.grammar());
    assert_eq!(first.corpus.examples, second.corpus.examples);
}

#[track_caller]
fn assert_learned(seed: u64, what: &str) {
    let score = Score::new(&Language::new(seed), 250_000, Duration::from_secs(3600)).unwrap();
    let (queries, time, grammar) = (score.queries, score.time, &score.learned.grammar);
    assert!(
        score.is_good(),
        "seed {seed} ({what}), after {queries} queries in {time:?}:\n{grammar}"
    );
}

#[test]
fn the_first_languages_are_learned() {
    (0..6).for_each(|seed| assert_learned(seed, "one of the first"));
}

#[test]
fn languages_with_hard_tokens_are_learned() {
    for (seed, what) in [
        (144, "hexadecimal digits where the examples have no letter"),
        (206, "a comment that opens with two of an operator"),
        (223, "keywords that touch names in a foreign script"),
        (3386, "a mark that is skipped, though no example has it"),
        (1103, "foreign letters that no example starts a name with"),
        (1117, "a doubled quote, in a list"),
        (2159, "an escape that one example shows"),
    ] {
        assert_learned(seed, what);
    }
}

#[test]
fn languages_with_hard_keywords_are_learned() {
    for (seed, what) in [
        (40, "a soft keyword that a name could replace in some sentences"),
        (1003, "a soft keyword that only forbids"),
        (1267, "a foreign keyword with its own blank, and no trivia"),
        (2015, "foreign keywords in any case, and no trivia"),
    ] {
        assert_learned(seed, what);
    }
}

#[test]
fn languages_with_hard_structure_are_learned() {
    assert_learned(208, "a nested query with optional clauses");
    assert_learned(1290, "an else that may be left out");
    assert_learned(3306, "a block that every example leaves empty");
}
