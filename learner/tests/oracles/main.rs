//! The oracles' wrappers, and refinement, as libraries.

mod journal;
mod limits;
mod outages;
mod positions;
mod precedence;
mod refine;
mod released;
mod speculation;
mod supervisor;
mod syntax;
