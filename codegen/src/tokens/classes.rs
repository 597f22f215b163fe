//! Sets of characters as Rust patterns, tables and fast loops.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::module::intern;

/// More ranges beyond ASCII than this go in a table.
const SPELLED_RANGES: usize = 6;

/// The tables that a scanner needs.
#[derive(Default)]
pub(super) struct Tables {
    chars: Vec<ClassUnicode>,
}

impl Tables {
    pub(super) fn items(&self) -> TokenStream {
        let chars = self.chars.iter().enumerate().map(|(position, class)| {
            let name = format_ident!("CHARS_{position}");
            let ranges = class.iter().map(|range| [range.start(), range.end()].map(character));
            let ranges = ranges.map(|[low, high]| quote!((#low, #high)));
            quote!(static #name: &[(char, char)] = &[#(#ranges),*];)
        });
        chars.collect()
    }

    /// A class as a pattern for some of its characters and a table of the rest.
    pub(super) fn split(&mut self, class: &ClassUnicode) -> (Option<TokenStream>, Option<Ident>) {
        let (ascii, wide) = halves(class);
        if wide.ranges().len() <= SPELLED_RANGES {
            return (char_pattern(class), None);
        }
        (char_pattern(&ascii), Some(format_ident!("CHARS_{}", intern(&mut self.chars, wide))))
    }

    /// A closure that tests a character for a class.
    pub(super) fn test(&mut self, class: &ClassUnicode) -> TokenStream {
        match self.split(class) {
            (None, None) => quote!(|_| false),
            (Some(pattern), None) => quote!(|c| matches!(c, #pattern)),
            (None, Some(table)) => quote!(|c| within(c, #table)),
            (Some(pattern), Some(table)) => quote!(|c| matches!(c, #pattern) || within(c, #table)),
        }
    }
}

/// A statement that skips characters of a class by their bytes, and those that it cannot skip.
/// If the class has all characters beyond ASCII, that can be done `by_index`.
pub(super) fn skip(class: &ClassUnicode, by_index: bool) -> (TokenStream, ClassUnicode) {
    let (ascii, wide) = halves(class);
    let bytes = ascii_bytes(&ascii);
    if is_all_beyond_ascii(&wide) {
        let stops = byte_ranges(&Vec::from_iter((0..128).filter(|byte| !bytes.contains(byte))));
        let skip = if by_index {
            quote!(c.skip_by_index(index, || #stops);)
        } else {
            quote!(c.skip_until(#stops);)
        };
        return (skip, ClassUnicode::empty());
    }
    let ranges = byte_ranges(&bytes);
    (if bytes.is_empty() { quote!() } else { quote!(c.skip_while(#ranges);) }, wide)
}

/// Sorted bytes as a slice of inclusive ranges.
pub(super) fn byte_ranges(bytes: &[u8]) -> TokenStream {
    let ranges = runs(bytes).map(|(low, high)| [low, high].map(Literal::byte_character));
    let ranges = ranges.map(|[low, high]| quote!((#low, #high)));
    quote!(&[#(#ranges),*])
}

/// The ASCII characters of a class, and the others.
fn halves(class: &ClassUnicode) -> (ClassUnicode, ClassUnicode) {
    let part = |low, high| {
        let mut part = ClassUnicode::new([ClassUnicodeRange::new(low, high)]);
        part.intersect(class);
        part
    };
    (part('\0', '\x7F'), part('\u{80}', char::MAX))
}

fn is_all_beyond_ascii(wide: &ClassUnicode) -> bool {
    let count = |low: char, high: char| (low..=high).count();
    wide.iter().map(|it| count(it.start(), it.end())).sum::<usize>() == count('\u{80}', char::MAX)
}

pub(super) fn ascii_bytes(class: &ClassUnicode) -> Vec<u8> {
    class.iter().flat_map(|range| range.start() as u8..=range.end() as u8).collect()
}

/// The stretches of consecutive bytes in a sorted list.
fn runs(bytes: &[u8]) -> impl Iterator<Item = (u8, u8)> {
    bytes.chunk_by(|low, high| *low == high - 1).map(|run| (run[0], run[run.len() - 1]))
}

/// Beyond ASCII a character is given by its number, which no editor reorders or hides.
fn character(c: char) -> Literal {
    let escaped = (!c.is_ascii()).then(|| format!("'{}'", c.escape_unicode()));
    escaped.and_then(|it| it.parse().ok()).unwrap_or_else(|| Literal::character(c))
}

fn ranges<T: PartialEq>(
    ranges: impl Iterator<Item = (T, T)>,
    literal: fn(T) -> Literal,
) -> TokenStream {
    let patterns = ranges.map(|(low, high)| {
        let (is_one, low, high) = (low == high, literal(low), literal(high));
        if is_one { quote!(#low) } else { quote!(#low..=#high) }
    });
    quote!(#(#patterns)|*)
}

pub(super) fn byte_pattern(bytes: &[u8]) -> TokenStream {
    ranges(runs(bytes), Literal::byte_character)
}

fn char_pattern(class: &ClassUnicode) -> Option<TokenStream> {
    let pattern = ranges(class.iter().map(|range| (range.start(), range.end())), character);
    (!pattern.is_empty()).then_some(pattern)
}
