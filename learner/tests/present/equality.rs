//! Random networks and their grammars give the same verdicts.

use fastrand::Rng;
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::random::{self, Features};
use ostend_grammar::{Checked, Pattern, Role, Sampler, Token};
use ostend_learner::network::{Move, Network, Nonterminal, NonterminalId, State, StateId, Symbol};
use ostend_learner::present::{self, PresentError};

use crate::networks;
use crate::simulation::{Alphabet, Simulation};

/// `OSTEND_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("OSTEND_SEEDS").map_or(200, |count| count.parse().unwrap())
}

fn characters(rng: &mut Rng) -> Alphabet {
    let mut all = vec![
        ("a", vec!["a"]),
        ("e", vec!["e"]),
        ("[f-z]", vec!["f", "z"]),
        ("0", vec!["0"]),
        ("[1-9]", vec!["1"]),
        (r"\.", vec!["."]),
        ("-", vec!["-"]),
        ("=", vec!["="]),
        ("\"", vec!["\""]),
        (r"\(", vec!["("]),
        (" ", vec![" "]),
        (r"\n", vec!["\n"]),
        (r"[A-Z!#-'*+:-<>-@\p{Greek}]", vec!["A", "#", "λ"]),
    ];
    rng.shuffle(&mut all);
    all.truncate(rng.usize(2..8));
    Alphabet::of_classes(all)
}

fn tokens(rng: &mut Rng) -> Alphabet {
    let literal =
        |text: &'static str| (Pattern::Literal { text: text.into(), any_case: false }, vec![text]);
    let regex =
        |regex: &str, texts: &[&'static str]| (Pattern::Regex(regex.into()), texts.to_vec());
    let mut all =
        ["if", "do", "a", "<", "<=", "=", "(", ")", "1", ",", ";", ">", "\n"].map(literal).to_vec();
    all.extend([
        regex("[a-z]+", &["x", "ab", "if"]),
        regex("[a-f]", &["b", "a"]),
        regex("[A-Z]+", &["X"]),
        regex("[a-z0-9]+", &["x1", "1"]),
        regex(r"[0-9]+(\.[0-9]+)?", &["2", "1.5"]),
    ]);
    rng.shuffle(&mut all);
    all.truncate(rng.usize(2..8));
    let contextual = rng.u8(..3);
    let mut list = Vec::new();
    for (pattern, texts) in all {
        let role = if rng.u8(..3) < contextual { Role::Contextual } else { Role::Global };
        let not_before = (rng.u8(..10) == 0).then(|| "[a-z]".to_owned());
        list.push((Token { not_before, ..Token::new(pattern, role) }, texts));
    }
    list.push((Token::new(Pattern::Regex(" +".into()), Role::Trivia), vec![" "]));
    Alphabet::of_tokens(list)
}

/// Entries call later nonterminals only, and symbols often move alike, as in learned networks.
fn network(rng: &mut Rng, symbols: u16, nonterminals: usize, most_states: usize) -> Network {
    let mut network = Network { nonterminals: vec![Nonterminal::default(); nonterminals] };
    let density = rng.u8(2..7);
    let twins = (Symbol(rng.u16(..symbols)), Symbol(rng.u16(..symbols * 2)));
    for entries in [true, false] {
        for index in (0..nonterminals).rev() {
            if entries {
                network.nonterminals[index].states =
                    vec![State::default(); rng.usize(1..=most_states)];
            }
            let size = network.nonterminals[index].states.len();
            for number in if entries { 0..1 } else { 1..size } {
                let mut state = State { accepting: rng.u8(..5) < 2, ..State::default() };
                let mut step = Move { call: None, target: StateId(0) };
                let wanted = if rng.u8(..6) == 0 { 0 } else { density };
                for symbol in (0..symbols).map(Symbol) {
                    if rng.bool() {
                        let callee =
                            rng.usize(if entries { index + 1 } else { 0 }..nonterminals * 2 + 1);
                        let call = (callee < nonterminals).then_some(NonterminalId(callee));
                        step = Move { call, target: StateId(rng.usize(..size)) };
                    }
                    let starts = |it: &NonterminalId| {
                        network.nonterminals[it.0].states[0].moves.contains_key(&symbol)
                    };
                    if rng.u8(..8) < wanted {
                        state.moves.insert(symbol, Move { call: step.call.filter(starts), ..step });
                    }
                }
                if let Some(&step) = state.moves.get(&twins.0).filter(|_| twins.1.0 < symbols) {
                    state.moves.insert(twins.1, step);
                }
                network.nonterminals[index].states[number] = state;
            }
        }
    }
    network
}

/// Compares verdicts on runs of the network and their near misses, and counts accepted texts.
fn compare(network: &Network, alphabet: &Alphabet, rng: &mut Rng, seed: u64) -> usize {
    let simulation = Simulation { network, alphabet };
    let checked = match present::grammar(network, &alphabet.terminals) {
        Err(PresentError::Empty) => None,
        other => {
            let text = other.unwrap_or_else(|error| panic!("seed {seed}: {error}")).to_string();
            let read = Checked::read(&text, "made");
            Some(read.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text:.4000}")))
        }
    };
    let interpreter = checked.as_ref().map(Interpreter::new);
    let spaced = alphabet.roles.contains(&Role::Trivia);
    let mut accepted = 0;
    for _ in 0..300 {
        let mut texts = simulation.walk(rng);
        let at = rng.usize(..=texts.len());
        match rng.u8(..6) {
            0 => texts.insert(at, alphabet.any_text(rng)),
            1 if at < texts.len() => texts[at] = alphabet.any_text(rng),
            2 if at < texts.len() => drop(texts.remove(at)),
            3 => texts.truncate(at),
            _ => {}
        }
        let text = texts.join(if spaced && rng.bool() { " " } else { "" });
        let expected = simulation.accepts(&text);
        accepted += usize::from(expected);
        assert_eq!(
            interpreter.as_ref().is_some_and(|it| it.accepts(&text)),
            expected,
            "seed {seed}, {text:?}\n{}\n{network:?}\n{:?}",
            checked.as_ref().map_or("empty".into(), |it| it.grammar().to_string()),
            alphabet.texts,
        );
    }
    accepted
}

fn check(alphabet: fn(&mut Rng) -> Alphabet) {
    let mut accepted = 0;
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let alphabet = alphabet(rng);
        let symbols = alphabet.roles.iter().filter(|&&role| role != Role::Trivia).count();
        let nonterminals = rng.usize(1..5);
        let network = network(rng, symbols as u16, nonterminals, 7);
        accepted += compare(&network, &alphabet, rng, seed);
    }
    assert!(accepted > 30 * seeds().count(), "only {accepted} texts were accepted");
}

