//! Evidence against a call, from a counterexample that no change inside a module can explain.

use super::calls::Objection;

use super::{Flow, Interrupt, Learner, Word};
use crate::network::{Run, Symbol};

/// Evidence against a call has a module learned again at the site. One with this many states is not, just for
/// a sentence that a search made up: real parsers have many corners that no real file visits.
const LARGE_MODULE: usize = 12;

impl Learner<'_> {
    /// The run is stuck inside a callee, though the sentence can go on with `rest`.
    pub(super) fn blame_dead_end(&mut self, run: &Run, rest: &[Symbol]) -> Flow<bool> {
        let rest = self.short_continuation(run, rest);
        self.blame(run, None, &rest)
    }

    /// To the run's module `other` is the same as the access of its state, but not to the sentence.
    pub(super) fn blame_confusion(
        &mut self,
        run: &Run,
        other: &[Symbol],
        rest: &[Symbol],
    ) -> Flow<bool> {
        self.blame(run, Some(other), rest)
    }

    /// Stores evidence against the innermost call whose caller shows what its callee does not.
    fn blame(&mut self, run: &Run, other: Option<&[Symbol]>, rest: &[Symbol]) -> Flow<bool> {
        for (level, frame) in run.stack.iter().enumerate().rev() {
            let own = self.hypothesis.access(run, level + 1);
            let shared = &own[..own.len() - self.hypothesis[run.at].access.len()];
            let other = other.map(|other| [shared, other].concat());
            let accepts =
                |prefix: &Word, suffix: &[Symbol]| self.completes(frame.caller, &[prefix, suffix]);
            let shows = |suffix: &&[Symbol]| {
                accepts(&own, suffix) != other.as_ref().is_some_and(|other| accepts(other, suffix))
            };
            let least = usize::from(other.is_none() && own.is_empty()).min(rest.len());
            let Some(suffix) = (least..=rest.len()).map(|length| &rest[..length]).find(shows)
            else {
                continue;
            };
            let prefixes = std::iter::once(&own).chain(&other);
            let mut phrases = prefixes.flat_map(|prefix| {
                (0..=suffix.len()).map(move |length| [prefix, &suffix[..length]].concat())
            });
            let tail = self.call_link(frame).rest.clone();
            let misfit = |phrase: &[Symbol]| {
                !phrase.is_empty()
                    && self.is_phrase(frame.callee, &[phrase])
                    && !self.completes(frame.caller, &[phrase, &tail])
                    && !self.escapes(frame.callee, &[phrase])
            };
            let is_spared =
                self.is_on_own_find && self.hypothesis.places(frame.callee).count() >= LARGE_MODULE;
            if let Some(phrase) = phrases.find(|phrase| misfit(phrase)) {
                if is_spared {
                    return Ok(false);
                }
                let phrase = self.shrink(&phrase, 0, misfit);
                add_new(&mut self.definitions[frame.callee.0].required, phrase)?;
                continue;
            }
            let (yes, no) = match &other {
                Some(other) if accepts(other, suffix) => (other, Some(&own)),
                _ => (&own, other.as_ref()),
            };
            let short =
                suffix.strip_suffix(&tail[..]).filter(|short| other.is_some() || !short.is_empty());
            let ended = |prefix: &Word| [prefix, short.unwrap_or(suffix)].concat();
            // What the callee's own contexts show is for it to learn, and no reason not to call it.
            let words: Vec<Word> = [Some(yes), no].into_iter().flatten().map(ended).collect();
            let verdicts = words.iter().map(|word| self.is_phrase(frame.callee, &[word]));
            if short.is_some() && verdicts.eq([true, false]) {
                let (count, context) =
                    (self.lessons.len(), self.definitions[frame.callee.0].contexts[0].clone());
                words.iter().for_each(|word| self.add_lesson(context.around(&[word])));
                if self.lessons.len() > count {
                    return Err(Interrupt::Rebuild);
                }
            }
            if is_spared {
                return Ok(false);
            }
            let phrase = self
                .hypothesis
                .network
                .longest_phrase(frame.callee, &own)
                .filter(|&length| other.is_none() && length < own.len());
            let swallowed =
                phrase.map(|length| [&own[length..], &suffix[..suffix.len().min(1)]].concat());
            let objection = Objection {
                accepted: ended(yes),
                refused: no.map(ended),
                needs_tail: short.is_some(),
                swallowed,
            };
            add_new(&mut self.definitions[frame.callee.0].objections, objection)?;
        }
        Ok(false)
    }
}

/// Adds evidence and asks for a rebuild, unless the evidence is known.
fn add_new<T: PartialEq>(known: &mut Vec<T>, evidence: T) -> Flow {
    if known.contains(&evidence) {
        return Ok(());
    }
    known.push(evidence);
    Err(Interrupt::Rebuild)
}
