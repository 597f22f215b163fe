//! The grammar model, its text form, and everything that needs only a grammar.

pub mod decide;
pub mod interpret;
mod model;

pub use model::*;
