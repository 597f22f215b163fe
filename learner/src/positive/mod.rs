//! Learning from positive examples alone.
