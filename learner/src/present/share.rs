//! Finds what a grammar says more than once, and says it once.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{Count, RuleId};
use rustc_hash::FxHashMap;

use super::rules::Rules;
use super::term::{Factoring, Term, common_ending};
use super::vocabulary::Vocabulary;

/// The most parts of a sequence that are looked for elsewhere at once.
const LONGEST_RUN: usize = 12;
/// The most choices that are compared in pairs.
const MOST_CHOICES: usize = 200;
/// Each round reads the whole grammar. Rounds end when they have read this much, so that a huge
/// grammar, which nobody will read, costs little time.
const EFFORT: usize = 150_000;
/// A round reads the grammar once more for each so many rules.
const RULES_PER_READING: usize = 20;
/// What a new rule must save, in tokens, rules and repeats; and what one must that is hard to name.
const PRICE_OF_RULE: usize = 2;
const PRICE_OF_FRAGMENT: usize = 4;

/// Lifts repeated parts into rules, the best first.
pub fn share(rules: &mut Rules, vocabulary: &Vocabulary) {
    let mut spent = 0;
    let mut refused = BTreeSet::new();
    loop {
        spent += rules.weight() * (RULES_PER_READING + rules.bodies.len()) / RULES_PER_READING;
        if spent > EFFORT {
            return;
        }
        use_existing_rules(rules);
        let fresh = |it: &Term| is_whole(it.parts(), vocabulary) && !refused.contains(it);
        let tails = list_tails(rules);
        let items =
            tails.iter().map(|(tail, length)| Term::sequence(tail[tail.len() - length..].to_vec()));
        let items = items
            .filter(|it| {
                (vocabulary.extent(it) > 1 || it.preorder().any(|it| matches!(it, Term::Choice(_))))
                    && !vocabulary.is_headless(it)
            })
            .chain(repeated_things(rules, &tails, vocabulary));
        let Some(pattern) = items
            .filter(fresh)
            .min_by_key(|it| (it.weight(), it.clone()))
            .or_else(|| most_repeated(rules, &tails, vocabulary, &refused))
        else {
            return;
        };
        let others = rules.bodies.len();
        let reference = rules.lift(pattern.clone());
        replace(&mut rules.bodies[..others], &pattern, &reference);
        refused.insert(pattern);
    }
}

/// Puts each rule wherever its body is spelled out.
fn use_existing_rules(rules: &mut Rules) {
    for index in 0..rules.bodies.len() {
        let body = rules.bodies[index].clone();
        if body.is_nullable() || body.size() < 2 || rules.is_pinned(RuleId(index)) {
            continue;
        }
        let rule = Term::Rule(RuleId(index));
        let optional = Term::choice([body.clone(), Term::EMPTY], Factoring::Gentle);
        let (before, rest) = rules.bodies.split_at_mut(index);
        for others in [before, &mut rest[1..]] {
            replace(others, &body, &rule);
            replace(others, &optional, &rule.clone().repeated(Count::Optional));
        }
    }
}

/// Puts `reference` wherever `pattern` stands.
pub fn replace(bodies: &mut [Term], pattern: &Term, reference: &Term) {
    for body in bodies.iter_mut().filter(|body| occurs(pattern, body)) {
        let mut change = |term: Term| match (term, pattern) {
            (term, _) if !holds(&term, pattern) => term,
            (Term::Choice(mut list), Term::Choice(wanted)) => {
                let ending = ending_of_all(&list, wanted).unwrap_or_default().to_vec();
                list.retain(|it| it.without_ending(&ending).is_none_or(|it| !wanted.contains(&it)));
                list.push(Term::sequence([reference.clone()].into_iter().chain(ending)));
                Term::choice(list, Factoring::Gentle)
            }
            (Term::Sequence(parts), Term::Sequence(wanted)) => {
                let mut list = Vec::new();
                for part in parts {
                    list.push(part);
                    if list.ends_with(wanted) {
                        list.truncate(list.len() - wanted.len());
                        list.push(reference.clone());
                    }
                }
                Term::sequence(list)
            }
            _ => reference.clone(),
        };
        *body = std::mem::replace(body, Term::EMPTY).rewrite(Factoring::Gentle, &mut change);
    }
}

fn occurs(pattern: &Term, term: &Term) -> bool {
    holds(term, pattern) || term.children().iter().any(|it| occurs(pattern, it))
}

/// Whether a term is the pattern, or has its parts or alternatives among its own.
fn holds(term: &Term, pattern: &Term) -> bool {
    match (term, pattern) {
        (Term::Choice(list), Term::Choice(wanted)) => ending_of_all(list, wanted).is_some(),
        (Term::Sequence(parts), Term::Sequence(wanted)) => {
            parts.windows(wanted.len()).any(|run| run == wanted)
        }
        _ => term == pattern,
    }
}

/// What follows each of the `wanted` in a `list` of alternatives: `x` for `a | b` in
/// `a x | b x | c`.
fn ending_of_all<'t>(list: &'t [Term], wanted: &[Term]) -> Option<&'t [Term]> {
    let after = |head| {
        let head = Term::parts(head);
        list.iter().filter_map(move |way| way.parts().strip_prefix(head))
    };
    let (first, others) = wanted.split_first().filter(|_| wanted.len() <= list.len())?;
    after(first).find(|&ending| others.iter().all(|head| after(head).any(|it| it == ending)))
}

/// The `separator x` of each `x (separator x)*`, with the number of parts in `x`.
pub type Tails<'r> = BTreeMap<&'r [Term], usize>;

