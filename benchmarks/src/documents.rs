//! Seeded inputs of any size.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::{Value, json};

const WORDS: &str = "the parser reads each file once and keeps what it has found in a flat tree \
    without copying any text so that later passes can walk over it quickly naïve 漢字";

fn word(rng: &mut Rng) -> &'static str {
    rng.choice(WORDS.split(' ').collect::<Vec<_>>()).unwrap_or_default()
}

fn sentence(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| word(rng)).collect::<Vec<_>>().join(" ")
}

/// An array of at least `bytes` bytes.
fn array(bytes: usize, mut item: impl FnMut(&mut Rng) -> String) -> String {
    let mut rng = Rng::with_seed(1);
    let mut text = format!("[{}", item(&mut rng));
    while text.len() < bytes {
        text.extend([",", &item(&mut rng)]);
    }
    text + "]"
}

fn record(rng: &mut Rng) -> Value {
    let quoted = if rng.u8(..4) == 0 { format!("\n\"{}\"", word(rng)) } else { String::new() };
    json!({
        "id": rng.u32(..),
        "title": sentence(rng, 6),
        "body": sentence(rng, 24) + &quoted,
        "author": { "name": sentence(rng, 2), "verified": rng.bool(), "homepage": null },
        "tags": (0..rng.u8(..5)).map(|_| word(rng)).collect::<Vec<_>>(),
    })
}

/// Records of strings, without white space.
pub fn objects(bytes: usize) -> String {
    array(bytes, |rng| record(rng).to_string())
}

/// The same records, each of about 200 bytes, as texts of their own.
pub fn records(bytes: usize) -> Vec<String> {
    let mut rng = Rng::with_seed(1);
    (0..bytes / 200).map(|_| record(&mut rng).to_string()).collect()
}

/// The same records, indented.
pub fn indented(bytes: usize) -> String {
    array(bytes, |rng| format!("{:#}", record(rng)))
}

/// Rows of integers and decimals of varied length.
pub fn numbers(bytes: usize) -> String {
    let number = |rng: &mut Rng| match rng.u8(..4) {
        0 => rng.i32(-1000..100_000).to_string(),
        _ => format!("{:.*}", rng.usize(2..13), rng.f64() * 360.0 - 180.0),
    };
    array(bytes, |rng| {
        format!("[{}]", (0..rng.u8(2..9)).map(|_| number(rng)).collect::<Vec<_>>().join(","))
    })
}

/// One row of integers below 256.
pub fn integers(bytes: usize) -> String {
    array(bytes, |rng| rng.u8(..).to_string())
}

/// Functions in the language of `grammars/script.pest`.
pub fn script(bytes: usize, seed: u64) -> String {
    let mut writer = Script { rng: Rng::with_seed(seed), text: String::new() };
    while writer.text.len() < bytes {
        let (name, parameters) = (writer.name(), writer.list(Script::name));
        _ = write!(writer.text, "fn {name}({parameters}) ");
        writer.block(0);
        writer.text += "\n\n";
    }
    writer.text
}

struct Script {
    rng: Rng,
    text: String,
}

impl Script {
    fn pick(&mut self, words: &'static str) -> &'static str {
        self.rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap_or_default()
    }

    fn name(&mut self) -> String {
        self.pick("i n x2 count total items index left_edge result format letter MAX _tmp").into()
    }

    fn list(&mut self, mut item: impl FnMut(&mut Self) -> String) -> String {
        (0..self.rng.u8(..4)).map(|_| item(self)).collect::<Vec<_>>().join(", ")
    }

    fn expr(&mut self, depth: u8) -> String {
        let inner = |this: &mut Self| this.expr(depth + 1);
        let operand = match self.rng.u8(..if depth < 2 { 16 } else { 10 }) {
            0..=5 => self.name(),
            6..=7 => self.rng.u16(..1000).to_string(),
            8 => format!("{:.2}", self.rng.f32()),
            9 => format!("\"{}{}\"", sentence(&mut self.rng, 3), self.pick(r"  \n \\")),
            10..=11 => format!("{}({})", self.name(), self.list(inner)),
            12 => format!("{}[{}]", self.name(), inner(self)),
            13 => format!("({})", inner(self)),
            14 => format!("[{}]", self.list(inner)),
            _ => format!("{}{}", self.pick("- !"), inner(self)),
        };
        if self.rng.u8(..3) > 0 {
            return operand;
        }
        format!("{operand} {} {}", self.pick("== != <= >= && || < > + - * / %"), inner(self))
    }

    fn block(&mut self, depth: usize) {
        self.text += "{\n";
        for _ in 0..self.rng.u8(1..5) {
            self.text += &"    ".repeat(depth + 1);
            self.statement(depth + 1);
            self.text += "\n";
        }
        self.text.extend([&"    ".repeat(depth), "}"]);
    }

    fn statement(&mut self, depth: usize) {
        let (name, expr) = (self.name(), self.expr(0));
        let choice = self.rng.u8(..if depth < 3 { 11 } else { 8 });
        _ = match choice {
            0..=2 => write!(self.text, "let {name} = {expr};"),
            3..=4 => write!(self.text, "{name} = {expr};"),
            5 => write!(self.text, "{name}({expr});"),
            6 => write!(self.text, "return {expr};"),
            7 => write!(self.text, "# {}", sentence(&mut self.rng, 8)),
            8 => write!(self.text, "while {expr} "),
            _ => write!(self.text, "if {expr} "),
        };
        if choice >= 8 {
            self.block(depth);
        }
        if choice == 10 {
            self.text += if self.rng.bool() { " else " } else { " else if n " };
            self.block(depth);
        }
    }
}
