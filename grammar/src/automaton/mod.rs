//! The one automaton that defines a grammar's tokens.

pub(crate) mod atoms;
mod char_dfa;
mod explore;
mod hir;
pub(crate) mod minimize;
mod nfa;
mod product;
mod scan;

use std::collections::HashMap;
use std::fmt;

use regex_syntax::hir::ClassUnicode;

pub use self::char_dfa::{CharDfa, CharDfaState};
pub(crate) use self::explore::explore;
pub(crate) use self::hir::contains;
#[cfg(feature = "export")]
pub(crate) use self::hir::unicode;
use crate::{Pattern, Token, TokenId, TokenSet, limits};

/// A state of an [`Automaton`]. Sixteen bits keep its table in the processor's cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(pub u16);

impl State {
    /// No token can match any more.
    pub const DEAD: State = State(0);
    /// Nothing has been read.
    pub const START: State = State(1);
}

/// Why a token has no automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PatternError {
    /// The regular expression is malformed.
    Regex(String),
    /// It has `^`, `$`, `\b` or the like.
    Anchor,
    /// It has `*?` or the like.
    Lazy,
    /// It matches the empty text.
    Empty,
    /// It matches no text.
    Nothing,
    /// The guard is not a set of single characters.
    Guard,
    /// The delimiters are unusable, for this reason.
    Delimiters(&'static str),
    /// The automaton is past [`limits::STATES`] or [`limits::AUTOMATON_STEPS`].
    TooLarge,
}

// Written out, because a derive would hold up the build of every crate that uses our macro.
impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Regex(cause) => write!(f, "invalid regex: {cause}"),
            Self::Anchor => {
                f.write_str("a regex cannot have anchors; a guard such as !/[a-z]/ may serve")
            }
            Self::Lazy => {
                f.write_str("a regex cannot have lazy repeats, as the longest match wins")
            }
            Self::Empty => f.write_str("a token must not match the empty text"),
            Self::Nothing => f.write_str("a token must match some text"),
            Self::Guard => f.write_str("a guard must be one character class, such as /[a-z]/"),
            Self::Delimiters(cause) => f.write_str(cause),
            Self::TooLarge => {
                let (states, steps) = (limits::STATES, limits::AUTOMATON_STEPS);
                write!(f, "the automaton takes more than {states} states or {steps} steps to build")
            }
        }
    }
}

impl std::error::Error for PatternError {}

/// The coarsest disjoint sets of which each class is a union, unless that is too much work.
#[cfg(feature = "decide")]
pub(crate) fn partition(classes: &[ClassUnicode]) -> Option<Vec<ClassUnicode>> {
    atoms::Atoms::new(classes, &mut Budget::new()).ok().map(|atoms| atoms.sets)
}

/// The steps left for building an automaton, which bound both time and memory.
pub(crate) struct Budget(usize);

impl Budget {
    /// What it costs to look up and store one move.
    pub const MOVE: usize = 8;

    pub fn new() -> Self {
        Self(limits::AUTOMATON_STEPS)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), PatternError> {
        self.0 = self.0.checked_sub(steps).ok_or(PatternError::TooLarge)?;
        Ok(())
    }
}

/// A deterministic automaton over bytes that matches all the tokens of a grammar at once.
///
/// It keeps every token that matches, not only the winner, so one automaton serves for any set of
/// enabled tokens. [`Automaton::scan`] shows how to run it.
#[derive(Clone, Debug)]
pub struct Automaton {
    byte_classes: [u8; 256],
    class_count: usize,
    table: Vec<State>,
    states: Vec<StateFacts>,
    tokens: Vec<TokenFacts>,
}

#[derive(Clone, Debug)]
struct StateFacts {
    accepts: Vec<TokenId>,
    opens: Vec<TokenId>,
    reachable: TokenSet,
}

