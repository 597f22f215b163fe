//! Looks ahead along every way of a decision at once, with the parser's real stack.
//!
//! This is what a decision means. The [table](crate::lookahead) is a short cut for it, and this
//! takes over where the table's answer depends on the callers, or where there is an error to explain.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec;
use alloc::vec::Vec;

use super::input::Input;
use super::run::Run;
use super::sets::{Next, contains, unite};
use super::step::Step;
use crate::builder::Build;
use crate::lookahead::MAX_TOKENS;
use crate::{Context, Lexicon};

/// Where a parser could be that had taken one of the ways.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Thread {
    way: u32,
    state: u32,
    /// The innermost of the calls that it has made, as a position in [`Calls::all`].
    call: Option<usize>,
    /// How many of the parser's frames are under those.
    depth: usize,
}

/// Where a call returns to, and the call under it.
type Call = (u32, Option<usize>);

/// The stacks of all threads. Equal stacks have equal positions.
#[derive(Default)]
struct Calls {
    all: Vec<Call>,
    positions: BTreeMap<Call, usize>,
}

impl Calls {
    fn push(&mut self, call: Call) -> usize {
        *self.positions.entry(call).or_insert_with(|| {
            self.all.push(call);
            self.all.len() - 1
        })
    }
}

impl<L: Lexicon, B: Build<L::Kind>> Run<'_, L, B> {
    /// The only one of the ways at `fork` with which the next tokens can go on. If there is none,
    /// it is the first of those that get furthest.
    #[cold]
    pub(super) fn survey(&mut self, input: &mut Input<'_, L::Kind>, fork: u32) -> u32 {
        let depth = self.frames.len();
        let ways = self.program.ways(fork).zip(0..);
        let mut threads: Vec<Thread> =
            ways.map(|(state, way)| Thread { way, state, call: None, depth }).collect();
        let (mut calls, mut ahead, mut chosen) = (Calls::default(), self.ahead, 0);
        for position in 0..MAX_TOKENS {
            let mut expected = vec![0; self.program.width];
            for &thread in &threads {
                self.visit_next(thread, &calls, |set| unite(&mut expected, set));
            }
            if position > 0 {
                ahead = match self.foreseen {
                    Some((after, token)) if after == self.taken + position => {
                        ahead.after().insert(token, self.lexicon.bracket(token))
                    }
                    _ => input.lexer.next(self.lexicon, ahead.after(), &Next::of(&expected)),
                };
                self.seen = self.seen.max(self.taken + position + 1);
            }
            if !Next::of(&expected).allows(ahead.kind) {
                self.miss.note(ahead.spot(), &Next::of(&expected));
                break;
            }
            threads.retain(|&thread| {
                let mut goes_on = false;
                self.visit_next(thread, &calls, |set| goes_on |= contains(set, ahead.kind));
                goes_on
            });
            chosen = threads.iter().map(|thread| thread.way).min().unwrap_or(chosen);
            if threads.iter().all(|thread| thread.way == chosen) {
                break;
            }
            threads = self.advance(threads, &mut calls, ahead.kind);
        }
        chosen
    }

    /// Visits sets that together hold the tokens which a thread can take.
    fn visit_next(&self, thread: Thread, calls: &Calls, mut visit: impl FnMut(&[u64])) {
        let mut place = Some((thread.state, thread.call));
        while let Some((state, call)) = place {
            visit(self.program.first(state));
            if !self.program.can_end(state) {
                return;
            }
            place = call.map(|call| calls.all[call]);
        }
        visit(self.follow(thread.depth));
    }

    /// Where the threads can be once they have taken `token`.
    fn advance(&self, mut pending: Vec<Thread>, calls: &mut Calls, token: L::Kind) -> Vec<Thread> {
        let (mut seen, mut advanced) = (BTreeSet::new(), Vec::new());
        while let Some(thread) = pending.pop() {
            let (program, at) = (self.program, |state| Thread { state, ..thread });
            let is_live =
                program.can_end(thread.state) || contains(program.first(thread.state), token);
            if !is_live || !seen.insert(thread) {
                continue;
            }
            match (program.step(thread.state), thread.call) {
                (Step::Take(_, next), _) => advanced.push(at(next)),
                (Step::Call(rule, next), under) => {
                    let call = Some(calls.push((next, under)));
                    pending.push(Thread { state: program.entry(rule), call, ..thread });
                }
                (Step::Return, Some(call)) => {
                    let (state, call) = calls.all[call];
                    pending.push(Thread { state, call, ..thread });
                }
                (Step::Return, None) => {
                    if thread.depth > 0 && contains(self.follow(thread.depth), token) {
                        let depth = thread.depth - 1;
                        pending.push(Thread { state: self.frames[depth].state, depth, ..thread });
                    }
                }
                (step, _) => pending.extend(step.successors().into_iter().flatten().map(at)),
            }
        }
        advanced
    }
}
