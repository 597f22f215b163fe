//! Characters as symbols: one for each ASCII character and each Unicode general category, and more
//! as the oracle shows that a category holds characters that differ.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use crate::bisect::last_before_change;
use crate::network::Symbol;
use crate::structure::{Kind, Word};

/// Letters and digits in the order that tests use them: first those least likely to mean something.
pub(crate) const PLAIN: &str = "qzjkwvyxghmpcbuldfnsrtoiea1234567890QZJKWVYXGHMPCBULDFNSRTOIEA";

const CATEGORIES: [&str; 29] = [
    "Ll", "Lu", "Lo", "Lt", "Lm", "Nd", "Nl", "No", "Mn", "Mc", "Me", "So", "Sm", "Sc", "Sk", "Po",
    "Pc", "Pd", "Ps", "Pe", "Pi", "Pf", "Zs", "Zl", "Zp", "Cc", "Cf", "Co", "Cn",
];

/// Characters that many programs treat apart from their category: next line, no-break space and the
/// byte order mark.
const EXCEPTIONAL: &str = "\u{85}\u{a0}\u{feff}";

/// The characters of Latin-1 before this one are often special cases.
const FIRST_TYPICAL: char = '\u{c0}';

const SHORT_RUN: usize = 8;

#[derive(Clone, Debug)]
struct Letter {
    members: ClassUnicode,
    /// The member that is shown to the oracle.
    shown: char,
}

/// A partition of all characters.
#[derive(Clone, Debug)]
pub(crate) struct Alphabet {
    letters: Vec<Letter>,
    /// The symbol for each range of characters, by its first.
    starts: BTreeMap<char, Symbol>,
}

static INITIAL: LazyLock<Alphabet> = LazyLock::new(|| {
    let marks = (' '..='~').filter(|c| !c.is_ascii_alphanumeric()).chain("\n\t\r".chars());
    let controls = ('\0'..='\x7f').filter(|c| c.is_control() && !"\n\t\r".contains(*c));
    let singles = PLAIN.chars().chain(marks).chain(controls).chain(EXCEPTIONAL.chars());
    let mut alphabet = Alphabet { letters: Vec::new(), starts: BTreeMap::new() };
    let mut taken = ClassUnicode::empty();
    for shown in singles {
        taken.union(&class_of([shown]));
        alphabet.push(Letter { members: class_of([shown]), shown });
    }
    for mut members in CATEGORIES.into_iter().filter_map(category) {
        members.difference(&taken);
        let typical = members_of(&members).find(|&c| c >= FIRST_TYPICAL);
        if let Some(shown) = typical.or_else(|| members_of(&members).next()) {
            alphabet.push(Letter { members, shown });
        }
    }
    alphabet
});

impl Alphabet {
    pub fn new() -> Alphabet {
        INITIAL.clone()
    }

