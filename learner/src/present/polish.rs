//! Rewrites rules into those that the language's author would have written.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{Count, RuleId};

use super::names::nameless;
use super::rules::Rules;
use super::term::{Factoring, Term, common_ending};
use super::vocabulary::Vocabulary;
use super::{constructs, share};
use crate::network::graph;

/// The largest ending that alternatives each get a copy of.
const SHORT_ENDING: usize = 3;
/// The largest rest of a statement that is spelled out after each keyword.
const SHORT_REST: usize = 4;
/// The largest item of a list whose suffixes are moved into it, which copies them.
const LARGEST_ITEM: usize = 200;

/// Nobody will read a grammar that weighs more than this, so it is left as it is.
const LARGEST_GRAMMAR: usize = 12_000;
/// A rule that weighs no more than this is spelled out at first, unless it has this many uses.
const LIGHT_RULE: usize = 3;
const MANY_USES: usize = 20;
/// Inlining shows further repeats, so they are shared this often.
const ROUNDS_OF_SHARING: usize = 2;

/// Rules with the same language, in which each list and construct stands once.
pub fn polish(mut grammar: Rules, vocabulary: &Vocabulary) -> Rules {
    let rules = &mut grammar;
    rules.sort();
    if rules.weight() > LARGEST_GRAMMAR {
        return grammar;
    }
    let needless = |body: &Term, uses: usize| uses == 1 || body.size() == 1;
    rules.inline(|body, uses| {
        needless(body, uses) || body.weight() <= LIGHT_RULE && uses < MANY_USES
    });
    close_rules(rules, vocabulary);
    rules.rewrite(|term| close_constructs(term, vocabulary));
    rules.rewrite(nest_loops);
    rules.rewrite(|term| separate_lines(term, vocabulary));
    recurse_on_prefixes(rules, vocabulary);
    turn_tail_lists(rules);
    for _ in 0..ROUNDS_OF_SHARING {
        share::share(rules, vocabulary);
        rules.inline(needless);
        rules.rewrite(|term| join_empty_brackets(term, vocabulary));
    }
    allow_empty(rules);
    take_first_rounds(rules);
    constructs::lift_all(rules, vocabulary);
    rules.sort();
    nameless::spell_out_choices(rules, vocabulary);
    constructs::lift_all(rules, vocabulary);
    let tails = share::list_tails(rules);
    let items = tails
        .keys()
        .filter_map(|tail| if let Some(Term::Rule(id)) = tail.last() { Some(id.0) } else { None });
    let items: BTreeSet<Term> = items.map(|id| rules.bodies[id].clone()).collect();
    rules.inline(|body, uses| {
        let slight =
            vocabulary.extent(body) <= 2 && body.size() <= 3 && !matches!(body, Term::Choice(_));
        let meant = items.contains(body)
            || constructs::is_letters(body, vocabulary)
            || vocabulary.is_keyword_led(body)
            || vocabulary.is_prefixed(body);
        body.is_leaf() || slight && !meant && !body.is_nullable() && (uses > 1 || body.size() == 1)
    });
    spell_after_keywords(rules, vocabulary);
    nameless::spell_out_parts(rules, vocabulary);
    grammar
}

/// Spells out a short rule that is only ever the rest of a statement, as in `"let" assignment`.
fn spell_after_keywords(rules: &mut Rules, vocabulary: &Vocabulary) {
    let mut rests: BTreeMap<&Term, usize> = BTreeMap::new();
    for body in &rules.bodies {
        if let [keyword, Term::Rule(rest)] = body.parts()
            && vocabulary.keyword(keyword).is_some()
        {
            *rests.entry(&rules.bodies[rest.0]).or_default() += 1;
        }
    }
    let is_short =
        |body: &Term| body.size() <= SHORT_REST && body.parts().iter().all(Term::is_leaf);
    let rests = rests.into_iter().filter(|it| {
        is_short(it.0) && it.0.parts().first().is_some_and(|it| vocabulary.nesting(it) == 0)
    });
    let rests = BTreeMap::from_iter(rests.map(|(body, uses)| (body.clone(), uses)));
    rules.inline(|body, uses| rests.get(body) == Some(&uses));
}

