//! Oracles, and three learners that each give a grammar.

mod asker;
mod bisect;
mod characters;
mod dbg;
mod ending;
mod excerpt;
mod learn;
mod lot;
mod quirks;
mod route;
mod structure;
mod tokens;
mod words;
pub mod examples;
pub mod network;
pub mod oracle;
pub mod positive;
pub mod readable;
pub mod refine;
mod report;
pub mod spelling;
pub mod teacher;
pub mod verify;

pub use learn::learn;
pub use report::*;
