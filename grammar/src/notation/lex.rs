//! Splits a grammar file into words.
//!
//! The patterns that repeat are over bytes. Without optimisation, logos would take a stack frame
//! for each character beyond ASCII in a long comment.

use std::ops::Range;

use logos::Logos;

use super::FORMATS;
use crate::escape::{escape_regex, escape_unprintable};
use crate::{ErrorKind, GrammarError};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Word<'t> {
    Name(&'t str),
    Literal { text: String, any_case: bool },
    Regex(String),
    Punctuation(char),
    End,
}

/// A word, or the start of one.
#[derive(Logos, Clone, Copy)]
#[logos(utf8 = false)]
enum Token {
    #[regex(br"[\t-\r ]+")]
    Blank,
    #[regex(br"#[^\n]*", allow_greedy = true)]
    Comment,
    #[regex(br"[0-9A-Za-z_]+")]
    Name,
    #[regex(br"[=;|()?*+!:$&%{}]")]
    Punctuation,
    #[token(b"\"")]
    Quote,
    #[token(b"'")]
    Apostrophe,
    #[token(b"/")]
    Slash,
    #[token(b"//")]
    TwoSlashes,
}

/// A part of a literal. None holds a line break.
#[derive(Logos, Clone, Copy)]
#[logos(utf8 = false)]
enum LiteralPart {
    #[regex(br#"[^"\\\n]+"#)]
    Text,
    #[regex(r"\\([^\n]|x[0-9A-Fa-f]{2}|u\{[0-9A-Fa-f]*\}?)?")]
    Escape,
    #[token(b"\"")]
    Close,
}

/// A part of a regex. None holds a line break.
#[derive(Logos, Clone, Copy)]
#[logos(utf8 = false)]
enum RegexPart {
    #[regex(br"[^/\\\n]+")]
    #[regex(r"\\[^\n]?")]
    Text,
    #[token(b"/")]
    Close,
}

/// A comment, without its `#`.
#[derive(Debug)]
pub(crate) struct Comment<'t> {
    pub text: &'t str,
    pub span: Range<usize>,
}

pub(crate) struct Lexer<'t> {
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

    /// Starts at the first byte of a text that is only a part of a file.
    pub fn of_part(text: &'t str) -> Self {
        Self { text, at: 0, comments: Vec::new() }
    }

    pub fn next(&mut self) -> Result<(Word<'t>, Range<usize>), GrammarError> {
        loop {
            let start = self.at;
            let Some(first) = self.text[start..].chars().next() else {
                return Ok((Word::End, start..start));
            };
            let word = match self.take() {
                Some((Token::Blank, _)) => continue,
                Some((Token::Comment, comment)) => {
                    let text = comment.strip_prefix("# ").unwrap_or(&comment[1..]).trim_end();
                    self.comments.push(Comment { text, span: start..self.at });
                    continue;
                }
                Some((Token::Name, _)) => self.name(start),
                Some((Token::Punctuation, _)) => Word::Punctuation(first),
                Some((Token::Quote, _)) => self.literal(start)?,
                Some((Token::Slash, _)) => self.regex(start)?,
                Some((Token::Apostrophe, _)) => {
                    return Err(self.error(start, "literals take double quotes"));
                }
                Some((Token::TwoSlashes, _)) => {
                    return Err(
                        self.error(start, "a regex cannot be empty; comments start with `#`")
                    );
                }
                None if is_name_char(first) => self.name(start),
                None => {
                    self.at += first.len_utf8();
                    if first.is_whitespace() {
                        continue;
                    }
                    let shown = escape_unprintable(&first.to_string());
                    return Err(self.error(start, &format!("unexpected character `{shown}`")));
                }
            };
            return Ok((word, start..self.at));
        }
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

    /// Takes the next `T`, if there is one.
    fn take<T: Logos<'t, Source = [u8], Extras = ()>>(&mut self) -> Option<(T, &'t str)> {
        let rest = &self.text[self.at..];
        let mut lexer = T::lexer(rest.as_bytes());
        let found = (lexer.next()?.ok()?, rest.get(lexer.span())?);
        self.at += found.1.len();
        Some(found)
    }

    /// A name may go on beyond ASCII, so that the message about it can show all of it.
    fn name(&mut self, start: usize) -> Word<'t> {
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(is_name_char).len();
        Word::Name(&self.text[start..self.at])
    }

    fn literal(&mut self, start: usize) -> Result<Word<'t>, GrammarError> {
        let mut text = String::new();
        loop {
            let at = self.at;
            match self.take() {
                Some((LiteralPart::Text, part)) => text.push_str(part),
                Some((LiteralPart::Escape, escape)) => {
                    text.push(unescape(escape).ok_or_else(|| {
                        self.error(at, r#"unknown escape; use \" \\ \n \r \t \x7F or \u{20AC}"#)
                    })?)
                }
                Some((LiteralPart::Close, _)) => break,
                None => return Err(self.error(start, "this literal has no closing `\"`")),
            }
        }
        let suffix = self.text[self.at..].strip_prefix('i');
        let any_case = suffix.is_some_and(|rest| !rest.starts_with(is_name_char));
        self.at += usize::from(any_case);
        Ok(Word::Literal { text, any_case })
    }

    fn regex(&mut self, start: usize) -> Result<Word<'t>, GrammarError> {
        loop {
            match self.take() {
                Some((RegexPart::Text, _)) => {}
                Some((RegexPart::Close, _)) => {
                    return Ok(Word::Regex(escape_regex(&self.text[start + 1..self.at - 1])));
                }
                None => return Err(self.error(start, "this regex has no closing `/`")),
            }
        }
    }

    fn error(&self, start: usize, message: &str) -> GrammarError {
        GrammarError::new(ErrorKind::Syntax, message).at(self.text, start..self.at, "")
    }
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The character that a [`LiteralPart::Escape`] stands for.
fn unescape(escape: &str) -> Option<char> {
    let digits = match &escape[1..] {
        "n" => return Some('\n'),
        "r" => return Some('\r'),
        "t" => return Some('\t'),
        same @ ("\"" | "\\") => return same.chars().next(),
        code => code.strip_prefix('x').or_else(|| code.strip_prefix("u{")?.strip_suffix('}'))?,
    };
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}
