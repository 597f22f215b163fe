//! Widening the lexicon, when a piece of an accepted text is needed and its stand-in will not do.

use ostend_grammar::{Pattern, Role};

use super::TokenLearner;
use super::gaps::{Site, inner_gaps, is_word};
use super::lexicon::{Key, Lexeme};
use super::reconcile::{Culprit, Piece};
use super::types::mutants;
use crate::characters::{class_of, contains};

impl TokenLearner<'_, '_> {
    /// The original piece is needed, and its stand-in will not do.
    pub(super) fn admit(&mut self, culprit: Culprit, text: &mut String) {
        let gaps = self.gaps();
        let (site, original) = (culprit.site(), culprit.original());
        let mut hybrid = culprit.text.clone();
        let start = culprit.span.start;
        match culprit.piece {
            Piece::Gap(..) if original.is_empty() => self.explain_at(&mut hybrid, start),
            Piece::Gap(..)
                if !gaps.is_boundary(&site.before, &[original, &site.after].concat()) =>
            {
                self.explain_at(&mut hybrid, start)
            }
            Piece::Gap(..) => {
                let needed = original
                    .chars()
                    .find(|&c| c != gaps.spacer && gaps.fits(&site, &c.to_string()));
                match needed {
                    Some(blank) => self.promote_blank(blank),
                    None => self.promote_trivia(original),
                }
            }
            Piece::Lexeme(_) => {
                let span = gaps.lexeme_at(&hybrid, start);
                let seam = if span.end < culprit.span.end {
                    Some(span.end - start)
                } else {
                    self.keyword_seam(&site, original).or_else(|| self.word_seam(&site, original))
                };
                let is_known = |seam: &usize| {
                    self.lexicon().lex(&original[..*seam]).is_ok_and(|lexemes| lexemes.len() == 1)
                        && (!original.starts_with(char::is_alphabetic)
                            || !original[*seam..].starts_with(is_word)
                            || self.lexicon().literal_for(&original[..*seam]).is_some())
                };
                match seam.filter(is_known) {
                    Some(seam) => self.cut(&mut hybrid, start + seam),
                    None if self.is_bound(&culprit) => hybrid = self.unbind(&culprit),
                    None => self.explain(&hybrid, span),
                }
            }
        }
        if hybrid.len() != culprit.text.len() {
            *text = hybrid;
        }
    }

    /// Where a keyword ends that the oracle reads off the start of the lexeme.
    fn keyword_seam(&self, site: &Site, lexeme: &str) -> Option<usize> {
        let mut seams =
            inner_gaps(lexeme).rev().filter(|&at| lexeme[..at].ends_with(char::is_alphabetic));
        seams.find(|&at| {
            self.lexicon().literal_for(&lexeme[..at]).is_some()
                && self.gaps().splits(site, lexeme, at)
        })
    }

    /// Whether the lexeme is needed only because it stands elsewhere too, like the name in a closing tag.
    fn is_bound(&mut self, culprit: &Culprit) -> bool {
        let (original, asker) = (culprit.original(), self.gaps().asker);
        let Ok(lexemes) = self.lexicon().lex(&culprit.text) else { return false };
        let same = |lexeme: &&Lexeme| &culprit.text[lexeme.span.clone()] == original;
        let renamed = |name: &String| {
            let pieces = lexemes.iter().map(|lexeme| {
                if same(&lexeme) { name } else { &culprit.text[lexeme.span.clone()] }
            });
            pieces.collect::<String>()
        };
        let is_free = |name: &String| self.gaps().fits(&culprit.site(), name);
        let bound = lexemes.iter().filter(same).count() > 1
            && mutants(original)
                .iter()
                .take(2)
                .any(|name| !is_free(name) && asker.accepts(&renamed(name)));
        if bound {
            self.notices.insert(
                "The oracle requires some names to match, which is beyond syntax.".to_owned(),
            );
        }
        bound
    }

    /// The text without a use of a bound name, so that the rest can be learned from. If the name cannot
    /// go, it is written alike from now on wherever it stands as it does here.
    fn unbind(&mut self, culprit: &Culprit) -> String {
        const LONGEST_USE: usize = 4;
        let text = &culprit.text;
        let mut lexemes = self.lexicon().lex(text).unwrap_or_default();
        lexemes.retain(|lexeme| !self.lexicon().is_trivia(lexeme.symbol));
        let uses = || {
            (0..lexemes.len())
                .filter(|&index| &text[lexemes[index].span.clone()] == culprit.original())
        };
        let windows = (1..=LONGEST_USE).flat_map(|length| {
            uses().flat_map(move |index| {
                (index.saturating_sub(length - 1)..=index)
                    .map(move |first| (first, first + length - 1))
            })
        });
        let mut shorter = windows.filter_map(|(first, last)| {
            Some(
                [&text[..lexemes[first].span.start], &text[lexemes.get(last)?.span.end..]].concat(),
            )
        });
        let shorter = shorter.find(|shorter| self.gaps().asker.accepts(shorter));
        shorter.unwrap_or_else(|| {
            let repeating = uses().map(|index| {
                (index.checked_sub(1).map(|left| lexemes[left].symbol), lexemes[index].symbol)
            });
            let sentences = &mut self.structure.language;
            let count = sentences.repeating.len();
            sentences.repeating.extend(repeating);
            sentences.lexicon.version += sentences.repeating.len() - count;
            self.structure.revise();
            text.clone()
        })
    }

    /// Makes a blank that turns out to matter into a literal.
    pub(super) fn promote_blank(&mut self, blank: char) {
        if blank != self.gaps().spacer && contains(&self.blanks, blank) {
            self.blanks.difference(&class_of([blank]));
            self.structure.language.lexicon.set_blanks(&self.blanks);
            // As a token of its own, it need no longer be part of those that it ends.
            for known in self.types.iter_mut().filter(|known| known.role != Role::Trivia) {
                known.terminator = known.terminator.filter(|&end| end != blank);
            }
            self.add_pattern(
                Pattern::Literal { text: blank.to_string(), any_case: false },
                Role::Global,
            );
        }
    }

    /// Makes the comments in a gap into tokens, as they are not allowed everywhere.
    pub(super) fn promote_trivia(&mut self, gap: &str) {
        for lexeme in self.lexicon().lex(gap).unwrap_or_default() {
            let types: Vec<_> = self.lexicon()[lexeme.symbol].types().collect();
            types.iter().for_each(|id| self.types[id.0].role = Role::Global);
            if self.lexicon()[lexeme.symbol].key != Key::Blanks {
                self.change(lexeme.symbol, |token| token.role = Role::Global);
            }
        }
    }
}
