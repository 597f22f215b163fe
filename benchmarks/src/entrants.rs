//! The parsers. Each says whether it accepts the text, and drops what it built.

use std::hint::black_box;
use std::sync::LazyLock;

use logos::Logos;
use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;
use pest::Parser as _;

use crate::lelwel_json;

pub type Entrant = (&'static str, fn(&str) -> bool);

#[derive(ostend_derive::Parser)]
#[ostend(grammar = "grammars/json.ostend")]
struct Json;

#[derive(ostend_derive::Parser)]
#[ostend(grammar = "grammars/script.ostend")]
struct Script;

mod json_tokens {
    include!(concat!(env!("OUT_DIR"), "/json_tokens.rs"));
}

mod script_tokens {
    include!(concat!(env!("OUT_DIR"), "/script_tokens.rs"));
}

mod pest_json {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammars/json.pest"]
    pub struct Parser;
}

mod pest_script {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammars/script.pest"]
    pub struct Parser;
}

#[derive(Logos, Clone, Copy)]
#[logos(skip r"[ \t\r\n]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
enum ScriptToken {
    #[token("fn")]
    #[token("let")]
    #[token("if")]
    #[token("else")]
    #[token("while")]
    #[token("return")]
    Keyword,
    #[regex(r"[=!<>]=?|&&|\|\||[-+*/%(){}\[\],;]")]
    Sign,
    #[regex("[a-zA-Z_][a-zA-Z0-9_]*")]
    Name,
    #[regex(r"[0-9]+(\.[0-9]+)?")]
    Number,
    #[regex(r#""([^"\\\n]|\\["\\n])*""#)]
    String,
}

static GRAMMARS: LazyLock<[Checked; 2]> = LazyLock::new(|| {
    [include_str!("../grammars/json.ostend"), include_str!("../grammars/script.ostend")]
        .map(|text| Checked::read(text, "").expect("the macro has read this grammar"))
});

/// Runs a logos lexer, with no parser.
fn lex<'s, T: Logos<'s, Source = str, Extras = ()>>(text: &'s str) -> bool {
    T::lexer(text).all(|token| token.map(black_box).is_ok())
}

pub fn pest_accepts_script(text: &str) -> bool {
    black_box(pest_script::Parser::parse(pest_script::Rule::program, text)).is_ok()
}

pub const JSON: &[Entrant] = &[
    ("ostend `parse`", |text| black_box(Json::parse(text)).is_ok()),
    ("ostend `validate`", |text| Json::validate(text).is_ok()),
    ("ostend's interpreter", |text| Interpreter::new(&GRAMMARS[0]).validate(text).is_ok()),
    ("serde_json `Value`", |text| {
        black_box(serde_json::from_str::<serde_json::Value>(text)).is_ok()
    }),
    ("serde_json `IgnoredAny`", |text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()),
    ("lelwel's tree", lelwel_json::parse),
    ("pest's pairs", |text| {
        black_box(pest_json::Parser::parse(pest_json::Rule::document, text)).is_ok()
    }),
    ("ostend, tokens only", |text| json_tokens::validate(text).is_ok()),
    ("logos, tokens only", |text| lex::<lelwel_json::lexer::Token>(text)),
];

pub const SCRIPT: &[Entrant] = &[
    ("ostend `parse`", |text| black_box(Script::parse(text)).is_ok()),
    ("ostend `validate`", |text| Script::validate(text).is_ok()),
    ("ostend's interpreter", |text| Interpreter::new(&GRAMMARS[1]).validate(text).is_ok()),
    ("pest's pairs", pest_accepts_script),
    ("ostend, tokens only", |text| script_tokens::validate(text).is_ok()),
    ("logos, tokens only", |text| lex::<ScriptToken>(text)),
];
