//! A grammar's symbols and labels, which are also those of the interpreter's nodes.

use std::fmt;
use std::num::NonZeroU32;

use crate::{Expr, Grammar, RuleId, TokenId};

/// A rule, a token, an error or the end of the input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kind(u32);

const FIRST_TOKEN: u32 = 2;
const RULE_BIT: u32 = 1 << 31;

impl Kind {
    /// Text that is no token and, in a recovered tree, text that is skipped or missing.
    pub const ERROR: Kind = Kind(0);
    /// The end of the input.
    pub const END: Kind = Kind(1);

    /// The kind of an expression that is one token or one rule.
    pub fn of(symbol: &Expr) -> Option<Kind> {
        match *symbol {
            Expr::Token(token) => Some(token.into()),
            Expr::Rule(rule) => Some(rule.into()),
            _ => None,
        }
    }

    /// The rule, if it is one.
    #[inline]
    pub fn rule(self) -> Option<RuleId> {
        self.0.checked_sub(RULE_BIT).map(|id| RuleId(id as usize))
    }

    /// The token, if it is one.
    #[inline]
    pub fn token(self) -> Option<TokenId> {
        (FIRST_TOKEN..RULE_BIT).contains(&self.0).then(|| TokenId((self.0 - FIRST_TOKEN) as usize))
    }

    /// What `grammar` calls it. `<error>` and `<end>` are no names of any grammar.
    pub fn name(self, grammar: &Grammar) -> String {
        match (self.rule(), self.token()) {
            (Some(rule), _) => grammar.rules[rule.0].name.clone(),
            (_, Some(token)) => grammar.token_label(token),
            _ if self == Kind::END => "<end>".into(),
            _ => "<error>".into(),
        }
    }
}

// The limits on a checked grammar keep ids far below these casts' reach.
impl From<RuleId> for Kind {
    fn from(rule: RuleId) -> Self {
        Kind(RULE_BIT | rule.0 as u32)
    }
}

impl From<TokenId> for Kind {
    fn from(token: TokenId) -> Self {
        Kind(FIRST_TOKEN + token.0 as u32)
    }
}

impl ostend_runtime::Kind for Kind {
    type Label = Label;
    const ERROR: Self = Kind::ERROR;
    const END: Self = Kind::END;

    #[inline]
    fn is_rule(self) -> bool {
        self.0 >= RULE_BIT
    }

    #[inline]
    fn index(self) -> usize {
        (self.0 & !RULE_BIT) as usize
    }
}

impl fmt::Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.rule(), self.token()) {
            (Some(rule), _) => write!(f, "{rule:?}"),
            (_, Some(token)) => write!(f, "{token:?}"),
            _ => f.write_str(if *self == Kind::END { "End" } else { "Error" }),
        }
    }
}

/// One of a grammar's labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(NonZeroU32);

impl Label {
    pub(crate) fn new(index: usize) -> Self {
        Label(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// Its position in [`Steps::labels`](crate::interpret::Steps::labels).
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}
