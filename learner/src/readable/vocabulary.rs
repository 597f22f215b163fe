//! What tokens look like. This steers only where rules are cut and what things are called, never
//! what a grammar accepts.

use ostend_grammar::{CharDfa, Pattern, Role, Token};
use regex_syntax::hir::ClassUnicode;

use super::class;
use super::term::Term;

pub const OPENERS: &str = "([{⟨";
pub const CLOSERS: &str = ")]}⟩";

/// The look of one token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Look {
    /// A literal with a letter in it, as a word without its marks and spaces.
    Keyword(String),
    /// Any other literal, without spaces around it.
    Mark(String),
    /// A token with many texts: what such a token is called, and how this one differs from others.
    Class(Class, Option<String>),
}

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
    pub fn of(token: &Token) -> Self {
        let trivia = token.role == Role::Trivia;
        let delimited = if trivia { Class::Comment } else { Class::String };
        match &token.pattern {
            Pattern::Literal { text, .. } if text.contains(char::is_alphabetic) => {
                Self::Keyword(text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
            }
            Pattern::Literal { text, .. } if text.contains(['\n', '\r']) => Self::Mark("\n".into()),
            Pattern::Literal { text, .. } => Self::Mark(text.trim().into()),
            Pattern::Nested { .. } => Self::Class(delimited, Some("nested".into())),
            Pattern::Counted { .. } => Self::Class(delimited, Some("long".into())),
            regex => CharDfa::new(regex)
                .map_or(Self::Class(Class::Text, None), |it| Self::of_automaton(&it, trivia)),
        }
    }

    fn of_automaton(automaton: &CharDfa, trivia: bool) -> Self {
        let states = &automaton.states;
        let edges = || states.iter().flat_map(|state| &state.edges);
        let first = class::union(states[0].edges.iter().map(|edge| &edge.0));
        let last =
            class::union(edges().filter(|edge| states[edge.1].accepting).map(|edge| &edge.0));
        let all = class::union(edges().map(|edge| &edge.0));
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
            && letters(&all) <= 14;

        let (class, quality) = if count(&all, |c| !c.is_whitespace()) == 0 || trivia && !wordy(&all)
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
        } else if !wordy(&first) && !wordy(&last) && (letters(&all) > 9 || marks(&all) > 9) {
            (Class::String, lead)
        } else if marks(&all) > 12 || has(' ') && letters(&all) > 20 {
            if marks(&first) > 3 || wordy(&first) {
                (Class::Text, None)
            } else {
                (Class::Comment, lead)
            }
        } else if let Some(word) = longest_word(automaton) {
            (Class::Word, Some(word))
        } else if single {
            let kind = if letters(&all) == 0 { Class::Digit } else { Class::Letter };
            (kind, case(&all))
        } else if hex || digits(&all) > 0 && letters(&first) == 0 && letters(&all) < 20 {
            let detail = match () {
                _ if !wordy(&first) => lead,
                _ if hex => quality("hex"),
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
}

/// How many characters of a class pass a test, judged by the starts of its ranges.
pub fn count(class: &ClassUnicode, test: impl Fn(char) -> bool) -> usize {
    class
        .iter()
        .flat_map(|range| (range.start()..=range.end()).take(128))
        .filter(|&c| test(c))
        .count()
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
            if letters.count() > 7 || letter.is_some() && *target == index {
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
        [ bracket \\ backslash ^ caret _ underscore ` backtick { brace | bar ~ tilde";
    let mut words = NAMES.split(' ');
    words.by_ref().step_by(2).find(|word| word.starts_with(mark))?;
    words.next()
}

/// The looks of a grammar's tokens.
pub struct Vocabulary {
    pub looks: Vec<Look>,
}

impl Vocabulary {
    pub fn new(tokens: &[Token]) -> Self {
        Self { looks: tokens.iter().map(Look::of).collect() }
    }

    pub fn look(&self, term: &Term) -> Option<&Look> {
        if let Term::Token(id) = term { self.looks.get(id.0) } else { None }
    }

    /// The word of a keyword, or of the first in a choice of keywords.
    pub fn keyword(&self, term: &Term) -> Option<&str> {
        let word = |it| {
            if let Some(Look::Keyword(word)) = self.look(it) { Some(word.as_str()) } else { None }
        };
        term.alternatives().iter().map(word).reduce(|first, next| next.and(first))?
    }

    /// The text of a mark. Any line end counts as one.
    pub fn mark(&self, term: &Term) -> Option<&str> {
        match self.look(term)? {
            Look::Mark(text) => Some(text),
            Look::Class(Class::Newline, _) => Some("\n"),
            Look::Class(Class::Space, _) => Some(""),
            _ => None,
        }
    }

    pub fn class(&self, term: &Term) -> Option<Class> {
        if let Some(Look::Class(class, _)) = self.look(term) { Some(*class) } else { None }
    }

    /// Whether a term is only white space, required or not.
    pub fn is_blank(&self, term: &Term) -> bool {
        term.preorder().filter(|it| it.is_leaf()).all(|it| self.mark(it) == Some(""))
    }

    /// 1 for an opening bracket, -1 for a closing one, otherwise 0.
    pub fn nesting(&self, term: &Term) -> isize {
        let has =
            |set: &str| self.mark(term).is_some_and(|text| text.contains(|c| set.contains(c)));
        isize::from(has(OPENERS)) - isize::from(has(CLOSERS))
    }

    /// How many more brackets a term can open than close.
    pub fn left_open(&self, term: &Term) -> isize {
        let inner = term.children().iter().map(|it| self.left_open(it));
        match term {
            Term::Sequence(_) => inner.sum(),
            _ => inner.max().unwrap_or(self.nesting(term)),
        }
    }

    /// Whether a term starts by closing a bracket.
    pub fn closes(&self, term: &Term) -> bool {
        term.parts().first().is_some_and(|first| self.nesting(first) < 0)
    }

    /// Whether a term starts with marks that only make sense after something else.
    pub fn starts_with_separator(&self, term: &Term) -> bool {
        let separates = |it: &Term| self.mark(it).is_some() && self.nesting(it) <= 0;
        match term {
            Term::Sequence(parts) => {
                parts.first().is_some_and(|it| it.alternatives().iter().all(separates))
            }
            Term::Repeat(body, _) => self.starts_with_separator(body),
            _ => false,
        }
    }

    pub fn ends_with_terminator(&self, term: &Term) -> bool {
        matches!(term.parts().last().and_then(|last| self.mark(last)), Some(";" | "," | "\n"))
    }
}
