//! Names for tokens and rules, taken from what they hold and where they stand.
//!
//! | module | its job |
//! | --- | --- |
//! | `outline`, `categories` | find the statements, expressions and types of a programming language |
//! | `kinds` | says what each rule is: `if_stmt`, `arguments`, `expr_list` |
//! | `rules`, `tokens`, `register` | give each rule and token a name of its own |
//! | `nameless` | spells out the rules that no name fits |

mod categories;
mod kinds;
pub mod nameless;
mod outline;
mod register;
mod rules;
mod tokens;

pub use self::register::Register;
pub use self::rules::name_rules;
pub use self::tokens::name_tokens;
