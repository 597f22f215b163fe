use fastrand::Rng;
use ostend_grammar::{Automaton, CharDfa, Pattern, Role, State, Token, TokenId, TokenSet};
use regex::Regex;

use crate::grammar;

fn random_regex(rng: &mut Rng, depth: u32) -> String {
    let atoms = ["a", "b", "é", "[ab]", "[^a]", "[b-ü]", "😀", "(?i:É)", r"[\u{7FF}-\u{10000}]"];
    let kind = rng.u8(..7);
    let mut part = || random_regex(rng, depth - 1);
    match kind {
        _ if depth == 0 => atoms[rng.usize(..atoms.len())].to_owned(),
        0..=2 => part() + &part(),
        3..=4 => format!("({}|{})", part(), part()),
        _ => format!("({}){}", part(), ["*", "+", "?", "{2}", "{1,3}", "{2,}"][rng.usize(..6)]),
    }
}

#[test]
fn scans_agree_with_the_regex_crate() {
    let mut rng = Rng::with_seed(1);
    let alphabet = [
        'a',
        'a',
        'b',
        'b',
        'é',
        'É',
        '😀',
        '\u{7FF}',
        '\u{800}',
        '\u{D7FF}',
        '\u{E000}',
        '\u{10000}',
    ];
    let mut matched = 0;
    for _ in 0..150 {
        let sources = std::iter::repeat_with(|| random_regex(&mut rng, 3));
        let regexes =
            sources.map(|source| (Regex::new(&format!("^(?:{source})$")).unwrap(), source));
        let (regexes, sources): (Vec<_>, Vec<_>) =
            regexes.filter(|it| !it.0.is_match("")).take(3).unzip();
        let tokens =
            sources.iter().map(|it| Token::new(Pattern::Regex(it.clone()), Role::Contextual));
        let automaton = Automaton::new(&tokens.collect::<Vec<_>>()).unwrap();
        for _ in 0..60 {
            let text: String = (0..8).map(|_| alphabet[rng.usize(..alphabet.len())]).collect();
            let enabled: TokenSet = (0..3).map(TokenId).filter(|_| rng.u8(..4) > 0).collect();
            let ends = (1..=text.len()).rev().filter(|&end| text.is_char_boundary(end));
            let mut candidates = ends.flat_map(|end| enabled.iter().map(move |token| (token, end)));
            let longest = candidates.find(|&(token, end)| regexes[token.0].is_match(&text[..end]));
            assert_eq!(automaton.scan(&text, 0, &enabled), longest, "{sources:?} {text:?}");
            matched += usize::from(longest.is_some());
        }
    }
    assert!(matched > 2000, "{matched}");
}

#[test]
fn a_large_class_matches_exactly_its_characters() {
    let keywords: String = (0..500).map(|n| format!("\"k{n}\" | ")).collect();
    let checked = grammar(&format!(r"a = {keywords} NAME ; NAME = /\p{{L}}[\p{{L}}0-9]*/ ;"));
    let automaton = checked.automaton();
    assert!(automaton.state_count() < 1000, "the class is spelled once, not once a keyword");
    let letter = Regex::new(r"\p{L}").unwrap();
    for c in ('\0'..'\u{3000}').chain(('\u{3000}'..=char::MAX).step_by(37)) {
        let text = c.to_string();
        assert_eq!(
            automaton.scan(&text, 0, checked.always()).is_some(),
            letter.is_match(&text),
            "{c:?}"
        );
    }
}

#[test]
fn states_keep_all_their_tokens_in_order() {
    let checked = grammar(r#"a = W | "if" | "iffy" | N ; W = /[a-z]+/ ; N = /[0-9]+/ ;"#);
    let automaton = checked.automaton();
    let state = "if".bytes().fold(State::START, |state, byte| automaton.next(state, byte));
    let labels = |tokens: Vec<TokenId>| {
        Vec::from_iter(tokens.into_iter().map(|it| checked.grammar().token_label(it)))
    };
    assert_eq!(labels(automaton.accepts(state).to_vec()), ["\"if\"", "W"]);
    assert_eq!(labels(automaton.reachable(state).iter().collect()), ["\"iffy\"", "W"]);
    assert_eq!(automaton.next(state, b'0'), State::DEAD);
}

#[test]
fn equal_languages_have_equal_automata() {
    let dfa = |regex: &str| CharDfa::new(&Pattern::Regex(regex.into())).unwrap();
    assert_eq!(dfa("a(ba)*"), dfa("(ab)*a"));
    assert_eq!(dfa("(a|b)+"), dfa("[ab]a*(ba*)*"));
    assert_eq!(dfa("[ab]*a[ab]{3}").states.len(), 16);
    assert_ne!(dfa("a{1,3}"), dfa("a+"));
}

#[test]
fn any_case_keeps_ascii_and_other_letters_apart() {
    let dfa = CharDfa::new(&Pattern::Literal { text: "kö".into(), any_case: true }).unwrap();
    assert_eq!(["KÖ", "kö", "\u{212A}ö"].map(|text| dfa.matches(text)), [true, true, false]);
}
