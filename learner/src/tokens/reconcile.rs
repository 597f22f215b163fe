//! Making the lexicon good enough that a text and its symbols get the same verdict.
//!
//! Turn the text into the rendering of its symbols one piece at a time, first the gaps and then the
//! lexemes. If the verdict changes on the way, a binary search finds the piece that the lexicon has
//! wrong.

use std::ops::Range;

use ostend_grammar::Role;

use super::TokenLearner;
use super::gaps::{Site, is_word};
use super::lexicon::{Key, Lexeme};
use super::sentences::pair_at;
use crate::bisect::last_before_change;
use crate::characters::{class_of, contains};
use crate::network::Symbol;
use crate::structure::{Language, Word};

/// The one piece in which two texts with different verdicts differ.
pub(super) struct Culprit {
    /// The text that still has the original piece, and so the original verdict.
    pub text: String,
    pub span: Range<usize>,
    /// What the rendering has in its place.
    pub canonical: String,
    pub piece: Piece,
}

pub(super) enum Piece {
    /// Trivia or nothing, with the symbols on each side.
    Gap(Option<Symbol>, Option<Symbol>),
    Lexeme(Symbol),
}

impl Culprit {
    pub fn site(&self) -> Site {
        Site::new(&self.text[..self.span.start], &self.text[self.span.end..])
    }

    pub fn original(&self) -> &str {
        &self.text[self.span.clone()]
    }
}

impl TokenLearner<'_, '_> {
    /// The symbols of an accepted text, once the lexicon has learned what that takes.
    pub(super) fn read_accepted(&mut self, text: &str) -> Option<Word> {
        let mut text = text.to_owned();
        for _ in 0..text.len() + 8 {
            let before = (self.lexicon().version, text.clone());
            match self.lexicon().lex(&text) {
                Err(at) => self.explain_at(&mut text, at),
                Ok(lexemes)
                    if self.find_keywords(&text, &lexemes)
                        || self.find_longer(&text, &lexemes)
                        || self.replace_literal(&mut text, &lexemes) => {}
                Ok(lexemes) => match self.culprit(&text, &lexemes) {
                    None => {
                        // Spelled afresh, the text may no longer need one of its literals.
                        let word = self.lexicon().word(&lexemes);
                        if self.structure.language.accepts(&word) {
                            return Some(word);
                        }
                        text = self.structure.language.render(&word);
                    }
                    Some(culprit) => self.admit(culprit, &mut text),
                },
            }
            let is_stuck =
                |this: &Self, text: &str| before.0 == this.lexicon().version && before.1 == text;
            if is_stuck(self, &text) {
                self.explain_first_misreading(&mut text);
            }
            if is_stuck(self, &text) || self.gaps().asker.is_halted() {
                break;
            }
        }
        None
    }

    /// The symbols of a refused text that the hypothesis accepts, unless the lexicon was at fault.
    pub(super) fn read_refused(&mut self, text: &str) -> Option<Word> {
        let lexemes = self.lexicon().parse(self.structure.network(), text)?;
        let Some(culprit) = self.culprit(text, &lexemes) else {
            return Some(self.lexicon().word(&lexemes));
        };
        match culprit.piece {
            Piece::Gap(left, right) => self.forbid_gap(&culprit, left, right),
            Piece::Lexeme(symbol) => self.forbid_lexeme(&culprit, symbol),
        }
        None
    }

    fn culprit(&self, text: &str, lexemes: &[Lexeme]) -> Option<Culprit> {
        let (sentences, asker) = (&self.structure.language, self.gaps().asker);
        let (word, truth) = (self.lexicon().word(lexemes), asker.accepts(text));
        if asker.accepts(&sentences.render(&word)) == truth {
            return None;
        }
        // Pieces alternate: gap, lexeme, gap, and so on.
        let solid = lexemes.iter().filter(|lexeme| !self.lexicon().is_trivia(lexeme.symbol));
        let cuts: Vec<usize> = [0]
            .into_iter()
            .chain(solid.flat_map(|lexeme| [lexeme.span.start, lexeme.span.end]))
            .chain([text.len()])
            .collect();
        let original: Vec<&str> = cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect();
        let spacer = self.gaps().spacer.to_string();
        let mut canonical: Vec<&str> = sentences
            .spell(&word)
            .into_iter()
            .flat_map(|lexeme| [&spacer, lexeme])
            .chain([""])
            .collect();
        canonical[0] = "";
        let order: Vec<usize> =
            (0..original.len()).step_by(2).chain((1..original.len()).step_by(2)).collect();
        let hybrid = |steps: usize| {
            let mut pieces = original.clone();
            order[..steps].iter().for_each(|&index| pieces[index] = canonical[index]);
            pieces
        };
        let steps = last_before_change(order.len(), |steps| {
            asker.accepts(&hybrid(steps).concat()) == truth
        });
        let (pieces, index) = (hybrid(steps), order[steps]);
        let start = pieces[..index].concat().len();
        let piece = match index % 2 {
            0 => Piece::Gap(
                (index / 2).checked_sub(1).map(|left| word[left]),
                word.get(index / 2).copied(),
            ),
            _ => Piece::Lexeme(word[index / 2]),
        };
        Some(Culprit {
            text: pieces.concat(),
            span: start..start + pieces[index].len(),
            canonical: canonical[index].to_owned(),
            piece,
        })
    }

