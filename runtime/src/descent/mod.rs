//! What the functions of a generated parser call.
//!
//! A function only finds out whether its rule matches. It keeps nothing for error messages, and it
//! may also give up on good input: if that is deep, or if looking ahead finds a contextual token
//! that only some callers can take. The [`machine`](crate::machine) then takes over.

mod bytewise;
mod calls;
mod checks;
mod decisions;
mod language;
mod marks;
mod nodes;
mod token_set;
mod tokens;

use alloc::boxed::Box;

pub use calls::UNWATCHED;
use calls::{STACK, stack_position};
pub use checks::Kept;
pub(crate) use language::program;
pub use language::{Language, RuleSteps};
pub use token_set::TokenSet;

use crate::Kind;
use crate::builder::Build;
use crate::machine::{MARK_PASSES, Program, Trials};
use crate::scan::{LayoutState, Lexeme, Lexer, Lines, Stands};

/// A rule function gave up.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

/// What a rule function gives.
pub type Outcome = Result<(), Failed>;

/// A cursor over tokens. It holds only what each token needs, which is little enough for registers.
pub struct Descent<'l, 's, L: Language, B> {
    text: &'s str,
    ahead: Lexeme<L::Kind>,
    /// With a bytewise scanner, this stands in for all of `ahead` but its start.
    byte: u8,
    builder: B,
    /// It lies apart, so the compiler knows that a call of the scanner changes no field here.
    shared: &'l mut Shared<'s, L::Kind>,
}

/// What all cursors of one parse have in common.
struct Shared<'s, K: Kind> {
    lexer: Lexer<'s>,
    state: State,
    /// The lowest address that the call stack may reach.
    stack_floor: usize,
    /// The whole text is a phrase of the grammar's first rule.
    from_first_rule: bool,
    /// The bytes that marks may still read in vain.
    mark_fuel: usize,
    /// What trials of marks need, from the first of them on.
    trials: Option<Box<(Program<K>, Trials<K>)>>,
    undecided: bool,
}

/// What is put back after a look ahead.
#[derive(Clone, Copy, Default)]
struct State {
    /// The layout after the next token.
    lines: Lines,
    /// Where the token that was taken last ends, if the grammar's end is tight.
    behind: usize,
    /// At least so many more rules may be open. Calls in tail position count, unlike in the machine.
    room: usize,
    /// A bit for each restriction whose subject may stand here.
    allowed: u64,
    mode: Mode,
    /// A mark that ends before this byte may have taken a way that its trial would not.
    trusted_to: usize,
}

/// What the rule functions are reading for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Parsing,
    /// For a mark and for its way at once.
    Speculating,
    /// For a mark alone.
    Scouting,
}

/// Why the rule functions did not accept a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    Rejected,
    /// Only the machine can tell.
    Undecided,
}

impl<'s, L: Language, B: Build<L::Kind>> Descent<'_, 's, L, B> {
    /// Reads the whole text as a phrase of `rule`.
    #[inline]
    pub(crate) fn read(
        text: &'s str,
        rule: L::Kind,
        max_depth: usize,
        builder: B,
    ) -> Result<B, Refusal> {
        // Whether a phrase has a last line end depends on a context that these functions lack.
        if rule.index() > 0 && L::LEXICON.layout().is_some_and(|it| it.stands == Stands::Always) {
            return Err(Refusal::Undecided);
        }
        let room = max_depth.checked_sub(UNWATCHED).ok_or(Refusal::Undecided)?;
        let shared = &mut Shared {
            lexer: Lexer::new(text, LayoutState::new(rule, max_depth)),
            state: State { room, ..State::default() },
            stack_floor: stack_position().wrapping_sub(STACK),
            from_first_rule: rule.index() == 0,
            mark_fuel: text.len().saturating_mul(MARK_PASSES),
            trials: None,
            undecided: false,
        };
        let ahead = Lexeme::new(L::Kind::ERROR, 0, 0);
        let mut p = Descent::<L, B> { text, ahead, byte: 0, builder, shared };
        let matched = L::descend(rule, &mut p).is_ok() && p.at(L::Kind::END);
        if matched && !(L::LEXICON.tight_end() && p.shared.state.behind < text.len()) {
            Ok(p.builder)
        } else {
            Err(if p.shared.undecided { Refusal::Undecided } else { Refusal::Rejected })
        }
    }

    /// Leaves the verdict to the machine.
    #[inline(always)]
    fn give_up<T>(&mut self) -> Result<T, Failed> {
        self.shared.undecided = true;
        Err(Failed)
    }
}
