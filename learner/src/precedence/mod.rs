//! Evidence for the levels of an `operators` rule that are only assumed.
//!
//! Where equal output means equal meaning, [`measure`] asks the oracle whether `a+b*c` is `(a+b)*c`
//! or `a+(b*c)`. Otherwise the parentheses in the examples give a hint. Neither changes what a
//! grammar accepts.

mod levels;
mod output;
mod parentheses;

pub use self::output::measure;
pub(crate) use self::parentheses::check_parentheses;
