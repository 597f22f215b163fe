//! What a grammar declares about its layout.

use crate::Kind;

/// The layout tokens of a grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout<K> {
    /// The token for the end of a line.
    pub line_end: K,
    /// At which ends of lines it stands.
    pub stands: Stands,
    /// The tokens that open and close a level of indentation.
    pub blocks: Option<(K, K)>,
}

impl<K: Kind> Layout<K> {
    /// Whether this token is a line end that depends on the token after it.
    #[inline]
    pub(crate) fn is_needed_end(self, token: K) -> bool {
        self.stands == Stands::IfNeeded && token == self.line_end
    }
}

/// At which ends of lines a token stands, outside [brackets](Bracket).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stands {
    /// At each.
    Always,
    /// Where the parser can take it.
    IfAllowed,
    /// The same, but not at the end of a text that has no last line break.
    IfBroken,
    /// Where the parser can take it, and cannot take what comes next.
    IfNeeded,
}

/// What a token does to line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    /// It starts a stretch without them.
    Open,
    /// It ends the latest such stretch.
    Close,
    /// One stands before it without a line break, if the parser needs that: `{ a }`.
    Stop,
}
