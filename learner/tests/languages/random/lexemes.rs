//! The words, marks, names, numbers and strings of a language.

use super::habits::{Keywords, Layout, Script};
use super::{Design, any_of, escape, literal};

/// Where a keyword stands, which decides its spaces in a language without trivia.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Alone,
    Leading,
    Inner,
    Trailing,
}

/// Marks for when the usual ones are taken.
const SPARE: [&str; 14] =
    ["@", "~", "^", "&", "?", "$", "\\", "=>", "<-", "..", "~>", "@@", "&&&", "^^"];

impl Design {
    fn claim(&mut self, text: &str) -> bool {
        let free = !self.taken.iter().any(|it| it == text) && !self.habits.skips(text);
        self.taken.extend(free.then(|| text.to_owned()));
        free
    }

    /// One of the `usual` marks that means nothing yet, or else an unusual one.
    pub(super) fn mark(&mut self, usual: &[&str]) -> String {
        let mut options = usual.to_vec();
        self.rng.shuffle(&mut options);
        literal(options.into_iter().chain(SPARE).find(|it| self.claim(it)).unwrap_or("§"))
    }

    /// One of the `usual` marks, whatever else it means elsewhere.
    pub(super) fn shared_mark(&mut self, usual: &[&str]) -> String {
        let options: Vec<&str> =
            usual.iter().copied().filter(|it| !self.habits.skips(it)).collect();
        let text = self.rng.choice(options).unwrap_or("&");
        self.claim(text);
        literal(text)
    }

    /// A pair of brackets that is still free: of punctuation, or failing that of keywords.
    pub(super) fn brackets(&mut self, usual: &str) -> (String, String) {
        let mut pairs = ["( )", "[ ]", "{ }", "< >", "<< >>", "[| |]", "⟨ ⟩"];
        self.rng.shuffle(&mut pairs[..6]);
        let first = self.chance(70).then_some(usual);
        for (open, close) in first.into_iter().chain(pairs).filter_map(|it| it.split_once(' ')) {
            if !self.taken.iter().any(|it| it == close) && self.claim(open) && self.claim(close) {
                return (literal(open), literal(close));
            }
        }
        self.keyword_brackets()
    }

    pub(super) fn keyword_brackets(&mut self) -> (String, String) {
        let open = self.keyword(&["begin", "open", "start"], Place::Leading);
        (open, self.keyword(&["end", "close", "done"], Place::Trailing))
    }

    /// A new keyword: one of the `usual` ones, or an invented word of the language's script.
    pub(super) fn keyword(&mut self, usual: &[&str], place: Place) -> String {
        let familiar = self.habits.script == Script::Ascii && self.chance(70);
        let mut word = if familiar { self.pick(usual).to_owned() } else { self.invented_word() };
        while !self.claim(&word) {
            word = self.invented_word();
        }
        if self.habits.keywords == Keywords::Capitals {
            word = word.to_uppercase();
        }
        let space = |at: Place| {
            let spaced = self.habits.layout == Layout::Tight && [at, Place::Inner].contains(&place);
            if spaced { " " } else { "" }
        };
        let text = literal(&format!("{}{word}{}", space(Place::Trailing), space(Place::Leading)));
        if self.habits.keywords == Keywords::Soft && self.chance(60) {
            self.soft_keywords.push(text.clone());
        }
        if self.habits.keywords == Keywords::Caseless { text + "i" } else { text }
    }

    /// A choice of between one and `most` new keywords.
    pub(super) fn keywords(&mut self, usual: &[&str], most: usize, place: Place) -> String {
        let words: Vec<String> =
            (0..self.rng.usize(1..=most)).map(|_| self.keyword(usual, place)).collect();
        format!("({})", any_of(words))
    }

    fn invented_word(&mut self) -> String {
        let (consonants, vowels) = match self.habits.script {
            Script::Ascii => ("bdfgklmnprstvz", "aeiou"),
            Script::Accented => ("bdfglmnprstñç", "aeioéüå"),
            Script::Greek => ("βγδθκλμνπρτφ", "αεηιοω"),
            Script::Cyrillic => ("бвгдклмнпрст", "аеиоуя"),
            Script::Kana => ("かきくさしたてなのまもら", "あいうえおん"),
        };
        let letters = [consonants, vowels].map(|it| it.chars().collect::<Vec<_>>());
        (0..self.rng.usize(2..6)).map(|index| self.pick(&letters[index % 2])).collect()
    }

