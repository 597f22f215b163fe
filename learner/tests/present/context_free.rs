//! The grammar of a context-free hypothesis has its language, and reads well.

use fastrand::Rng;
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Expr, TokenId};
use ostend_learner::hypothesis::Hypothesis;
use ostend_learner::present::{self, PresentError};

use crate::hypotheses::{self, LETTERS};

/// Whether a grammar has a mark, and so may prefer one way where its hypothesis has two.
fn is_marked(checked: &Checked) -> bool {
    let mut all = checked.grammar().rules.iter().flat_map(|rule| rule.body.preorder());
    all.any(|it| matches!(it, Expr::Repeat { greedy: true, .. }))
}

/// Sentences of a hypothesis, each also with a token dropped and with one added.
fn inputs(hypothesis: &Hypothesis, rng: &mut Rng, count: usize) -> Vec<Vec<TokenId>> {
    let mut inputs = vec![Vec::new()];
    for _ in 0..count {
        let Some(sentence) = hypotheses::sentence(hypothesis, rng, 24) else { continue };
        let (mut shorter, mut longer) = (sentence.clone(), sentence.clone());
        let moved = shorter.remove(rng.usize(..sentence.len()));
        longer.insert(rng.usize(..=sentence.len()), moved);
        inputs.extend([sentence, shorter, longer]);
    }
    inputs
}

/// The first of some inputs that a grammar loses. It may gain none.
fn first_lost(hypothesis: &Hypothesis, checked: &Checked, rng: &mut Rng) -> Option<String> {
    let parser = Interpreter::new(checked);
    let mut lost = inputs(hypothesis, rng, 30).into_iter().filter_map(|input| {
        let text: String = input.iter().map(|token| LETTERS[token.0]).collect();
        let (ours, theirs) = (parser.accepts(&text), hypotheses::accepts(hypothesis, &input));
        assert!(theirs || !ours, "gained {text:?}\n{}", checked.grammar());
        (ours != theirs).then_some(text)
    });
    lost.by_ref().reduce(|first, _| first)
}

#[test]
fn random_hypotheses_keep_their_language_unless_a_mark_prefers_one_way() {
    let mut unmarked = 0;
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let hypothesis = hypotheses::random(&mut rng, true);
        let Ok(checked) = present::of_hypothesis(&hypothesis) else { continue };
        let lost = first_lost(&hypothesis, &checked, &mut rng);
        assert!(lost.is_none() || is_marked(&checked), "{seed}: {lost:?}\n{}", checked.grammar());
        unmarked += usize::from(!is_marked(&checked));
    }
    assert!(unmarked > 60, "{unmarked}");
}

#[test]
fn a_hypothesis_without_a_sentence_has_no_grammar() {
    let endless = hypotheses::written(r#"a = "(" a ")" ;"#);
    for hypothesis in [endless, Hypothesis::default()] {
        assert_eq!(present::of_hypothesis(&hypothesis).err(), Some(PresentError::Empty));
    }
}

#[test]
fn languages_of_real_size_fit_a_page() {
    for text in [include_str!("written/lua.ostend"), include_str!("written/protobuf.ostend")] {
        let made = present::of_hypothesis(&hypotheses::written(text)).unwrap();
        assert!(made.grammar().to_string().lines().count() <= 80, "{}", made.grammar());
    }
}
