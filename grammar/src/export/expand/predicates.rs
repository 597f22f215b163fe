//! Builds lookahead predicates, and folds those whose outcome is known.

use crate::export::term::Term;

/// One term and then the other, or nothing if either is.
pub(super) fn both(first: Term, second: Term) -> Term {
    if first.is_nothing() || second.is_nothing() {
        Term::choice([])
    } else {
        Term::sequence([first, second])
    }
}

/// Nothing, where the term does not match. pest refuses a predicate that it can see is constant.
pub(super) fn fails(term: Term) -> Term {
    match term {
        Term::Repeat(_, 0, _) => Term::choice([]),
        _ if term == Term::EMPTY => Term::choice([]),
        _ => term.absent(),
    }
}

/// Nothing, where the term matches.
pub(super) fn holds(term: Term) -> Term {
    fails(fails(term))
}
