//! A short regular expression for the automaton of a token.

mod eliminate;
mod factor;
mod print;

use ostend_grammar::{CharDfa, Count, Pattern, RuleId, TokenId, TokenSet};
use regex_syntax::hir::ClassUnicode;

use self::print::Printer;
use super::flow::Flow;
use super::pool::{Pool, START, State, Step};
use super::rules::Rules;
use super::term::{Factoring, Term};
use super::{class, prune, structure};
use crate::network::{CharState, StateId};

/// An automaton can need an expression of exponential size. None larger than this is built.
const LARGEST: usize = 4_000;
/// Nor one that nests deeper than this.
const DEEPEST: usize = 100;
/// Up to this many states, eliminating them one by one is worth a try.
const SMALL: usize = 8;
/// It is worth one in the best order too, up to this many, if every expression so far costs more.
const MOST_STATES: usize = 300;
const TANGLED: usize = 100;
/// An expression that costs no more than this is not split.
const SIMPLE: usize = 32;
/// How many times over an automaton may be split.
const MOST_SPLITS: usize = 5;
/// The largest expression that is searched for needless parts.
const LARGEST_TIDIED: usize = 250;

/// The minimal form of an automaton, or nothing if it matches no text.
pub fn minimal(states: &[CharState]) -> Option<Vec<CharState>> {
    let (mut pool, atoms) = over_atoms(states);
    prune::drop_dead_moves(&mut pool, &TokenSet::new()).ok()?;
    let edges = |state: &State| {
        let groups = state.groups().into_iter();
        groups
            .map(|(step, on)| (class::union(on.iter().map(|it| &atoms[it.0])), step.target))
            .collect()
    };
    Some(
        pool.states
            .iter()
            .map(|it| CharState { accepting: it.accepting, edges: edges(it) })
            .collect(),
    )
}

fn over_atoms(states: &[CharState]) -> (Pool, Vec<ClassUnicode>) {
    let atoms = class::atoms(states.iter().flat_map(|state| &state.edges).map(|edge| &edge.0));
    let convert = |state: &CharState| {
        let moves = atoms.iter().enumerate().filter_map(|(index, atom)| {
            let sample = class::chars(atom).next()?;
            let edge = state.edges.iter().find(|edge| class::contains(&edge.0, sample))?;
            Some((TokenId(index), Step::to(edge.1)))
        });
        State { accepting: state.accepting, moves: moves.collect() }
    };
    (Pool { states: states.iter().map(convert).collect() }, atoms)
}

/// The expression of a [`minimal`] automaton, unless it is too large to write.
pub fn show(states: &[CharState]) -> Option<String> {
    let (pool, atoms) = over_atoms(states);
    let printer = Printer::new(atoms);
    Some(printer.text(&best(&pool, &printer, 0)?))
}

/// The expression for any text from `open` to the first `close`.
pub fn delimited(open: &str, close: &str) -> Option<String> {
    let close = Vec::from_iter(close.chars());
    let (own, all) = (class::of(close.iter().copied()), class::range('\0', char::MAX));
    // State `n` has read the first `n` characters of the closer.
    let state = |read: usize| {
        let target = |c: char| {
            let text = [&close[..read], &[c]].concat();
            StateId((0..=text.len()).rfind(|&it| text.ends_with(&close[..it])).unwrap_or(0))
        };
        let edges = class::chars(&own).map(|c| (class::of([c]), target(c)));
        let edges = edges.chain([(class::without(&all, &own), START)]).collect();
        CharState { accepting: false, edges }
    };
    let end = CharState { accepting: true, edges: Vec::new() };
    let states = Vec::from_iter((0..close.len()).map(state).chain([end]));
    Some(format!("{}{}", regex_syntax::escape(open), show(&states)?))
}

