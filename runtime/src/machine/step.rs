//! What the rules of a grammar are made of, for the machine.

use crate::Kind;

/// One step of a rule. Numbers are the positions of other steps of that rule; step 0 is its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<K: Kind> {
    /// Take this token, and go on there.
    Take(K, u32),
    /// Read a phrase of this rule, and go on there.
    Call(K, u32),
    /// Go to the first if it can start with the next token, and else to the second. Every way
    /// from the first reads a token before it meets a way from the second.
    Either(u32, u32),
    /// Take the way that the [lookahead table](crate::lookahead) gives from this row. The ways are
    /// the first halves of a chain of `Either`, which starts there and ends in `Fail`.
    Look(u32, u32),
    /// Go to the first if this mark matches here, and else to the second.
    Ahead(Test, u32, u32),
    /// No way is left.
    Fail,
    /// Note which alternative of its rule the open node matches.
    Case(u32, u32),
    /// Until the rule ends, allow or forbid the subject of this restriction.
    Scope(u8, bool, u32),
    /// Require the subject of this restriction to be allowed.
    Require(u8, u32),
    /// Label the next node.
    SetLabel(K::Label, u32),
    /// Keep the text of the next token under this label, until the rule ends.
    Keep(K::Label, u32),
    /// Require the next token to have the text that was kept.
    Echo(K::Label, u32),
    /// End the rule.
    Return,
}

/// A marked look ahead by its number, and whether its way needs a token. If so, the next token must
/// also be able to start that way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test(pub u32, pub bool);

/// Where a way that starts with the same phrase as its mark, as in `&(call ";") call rest`, can be
/// parsed while the mark is tried. The last three numbers are positions of steps of the rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speculable<K> {
    /// The number of the mark.
    pub mark: u32,
    /// The rule that has the way.
    pub rule: K,
    /// A copy of the phrase that ends in `Return`, to be called like a rule that has no node.
    pub phrase: u32,
    /// What the mark reads after the phrase, which is one token at most.
    pub mark_rest: u32,
    /// Where the way goes on after the phrase.
    pub way_rest: u32,
}

impl<K> Speculable<K> {
    /// This with `change` applied to the positions in it.
    pub fn map(self, change: impl Fn(u32) -> u32) -> Self {
        let [phrase, mark_rest, way_rest] =
            [self.phrase, self.mark_rest, self.way_rest].map(change);
        Speculable { phrase, mark_rest, way_rest, ..self }
    }
}

impl<K: Kind> Step<K> {
    /// This step with `change` applied to the positions in it.
    pub fn map(self, change: impl Fn(u32) -> u32) -> Self {
        match self {
            Step::Take(token, next) => Step::Take(token, change(next)),
            Step::Call(rule, next) => Step::Call(rule, change(next)),
            Step::Either(first, second) => Step::Either(change(first), change(second)),
            Step::SetLabel(label, next) => Step::SetLabel(label, change(next)),
            Step::Keep(label, next) => Step::Keep(label, change(next)),
            Step::Echo(label, next) => Step::Echo(label, change(next)),
            Step::Look(row, fork) => Step::Look(row, change(fork)),
            Step::Ahead(mark, first, second) => Step::Ahead(mark, change(first), change(second)),
            Step::Case(alternative, next) => Step::Case(alternative, change(next)),
            Step::Scope(restriction, allow, next) => Step::Scope(restriction, allow, change(next)),
            Step::Require(restriction, next) => Step::Require(restriction, change(next)),
            Step::Fail | Step::Return => self,
        }
    }

    /// The steps of its rule that can come directly after this one.
    pub(super) fn successors(self) -> [Option<u32>; 2] {
        match self {
            Step::Either(first, second) | Step::Ahead(_, first, second) => {
                [Some(first), Some(second)]
            }
            Step::Take(_, next)
            | Step::Call(_, next)
            | Step::Look(_, next)
            | Step::Case(_, next)
            | Step::Scope(_, _, next)
            | Step::Require(_, next)
            | Step::SetLabel(_, next)
            | Step::Keep(_, next)
            | Step::Echo(_, next) => [Some(next), None],
            Step::Fail | Step::Return => [None, None],
        }
    }
}
