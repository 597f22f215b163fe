//! From a counterexample to the step of its run that is at fault.
//!
//! Replace what the run has read so far by the access strings of its states, and ask about the
//! result. Before the first step that is the counterexample itself. If the answer differs after a
//! later step, some step between took two prefixes for one that the language tells apart, and a
//! binary search finds it. If the answer never changes, the run got stuck for want of a move.

use super::hypothesis::Context;
use super::{Flow, Interrupt, Learner, Word};
use crate::bisect::last_before_change;
use crate::network::{Place, Run, Step, Symbol};

/// A run just before one of its steps.
struct Moment<'w> {
    run: Run,
    rest: &'w [Symbol],
    step: Step,
}

impl Learner<'_> {
    /// Makes one change that the counterexample calls for. Returns false if it calls for none.
    pub(super) fn refine(&mut self, sentence: &[Symbol]) -> Flow<bool> {
        let truth = self.language.accepts(sentence);
        let trace = self.trace(sentence);
        let end = trace.len() - 1;
        let mut changed = end;
        if truth {
            // Returns before getting stuck hide the states that might have gone on instead.
            let returns =
                trace[..end].iter().rev().take_while(|moment| moment.step == Step::Return);
            changed = end - returns.count();
            if self.verdict_at(&trace[changed]) {
                let rest = trace[changed].rest;
                if self.add_missing_move(&trace[changed..]) {
                    return Ok(true);
                }
                // The yes may have been for a reason that is not worth learning.
                if self.language.admits(&self.canonical(&trace[changed])) {
                    return match (changed + 1..=end).find(|&at| !self.verdict_at(&trace[at])) {
                        Some(index) => self.undo_step(&trace[index - 1], &trace[index]),
                        None => self.blame_dead_end(&trace[end].run, rest),
                    };
                }
            }
        }
        let step = last_before_change(changed, |index| self.verdict_at(&trace[index]) == truth);
        trace.get(step + 1).map_or(Ok(false), |after| self.undo_step(&trace[step], after))
    }

    fn trace<'w>(&self, sentence: &'w [Symbol]) -> Vec<Moment<'w>> {
        let (mut run, mut rest) = (Run::new(Place::START), sentence);
        let mut trace = Vec::new();
        loop {
            let before = run.clone();
            let step = run.step(&self.hypothesis.network, rest.first().copied());
            trace.push(Moment { run: before, rest, step });
            match step {
                Step::Shift => rest = &rest[1..],
                Step::Call | Step::Return => {}
                Step::Stuck => return trace,
            }
        }
    }

    /// The sentence with access strings for all that has been read.
    fn canonical(&self, moment: &Moment) -> Word {
        [&self.hypothesis.access(&moment.run, 0), moment.rest].concat()
    }

    fn verdict_at(&self, moment: &Moment) -> bool {
        self.language.accepts(&self.canonical(moment))
    }

    /// Gives the next symbol to the innermost state whose module can take it. `returns` are the last
    /// moments of a run, in which it reads nothing.
    fn add_missing_move(&mut self, returns: &[Moment]) -> bool {
        let Moment { ref run, rest, .. } = returns[0];
        if rest.is_empty() {
            return false;
        }
        let context = self.hypothesis.context(run);
        if self.join_class(
            run.at,
            rest[0],
            rest.len().saturating_sub(context.after.len()),
            &context,
        ) {
            return true;
        }
        let mut outer = run.clone();
        let with_context = |place: Place| {
            let context = self.hypothesis.context(&outer);
            outer.stack.pop();
            (place, context)
        };
        // Past a return that changes the answer, a state would get a move that is another's.
        let sound = 1 + returns[1..].iter().take_while(|moment| self.verdict_at(moment)).count();
        let mut readers: Vec<(Place, Context)> =
            run.readers(&self.hypothesis.network).take(sound).map(with_context).collect();
        // A caller that is waiting for just this comes first, or the callee might run past its end.
        let awaits = |(place, _): &(Place, Context)| {
            let completion = &self.hypothesis[*place].completion;
            !completion.is_empty() && rest.starts_with(completion)
        };
        readers.sort_by_key(|reader| !awaits(reader));
        let before = self.hypothesis.access(run, 0);
        let quick = readers.iter().flat_map(|(place, context)| {
            self.rejoining_ways(*place, rest[0]).map(|way| [&way[..], &context.after].concat())
        });
        let holds = |way: &Word| {
            let sentence = [&before[..], way].concat();
            way.len() <= rest.len()
                && self.language.accepts(&sentence)
                && self.language.admits(&sentence)
        };
        let quick = { quick }.find(holds);
        let rest = quick.unwrap_or_else(|| self.short_continuation(run, rest));
        readers.iter().any(|(place, context)| self.extend(*place, &rest, context))
    }

    /// A short way to end the sentence from `run` that starts as `rest` does.
    pub(super) fn short_continuation(&self, run: &Run, rest: &[Symbol]) -> Word {
        let Context { before, after } = self.hypothesis.context(run);
        let node = &self.hypothesis[run.at];
        let prefix = [&before[..], &node.access].concat();
        let holds = |rest: &[Symbol]| {
            let sentence = [&prefix, rest].concat();
            self.language.accepts(&sentence) && self.language.admits(&sentence)
        };
        // Most constructs are soon over, and then the known way to the end will do.
        let endings = [[&node.completion[..], &after].concat(), after];
        let mut guesses = (1..rest.len()).flat_map(|length| {
            let fits = move |ending: &&Word| {
                length + ending.len() < rest.len() && self.may_join(&rest[..length], ending)
            };
            endings.iter().filter(fits).map(move |ending| [&rest[..length], ending].concat())
        });
        let guess = guesses.find(|guess| holds(guess));
        self.shrink(guess.as_deref().unwrap_or(rest), rest.len().min(1), holds)
    }

    /// Acts on a step before and after which the oracle answers differently.
    fn undo_step(&mut self, before: &Moment, after: &Moment) -> Flow<bool> {
        let (run, rest) = (&before.run, after.rest);
        let access = self.hypothesis[run.at].access.clone();
        match (before.step, run.stack.last()) {
            (Step::Shift, _) => {
                self.separate(&after.run, &[&access, &before.rest[..1]].concat(), rest)
            }
            (Step::Return, Some(frame)) => {
                let witness = self.call_link(frame).phrase.clone();
                let called = [&self.hypothesis[frame.caller].access[..], &witness].concat();
                let outer = self.hypothesis.context(&after.run).before;
                let truth = self.verdict_at(before);
                if self.language.accepts(&[&outer, &called, rest].concat()) == truth {
                    return self.separate(&after.run, &called, rest);
                }
                // The phrase that was read and the one that stands for it differ. Perhaps the callee
                // should have gone on, or the stand-in does.
                if truth && !rest.is_empty() {
                    let rest = self.short_continuation(run, rest);
                    if self.extend(run.at, &rest, &self.hypothesis.context(run)) {
                        return Ok(true);
                    }
                }
                if self.choose_witnesses() {
                    return Err(Interrupt::Rebuild);
                }
                let rest = self.short_difference(run, &witness, rest);
                self.blame_confusion(run, &witness, &rest)
            }
            _ => Ok(false),
        }
    }

    /// The prefix `other` leads to the state of `run`, yet `rest` tells it from that state's access.
    fn separate(&mut self, run: &Run, other: &[Symbol], rest: &[Symbol]) -> Flow<bool> {
        let short = self.short_difference(run, other, rest);
        // Shrinking may leave only what the caller sees, so the module gets other chances too.
        let context = self.hypothesis.context(run);
        let ways = self
            .hypothesis
            .ways_out(run.at)
            .into_iter()
            .map(|way| [way, context.after.clone()].concat());
        let mut endings = [short.clone()].into_iter().chain(ways).chain([rest.to_vec()]);
        if endings.any(|ending| self.split(run.at, other, &ending, &context)) {
            return Ok(true);
        }
        // The module's own contexts see no difference, so one of the open calls is wrong.
        self.blame_confusion(run, other, &short)
    }

    /// A short ending that still tells `other` from the access of the run's state.
    fn short_difference(&self, run: &Run, other: &[Symbol], rest: &[Symbol]) -> Word {
        let before = self.hypothesis.context(run).before;
        let accepts = |prefix: &[Symbol], rest: &[Symbol]| {
            self.language.accepts(&[&before, prefix, rest].concat())
        };
        let access = &self.hypothesis[run.at].access[..];
        let (yes, no) = if accepts(other, rest) { (other, access) } else { (access, other) };
        self.shrink(rest, 0, |rest| accepts(yes, rest) && !accepts(no, rest))
    }
}