/// The same as [`show`], with a longer search for a short one.
pub fn show_briefly(states: &[CharState]) -> Option<String> {
    let (pool, atoms) = over_atoms(states);
    let stand_ins = ('\u{4E00}'..).step_by(2).take(atoms.len()).map(|c| class::of([c]));
    let (plain, printer) = (Printer::new(stand_ins.collect()), Printer::new(atoms));
    let term = without_slack(best(&pool, &printer, MOST_SPLITS)?, &plain);
    let term = term.rewrite(Factoring::Eager, &mut |it| open_loop(it, &printer));
    Some(printer.text(&term.rewrite(Factoring::Eager, &mut |it| join_heads(it, &printer))))
}

/// `a b | a c` is `a (b | c)`, which is kept if it reads better.
fn join_heads(term: Term, printer: &Printer) -> Term {
    let Term::Choice(list) = &term else { return term };
    let joined = list.iter().filter(|it| it.parts().len() > 1).find_map(|first| {
        let head = &first.parts()[..1];
        let (own, others): (Vec<_>, Vec<_>) =
            list.iter().partition(|it| it.parts().starts_with(head));
        let tails = (own.len() > 1)
            .then(|| own.iter().map(|it| Term::sequence(it.parts()[1..].to_vec())))?;
        let tails = join_heads(Term::choice(tails, Factoring::Eager), printer);
        let both = Term::sequence([head[0].clone(), tails]);
        Some(Term::any_of(others.into_iter().cloned().chain([both])))
            .filter(|it| printer.cost(it) <= printer.cost(&term))
    });
    joined.map_or(term, |it| join_heads(it, printer))
}

/// Drops each optional part and alternative that adds no text. Splitting leaves some behind.
fn without_slack(mut term: Term, printer: &Printer) -> Term {
    if term.size() > LARGEST_TIDIED {
        return term;
    }
    let automaton = |term: &Term| CharDfa::new(&Pattern::Regex(printer.text(term))).ok();
    let Some(wanted) = automaton(&term) else { return term };
    let mut tried = 0;
    while let Some(shorter) = omission(&term, &mut tried.clone()) {
        if automaton(&shorter).as_ref() == Some(&wanted) {
            term = shorter;
        } else {
            tried += 1;
        }
    }
    term
}

/// The term without one of its optional parts or longer alternatives, after passing over so many.
fn omission(term: &Term, skipped: &mut usize) -> Option<Term> {
    term.children().iter().enumerate().find_map(|(index, child)| {
        let removable = match term {
            Term::Sequence(_) => child.is_nullable(),
            Term::Choice(_) => !child.is_leaf(),
            _ => false,
        };
        let mut list = term.children().to_vec();
        if removable && *skipped == 0 {
            list.remove(index);
        } else {
            *skipped -= usize::from(removable);
            list[index] = omission(child, skipped)?;
        }
        Some(match term {
            Term::Repeat(_, count) => Term::sequence(list).repeated(*count),
            Term::Choice(_) => Term::choice(list, Factoring::Eager),
            _ => Term::sequence(list),
        })
    })
}

