//! Testing a grammar against an oracle.