    /// Accounts for the lexeme that the oracle sees at `at`.
    pub(super) fn explain_at(&mut self, text: &mut String, at: usize) {
        if self.extend_quoted(&text[at..]) {
            return;
        }
        let span = self.gaps().lexeme_at(text, at);
        // The lexeme may be known, and lost only to a longer match or a guard.
        let known =
            self.lexicon().lex(&text[span.clone()]).ok().filter(|lexemes| lexemes.len() == 1);
        let Some(symbol) = known.map(|lexemes| lexemes[0].symbol) else {
            return self.explain(text, span);
        };
        let next = text[span.end..].chars().next();
        match next.filter(|&c| contains(&self.lexicon()[symbol].not_before, c)) {
            Some(next) => {
                self.change(symbol, |token| token.not_before.difference(&class_of([next])))
            }
            None => self.cut(text, span.start),
        }
    }

    /// Accounts for the first lexeme that does not end at a boundary. After one such, a quote may be
    /// taken for an opening one, and all that follows misleads.
    fn explain_first_misreading(&mut self, text: &mut String) {
        const MAX_LEXEMES: usize = 200;
        let mut at = 0;
        for _ in 0..MAX_LEXEMES {
            let Some((symbol, length)) = self.lexicon().longest(&text[at..], |_| true) else {
                return;
            };
            let (before, after) = text.split_at(at + length);
            let is_closed =
                self.lexicon()[symbol].key != Key::Blanks && !self.lexicon()[symbol].takes_spacer;
            if is_closed && !after.is_empty() && !self.gaps().is_boundary(before, after) {
                return self.explain_at(text, at);
            }
            at += length;
        }
    }

    /// Makes the token that straddles a boundary contextual, and puts a blank there.
    pub(super) fn cut(&mut self, text: &mut String, boundary: usize) {
        let mut at = 0;
        while let Some((symbol, length)) = self.lexicon().longest(&text[at..], |_| true) {
            if at < boundary && boundary < at + length && !self.lexicon().is_trivia(symbol) {
                let spaced =
                    format!("{}{}{}", &text[at..boundary], self.gaps().spacer, &text[boundary..]);
                if self
                    .lexicon()
                    .longest(&spaced, |_| true)
                    .is_some_and(|(_, length)| at + length > boundary)
                {
                    return;
                }
                self.change(symbol, |token| token.role = Role::Contextual);
                self.cuts += 1;
                return text.insert(boundary, self.gaps().spacer);
            }
            at += length;
        }
    }

    /// Replaces the first literal that the oracle does not read as one here, and makes it contextual.
    fn replace_literal(&mut self, text: &mut String, lexemes: &[Lexeme]) -> bool {
        let word = self.lexicon().word(lexemes);
        let solid = lexemes.iter().filter(|lexeme| !self.lexicon().is_trivia(lexeme.symbol));
        let doubtful = solid.enumerate().filter(|&(index, _)| {
            !self.structure.language.necessity.always_counts(&pair_at(&word, index))
        });
        let mut replacements = doubtful.filter_map(|(_, lexeme)| {
            let stand_in = self.structure.language.stand_in(lexeme.symbol)?;
            Some((
                lexeme.symbol,
                [&text[..lexeme.span.start], &stand_in, &text[lexeme.span.end..]].concat(),
            ))
        });
        let Some((symbol, replaced)) =
            replacements.find(|(_, replaced)| self.gaps().asker.accepts(replaced))
        else {
            return false;
        };
        self.change(symbol, |token| token.role = Role::Contextual);
        *text = replaced;
        true
    }

    /// Tries each new word at the home of its type, which shows keywords that stand where names do.
    fn find_keywords(&mut self, text: &str, lexemes: &[Lexeme]) -> bool {
        const MAX_WORDS: usize = 300;
        let version = self.lexicon().version;
        for lexeme in lexemes {
            let word = &text[lexeme.span.clone()];
            let Some(id) = self.lexicon()[lexeme.symbol].types().next() else { continue };
            if self.words.len() < MAX_WORDS
                && word.chars().all(char::is_alphabetic)
                && self.words.insert(word.to_owned())
            {
                self.types[id.0].learner.includes(word);
            }
        }
        self.adopt_reserved_words();
        self.lexicon().version != version
    }

    /// Tries a lexeme together with those that touch it at the home of its type. Where a list may stand,
    /// a lexeme that the type has overlooked passes for several.
    fn find_longer(&mut self, text: &str, lexemes: &[Lexeme]) -> bool {
        const MAX_PIECES: usize = 4;
        for (index, first) in lexemes.iter().enumerate() {
            let Some(id) = self.lexicon()[first.symbol].types().next() else { continue };
            let touching = lexemes[index..]
                .iter()
                .take(MAX_PIECES)
                .take_while(|lexeme| !self.lexicon().is_trivia(lexeme.symbol));
            for count in 2..=touching.count() {
                let pieces = &lexemes[index..index + count];
                let longer = &text[first.span.start..pieces[count - 1].span.end];
                let is_new =
                    longer.ends_with(is_word) && self.joined.insert(self.lexicon().word(pieces));
                if is_new && self.types[id.0].learner.includes(longer) {
                    self.types[id.0].learner.teach(longer);
                    self.refresh();
                    return true;
                }
            }
        }
        false
    }
}
