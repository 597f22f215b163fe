//! Rewrites that keep the language of some productions, and fit them to what a tool can bear.

mod counts;
mod loops;
mod size;

pub(super) use self::counts::{limit_counts, unroll_counts};
pub(super) use self::loops::tail_calls_to_loops;
pub(super) use self::size::{Size, limit_size};