/// Starts a list with a trailing separator at its item: `x r?` with `r = "," (x r?)?` becomes
/// `list = x ("," list?)?`.
fn turn_tail_lists(rules: &mut Rules) {
    for index in 0..rules.bodies.len() {
        let again = Term::Rule(RuleId(index)).repeated(Count::Optional);
        if let [separator, Term::Repeat(more, Count::Optional)] = rules.bodies[index].parts()
            && let [first, .., last] = more.parts()
            && separator.is_token_choice()
            && *last == again
            && !more.is_nullable()
            && !first.is_token_choice()
        {
            let (list, others) = ((**more).clone(), rules.bodies.len());
            let reference = rules.lift(list.clone());
            share::replace(&mut rules.bodies[..others], &list, &reference);
        }
    }
    rules.inline(|_, uses| uses == 1);
}

/// Lets a rule that is always optional match nothing, if its body then reads better: `a* b?` for
/// `a+ b? | b`. Its uses keep their `?` until the grammar is written, so that terms stay regular.
fn allow_empty(rules: &mut Rules) {
    let mut required = vec![0isize; rules.bodies.len()];
    for term in rules.bodies.iter().flat_map(Term::preorder) {
        match term {
            Term::Rule(id) => required[id.0] += 1,
            Term::Repeat(body, Count::Optional) => body
                .parts()
                .iter()
                .filter(|_| body.is_leaf())
                .flat_map(Term::rules)
                .for_each(|id| required[id.0] -= 1),
            _ => {}
        }
    }
    let always_optional = |index: usize| required[index] == 0 && !rules.is_subject(RuleId(index));
    for index in Vec::from_iter((1..required.len()).filter(|&index| always_optional(index))) {
        let optional = Term::choice([rules.bodies[index].clone(), Term::EMPTY], Factoring::Gentle);
        if !matches!(optional, Term::Repeat(_, Count::Optional)) {
            rules.bodies[index] = optional;
            if rules.bodies[0] == Term::Rule(RuleId(index)).repeated(Count::Optional) {
                rules.bodies[0] = Term::Rule(RuleId(index));
            }
        }
    }
    rules.inline(|_, _| false);
    let start = rules.bodies[0].clone();
    if start.is_nullable() && start.size() > 1 && !rules.is_pinned(RuleId(0)) {
        let reference = Term::Rule(RuleId(0)).repeated(Count::Optional);
        share::replace(&mut rules.bodies[1..], &start, &reference);
    }
}

/// Gives a loop the first round that stands before every use of its rule: `x r` with `r = x* y?`
/// becomes `r = x+ y?`.
fn take_first_rounds(rules: &mut Rules) {
    for rule in (1..rules.bodies.len()).map(RuleId) {
        let body = &rules.bodies[rule.0];
        let [Term::Repeat(round, Count::Any), ..] = body.parts() else { continue };
        let (reference, first) = (Term::Rule(rule), (**round).clone());
        let used = reference.clone().optional_if(body.is_nullable());
        let both = Term::sequence([first.clone(), used]);
        let terms = || rules.bodies.iter().flat_map(Term::preorder);
        let runs = terms().flat_map(|it| it.parts().windows(both.parts().len()));
        if runs.filter(|it| *it == both.parts()).count()
            == terms().filter(|it| **it == reference).count()
            && first.rules().all(|it| it != rule)
            && rules.table_with(rule).is_none()
            && !rules.is_pinned(rule)
        {
            share::replace(&mut rules.bodies, &both, &reference);
            let body = std::mem::replace(&mut rules.bodies[rule.0], Term::EMPTY);
            rules.bodies[rule.0] = Term::sequence([first, body]);
        }
    }
}

/// Moves a closing bracket that follows every use of a rule into the rule, which has opened it.
fn close_rules(rules: &mut Rules, vocabulary: &Vocabulary) {
    for rule in (1..rules.bodies.len()).map(RuleId) {
        let (reference, terms) =
            (Term::Rule(rule), || rules.bodies.iter().flat_map(Term::preorder));
        let pairs = terms().flat_map(|it| it.parts().windows(2)).filter(|it| it[0] == reference);
        let next = Vec::from_iter(pairs.map(|pair| &pair[1]));
        if let Some(&closer) = next.first()
            && next.iter().filter(|&&it| it == closer).count()
                == terms().filter(|it| **it == reference).count()
            && vocabulary.nesting(closer) < 0
            && vocabulary.left_open(&rules.bodies[rule.0]) > 0
            && !rules.is_pinned(rule)
        {
            let closer = closer.clone();
            let closed = Term::Sequence(vec![reference.clone(), closer.clone()]);
            share::replace(&mut rules.bodies, &closed, &reference);
            let body = std::mem::replace(&mut rules.bodies[rule.0], Term::EMPTY);
            rules.bodies[rule.0] = Term::sequence([body, closer]);
        }
    }
}

