//! Rewrites rules into those that the language's author would have written.

use ostend_grammar::{Count, RuleId};

use super::rules::Rules;
use super::term::{Factoring, Term, common_ending};
use super::vocabulary::{Class, Vocabulary};
use super::{graph, share};

/// A rule that mentions more tokens and rules than this is hard to take in.
const LARGEST_RULE: usize = 12;
/// The largest ending that alternatives each get a copy of.
const SHORT_ENDING: usize = 3;
/// The largest item of a list whose suffixes are moved into it, which copies them.
const LARGEST_ITEM: usize = 200;

pub fn polish(rules: &mut Rules, vocabulary: &Vocabulary) {
    let needless = |body: &Term, uses: usize| uses == 1 || body.size() == 1;
    rules.inline(|body, uses| needless(body, uses) || body.weight() <= 3 && uses < 20);
    rules.rewrite(|term| close_constructs(term, vocabulary));
    rules.rewrite(nest_loops);
    recurse_on_prefixes(rules, vocabulary);
    for _ in 0..2 {
        share::share(rules, vocabulary);
        rules.inline(needless);
    }
    let mut index = 0;
    while index < rules.bodies.len() {
        name_constructs(rules, index, vocabulary);
        index += 1;
    }
    rules.inline(|body, _| body.is_leaf());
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

/// `x (suffix | op x)*` is `x suffix* (op x suffix*)*`.
fn nest_loops(term: Term) -> Term {
    let Term::Sequence(parts) = term else { return term };
    let mut list: Vec<Term> = Vec::new();
    for part in parts {
        if let Term::Repeat(body, Count::Any) = &part
            && let Some(length) =
                body.children().iter().map(|it| common_ending(&list, it.parts())).max()
            && let item = list[list.len() - length..].to_vec()
            && (1..=LARGEST_ITEM).contains(&item.iter().map(Term::size).sum())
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

/// In a recursive rule, `("while" test)* other` is better told as `r = "while" test r | other`.
fn recurse_on_prefixes(rules: &mut Rules, vocabulary: &Vocabulary) {
    let recursive = graph::on_cycle(&rules.graph());
    let mut made = Vec::new();
    for index in (0..recursive.len()).filter(|&index| recursive[index]) {
        let body = std::mem::replace(&mut rules.bodies[index], Term::EMPTY);
        rules.bodies[index] = body.rewrite(Factoring::Gentle, &mut |term| {
            let [Term::Repeat(prefix, Count::Any), rest @ ..] = term.parts() else { return term };
            let is_header = |it: &Term| it.size() > 1 && !vocabulary.ends_with_terminator(it);
            let length = if matches!(rest, [Term::Choice(_), ..]) { 1 } else { rest.len() };
            let base = Term::sequence(rest[..length].to_vec());
            let has_header = prefix.alternatives().iter().any(is_header);
            if base.is_nullable() || !has_header || vocabulary.closes(&base) {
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

/// Gives a rule of its own to each part of a body that a reader would have a word for.
fn name_constructs(rules: &mut Rules, index: usize, vocabulary: &Vocabulary) {
    let body = std::mem::replace(&mut rules.bodies[index], Term::EMPTY);
    let crowded = body.size() > LARGEST_RULE;
    let mut namer = Constructs { rules, vocabulary, crowded };
    let named = match body {
        Term::Choice(list) => namer.alternatives(list),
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
        let keyword = self.vocabulary.keyword(&term.parts()[0]).is_some();
        term.size() >= 3 || keyword && term.parts().len() > 1
    }

    fn alternatives(&mut self, list: Vec<Term>) -> Term {
        let named = list
            .into_iter()
            .map(|it| if self.is_construct(&it) { self.rules.lift(it) } else { it });
        Term::any_of(named.collect::<Vec<_>>())
    }

    /// The term with its constructs lifted, though not itself.
    fn inside(&mut self, term: Term) -> Term {
        match term {
            Term::Sequence(parts) => {
                Term::Sequence(parts.into_iter().map(|it| self.part(it, None)).collect())
            }
            Term::Repeat(body, count) => self.part(*body, Some(count)).repeated(count),
            Term::Choice(list) => self.alternatives(list),
            leaf => leaf,
        }
    }

    /// A part of a sequence, or the body of a repeat with this count.
    fn part(&mut self, term: Term, count: Option<Count>) -> Term {
        let looped = count.is_some_and(|count| count != Count::Optional);
        let lifted = match &term {
            Term::Choice(list) => {
                let constructs = list.iter().filter(|it| self.is_construct(it)).count();
                term.size() > 6 || constructs > 0 && (looped || list.len() > 2 || self.crowded)
            }
            Term::Sequence(_) if self.vocabulary.starts_with_separator(&term) => term.size() > 6,
            Term::Sequence(_) if looped => term.size() >= 3,
            Term::Repeat(letter, Count::AtLeastOne) => {
                self.vocabulary.class(letter) == Some(Class::Letter)
            }
            Term::Sequence(_) => term.size() > if self.crowded { 3 } else { 6 },
            _ => false,
        };
        if lifted { self.rules.lift(term) } else { self.inside(term) }
    }
}
