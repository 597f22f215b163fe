//! A deterministic recursive transition network: what the papers' learners hand to `present`.
//!
//! A run starts in state 0 of nonterminal 0. If the state has a move on the next symbol, the run
//! takes it. Otherwise, if the state accepts, the nonterminal returns to its caller. So a
//! nonterminal is greedy: it never returns while it can go on.

pub(crate) mod graph;

use std::collections::BTreeMap;

use ostend_grammar::{Pattern, Role};
use regex_syntax::hir::ClassUnicode;

/// A terminal: a position in the list of [`Terminals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u16);

/// The position of a nonterminal in [`Network::nonterminals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NonterminalId(pub usize);

/// The position of a state in its automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub usize);

/// Automata that call each other. They need not be minimal or trim.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Network {
    /// The automata. Nonterminal 0 reads the whole input.
    pub nonterminals: Vec<Nonterminal>,
}

/// One automaton of a [`Network`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Nonterminal {
    /// The states. State 0 is the entry, and moves may lead back to it.
    pub states: Vec<State>,
}

/// A state of a [`Nonterminal`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// Whether the nonterminal may end here.
    pub accepting: bool,
    /// What to do on each next symbol.
    pub moves: BTreeMap<Symbol, Move>,
}

/// Reads the next symbol, or a whole phrase that starts with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    /// The nonterminal that reads the phrase. Its entry has a move on the symbol, so a phrase is
    /// never empty. A state may call a nonterminal on only some of the symbols that can start it.
    pub call: Option<NonterminalId>,
    /// The state that follows, in the same nonterminal.
    pub target: StateId,
}

/// What the symbols of a network stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Terminals {
    /// Each symbol is one character of a set. The sets are disjoint, and nothing is skipped.
    Characters(Vec<ClassUnicode>),
    /// Each symbol is a token of a longest-match lexer.
    Tokens {
        /// The tokens. Of equally long matches a literal wins, then the earlier token. Trivia has
        /// a symbol too, which no move reads.
        tokens: Vec<Terminal>,
        /// Trivia may not come before the first token.
        tight_start: bool,
        /// Trivia may not come after the last token.
        tight_end: bool,
    },
}

/// A learned token, before it has a name or a regular expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terminal {
    /// The text that it matches.
    pub shape: Shape,
    /// A match followed by one of these characters does not count.
    pub not_before: ClassUnicode,
    /// Where it competes for the longest match.
    pub role: Role,
}

/// The text of a [`Terminal`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A literal, or nested or counted delimiters.
    Pattern(Pattern),
    /// A deterministic automaton over characters, starting in state 0, which does not accept.
    Automaton(Vec<CharState>),
}

impl Shape {
    /// The shape that no text has.
    pub(crate) fn nothing() -> Self {
        Shape::Automaton(vec![CharState::default()])
    }
}

/// A state of a [`Shape::Automaton`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CharState {
    /// Whether the token may end here.
    pub accepting: bool,
    /// Disjoint sets of characters, each with the state that it leads to.
    pub edges: Vec<(ClassUnicode, StateId)>,
}
