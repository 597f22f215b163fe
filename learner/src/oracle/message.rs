//! From what a tool prints to templates, which are alike for all inputs that have one fault.
//!
//! `a.x:3:7: "size" is already defined in "Box".` has the template `… is already defined in …`.

use rustc_hash::FxHashSet;

use crate::oracle::{Answer, Oracle, Stop, Verdict};

/// What stands for a position, a path, a number or a quotation.
pub const HOLE: &str = "…";

/// What follows this many words of a line does not tell messages apart.
const MAX_WORDS: usize = 30;

/// One line of a tool's complaint.
#[derive(Clone, Debug)]
pub struct Message {
    /// As it was printed, less colours.
    pub line: String,
    /// Its words and holes.
    pub words: Vec<String>,
    /// The places of the words that the input has too, and that may thus be echoes of it.
    pub echoes: Vec<usize>,
    /// The words, spelt so that `1 error` and `2 errors` are the same.
    pub template: String,
}

impl Message {
    /// The template, with any word at `place`.
    pub fn template_without(&self, place: usize) -> String {
        let words = self.template.split(' ').enumerate();
        Vec::from_iter(words.map(|(at, word)| if at == place { "*" } else { word })).join(" ")
    }

    /// Its numbers, such as a line and a column.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.line.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse().ok())
    }

    /// Whether `other` has most of this one's words.
    pub fn resembles(&self, other: &Message) -> bool {
        2 * self.words.iter().filter(|it| other.words.contains(it)).count() > self.words.len()
    }
}

/// A verdict, and the messages that came with it.
pub struct Reply {
    pub verdict: Verdict,
    pub messages: Vec<Message>,
}

impl Reply {
    /// Puts `input` to `oracle`.
    pub fn to(oracle: &mut dyn Oracle, input: &str) -> Result<Self, Stop> {
        let answer = oracle.ask_with_output(&[input])?.pop();
        Ok(Self::read(input, &answer.unwrap_or(Verdict::NoAnswer.into())))
    }

    /// Indented lines belong to the one before, and a line of the input is no message.
    pub fn read(input: &str, answer: &Answer) -> Self {
        let output = without_colours(&answer.output);
        // A tool may echo `"Sec" "ret"` as `secret`.
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let written = if output.is_empty() { String::new() } else { letters(input) };
        let is_flush = |line: &str| line.starts_with(|c: char| !c.is_whitespace());
        let has_flush = output.lines().any(is_flush);
        let mut seen = FxHashSet::default();
        let lines = output.lines().filter(|line| is_flush(line) || !has_flush);
        let messages = lines.filter(|line| !input.contains(line.trim())).filter_map(|line| {
            let words = words(line);
            let stems = words.iter().map(|it| it.strip_suffix('s').unwrap_or(it));
            let template = Vec::from_iter(stems).join(" ");
            (words.iter().any(|it| it != HOLE) && seen.insert(template.clone())).then(|| {
                let is_echo =
                    |at: &usize| words[*at] != HOLE && written.contains(&letters(&words[*at]));
                let echoes = (0..words.len()).filter(is_echo).collect();
                Message { line: line.to_owned(), words, echoes, template }
            })
        });
        Reply { verdict: answer.verdict, messages: messages.collect() }
    }

    /// Whether one of the messages has the template of `message`.
    pub fn has(&self, message: &Message) -> bool {
        self.messages.iter().any(|it| it.template == message.template)
    }

    /// The numbers in the messages, such as their positions.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.messages.iter().flat_map(Message::numbers)
    }
}

fn without_colours(output: &str) -> String {
    let mut parts = output.split("\u{1b}[");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    plain.extend(parts.filter_map(|it| Some(it.split_once(|c: char| c.is_ascii_alphabetic())?.1)));
    plain
}

/// The plain words of `line`, with one hole for each run of others. A position at its start leaves
/// none, as it may be missing.
fn words(line: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for chunk in without_quotations(line).split_whitespace() {
        let word = chunk.trim_matches(|c: char| c.is_ascii_punctuation());
        let is_plain = word.chars().all(|c| c.is_alphabetic() || "-'".contains(c));
        if words.len() == MAX_WORDS {
            break;
        } else if is_plain && !word.is_empty() {
            words.push(word.to_owned());
        } else if words.last().map_or(word == HOLE, |last| last != HOLE) {
            words.push(HOLE.to_owned());
        }
    }
    words
}

/// A quotation neither starts nor ends within a word, so `can't` has none.
fn without_quotations(line: &str) -> String {
    let (mut plain, mut closers, mut previous) = (String::new(), "", ' ');
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        if closers.is_empty() {
            closers = match character {
                _ if previous.is_alphanumeric() => "",
                '"' => "\"",
                '\'' => "'",
                '`' => "`'",
                '‘' => "’",
                '“' | '„' => "”“",
                '«' | '»' => "»«",
                _ => "",
            };
            plain.push(if closers.is_empty() { character } else { '…' });
        } else if closers.contains(character)
            && characters.peek().is_none_or(|it| !it.is_alphanumeric() && *it != character)
        {
            closers = "";
        }
        previous = character;
    }
    plain
}
