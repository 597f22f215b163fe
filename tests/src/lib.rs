//! Tests that cross crates.

#[cfg(test)]
mod agreement;
#[cfg(test)]
mod errors;
#[cfg(test)]
mod exhaustive;
#[cfg(test)]
mod operators;
#[cfg(test)]
mod reference;
#[cfg(test)]
mod robustness;
#[cfg(test)]
mod scanner;
#[cfg(test)]
mod speculation;
#[cfg(test)]
mod typed;

/// The parsers that the build script writes, each with a test against the interpreter.
#[cfg(test)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated.rs"));
}

/// The code in the manual's page on parsers.
#[cfg(doctest)]
#[doc = include_str!("../../docs/parsers.md")]
struct Manual;
