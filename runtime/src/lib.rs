//! What generated parsers link.
