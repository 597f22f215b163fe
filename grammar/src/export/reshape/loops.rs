//! Turns recursion by tail calls into loops: `list = item ("," list)?` becomes `item ("," item)*`.
//!
//! Our parsers take such a list at any length, while others spend stack on each item. Productions
//! that end by calling each other are a finite automaton whose edges are terms, and eliminating its
//! states leaves loops and no cycle of tail calls.

use std::collections::HashMap;

use crate::export::Result;
use crate::export::cycles::cycles;
use crate::export::paths::{Graph, Point};
use crate::export::productions::{Origin, Productions};
use crate::export::term::{ProductionId, Term};

/// Where choice is ordered, the branches on the way to a tail call must exclude each other.
pub(in crate::export) fn tail_calls_to_loops(mut out: Productions) -> Result<Productions> {
    let callees = |id: usize| Vec::from_iter(tail_calls(&out.list[id].body).iter().map(|it| it.0));
    for members in cycles(&Vec::from_iter((0..out.list.len()).map(callees))) {
        let members = Vec::from_iter(members.into_iter().map(ProductionId));
        let states = members.iter().enumerate().map(|(state, &id)| (Term::Call(id), state));
        let mut automaton = Automaton {
            graph: Graph::default(),
            states: states.collect(),
            ranks: vec![Rank::Tokens; members.len()],
            out: &out,
        };
        for (state, id) in members.iter().enumerate() {
            automaton.add(state, &out.list[id.0].body, false)?;
        }
        let Automaton { graph, ranks, .. } = automaton;
        let origin = out.list[members[0].0].origin;
        let equations = graph.equations(|state| ranks[state], |term| out.share(origin, term))?;

        let mut solved = HashMap::from([(Point::Exit(0), Term::EMPTY)]);
        for (state, paths) in equations.into_iter().rev() {
            let paths =
                paths.into_iter().map(|(to, path)| Term::sequence([path, solved[&to].clone()]));
            let body = Term::choice(paths).left_factored();
            let term = match members.get(state) {
                Some(&id) => {
                    out.list[id.0].body = body;
                    Term::Call(id)
                }
                None => out.share(origin, body),
            };
            solved.insert(Point::State(state), term);
        }
    }
    Ok(out.tidy())
}

fn tail_calls(term: &Term) -> Vec<ProductionId> {
    match term {
        Term::Call(id) => vec![*id],
        Term::Sequence(parts) => {
            parts.iter().rfind(|&it| *it != Term::Forget).map(tail_calls).unwrap_or_default()
        }
        Term::Choice(_) | Term::Repeat(_, 0, Some(1)) => {
            term.children().iter().flat_map(tail_calls).collect()
        }
        _ => Vec::new(),
    }
}

/// What it takes to read an edge. States are eliminated in the order of their costliest way in, so
/// that loops start after a phrase. A parser that backs out of `(item ",")*` reads the last item
/// twice, and so takes exponential time on nested lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Tokens,
    OtherRule,
    Recursion,
}

struct Automaton<'p> {
    graph: Graph,
    /// A state is what is left to read. The first ones are the calls of the cycle's productions.
    states: HashMap<Term, usize>,
    ranks: Vec<Rank>,
    out: &'p Productions,
}

impl Automaton<'_> {
    /// Adds the edges for reading `term` in `state`. If the production `forgets` a kept text at its
    /// end, it now does so before its tail call.
    fn add(&mut self, state: usize, term: &Term, forgets: bool) -> Result<()> {
        let from = Point::State(state);
        let forget = if forgets { Term::Forget } else { Term::EMPTY };
        if !tail_calls(term).into_iter().any(|id| self.is_member(id)) {
            return self.graph.add(from, Point::Exit(0), Term::sequence([term.clone(), forget]));
        }
        match term {
            Term::Sequence(parts) => match &parts[..] {
                [rest @ .., Term::Forget] => self.add(state, &Term::sequence(rest.to_vec()), true),
                [head @ .., last] => {
                    let (head, to) = (Term::sequence(head.to_vec()), self.state(last, forgets)?);
                    self.ranks[to] = self.ranks[to].max(self.rank(&head));
                    self.graph.add(from, Point::State(to), head)
                }
                [] => Ok(()),
            },
            Term::Choice(all) => all.iter().try_for_each(|it| self.add(state, it, forgets)),
            Term::Repeat(body, ..) => {
                [body, &Term::EMPTY].into_iter().try_for_each(|it| self.add(state, it, forgets))
            }
            call => self.graph.add(from, Point::State(self.states[call]), forget),
        }
    }

    fn state(&mut self, rest: &Term, forgets: bool) -> Result<usize> {
        let key = Term::sequence([rest.clone()].into_iter().chain(forgets.then_some(Term::Forget)));
        let fresh = self.ranks.len();
        let state = *self.states.entry(key).or_insert(fresh);
        if state == fresh {
            self.ranks.push(Rank::Tokens);
            self.add(state, rest, forgets)?;
        }
        Ok(state)
    }

    fn is_member(&self, id: ProductionId) -> bool {
        self.states.contains_key(&Term::Call(id))
    }

    fn rank(&self, edge: &Term) -> Rank {
        let ranks = edge.walk().map(|term| match *term {
            Term::Call(id) if self.is_member(id) => Rank::Recursion,
            Term::Call(id) if matches!(self.out.list[id.0].origin, Origin::Rule(_)) => {
                Rank::OtherRule
            }
            _ => Rank::Tokens,
        });
        ranks.max().unwrap_or(Rank::Tokens)
    }
}
