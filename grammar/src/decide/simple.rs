//! Simple grammars: in Greibach form, with at most one rule for each nonterminal and letter.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::interner::Interner;

/// A terminal: a position in an alphabet. Ties between words are broken in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Letter(pub usize);

/// The position of a nonterminal in its grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nonterminal(pub usize);

/// The rules of one nonterminal: for each letter that it can start with, what must follow.
pub type Rules = BTreeMap<Letter, Vec<Nonterminal>>;

/// The greatest *norm*, or length of the shortest word, of a language or one of its nonterminals.
///
/// Norms can be exponential in the size of a grammar, and the procedures take time in them.
pub const MAX_NORM: usize = 4096;

/// Why some rules are not a [`Simple`] grammar.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotSimple {
    /// A rule of this nonterminal is not one letter and then nonterminals.
    #[error("a rule of nonterminal {} is not one letter and then nonterminals", .0.0)]
    NotGreibach(Nonterminal),
    /// Two rules of this nonterminal start with this letter.
    #[error("two rules of nonterminal {} start with letter {}", .0.0, .1.0)]
    TwoRules(Nonterminal, Letter),
    /// No word can be derived.
    #[error("it accepts nothing")]
    Empty,
    /// A norm is over [`MAX_NORM`].
    #[error("the shortest text of one of its parts is longer than {MAX_NORM} letters")]
    TooLong,
}

/// A trimmed simple grammar that starts from a sequence of nonterminals.
///
/// Nonterminals are numbered as a breadth-first walk meets them, so grammars that differ only in
/// their names are equal as values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Simple {
    start: Vec<Nonterminal>,
    rules: Vec<Rules>,
    norms: Vec<usize>,
}

impl Simple {
    /// Trims and renumbers `rules`, which hold the rules of each nonterminal in turn.
    pub fn new(start: &[Nonterminal], rules: &[Rules]) -> Result<Self, NotSimple> {
        let norms = norms(rules);
        let norm = |symbol: Nonterminal| norms.get(symbol.0).copied().flatten();
        let productive = |body: &[Nonterminal]| body.iter().all(|&symbol| norm(symbol).is_some());
        if !productive(start) {
            return Err(NotSimple::Empty);
        }
        let mut met = Interner::default();
        let renumber = |met: &mut Interner<Nonterminal>, body: &[Nonterminal]| -> Vec<_> {
            body.iter().map(|&old| Nonterminal(met.intern(old))).collect()
        };
        let mut grammar = Self { start: renumber(&mut met, start), rules: vec![], norms: vec![] };
        while let Some(&old) = met.get(grammar.rules.len()) {
            let kept = rules[old.0].iter().filter(|(_, body)| productive(body));
            grammar.rules.push(kept.map(|(&a, body)| (a, renumber(&mut met, body))).collect());
            grammar.norms.push(norm(old).filter(|&n| n <= MAX_NORM).ok_or(NotSimple::TooLong)?);
        }
        if grammar.norm(&grammar.start) > MAX_NORM {
            return Err(NotSimple::TooLong);
        }
        Ok(grammar)
    }

    /// Another grammar for the same language, all of whose nonterminals derive parts of the words
    /// of this one's. Such a grammar is neither empty nor too long.
    pub(super) fn rewritten(&self, start: &[Nonterminal], rules: &[Rules]) -> Self {
        Self::new(start, rules).unwrap_or_else(|_| self.clone())
    }

    /// The nonterminals of both grammars, starting as this one, and the start of `other`.
    pub(super) fn beside(&self, other: &Self) -> (Self, Vec<Nonterminal>) {
        let shift = |body: &Vec<Nonterminal>| -> Vec<_> {
            body.iter().map(|symbol| Nonterminal(symbol.0 + self.rules.len())).collect()
        };
        let shift_all = |rules: &Rules| rules.iter().map(|(&a, body)| (a, shift(body))).collect();
        let mut both = self.clone();
        both.rules.extend(other.rules.iter().map(shift_all));
        both.norms.extend(&other.norms);
        (both, shift(&other.start))
    }

