//! Tokens for line ends and indentation. They have no text, and lie at the end of the token before.
//!
//! ```text
//! if a:  # why       "if" NAME ":" NEWLINE INDENT
//!     b              NAME NEWLINE DEDENT
//! c                  NAME NEWLINE
//! ```
//!
//! Each token carries the [`Lines`] that reading on from it needs. So whoever looks ahead, or tries
//! a repair, has nothing to undo.

mod gap;
mod levels;
mod lines;

use alloc::boxed::Box;
use core::cmp::Reverse;

pub use gap::{ends_line, is_blank};
use levels::{Change, Levels};
pub(crate) use lines::{Lines, Phase, Point, Spot, Token};

use super::Lexer;
use crate::scan::{Bracket, Layout, Lead, Lexeme, Stands};
use crate::{Context, Kind, Lexicon};

/// What a lexer keeps for layout.
#[derive(Default)]
pub(crate) struct LayoutState<'s> {
    /// Boxed, so that a grammar without layout has next to nothing to set up.
    levels: Option<Box<Levels<'s>>>,
    /// How many levels of indentation may be open.
    pub(crate) max_depth: usize,
    /// The text is a phrase of some rule but the first, and may be less than a line, as `1 + 2` is.
    is_phrase: bool,
}

impl<'s> LayoutState<'s> {
    /// For a text that must match `rule`.
    #[inline]
    pub(crate) fn new(rule: impl Kind, max_depth: usize) -> Self {
        LayoutState { max_depth, is_phrase: rule.index() > 0, ..LayoutState::default() }
    }

    fn levels(&mut self) -> &mut Levels<'s> {
        self.levels.get_or_insert_default()
    }
}

impl<'s> Lexer<'s> {
    /// [`Lexer::next`] for a grammar with layout.
    pub(super) fn next_in_layout<L: Lexicon>(
        &mut self,
        grammar: (&L, Layout<L::Kind>),
        from: Point,
        context: &impl Context<L::Kind>,
    ) -> Token<L::Kind> {
        self.read_in_layout(grammar, from, context)
    }

    /// The same, for a caller that keeps its arguments and its result out of memory.
    #[inline(always)]
    pub(crate) fn read_in_layout<L: Lexicon>(
        &mut self,
        (lexicon, layout): (&L, Layout<L::Kind>),
        Point { at, mut lines }: Point,
        context: &impl Context<L::Kind>,
    ) -> Token<L::Kind> {
        lines.is_inserted = false;
        let empty = |kind, lines| Lexeme::new(kind, at, at).with_lines(lines);
        if let Phase::Misaligned(left) | Phase::Dedent(Reverse(left)) = lines.phase
            && let Some(dedent) = self.close(&mut lines, left, layout)
        {
            self.work += 1;
            return empty(dedent, lines);
        }
        if lines.phase == Phase::Text && at > 0 && self.ends_line_at(lexicon, at, lines, layout) {
            self.work += 1;
            return empty(layout.line_end, Lines { phase: Phase::LineEnd, resume: at, ..lines });
        }
        let gap =
            self.gap(lexicon, if lines.phase == Phase::Text { at } else { lines.resume }, context);
        let layout_token = match lines.phase {
            Phase::Text if at == 0 => self.start_text(&mut lines, &gap, layout),
            Phase::Text => {
                let is_stop = lexicon.bracket(gap.next.kind) == Some(Bracket::Stop);
                self.end_line(&mut lines, (&gap, is_stop), layout, context)
            }
            Phase::LineEnd => self.start_line(&mut lines, &gap, layout),
            _ => None,
        };
        match layout_token {
            Some(kind) => {
                self.work += 1 + gap.next.end - at;
                empty(kind, lines)
            }
            None => gap.next.with_lines(lines.past(lexicon.bracket(gap.next.kind)).in_text()),
        }
    }

    /// Whether a line end is sure to stand at `at`, which spares a look at the next line.
    #[inline(always)]
    fn ends_line_at<L: Lexicon>(
        &self,
        lexicon: &L,
        at: usize,
        lines: Lines,
        layout: Layout<L::Kind>,
    ) -> bool {
        self.text.as_bytes().get(at) == Some(&b'\n')
            && matches!(lexicon.lead(b'\n'), Lead::Blank(_))
            && layout.stands == Stands::Always
            && lines.brackets == 0
            && !self.layout.is_phrase
    }