/// Gives alternatives back the endings that minimising took from them: their closing brackets, and
/// the few last tokens of a statement.
fn close_constructs(term: Term, vocabulary: &Vocabulary) -> Term {
    let led = |it: &&Term| it.size() > 1 && vocabulary.keyword(&it.parts()[0]).is_some();
    let is_statements =
        |it: &Term| it.alternatives().iter().filter(led).count() * 2 > it.alternatives().len();
    match term {
        Term::Sequence(parts) => {
            let count = parts.len();
            let mut list: Vec<Term> = Vec::new();
            for (index, part) in parts.into_iter().enumerate() {
                let closer = index + 1 == count && vocabulary.keyword(&part).is_some();
                let wants = |last: &mut Term| {
                    let open = last.alternatives().iter().any(|it| vocabulary.left_open(it) > 0);
                    matches!(last, Term::Choice(_))
                        && part.size() <= SHORT_ENDING
                        && (open || closer && is_statements(last))
                };
                match list.pop_if(wants) {
                    Some(choice) => {
                        let close = |it: &Term| {
                            close_constructs(Term::sequence([it.clone(), part.clone()]), vocabulary)
                        };
                        list.push(Term::any_of(choice.alternatives().iter().map(close)));
                    }
                    None => list.push(part),
                }
            }
            Term::sequence(list)
        }
        Term::Choice(list) => Term::any_of(list.into_iter().flat_map(|alternative| {
            let (heads, ending) = match alternative.parts() {
                [Term::Repeat(head, Count::Optional), ending @ ..] if !head.is_token_choice() => {
                    let heads = if is_statements(head) {
                        head.alternatives()
                    } else {
                        std::slice::from_ref(&**head)
                    };
                    ([heads, &[Term::EMPTY]].concat(), ending)
                }
                [head @ Term::Choice(heads), ending @ ..] if is_statements(head) => {
                    (heads.clone(), ending)
                }
                _ => return vec![alternative],
            };
            let flat =
                ending.iter().all(|it| it.size() == 1) && ending.last().is_some_and(Term::is_leaf);
            if ending.len() > SHORT_ENDING || !flat {
                return vec![alternative];
            }
            heads.into_iter().map(|head| Term::sequence([&[head], ending].concat())).collect()
        })),
        other => other,
    }
}

/// `"(" ")" | "(" list ")"` is `"(" list? ")"`.
fn join_empty_brackets(term: Term, vocabulary: &Vocabulary) -> Term {
    let Term::Choice(list) = &term else { return term };
    let mut pairs = list.iter().flat_map(|empty| list.iter().map(move |full| (empty, full)));
    let joined = pairs.find_map(|(empty, full)| match (empty.parts(), full.parts()) {
        ([open, close], [first, inside @ .., last])
            if (open, close) == (first, last)
                && !inside.is_empty()
                && vocabulary.nesting(open) > 0
                && vocabulary.nesting(close) < 0 =>
        {
            let inside =
                Term::choice([Term::sequence(inside.to_vec()), Term::EMPTY], Factoring::Gentle);
            let others = list.iter().filter(|&it| it != empty && it != full).cloned();
            Some(Term::any_of(others.chain([Term::sequence([
                open.clone(),
                inside,
                close.clone(),
            ])])))
        }
        _ => None,
    });
    joined.map_or(term, |it| join_empty_brackets(it, vocabulary))
}

