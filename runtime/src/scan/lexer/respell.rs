//! Finds the tokens that would start somewhere if their opener had not lost a character.

use alloc::vec::Vec;
use core::ops::Range;

use super::{LayoutState, Lexeme, Lexer, Scan};
use crate::{Context, Lexicon};

/// The most characters of an opener that stand before the lost one.
const LONGEST_OPENER: usize = 8;
/// The bytes that are copied at first. Most guesses fail within them.
const FIRST_COPY: usize = 64;

/// The lexemes from `start` on with one of [`Lexicon::opener_characters`] put in, or put for a
/// space: for `[=a]=]`, the long string `[=[a]=]`. Each byte that is read takes one of `fuel`.
pub(crate) fn respellings<L: Lexicon>(
    lexicon: &L,
    (text, start): (&str, usize),
    context: &impl Context<L::Kind>,
    fuel: &mut usize,
) -> Vec<Lexeme<L::Kind>> {
    let signs = text[start..].bytes().take(LONGEST_OPENER).take_while(u8::is_ascii_punctuation);
    let last = start + signs.count();
    let space = text[last..].starts_with(' ').then_some(last..last + 1);
    let mut found: Vec<Lexeme<L::Kind>> = Vec::new();
    for place in (start..=last).map(|at| at..at).chain(space) {
        for lost in lexicon.opener_characters().split_inclusive(|_| true) {
            let lexeme = scan_edited(lexicon, (text, start), (&place, lost), context, fuel);
            let is_new =
                |new: &Lexeme<_>| found.iter().all(|it| (it.kind, it.end) != (new.kind, new.end));
            found.extend(lexeme.filter(is_new));
        }
    }
    found
}

/// The lexeme at `start` if `place` held `new`, provided that it goes on past that.
fn scan_edited<L: Lexicon>(
    lexicon: &L,
    (text, start): (&str, usize),
    (place, new): (&Range<usize>, &str),
    context: &impl Context<L::Kind>,
    fuel: &mut usize,
) -> Option<Lexeme<L::Kind>> {
    let (head, mut length) = (place.start - start + new.len(), FIRST_COPY);
    loop {
        *fuel = fuel.checked_sub(length)?;
        let end = text.ceil_char_boundary(place.end.saturating_add(length));
        let copy = [&text[start..place.start], new, &text[place.end..end]].concat();
        let mut lexer = Lexer::new(&copy, LayoutState::default());
        let Scan { best: (kind, matched), nearest: (_, stuck), .. } =
            lexer.scan(lexicon, 0, context);
        if matched.max(stuck) < copy.len() || end == text.len() {
            return (matched > head).then(|| Lexeme::new(kind, start, place.end + matched - head));
        }
        length = length.saturating_mul(4);
    }
}
