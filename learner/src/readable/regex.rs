//! A short regular expression for the automaton of a token.

use ostend_grammar::{Count, RuleId, TokenId};
use regex_syntax::hir::ClassUnicode;

use super::flow::Flow;
use super::pool::{Pool, START, State, Step};
use super::rules::Rules;
use super::term::{Factoring, Term};
use super::{class, prune, structure};
use crate::network::CharState;

/// An automaton can need an expression of exponential size. None larger than this is built.
const LARGEST: usize = 4_000;
/// Nor one that nests deeper than this.
const DEEPEST: usize = 100;

/// The minimal form of an automaton, or nothing if it matches no text.
pub fn minimal(states: &[CharState]) -> Option<Vec<CharState>> {
    let (mut pool, atoms) = over_atoms(states);
    prune::drop_dead_moves(&mut pool, &ostend_grammar::TokenSet::new()).ok()?;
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
    let plain = Flow::new(&pool, START, |_| Term::EMPTY);
    let candidates = [plain.shared(), plain].into_iter().filter_map(|flow| {
        let mut rules = Rules { bodies: vec![Term::EMPTY] };
        rules.bodies[0] = structure::expression(&flow, Factoring::Eager, &mut rules);
        Some(Printer { atoms: &atoms }.print(&solve(rules)?).0)
    });
    candidates.min_by_key(String::len)
}

/// Removes rules that recur only at their ends, by Arden's lemma: `r = a r | b` is `a* b`.
fn solve(mut rules: Rules) -> Option<Term> {
    while rules.bodies.len() > 1 {
        let id = RuleId(rules.bodies.len() - 1);
        let (again, done) = split(rules.bodies.pop()?, id);
        let again = again.map_or(Term::EMPTY, |it| it.repeated(Count::Any));
        let solution = Term::sequence([again, done?]);
        for body in &mut rules.bodies {
            body.substitute(id, &solution, Factoring::Eager);
            if body.size() > LARGEST || body.depth() > DEEPEST {
                return None;
            }
        }
    }
    rules.bodies.pop()
}

/// The `a` and `b` with which a term is `a rule | b`.
fn split(term: Term, rule: RuleId) -> (Option<Term>, Option<Term>) {
    if term.rules().all(|it| it != rule) {
        return (None, Some(term));
    }
    let any = |list: Vec<Term>| {
        let (again, done): (Vec<_>, Vec<_>) = list.into_iter().map(|it| split(it, rule)).unzip();
        let unite = |list: Vec<Option<Term>>| {
            let list: Vec<Term> = list.into_iter().flatten().collect();
            (!list.is_empty()).then(|| Term::choice(list, Factoring::Eager))
        };
        (unite(again), unite(done))
    };
    match term {
        Term::Token(_) | Term::Rule(_) => (Some(Term::EMPTY), None),
        Term::Choice(list) => any(list),
        Term::Repeat(body, _) => any(vec![*body, Term::EMPTY]),
        Term::Sequence(mut parts) => {
            let (again, done) = split(parts.pop().unwrap_or(Term::EMPTY), rule);
            let after_head = |last| Term::sequence(parts.iter().cloned().chain([last]));
            (again.map(after_head), done.map(after_head))
        }
    }
}

/// How tightly a piece of regular expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Choice,
    Sequence,
    Atom,
}

struct Printer<'a> {
    atoms: &'a [ClassUnicode],
}

impl Printer<'_> {
    fn print(&self, term: &Term) -> (String, Binding) {
        match term {
            Term::Sequence(parts) => {
                let runs = parts.chunk_by(|a, b| a == b || counted(b).0 == counted(a).0);
                (runs.map(|run| self.run(run)).collect(), Binding::Sequence)
            }
            Term::Repeat(..) => (self.run(std::slice::from_ref(term)), Binding::Sequence),
            _ => {
                let atom =
                    |it: &Term| if let Term::Token(id) = it { self.atoms.get(id.0) } else { None };
                let single = class::union(term.alternatives().iter().filter_map(atom));
                let single = (!class::is_empty(&single)).then(|| class::show(&single));
                let longer = term.children().iter().filter(|it| !it.is_leaf());
                let list: Vec<String> =
                    single.into_iter().chain(longer.map(|it| self.print(it).0)).collect();
                (
                    list.join("|"),
                    if term.is_token_choice() { Binding::Atom } else { Binding::Choice },
                )
            }
        }
    }

    fn within(&self, term: &Term, needed: Binding) -> String {
        let (text, binding) = self.print(term);
        if binding < needed { format!("({text})") } else { text }
    }

    /// Consecutive repeats of one body, as one.
    fn run(&self, run: &[Term]) -> String {
        let body = counted(&run[0]).0;
        let least: usize = run.iter().map(|it| counted(it).1).sum();
        let most: Option<usize> = run.iter().map(|it| counted(it).2).sum();
        let count = match (least, most) {
            (0, Some(1)) => "?".to_owned(),
            (0, None) => "*".to_owned(),
            (1, None) => "+".to_owned(),
            (_, None) => format!("{{{least},}}"),
            (_, Some(most)) if least < most => format!("{{{least},{most}}}"),
            _ => {
                let once = self.within(body, Binding::Sequence);
                if least == 1 || once.len() * least <= 4 {
                    return once.repeat(least);
                }
                format!("{{{least}}}")
            }
        };
        self.within(body, Binding::Atom) + &count
    }
}

/// A term as a body with its least and greatest count: `(x (x x?)?)?` is up to three `x`.
fn counted(term: &Term) -> (&Term, usize, Option<usize>) {
    match term {
        Term::Repeat(body, Count::Optional) => {
            if let [once, more] = body.parts()
                && let (same, 0, most) = counted(more)
                && same == once
            {
                return (once, 0, most.map(|most| most + 1));
            }
            (body, 0, Some(1))
        }
        Term::Repeat(body, count) => (body, usize::from(*count == Count::AtLeastOne), None),
        _ => (term, 1, Some(1)),
    }
}