    /// The sequence that derives the language.
    pub fn start(&self) -> &[Nonterminal] {
        &self.start
    }

    /// Every nonterminal, in order.
    pub fn nonterminals(&self) -> impl ExactSizeIterator<Item = Nonterminal> + use<> {
        (0..self.rules.len()).map(Nonterminal)
    }

    /// The rules of a nonterminal. There is at least one.
    pub fn rules(&self, symbol: Nonterminal) -> &Rules {
        &self.rules[symbol.0]
    }

    /// The length of the shortest word of a sequence.
    pub fn norm(&self, sequence: &[Nonterminal]) -> usize {
        sequence.iter().map(|symbol| self.norms[symbol.0]).sum()
    }

    /// The rule that starts the least shortest word of a nonterminal: Yokomori's *SH-rule*.
    pub fn shortest_rule(&self, symbol: Nonterminal) -> (Letter, &[Nonterminal]) {
        let rules = self.rules(symbol).iter().map(|(&letter, body)| (letter, &body[..]));
        rules.min_by_key(|(_, body)| self.norm(body)).expect("a trimmed nonterminal has a rule")
    }

    /// The least of the shortest words of a sequence.
    pub fn shortest_word(&self, sequence: &[Nonterminal]) -> Vec<Letter> {
        let mut stack = reversed(sequence);
        let mut word = Vec::new();
        while let Some(top) = stack.pop() {
            let (letter, body) = self.shortest_rule(top);
            word.push(letter);
            stack.extend(body.iter().rev());
        }
        word
    }

    /// What is left of a sequence after it has read `word`, if it can.
    pub fn after(&self, sequence: &[Nonterminal], word: &[Letter]) -> Option<Vec<Nonterminal>> {
        let mut stack = reversed(sequence);
        for letter in word {
            let body = self.rules(stack.pop()?).get(letter)?;
            stack.extend(body.iter().rev());
        }
        stack.reverse();
        Some(stack)
    }

    /// Whether `word` is in the language.
    pub fn accepts(&self, word: &[Letter]) -> bool {
        self.after(&self.start, word).is_some_and(|rest| rest.is_empty())
    }

    /// Whether all rules for a letter have the same body.
    pub fn is_right_unique(&self) -> bool {
        let mut bodies = BTreeMap::new();
        self.rules.iter().flatten().all(|(a, body)| *bodies.entry(a).or_insert(body) == body)
    }

    /// Whether each letter has one rule.
    pub fn is_very_simple(&self) -> bool {
        let mut bodies = BTreeMap::new();
        self.rules.iter().flatten().all(|(letter, body)| bodies.insert(letter, body).is_none())
    }
}

/// A sequence as a stack: the first symbol is on top.
pub(super) fn reversed(sequence: &[Nonterminal]) -> Vec<Nonterminal> {
    sequence.iter().rev().copied().collect()
}

/// The norm of each nonterminal that derives a word, by Knuth's form of Dijkstra's algorithm.
fn norms(rules: &[Rules]) -> Vec<Option<usize>> {
    struct Waiting {
        head: usize,
        unknown: usize,
        length: usize,
    }
    let mut waiting = Vec::new();
    let mut occurrences = vec![Vec::new(); rules.len()];
    let mut ready = BinaryHeap::new();
    for (head, own) in rules.iter().enumerate() {
        for body in own.values() {
            for symbol in body.iter().filter(|symbol| symbol.0 < rules.len()) {
                occurrences[symbol.0].push(waiting.len());
            }
            waiting.push(Waiting { head, unknown: body.len(), length: 1 });
            if body.is_empty() {
                ready.push(Reverse((1, head)));
            }
        }
    }
    let mut norms = vec![None; rules.len()];
    while let Some(Reverse((norm, symbol))) = ready.pop() {
        if norms[symbol].is_some() {
            continue;
        }
        norms[symbol] = Some(norm);
        for &rule in &occurrences[symbol] {
            let rule = &mut waiting[rule];
            rule.unknown -= 1;
            rule.length = rule.length.saturating_add(norm);
            if rule.unknown == 0 {
                ready.push(Reverse((rule.length, rule.head)));
            }
        }
    }
    norms
}
