//! The oracles' wrappers, and refinement, as libraries.

mod carry_over;
mod journal;
mod limits;
mod outages;
mod released;
mod supervisor;
