//! The parse as it stood after each of the last tokens before an error, to try insertions from.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use super::input::Input;
use super::missing::Missing;
use super::run::{Halt, Horizon, Run};
use super::sets::{Next, unite};
use crate::builder::Build;
use crate::lookahead::MAX_TOKENS;
use crate::{Context, Kind, Lexicon};

/// The reach of a trial that has got far enough.
pub(super) const FAR: usize = usize::MAX;

/// A *place* is given by how many tokens come before it.
pub(super) struct Trail<'a, L: Lexicon> {
    /// One for each place, and for the few before them from which decisions could see them.
    stops: Vec<Stop<'a, L>>,
    /// The place of the first stop.
    start: usize,
    places: Range<usize>,
}

struct Stop<'a, L: Lexicon> {
    /// It has only the last few frames.
    run: Run<'a, L, ()>,
    /// How many it lacks.
    hidden: usize,
}

impl<'a, L: Lexicon> Trail<'a, L> {
    /// Follows `run` through these places.
    pub(super) fn new<B: Build<L::Kind>>(
        run: &Run<'a, L, B>,
        input: &mut Input<'_, L::Kind>,
        places: RangeInclusive<usize>,
    ) -> Self {
        let (first, last) = places.into_inner();
        let start = first.saturating_sub(MAX_TOKENS).max(run.taken);
        let (mut follower, mut stops) = (run.fork(), Vec::new());
        loop {
            if follower.taken >= start {
                let run = follower.branch();
                stops.push(Stop { hidden: follower.frames.len() - run.frames.len(), run });
            }
            if follower.taken == last || !follower.take_up_to(input, start.max(follower.taken + 1))
            {
                return Trail { places: first.max(start)..start + stops.len(), stops, start };
            }
        }
    }

    pub(super) fn places(&self) -> Range<usize> {
        self.places.clone()
    }

    /// The parse at a place.
    pub(super) fn run(&self, at: usize) -> &Run<'a, L, ()> {
        &self.stops[at - self.start].run
    }

    /// The tokens that could stand at a place. After `{a,` a look at the next token may have ruled
    /// out the `}`, but would not have if that had been there.
    pub(super) fn candidates(&self, input: &mut Input<'_, L::Kind>, at: usize) -> Vec<L::Kind> {
        let run = self.run(at);
        let mut tokens = run.next().words();
        // No way takes an error, so the look ahead misses and notes what it could have taken.
        if let Some(probe) = self.decide_again(input, (at, L::Kind::ERROR)) {
            unite(&mut tokens, &probe.run.miss.expected);
        }
        let mut tokens = run.program.members(&Next::of(&tokens));
        tokens.retain(|&token| token != L::Kind::END);
        tokens
    }

    /// The parse at a place if the decisions that looked that far had seen `token` there. There is
    /// none if no decision did.
    fn decide_again(
        &self,
        input: &mut Input<'_, L::Kind>,
        (at, token): (usize, L::Kind),
    ) -> Option<Stop<'a, L>> {
        let earlier = &self.stops[..at - self.start];
        (self.run(at).seen > at).then_some(())?;
        let mut stop =
            earlier.iter().rfind(|stop| stop.run.seen <= at).or(earlier.first())?.branch();
        stop.run.foreseen = Some((at, token));
        stop.run.reach(input, Horizon::taken(at));
        (stop.run.taken == at).then_some(stop)
    }

    /// Where the next error is with a token inserted at a place.
    pub(super) fn reach_with(
        &self,
        input: &mut Input<'_, L::Kind>,
        (at, token): (usize, L::Kind),
        horizon: Horizon,
    ) -> usize {
        let stops = &self.stops[at - self.start..];
        let fits = stops[0].run.next().allows(token);
        let trial =
            if fits { Some(stops[0].branch()) } else { self.decide_again(input, (at, token)) };
        let Some(mut trial) = trial else { return 0 };
        trial.run.insert(input, Missing::Token(token));
        for stop in stops {
            let taken = trial.run.taken + 1;
            match trial.run.reach(input, Horizon::taken(taken)) {
                Some(reach) => return reach,
                None if trial.run.taken == taken => _ = trial.run.look(input, trial.run.behind),
                // It has ended all its frames, which before the error proves nothing.
                None => return if trial.run.ahead.kind == L::Kind::END { FAR } else { 0 },
            }
            // After a `-` before an operand, say, the parse is soon what it was without it.
            if trial.has_same_future(stop) {
                return 0;
            }
        }
        trial.run.reach(input, horizon).unwrap_or(FAR)
    }
}

impl<L: Lexicon> Stop<'_, L> {
    fn branch(&self) -> Self {
        Stop { run: self.run.branch(), hidden: self.hidden }
    }

    fn has_same_future(&self, other: &Self) -> bool {
        let place = |it: &Self| (it.run.state, it.hidden + it.run.frames.len(), it.run.behind);
        let mut callers = self.run.frames.iter().rev().zip(other.run.frames.iter().rev());
        place(self) == place(other) && callers.all(|(ours, theirs)| ours.state == theirs.state)
    }
}

impl<L: Lexicon> Run<'_, L, ()> {
    /// Takes tokens until it has so many, if it can.
    fn take_up_to(&mut self, input: &mut Input<'_, L::Kind>, taken: usize) -> bool {
        loop {
            match self.resume(input, Horizon::taken(taken)) {
                Halt::Horizon => break,
                Halt::Breach(_) | Halt::Mismatch(_) => {}
                Halt::Done | Halt::Unexpected | Halt::TooDeep => return false,
            }
        }
        self.look(input, self.behind);
        true
    }
}
