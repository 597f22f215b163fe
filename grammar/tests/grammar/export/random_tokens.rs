//! Random tokens over a few characters, so that they overlap in ways that nobody would write.

use fastrand::Rng;
use ostend_grammar::{Checked, Pattern, Sampler};

/// Each grammar takes a few of these, most of which some notation must escape.
const CHARACTERS: &str = "aAbZ0 \n\r\t\\\"'/[]^-#*.{$?|(\0\u{7F}\u{85}é\u{2028}\u{FFFF}😀";

/// The same rules with other literals and regexes, unless no such grammar has a sentence.
pub fn respell(checked: Checked, seed: u64) -> Checked {
    let mut rng = Rng::with_seed(seed);
    for _ in 0..20 {
        let mut alphabet = Vec::from_iter(CHARACTERS.chars());
        rng.shuffle(&mut alphabet);
        alphabet.truncate(rng.usize(3..8));
        let mut writer = Writer { rng: &mut rng, alphabet };
        let mut grammar = checked.grammar().clone();
        for token in &mut grammar.tokens {
            match &mut token.pattern {
                Pattern::Literal { text, .. } => {
                    *text = (0..writer.rng.u8(1..4)).map(|_| writer.character()).collect();
                }
                Pattern::Regex(regex) => {
                    let depth = if writer.rng.u8(..4) == 0 { 2 } else { 1 };
                    *regex = writer.solid(depth);
                }
                _ => {}
            }
            token.not_before.iter_mut().for_each(|guard| *guard = writer.class());
        }
        match Checked::new(grammar) {
            Ok(other) if Sampler::new(&other, seed).sample().is_some() => return other,
            _ => {}
        }
    }
    checked
}

struct Writer<'r> {
    rng: &'r mut Rng,
    alphabet: Vec<char>,
}

impl Writer<'_> {
    fn character(&mut self) -> char {
        self.alphabet[self.rng.usize(..self.alphabet.len())]
    }

    fn class(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| u32::from(self.character()));
        let (negation, dash) = (self.pick(&["", "", "", "^"]), self.pick(&["", "", "-"]));
        format!("[{negation}\\x{{{:X}}}{dash}\\x{{{:X}}}]", a.min(b), a.max(b))
    }

    /// A regex that does not match the empty text.
    fn solid(&mut self, depth: u8) -> String {
        match self.rng.u8(..if depth == 0 { 2 } else { 8 }) {
            0 => format!("\\x{{{:X}}}", u32::from(self.character())),
            1 => self.class(),
            2 | 3 => self.solid(depth - 1) + &self.any(depth - 1) + &self.any(depth - 1),
            4 => self.any(depth - 1) + &self.solid(depth - 1),
            5 => format!("({}|{}|{})", self.solid(depth - 1), self.solid(0), self.solid(depth - 1)),
            _ => format!(
                "({}){}",
                self.solid(depth - 1),
                self.pick(&["+", "+", "{2}", "{1,3}", "{2,}"])
            ),
        }
    }

    fn any(&mut self, depth: u8) -> String {
        match self.rng.u8(..8) {
            0 => format!("({}|{})", self.any(depth), self.any(0)),
            _ => format!("({}){}", self.solid(depth), self.pick(&["", "?", "*", "{0,2}"])),
        }
    }

    fn pick(&mut self, among: &[&'static str]) -> &'static str {
        among[self.rng.usize(..among.len())]
    }
}
