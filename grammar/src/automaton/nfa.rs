//! From a pattern to a nondeterministic automaton over characters.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

use super::atoms::Classes;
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

impl Pattern {
    /// The pattern as a parsed regular expression; for a delimited pattern, only its opener.
    pub fn to_hir(&self) -> Result<Hir, PatternError> {
        let exactly = |text: &str| Hir::literal(text.as_bytes());
        match self {
            Pattern::Regex(regex) => parse(regex),
            Pattern::Layout(_) => Ok(Hir::fail()),
            Pattern::Literal { text, any_case: false } => Ok(exactly(text)),
            Pattern::Literal { text, any_case: true } => {
                let classes = text.chars().map(|c| Hir::class(Class::Unicode(either_case(c))));
                Ok(Hir::concat(classes.collect()))
            }
            Pattern::Nested { open, close } if open.is_empty() || close.is_empty() => {
                Err(PatternError::Delimiters("a delimiter is empty"))
            }
            Pattern::Nested { open, close } if open.starts_with(close) => Err(
                PatternError::Delimiters("the opener starts with the closer, so it cannot nest"),
            ),
            Pattern::Nested { open, .. } => Ok(exactly(open)),
            Pattern::Counted { open, close, .. }
                if [&open.0, &open.1, &close.0].contains(&&String::new()) =>
            {
                Err(PatternError::Delimiters(
                    "of a counted token's four texts only the last may be empty",
                ))
            }
            Pattern::Counted { open, fill, close }
                if [open, close]
                    .iter()
                    .any(|it| it.0.ends_with(*fill) || it.1.starts_with(*fill)) =>
            {
                Err(PatternError::Delimiters(
                    "the text next to a count must differ from what is counted",
                ))
            }
            Pattern::Counted { open, fill, .. } => {
                let sub = Box::new(exactly(&fill.to_string()));
                let fills = Hir::repetition(Repetition { min: 0, max: None, greedy: true, sub });
                Ok(Hir::concat(vec![exactly(&open.0), fills, exactly(&open.1)]))
            }
        }
    }
}

/// The characters that a guard forbids.
pub(super) fn guard_class(regex: &str) -> Result<ClassUnicode, PatternError> {
    match parse(regex)?.kind() {
        HirKind::Class(class) => Ok(unicode(class)),
        HirKind::Literal(bytes) => {
            String::from_utf8_lossy(&bytes.0).parse().map(single).map_err(|_| PatternError::Guard)
        }
        _ => Err(PatternError::Guard),
    }
}

fn parse(regex: &str) -> Result<Hir, PatternError> {
    if regex.len() > limits::STATES {
        return Err(PatternError::TooLarge);
    }
    regex_syntax::parse(regex).map_err(|error| {
        PatternError::Regex(match error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            other => other.to_string(),
        })
    })
}

/// A class of bytes holds only ASCII here, since the parser refuses all that is not UTF-8.
pub(crate) fn unicode(class: &Class) -> ClassUnicode {
    match class {
        Class::Unicode(class) => class.clone(),
        Class::Bytes(class) => class.to_unicode_class().unwrap_or_else(ClassUnicode::empty),
    }
}

fn single(c: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(c, c)])
}

/// `c` in upper and lower case. ASCII stays ASCII: the Kelvin sign is no `k` in any keyword.
fn either_case(c: char) -> ClassUnicode {
    let mut class = single(c);
    class.case_fold_simple();
    ClassUnicode::new(class.iter().copied().filter(|it| it.start().is_ascii() == c.is_ascii()))
}
