//! Cuts rules into the constructs that a reader would expect, so that each is a node of the tree.

use ostend_grammar::{Count, RuleId};

use super::look::Class;
use super::rules::Rules;
use super::term::{Term, common_ending};
use super::vocabulary::Vocabulary;

/// A rule that mentions more tokens and rules than this is hard to take in.
const LARGEST_RULE: usize = 12;
/// An alternative is a construct if it mentions more things than this, as `NAME "=" expr` does.
const SMALL_PART: usize = 2;
/// The same for one that starts with a separator or has only two parts. Within a rule, rather than
/// at its top, any construct needs this many to be lifted.
const SMALL_FRAGMENT: usize = 5;
/// A choice with more alternatives than this gets a rule.
const LONGEST_CHOICE: usize = 6;
/// So does an optional sequence that mentions more things than this, or than that in a large rule.
const LONGEST_OPTION: usize = 7;
const LONGEST_CROWDED_OPTION: usize = 4;

/// Gives a rule of its own to each part of a body that a reader would have a word for.
pub fn lift_all(rules: &mut Rules, vocabulary: &Vocabulary) {
    let mut index = 0;
    while index < rules.bodies.len() {
        lift(rules, index, vocabulary);
        index += 1;
    }
}

fn lift(rules: &mut Rules, index: usize, vocabulary: &Vocabulary) {
    let body = std::mem::replace(&mut rules.bodies[index], Term::EMPTY);
    let crowded = vocabulary.extent(&body) > LARGEST_RULE;
    let mut namer = Constructs { rules, vocabulary, crowded };
    let named = match body {
        Term::Choice(list) => namer.alternatives(list, SMALL_PART),
        // In a list with a trailing separator, `r = x ("," r?)?`, the item is a construct.
        Term::Sequence(mut parts) if is_tail_list(&parts, RuleId(index)) => {
            let tail = parts.pop();
            let item = namer.rules.lift(Term::sequence(parts));
            Term::sequence([item].into_iter().chain(tail))
        }
        other => namer.inside(other),
    };
    rules.bodies[index] = named;
}

fn is_tail_list(parts: &[Term], rule: RuleId) -> bool {
    let [item @ .., Term::Repeat(tail, Count::Optional)] = parts else { return false };
    let again = Term::Rule(rule).repeated(Count::Optional);
    item.iter().map(Term::size).sum::<usize>() > 2 && tail.parts().last() == Some(&again)
}

struct Constructs<'a> {
    rules: &'a mut Rules,
    vocabulary: &'a Vocabulary,
    /// The rule is too large, so smaller parts of it than usual are lifted.
    crowded: bool,
}

impl Constructs<'_> {
    fn is_construct(&self, term: &Term) -> bool {
        let (vocabulary, parts) = (self.vocabulary, term.parts());
        let bracketed = parts.last().is_some_and(|it| vocabulary.nesting(it) < 0);
        let fragment = vocabulary.starts_with_separator(term) || parts.len() < 3;
        let large = vocabulary.extent(term) > if fragment { SMALL_FRAGMENT } else { SMALL_PART };
        let is_statement = matches!(parts, [Term::Rule(rule), _] if self.rules.table(*rule).is_some())
            && vocabulary.ends_with_terminator(term);
        parts.len() > 1 && (vocabulary.is_keyword_led(term) || bracketed || large || is_statement)
    }

    /// A choice with a rule for each construct that mentions at least so many things.
    fn alternatives(&mut self, list: Vec<Term>, least: usize) -> Term {
        let named = list.into_iter().map(|it| {
            let lifted = self.is_construct(&it) && self.vocabulary.extent(&it) >= least;
            if lifted { self.rules.lift(it) } else { self.inside(it) }
        });
        Term::any_of(named.collect::<Vec<_>>())
    }

    /// The term with its constructs lifted, though not itself.
    fn inside(&mut self, term: Term) -> Term {
        match term {
            Term::Sequence(parts) => {
                let parts = self.operations(parts);
                let part = |at: usize| match &parts[at] {
                    // The `separator x` of a list stays with its first `x`.
                    Term::Repeat(tail, count) if common_ending(&parts[..at], tail.parts()) > 0 => {
                        self.inside((**tail).clone()).repeated(*count)
                    }
                    other => self.part(other.clone(), None),
                };
                Term::Sequence((0..parts.len()).map(part).collect())
            }
            Term::Repeat(body, count) => self.part(*body, Some(count)).repeated(count),
            Term::Choice(list) => self.alternatives(list, SMALL_FRAGMENT),
            leaf => leaf,
        }
    }

    /// The parts of a sequence, with a rule for each `x (operator x)*` between others.
    fn operations(&mut self, mut parts: Vec<Term>) -> Vec<Term> {
        let mut at = 1;
        while at + 2 < parts.len() {
            if let [operand @ Term::Rule(_), Term::Repeat(tail, Count::Any)] = &parts[at..at + 2]
                && let [operator, same] = tail.parts()
                && same == operand
                && self.vocabulary.are_operators(operator.alternatives())
            {
                let operation = Term::Sequence(parts.drain(at..at + 2).collect());
                parts.insert(at, self.rules.lift(operation));
            }
            at += 1;
        }
        parts
    }

    /// A part of a sequence, or the body of a repeat with this count.
    fn part(&mut self, term: Term, count: Option<Count>) -> Term {
        let looped = count.is_some_and(|count| count != Count::Optional);
        let term = if matches!(term, Term::Sequence(_)) { self.inside(term) } else { term };
        let extent = self.vocabulary.extent(&term);
        let lifted = match &term {
            Term::Choice(list) => {
                let constructs = list.iter().any(|it| self.is_construct(it));
                list.len() > LONGEST_CHOICE || constructs && (looped || list.len() > 2)
            }
            Term::Sequence(parts) if looped => {
                extent > SMALL_PART
                    || parts.last().and_then(|it| self.vocabulary.mark(it)) == Some("\n")
            }
            Term::Sequence(_) => {
                extent > if self.crowded { LONGEST_CROWDED_OPTION } else { LONGEST_OPTION }
            }
            _ => is_letters(&term, self.vocabulary),
        };
        match term {
            _ if lifted => self.rules.lift(term),
            Term::Sequence(_) => term,
            _ => self.inside(term),
        }
    }
}

/// Whether a term is a word that could not be made a token.
pub fn is_letters(term: &Term, vocabulary: &Vocabulary) -> bool {
    matches!(term, Term::Repeat(letter, Count::AtLeastOne) if vocabulary.class(letter) == Some(Class::Letter))
}
