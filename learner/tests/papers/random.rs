//! Random grammars, and their languages by brute force.

use std::collections::BTreeSet;

use fastrand::Rng;
use ostend_grammar::decide::{Letter, Nonterminal, Production, Rules, Simple, Symbol};

pub type Word = Vec<Letter>;

/// A simple grammar in 2-standard form with at most so many nonterminals.
pub fn simple(rng: &mut Rng, nonterminals: usize, letters: usize) -> Simple {
    with_bodies(rng, nonterminals, letters, |rng, _| body(rng, nonterminals))
}

pub fn right_unique(rng: &mut Rng, nonterminals: usize, letters: usize) -> Simple {
    let mut bodies: Vec<_> = (0..letters).map(|_| body(rng, nonterminals)).collect();
    bodies[0].clear();
    with_bodies(rng, nonterminals, letters, |_, letter| bodies[letter.0].clone())
}

pub fn very_simple(rng: &mut Rng, nonterminals: usize, letters: usize) -> Simple {
    loop {
        let mut rules = vec![Rules::new(); nonterminals];
        for letter in (0..letters).map(Letter) {
            rules[rng.usize(..nonterminals)].insert(letter, body(rng, nonterminals));
        }
        if let Ok(grammar) = Simple::new(&[Nonterminal(0)], &rules) {
            return grammar;
        }
    }
}

fn body(rng: &mut Rng, nonterminals: usize) -> Vec<Nonterminal> {
    (0..rng.usize(..=2)).map(|_| Nonterminal(rng.usize(..nonterminals))).collect()
}

/// Keeps the largest of a few tries, since most random rules are trimmed away.
fn with_bodies(
    rng: &mut Rng,
    nonterminals: usize,
    letters: usize,
    body: impl Fn(&mut Rng, Letter) -> Vec<Nonterminal>,
) -> Simple {
    let tries = std::iter::repeat_with(|| {
        let mut rules = vec![Rules::new(); nonterminals];
        for (own, letter) in
            (0..nonterminals * letters).map(|at| (at / letters, Letter(at % letters)))
        {
            rules[own].extend((rng.u8(..10) < 6).then(|| (letter, body(rng, letter))));
        }
        Simple::new(&[Nonterminal(0)], &rules).ok()
    });
    tries.flatten().take(5).max_by_key(|grammar| grammar.nonterminals().len()).unwrap()
}

/// A grammar with one rule added, removed or changed.
pub fn mutant(rng: &mut Rng, grammar: &Simple, letters: usize) -> Simple {
    loop {
        let mut rules = table(grammar);
        let (count, letter) = (rules.len(), Letter(rng.usize(..letters)));
        let own = &mut rules[rng.usize(..count)];
        let _ = if rng.bool() { own.remove(&letter) } else { own.insert(letter, body(rng, count)) };
        if let Ok(mutant) = Simple::new(grammar.start(), &rules) {
            return mutant;
        }
    }
}

/// Another grammar for the same language: some neighbours in bodies become one nonterminal.
pub fn rewritten(rng: &mut Rng, grammar: &Simple) -> Simple {
    let mut rules = table(grammar);
    for _ in 0..4 {
        let head = rng.usize(..rules.len());
        let letter = *rng.choice(rules[head].keys()).unwrap();
        if let [first, second, rest @ ..] = &rules[head][&letter].clone()[..] {
            let joined =
                rules[first.0].iter().map(|(&a, body)| (a, [&body[..], &[*second]].concat()));
            rules.push(joined.collect());
            let body = [&[Nonterminal(rules.len() - 1)], rest].concat();
            rules[head].insert(letter, body);
        }
    }
    Simple::new(grammar.start(), &rules).unwrap()
}

fn table(grammar: &Simple) -> Vec<Rules> {
    grammar.nonterminals().map(|head| grammar.rules(head).clone()).collect()
}

/// A random word, which turns to the shortest rules after `length` letters.
pub fn word(rng: &mut Rng, grammar: &Simple, length: usize) -> Word {
    let mut stack: Vec<Nonterminal> = grammar.start().iter().rev().copied().collect();
    let mut word = Vec::new();
    while let Some(top) = stack.pop() {
        let any = *rng.choice(grammar.rules(top).keys()).unwrap();
        let letter = if word.len() < length { any } else { grammar.shortest_rule(top).0 };
        word.push(letter);
        stack.extend(grammar.rules(top)[&letter].iter().rev());
    }
    word
}

/// The words of at most `length` letters.
pub fn words(grammar: &Simple, length: usize) -> BTreeSet<Word> {
    let mut found = BTreeSet::new();
    let mut todo = vec![(Vec::new(), grammar.start().to_vec())];
    while let Some((word, stack)) = todo.pop() {
        match stack.split_first() {
            _ if word.len() + stack.len() > length => {}
            None => drop(found.insert(word)),
            Some((&top, below)) => todo.extend(
                grammar
                    .rules(top)
                    .iter()
                    .map(|(&a, body)| ([&word[..], &[a]].concat(), [body, below].concat())),
            ),
        }
    }
    found
}

/// The words of at most `length` letters that nonterminal 0 derives.
pub fn derivable(productions: &[Production], nonterminals: usize, length: usize) -> BTreeSet<Word> {
    let mut known = vec![BTreeSet::<Word>::new(); nonterminals];
    loop {
        let before = known.clone();
        for Production { head, body } in productions {
            let mut words = BTreeSet::from([Vec::new()]);
            for symbol in body {
                let ends = match symbol {
                    Symbol::Letter(letter) => &BTreeSet::from([vec![*letter]]),
                    Symbol::Nonterminal(part) => &known[part.0],
                };
                let fitting = |start: Word| {
                    let room = length - start.len();
                    ends.iter()
                        .filter(move |end| end.len() <= room)
                        .map(move |end| [&start[..], end].concat())
                };
                words = words.into_iter().flat_map(fitting).collect();
            }
            known[head.0].extend(words);
        }
        if known == before {
            return known.swap_remove(0);
        }
    }
}
