//! Line ends that matter, as plain data: where they are tokens, and how they are written.
//!
//! Line breaks are blanks to the scanner. These tokens have no text, and are put in afterwards.

use std::collections::BTreeSet;

use ostend_grammar::{Layout, Pattern, Role, TokenId};

use super::{Lexeme, Lexicon, Readings, Word};
use crate::network::{Shape, Terminal};
use crate::present::class;

/// What a line break means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lines {
    /// The token for the end of a line.
    pub end: TokenId,
    pub rule: LineRule,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum LineRule {
    /// Each line outside these brackets ends in the token, and indentation makes blocks.
    Indented { indent: TokenId, dedent: TokenId, brackets: Vec<[TokenId; 2]> },
    /// Only a line with one of these tokens does, as that of `#if` does.
    After(BTreeSet<TokenId>),
    /// A line break may stand for this mark, as for `;`. Only a parser can tell where it does.
    /// If it `is_eager` it does wherever the mark may stand, and else only where it must.
    StandsFor { mark: TokenId, is_eager: bool },
}

impl Lexicon {
    /// The indentation of the line that the trivia `gap` leads to, if line ends matter and it has
    /// one. A line break in a comment or after a backslash is none.
    pub fn line_break<'t>(&self, gap: &'t str) -> Option<&'t str> {
        if self.lines.is_none() || !gap.contains('\n') {
            return None;
        }
        let lexemes = self.scan(gap).lexemes.into_iter().rev().map(|it| &gap[it.span]);
        let mut blanks = lexemes.filter(|it| it.trim().is_empty());
        blanks.find_map(|it| Some(it.rsplit_once('\n')?.1))
    }

    /// The `words` that stand for the first `lexemes` of `text`, with its line breaks between them.
    pub fn in_lines<'t>(
        &self,
        text: &'t str,
        lexemes: &[Lexeme],
        words: impl IntoIterator<Item = Word<'t>>,
    ) -> Vec<Word<'t>> {
        let (mut all, mut at) = (Vec::new(), 0);
        for (lexeme, word) in lexemes.iter().zip(words) {
            all.extend(self.break_word(&text[at..lexeme.span.start]).filter(|_| at > 0));
            all.push(word);
            at = lexeme.span.end;
        }
        all
    }

    /// The word that writes the line break of a gap.
    pub fn break_word<'t>(&self, gap: &'t str) -> Option<Word<'t>> {
        Some((self.lines.as_ref()?.end, Some(self.line_break(gap)?)))
    }

    /// The mark that a line break may stand for, and whether it does so wherever it can.
    pub fn implied_mark(&self) -> Option<(TokenId, bool)> {
        match self.lines.as_ref()?.rule {
            LineRule::StandsFor { mark, is_eager } => Some((mark, is_eager)),
            _ => None,
        }
    }

    /// A token of the layout, as a grammar states it whose rules read the tokens in `used`. A line end
    /// may also stand before the `stops`.
    pub fn layout_terminal(
        &self,
        id: TokenId,
        used: &BTreeSet<TokenId>,
        stops: &[TokenId],
    ) -> Option<Terminal> {
        let before = Vec::from_iter(stops.iter().map(|&it| self[it].witness.text(0)));
        let line_end = |except_in| Layout::LineEnd { except_in, before: before.clone() };
        let (layout, role) = match &self.lines.as_ref().filter(|_| self[id].is_layout)?.rule {
            LineRule::Indented { indent, .. } if id == *indent => (Layout::Indent, Role::Global),
            LineRule::Indented { dedent, .. } if id == *dedent => (Layout::Dedent, Role::Global),
            LineRule::Indented { brackets, .. } => {
                let brackets = brackets.iter().filter(|it| it.iter().all(|it| used.contains(it)));
                let texts = brackets.map(|it| it.map(|id| self[id].witness.text(0)).into());
                (line_end(texts.collect()), Role::Global)
            }
            LineRule::StandsFor { is_eager: false, .. } => {
                (Layout::NeededLineEnd { before }, Role::Global)
            }
            LineRule::StandsFor { .. } | LineRule::After(_) if self.needs_last_break => {
                (Layout::LineBreak { before }, Role::Contextual)
            }
            LineRule::StandsFor { .. } | LineRule::After(_) => {
                (line_end(Vec::new()), Role::Contextual)
            }
        };
        Some(Terminal {
            shape: Shape::Pattern(Pattern::Layout(layout)),
            not_before: class::of([]),
            role,
        })
    }

    /// How a token changes the level of indentation.
    pub(super) fn step(&self, id: TokenId) -> isize {
        match self.lines.as_ref().map(|it| &it.rule) {
            Some(&LineRule::Indented { indent, dedent, .. }) => {
                isize::from(id == indent) - isize::from(id == dedent)
            }
            _ => 0,
        }
    }

    /// The `lexemes` of `text` with those of its layout, unless its indentation is inconsistent.
    pub(super) fn with_layout(&self, text: &str, lexemes: Vec<Lexeme>) -> Option<Vec<Lexeme>> {
        let Some(Lines { end, rule }) =
            self.lines.as_ref().filter(|_| self.implied_mark().is_none())
        else {
            return Some(lexemes);
        };
        let mut all = Vec::with_capacity(lexemes.len() * 5 / 4);
        let (mut levels, mut depth, mut is_owned) = (vec![""], 0, false);
        for (index, lexeme) in lexemes.iter().enumerate() {
            let (id, at) = (self.loose(lexeme.readings.first()), lexeme.span.end);
            all.push(lexeme.clone());
            let mut push = |id| all.push(Lexeme { readings: Readings::only(id), span: at..at });
            let next = lexemes.get(index + 1);
            let line = || next.map_or(Some(""), |it| self.line_break(&text[at..it.span.start]));
            match rule {
                LineRule::Indented { indent, dedent, brackets } => {
                    let side = |side: usize| isize::from(brackets.iter().any(|it| it[side] == id));
                    depth += side(0) - side(1);
                    let Some(level) = (depth <= 0).then(line).flatten() else { continue };
                    push(*end);
                    while levels.pop_if(|it| !level.starts_with(*it)).is_some() {
                        push(*dedent);
                        levels.contains(&level).then_some(())?;
                    }
                    if levels.last() != Some(&level) {
                        levels.push(level);
                        push(*indent);
                    }
                }
                LineRule::After(owners) => {
                    (!is_owned || !owners.contains(&id)).then_some(())?;
                    is_owned |= owners.contains(&id);
                    if is_owned && line().is_some() {
                        push(*end);
                        is_owned = false;
                    }
                }
                LineRule::StandsFor { .. } => {}
            }
        }
        Some(all)
    }
}
