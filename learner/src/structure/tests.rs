//! The structure learner alone, on languages whose every short word can be checked.

use super::{Kind, Language, Limits, Structure, Word, force};
use crate::network::Symbol;

/// A language over a few characters, one symbol each.
struct Toy {
    alphabet: &'static str,
    accepts: fn(&str) -> bool,
}

impl Toy {
    fn word(&self, text: &str) -> Word {
        text.chars().filter_map(|c| self.alphabet.find(c)).map(|at| Symbol(at as u16)).collect()
    }

    fn text(&self, word: &[Symbol]) -> String {
        word.iter()
            .map(|symbol| char::from(self.alphabet.as_bytes()[usize::from(symbol.0)]))
            .collect()
    }
}

impl Language for Toy {
    fn symbols(&self) -> Vec<Symbol> {
        self.word(self.alphabet)
    }

    fn kind(&self, _: Symbol) -> Kind {
        Kind::Mark
    }

    fn accepts(&self, word: &[Symbol]) -> bool {
        (self.accepts)(&self.text(word))
    }

    fn prefetch(&self, _: &[Word]) {}

    fn is_halted(&self) -> bool {
        false
    }
}

fn learn(alphabet: &'static str, accepts: fn(&str) -> bool, examples: &[&str]) -> Structure<Toy> {
    let limits = Limits { states: 60, modules: 6, probes: 100 };
    let mut structure = Structure::new(Toy { alphabet, accepts }, limits, 0);
    for example in examples {
        structure.give(structure.language.word(example));
    }
    structure.learn();
    structure
}

/// Compares network and language on every word up to `length`, and on `others`.
fn assert_exact(structure: &Structure<Toy>, length: usize, others: &[String]) {
    let toy = &structure.language;
    let mut words = vec![Word::new()];
    let mut next = 0;
    while let Some(word) = words.get(next).filter(|word| word.len() < length).cloned() {
        words.extend(toy.symbols().into_iter().map(|symbol| [&word[..], &[symbol]].concat()));
        next += 1;
    }
    words.extend(others.iter().map(|text| toy.word(text)));
    for word in words {
        assert_eq!(structure.network().accepts(&word), toy.accepts(&word), "{}", toy.text(&word));
    }
    assert!(!structure.gave_up());
}

/// Whether `text` comes down to `goal` by replacing what can be, leftmost rule first.
fn reduces(text: &str, rules: &[(&str, &str)], goal: &str) -> bool {
    match rules.iter().find(|(from, _)| text.contains(from)) {
        Some((from, to)) => reduces(&text.replacen(from, to, 1), rules, goal),
        None => text == goal,
    }
}

#[test]
fn a_regular_language_needs_no_module() {
    let structure = learn("ab", |text| text.matches('a').count() % 3 == 1, &["a", "abaaba"]);
    assert_exact(&structure, 9, &[]);
    assert_eq!(structure.network().modules.len(), 1);
}

#[test]
fn brackets_nest_deeper_than_any_example() {
    let accepts = |text: &str| reduces(text, &[("x+x", "x"), ("(x)", "x")], "x");
    let deep = |closers| format!("{}x+x{}", "(".repeat(30), ")".repeat(closers));
    assert_exact(&learn("x+()", accepts, &["(x)+x"]), 7, &[deep(30), deep(29), deep(31)]);
}

#[test]
fn prefix_operators_count_their_operands() {
    let accepts = |text: &str| reduces(text, &[("-x", "x"), ("*xx", "x")], "x");
    assert_exact(&learn("x-*", accepts, &["*x-x"]), 8, &["*".repeat(20) + &"x".repeat(21)]);
}

#[test]
fn an_else_may_dangle() {
    let accepts = |text: &str| {
        let mut open = 0_usize;
        let mut expects_statement = true;
        text.chars().all(|c| match (c, expects_statement) {
            ('i', true) => {
                open += 1;
                true
            }
            ('s', true) => std::mem::take(&mut expects_statement),
            ('e', false) if open > 0 => {
                (open, expects_statement) = (open - 1, true);
                true
            }
            _ => false,
        }) && !expects_statement
    };
    let elses = |count| format!("{}s{}", "i".repeat(12), "es".repeat(count));
    assert_exact(&learn("sie", accepts, &["is", "ises"]), 8, &[elses(5), elses(12), elses(13)]);
}

#[test]
fn a_callee_does_not_swallow_the_start_of_its_closer() {
    let accepts = |text: &str| reduces(text, &[("x x", "x"), ("{x }", "x")], "x");
    let deep = format!("{}x x{}", "{".repeat(9), " }".repeat(9));
    assert_exact(&learn("x {}", accepts, &["x x", "{x x } x"]), 7, &[deep]);
}

#[test]
fn a_word_that_was_not_learned_can_be_forced_in() {
    let structure = learn("x,!", |text| reduces(text, &[("x,x", "x")], "x"), &["x,x"]);
    let (toy, mut network) = (&structure.language, structure.network().clone());
    force(&mut network, &toy.word("x,!x,x,x"));
    assert!(network.accepts(&toy.word("x,!x,x,x")) && network.accepts(&toy.word("x,x,x")));
    assert!(!network.accepts(&toy.word("x,")));
}
