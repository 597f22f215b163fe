//! A grammar worth reading. No step asks an oracle or changes the language, but for the
//! marks that a hypothesis gets where no deterministic parser for it is found.
//!
//! | step | what it does |
//! | --- | --- |
//! | `context_free` | takes a hypothesis through `determinise` and the steps from `lexicon` on |
//! | `deterministic` | takes a network through all the steps |
//! | `pool`, `prune` | merge equal states and nonterminals, drop useless moves, make loops of tail calls |
//! | `characters` | folds a network over characters into one over tokens |
//! | `lexicon`, `regex` | write tokens briefly, unite equivalent ones, make soft keywords contextual |
//! | `rounds` | gives the body of a loop a rule, where a greedy repeat hides the loop |
//! | `flow`, `structure` | turn each automaton into a deterministic expression |
//! | `polish`, `share`, `constructs` | inline, lift what is repeated, give each construct a rule |
//! | `operators` | makes an `operators` rule of each expression, with the usual precedence |
//! | `names`, `look`, `vocabulary` | name rules and tokens by their looks and their places |
//! | `echo`, `write` | keep an echo in the rule of its label, and write the rules as a grammar |
//! | `greed` | marks with `!` the repeats that win a token from what follows them |
//! | `lists`, `labels`, `fragments` | write lists with `%`, label parts by their role, cut up long tokens |

mod characters;
pub(crate) mod class;
mod constructs;
mod context_free;
mod deterministic;
mod echo;
mod error;
pub(crate) mod expr;
mod flow;
mod fragments;
mod greed;
mod labels;
mod lexicon;
mod lists;
mod look;
mod names;
mod operators;
mod polish;
mod pool;
mod prune;
mod regex;
mod rounds;
mod rules;
mod share;
mod structure;
mod term;
mod vocabulary;
mod write;

pub use self::context_free::of_hypothesis;
pub use self::deterministic::{grammar, with_lexer};
pub use self::error::PresentError;
pub(crate) use self::operators::convention;
pub(crate) use self::regex::delimited;
