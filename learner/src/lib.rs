//! Oracles, and three learners that each give a grammar.
//!
//! - [`learn()`] works from examples and a membership [`oracle`].
//! - [`teacher`] is Yokomori's learner of simple languages.
//! - [`positive`] is Yoshinaka's learner from examples alone.

mod asker;
mod bisect;
mod characters;
mod determinise;
mod ending;
pub mod examples;
mod excerpt;
pub mod hypothesis;
mod job;
mod learn;
mod lot;
mod necessity;
pub mod network;
pub mod oracle;
pub mod positive;
pub mod present;
mod quirks;
pub mod refine;
mod report;
mod route;
pub mod spelling;
mod structure;
pub mod teacher;
mod tokens;
pub mod verify;
mod words;

pub use learn::learn;
pub use report::*;
