//! A context-free grammar as plain data: what the structure stage hands on to be determinised.
//!
//! Each nonterminal is a finite automaton whose edges read a token or call a nonterminal. Calls may
//! overlap with each other and with tokens, so the grammar may need lookahead or be ambiguous.

use std::collections::BTreeMap;

use ostend_grammar::{RuleId, TokenId};

use crate::network::{StateId, Terminal};

/// A grammar in extended Backus–Naur form, with automata for right-hand sides.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hypothesis {
    /// The tokens, trivia included. Of equally long matches a literal wins, then the earlier token.
    pub tokens: Vec<Terminal>,
    /// Trivia may not come before the first token.
    pub tight_start: bool,
    /// Trivia may not come after the last token.
    pub tight_end: bool,
    /// The nonterminals. The first is the start, and may be called like any other.
    pub nonterminals: Vec<Nonterminal>,
    /// Whether an input without tokens is accepted. No nonterminal derives it.
    pub accepts_empty: bool,
    /// Whether to mark a look ahead rather than copy rules, even if the parser may lose texts by it.
    pub prefers_marks: bool,
    /// How far a marked look ahead reads.
    pub reach: ostend_grammar::Reach,
    /// Whether to do without `operators` rules, which take most of the time for a large grammar.
    pub skips_operators: bool,
    /// Nonterminals that are allowed only inside others.
    pub restrictions: Vec<Restriction>,
    /// Nonterminals on which the oracle makes a check that no restriction states.
    pub unchecked: Vec<RuleId>,
}

/// A deterministic automaton over symbols. It need not be minimal or trim.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Nonterminal {
    /// The states. The first is the entry; it does not accept, and edges may lead back to it.
    pub states: Vec<State>,
}

/// A state of a [`Nonterminal`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// Whether the nonterminal may end here.
    pub accepting: bool,
    /// The state that follows each symbol.
    pub edges: BTreeMap<Symbol, StateId>,
}

/// What an edge reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    /// One token.
    Token(TokenId),
    /// A token with the text that this nonterminal last read by a [`Symbol::Token`] of that kind,
    /// as the name in a closing tag has.
    Echo(TokenId),
    /// A phrase of a nonterminal.
    Call(RuleId),
}

/// `subject` may stand only where its nearest ancestor in either list is one of `inside`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restriction {
    /// What is restricted, such as a statement that leaves a loop.
    pub subject: RuleId,
    /// The ancestors that allow it, such as the body of a loop.
    pub inside: Vec<RuleId>,
    /// The ancestors that forbid it again, such as the body of a function.
    pub not_across: Vec<RuleId>,
}
