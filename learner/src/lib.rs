//! Oracles, and three learners that each give a grammar.

pub mod examples;
pub mod network;
pub mod oracle;
pub mod positive;
pub mod readable;
pub mod refine;
mod report;
pub mod teacher;
pub mod verify;

pub use report::*;
