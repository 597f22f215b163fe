//! Telling the differences that a grammar means from its mistakes.
//!
//! A grammar that records `reject "{}{}"` also rejects `[] 1`, and means that too. But that it
//! fails at the same place shows little: so does a grammar that lacks the `-beta` of `v1.2-beta`.
//! An input is excused only if the oracle accepts it for the same [`Cause`] as a recorded one.

use std::ops::Range;

use ostend_grammar::interpret::{Error, Interpreter, Kind};
use ostend_grammar::{Caveat, Grammar};

use super::shrink::shrink;
use crate::oracle::{Oracle, Stop, Verdict};

/// No syntax goes on like this.
const JUNK: &str = " )]}>'?(";

/// The inputs that `grammar` rejects on purpose.
pub fn rejects(grammar: &Grammar) -> impl Iterator<Item = &str> {
    grammar.caveats.iter().filter_map(|caveat| match caveat {
        Caveat::Reject(input) => Some(input.as_str()),
        Caveat::Inexact(_) => None,
    })
}

/// What is wrong with an input that only the oracle accepts. One may have several.
#[derive(PartialEq, Eq)]
enum Cause {
    /// It holds a NUL, at which many programs stop reading.
    Nul,
    /// A second document follows the first: `{} []`.
    SecondDocument,
    /// The oracle reads nothing after the document's end, or after this character there: `1#x`.
    Unread(Option<char>),
    /// Text of this shape follows the document: `1;`.
    Suffix(String),
    /// A whole token stands where it must not, or the text ends too soon: `[1,]`.
    Misplaced(Misplaced),
    /// The tokens themselves are wrong, and the input shrinks to this shape: `[01]` to `00`.
    Spelling(String),
}

#[derive(PartialEq, Eq)]
struct Misplaced {
    expected: Vec<Kind>,
    found: Kind,
    /// What was found, if it is a word and another would not do for the oracle: `x = nil`.
    word: Option<String>,
    /// No token comes before it.
    is_first: bool,
    /// The mark before it, if the parser would get on without that: the comma of `[1,]`.
    surplus: Option<Kind>,
}

/// The inputs that only the oracle accepts and the grammar means to reject, and their causes.
pub struct Deliberate<'a> {
    parser: &'a Interpreter<'a>,
    inputs: Vec<&'a str>,
    causes: Vec<Cause>,
}

impl<'a> Deliberate<'a> {
    pub fn new(
        grammar: &'a Grammar,
        parser: &'a Interpreter<'a>,
        oracle: &mut dyn Oracle,
    ) -> Result<Self, Stop> {
        let mut known = Deliberate { parser, inputs: vec![], causes: vec![] };
        for input in rejects(grammar) {
            // What the oracle rejects as well is no difference, and excuses none.
            if !parser.accepts(input) && oracle.ask_one(input)? == Verdict::Accept {
                known.causes.extend(known.causes_of(input, oracle)?);
                if !input.contains('\0') && known.is_misspelt(input) {
                    known.causes.push(Cause::Spelling(shape(&shrink(input, parser, oracle)?)));
                }
                known.inputs.push(input);
            }
        }
        Ok(known)
    }

    /// Whether `text`, which only the oracle accepts, has a recorded cause that shows as it stands.
    pub fn excuses(&self, text: &str, oracle: &mut dyn Oracle) -> Result<bool, Stop> {
        if self.inputs.is_empty() || self.inputs.contains(&text) {
            return Ok(!self.inputs.is_empty());
        }
        Ok(self.causes_of(text, oracle)?.iter().any(|cause| self.causes.contains(cause)))
    }

    /// Whether `text` has one that shows once it is `shrunk`.
    pub fn excuses_spelling(&self, text: &str, shrunk: &str) -> bool {
        self.is_misspelt(text) && self.causes.contains(&Cause::Spelling(shape(shrunk)))
    }

    fn is_misspelt(&self, text: &str) -> bool {
        self.parser.validate(text).is_err_and(|error| is_lexical(text, &error))
    }

    fn causes_of(&self, text: &str, oracle: &mut dyn Oracle) -> Result<Vec<Cause>, Stop> {
        let Err(error) = self.parser.validate(text) else { return Ok(Vec::new()) };
        if text.contains('\0') {
            return Ok(vec![Cause::Nul]);
        }
        let mut accepts = |text: &str| Ok::<_, Stop>(oracle.ask_one(text)? == Verdict::Accept);
        let (before, rest) = text.split_at(error.span().start);
        let mut causes = Vec::new();
        if let Some(next) = rest.chars().next().filter(|_| self.parser.accepts(before)) {
            causes.push(Cause::Suffix(shape(rest)));
            if !rest.trim().is_empty() && error.found() != Kind::ERROR && accepts(rest)? {
                causes.push(Cause::SecondDocument);
            }
            if accepts(&format!("{before}{next}{JUNK}"))? {
                let is_any = accepts(&format!("{before}{JUNK}"))?;
                causes.push(Cause::Unread(Some(next).filter(|_| !is_any)));
            }
            if error.expected() == [Kind::END] {
                return Ok(causes);
            }
        }
        if !is_lexical(text, &error) {
            let (found, after) = rest.split_at(error.span().len());
            let is_word = found.starts_with(char::is_alphabetic);
            let is_fixed = is_word && !accepts(&format!("{before}{found}q{after}"))?;
            let last = self.last_token(before);
            let is_surplus = |(_, span): &(Kind, Range<usize>)| {
                let without = [&text[..span.start], &text[span.end..]].concat();
                !text[span.clone()].contains(|c: char| c.is_alphanumeric() || "\"'".contains(c))
                    && self
                        .parser
                        .validate(&without)
                        .err()
                        .is_none_or(|next| next.span().start + span.len() > before.len())
            };
            causes.push(Cause::Misplaced(Misplaced {
                expected: error.expected().to_vec(),
                found: error.found(),
                word: is_fixed.then(|| found.to_owned()),
                is_first: last.is_none(),
                surplus: last.filter(is_surplus).map(|(kind, _)| kind),
            }));
        }
        Ok(causes)
    }

    fn last_token(&self, text: &str) -> Option<(Kind, Range<usize>)> {
        let (tree, _) = self.parser.recover(text);
        let last = tree.root().tokens().rfind(|token| !token.span().is_empty())?;
        Some((last.kind(), last.span()))
    }
}

/// Whether the parser fails on what is no token, or within a word or a number.
fn is_lexical(text: &str, error: &Error) -> bool {
    let (before, rest) = text.split_at(error.span().start);
    error.found() == Kind::ERROR
        || (before.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric))
}

/// `text` with all digits made one, and all control characters that are not white space.
fn shape(text: &str) -> String {
    let plain = |c: char| match c {
        '0'..='9' => '0',
        _ if c.is_control() && !c.is_ascii_whitespace() => '\u{1}',
        _ => c,
    };
    text.chars().map(plain).collect()
}