    pub(super) fn name(&mut self) -> String {
        self.define("NAME", |d| {
            let letters = match d.habits.script {
                Script::Ascii => d.pick(&["a-z", "A-Za-z", "A-Za-z_", "A-Za-z_", "a-z_", r"\p{L}"]),
                Script::Accented => d.pick(&[r"\p{L}", r"\p{L}_", "a-zñçéüå"]),
                Script::Greek => d.pick(&[r"\p{L}", "α-ω", "a-zα-ω"]),
                Script::Cyrillic => d.pick(&[r"\p{L}", r"\p{L}_", "а-я", "a-zа-я"]),
                Script::Kana => d.pick(&[r"\p{L}", "ぁ-ん"]),
            };
            // Without trivia, a sigil keeps names apart from keywords.
            let sigil = d.chance(if d.habits.layout == Layout::Tight { 60 } else { 8 });
            let sigil = ["$", "@", "?"].into_iter().find(|it| sigil && d.claim(it)).map(escape);
            let rest = match d.rng.u8(..10) {
                0..3 => "+".to_owned(),
                3 if d.claim("-") => format!("[{letters}0-9-]*"),
                4 => format!("[{letters}0-9]*'*"),
                _ => format!("[{letters}0-9]*"),
            };
            format!("/{}[{letters}]{rest}/", sigil.unwrap_or_default())
        })
    }

    pub(super) fn number(&mut self) -> String {
        self.define("NUMBER", |d| {
            let sign = d.maybe(25, |d| {
                if d.claim("-") { d.pick(&["-?", "-?", "[+-]?"]) } else { "" }.into()
            });
            let whole =
                d.pick(&["[0-9]+", "[0-9]+", "[0-9]+", "(0|[1-9][0-9]*)", "[0-9]+(_[0-9]+)*"]);
            let fraction =
                d.maybe(50, |d| d.pick(&[r"(\.[0-9]+)?", r"(\.[0-9]+)?", r"(\.[0-9]*)?"]).into());
            let tail = d.maybe(35, |d| {
                d.pick(&["([eE][+-]?[0-9]+)?", "(e-?[0-9]+)?", "[uL]?", "(ms|s|h)?"]).into()
            });
            let based =
                d.maybe(25, |d| d.pick(&["|0x[0-9a-fA-F]+", "|0[xX][0-9A-F]+", "|0b[01]+"]).into());
            format!("/{sign}{whole}{fraction}{tail}{based}/")
        })
    }

    pub(super) fn string(&mut self) -> String {
        self.define("STRING", |d| {
            let forms: Vec<String> = (0..d.pick(&[1, 1, 1, 2])).map(|_| d.string_form()).collect();
            format!("/{}/", forms.join("|"))
        })
    }

    fn string_form(&mut self) -> String {
        let mut pairs =
            [("\"", "\""), ("'", "'"), ("`", "`"), ("|", "|"), ("«", "»"), ("/", "/"), ("“", "”")];
        let shuffled = self.pick(&[0, 0, 2, 3, 7]);
        self.rng.shuffle(&mut pairs[..shuffled]);
        let (open, close) = pairs.into_iter().find(|it| self.claim(it.0)).unwrap_or(pairs[0]);
        let (open, close) = (escape(open), escape(close));
        let banned = format!("{close}{}", self.pick(&[r"\n", r"\n", r"\r\n", r"\x00-\x1F", ""]));
        let body = match self.rng.u8(..9) {
            0 | 1 => format!("[^{banned}]"),
            2 => format!("([^{banned}]|{close}{close})"),
            3 | 4 => format!(r"([^{banned}\\]|\\[^\n])"),
            5 => format!(r"([^{banned}\\]|\\[{close}\\nt])"),
            6 => format!(
                r"([^{banned}\\]|\\[{close}\\nrt]|\\{})",
                self.pick(&["u[0-9a-fA-F]{4}", "x[0-9a-f]{2}"])
            ),
            7 => format!("([^{banned}%]|%[0-9A-F]{{2}})"),
            _ => format!(r"([^{banned}\^]|\^[{close}\^n])"),
        };
        format!("{open}{body}*{close}")
    }

    /// A number, and perhaps a string and some constants.
    pub(super) fn scalar(&mut self) -> String {
        self.define("scalar", |d| {
            let constants = d.maybe(55, |d| {
                d.keywords(&["true", "false", "null", "nil", "yes", "no"], 3, Place::Alone)
            });
            any_of([d.number(), d.maybe(75, Self::string), constants])
        })
    }

    /// What ends a line, where lines matter.
    pub(super) fn line_end(&mut self) -> String {
        self.define("NEWLINE", |d| d.pick(&[r"/\n/", r"/\n/", r"/\r?\n/"]).into())
    }
}
