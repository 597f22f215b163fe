//! JSON by lelwel, with the logos lexer that it asks for. White space is left out of its tree.

pub mod lexer;
#[allow(dead_code, clippy::all)]
mod parser;

pub fn parse(text: &str) -> bool {
    let mut errors = Vec::new();
    std::hint::black_box(parser::Parser::new(text, &mut errors).parse(&mut errors));
    errors.is_empty()
}
