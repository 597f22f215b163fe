//! The oracles' wrappers, and refinement, as libraries.

mod journal;
mod limits;
mod outages;
mod precedence;
mod refine;
mod released;
mod supervisor;
mod syntax;
