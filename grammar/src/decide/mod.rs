//! Simple grammars, and deciding how two languages relate.
