//! Decisions that take more than one token. Both engines read them from the same table.
//!
//! A decision is a tree of rows, one level for each token. For `field = NAME "=" expr | expr`:
//!
//! ```text
//! row 1:  NAME -> row 0    NUMBER -> way 1
//! row 0:  "="  -> way 0    "+"    -> way 1    "}" -> way 1, if it follows this call of `field`
//! ```
//!
//! The table serves every caller of the rule, so past the rule's end it may hold tokens that cannot
//! stand there in this call. `predict` says when that could have changed its answer.

use crate::scan::{Lexer, Token};
use crate::{Context, Kind, Lexicon};

/// The most tokens that a decision looks at.
pub const MAX_TOKENS: usize = 4;

/// A token, where it leads, and which rule reads it. A row's edges are in the order of their tokens.
///
/// An edge on [`Kind::ERROR`] stands for any other token. In a decision's first row it leads to the
/// way that can be empty, and in later rows to a way with which a marked look ahead has matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge<K>(pub K, pub Goal, pub Reach);

/// Where an [`Edge`] leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// To this unmarked alternative. For a repeat, 0 enters and 1 leaves.
    Way(u32),
    /// To this row, for the next token.
    Row(u32),
}

/// Who reads the token of an [`Edge`]. Of several readers, the least counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    /// The rule that decides.
    Inside,
    /// Some caller, which has read the token before too.
    Beyond,
    /// Some caller, as the first token after the rule.
    Follow,
}

/// What the table says.
pub(crate) struct Prediction {
    /// The way that the tokens lead to.
    pub(crate) way: Option<u32>,
    /// The way to take within a marked look ahead, if they lead to none.
    pub(crate) matched: Option<u32>,
    /// If a token was taken to follow the rule: what `matched` would be if it could not.
    pub(crate) unless_followed: Option<Option<u32>>,
    /// No fact about the callers could change the answer.
    pub(crate) is_certain: bool,
}

/// The tokens of a row that can stand in this call, as far as `follow` tells.
struct Candidates<'a, K, C> {
    row: &'a [Edge<K>],
    follow: &'a C,
}

fn find<K: Kind>(row: &[Edge<K>], token: K) -> Option<Edge<K>> {
    row.binary_search_by_key(&token.index(), |edge| edge.0.index()).ok().map(|at| row[at])
}

impl<K: Kind, C: Context<K>> Candidates<'_, K, C> {
    fn edge(&self, token: K) -> Option<Edge<K>> {
        let edge = find(self.row, token).filter(|_| token != K::ERROR)?;
        (edge.2 != Reach::Follow || self.follow.allows(token)).then_some(edge)
    }
}

impl<K: Kind, C: Context<K>> Context<K> for Candidates<'_, K, C> {
    fn allows(&self, token: K) -> bool {
        self.edge(token).is_some()
    }
}

/// The way for any token that a row does not name.
fn otherwise<K: Kind>(row: &[Edge<K>]) -> Option<u32> {
    match row.first() {
        Some(&Edge(token, Goal::Way(way), _)) if token == K::ERROR => Some(way),
        _ => None,
    }
}

/// Follows the table from the row `root`, with `ahead` as the first token.
///
/// `follow` can come after the rule. It matters to the caller whether a token can really stand
/// where it was found if `is_doubtful` holds for it.
#[inline]
pub(crate) fn predict<L: Lexicon>(
    (rows, root): (&[impl AsRef<[Edge<L::Kind>]>], u32),
    (lexicon, lexer): (&L, &mut Lexer<'_>),
    mut ahead: Token<L::Kind>,
    follow: &impl Context<L::Kind>,
    mut is_doubtful: impl FnMut(L::Kind) -> bool,
) -> Prediction {
    let root = rows[root as usize].as_ref();
    let mut goal = find(root, ahead.kind).map(|edge| edge.1).or(otherwise(root).map(Goal::Way));
    let mut found =
        Prediction { way: None, matched: None, unless_followed: None, is_certain: true };
    let mut doubted = false;
    loop {
        let row = match goal {
            Some(Goal::Row(row)) => rows[row as usize].as_ref(),
            Some(Goal::Way(way)) => return Prediction { way: Some(way), ..found },
            None => return found,
        };
        found.matched = otherwise(row).or(found.matched);
        let candidates = Candidates { row, follow };
        let from = ahead.after();
        ahead = lexer.next(lexicon, from, &candidates);
        lexer.work += ahead.end - from.at;
        let (edge, doubtful) = (candidates.edge(ahead.kind), is_doubtful(ahead.kind));
        found.is_certain = match edge.map(|edge| edge.2) {
            Some(Reach::Inside) => true,
            Some(Reach::Follow) => {
                found.unless_followed = Some(found.matched);
                !doubted
            }
            Some(Reach::Beyond) | None => !doubted && !doubtful,
        };
        (goal, doubted) = (edge.map(|edge| edge.1), doubted || doubtful);
    }
}
