//! Runs a grammar without generating code.
