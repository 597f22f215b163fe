//! A long token is cut into fragments, and matches what it did.

use ostend_grammar::{CharDfa, Checked, Pattern};
use ostend_learner::present;

use crate::hypotheses;

/// The grammar of one token, once its lines are seen to be short and its token the same.
fn cut(regex: &str, guard: &str) -> String {
    let hypothesis = hypotheses::written(&format!("s = T ; T = /{regex}/ {guard} ;"));
    let text = present::of_hypothesis(&hypothesis).unwrap().grammar().to_string();
    assert!(text.lines().all(|line| line.chars().count() <= 160), "{text}");
    let read = Checked::read(&text, "g").unwrap();
    let patterns = [&read.grammar().tokens[0].pattern, &Pattern::Regex(regex.into())];
    assert_eq!(CharDfa::new(patterns[0]), CharDfa::new(patterns[1]), "{text}");
    text
}

#[test]
fn parts_are_named_by_what_they_match() {
    let date = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
    let time = r"([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)(\.[0-9]+)?";
    let offset = r"(Z|[+\-]([01][0-9]|2[0-3]):[0-5][0-9])";
    let text = cut(&format!("{date}([T ]{time}{offset}?)?|{time}"), "");
    assert!(text.contains("fragment TIME"), "{text}");
}

#[test]
fn a_long_class_is_split_even_in_a_guard() {
    let class: String = (0..300).filter_map(|it| char::from_u32(0x4E00 + 3 * it)).collect();
    let text = cut(&format!(r"[{class}\/]+x"), &format!("!/[{class}]/"));
    assert!(text.matches("fragment").count() <= 10, "{text}");
}

#[test]
fn many_words_are_cut_into_runs() {
    let mut rng = fastrand::Rng::with_seed(1);
    let words = Vec::from_iter((0..60).map(|_| String::from_iter((0..7).map(|_| rng.lowercase()))));
    assert!(cut(&words.join("|"), "").contains("fragment"));
}
