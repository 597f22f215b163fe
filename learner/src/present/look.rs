//! What a token looks like: `/[0-9]+/` is a number, `"while"` a keyword and `"+="` a mark.
//!
//! This steers only where rules are cut and what things are called, never what a grammar accepts.

use ostend_grammar::{CharDfa, Pattern, Role, Token};
use regex_syntax::hir::ClassUnicode;

use super::class::{self, count};

/// A token with more letters or more marks than this, between two marks, is quoted text.
const FEW_CHARACTERS: usize = 9;
/// A token with more marks than this is free text.
const MARKS_OF_NAME: usize = 12;
/// A token with about this many letters takes all of them. A number takes fewer.
const MANY_LETTERS: usize = 20;
/// The letters of a hexadecimal number: `a` to `f` and `x`, in both cases.
const LETTERS_OF_HEX: usize = 14;
/// A token that takes each of these marks and a blank runs to the end of its line.
const ASCII_MARKS: usize = 32;
/// A token that takes every digit may still spell a word, like `rc1`, if it has no more states.
const STATES_OF_WORD: usize = 10;
/// With more letters than this in one place, a token spells no fixed words.
const LETTERS_PER_PLACE: usize = 8;

/// The look of one token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Look {
    /// A literal with a letter in it, as a name: in ASCII lower case, with `_` between its words.
    Keyword(String),
    /// Any other literal, without spaces around it.
    Mark(String),
    /// A token with many texts: what such a token is called, and how this one differs from others.
    Class(Class, Option<String>),
}

/// What a token with many texts is called. The variants are spelled as the names are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    Letter,
    Number,
    Digit,
    String,
    Text,
    Word,
    Operator,
    Space,
    Newline,
    Comment,
}

impl Look {
    /// Judges a token by the characters that it starts with, holds and ends with.
    pub fn of(token: &Token) -> Self {
        let trivia = token.role == Role::Trivia;
        let delimited = if trivia { Class::Comment } else { Class::String };
        match &token.pattern {
            Pattern::Literal { text, .. } if text.contains(char::is_alphabetic) => {
                let ascii = any_ascii::any_ascii(text).to_lowercase().replace('\'', "");
                let words = ascii.split(|c: char| !c.is_ascii_alphanumeric());
                Self::Keyword(Vec::from_iter(words.filter(|it| !it.is_empty())).join("_"))
            }
            Pattern::Literal { text, .. } if text.contains(['\n', '\r']) => Self::Mark("\n".into()),
            Pattern::Literal { text, .. } => Self::Mark(text.trim().into()),
            Pattern::Nested { .. } => Self::Class(delimited, Some("nested".into())),
            Pattern::Counted { .. } => Self::Class(delimited, Some("long".into())),
            Pattern::Layout(_) => Self::Class(Class::Newline, None),
            Pattern::Regex(regex) if let Some(word) = directive(regex) => {
                Self::Keyword(word.to_lowercase())
            }
            regex => CharDfa::new(regex)
                .map_or(Self::Class(Class::Text, None), |it| Self::of_automaton(&it, trivia)),
        }
    }

    fn of_automaton(automaton: &CharDfa, trivia: bool) -> Self {
        let states = &automaton.states;
        let edges = || states.iter().flat_map(|state| &state.edges);
        let first = class::first(automaton);
        let last =
            class::union(edges().filter(|edge| states[edge.1].accepting).map(|edge| &edge.0));
        let all = class::all(automaton);
        let letters = |class: &ClassUnicode| count(class, char::is_alphabetic);
        let digits = |class: &ClassUnicode| count(class, |c| c.is_ascii_digit());
        let marks = |class: &ClassUnicode| count(class, |c| c.is_ascii_punctuation());
        let has = |c: char| class::contains(&all, c);
        let lead = class::chars(&first).next().and_then(mark_name).map(str::to_owned);
        let quality = |text: &str| Some(text.to_owned());
        let single = states.len() == 2 && states[1].edges.is_empty();
        let wordy = |class: &ClassUnicode| letters(class) + digits(class) > 0;
        let hex = digits(&all) == 10
            && [6, 12].contains(&count(&all, |c| c.is_ascii_hexdigit() && !c.is_ascii_digit()))
            && letters(&all) <= LETTERS_OF_HEX;

        let (class, quality) = if count(&all, |c| !c.is_whitespace() && !c.is_control()) == 0
            || trivia && !wordy(&all)
        {
            (
                if has(' ') || !(has('\n') || has('\r')) { Class::Space } else { Class::Newline },
                None,
            )
        } else if trivia {
            (
                Class::Comment,
                quality(if wordy(&last) || class::contains(&last, '\n') {
                    "line"
                } else {
                    "block"
                }),
            )
        } else if !wordy(&all) {
            (Class::Operator, lead)
        } else if let Some(look) = Self::of_opener(&opener(automaton)) {
            return look;
        } else if !wordy(&first) && !wordy(&last) && letters(&all).max(marks(&all)) > FEW_CHARACTERS
        {
            let is_triple =
                opener(automaton).chars().take(3).filter(|&c| class::contains(&first, c)).count()
                    == 3;
            let quote = lead.filter(|_| marks(&first) == 1);
            (Class::String, quote.map(|it| if is_triple { format!("triple_{it}") } else { it }))
        } else if marks(&all) > MARKS_OF_NAME || has(' ') && letters(&all) > MANY_LETTERS {
            if marks(&first) > 3 || wordy(&first) {
                (
                    Class::Text,
                    quality(if marks(&all) == ASCII_MARKS && has(' ') { "line" } else { "plain" }),
                )
            } else {
                (Class::Comment, lead)
            }
        } else if let Some(name) = moment(automaton).filter(|_| !automaton.matches("1")) {
            (Class::Word, quality(name))
        } else if automaton.matches("1.2.3")
            && !automaton.matches("1..")
            && !automaton.matches("1.2.3.")
            && letters(&first) < 4
        {
            (Class::Number, quality("version"))
        } else if let Some(word) =
            longest_word(automaton).filter(|_| digits(&all) < 10 || states.len() <= STATES_OF_WORD)
        {
            (Class::Word, Some(word))
        } else if single {
            let kind = if letters(&all) == 0 { Class::Digit } else { Class::Letter };
            (kind, case(&all))
        } else if hex
            || digits(&all) > 0
                && letters(&first) == 0
                && (letters(&all) < MANY_LETTERS || wordy(&first))
        {
            let detail = match () {
                _ if !wordy(&first) => lead,
                _ if hex && (letters(&first) > 0 || !automaton.matches("1")) => quality("hex"),
                _ if has('.') => quality("decimal"),
                _ => quality("whole"),
            };
            (Class::Number, detail)
        } else if wordy(&first) {
            let plain = if marks(&all) > 1 {
                "compound"
            } else if digits(&all) == 0 {
                "plain"
            } else {
                ""
            };
            (Class::Name, case(&first).or(quality(plain).filter(|it| !it.is_empty())))
        } else {
            (Class::Name, lead)
        };
        Self::Class(class, quality)
    }

