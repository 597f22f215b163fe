//! Random languages: that they are sound targets, and that the learner finds them.

mod random;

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

#[test]
fn the_first_languages_are_learned() {
    for seed in 0..6 {
        let score = Score::new(&Language::new(seed), 250_000, Duration::from_secs(3600)).unwrap();
        let (queries, time, grammar) = (score.queries, score.time, &score.learned.grammar);
        assert!(score.is_good(), "seed {seed}, after {queries} queries in {time:?}:\n{grammar}");
    }
}
