//! The lexicon alone: what a first look at the examples makes of a language's lexemes.

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Role};

use super::{TokenLearner, route};
use crate::Options;
use crate::asker::Asker;
use crate::route::Route;

/// Previews `examples` with the grammar `target` as the oracle, and lets `check` see the result.
fn with_lexicon(target: &str, examples: &[&str], check: impl FnOnce(&TokenLearner)) {
    let grammar = Checked::read(&format!("ostend 1\n{target}"), "target").unwrap();
    let parser = Interpreter::new(&grammar);
    assert!(examples.iter().all(|example| parser.accepts(example)));
    let (mut oracle, mut ignore) = (|text: &str| parser.accepts(text), |_: &_| {});
    let (asker, options) = (Asker::new(&mut oracle, &mut ignore), Options::default());
    let (mut learner, spacing) = route(&asker, examples, &options);
    assert!(spacing > 0.5 && learner.preview(examples));
    check(&learner);
}

/// The lexemes of `text` that are not trivia, or nothing if it cannot be read.
fn lexemes<'t>(learner: &TokenLearner, text: &'t str) -> Vec<&'t str> {
    let all = learner.lexicon().lex(text).unwrap_or_default().into_iter();
    all.filter(|lexeme| !learner.lexicon().is_trivia(lexeme.symbol))
        .map(|lexeme| &text[lexeme.span])
        .collect()
}

#[test]
fn strings_and_numbers_get_forms_that_no_example_shows() {
    let target = r#"list = "<" (item ("," item)*)? ">" ; item = TEXT | NUMBER | list ;
        TEXT = /~([^~^]|\^[~^n])*~/ ; NUMBER = /-?[0-9]+(\.[0-9]+)?/ ; skip = /[ \t]+/ ;"#;
    with_lexicon(target, &["<~a b~, 12>", "< <1>,~x^~~ >"], |learner| {
        assert_eq!(lexemes(learner, "<~é>^n^^~\t,-0.25>"), ["<", "~é>^n^^~", ",", "-0.25", ">"]);
        assert!(lexemes(learner, "~^x~").is_empty() && lexemes(learner, "1\n").is_empty());
    });
}

#[test]
fn comments_are_trivia_and_may_nest() {
    let target = r#"sum = NUMBER ("+" NUMBER)* ; NUMBER = /[0-9]+/ ;
        skip = /[ \n]+/ ; skip = /!![^\n]*/ ; skip = nested "<*" to "*>" ;"#;
    with_lexicon(target, &["1 + 2+3", "1 <* a b *> + 2 !! c d\n+ 3"], |learner| {
        assert_eq!(lexemes(learner, "1<*<*x*>+*>+2!!+"), ["1", "+", "2"]);
    });
}

#[test]
fn keywords_are_reserved_soft_or_in_any_case() {
    let target = r#"program = statement* ;
        statement = "put"i NAME "=" NAME ";" | "(" NAME "onto" NAME ")" ;
        NAME = /[A-Za-z]+/ ; contextual "onto" ; skip = / +/ ;"#;
    with_lexicon(target, &["put a = b;", "(x onto y) put c=d ;"], |learner| {
        let role =
            |word| learner.lexicon().literal_for(word).map(|symbol| learner.lexicon()[symbol].role);
        assert_eq!(
            [role("pUT"), role("onto"), role("ONTO")],
            [Some(Role::Global), Some(Role::Contextual), None]
        );
    });
}
