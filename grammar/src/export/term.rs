//! The expressions of an export, before they are put in any one notation.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use crate::automaton::unicode;

/// The position of a production among those of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ProductionId(pub usize);

/// Sorted, disjoint ranges of characters.
pub(super) type Ranges = Vec<(char, char)>;

pub(super) fn class_of(ranges: &[(char, char)]) -> ClassUnicode {
    ClassUnicode::new(ranges.iter().map(|&(first, last)| ClassUnicodeRange::new(first, last)))
}

pub(super) fn ranges_of(class: &ClassUnicode) -> Ranges {
    class.iter().map(|range| (range.start(), range.end())).collect()
}

/// The constructors simplify only in ways that also hold where choice is ordered.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Text(String),
    Class(Ranges),
    Call(ProductionId),
    Sequence(Vec<Term>),
    Choice(Vec<Term>),
    /// A body, with the least and the most times that it matches.
    Repeat(Box<Term>, u32, Option<u32>),
    /// Nothing, where the body does not match.
    Not(Box<Term>),
    /// The end of the input.
    End,
    /// The body, whose text is then kept.
    Keep(Box<Term>),
    /// The text last kept.
    Kept,
    /// Forgets the text last kept.
    Forget,
}

impl Term {
    pub const EMPTY: Term = Term::Sequence(Vec::new());

    pub fn class(class: &ClassUnicode) -> Term {
        match ranges_of(class)[..] {
            [(first, last)] if first == last => Term::Text(first.into()),
            ref ranges => Term::Class(ranges.to_vec()),
        }
    }

    pub fn any() -> Term {
        Term::Class(vec![('\0', char::MAX)])
    }

    pub fn text(text: &str) -> Term {
        if text.is_empty() { Term::EMPTY } else { Term::Text(text.to_owned()) }
    }

    pub fn sequence<I: IntoIterator<Item = Term>>(terms: I) -> Term {
        let mut terms = terms.into_iter().map(Term::into_parts);
        let mut parts = terms.next().unwrap_or_default();
        for term in terms.flatten() {
            match term {
                Term::Repeat(body, 0, None) if parts.ends_with(body.parts()) => {
                    parts.truncate(parts.len() - body.parts().len());
                    parts.push(Term::Repeat(body, 1, None));
                }
                other => parts.push(other),
            }
        }
        <[Term; 1]>::try_from(parts).map_or_else(Term::Sequence, |[only]| only)
    }

    /// An empty alternative is tried last. Without any alternative, the term matches nothing.
    pub fn choice<I: IntoIterator<Item = Term>>(terms: I) -> Term {
        let mut alternatives = Vec::new();
        let mut optional = false;
        let mut pending: Vec<Term> = terms.into_iter().collect();
        pending.reverse();
        while let Some(term) = pending.pop() {
            match term {
                Term::Choice(inner) => pending.extend(inner.into_iter().rev()),
                Term::Repeat(body, 0, Some(1)) => pending.extend([Term::EMPTY, *body]),
                _ if term == Term::EMPTY => optional = true,
                _ if alternatives.contains(&term) => {}
                _ => alternatives.push(term),
            }
        }
        match <[Term; 1]>::try_from(alternatives) {
            Ok([Term::Repeat(body, 0 | 1, None)]) if optional => body.star(),
            Ok([only]) if optional => Term::Repeat(Box::new(only), 0, Some(1)),
            Ok([only]) => only,
            Err(none) if optional && none.is_empty() => Term::EMPTY,
            Err(all) if optional => Term::Repeat(Box::new(Term::Choice(all)), 0, Some(1)),
            Err(all) => Term::Choice(all),
        }
    }

    pub fn star(self) -> Term {
        match self {
            Term::Repeat(body, 1, None) => Term::Repeat(body, 0, None),
            body => Term::Repeat(Box::new(body), 0, None),
        }
    }

    pub fn absent(self) -> Term {
        if self.is_nothing() { Term::EMPTY } else { Term::Not(Box::new(self)) }
    }