/// Finds the separated lists in all rules.
pub fn list_tails(rules: &Rules) -> Tails<'_> {
    let sequences = rules.bodies.iter().flat_map(Term::preorder).map(Term::parts);
    let places = sequences.flat_map(|parts| (1..parts.len()).map(|at| (&parts[..at], &parts[at])));
    let tails = places.filter_map(|(before, repeat)| {
        let Term::Repeat(body, Count::Any | Count::AtLeastOne) = repeat else { return None };
        let shared = common_ending(before, body.parts()).min(body.parts().len() - 1);
        (shared > 0).then_some((body.parts(), shared))
    });
    tails.collect()
}

/// The loop bodies, kinds of value, bracketed groups and prefixed operands that occur twice.
/// Like the items of lists they are things, which the runs that hold them may not be.
fn repeated_things(rules: &Rules, tails: &Tails, vocabulary: &Vocabulary) -> Vec<Term> {
    let mut counts: FxHashMap<&[Term], usize> = FxHashMap::default();
    for term in rules.bodies.iter().flat_map(Term::preorder) {
        let parts = term.parts();
        let groups =
            (0..parts.len()).filter(|&at| vocabulary.nesting(&parts[at]) > 0).filter_map(|at| {
                let mut runs = (at + 3..=parts.len()).take(LONGEST_RUN).map(|end| &parts[at..end]);
                runs.find(|run| is_whole(run, vocabulary))
            });
        let prefixed = parts.windows(2).filter(|run| {
            matches!(run[0], Term::Repeat(..))
                && vocabulary.is_prefixed(&Term::Sequence(run.to_vec()))
        });
        let round = match term {
            Term::Repeat(body, Count::Any | Count::AtLeastOne) if body.size() > 2 => {
                Some(body.parts())
            }
            Term::Choice(list) if list.iter().all(|it| vocabulary.class(it).is_some()) => {
                Some(parts)
            }
            _ => None,
        };
        for run in groups.chain(prefixed).chain(round.filter(|it| !tails.contains_key(it))) {
            *counts.entry(run).or_default() += 1;
        }
    }
    let repeated = counts.into_iter().filter(|&(_, count)| count > 1);
    repeated.map(|(run, _)| Term::sequence(run.to_vec())).collect()
}

/// The part whose rule would save most, if any would save enough to be worth a name.
fn most_repeated(
    rules: &Rules,
    tails: &Tails,
    vocabulary: &Vocabulary,
    refused: &BTreeSet<Term>,
) -> Option<Term> {
    let mut runs: FxHashMap<&[Term], usize> = FxHashMap::default();
    let mut choices: FxHashMap<&[Term], usize> = FxHashMap::default();
    for term in rules.bodies.iter().flat_map(Term::preorder) {
        match term {
            Term::Sequence(parts) if tails.contains_key(&parts[..]) => {}
            Term::Sequence(parts) => {
                let lengths = (2..parts.len().min(LONGEST_RUN)).chain([parts.len().max(2)]);
                for run in lengths.flat_map(|length| parts.windows(length)) {
                    *runs.entry(run).or_default() += 1;
                }
            }
            Term::Choice(list) => *choices.entry(list).or_default() += 1,
            Term::Repeat(..) => *runs.entry(std::slice::from_ref(term)).or_default() += 1,
            _ => {}
        }
    }
    // A run that ends with a mark like `=` or `</` is cut off from what the mark announces.
    let announces =
        |it: &Term| vocabulary.mark(it).is_some_and(|it| it.ends_with(['=', '/', ',', ':', '<']));
    let ends_well = |run: &[Term]| is_whole(run, vocabulary) && !run.last().is_some_and(announces);
    let runs = runs.into_iter().filter(|&(run, count)| count > 1 && ends_well(run));
    let mut found: Vec<(Term, usize)> =
        runs.map(|(it, n)| (Term::sequence(it.to_vec()), n)).collect();

    let mut choices: Vec<(&[Term], usize)> = choices.into_iter().collect();
    choices.sort_by_key(|&(list, _)| (std::cmp::Reverse(list.len()), list));
    choices.truncate(MOST_CHOICES);
    let mut common: BTreeSet<Vec<&Term>> = BTreeSet::new();
    for (index, (list, _)) in choices.iter().enumerate() {
        for (other, _) in &choices[index..] {
            common.insert(list.iter().filter(|it| other.binary_search(it).is_ok()).collect());
        }
    }
    for list in common.into_iter().filter(|list| list.len() > 1) {
        let has = |other: &[Term]| list.iter().all(|it| other.binary_search(it).is_ok());
        let count = choices.iter().filter(|it| has(it.0)).map(|it| it.1).sum();
        found.push((Term::Choice(list.into_iter().cloned().collect()), count));
    }

    let saving = |term: &Term, count: usize| {
        // A run that starts in the middle of a construct, or may be empty, rarely has a name.
        let fragment = term.is_nullable()
            || vocabulary.is_headless(term)
            || vocabulary.starts_with_separator(term);
        let (weight, price) =
            (term.weight(), if fragment { PRICE_OF_FRAGMENT } else { PRICE_OF_RULE });
        let saving = ((count - 1) * (weight - 1)).checked_sub(price + 1)?;
        let named = (vocabulary.extent(term) > 2 || term.size() > 4)
            && (!fragment || weight > PRICE_OF_FRAGMENT)
            || matches!(term, Term::Choice(_));
        (named && term.size() > 1).then_some(if fragment { saving / 2 } else { saving })
    };
    found.retain(|(term, _)| !refused.contains(term));
    let rated = found.into_iter().filter_map(|(term, count)| Some((saving(&term, count)?, term)));
    rated.max().map(|(_, term)| term)
}

/// Whether a run closes every bracket that it opens, and no other.
fn is_whole(run: &[Term], vocabulary: &Vocabulary) -> bool {
    let depth =
        run.iter().try_fold(0usize, |depth, it| depth.checked_add_signed(vocabulary.nesting(it)));
    depth == Some(0)
}
