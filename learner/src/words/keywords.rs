//! Fixed words as symbols: where they stand in a text, and what tokens they become.

use std::ops::Range;

use ostend_grammar::{Pattern, Role};

use super::{is_word_character, mutant, replaced};
use crate::characters::{Texts, class_of};
use crate::necessity::Necessity;
use crate::network::{Shape, Terminal};
use crate::tokens::match_length;

/// A word that nothing can stand in for, with any blanks that belong to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Keyword {
    pub text: String,
    pub any_case: bool,
    /// How the oracle is shown it. In another case it might pass for a name.
    pub spelling: String,
    /// It cannot be a name. Any other keyword is one only where the oracle needs it.
    pub is_reserved: bool,
}

impl Keyword {
    fn pattern(&self) -> Pattern {
        Pattern::Literal { text: self.text.clone(), any_case: self.any_case }
    }
}

#[derive(Default)]
pub(super) struct Keywords {
    pub words: Vec<Keyword>,
    patterns: Vec<Pattern>,
    /// The reserved ones are so even inside a longer name.
    is_everywhere: bool,
    pub necessity: Necessity<String, (Option<char>, String)>,
}

impl Keywords {
    pub fn new(words: Vec<Keyword>, is_everywhere: bool) -> Keywords {
        let patterns = words.iter().map(Keyword::pattern).collect();
        Keywords { words, patterns, is_everywhere, necessity: Necessity::default() }
    }

    /// Whether a letter or digit straight after the keyword makes it part of a name.
    fn is_guarded(&self, keyword: &Keyword) -> bool {
        keyword.text.ends_with(is_word_character) && !(keyword.is_reserved && self.is_everywhere)
    }

    /// The number and the end of the longest keyword that starts at this offset, if one does.
    pub fn at(&self, text: &str, start: usize) -> Option<(u16, usize)> {
        let starts_word = || {
            let mut before = text[..start].chars().rev().take_while(|&c| is_word_character(c));
            before.all(char::is_numeric)
        };
        let found =
            (0..).zip(&self.words).zip(&self.patterns).filter_map(|((number, word), pattern)| {
                let end = start + match_length(pattern, &text[start..])?;
                let runs_on = self.is_guarded(word) && text[end..].starts_with(is_word_character);
                let is_inside = word.is_reserved && !self.is_everywhere && !starts_word();
                (!runs_on && !is_inside).then_some((number, end))
            });
        found.max_by_key(|&(_, end)| end)
    }

    /// Whether the word at `span` of an accepted text counts as a keyword.
    pub fn counts(&self, texts: &impl Texts, text: &str, span: Range<usize>) -> bool {
        let word = &text[span.clone()];
        let stand = (text[..span.start].chars().next_back(), word.to_lowercase());
        self.necessity.counts(text[..span.end].to_owned(), stand, || {
            !texts.accepts(&replaced(text, span, &mutant(word).unwrap_or_default()))
        })
    }

    /// Changes letters that spell a keyword by chance, for they are meant as a name.
    pub fn respell(&self, text: &mut String, is_meant: impl Fn(usize) -> bool) {
        for start in (0..text.len()).filter(|_| !self.words.is_empty()) {
            let found = text.get(start..).and_then(|_| self.at(text, start));
            let Some((_, end)) = found.filter(|&(_, end)| !(start..end).any(&is_meant)) else {
                continue;
            };
            // The other keywords must stay where they are.
            if let Some(other) = mutant(&text[start..end]).filter(|it| it.len() == end - start) {
                text.replace_range(start..end, &other);
            }
        }
    }

    /// A token for each. `has_rival` says whether, where the keyword with some number may stand,
    /// something else may start with its first character.
    pub fn terminals(&self, has_rival: impl Fn(u16, char) -> bool) -> Vec<Terminal> {
        let terminal = |(number, word): (u16, &Keyword)| {
            let is_guarded = self.is_guarded(word)
                && (word.is_reserved || word.text.starts_with(|first| has_rival(number, first)));
            Terminal {
                shape: Shape::Pattern(word.pattern()),
                not_before: class_of(
                    ('\0'..='\x7f').filter(|&c| is_word_character(c) && is_guarded),
                ),
                role: if word.is_reserved { Role::Global } else { Role::Contextual },
            }
        };
        (0..).zip(&self.words).map(terminal).collect()
    }
}
