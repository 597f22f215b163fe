//! Puts a halt into words.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ops::Range;

use super::run::Run;
use super::sets::Next;
use crate::builder::Build;
use crate::error::Details;
use crate::scan::{Lexeme, Lexer, Phase, Spot};
use crate::{Cause, Context, Error, Kind, Lexicon, Position, Quoted};

const END: &str = "the end of the input";
/// The most expected tokens that a message lists.
const LISTED: usize = 12;

const ORIGIN: (usize, Position) = (0, Position::START);

/// Makes the errors of one text.
pub(super) struct Reporter<'s> {
    text: &'s str,
    /// The offset that was located last. Errors come in order, so lines are counted once.
    located: (usize, Position),
}

impl<'s> Reporter<'s> {
    pub(super) fn new(text: &'s str) -> Self {
        Reporter { text, located: ORIGIN }
    }

    /// The position of the start of a token.
    fn locate(&mut self, offset: usize) -> Position {
        let (from, position) = if offset < self.located.0 { ORIGIN } else { self.located };
        self.located = (offset, position.after(self.text, from..offset));
        self.located.1
    }

    fn show(&self, span: Range<usize>) -> String {
        if span.is_empty() { END.into() } else { Quoted(&self.text[span]).to_string() }
    }

    fn error<K>(
        &mut self,
        cause: Cause<K>,
        found: Lexeme<K>,
        expected: Vec<K>,
        message: String,
    ) -> Error<K> {
        let (span, position) = (found.start..found.end, self.locate(found.start));
        Error(Box::new(Details { cause, span, position, found: found.kind, expected, message }))
    }

    /// The next token cannot be taken.
    pub(super) fn unexpected<L: Lexicon, B: Build<L::Kind>>(
        &mut self,
        run: &Run<'_, L, B>,
        lexer: &mut Lexer<'_>,
    ) -> Error<L::Kind> {
        let (spot, next) = run.miss.explain(run.ahead.spot(), run.next().words());
        let next = Next::of(&next);
        // Recovery goes on from the next token, so the next error can lie before this one.
        self.locate(run.ahead.start);
        let located = self.located;
        let expected = run.program.members(&next);
        let error = match spot.phase {
            Phase::Text => self.in_text((run.lexicon, lexer), spot.at, &next, expected),
            _ => self.in_layout(run.lexicon, spot, expected, run.max_depth),
        };
        self.located = located;
        error
    }

    /// The text at `at` is none of the tokens that can come `next`.
    fn in_text<L: Lexicon>(
        &mut self,
        (lexicon, lexer): (&L, &mut Lexer<'_>),
        at: usize,
        next: &Next<'_>,
        expected: Vec<L::Kind>,
    ) -> Error<L::Kind> {
        let (found, broken) = lexer.inspect(lexicon, at, next);
        let Some(token) = broken.filter(|&it| next.allows(it) || lexicon.is_trivia(it)) else {
            return self.instead_of(lexicon, found, expected);
        };
        let width = self.text[found.end..].chars().next().map_or(0, char::len_utf8);
        let culprit = Lexeme::new(L::Kind::ERROR, found.end, found.end + width);
        let (name, start) = (lexicon.describe(token), self.locate(found.start));
        let what = self.show(culprit.start..culprit.end);
        let message = format!("the {name} that starts at {start} breaks off at {what}");
        self.error(Cause::Malformed { token, start: found.start }, culprit, expected, message)
    }

    /// A layout token cannot be taken, or an indentation is at fault.
    fn in_layout<L: Lexicon>(
        &mut self,
        lexicon: &L,
        Spot { at, phase }: Spot,
        expected: Vec<L::Kind>,
        limit: usize,
    ) -> Error<L::Kind> {
        let found = |kind: Option<_>| Lexeme::new(kind.unwrap_or(L::Kind::ERROR), at, at);
        let (cause, message) = match phase {
            Phase::IndentedStart => (Cause::Indentation, "the first line is indented".into()),
            Phase::Misaligned(_) => {
                (Cause::Indentation, "this line's indentation is that of no block around it".into())
            }
            Phase::TooDeep => {
                let message = format!("the input is indented more than {limit} levels deep");
                (Cause::TooDeep { limit }, message)
            }
            Phase::LineEnd | Phase::Indent | Phase::Dedent(_) | Phase::Text => {
                let token = lexicon.layout().and_then(|layout| match phase {
                    Phase::LineEnd => Some(layout.line_end),
                    Phase::Indent => layout.blocks.map(|(indent, _)| indent),
                    _ => layout.blocks.map(|(_, dedent)| dedent),
                });
                return self.instead_of(lexicon, found(token), expected);
            }
        };
        self.error(cause, found(None), expected, message)
    }

    /// There is trivia at `at`, where the grammar is tight.
    pub(super) fn trivia<L: Lexicon>(
        &mut self,
        lexicon: &L,
        lexer: &mut Lexer<'_>,
        at: usize,
        expected: Vec<L::Kind>,
    ) -> Error<L::Kind> {
        let (found, _) = lexer.inspect(lexicon, at, &Next::default());
        self.instead_of(lexicon, found, expected)
    }

    fn instead_of<L: Lexicon>(
        &mut self,
        lexicon: &L,
        found: Lexeme<L::Kind>,
        expected: Vec<L::Kind>,
    ) -> Error<L::Kind> {
        let name = |&token| if token == L::Kind::END { END } else { lexicon.describe(token) };
        let mut names: Vec<&str> = expected.iter().take(LISTED).map(name).collect();
        let others = format!("one of {} others", expected.len().saturating_sub(LISTED - 1));
        if expected.len() > LISTED {
            names[LISTED - 1] = &others;
        }
        let is_layout = found.span().is_empty() && found.start < self.text.len();
        let what = if is_layout { name(&found.kind).into() } else { self.show(found.span()) };
        let message = match names.as_slice() {
            [] => format!("did not expect {what}"),
            [only] => format!("expected {only}, found {what}"),
            [most @ .., last] => format!("expected {} or {last}, found {what}", most.join(", ")),
        };
        self.error(Cause::Unexpected, found, expected, message)
    }

    /// `found` does not repeat the token at `original`.
    pub(super) fn mismatch<K: Kind>(
        &mut self,
        found: Lexeme<K>,
        original: Range<usize>,
    ) -> Error<K> {
        let (wanted, what) = (self.show(original.clone()), self.show(found.start..found.end));
        let message = format!("expected {wanted} again, found {what}");
        self.error(Cause::Mismatch { original }, found, [found.kind].into(), message)
    }

    /// `found`, or the rule that starts with it, breaches a restriction.
    pub(super) fn misplaced<K>(&mut self, found: Lexeme<K>, message: &str) -> Error<K> {
        self.error(Cause::Misplaced, found, Vec::new(), message.into())
    }

    /// The rule that starts with `found` would pass the limit.
    pub(super) fn too_deep<K>(&mut self, found: Lexeme<K>, limit: usize) -> Error<K> {
        let message = format!("the input is nested more than {limit} rules deep");
        self.error(Cause::TooDeep { limit }, found, Vec::new(), message)
    }
}
