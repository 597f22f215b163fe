//! Cuts large productions into pieces, for tools that make one function of each.

use crate::export::productions::{Origin, Productions};
use crate::export::term::Term;

/// The largest production that a tool can bear.
#[derive(Clone, Copy)]
pub(in crate::export) struct Size {
    /// The parts of one sequence or choice.
    pub breadth: usize,
    /// The levels of nesting.
    pub depth: usize,
    /// The parts on all levels. It must exceed the breadth.
    pub parts: usize,
}

/// Keeps the productions whose origin `applies` within `most`.
pub(in crate::export) fn limit_size(
    mut productions: Productions,
    most: Size,
    applies: impl Fn(Origin) -> bool,
) -> Productions {
    productions.rewrite(|out, origin, mut term| {
        if origin == Origin::Root || !applies(origin) {
            return term;
        }
        while term.children().len() > most.breadth || term.walk().nth(most.parts).is_some() {
            let join = match term {
                Term::Sequence(_) => Term::sequence::<Vec<Term>>,
                Term::Choice(_) => Term::choice::<Vec<Term>>,
                _ => break,
            };
            let runs = runs(term.children(), most).into_iter();
            term = join(runs.map(|run| out.piece(origin, join(run))).collect());
        }
        if term.depth() >= most.depth { out.piece(origin, term) } else { term }
    });
    productions.tidy()
}

/// Cuts a list into runs that each fit in one production.
fn runs(terms: &[Term], most: Size) -> Vec<Vec<Term>> {
    let mut runs: Vec<Vec<Term>> = Vec::new();
    let mut parts = 0;
    for term in terms {
        let size = term.walk().count();
        parts += size;
        match runs.last_mut() {
            Some(run) if run.len() < most.breadth && parts < most.parts => run.push(term.clone()),
            _ => {
                runs.push(vec![term.clone()]);
                parts = size;
            }
        }
    }
    runs
}
