//! Stacks of indentations, each named by a number. Equal stacks have equal numbers, and 0 is empty.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

/// The top of a stack.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Level<'s> {
    /// The rest of the stack, whose indentations are prefixes of this one.
    outer: u32,
    depth: usize,
    indentation: &'s str,
    /// It was opened by an error, and no token closes it.
    is_silent: bool,
}

#[derive(Default)]
pub(super) struct Levels<'s> {
    all: Vec<Level<'s>>,
    numbers: BTreeMap<Level<'s>, u32>,
}

/// What the indentation of a line does to a stack.
pub(super) enum Change {
    Opens,
    /// It closes so many levels, which may be none.
    Closes(u32),
    /// It matches no level. Recovery closes so many, which leaves the line in the innermost block
    /// that it could be meant for.
    Misaligned(u32),
}

impl<'s> Levels<'s> {
    fn top(&self, stack: u32) -> Level<'s> {
        stack.checked_sub(1).map_or_else(Level::default, |at| self.all[at as usize])
    }

    fn number(&mut self, level: Level<'s>) -> u32 {
        *self.numbers.entry(level).or_insert_with(|| {
            self.all.push(level);
            self.all.len() as u32
        })
    }

    pub(super) fn depth(&self, stack: u32) -> usize {
        self.top(stack).depth
    }

    pub(super) fn change(&self, stack: u32, indentation: &str) -> Change {
        let (mut level, mut closed) = (self.top(stack), 0);
        while !indentation.starts_with(level.indentation) {
            (level, closed) = (self.top(level.outer), closed + 1);
        }
        match closed {
            _ if indentation.len() == level.indentation.len() => Change::Closes(closed),
            0 => Change::Opens,
            _ => Change::Misaligned(closed - 1),
        }
    }

    /// The stack with one more level.
    pub(super) fn open(&mut self, outer: u32, indentation: &'s str, is_silent: bool) -> u32 {
        self.number(Level { outer, depth: self.depth(outer) + 1, indentation, is_silent })
    }

    /// Takes a level off, and tells whether a token stands for that.
    pub(super) fn close(&self, stack: &mut u32) -> bool {
        let level = self.top(*stack);
        *stack = level.outer;
        !level.is_silent
    }

    /// The same stack, with no token to close its top.
    pub(super) fn silenced(&mut self, stack: u32) -> u32 {
        self.number(Level { is_silent: true, ..self.top(stack) })
    }
}