#[test]
fn networks_over_characters_keep_their_language() {
    check(characters);
}

#[test]
fn networks_over_tokens_keep_their_language() {
    check(tokens);
}

#[test]
fn a_large_tangled_network_keeps_its_language() {
    let mut accepted = 0;
    for seed in 0..4 {
        let rng = &mut Rng::with_seed(seed);
        let alphabet = if seed % 2 == 0 { tokens(rng) } else { characters(rng) };
        let network = network(rng, alphabet.texts.len() as u16 - 1, 10, 300);
        accepted += compare(&network, &alphabet, rng, seed);
    }
    assert!(accepted > 100, "only {accepted} texts were accepted");
}

#[test]
fn networks_of_random_grammars_keep_their_language() {
    let mut accepted = 0;
    for seed in seeds() {
        let original = random::grammar_with(seed, Features { echo: false, ..Features::ALL });
        let (network, terminals) = networks::of_grammar(&original);
        let made = match present::grammar(&network, &terminals) {
            Err(PresentError::Empty) => None,
            other => {
                Some(Checked::new(other.unwrap()).unwrap_or_else(|it| panic!("seed {seed}: {it}")))
            }
        };
        let (theirs, ours) = (Interpreter::new(&original), made.as_ref().map(Interpreter::new));
        for grammar in made.iter().chain([&original]) {
            let mut sampler = Sampler::new(grammar, seed);
            for _ in 0..20 {
                let Some(sample) = sampler.sample_lexemes() else { break };
                for text in [sampler.mutate(&sample), sample.text] {
                    let expected = theirs.accepts(&text);
                    accepted += usize::from(expected);
                    let found = ours.as_ref().is_some_and(|it| it.accepts(&text));
                    assert_eq!(
                        found,
                        expected,
                        "seed {seed}, {text:?}\n{}\n{}",
                        original.grammar(),
                        grammar.grammar()
                    );
                }
            }
        }
    }
    assert!(accepted > 30 * seeds().count(), "only {accepted} texts were accepted");
}
