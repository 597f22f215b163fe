//! A generated grammar, as the runtime sees it.

use super::{Descent, Outcome};
use crate::Lexicon;
use crate::builder::Build;
use crate::lookahead::Edge;
use crate::machine::{Program, Speculable, Step};
use crate::operators::Precedence;

/// A rule and its steps.
pub type RuleSteps<K> = (K, &'static [Step<K>]);

/// A generated grammar.
pub trait Language: Lexicon + Sized + 'static {
    /// The only value of this type.
    const LEXICON: Self;
    /// The grammar is small enough for each place that takes a token to have its own copy of the
    /// scanner, whose branches are then easier to predict.
    const COPIES_SCANNER: bool;
    /// Each rule with its steps, in the order of the rules' indices.
    const RULES: &'static [RuleSteps<Self::Kind>];
    /// The steps of each marked look ahead.
    const MARKS: &'static [&'static [Step<Self::Kind>]] = &[];
    /// The ways that repeat their marks.
    const SPECULABLE: &'static [Speculable<Self::Kind>] = &[];
    /// The rows of the [lookahead table](crate::lookahead).
    const LOOKAHEAD: &'static [&'static [Edge<Self::Kind>]] = &[];
    /// For each restriction, the message for its breach.
    const BREACHES: &'static [&'static str] = &[];
    /// How the nodes of `operators` rules nest, if there are any.
    const PRECEDENCE: Option<&'static dyn Precedence<Self::Kind>> = None;

    /// Looks at the first token, and calls the function of a rule.
    fn descend(rule: Self::Kind, p: &mut Descent<'_, '_, Self, impl Build<Self::Kind>>) -> Outcome;
}

/// A generated grammar as the machine runs it.
pub(crate) fn program<L: Language>() -> Program<L::Kind> {
    Program::new(
        L::RULES.iter().map(|(_, steps)| *steps),
        L::MARKS.iter().copied(),
        L::SPECULABLE,
        L::LOOKAHEAD.iter().map(|row| row.to_vec()).collect(),
        L::BREACHES.iter().map(|&message| message.into()).collect(),
    )
}