/// The most readable of the expressions that several methods give.
fn best(pool: &Pool, printer: &Printer, splits: usize) -> Option<Term> {
    let plain = Flow::new(pool, START, |_| Term::EMPTY);
    let structured = [plain.shared(), plain].map(|flow| {
        let mut rules = Rules::of(vec![Term::EMPTY]);
        rules.bodies[0] = structure::expression(&flow, Factoring::Eager, &mut rules);
        rules
    });
    let systems = structured.into_iter().chain(
        (pool.states.len() <= SMALL).then(|| structure::rule_per_state(pool, Factoring::Eager)),
    );
    let tidy = |term: Term| term.rewrite(Factoring::Eager, &mut |it| separate_runs(join_loops(it)));
    let mut found = Vec::from_iter(systems.filter_map(solve).map(tidy));
    if pool.states.len() <= MOST_STATES && found.iter().all(|it| printer.cost(it) > TANGLED) {
        found.extend(eliminate::eliminate(pool, &[]).map(tidy));
    }
    if splits > 0
        && pool.states.len() <= MOST_STATES
        && found.iter().all(|it| printer.cost(it) > SIMPLE)
    {
        // A date is best cut after its marks, into whole fields.
        let mut late = Vec::from_iter(pool.states.iter().map(|state| state.accepting));
        for (&atom, step) in pool.states.iter().flat_map(|state| &state.moves) {
            late[step.target.0] |= printer.is_mark(atom);
        }
        found.extend(eliminate::eliminate(pool, &late).map(tidy));
    }
    let direct = found.into_iter().min_by_key(|it| printer.cost(it));
    let cost = direct.as_ref().map_or(usize::MAX, |it| printer.cost(it));
    let factored = || {
        let factors = factor::split(pool)?;
        let part = |pool: &Pool| best(pool, printer, splits - 1);
        let both = Term::sequence([part(&factors.head)?, part(&factors.tail)?]);
        let rest = factors.rest.as_ref().map_or(Some(None), |rest| part(rest).map(Some))?;
        Some(Term::choice([both].into_iter().chain(rest), Factoring::Eager))
    };
    let factored = (cost > SIMPLE && splits > 0).then(factored).flatten();
    factored.filter(|it| printer.cost(it) < cost - cost / 8).or(direct)
}

/// `a* (b a*)*` is `(a | b)*`.
fn join_loops(term: Term) -> Term {
    let Term::Sequence(parts) = term else { return term };
    let mut list: Vec<Term> = Vec::new();
    for part in parts {
        if let Term::Repeat(body, Count::Any) = &part
            && let [.., before @ Term::Repeat(a, Count::Any)] = &list[..]
            && let Some(b) = body.without_ending(std::slice::from_ref(before))
            && a.is_token_choice()
            && b.is_token_choice()
        {
            let both = Term::choice([(**a).clone(), b], Factoring::Eager);
            list.pop();
            list.push(both.repeated(Count::Any));
        } else {
            list.push(part);
        }
    }
    Term::sequence(list)
}

/// `(b a*)+` is `b (a | b)*`: in a comment, one character of some kind and then any. It is kept
/// unless `a | b` is much the longer class.
fn open_loop(term: Term, printer: &Printer) -> Term {
    if let Term::Repeat(body, count @ (Count::Any | Count::AtLeastOne)) = &term
        && let [b, Term::Repeat(a, Count::Any)] = body.parts()
        && a.is_token_choice()
        && b.is_token_choice()
        && let both = Term::choice([(**a).clone(), b.clone()], Factoring::Eager)
        && printer.cost(&both) <= 2 * printer.cost(a)
    {
        let run = Term::sequence([b.clone(), both.repeated(Count::Any)]);
        return if *count == Count::Any { run.repeated(Count::Optional) } else { run };
    }
    term
}

/// `x (s? x)*` is better known as `x+ (s x+)*`.
fn separate_runs(term: Term) -> Term {
    let Term::Sequence(parts) = term else { return term };
    let mut list: Vec<Term> = Vec::new();
    for part in parts {
        if let Term::Repeat(body, Count::Any) = &part
            && let [Term::Repeat(separator, Count::Optional), item] = body.parts()
            && list.pop_if(|last| last == item).is_some()
        {
            let run = item.clone().repeated(Count::AtLeastOne);
            let more = Term::sequence([(**separator).clone(), run.clone()]);
            list.extend([run, more.repeated(Count::Any)]);
        } else {
            list.push(part);
        }
    }
    Term::sequence(list)
}

/// Removes rules that recur only at their ends.
fn solve(mut rules: Rules) -> Option<Term> {
    while rules.bodies.len() > 1 {
        let id = RuleId(rules.bodies.len() - 1);
        let solution = rules.bodies.pop()?.looped(id, Factoring::Eager)?;
        for body in &mut rules.bodies {
            body.substitute(id, &solution, Factoring::Eager);
            if body.size() > LARGEST || body.depth() > DEEPEST {
                return None;
            }
        }
    }
    rules.bodies.pop()
}
