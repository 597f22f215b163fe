//! Exact answers about languages: the theory of simple grammars, and [`compare()`].
//!
//! [`Simple`] grammars have a canonical form and a fast test of equivalence, and [`RightUnique`]
//! ones a test of inclusion. A [`Conversion`] takes a checked grammar there. `docs/papers.md` maps
//! all this to the papers.

mod compare;
mod context_free;
mod convert;
mod effort;
mod equivalence;
mod forms;
mod inclusion;
mod machine;
mod obstacle;
mod prime;
mod product;
mod search;
mod simple;

pub use compare::{Comparison, Excess, Proof, Relation, compare};
pub use context_free::{ContextFree, Production, Symbol};
pub use convert::{Conversion, Letters};
pub use effort::Effort;
pub use inclusion::{Inclusion, RightUnique};
pub use machine::representative;
pub use obstacle::Obstacle;
pub use simple::{Letter, MAX_NORM, Nonterminal, NotSimple, Rules, Simple};
