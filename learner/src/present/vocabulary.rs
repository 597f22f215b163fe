//! What tokens look like. This steers only where rules are cut and what things are called, never
//! what a grammar accepts.

use ostend_grammar::{CharDfa, Count, Pattern, Role, Token, TokenSet};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::class::{self, count};
use super::term::Term;

pub const OPENERS: &str = "([{⟨";
pub const CLOSERS: &str = ")]}⟩";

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
        } else if !wordy(&first) && !wordy(&last) && (letters(&all) > 9 || marks(&all) > 9) {
            let is_triple =
                opener(automaton).chars().take(3).filter(|&c| class::contains(&first, c)).count()
                    == 3;
            let quote = lead.filter(|_| marks(&first) == 1);
            (Class::String, quote.map(|it| if is_triple { format!("triple_{it}") } else { it }))
        } else if marks(&all) > 12 || has(' ') && letters(&all) > 20 {
            if marks(&first) > 3 || wordy(&first) {
                (Class::Text, quality(if marks(&all) == 32 && has(' ') { "line" } else { "plain" }))
            } else {
                (Class::Comment, lead)
            }
        } else if let Some(name) = moment(automaton).filter(|_| !accepts(automaton, "1")) {
            (Class::Word, quality(name))
        } else if accepts(automaton, "1.2.3")
            && !accepts(automaton, "1..")
            && !accepts(automaton, "1.2.3.")
            && letters(&first) < 4
        {
            (Class::Number, quality("version"))
        } else if let Some(word) =
            longest_word(automaton).filter(|_| digits(&all) < 10 || states.len() <= 10)
        {
            (Class::Word, Some(word))
        } else if single {
            let kind = if letters(&all) == 0 { Class::Digit } else { Class::Letter };
            (kind, case(&all))
        } else if hex
            || digits(&all) > 0 && letters(&first) == 0 && (letters(&all) < 20 || wordy(&first))
        {
            let detail = match () {
                _ if !wordy(&first) => lead,
                _ if hex && (letters(&first) > 0 || !accepts(automaton, "1")) => quality("hex"),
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
        let mut chars = class::chars(class).filter(|_| !state.accepting).take(2);
        let only = chars.next().filter(|_| chars.next().is_none());
        state = &automaton.states[*target];
        only
    });
    next.take(automaton.states.len()).collect()
}

/// The name of the mark that every match starts with.
pub fn opener_name(automaton: &CharDfa) -> Option<&'static str> {
    mark_name(opener(automaton).chars().next()?)
}

pub fn accepts(automaton: &CharDfa, text: &str) -> bool {
    let end = text.chars().try_fold(0, |state, c| automaton.next(state, c));
    end.is_some_and(|state| automaton.states[state].accepting)
}

