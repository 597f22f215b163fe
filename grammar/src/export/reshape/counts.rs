//! Counted repeats, such as `x{2,5000}`. Every tool writes them out, sooner or later.

use crate::export::productions::{Origin, Productions};
use crate::export::term::Term;

/// The most parts that a repeat may have once written out. llama.cpp refuses twice as many.
const MOST_PARTS: usize = 1000;

/// Leaves no count above `most`, and names the body of each repeat that would be too large.
pub(in crate::export) fn limit_counts(mut productions: Productions, most: u32) -> Productions {
    productions.rewrite(|out, origin, term| match term {
        Term::Repeat(ref body, min, max) => {
            let body = if written_out(&term) > MOST_PARTS && !body.children().is_empty() {
                out.piece(origin, (**body).clone())
            } else {
                (**body).clone()
            };
            Counter { out, origin, most }.repeat(&body, min, max)
        }
        _ => term,
    });
    productions
}

/// For notations without counts: `x{2,4}` becomes `x x (x x?)?`, which is not ambiguous.
pub(in crate::export) fn unroll_counts(productions: Productions) -> Productions {
    let mut productions = limit_counts(productions, 16);
    productions.rewrite(|_, _, term| match term {
        Term::Repeat(_, 0, Some(1)) | Term::Repeat(_, 0 | 1, None) => term,
        Term::Repeat(body, min, max) => {
            let one_more =
                |rest| Term::Repeat(Box::new(Term::sequence([(*body).clone(), rest])), 0, Some(1));
            let rest = match max {
                Some(max) => (min..max).fold(Term::EMPTY, |rest, _| one_more(rest)),
                None => body.clone().star(),
            };
            Term::sequence(std::iter::repeat_n(*body, min as usize).chain([rest]))
        }
        _ => term,
    });
    productions
}

fn written_out(term: &Term) -> usize {
    let once = term.children().iter().map(written_out).fold(1, usize::saturating_add);
    match *term {
        Term::Repeat(_, min, max) => once.saturating_mul(max.unwrap_or(min).max(1) as usize),
        _ => once,
    }
}

struct Counter<'p> {
    out: &'p mut Productions,
    origin: Origin,
    most: u32,
}

impl Counter<'_> {
    /// Counts in blocks. With blocks `b` of ten, `x{0,23}` is `b{2} x{0,3} | b{0,1} x{0,9}`. The
    /// longer alternative is first, so an ordered choice also takes as many as it can.
    fn repeat(&mut self, body: &Term, min: u32, max: Option<u32>) -> Term {
        let most = self.most;
        match (min, max) {
            (_, Some(0)) => return Term::EMPTY,
            (1, Some(1)) => return body.clone(),
            _ if max.unwrap_or(min) <= most => {
                return Term::Repeat(Box::new(body.clone()), min, max);
            }
            _ => {}
        }
        let block =
            self.out.piece(self.origin, Term::Repeat(Box::new(body.clone()), most, Some(most)));
        match (min, max) {
            (0, Some(max)) => {
                let (blocks, rest) = (max / most, max % most);
                let full =
                    [self.repeat(&block, blocks, Some(blocks)), self.repeat(body, 0, Some(rest))];
                let fewer = [
                    self.repeat(&block, 0, Some(blocks - 1)),
                    self.repeat(body, 0, Some(most - 1)),
                ];
                Term::choice([full, fewer].map(Term::sequence))
            }
            _ => Term::sequence([
                self.repeat(&block, min / most, Some(min / most)),
                self.repeat(body, min % most, Some(min % most)),
                self.repeat(body, 0, max.map(|max| max - min)),
            ]),
        }
    }
}
