//! Makes the tokens for blanks and line breaks, and finds out whether a text may start or end in them.

use std::collections::BTreeSet;
use std::rc::Rc;

use ostend_grammar::Role;
use regex_syntax::hir::ClassUnicode;

use super::Lexer;
use super::lexicon::LineRule;
use crate::network::{CharState, Shape, StateId};
use crate::present::class;
use crate::query::{Asked, Search};
use crate::{Purpose, tuning};

impl Lexer<'_, '_> {
    pub(super) fn find_blanks(&mut self, texts: &[&str]) -> Asked {
        let (tester, _charge) = (self.tester, self.tester.queries.charge(Purpose::Boundaries));
        if !self.is_spaced() {
            self.push(Shape::nothing(), Role::Trivia, " ");
            self.are_letters_tokens = self.are_letters_tokens(texts)?;
            return Ok(());
        }
        let mut blanks = self.spacing.blanks(tester)?;
        let is_broken_freely = class::contains(&blanks, '\n');
        let is_indented = !is_broken_freely && self.is_indentation_needed(texts)?;
        let mark = match is_broken_freely || is_indented {
            true => None,
            false => self.find_mark_for_breaks(texts)?,
        };
        if is_indented || mark.is_some() {
            blanks.union(&class::of(['\n', '\r']));
        }
        let state = |accepting, edges: &[(&ClassUnicode, usize)]| CharState {
            accepting,
            edges: edges.iter().map(|&(class, to)| (class.clone(), StateId(to))).collect(),
        };
        let run = vec![state(false, &[(&blanks, 1)]), state(true, &[(&blanks, 1)])];
        self.push(Shape::Automaton(run.clone()), Role::Trivia, " ");
        if is_indented {
            self.admit_indentation();
            return Ok(());
        } else if let Some(mark) = mark {
            let mark = self.literal(&mark);
            self.set_lines(LineRule::StandsFor { mark, is_eager: true });
        }

        let line = texts.iter().find(|it| it.contains('\n') && !class::contains(&blanks, '\n'));
        if let Some(text) = line.map(|it| it.replace("\r\n", "\n")) {
            let [feed, back] = ['\n', '\r'].map(|c| class::of([c]));
            let mut states = vec![state(false, &[(&feed, 1)]), state(true, &[])];
            // After free text a CR would pass for a part of that, so several texts are tried.
            let lines = texts.iter().filter(|it| it.trim_end().contains('\n'));
            let few = Vec::from_iter(lines.take(tuning::LINKS_TRIED));
            let ends_lines = |text: &str, end: &str| {
                tester.queries.accepts(&text.replace("\r\n", "\n").replace('\n', end))
            };
            let ends_all = |end| few.iter().all_ok(|it| ends_lines(it, end));
            if !class::contains(&blanks, '\r') && ends_lines(&text, "\r\n")? && ends_all("\r\n")? {
                let is_alone = !few.is_empty() && ends_all("\r")?;
                states[0].edges.push((back, StateId(2)));
                states.push(state(is_alone, &[(&feed, 1)]));
            }
            self.push(Shape::Automaton(states), Role::Global, "\n");
        }

        let few = || {
            texts
                .iter()
                .step_by(texts.len().div_ceil(tuning::TEXTS_SURVEYED / 4).max(1))
                .chain(texts.iter().find(|it| it.starts_with(' ') || it.starts_with('\n')))
        };
        let is_tight_at =
            |place: fn(&str) -> usize| few().any_ok(|it| Ok(!tester.takes_blank(it, place(it))?));
        let (tight_start, tight_end) = (is_tight_at(|_| 0)?, is_tight_at(str::len)?);
        let is_blank = |c| class::contains(&blanks, c);
        let lexicon = Rc::make_mut(&mut self.lexicon);
        lexicon.tight_start = tight_start;
        lexicon.tight_end = tight_end && !texts.iter().any(|it| it.ends_with(is_blank));
        if tight_start && few().any_ok(|it| tester.takes_blank(it, 0))? {
            // Only some sentences may start with blanks, so there they are a token.
            let id = self.push(Shape::Automaton(run), Role::Global, " ");
            self.change(id, |token| token.gate = Some(BTreeSet::from([None])));
        }
        Ok(())
    }
}