    /// An error, if the first line is indented.
    fn start_text<K: Kind>(
        &mut self,
        lines: &mut Lines,
        gap: &gap::Gap<K>,
        layout: Layout<K>,
    ) -> Option<K> {
        layout.blocks?;
        let indentation = Some(gap.indentation(self.text, 0)).filter(|it| !it.is_empty())?;
        lines.level = self.layout.levels().open(0, indentation, true);
        (lines.phase, lines.resume) = (Phase::IndentedStart, gap.next.start);
        Some(K::ERROR)
    }

    /// The line end, if it stands in this gap.
    #[inline(always)]
    fn end_line<K: Kind>(
        &self,
        lines: &mut Lines,
        (gap, is_stop): (&gap::Gap<K>, bool),
        layout: Layout<K>,
        context: &impl Context<K>,
    ) -> Option<K> {
        let (next, is_last) = (gap.next.kind, gap.next.kind == K::END);
        let resume = gap.first_break.or((is_last || is_stop).then_some(gap.next.start))?;
        let is_allowed = || context.allows(layout.line_end);
        let stands = match layout.stands {
            _ if lines.brackets > 0 => false,
            Stands::Always => !(is_last && self.layout.is_phrase) || is_allowed(),
            Stands::IfBroken if is_last && gap.first_break.is_none() => {
                self.layout.is_phrase && is_allowed()
            }
            Stands::IfAllowed | Stands::IfBroken if is_last || gap.first_break.is_some() => {
                is_allowed()
            }
            Stands::IfAllowed | Stands::IfBroken | Stands::IfNeeded => {
                is_allowed() && (next == K::ERROR || !context.allows(next))
            }
        };
        stands.then(|| {
            (lines.phase, lines.resume) = (Phase::LineEnd, resume);
            layout.line_end
        })
    }

    /// The first token for a change of indentation, or an error.
    fn start_line<K: Kind>(
        &mut self,
        lines: &mut Lines,
        gap: &gap::Gap<K>,
        layout: Layout<K>,
    ) -> Option<K> {
        let (indent, _) = layout.blocks?;
        let indentation = gap.indentation(self.text, gap.next.start);
        let (max_depth, levels) = (self.layout.max_depth, self.layout.levels());
        lines.resume = gap.next.start;
        let (kind, phase) = match levels.change(lines.level, indentation) {
            Change::Closes(count) => return self.close(lines, count, layout),
            Change::Misaligned(count) => (K::ERROR, Phase::Misaligned(count)),
            Change::Opens if levels.depth(lines.level) >= max_depth => (K::ERROR, Phase::TooDeep),
            Change::Opens => {
                lines.level = levels.open(lines.level, indentation, false);
                (indent, Phase::Indent)
            }
        };
        lines.phase = phase;
        Some(kind)
    }

    /// Closes up to `count` levels, as far as the first that has a token for it.
    fn close<K: Kind>(&mut self, lines: &mut Lines, count: u32, layout: Layout<K>) -> Option<K> {
        let left = (0..count).rfind(|_| self.layout.levels().close(&mut lines.level))?;
        lines.phase = Phase::Dedent(Reverse(left));
        layout.blocks.map(|(_, dedent)| dedent)
    }

    /// Where to go on if recovery drops the token that was read from `from`. A dropped bracket does
    /// not count, and a dropped indent gets no dedent.
    pub(crate) fn without<L: Lexicon>(
        &mut self,
        lexicon: &L,
        (from, token): (Point, Token<L::Kind>),
        context: &impl Context<L::Kind>,
    ) -> Point {
        let (mut at, mut lines) =
            (token.end, Lines { brackets: from.lines.brackets, ..token.lines });
        match lines.phase {
            Phase::Text => at = self.inspect(lexicon, token.start, context).0.end,
            Phase::Indent => lines.level = self.layout.levels().silenced(lines.level),
            _ => {}
        }
        Point { at, lines }
    }
}