    /// The look of a token whose texts all start alike, as with `url(` or `<![CDATA[`.
    fn of_opener(opener: &str) -> Option<Self> {
        let word = opener.trim_matches(|c: char| !c.is_ascii_alphabetic());
        if ["<!--", "/*", "(*"].contains(&opener) {
            Some(Self::Class(Class::Comment, Some("block".into())))
        } else if let Some(it) =
            [("<?", "instruction"), ("&#", "char_reference")].iter().find(|it| it.0 == opener)
        {
            Some(Self::Class(Class::Word, Some(it.1.into())))
        } else {
            let is_word = word.len() > 2 && word.chars().all(|c| c.is_ascii_alphabetic());
            (is_word && opener.ends_with(['(', '[']))
                .then(|| Self::Class(Class::Word, Some(word.to_lowercase())))
        }
    }
}

/// The word of a regex for a mark, any blanks and a word, as in `# define`.
fn directive(regex: &str) -> Option<&str> {
    let (mark, word) = regex.split_once(r"[\t ]*")?;
    (mark.len() <= 2 && !word.is_empty() && word.chars().all(|c| c.is_ascii_alphabetic()))
        .then_some(word)
}

/// The text that every match starts with.
pub fn opener(automaton: &CharDfa) -> String {
    let mut state = &automaton.states[0];
    let next = std::iter::from_fn(|| {
        let [(class, target)] = &state.edges[..] else { return None };
        let only = class::only(class).filter(|_| !state.accepting);
        state = &automaton.states[*target];
        only
    });
    next.take(automaton.states.len()).collect()
}

/// The name of the mark that every match starts with.
pub fn opener_name(automaton: &CharDfa) -> Option<&'static str> {
    mark_name(opener(automaton).chars().next()?)
}

/// What to call a token that can be a date or a time of day.
fn moment(automaton: &CharDfa) -> Option<&'static str> {
    let samples =
        [("date", "2001-11-11"), ("time", "11:11:11"), ("timestamp", "2001-11-11T11:11:11Z")];
    samples.into_iter().find(|it| automaton.matches(it.1)).map(|it| it.0)
}

fn case(class: &ClassUnicode) -> Option<String> {
    match (count(class, char::is_lowercase), count(class, char::is_uppercase)) {
        (0, 1..) => Some("upper".into()),
        (1.., 0) => Some("lower".into()),
        _ => None,
    }
}

/// The longest word of a token whose letters only spell a few words.
fn longest_word(automaton: &CharDfa) -> Option<String> {
    let mut words = vec![String::new(); automaton.states.len()];
    for (index, state) in automaton.states.iter().enumerate() {
        for (class, target) in &state.edges {
            let mut letters = class::chars(class).take(200).filter(char::is_ascii_alphabetic);
            let letter = letters.next();
            if letters.count() >= LETTERS_PER_PLACE || letter.is_some() && *target == index {
                return None;
            }
            let word = words[index].clone() + &String::from_iter(letter).to_lowercase();
            if *target > index && word.len() > words[*target].len() {
                words[*target] = word;
            }
        }
    }
    let starts_with_digit = automaton.next(0, '1').is_some();
    words.into_iter().max_by_key(String::len).filter(|word| word.len() > 1 && !starts_with_digit)
}

/// What people call a punctuation mark.
pub fn mark_name(mark: char) -> Option<&'static str> {
    const NAMES: &str = "! bang \" double # hash $ dollar % percent & amp ' single ( paren * star + plus \
        , comma - dash . dot / slash : colon ; semicolon < angle = equals > arrow ? question @ at \
        [ bracket \\ backslash ^ caret _ underscore ` backtick { brace | bar ~ tilde \
        ) close_paren ] close_bracket } close_brace";
    let mut words = NAMES.split(' ');
    words.by_ref().step_by(2).find(|word| word.starts_with(mark))?;
    words.next()
}
