//! From a pattern to a nondeterministic automaton over characters.

use regex_syntax::hir::{ClassUnicode, Hir, HirKind, Repetition};

use super::atoms::Classes;
use super::hir::{single, unicode};
use super::{Budget, PatternError};
use crate::{Pattern, limits};

/// The state in which a match ends.
pub(super) const MATCH: usize = 0;

pub(super) enum Step {
    /// Reads a character of the class with this number.
    Read { class: usize, next: usize },
    /// Goes to any of these states without reading.
    Fork(Vec<usize>),
}

pub(super) struct Nfa {
    pub steps: Vec<Step>,
    pub classes: Classes,
}

impl Nfa {
    /// The automaton and its start state. For a delimited pattern it matches the opener.
    pub fn new(pattern: &Pattern, budget: &mut Budget) -> Result<(Self, usize), PatternError> {
        let mut nfa = Self { steps: vec![Step::Fork(Vec::new())], classes: Classes::default() };
        let start = nfa.compile(&pattern.to_hir()?, MATCH, budget)?;
        Ok((nfa, start))
    }

    /// Adds states that match `hir` and go on to `next`, and returns the first of them.
    fn compile(
        &mut self,
        hir: &Hir,
        next: usize,
        budget: &mut Budget,
    ) -> Result<usize, PatternError> {
        budget.spend(1)?;
        match hir.kind() {
            HirKind::Empty => Ok(next),
            HirKind::Look(_) => Err(PatternError::Anchor),
            HirKind::Literal(bytes) => String::from_utf8_lossy(&bytes.0)
                .chars()
                .rev()
                .try_fold(next, |next, c| self.read(&single(c), next, budget)),
            HirKind::Class(class) => self.read(&unicode(class), next, budget),
            HirKind::Capture(group) => self.compile(&group.sub, next, budget),
            HirKind::Concat(parts) => {
                parts.iter().rev().try_fold(next, |next, part| self.compile(part, next, budget))
            }
            HirKind::Alternation(parts) => {
                let starts = parts.iter().map(|part| self.compile(part, next, budget));
                let fork = Step::Fork(starts.collect::<Result<_, _>>()?);
                self.push(fork)
            }
            HirKind::Repetition(repeat) => self.repeat(repeat, next, budget),
        }
    }

    fn repeat(
        &mut self,
        repeat: &Repetition,
        next: usize,
        budget: &mut Budget,
    ) -> Result<usize, PatternError> {
        if !repeat.greedy {
            return Err(PatternError::Lazy);
        }
        let (mut start, mut copies) = (next, repeat.min);
        if let Some(max) = repeat.max {
            for _ in repeat.min..max {
                let body = self.compile(&repeat.sub, start, budget)?;
                start = self.push(Step::Fork(vec![body, next]))?;
            }
        } else {
            let again = self.push(Step::Fork(Vec::new()))?;
            let body = self.compile(&repeat.sub, again, budget)?;
            self.steps[again] = Step::Fork(vec![body, next]);
            start = if copies == 0 { again } else { body };
            copies = copies.saturating_sub(1);
        }
        (0..copies).try_fold(start, |next, _| self.compile(&repeat.sub, next, budget))
    }

    fn read(
        &mut self,
        class: &ClassUnicode,
        next: usize,
        budget: &mut Budget,
    ) -> Result<usize, PatternError> {
        let class = self.classes.id(class, budget)?;
        self.push(Step::Read { class, next })
    }

    fn push(&mut self, step: Step) -> Result<usize, PatternError> {
        if self.steps.len() > 4 * limits::STATES {
            return Err(PatternError::TooLarge);
        }
        self.steps.push(step);
        Ok(self.steps.len() - 1)
    }
}
