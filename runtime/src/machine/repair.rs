//! Goes on after a syntax error.
//!
//! A repair drops some tokens, gives up some of the innermost rules, and does without some symbols
//! of the rule that it lands in. Repairs are tried out, smallest first, and the one after which the
//! parser gets furthest is made. The real parse then covers the text that the trials did, so with
//! their number bounded, recovery takes linear time.

use alloc::vec::Vec;

use super::input::Input;
use super::miss::Miss;
use super::program::Program;
use super::run::{Frame, Halt, Horizon, Run};
use super::step::Step;
use super::watched::Watched;
use crate::builder::Build;
use crate::scan::Point;
use crate::{Context, Kind, Lexicon};

/// How many rules a repair may give up.
const RULES: usize = 32;
/// How many places in each of them it may go on from.
const PLACES: usize = 12;
/// How many counts of dropped tokens compete, from the first that allows any repair.
const DROPS: usize = 4;
/// Dropping what the user wrote counts as so many missing symbols.
const DROP_COST: usize = 4;
/// A trial that gets this many bytes far is as good as any.
pub(super) const HORIZON: usize = 16 * 1024;
/// Errors with fewer good tokens between them are taken for one.
pub(super) const SETTLED: usize = 3;
/// How many frames a trial copies. One that ends them all has also got far enough.
const TRIAL_FRAMES: usize = 2 * RULES;

/// Where in the grammar to go on.
#[derive(Clone, Copy)]
struct Place {
    /// How many frames remain.
    depth: usize,
    state: u32,
    /// How many symbols are missing before it.
    cost: usize,
}

/// Where in the text to go on.
#[derive(Clone, Copy)]
struct Cut {
    /// The start of the text that is dropped, if any is.
    start: Option<usize>,
    /// The end of what is dropped.
    to: Point,
    /// How many tokens that is.
    cost: usize,
}

impl<'a, L: Lexicon, B: Build<L::Kind>> Run<'a, L, B> {
    /// Leaves an error node, and a state in which the next token can be taken. Gives false if there
    /// is none and the node holds the rest of the text.
    pub(super) fn repair(&mut self, input: &mut Input<'_, L::Kind>) -> bool {
        let Some((place, cut, _)) = self.best_repair(input) else {
            self.give_up(input.lexer.text);
            return false;
        };
        // Rules that are complete are no part of the error.
        while self.frames.len() > place.depth && self.program.is_complete(self.state) {
            self.pop();
        }
        self.behind.lines = cut.to.lines;
        if let Some(start) = cut.start {
            self.builder.token(L::Kind::ERROR, start, cut.to.at);
            self.behind = cut.to;
        } else {
            self.mark_missing();
        }
        while self.frames.len() > place.depth {
            self.pop();
        }
        (self.state, self.miss) = (place.state, Miss::default());
        self.look(input, cut.to)
    }

    /// Puts the rest of the text in an error node.
    pub(super) fn give_up(&mut self, text: &str) {
        if self.ahead.start < text.len() {
            self.builder.token(L::Kind::ERROR, self.ahead.start, text.len());
        } else {
            self.mark_missing();
        }
    }

    /// Where the next error is after the best repair, unless the parser then gets far enough.
    pub(super) fn reach_after_repair(&self, input: &mut Input<'_, L::Kind>) -> Option<usize> {
        let here = self.stuck_at().at;
        self.best_repair(input).map_or(Some(here), |(.., reach)| Some(reach?.max(here)))
    }

    /// The best repair, and what its [trial](Self::trial) gave.
    fn best_repair(&self, input: &mut Input<'_, L::Kind>) -> Option<(Place, Cut, Option<usize>)> {
        let places = self.places();
        let mut repairs = Vec::new();
        // In another place, a line end may stand in the gap before the token.
        let at = if self.lexicon.layout().is_some() { self.behind.at } else { self.ahead.start };
        let mut cut = Cut { start: None, to: Point { at, ..self.behind }, cost: 0 };
        let mut rounds = 0;
        while rounds < DROPS {
            let dropped = input.lexer.next(self.lexicon, cut.to, &self.next());
            for to in cut.to.with_brackets_closed() {
                self.find_repairs(input, &places, Cut { to, ..cut }, &mut repairs);
            }
            if dropped.kind == L::Kind::END {
                break;
            }
            rounds += usize::from(!repairs.is_empty());
            let to = input.lexer.without(self.lexicon, (cut.to, dropped), &self.next());
            let start = cut.start.or((to.at > dropped.start).then_some(dropped.start));
            cut = Cut { start, to, cost: cut.cost + 1 };
        }
        repairs.sort_by_key(|(place, cut)| (place.cost + DROP_COST * cut.cost, cut.cost));
        let horizon = Horizon::byte(cut.to.at.saturating_add(HORIZON));
        let mut best = None;
        for (place, cut) in repairs {
            let Some(reach) = self.trial(input, place, cut, horizon) else {
                return Some((place, cut, None));
            };
            if best.is_none_or(|(furthest, _)| reach > furthest) {
                best = Some((reach, (place, cut)));
            }
        }
        best.map(|(reach, (place, cut))| (place, cut, Some(reach)))
    }

