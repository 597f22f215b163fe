//! Samples within limits, and mutants.

use std::collections::HashSet;

use ostend_grammar::interpret::{Event, Interpreter};
use ostend_grammar::random::{self, Features};
use ostend_grammar::{Checked, Mutator, SampleLimits, Sampler};

use crate::{FIXTURES, JSON, STATEMENTS, read};

fn grammars() -> impl Iterator<Item = Checked> {
    FIXTURES
        .map(read)
        .into_iter()
        .chain((0..12).map(|seed| random::beyond_ll1(seed, Features::ALL)))
}

fn depth(interpreter: &Interpreter<'_>, text: &str) -> u32 {
    let tree = interpreter.parse(text).unwrap();
    let depths = tree.root().walk().scan(0, |depth, event| {
        match event {
            Event::Enter(node) => *depth += u32::from(node.kind().rule().is_some()),
            Event::Leave(node) => *depth -= u32::from(node.kind().rule().is_some()),
        }
        Some(*depth)
    });
    depths.max().unwrap()
}

#[test]
fn samples_keep_to_limits_that_some_sentence_keeps_to() {
    for checked in grammars() {
        let (interpreter, mut free) = (Interpreter::new(&checked), Sampler::new(&checked, 1));
        let witness = (0..5).filter_map(|_| free.sample()).min_by_key(String::len).unwrap();
        let (bytes, most) = (witness.len() + 8, depth(&interpreter, &witness));
        let limits = SampleLimits { bytes: Some(bytes), depth: Some(most) };
        let mut sampler = Sampler::new(&checked, 2).with_limits(limits);
        for text in sampler.cover().into_iter().chain((0..20).map(|_| sampler.sample().unwrap())) {
            assert!(text.len() <= bytes && depth(&interpreter, &text) <= most, "{text:?}");
        }
    }
}

#[test]
fn limits_are_reached_and_leave_samples_varied() {
    let checked = read(JSON);
    let within = |bytes, depth| {
        let mut sampler = Sampler::new(&checked, 1).with_limits(SampleLimits { bytes, depth });
        HashSet::<String>::from_iter((0..200).map_while(|_| sampler.sample()))
    };
    let (short, flat) = (within(Some(30), None), within(None, Some(4)));
    assert!(short.len() > 150 && flat.len() > 150, "{} {}", short.len(), flat.len());
    assert_eq!(short.iter().map(String::len).max(), Some(30));
    assert_eq!(flat.iter().map(|text| depth(&Interpreter::new(&checked), text)).max(), Some(4));
    assert!(within(Some(0), None).is_empty() && within(None, Some(0)).is_empty());
}

#[test]
fn mutants_are_other_sentences() {
    let mut count = 0;
    for checked in grammars() {
        let (interpreter, mut sampler) = (Interpreter::new(&checked), Sampler::new(&checked, 1));
        let mut mutator = Mutator::new(&checked, 1);
        for text in (0..20).filter_map(|_| sampler.sample()) {
            mutator.add(&text).unwrap();
            let Some(mutant) = mutator.mutate(&text, text.len() + 20) else { continue };
            assert!(
                mutant != text && mutant.len() <= text.len() + 20 && interpreter.accepts(&mutant)
            );
            count += 1;
        }
    }
    assert!(count > 300, "{count}");
}

#[test]
fn a_mutant_keeps_the_rest_of_its_text_and_borrows_from_others() {
    let checked = read(JSON);
    let mut mutator = Mutator::new(&checked, 1);
    mutator.add(r#"{"donor": 12345}"#).unwrap();
    let mutants =
        Vec::from_iter((0..100).map(|_| mutator.mutate("\t[1,\n\n 2, 3, 4]", 999).unwrap()));
    assert!(mutants.iter().all(|it| it.starts_with('\t')));
    assert!(mutants.iter().filter(|it| it.contains(",\n\n ")).count() > 50);
    assert!(mutants.iter().any(|it| it.contains("12345")));
    assert!(mutator.add("[").is_err() && mutator.mutate("[", 999).is_none());

    let checked = read(STATEMENTS);
    let text = Sampler::new(&checked, 1).sample().unwrap();
    let [first, same, other] = [(1, 7), (2, 7), (1, 8)].map(|(earlier, seed)| {
        let mut mutator = Mutator::new(&checked, earlier);
        mutator.reseed(seed);
        mutator.mutate(&text, usize::MAX)
    });
    assert!(first == same && first != other);
}