/// What to call a token that can be a date or a time of day.
fn moment(automaton: &CharDfa) -> Option<&'static str> {
    let samples =
        [("date", "2001-11-11"), ("time", "11:11:11"), ("timestamp", "2001-11-11T11:11:11Z")];
    samples.into_iter().find(|it| accepts(automaton, it.1)).map(|it| it.0)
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
        [ bracket \\ backslash ^ caret _ underscore ` backtick { brace | bar ~ tilde \
        ) close_paren ] close_bracket } close_brace";
    let mut words = NAMES.split(' ');
    words.by_ref().step_by(2).find(|word| word.starts_with(mark))?;
    words.next()
}

/// The looks of a grammar's tokens.
pub struct Vocabulary {
    pub looks: Vec<Look>,
    /// For each token, how many characters its texts can have.
    pub widths: Vec<usize>,
    /// The marks of `<` or `>` that are brackets in this grammar.
    angles: TokenSet,
}

impl Vocabulary {
    pub fn new(tokens: &[Token]) -> Self {
        let width = |token: &Token| {
            let states = CharDfa::new(&token.pattern).map(|it| it.states).unwrap_or_default();
            let all =
                class::union(states.iter().flat_map(|state| &state.edges).map(|edge| &edge.0));
            all.iter().map(ClassUnicodeRange::len).sum()
        };
        let widths = tokens.iter().map(width).collect();
        Self { looks: tokens.iter().map(Look::of).collect(), widths, angles: TokenSet::new() }
    }

    /// Takes angles for brackets if a sequence has a pair of them, and neither is an operator.
    pub fn find_angles(&mut self, bodies: &[Term]) {
        let terms = || bodies.iter().flat_map(Term::preorder);
        let operators: Vec<&Term> = terms()
            .filter(|it| matches!(it, Term::Choice(_)) && it.is_token_choice())
            .flat_map(Term::children)
            .collect();
        for parts in terms().map(Term::parts) {
            let find = |mark: char| {
                let angle = |it: &Term| {
                    self.mark(it)
                        .is_some_and(|text| !text.is_empty() && text.chars().all(|c| c == mark))
                };
                parts.iter().position(|it| angle(it) && !operators.contains(&it))
            };
            if let Some((open, close)) =
                find('<').zip(find('>')).filter(|(open, close)| open < close)
                && let (Term::Token(open), Term::Token(close)) = (&parts[open], &parts[close])
            {
                self.angles.union_with(&[*open, *close].into_iter().collect());
            }
        }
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

    /// The text of a mark, or of a choice of marks that look the same. Any line end counts as one.
    pub fn mark(&self, term: &Term) -> Option<&str> {
        if let Term::Choice(list) = term {
            let first = self.mark(list.first()?).filter(|it| !it.is_empty())?;
            return list.iter().all(|it| self.mark(it) == Some(first)).then_some(first);
        }
        match self.look(term)? {
            Look::Mark(text) => Some(text),
            Look::Class(Class::Newline, _) => Some("\n"),
            Look::Class(Class::Space, _) => Some(""),
            _ => None,
        }
    }

    /// The word of a keyword, or the text of a mark.
    pub fn text(&self, term: &Term) -> Option<&str> {
        self.keyword(term).or(self.mark(term))
    }

    pub fn class(&self, term: &Term) -> Option<Class> {
        if let Some(Look::Class(class, _)) = self.look(term) { Some(*class) } else { None }
    }

    /// Whether a term is only white space, required or not.
    pub fn is_blank(&self, term: &Term) -> bool {
        term.preorder().filter(|it| it.is_leaf()).all(|it| self.mark(it) == Some(""))
    }

    /// How many things a term mentions, if white space is none and a choice of tokens is one.
    pub fn extent(&self, term: &Term) -> usize {
        match term {
            _ if term.is_token_choice() => usize::from(!self.is_blank(term)),
            Term::Rule(_) => 1,
            _ => term.children().iter().map(|it| self.extent(it)).sum(),
        }
    }

    /// Whether a term is a sequence that starts with a keyword, optional parts aside.
    pub fn is_keyword_led(&self, term: &Term) -> bool {
        let first = term.parts().iter().find(|it| !it.is_nullable());
        term.parts().len() > 1 && first.and_then(|it| self.keyword(it)).is_some()
    }

    /// Whether a term is a sequence with a keyword inside, but neither one nor a bracket in front.
    pub fn is_headless(&self, term: &Term) -> bool {
        let [first, rest @ .., _] = term.parts() else { return false };
        let led = self.is_keyword_led(term) || self.nesting(first) > 0;
        !led && rest.iter().any(|it| self.keyword(it).is_some())
    }

    /// Whether these marks or keywords are infix operators, and no mere separators.
    pub fn are_operators(&self, marks: &[Term]) -> bool {
        let separates =
            |it: &Term| matches!(self.mark(it), Some("," | ";" | "\n" | "." | ":" | "::" | ""));
        marks.iter().all(|it| self.mark(it).or(self.keyword(it)).is_some())
            && !marks.iter().all(separates)
    }

    /// Whether a term is some prefix operators and their operand.
    pub fn is_prefixed(&self, term: &Term) -> bool {
        let fixed = |it: &Term| self.keyword(it).or(self.mark(it)).is_some_and(|it| !it.is_empty());
        matches!(term.parts(), [Term::Repeat(marks, Count::Any), operand] if marks.alternatives().iter().all(fixed) && !operand.is_nullable())
    }

    /// 1 for an opening bracket, -1 for a closing one, otherwise 0.
    pub fn nesting(&self, term: &Term) -> isize {
        let has =
            |set: &str| self.mark(term).is_some_and(|text| text.contains(|c| set.contains(c)));
        let angle = matches!(term, Term::Token(id) if self.angles.contains(*id));
        let (openers, closers) = if angle { ("<", ">") } else { (OPENERS, CLOSERS) };
        isize::from(has(openers)) - isize::from(has(closers))
    }

    /// How many more brackets a term can open than close.
    pub fn left_open(&self, term: &Term) -> isize {
        let inner = term.children().iter().map(|it| self.left_open(it));
        match term {
            Term::Sequence(_) => inner.sum(),
            _ => inner.max().unwrap_or(self.nesting(term)),
        }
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
