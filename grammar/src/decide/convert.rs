//! From a deterministic grammar to a simple one.
//!
//! A nonterminal of a simple grammar ends with its last letter, while an optional part or a number
//! ends only when something else is seen. So the stack of the grammar's machine is cut only below
//! frames that end by themselves, and each piece, with the state of the lexer, is a nonterminal.

use std::collections::BinaryHeap;

use regex_syntax::hir::ClassUnicode;
use rustc_hash::FxHashSet;

use super::machine::{Configuration, Frame, Machine, character_classes, representative};
use super::obstacle::{MAX_LOOKAHEAD, Obstacle};
use super::simple::{Letter, Nonterminal, Rules, Simple};
use crate::interner::Interner;
use crate::tail_lists::without_lookahead;
use crate::{Checked, TokenId};

/// How many steps a [`Conversion`] may take.
const MAX_STEPS: usize = 8_000_000;

/// What the letters of a [`Conversion`] stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Letters {
    /// Each is any one character of a set.
    Characters(Vec<ClassUnicode>),
    /// Each is the token of the same number. The grammar's lexer turns text into these.
    Tokens,
}

/// A simple grammar for the language of a checked grammar.
#[derive(Clone, Debug)]
pub struct Conversion {
    /// The grammar, in prime form.
    pub grammar: Simple,
    /// Its letters, but for the end marker.
    pub letters: Letters,
    /// One more letter that ends every word. It is needed where a word is empty or starts another.
    pub end_marker: Option<Letter>,
}

impl Conversion {
    /// Spells out tokens and trivia, so that the words are the texts that `checked` accepts.
    pub fn over_characters(checked: &Checked) -> Result<Self, Obstacle> {
        let checked = &*without_lookahead(checked);
        let classes = character_classes(&[checked]).ok_or(Obstacle::TooLarge)?;
        let letters: Vec<char> = classes.iter().map(representative).collect();
        let (grammar, _) =
            simple_form(&mut Machine::over_characters(checked, &letters)?, MAX_STEPS)?;
        Ok(Self::new(&grammar, Letters::Characters(classes), Letter(letters.len())))
    }

    /// Takes tokens as letters. Any grammar for the same words, with the same lexer and no rule
    /// that cannot end, accepts the same texts as `checked`.
    pub fn over_tokens(checked: &Checked) -> Result<Self, Obstacle> {
        let checked = &*without_lookahead(checked);
        let tokens: Vec<TokenId> = (0..checked.grammar().tokens.len()).map(TokenId).collect();
        let (grammar, dead_ends) =
            simple_form(&mut Machine::over_tokens(checked, &tokens)?, MAX_STEPS)?;
        if dead_ends && !checked.contextual().is_empty() {
            return Err(Obstacle::DeadEnd);
        }
        Ok(Self::new(&grammar, Letters::Tokens, Letter(tokens.len())))
    }

    fn new(marked: &Simple, letters: Letters, end: Letter) -> Self {
        let grammar = marked.prime_form();
        // The words are a prefix code without the marker just if it is a prime by itself.
        match grammar.start() {
            [words @ .., last] if !words.is_empty() && grammar.rules(*last).keys().eq([&end]) => {
                let rules: Vec<Rules> =
                    grammar.nonterminals().map(|a| grammar.rules(a).clone()).collect();
                Self { grammar: grammar.rewritten(words, &rules), letters, end_marker: None }
            }
            _ => Self { grammar, letters, end_marker: Some(end) },
        }
    }
}

/// The words of `machine`, end marker included, and whether it can read a letter to no avail.
pub(super) fn simple_form(
    machine: &mut Machine<'_>,
    steps: usize,
) -> Result<(Simple, bool), Obstacle> {
    let mut cutter =
        Cutter { machine, open: FxHashSet::default(), pieces: Interner::default(), steps };
    loop {
        // A frame is taken to end by itself until it is seen not to, and then all starts over.
        let open = cutter.open.len();
        let (start, rules) = cutter.round()?;
        if cutter.open.len() == open {
            let grammar = Simple::new(&start, &rules)?;
            let kept: usize = grammar.nonterminals().map(|head| grammar.rules(head).len()).sum();
            let dead_ends = kept < rules.iter().map(Rules::len).sum()
                || grammar.nonterminals().len() < rules.len();
            return Ok((grammar, dead_ends));
        }
    }
}

struct Cutter<'m, 'g> {
    machine: &'m mut Machine<'g>,
    /// Frames that were seen to need the next letter in order to end.
    open: FxHashSet<Frame>,
    pieces: Interner<Configuration>,
    /// The steps that are left.
    steps: usize,
}

impl Cutter<'_, '_> {
    fn round(&mut self) -> Result<(Vec<Nonterminal>, Vec<Rules>), Obstacle> {
        self.pieces = Interner::default();
        let initial = self.machine.start();
        let start = self.cut(&initial).unwrap_or_default();
        let mut rules = Vec::new();
        // The largest piece goes first, so that growth without bound shows soon.
        let mut todo = BinaryHeap::new();
        loop {
            while let Some(piece) = self.pieces.get(rules.len()) {
                let cost = piece.weight() + self.machine.end().0 + self.machine.take_work();
                self.steps = self.steps.checked_sub(cost).ok_or(Obstacle::TooLarge)?;
                todo.push((piece.stack.len() + piece.lookahead(), rules.len()));
                rules.push(Rules::new());
            }
            let Some((_, head)) = todo.pop() else { return Ok((start, rules)) };
            let piece = self.pieces[head].clone();
            self.admit(&piece)?;
            for (letter, next) in self.machine.moves(&piece) {
                let Some(body) = self.cut(&next) else {
                    self.open.insert(piece.stack[0]);
                    break;
                };
                rules[head].insert(letter, body);
            }
        }
    }

    fn admit(&self, piece: &Configuration) -> Result<(), Obstacle> {
        let rule = |frame| self.machine.rule_of(frame).to_owned();
        let height = piece.stack.len();
        // Without recursion no part of a rule is on the stack twice.
        if height > self.machine.checked.nodes().len() + 2 {
            Err(Obstacle::OpenEnded(rule(piece.stack[height / 2])))
        } else if piece.lookahead() > MAX_LOOKAHEAD {
            Err(Obstacle::Lookahead(rule(piece.stack[height - 1])))
        } else {
            Ok(())
        }
    }

    /// The pieces of a configuration, from the top. Gives nothing if it does not end by itself.
    fn cut(&mut self, whole: &Configuration) -> Option<Vec<Nonterminal>> {
        let closed = |&frame: &Frame| !self.machine.trails(frame) && !self.open.contains(&frame);
        let Some(bottom) = whole.stack.first() else {
            return (*whole == Configuration::default()).then(Vec::new);
        };
        if !closed(bottom) {
            return None;
        }
        let mut pieces = whole.stack.chunk_by(|_, above| !closed(above)).rev();
        let top = whole.above(whole.stack.len() - pieces.next()?.len());
        let lower = pieces.map(|piece| Configuration::at_rest(piece.to_vec()));
        Some(
            [top]
                .into_iter()
                .chain(lower)
                .map(|piece| Nonterminal(self.pieces.intern(piece)))
                .collect(),
        )
    }
}
