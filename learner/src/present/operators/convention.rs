//! The usual precedence of well-known marks and words. It shapes trees, never what is accepted.

use std::sync::LazyLock;

use ostend_grammar::Fixity::{self, Left, NonAssociative, Postfix, Prefix, Right};
use rustc_hash::FxHashMap;

/// Where the language lets an operator stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Prefix,
    Postfix,
    /// Between operands, in a band that the oracle has shown. Operators of an odd band do not
    /// chain, and those of a higher band bind more tightly.
    Infix(usize),
}

/// Stands for any operator that is not listed, or that has no fixed text.
pub const UNKNOWN: &str = "OTHER";

/// The levels, the loosest first. A word in capitals stands for operators that [`spelling`] picks.
const LEVELS: &[(Fixity, &str)] = &[
    (Left, "; \n"),
    (Left, ","),
    (Prefix, "BINDER"),
    (Right, "= := <- += -= *= /= %= //= **= &= |= ^= <<= >>= >>>= &&= ||= ??= ..="),
    (Right, "? if"),
    (Left, "<-> <=> ↔ ⇔ iff"),
    (Right, "-> => → ⇒ implies"),
    (Left, "?? ?:"),
    (Left, "or || ∨ \\/ union"),
    (Left, "xor ⊕"),
    (Left, "and && ∧ /\\ intersect"),
    (Left, "C_OR"),
    (Left, "C_XOR"),
    (Left, "C_AND"),
    (Left, "== != <> ~= === !== ≠ =~ !~"),
    (Left, "< > <= >= ≤ ≥ in is not instanceof like"),
    (Left, "|"),
    (Left, "~"),
    (Left, "&"),
    (Left, "<< >> >>>"),
    (Right, ".. ++ ::"),
    (Left, UNKNOWN),
    (Left, "+ -"),
    (Left, "* / // % div mod × ÷"),
    (Prefix, "SIGN"),
    (Right, "^ **"),
    (Left, "."),
    (Postfix, "SUFFIX"),
];

fn position(text: &str) -> Option<usize> {
    static POSITIONS: LazyLock<FxHashMap<&str, usize>> = LazyLock::new(|| {
        let levels = LEVELS.iter().enumerate().rev();
        levels.flat_map(|(at, level)| level.1.split(' ').map(move |it| (it, at))).collect()
    });
    POSITIONS.get(text).copied()
}

/// Whether a mark, or a word in lower case, is a well-known operator and no mere separator.
pub fn is_known(text: &str) -> bool {
    position(text).is_some() && !is_separator(text) && ![".", "::", "if", UNKNOWN].contains(&text)
}

/// Whether a mark stands between the items of a list, rather than between operands.
pub fn is_separator(text: &str) -> bool {
    [",", ";", "\n"].contains(&text)
}

/// Whether these infix operators are those of arithmetic or of logic, whatever they stand between.
pub fn are_telling(infixes: &[&str]) -> bool {
    let pairs = [["+", "*"], ["and", "or"], ["&&", "||"]];
    pairs.iter().any(|pair| pair.iter().all(|it| infixes.contains(it)))
}

/// What an infix operator is listed as, given the others of its rule.
fn spelling<'t>(text: &'t str, infixes: &[&str]) -> &'t str {
    let has = |any: &str| any.split(' ').any(|it| infixes.contains(&it));
    let is_xor = has("**") || has("&") && has("<<") && !has("~");
    match text {
        "|" if has("&&") && has("?") => "C_OR",
        "^" if has("&&") && has("?") && is_xor => "C_XOR",
        "&" if has("&&") && has("?") => "C_AND",
        "|" if !has("or || <<") => "or",
        "&" if !has("and && <<") => "and",
        "^" if is_xor => "~",
        // Languages that spell logic in words tend to have one level of comparisons.
        "=" if !has("== :=") => "<",
        _ if position(text) == position("==") && (has("and") || !has("==")) => "<",
        _ => text,
    }
}

/// The usual level of a well-known infix operator among others, the loosest first, and its fixity.
pub fn rank(text: &str, infixes: &[&str]) -> Option<(usize, Fixity)> {
    position(spelling(text, infixes)).map(|level| (level, LEVELS[level].0))
}

/// Sorts operators into levels, the loosest first. Each has its place, the text that it starts
/// with, and whether it is longer than that.
pub fn levels<T>(operators: Vec<(T, Place, &str, bool)>) -> Vec<(Fixity, Vec<T>)> {
    let infixes = operators.iter().filter(|it| matches!(it.1, Place::Infix(_)));
    let infixes = Vec::from_iter(infixes.map(|it| it.2));
    let band_of = |place| if let Place::Infix(band) = place { band } else { 0 };
    let tightest = operators.iter().map(|it| band_of(it.1)).max().unwrap_or(0).next_multiple_of(2);
    let listed = |text| position(text).or(position(UNKNOWN)).unwrap_or(0);
    let mut ranked =
        Vec::from_iter(operators.into_iter().map(|(operator, place, text, is_long)| {
            let (band, level) = match place {
                // `fun x ->` takes in all that follows, and a cast does not.
                Place::Prefix if is_long && text != "(" => (0, listed("BINDER")),
                Place::Prefix => (tightest, listed("SIGN")),
                Place::Postfix => (tightest, listed("SUFFIX")),
                Place::Infix(band) if band % 2 == 1 => {
                    return ((band, 0, NonAssociative), operator);
                }
                Place::Infix(band) => (band, listed(spelling(text, &infixes))),
            };
            ((band, level, LEVELS[level].0), operator)
        }));
    ranked.sort_by_key(|it| it.0);
    let mut levels: Vec<(_, Vec<T>)> = Vec::new();
    for (rank, operator) in ranked {
        match levels.last_mut().filter(|level| level.0 == rank) {
            Some(level) => level.1.push(operator),
            None => levels.push((rank, vec![operator])),
        }
    }
    levels.into_iter().map(|((.., fixity), operators)| (fixity, operators)).collect()
}
