//! The export to logos. One is kept in `tests/exports`, so that it is compiled.

use logos::Logos;
use ostend_grammar::Sampler;
use ostend_grammar::export::{ExportError, Format, approximate, export};
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::naming::token_name;

use crate::{grammar, read};

include!("../../exports/tokens.rs");

#[test]
fn it_splits_texts_as_ostend_does() {
    let checked = read(include_str!("../../exports/tokens.ostend"));
    let kept = include_str!("../../exports/tokens.rs").replace("\r\n", "\n");
    assert_eq!(export(&checked, Format::Logos, "G").unwrap(), kept, "tokens.rs is stale");
    let (interpreter, mut sampler) = (Interpreter::new(&checked), Sampler::new(&checked, 1));
    let mut refused = 0;
    for _ in 0..300 {
        let sample = sampler.sample_lexemes().unwrap();
        for text in [sampler.mutate(&sample), sample.text.replace(' ', ""), sample.text] {
            // The grammar takes its tokens in any order, but for the reserved one.
            let theirs = Token::lexer(&text).spanned().map(|(token, span)| {
                token.ok().filter(|&it| it != Token::Goto).map(|it| (format!("{it:?}"), span))
            });
            let ours = interpreter.parse(&text).ok().map(|tree| {
                let name = |id: usize| token_name(&checked.grammar().tokens[id]).0;
                Vec::from_iter(
                    tree.root().tokens().map(|it| (name(it.kind().token().unwrap().0), it.span())),
                )
            });
            refused += usize::from(ours.is_none());
            assert_eq!(theirs.collect::<Option<Vec<_>>>(), ours, "{text:?}");
        }
    }
    assert!(refused > 50, "{refused}");
}

#[test]
fn what_it_would_split_otherwise_is_named() {
    for (rules, loss) in [
        (r#"a = "to" /[a-z]+/ ; contextual "to" ; skip = " " ;"#, "that \"to\" is contextual"),
        (r#"a = (A | "b")* ; A = /a+/ !/b/ ;"#, "that another token wins where A fails its guard"),
        (
            r#"a = ("/" | "*")* ; skip C = nested "/*" to "*/" ;"#,
            "that another token wins where C is not closed",
        ),
    ] {
        let checked = grammar(rules);
        assert_eq!(
            export(&checked, Format::Logos, "G"),
            Err(ExportError::OtherTokens(loss.into()))
        );
        assert!(approximate(&checked, Format::Logos, "G").unwrap().contains(loss));
    }
    let racing = approximate(&grammar(super::RACING), Format::Logos, "G");
    assert!(racing.unwrap_err().to_string().ends_with("can match past its opener"));
}