    fn push(&mut self, letter: Letter) {
        let symbol = Symbol(self.letters.len() as u16);
        self.starts.extend(letter.members.iter().map(|range| (range.start(), symbol)));
        self.letters.push(letter);
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.letters.len() as u16).map(Symbol)
    }

    pub fn symbol(&self, c: char) -> Symbol {
        self.starts.range(..=c).next_back().map_or(Symbol(0), |(_, &symbol)| symbol)
    }

    pub fn shown(&self, symbol: Symbol) -> char {
        self.letters[usize::from(symbol.0)].shown
    }

    /// The kind of the symbol's characters. A mark that had to be split off has a role of its own.
    pub fn kind(&self, symbol: Symbol) -> Kind {
        match kind_of(self.shown(symbol)) {
            Kind::RareMark if usize::from(symbol.0) >= INITIAL.letters.len() => Kind::Mark,
            kind => kind,
        }
    }

    pub fn members(&self, symbol: Symbol) -> &ClassUnicode {
        &self.letters[usize::from(symbol.0)].members
    }

    pub fn encode(&self, text: &str) -> Word {
        text.chars().map(|c| self.symbol(c)).collect()
    }

    pub fn render(&self, word: &[Symbol]) -> String {
        word.iter().map(|&symbol| self.shown(symbol)).collect()
    }

    /// Gives `odd` a symbol of its own, with the run of its neighbours for which `alike` holds.
    pub fn split(&mut self, odd: char, alike: impl Fn(char) -> bool) {
        let symbol = self.symbol(odd);
        let old = &mut self.letters[usize::from(symbol.0)];
        let members: Vec<char> = members_of(&old.members).collect();
        let position = members.partition_point(|&c| c < odd);
        // Strides double, so that a short run is not mistaken for part of a long one.
        let extent = |member: &dyn Fn(usize) -> Option<char>| {
            let is_alike = |distance| member(distance).is_some_and(&alike);
            let beyond =
                (0..).map(|power| 1 << power).find(|&distance| !is_alike(distance)).unwrap_or(1);
            member(
                beyond / 2
                    + last_before_change(beyond - beyond / 2, |offset| {
                        is_alike(beyond / 2 + offset)
                    }),
            )
        };
        let first = extent(&|distance| position.checked_sub(distance).map(|index| members[index]));
        let last = extent(&|distance| members.get(position + distance).copied());
        let mut run =
            ClassUnicode::new([ClassUnicodeRange::new(first.unwrap_or(odd), last.unwrap_or(odd))]);
        run.intersect(&old.members);
        // A short run may be one of several, such as the accented letters of one language.
        if members_of(&run).nth(SHORT_RUN).is_none() {
            let block =
                members.iter().copied().filter(|&c| u32::from(c) >> 7 == u32::from(odd) >> 7);
            run.union(&class_of(block.filter(|&c| odd.is_alphabetic() && alike(c))));
        }
        run.difference(&class_of([old.shown]));
        old.members.difference(&run);
        self.starts.extend(old.members.iter().map(|range| (range.start(), symbol)));
        self.push(Letter { members: run, shown: odd });
    }
}

pub(crate) fn kind_of(c: char) -> Kind {
    match c {
        'a'..='z' => Kind::Lower,
        'A'..='Z' => Kind::Upper,
        '0'..='9' => Kind::Digit,
        ' '..='~' | '\n' | '\t' | '\r' => Kind::Mark,
        _ if c.is_whitespace() => Kind::RareBlank,
        _ if c.is_control() => Kind::Control,
        _ if c.is_numeric() => Kind::RareDigit,
        _ if c.is_alphabetic() => Kind::RareLetter,
        _ => Kind::RareMark,
    }
}

/// The ASCII punctuation.
pub(crate) fn marks() -> impl Iterator<Item = char> + Clone {
    ('!'..='~').filter(char::is_ascii_punctuation)
}

pub(crate) fn class_of(characters: impl IntoIterator<Item = char>) -> ClassUnicode {
    ClassUnicode::new(characters.into_iter().map(|c| ClassUnicodeRange::new(c, c)))
}

pub(crate) fn members_of(class: &ClassUnicode) -> impl Iterator<Item = char> + '_ {
    class.iter().flat_map(|range| range.start()..=range.end())
}

pub(crate) fn contains(class: &ClassUnicode, c: char) -> bool {
    let index = class.ranges().partition_point(|range| range.end() < c);
    class.ranges().get(index).is_some_and(|range| range.start() <= c)
}

fn category(name: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(&format!(r"\p{{gc={name}}}")).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(literal) => Some(class_of(str::from_utf8(&literal.0).ok()?.chars())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_takes_just_the_run_that_is_alike() {
        let mut alphabet = Alphabet::new();
        let small_letters = alphabet.symbol('é');
        assert_eq!(alphabet.symbol('ж'), small_letters);
        alphabet.split('ж', |c| ('а'..='я').contains(&c));
        assert_eq!(alphabet.members(alphabet.symbol('ж')), &class_of('а'..='я'));
        assert!(['é', 'ω', 'ё'].iter().all(|&c| alphabet.symbol(c) == small_letters));
    }

    #[test]
    fn every_character_is_in_the_class_of_its_symbol() {
        let alphabet = Alphabet::new();
        assert!(
            ('\0'..=char::MAX)
                .step_by(7)
                .all(|c| contains(alphabet.members(alphabet.symbol(c)), c))
        );
    }
}
