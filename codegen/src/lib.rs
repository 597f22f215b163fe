//! Turns a grammar into Rust source.
