//! The exact teacher: a grammar answers for its own language.

use std::collections::BTreeMap;

use ostend_grammar::decide::{Conversion, Letter, Nonterminal, Obstacle, Simple};
use ostend_grammar::{Checked, Role};

use super::{Context, Error, Teacher, Word};
use crate::spelling::{Spelling, Tokens};

/// Why a grammar cannot teach.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("ostend finds no simple grammar for it, so it cannot teach: {0}")]
pub struct Unteachable(pub Obstacle);

/// A teacher of the language of a simple grammar.
#[derive(Clone, Debug)]
pub struct Known {
    /// In the prime form a quotient is a slice of the stack, and equal ones are equal slices.
    primes: Simple,
    letters: usize,
}

impl Known {
    /// A teacher of `grammar`, whose alphabet has this many letters.
    pub fn new(grammar: &Simple, letters: usize) -> Self {
        Self { primes: grammar.prime_form(), letters }
    }

    /// A teacher of the texts that an LL(1) grammar accepts, and what its letters stand for.
    ///
    /// Unless `tokens` says which, the letters are characters where that is exact, and otherwise
    /// the grammar's own tokens. Trivia puts tokens first: spelt out, it would be in every rule.
    pub fn of_grammar(
        checked: &Checked,
        tokens: Option<Tokens>,
    ) -> Result<(Self, Spelling), Unteachable> {
        let characters = || Conversion::over_characters(checked);
        let own = || Conversion::over_tokens(checked);
        let has_trivia = checked.grammar().tokens.iter().any(|token| token.role == Role::Trivia);
        let conversion = match tokens {
            Some(Tokens::Characters) => characters(),
            Some(Tokens::Words) => own(),
            None if has_trivia => own().or_else(|obstacle| characters().or(Err(obstacle))),
            None => characters().or_else(|_| own()),
        };
        let conversion = conversion.map_err(Unteachable)?;
        let spelling = Spelling::of_conversion(&conversion, checked.grammar());
        Ok((Self { primes: conversion.grammar, letters: spelling.letters() }, spelling))
    }

    pub(super) fn accepts(&self, word: &[Letter]) -> bool {
        self.primes.accepts(word)
    }

    /// [`Teacher::continuations`], which cannot fail here.
    pub(super) fn words_after(&self, prefix: &[Letter]) -> BTreeMap<Letter, Word> {
        let stack = self.stack(prefix).unwrap_or_default();
        let Some((&top, below)) = stack.split_first() else { return BTreeMap::new() };
        let tail = self.primes.shortest_word(below);
        let word =
            |letter, body| [prefix, &[letter], &self.primes.shortest_word(body), &tail].concat();
        self.primes.rules(top).iter().map(|(&letter, body)| (letter, word(letter, body))).collect()
    }

    /// [`Teacher::same`], which cannot fail here.
    pub(super) fn encloses_same(&self, left: &Context, right: &Context) -> bool {
        self.quotient(left).is_some_and(|left| Some(left) == self.quotient(right))
    }

    fn stack(&self, prefix: &[Letter]) -> Option<Vec<Nonterminal>> {
        self.primes.after(self.primes.start(), prefix)
    }

    fn quotient(&self, context: &Context) -> Option<Vec<Nonterminal>> {
        let mut upper = self.stack(&context.before)?;
        let (mut cut, mut missing) = (upper.len(), context.after.len());
        while missing > 0 {
            cut = cut.checked_sub(1)?;
            missing = missing.checked_sub(self.primes.norm(&upper[cut..=cut]))?;
        }
        let lower = upper.split_off(cut);
        self.primes.after(&lower, &context.after)?.is_empty().then_some(upper)
    }
}

impl Teacher for Known {
    fn letters(&self) -> usize {
        self.letters
    }

    fn complete(&mut self, prefix: &[Letter]) -> Result<Option<Word>, Error> {
        Ok(self.stack(prefix).map(|stack| [prefix, &self.primes.shortest_word(&stack)].concat()))
    }

    fn same(&mut self, left: &Context, right: &Context) -> Result<bool, Error> {
        Ok(self.encloses_same(left, right))
    }

    fn continuations(&mut self, prefix: &[Letter]) -> Result<BTreeMap<Letter, Word>, Error> {
        Ok(self.words_after(prefix))
    }

    fn is_exact(&self) -> bool {
        true
    }
}
