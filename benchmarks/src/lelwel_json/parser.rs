use super::lexer::{Token, tokenize};

/// The benchmark only counts errors.
pub type Diagnostic = ();

include!(concat!(env!("OUT_DIR"), "/generated.rs"));

impl<'a> ParserCallbacks<'a> for Parser<'a> {
    type Diagnostic = Diagnostic;
    type Context = ();

    fn create_tokens(_: &mut (), source: &'a str, _: &mut Vec<()>) -> (Vec<Token>, Vec<Span>) {
        tokenize(source)
    }

    fn create_diagnostic(&self, _: Span, _: String) {}
}
