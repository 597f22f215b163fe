//! The grammar model, its text form, and everything that needs only a grammar.
//!
//! A [`Grammar`] is plain data, which reads and prints as a `.ostend` file. A [`Checked`] grammar
//! is known to be deterministic and has its token [`Automaton`]; everything else starts from one. The
//! features `decide`, `diagram`, `export` and `random` each add the module of that name.
//!
//! ```
//! use ostend_grammar::{Checked, Sampler};
//!
//! let text = r#"ostend 1
//! list = "(" (WORD | list)* ")" ;
//! WORD = /[a-z]+/ ;
//! skip = / +/ ;
//! "#;
//! let checked = Checked::read(text, "list.ostend")?;
//! assert_eq!(checked.grammar().to_string(), text);
//! assert!(Sampler::new(&checked, 1).sample().is_some_and(|sample| sample.contains('(')));
//! # Ok::<(), ostend_grammar::GrammarError>(())
//! ```

mod automaton;
mod chance;
mod check;
#[cfg(any(feature = "decide", feature = "export"))]
mod competitors;
#[cfg(feature = "decide")]
pub mod decide;
#[cfg(feature = "diagram")]
pub mod diagram;
mod error;
mod escape;
#[cfg(feature = "export")]
pub mod export;
#[cfg(any(feature = "decide", feature = "export"))]
mod interner;
pub mod interpret;
mod kind;
mod lexeme;
pub mod limits;
mod model;
pub mod naming;
mod normalize;
mod notation;
mod patch;
#[cfg(feature = "random")]
pub mod random;
mod sample;
mod shorthand;
mod tagged;
#[cfg(any(feature = "decide", feature = "export"))]
mod tail_lists;
mod token_set;

pub use automaton::{Automaton, CharDfa, CharDfaState, PatternError, State};
pub use check::{
    Checked, Clash, Conflict, Decision, LayoutTokens, Node, NodeId, NodeKind, Reach, Repetition,
    Scope, Way,
};
pub use error::{ErrorKind, GrammarError, Place};
pub use model::*;
pub use sample::{Mutator, Sample, SampleLimits, Sampler};
pub use token_set::TokenSet;
