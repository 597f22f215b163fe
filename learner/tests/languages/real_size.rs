//! A language of real size: Lua, with the grammar that was learned from real files as the oracle.

use std::collections::BTreeSet;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Sampler};
use ostend_learner::{Example, Options};

const LUA: &str = include_str!("../../../docs/grammars/lua.ostend");

fn samples(grammar: &Checked, seed: u64, count: usize) -> BTreeSet<String> {
    let mut sampler = Sampler::new(grammar, seed);
    (0..count).map_while(|_| sampler.sample()).collect()
}

/// The share of `texts` that a parser accepts.
fn share(parser: &Interpreter, texts: &BTreeSet<String>) -> f64 {
    texts.iter().filter(|it| parser.accepts(it)).count() as f64 / texts.len() as f64
}

#[test]
fn lua_is_learned_from_two_hundred_files() {
    let target = Checked::read(LUA, "lua.ostend").unwrap();
    let oracle = Interpreter::new(&target);
    let files = samples(&target, 1, 200).into_iter().enumerate();
    let files = Vec::from_iter(files.map(|(at, text)| Example { name: at.to_string(), text }));
    let mut accepts = |text: &str| oracle.accepts(text);
    let learned = ostend_learner::learn(&files, &mut accepts, &Options::default(), &mut |_| {});
    let learned = learned.unwrap();

    let grammar = Checked::new(learned.grammar.clone()).unwrap();
    let recall = share(&Interpreter::new(&grammar), &samples(&target, 2, 500));
    let precision = share(&oracle, &samples(&grammar, 3, 500));
    let (queries, rules) = (learned.queries, learned.grammar.rules.len());
    assert!(
        recall.min(precision) >= 0.97 && queries <= 60_000 && rules <= 60,
        "recall {recall}, precision {precision}, {queries} queries:\n{}",
        learned.grammar
    );
}