    /// Nothing, where the term matches.
    pub fn ahead(self) -> Term {
        self.absent().absent()
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Term::Choice(alternatives) if alternatives.is_empty())
    }

    /// A regular expression as it was written, unless it has a part that some tools refuse: an
    /// empty class, a repeat of what may be empty, or two alternatives that may be.
    pub fn from_hir(hir: &Hir) -> Option<Term> {
        let all = |parts: &[Hir]| parts.iter().map(Term::from_hir).collect::<Option<Vec<_>>>();
        let is_never_empty =
            |hir: &Hir| hir.properties().minimum_len().is_some_and(|length| length > 0);
        match hir.kind() {
            HirKind::Empty => Some(Term::EMPTY),
            HirKind::Literal(bytes) => Some(Term::text(&String::from_utf8_lossy(&bytes.0))),
            HirKind::Class(class) if !class.is_empty() => Some(Term::class(&unicode(class))),
            HirKind::Capture(group) => Term::from_hir(&group.sub),
            HirKind::Concat(parts) => all(parts).map(Term::sequence),
            HirKind::Alternation(parts)
                if parts.iter().filter(|it| !is_never_empty(it)).count() < 2 =>
            {
                all(parts).map(Term::choice)
            }
            HirKind::Repetition(repeat) if is_never_empty(&repeat.sub) => {
                Some(Term::Repeat(Box::new(Term::from_hir(&repeat.sub)?), repeat.min, repeat.max))
            }
            _ => None,
        }
    }

    /// The parts of a sequence, or else the term itself.
    pub fn parts(&self) -> &[Term] {
        match self {
            Term::Sequence(parts) => parts,
            other => std::slice::from_ref(other),
        }
    }

    fn into_parts(self) -> Vec<Term> {
        match self {
            Term::Sequence(parts) => parts,
            other => vec![other],
        }
    }

    pub fn children(&self) -> &[Term] {
        match self {
            Term::Sequence(parts) | Term::Choice(parts) => parts,
            Term::Repeat(body, ..) | Term::Not(body) | Term::Keep(body) => {
                std::slice::from_ref(body)
            }
            _ => &[],
        }
    }

    /// This term and all those within it.
    pub fn walk(&self) -> impl Iterator<Item = &Term> {
        crate::model::preorder(self, Term::children)
    }

    /// How many levels of parts it has.
    pub fn depth(&self) -> usize {
        self.children().iter().map(|part| part.depth() + 1).max().unwrap_or(0)
    }

    /// Writes `a b | c | a d` as `a (b | d) | c`. The alternatives must exclude each other.
    pub fn left_factored(self) -> Term {
        let Term::Choice(alternatives) = self else { return self };
        let mut groups: Vec<Vec<&[Term]>> = Vec::new();
        for parts in alternatives.iter().map(Term::parts) {
            match groups.iter_mut().find(|group| group[0].first() == parts.first()) {
                Some(group) => group.push(parts),
                None => groups.push(vec![parts]),
            }
        }
        Term::choice(groups.into_iter().map(|group| {
            let is_common = |&at: &usize| group.iter().all(|it| it.get(at) == group[0].get(at));
            let common = (0..group[0].len()).take_while(is_common).count();
            let rests = group.iter().map(|parts| Term::sequence(parts[common..].to_vec()));
            let rest = Term::choice(rests).left_factored();
            Term::sequence(group[0][..common].iter().cloned().chain([rest]))
        }))
    }

    /// Rebuilds the term from the leaves up, and lets `change` replace each part.
    pub fn rewrite(&self, change: &mut impl FnMut(Term) -> Term) -> Term {
        let rebuilt = match self {
            Term::Sequence(parts) => Term::sequence(parts.iter().map(|it| it.rewrite(change))),
            Term::Choice(parts) => Term::choice(parts.iter().map(|it| it.rewrite(change))),
            Term::Repeat(body, min, max) => {
                Term::Repeat(Box::new(body.rewrite(change)), *min, *max)
            }
            Term::Not(body) => Term::Not(Box::new(body.rewrite(change))),
            Term::Keep(body) => Term::Keep(Box::new(body.rewrite(change))),
            leaf => leaf.clone(),
        };
        change(rebuilt)
    }

    /// Joins neighbouring texts. That is right only where no trivia is implied between them.
    pub fn join_texts(&self) -> Term {
        self.rewrite(&mut |term| {
            let mut parts = Vec::new();
            for part in term.into_parts() {
                match (parts.last_mut(), part) {
                    (Some(Term::Text(before)), Term::Text(text)) => before.push_str(&text),
                    (_, part) => parts.push(part),
                }
            }
            Term::sequence(parts)
        })
    }
}
