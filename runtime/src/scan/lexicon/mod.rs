//! What the lexer needs to know about a grammar's tokens.

mod layout;

pub use layout::{Bracket, Layout, Stands};

use super::{Match, Scan};
use crate::{Context, Kind};

/// The tokens of one grammar.
pub trait Lexicon {
    /// The grammar's symbols.
    type Kind: Kind;

    /// The bytes whose lead is [`Lead::Blank`] as inclusive ranges, if they are known at compile time.
    const BLANKS: &'static [(u8, u8)] = &[];

    /// Each token has its first bytes to itself. Rule functions then decide on that byte alone, and
    /// match a token as they take it, where the compiler mostly knows which it is.
    const IS_BYTEWISE: bool = false;
    /// If the scanner is bytewise: the highest byte that trivia can start with.
    const LAST_TRIVIA: u8 = u8::MAX;

    /// What a byte says by itself, where a token could start.
    fn lead(&self, byte: u8) -> Lead<Self::Kind>;

    /// Offers `scan` each token that competes at its start, winners of ties first. This is needed
    /// only where the first byte is [`Lead::Undecided`].
    fn scan(&self, scan: &mut Scan<'_, Self::Kind>, context: &impl Context<Self::Kind>);

    /// If the scanner is [bytewise](Lexicon::IS_BYTEWISE): the token, or some trivia, that starts
    /// with a byte. That is [`Kind::END`] for 0xFF, which no text has, and else [`Kind::ERROR`].
    #[inline(always)]
    fn token_of(&self, _byte: u8) -> Self::Kind {
        Self::Kind::ERROR
    }

    /// If the scanner is bytewise: the first byte of a token, if it can have no other.
    #[inline(always)]
    fn only_byte(&self, _token: Self::Kind) -> Option<u8> {
        None
    }

    /// If the scanner is bytewise: the match of the token that the first byte of `scan` stands for.
    #[inline(always)]
    fn finish(&self, _token: Self::Kind, scan: &mut Scan<'_, Self::Kind>) -> Match {
        scan.single()
    }

    /// Whether a token is skipped.
    fn is_trivia(&self, token: Self::Kind) -> bool;

    /// What a message calls a token.
    fn describe(&self, token: Self::Kind) -> &str;

    /// The characters in the openers of strings and comments, for recovery to try.
    fn opener_characters(&self) -> &str {
        ""
    }

    /// The tokens for line ends and indentation, if there are any.
    #[inline(always)]
    fn layout(&self) -> Option<Layout<Self::Kind>> {
        None
    }

    /// Whether a token starts or ends a stretch without line ends.
    #[inline(always)]
    fn bracket(&self, _token: Self::Kind) -> Option<Bracket> {
        None
    }

    /// Whether trivia is refused before the first token.
    fn tight_start(&self) -> bool {
        false
    }

    /// Whether trivia is refused after the last token.
    fn tight_end(&self) -> bool {
        false
    }
}

/// What a byte says by itself, where a token could start. Most tokens need no more than this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead<K> {
    /// It is skipped, as this trivia or as part of it.
    Blank(K),
    /// It is the whole of this token, and starts no other.
    Whole(K),
    /// Tokens must be matched to tell.
    Undecided,
}

impl<K: Copy> Lead<K> {
    /// A table with these leads for these bytes.
    pub const fn table(mut leads: &[(&[u8], Self)]) -> [Self; 256] {
        let mut table = [Lead::Undecided; 256];
        while let [(bytes, lead), rest @ ..] = leads {
            let mut at = 0;
            while at < bytes.len() {
                table[bytes[at] as usize] = *lead;
                at += 1;
            }
            leads = rest;
        }
        table
    }
}
