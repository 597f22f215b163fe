//! Picks characters from a class, mostly ones that people type.

use fastrand::Rng;
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::automaton::contains;
use crate::chance::below;

/// The weight of all characters beyond ASCII together.
const WIDE: u32 = 40;

/// How common an ASCII character should be.
fn weight(c: char) -> u32 {
    match c {
        ' ' => 400,
        'a'..='z' => 100,
        '0'..='9' => 40,
        '\n' => 30,
        'A'..='Z' => 15,
        '!'..='~' => 10,
        '\t' => 5,
        _ => 1,
    }
}

/// A class of characters that is not empty, ready to draw from.
pub(super) struct Chars {
    /// The ASCII members, each with the sum of the weights up to and including its own.
    ascii: Vec<(char, u32)>,
    wide: Vec<ClassUnicodeRange>,
    total: u32,
    /// The most ordinary member.
    pub plainest: char,
}

impl Chars {
    pub fn new(class: &ClassUnicode) -> Self {
        let members = class.iter().take_while(|range| range.start().is_ascii());
        let members = members.flat_map(|range| range.start()..=range.end().min('\x7F'));
        let mut total = 0;
        let ascii = Vec::from_iter(members.map(|c| {
            total += weight(c);
            (c, total)
        }));
        let wide = class.iter().filter(|range| !range.end().is_ascii());
        let wide = Vec::from_iter(
            wide.map(|it| ClassUnicodeRange::new(it.start().max('\u{80}'), it.end())),
        );
        let preferred = ['a', '1'].into_iter().find(|&c| contains(class, c));
        let heaviest = ascii.iter().rev().map(|it| it.0).max_by_key(|&c| weight(c));
        let plainest = preferred.or(heaviest).or(wide.first().map(|it| it.start())).unwrap_or('?');
        Self { total: total + if wide.is_empty() { 0 } else { WIDE }, ascii, wide, plainest }
    }

    /// How often the class should be chosen over others. A big class wins, but by less than its size.
    pub fn weight(&self) -> f32 {
        (if self.ascii.is_empty() { 5.0 } else { self.total as f32 }).sqrt()
    }

    /// Whether it has a member that is commonly typed.
    pub fn is_ordinary(&self) -> bool {
        self.plainest.is_ascii() && weight(self.plainest) >= weight('!')
    }

    pub fn pick(&self, rng: &mut Rng) -> char {
        let drawn = rng.u32(..self.total.max(1));
        match self.ascii.get(self.ascii.partition_point(|it| it.1 <= drawn)) {
            Some(&(c, _)) => c,
            None => self.pick_wide(rng),
        }
    }

    /// Picks without regard to how common a character is.
    pub fn pick_evenly(&self, rng: &mut Rng) -> char {
        let wide_share = if self.wide.is_empty() { 0 } else { 1 + self.ascii.len() / 4 };
        match self.ascii.get(below(rng, self.ascii.len() + wide_share)) {
            Some(&(c, _)) => c,
            None => self.pick_wide(rng),
        }
    }

    fn pick_wide(&self, rng: &mut Rng) -> char {
        // Accented Latin, Greek, Cyrillic, Chinese and emoji: two, three and four bytes.
        let familiar = ['à'..='ö', 'α'..='ω', 'а'..='я', '一'..='龥', '😀'..='🙏'];
        let range = familiar[below(rng, familiar.len())].clone();
        let c = rng.char(range);
        let around = self.wide.get(self.wide.partition_point(|range| range.end() < c));
        if around.is_some_and(|range| range.start() <= c) && rng.u8(..4) > 0 {
            return c;
        }
        let Some(range) = self.wide.get(below(rng, self.wide.len())) else { return self.plainest };
        match rng.u8(..4) {
            0 => range.start(),
            1 => range.end(),
            _ => rng.char(range.start()..=range.end()),
        }
    }
}
