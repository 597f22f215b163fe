//! Carrying names and comments over to a grammar learned again.
