//! Splits a grammar file into words.

use std::ops::Range;

use super::FORMATS;
use super::spell::{escape_regex, escape_unprintable};
use crate::{ErrorKind, GrammarError};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Word<'t> {
    Name(&'t str),
    Literal { text: String, any_case: bool },
    Regex(String),
    Mark(char),
    End,
}

/// A comment, without its `#`.
#[derive(Debug)]
pub(super) struct Comment<'t> {
    pub text: &'t str,
    pub span: Range<usize>,
}

pub(super) struct Lexer<'t> {
    text: &'t str,
    at: usize,
    /// The comments passed so far that nobody has taken.
    pub comments: Vec<Comment<'t>>,
}

impl<'t> Lexer<'t> {
    /// Starts after the line that gives the format.
    pub fn new(text: &'t str) -> Result<Self, GrammarError> {
        let rest = text.trim_start_matches('\u{feff}').trim_start();
        let start = text.len() - rest.len();
        let line = rest.split(['\n', '#']).next().unwrap_or_default().trim_end();
        let span = start..start + line.len();
        let message = match line.split_whitespace().take(3).collect::<Vec<_>>()[..] {
            [word, version] if word.eq_ignore_ascii_case("ostend") => {
                match version.parse::<u32>() {
                    _ if FORMATS.contains(&version) => {
                        return Ok(Self { text, at: span.end, comments: Vec::new() });
                    }
                    Ok(other) => format!(
                        "this release reads formats {}, not format {other}",
                        FORMATS.join(" and ")
                    ),
                    Err(_) => "the format must be a number, as in `ostend 1`".to_owned(),
                }
            }
            _ => "a grammar starts with the line `ostend 1`".to_owned(),
        };
        Err(GrammarError::new(ErrorKind::Version, message).at(text, span, ""))
    }

    pub fn next(&mut self) -> Result<(Word<'t>, Range<usize>), GrammarError> {
        self.skip_blanks();
        let start = self.at;
        let word = match self.bump() {
            None => Word::End,
            Some('"') => self.literal(start)?,
            Some('/') => self.regex(start)?,
            Some(c) if "=;|()?*+!:$&%{}".contains(c) => Word::Mark(c),
            Some(c) if is_name_char(c) => {
                self.take_while(is_name_char);
                Word::Name(&self.text[start..self.at])
            }
            Some('\'') => return Err(self.error(start, "literals take double quotes")),
            Some(c) => {
                let shown = escape_unprintable(&c.to_string());
                return Err(self.error(start, &format!("unexpected character `{shown}`")));
            }
        };
        Ok((word, start..self.at))
    }

    /// How many bytes it has passed.
    pub fn position(&self) -> usize {
        self.at
    }

    /// The words that come next, without taking them.
    pub fn ahead(&self) -> impl Iterator<Item = Word<'t>> + use<'t> {
        let mut copy = Lexer { text: self.text, at: self.at, comments: Vec::new() };
        std::iter::from_fn(move || Some(copy.next().ok()?.0))
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take_while(char::is_whitespace);
            let start = self.at;
            if !self.eat("#") {
                return;
            }
            self.eat(" ");
            let text = self.take_while(|c| c != '\n').trim_end();
            self.comments.push(Comment { text, span: start..self.at });
        }
    }

    fn literal(&mut self, start: usize) -> Result<Word<'t>, GrammarError> {
        let mut text = String::new();
        loop {
            let at = self.at;
            match self.bump_in_line() {
                None => return Err(self.error(start, "this literal has no closing `\"`")),
                Some('"') => break,
                Some('\\') => text.push(self.escape().ok_or_else(|| {
                    self.error(at, r#"unknown escape; use \" \\ \n \r \t \x7F or \u{20AC}"#)
                })?),
                Some(c) => text.push(c),
            }
        }
        let suffix = self.text[self.at..].strip_prefix('i');
        let any_case = suffix.is_some_and(|rest| !rest.starts_with(is_name_char)) && self.eat("i");
        Ok(Word::Literal { text, any_case })
    }

    fn escape(&mut self) -> Option<char> {
        let digits = match self.bump_in_line()? {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            c @ ('"' | '\\') => return Some(c),
            'x' => {
                let digits = self.text.get(self.at..self.at + 2)?;
                self.eat(digits);
                digits
            }
            'u' if self.eat("{") => {
                let digits = self.take_while(|c| c.is_ascii_hexdigit());
                self.eat("}").then_some(digits)?
            }
            _ => return None,
        };
        char::from_u32(u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?)
    }

    fn regex(&mut self, start: usize) -> Result<Word<'t>, GrammarError> {
        if self.eat("/") {
            return Err(self.error(start, "a regex cannot be empty; comments start with `#`"));
        }
        loop {
            match self.bump_in_line() {
                None => return Err(self.error(start, "this regex has no closing `/`")),
                Some('/') => {
                    return Ok(Word::Regex(escape_regex(&self.text[start + 1..self.at - 1])));
                }
                Some('\\') => drop(self.bump_in_line()),
                Some(_) => {}
            }
        }
    }

    fn bump(&mut self) -> Option<char> {
        let c = self.text[self.at..].chars().next()?;
        self.at += c.len_utf8();
        Some(c)
    }

    fn bump_in_line(&mut self) -> Option<char> {
        if self.text[self.at..].starts_with('\n') { None } else { self.bump() }
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.text[self.at..].starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let rest = &self.text[self.at..];
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn error(&self, start: usize, message: &str) -> GrammarError {
        GrammarError::new(ErrorKind::Syntax, message).at(self.text, start..self.at, "")
    }
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
