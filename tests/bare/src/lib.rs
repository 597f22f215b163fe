//! The test is that this compiles without a warning.

#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs, warnings)]

include!(concat!(env!("OUT_DIR"), "/parser.rs"));

/// A second parser in the crate, private and unused.
mod unused {
    include!(concat!(env!("OUT_DIR"), "/parser.rs"));
}

/// A parser whose rules, tokens and labels have the names that generated code uses.
pub mod mirror {
    include!(concat!(env!("OUT_DIR"), "/mirror.rs"));
}
