//! Turns a graph into terms by eliminating its states one by one.

use std::collections::{BTreeMap, BTreeSet};

use super::term::Term;
use super::{ExportError, Result};

/// A graph whose edges are terms. Paths start in state 0 and end in an exit.
#[derive(Default)]
pub(super) struct Graph {
    edges: BTreeMap<Point, BTreeMap<Point, Term>>,
    sources: BTreeMap<Point, BTreeSet<Point>>,
    /// The states whose loops must try the exit before each round. A PEG never backs out of a
    /// loop, so it could miss the exit.
    pub checks_exit_first: BTreeSet<usize>,
    /// The parts of all the terms that were ever added.
    parts: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Point {
    Entry,
    State(usize),
    Exit(usize),
}

/// The term of all paths to each of some points.
type Paths = Vec<(Point, Term)>;

/// More states than this give terms that no tool could use.
const MOST_STATES: usize = 10_000;
/// Terms can grow exponentially as states are eliminated.
const MOST_PARTS: usize = 1_000_000;

impl Graph {
    pub fn add(&mut self, from: Point, to: Point, term: Term) -> Result<()> {
        self.parts += term.walk().count();
        if self.parts > MOST_PARTS {
            return Err(ExportError::TooLarge);
        }
        let edges = self.edges.entry(from).or_default();
        let old = edges.remove(&to);
        edges.insert(to, Term::choice(old.into_iter().chain([term])));
        self.sources.entry(to).or_default().insert(from);
        Ok(())
    }

    /// For each exit, the term of all paths to it. `share` may put a name in place of a term that
    /// is about to be used again.
    pub fn paths(mut self, share: impl FnMut(Term) -> Term) -> Result<Vec<(usize, Term)>> {
        self.add(Point::Entry, Point::State(0), Term::EMPTY)?;
        self.eliminate_all(|_| (), share, |_, _| ())?;
        let paths = self.edges.remove(&Point::Entry).unwrap_or_default().into_iter();
        Ok(Vec::from_iter(paths.filter_map(|(point, term)| match point {
            Point::Exit(exit) => Some((exit, term)),
            _ => None,
        })))
    }

    /// Each state, in the order of `rank`, with its paths to the exits and to later states.
    pub fn equations<R: Ord>(
        mut self,
        rank: impl Fn(usize) -> R,
        share: impl FnMut(Term) -> Term,
    ) -> Result<Vec<(usize, Paths)>> {
        let mut equations = Vec::new();
        self.eliminate_all(rank, share, |state, paths| equations.push((state, paths)))?;
        Ok(equations)
    }

    fn eliminate_all<R: Ord>(
        &mut self,
        rank: impl Fn(usize) -> R,
        mut share: impl FnMut(Term) -> Term,
        mut eliminated: impl FnMut(usize, Paths),
    ) -> Result<()> {
        let mut states = Vec::from_iter(self.edges.keys().filter_map(|point| match *point {
            Point::State(state) => Some(state),
            _ => None,
        }));
        if states.len() > MOST_STATES {
            return Err(ExportError::TooLarge);
        }
        // The state with the fewest paths through it goes first, and the later of equals.
        while let Some(index) = (0..states.len())
            .rev()
            .min_by_key(|&it| (rank(states[it]), self.traffic(Point::State(states[it]))))
        {
            let state = states.remove(index);
            eliminated(state, self.eliminate(Point::State(state), &mut share)?);
        }
        Ok(())
    }

    fn traffic(&self, state: Point) -> usize {
        let looped = usize::from(self.edges[&state].contains_key(&state));
        let sources = self.sources.get(&state).map_or(0, BTreeSet::len);
        (sources - looped) * (self.edges[&state].len() - looped)
    }

    fn eliminate(&mut self, state: Point, share: &mut impl FnMut(Term) -> Term) -> Result<Paths> {
        let mut outgoing = self.edges.remove(&state).unwrap_or_default();
        let again = outgoing.remove(&state).map(&mut *share);
        let checks_exit = matches!(state, Point::State(id) if self.checks_exit_first.contains(&id));
        let mut tails = Vec::new();
        for (target, term) in outgoing {
            self.sources.entry(target).or_default().remove(&state);
            let looped = again.clone().map(|again| match target {
                Point::Exit(_) if checks_exit => {
                    Term::sequence([term.clone().absent(), again]).star()
                }
                _ => again.star(),
            });
            tails.push((target, Term::sequence(looped.into_iter().chain([share(term)]))));
        }
        for source in self.sources.remove(&state).unwrap_or_default() {
            let Some(head) = self.edges.get_mut(&source).and_then(|it| it.remove(&state)) else {
                continue;
            };
            let head = share(head);
            for (target, tail) in &tails {
                self.add(source, *target, Term::sequence([head.clone(), tail.clone()]))?;
            }
        }
        Ok(tails)
    }
}