/// `x (suffix | op x)*` is `x suffix* (op x suffix*)*`.
fn nest_loops(term: Term) -> Term {
    let Term::Sequence(parts) = term else { return term };
    let mut list: Vec<Term> = Vec::new();
    for part in parts {
        if let Term::Repeat(body, Count::Any) = &part
            && let Some(length) =
                body.children().iter().map(|it| common_ending(&list, it.parts())).max()
            && let item = list[list.len() - length..].to_vec()
            && item.iter().map(Term::size).sum::<usize>() <= LARGEST_ITEM
            && !matches!(item[..], [Term::Token(_)])
            && !item.iter().all(Term::is_nullable)
            && let (again, suffixes) = body
                .alternatives()
                .iter()
                .cloned()
                .partition::<Vec<_>, _>(|it| it.parts().ends_with(&item))
            && !suffixes.is_empty()
            && !again.is_empty()
        {
            let suffixes = Term::choice(suffixes, Factoring::Gentle).repeated(Count::Any);
            let again = Term::sequence([Term::choice(again, Factoring::Gentle), suffixes.clone()]);
            list.extend([suffixes, again.repeated(Count::Any)]);
        } else {
            list.push(part);
        }
    }
    Term::sequence(list)
}

/// `x (("," | NEWLINE) x)*` is a list of lines: `x ("," x)* (NEWLINE x ("," x)*)*`.
fn separate_lines(term: Term, vocabulary: &Vocabulary) -> Term {
    let Term::Sequence(parts) = term else { return term };
    let mut list: Vec<Term> = Vec::new();
    for part in parts {
        if let Term::Repeat(body, Count::Any) = &part
            && let [Term::Choice(separators), item @ ..] = body.parts()
            && !item.is_empty()
            && list.ends_with(item)
            && item.iter().map(Term::size).sum::<usize>() <= LARGEST_ITEM
            && let (ends, others) = separators
                .iter()
                .cloned()
                .partition::<Vec<_>, _>(|it| vocabulary.mark(it) == Some("\n"))
            && !ends.is_empty()
            && !others.is_empty()
        {
            let more = |separators, rest: &[Term]| {
                Term::sequence([&[Term::any_of(separators)], item, rest].concat())
                    .repeated(Count::Any)
            };
            let rest_of_line = more(others, &[]);
            list.extend([rest_of_line.clone(), more(ends, &[rest_of_line])]);
        } else {
            list.push(part);
        }
    }
    Term::sequence(list)
}

/// In a recursive rule, `("while" test)* other` is better told as `r = "while" test r | other`.
fn recurse_on_prefixes(rules: &mut Rules, vocabulary: &Vocabulary) {
    let recursive = graph::on_cycle(&rules.graph());
    let mut made = Vec::new();
    for index in (0..recursive.len()).filter(|&index| recursive[index]) {
        let body = std::mem::replace(&mut rules.bodies[index], Term::EMPTY);
        let size = body.size();
        rules.bodies[index] = body.rewrite(Factoring::Gentle, &mut |term| {
            let [Term::Repeat(prefix, Count::Any), rest @ ..] = term.parts() else { return term };
            let length = if matches!(rest, [Term::Choice(_), ..]) { 1 } else { rest.len() };
            let base = Term::sequence(rest[..length].to_vec());
            let is_header = |it: &Term| {
                let led =
                    vocabulary.keyword(&it.parts()[0]).is_some() && matches!(base, Term::Choice(_));
                it.size() > 1
                    && vocabulary.mark(&it.parts()[0]) != Some("@")
                    && !vocabulary.ends_with_terminator(it)
                    && (led || term.size() == size)
            };
            // In `("." NAME | "[" expr "]")* "=" expr`, the rounds go on with what came before.
            let goes_on = |it: &Term| matches!(vocabulary.mark(&it.parts()[0]), Some("." | ","));
            let ways = prefix.alternatives();
            if base.is_nullable() || !ways.iter().any(is_header) || ways.iter().any(goes_on) {
                return term;
            }
            let rule = Term::Rule(RuleId(rules.bodies.len()));
            let again = |it: &Term| Term::sequence([it.clone(), rule.clone()]);
            let alternatives = prefix.alternatives().iter().map(again).chain([base]);
            rules.add(Term::choice(alternatives, Factoring::Gentle));
            made.push(((**prefix).clone(), Term::sequence(rest[..length].to_vec()), rule.clone()));
            Term::sequence([rule].into_iter().chain(rest[length..].to_vec()))
        });
    }
    for (prefix, base, rule) in made {
        for (count, first) in [(Count::Any, Term::EMPTY), (Count::AtLeastOne, prefix.clone())] {
            let looped = Term::sequence([prefix.clone().repeated(count), base.clone()]);
            share::replace(&mut rules.bodies, &looped, &Term::sequence([first, rule.clone()]));
        }
    }
}