    /// Adds each place at which the token after `cut` can be taken.
    fn find_repairs(
        &self,
        input: &mut Input<'_, L::Kind>,
        places: &[Place],
        cut: Cut,
        repairs: &mut Vec<(Place, Cut)>,
    ) {
        // Unless the lexer asks about the context, its answer holds for every place.
        let mut fixed = None;
        for &place in places {
            let watched = Watched::new(self.program.next(place.state, self.follow(place.depth)));
            let token = fixed.unwrap_or_else(|| {
                let token = input.lexer.next(self.lexicon, cut.to, &watched).kind;
                fixed = (!watched.was_asked()).then_some(token);
                token
            });
            // A mark can rule out the only way that starts with the token.
            let mut is_refused = || self.trial(input, place, cut, Horizon::taken(1)).is_some();
            if watched.next.allows(token) && !(self.program.has_marks() && is_refused()) {
                repairs.push((place, cut));
            }
        }
    }

    /// The places near the current one, in the current rule and in those that wait for it.
    fn places(&self) -> Vec<Place> {
        let callers = self.frames.iter().map(|frame| frame.state).enumerate().rev();
        let rules = [(self.frames.len(), self.state)].into_iter().chain(callers);
        let mut places = Vec::new();
        let mut cost = 0;
        for (depth, state) in rules.take(RULES) {
            let own = places.len();
            places.push(Place { depth, state, cost });
            let mut expanded = own;
            while let Some(&from) = places.get(expanded) {
                self.program.after_one_symbol(from.state, |state| {
                    let own = &places[own..];
                    if own.len() < PLACES && own.iter().all(|place| place.state != state) {
                        places.push(Place { depth, state, cost: from.cost + 1 });
                    }
                });
                expanded += 1;
            }
            // Giving a rule up costs as much as its missing end.
            let end = places[own..].iter().find(|place| self.program.can_end(place.state));
            cost = end.map_or(cost + PLACES, |place| place.cost);
        }
        places
    }

    /// Where the next error is after this repair, unless the trial ends well.
    fn trial(
        &self,
        input: &mut Input<'_, L::Kind>,
        place: Place,
        cut: Cut,
        horizon: Horizon,
    ) -> Option<usize> {
        let mut trial = self.excerpt(place.depth, place.state);
        trial.look(input, cut.to);
        trial.reach(input, horizon)
    }

    /// A run in this state that builds nothing, with the last few of the first `depth` frames.
    fn excerpt(&self, depth: usize, state: u32) -> Run<'a, L, ()> {
        let mut trial = Run::new(self.lexicon, self.program, usize::MAX, ());
        let (bottom, width) = (depth.saturating_sub(TRIAL_FRAMES), self.program.width);
        let frames = self.frames[bottom..depth].iter();
        trial.frames = frames.map(|frame| Frame { open: 0, ..*frame }).collect();
        trial.follows = self.follows[bottom * width..(depth + 1) * width].to_vec();
        trial.state = state;
        trial
    }

    /// An excerpt that stands where this run does.
    pub(super) fn branch(&self) -> Run<'a, L, ()> {
        let mut branch = self.excerpt(self.frames.len(), self.state);
        (branch.ahead, branch.behind) = (self.ahead, self.behind);
        (branch.taken, branch.seen) = (self.taken, self.seen);
        branch
    }

    /// Where the next error is, unless that is past the horizon.
    pub(super) fn reach(
        &mut self,
        input: &mut Input<'_, L::Kind>,
        horizon: Horizon,
    ) -> Option<usize> {
        loop {
            match self.resume(input, horizon) {
                Halt::Breach(_) => {}
                Halt::Done | Halt::Horizon => return None,
                Halt::Unexpected | Halt::Mismatch(_) | Halt::TooDeep => {
                    return Some(self.stuck_at().at);
                }
            }
        }
    }
}

impl<K: Kind> Program<K> {
    /// Whether a rule can end in this state with no further node.
    fn is_complete(&self, mut state: u32) -> bool {
        loop {
            state = match self.step(state) {
                Step::Either(first, _) if self.can_end(first) => first,
                Step::Either(_, next)
                | Step::Ahead(_, _, next)
                | Step::Look(_, next)
                | Step::Case(_, next)
                | Step::Scope(_, _, next) => next,
                step => return matches!(step, Step::Return),
            };
        }
    }

    /// Visits the states that follow the next symbol of a rule.
    fn after_one_symbol(&self, state: u32, mut visit: impl FnMut(u32)) {
        /// Bounds the work in a choice among very many alternatives.
        const STEPS: usize = 64;
        let mut pending = alloc::collections::VecDeque::from([state]);
        for _ in 0..STEPS {
            match pending.pop_front().map(|state| self.step(state)) {
                None => return,
                Some(Step::Take(_, next) | Step::Call(_, next)) => visit(next),
                Some(step) => match step.successors() {
                    [Some(next), None] => pending.push_front(next),
                    both => pending.extend(both.into_iter().flatten()),
                },
            }
        }
    }
}
