//! How the phrases of each rule start and end, however the rule is written.

use ostend_grammar::{Count, TokenSet};

use crate::present::term::Term;

/// The tokens at the ends of some phrases. The examples are for `"-"? NAME ("+" NUMBER)*`.
#[derive(Clone, Default)]
pub struct Outline {
    /// Those that can start one: `"-"` and `NAME`.
    pub first: TokenSet,
    /// Those that can end one: `NAME` and `NUMBER`.
    pub last: TokenSet,
    /// Those that are one by themselves: `NAME`.
    pub alone: TokenSet,
    /// Those with which a complete one can go on: `"+"`.
    pub onward: TokenSet,
}

impl Outline {
    /// The outline of each rule.
    pub fn of_rules(bodies: &[Term]) -> Vec<Self> {
        let (mut outlines, mut changed) = (vec![Self::default(); bodies.len()], true);
        while std::mem::take(&mut changed) {
            for (id, body) in bodies.iter().enumerate().rev() {
                let wider = Self::of(body, &outlines);
                changed |= outlines[id].union_with(&wider);
            }
        }
        outlines
    }

    /// The outline of a term, given that of each rule.
    pub fn of(term: &Term, rules: &[Self]) -> Self {
        let mut outline = Self::default();
        match term {
            &Term::Token(token) => {
                for set in [&mut outline.first, &mut outline.last, &mut outline.alone] {
                    set.insert(token);
                }
            }
            Term::Rule(rule) => outline.clone_from(&rules[rule.0]),
            Term::Choice(ways) => {
                ways.iter().for_each(|way| _ = outline.union_with(&Self::of(way, rules)));
            }
            Term::Repeat(body, count) => {
                outline = Self::of(body, rules);
                if *count != Count::Optional {
                    outline.onward.union_with(&outline.first);
                }
            }
            Term::Sequence(parts) => {
                let mut may_be_empty = true;
                for part in parts {
                    outline.append(may_be_empty, &Self::of(part, rules), part.is_nullable());
                    may_be_empty &= part.is_nullable();
                }
            }
        }
        outline
    }

    /// Makes this the outline of its phrases followed by those of `next`.
    fn append(&mut self, may_be_empty: bool, next: &Self, is_optional: bool) {
        if is_optional {
            self.onward.union_with(&next.first);
        } else {
            (self.last, self.alone, self.onward) = Default::default();
        }
        if may_be_empty {
            self.first.union_with(&next.first);
            self.alone.union_with(&next.alone);
        }
        self.last.union_with(&next.last);
        self.onward.union_with(&next.onward);
    }

    /// Says whether anything was new.
    fn union_with(&mut self, other: &Self) -> bool {
        self.first.union_with(&other.first)
            | self.last.union_with(&other.last)
            | self.alone.union_with(&other.alone)
            | self.onward.union_with(&other.onward)
    }
}
