//! What keeps a grammar from having a machine or a simple form.

use super::simple::NotSimple;

/// How far a lexer may read past a match that it can still back up to.
pub(super) const MAX_LOOKAHEAD: usize = 100;

/// Why no simple grammar was found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    /// This rule has an echo.
    #[error("rule `{0}` repeats the text of an earlier token, which no context-free grammar can")]
    Echo(String),
    /// This rule has a marked look ahead.
    #[error("rule `{0}` has a marked look ahead")]
    Mark(String),
    /// Contextual tokens compete in places that are hard to tell.
    #[error("it has contextual tokens that compete while it looks ahead, or that it then forbids")]
    Contextual,
    /// This rule is restricted and can be empty, so no token need show a breach.
    #[error("rule `{0}` is restricted, and can be empty")]
    EmptySubject(String),
    /// This token is a line end, which no machine here can place.
    #[error("token {0} stands for layout")]
    Layout(String),
    /// This token is nested or counted.
    #[error("token {0} is nested or counted")]
    Delimited(String),
    /// Open ends of this rule pile up.
    #[error(
        "rule `{0}` nests without bound, and only the text after each level shows where that ends, \
         as with a dangling else"
    )]
    OpenEnded(String),
    /// The lexer needs too much lookahead within this rule.
    #[error("in rule `{0}` the lexer can read over {MAX_LOOKAHEAD} characters before it backs up")]
    Lookahead(String),
    /// The grammar can take a token that leads nowhere, which decides how text is cut.
    #[error("it has contextual tokens, and rules that can start but never end")]
    DeadEnd,
    /// The simple grammar would be too large.
    #[error("its simple form is too large to build")]
    TooLarge,
    /// The language is empty, or its words too long.
    #[error(transparent)]
    Degenerate(#[from] NotSimple),
}