#[derive(Clone, Debug)]
struct TokenFacts {
    pattern: Pattern,
    dfa: CharDfa,
    guard: Option<ClassUnicode>,
}

impl Automaton {
    /// Builds the automaton. An error comes with the token at fault, if it is any one token's.
    pub fn new(tokens: &[Token]) -> Result<Self, (Option<TokenId>, PatternError)> {
        let mut budget = Budget::new();
        let (mut dfas, mut guards) = (Vec::new(), Vec::new());
        for (id, token) in tokens.iter().enumerate() {
            let blame = |error| (Some(TokenId(id)), error);
            dfas.push(CharDfa::within(&token.pattern, &mut budget).map_err(blame)?);
            let guard = token.not_before.as_deref().map(hir::guard_class);
            guards.push(guard.transpose().map_err(blame)?);
        }
        let states = product::build(&dfas, &mut budget).map_err(|error| (None, error))?;

        let mut columns = HashMap::new();
        let mut representatives = Vec::new();
        let byte_classes = std::array::from_fn(|byte| {
            let column: Vec<u16> = states.iter().map(|state| state.next[byte].0).collect();
            *columns.entry(column).or_insert_with(|| {
                representatives.push(byte);
                (representatives.len() - 1) as u8
            })
        });
        let table = states.iter().flat_map(|it| representatives.iter().map(|&byte| it.next[byte]));
        let table = table.collect();
        let states = states.into_iter().map(|mut state| {
            state.matched.sort_by_key(|id| !tokens[id.0].pattern.is_literal());
            let (opens, accepts) =
                state.matched.into_iter().partition(|id| tokens[id.0].pattern.is_delimited());
            StateFacts { accepts, opens, reachable: state.reachable }
        });
        let facts = tokens.iter().zip(dfas).zip(guards);
        let facts = facts.map(|((token, dfa), guard)| TokenFacts {
            pattern: token.pattern.clone(),
            dfa,
            guard,
        });
        Ok(Self {
            byte_classes,
            class_count: representatives.len(),
            table,
            states: states.collect(),
            tokens: facts.collect(),
        })
    }

    /// The number of states, [`State::DEAD`] included.
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// Every state, [`State::DEAD`] included.
    pub(crate) fn states(&self) -> impl Iterator<Item = State> {
        (0..=u16::MAX).take(self.states.len()).map(State)
    }

    /// The state after reading `byte` in `state`.
    #[inline]
    pub fn next(&self, state: State, byte: u8) -> State {
        let class = self.byte_classes[usize::from(byte)];
        self.table[usize::from(state.0) * self.class_count + usize::from(class)]
    }

    /// The tokens that match the text read so far, the winner of a tie first.
    #[inline]
    pub fn accepts(&self, state: State) -> &[TokenId] {
        &self.states[usize::from(state.0)].accepts
    }

    /// The nested and counted tokens whose opener is the text read so far.
    #[inline]
    pub fn opens(&self, state: State) -> &[TokenId] {
        &self.states[usize::from(state.0)].opens
    }

    /// The tokens that can be accepted or opened after at least one more byte.
    #[inline]
    pub fn reachable(&self, state: State) -> &TokenSet {
        &self.states[usize::from(state.0)].reachable
    }

    pub(crate) fn pattern(&self, token: TokenId) -> &Pattern {
        &self.tokens[token.0].pattern
    }

    /// The characters that may not follow a token.
    pub fn guard(&self, token: TokenId) -> Option<&ClassUnicode> {
        self.tokens[token.0].guard.as_ref()
    }

    /// Of two equally long matches, that of the token with the lower rank wins.
    pub fn rank(&self, token: TokenId) -> usize {
        token.0 + if self.tokens[token.0].pattern.is_literal() { 0 } else { self.tokens.len() }
    }

    /// The automaton of one token alone; for a delimited token, that of its opener.
    pub fn token(&self, token: TokenId) -> &CharDfa {
        &self.tokens[token.0].dfa
    }
}
