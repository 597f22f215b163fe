//! Recognises the regular expressions whose first match is also their longest.

use regex_syntax::hir::ClassUnicode;

use crate::export::term::{Term, class_of};

/// Whether taking the first alternative that matches, and as many repeats as match, gives the
/// longest match, with or without backtracking. The answer errs towards no.
pub(super) fn is_longest(term: &Term) -> bool {
    is_decided(term, &ClassUnicode::empty())
}

/// `follow` holds the characters with which the rest of the match can start.
fn is_decided(term: &Term, follow: &ClassUnicode) -> bool {
    match term {
        Term::Sequence(parts) => {
            let mut follow = follow.clone();
            parts.iter().rev().all(|part| {
                let decided = is_decided(part, &follow);
                follow = first(part, &follow);
                decided
            })
        }
        Term::Choice(alternatives) => {
            let leads: Vec<Vec<ClassUnicode>> = alternatives.iter().map(lead).collect();
            let differ = |a: &[ClassUnicode], b: &[ClassUnicode]| {
                a.iter().zip(b).any(|(a, b)| are_apart(a, b))
            };
            (0..leads.len()).all(|a| leads[..a].iter().all(|b| differ(&leads[a], b)))
                && alternatives.iter().all(|alternative| is_decided(alternative, follow))
        }
        Term::Repeat(body, min, max) => {
            let mut again = first(body, follow);
            let is_clear = Some(*min) == *max || are_apart(&again, follow);
            again.union(follow);
            is_clear && is_decided(body, if *max == Some(1) { follow } else { &again })
        }
        _ => true,
    }
}

/// The characters with which `term` and then the rest of the match can start.
fn first(term: &Term, follow: &ClassUnicode) -> ClassUnicode {
    let mut all = ClassUnicode::empty();
    match term {
        Term::Sequence(parts) => {
            all = parts.iter().rfold(follow.clone(), |rest, part| first(part, &rest))
        }
        Term::Choice(alternatives) => {
            alternatives.iter().for_each(|it| all.union(&first(it, follow)))
        }
        Term::Repeat(body, min, _) => {
            all = first(body, follow);
            if *min == 0 {
                all.union(follow);
            }
        }
        leaf => all = lead(leaf).into_iter().next().unwrap_or(all),
    }
    all
}

/// Classes for the first few characters of every match.
fn lead(term: &Term) -> Vec<ClassUnicode> {
    let mut classes = Vec::new();
    for (index, part) in term.parts().iter().enumerate() {
        match part {
            Term::Text(text) => classes.extend(text.chars().map(|c| class_of(&[(c, c)]))),
            Term::Class(ranges) => classes.push(class_of(ranges)),
            _ => {
                // Only if the rest can be empty does it start with whatever follows.
                let rest = Term::Sequence(term.parts()[index..].to_vec());
                classes.push(first(&rest, &class_of(&[('\0', char::MAX)])));
                break;
            }
        }
    }
    classes
}

fn are_apart(a: &ClassUnicode, b: &ClassUnicode) -> bool {
    let mut both = a.clone();
    both.intersect(b);
    both.ranges().is_empty()
}
