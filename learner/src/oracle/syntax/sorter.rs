//! Deciding whether a refusal is about syntax.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::junk::{Fate, Junk};
use super::kinds::{Kind, Kinds};
use crate::oracle::message::{HOLE, Message, Reply};
use crate::oracle::{Answer, Oracle, Pattern, Stop, Verdict};

/// After so many experiments, each of up to ten queries, a new template is taken for syntax.
const MAX_EXPERIMENTS: usize = 1000;

/// So many empty lines are added to see whether a position moves with the end of the input.
const PADDING: usize = 7;

pub struct Sorter {
    kinds: Kinds,
    junk: Junk,
    /// What the user says is not about syntax.
    pattern: Option<Pattern>,
    experiments: usize,
    /// By a digest of input and output. A verdict that changed with what has been learned since
    /// would pass for a flaky oracle's.
    verdicts: FxHashMap<u128, Verdict>,
    /// A message of each check that was overruled, by its template.
    overruled: BTreeMap<String, Message>,
}

impl Sorter {
    pub fn new(kinds: Kinds, junk: Junk, pattern: Option<Pattern>) -> Self {
        let (experiments, verdicts, overruled) = Default::default();
        Sorter { kinds, junk, pattern, experiments, verdicts, overruled }
    }

    pub fn overruled(&self) -> Vec<String> {
        // `undefined: a` and `undefined: b` are one check, even if `a` is a word of the tool's too.
        let mut alike = BTreeMap::<String, usize>::new();
        for message in self.overruled.values() {
            for &at in &message.echoes {
                *alike.entry(message.template_without(at)).or_default() += 1;
            }
        }
        let show = |message: &Message| {
            let varies = |at| alike.get(&message.template_without(at)).is_some_and(|it| *it > 1);
            self.kinds.show(message, varies)
        };
        let mut shown = BTreeSet::from_iter(self.overruled.values().map(show));
        // An echo of a string with a line break leaves a line without a word of the tool's.
        if shown.len() > 1 {
            shown.remove(HOLE);
        }
        shown.into_iter().collect()
    }

    /// The verdict on the syntax of `input`, to which the oracle gave `answer`.
    pub fn verdict(
        &mut self,
        oracle: &mut dyn Oracle,
        input: &str,
        answer: &Answer,
    ) -> Result<Verdict, Stop> {
        let reply = Reply::read(input, answer);
        self.kinds.note(&reply);
        if reply.verdict != Verdict::Reject || self.junk.is_blamed_in(&reply) {
            return Ok(reply.verdict);
        }
        let digest = xxh3_128_with_seed(input.as_bytes(), xxh3_64(answer.output.as_bytes()));
        if let Some(verdict) = self.verdicts.get(&digest) {
            return Ok(*verdict);
        }
        let failed = self.failed_checks(oracle, input, &reply)?;
        // A second line, such as `first defined here`, is not a second check.
        let is_listed = failed.iter().any(|it| self.overruled.contains_key(&it.template));
        let has_position = |it: &&Message| it.line.contains(|c: char| c.is_ascii_digit());
        let first = failed.iter().find(has_position).or(failed.first());
        if let Some(first) = first.filter(|_| !is_listed) {
            self.overruled.insert(first.template.clone(), first.clone());
        }
        let verdict = if failed.is_empty() { Verdict::Reject } else { Verdict::Accept };
        self.verdicts.insert(digest, verdict);
        Ok(verdict)
    }

    /// The verdict as far as it can be told without an experiment.
    pub fn likely_verdict(&self, input: &str, answer: &Answer) -> Verdict {
        let reply = Reply::read(input, answer);
        let is_overruled = reply.verdict == Verdict::Reject
            && !self.junk.is_blamed_in(&reply)
            && self.known_checks(&reply).is_some_and(|it| !it.is_empty());
        if is_overruled { Verdict::Accept } else { reply.verdict }
    }

    fn kind(&self, message: &Message) -> Option<Kind> {
        match self.kinds.get(message) {
            Some(Kind::Later) => Some(Kind::Later),
            _ if self.pattern.as_ref().is_some_and(|it| it.is_match(&message.line)) => {
                Some(Kind::Check)
            }
            _ if self.junk.gives(message) => Some(Kind::Remark),
            kind => kind,
        }
    }

    fn of_kind(&self, reply: &Reply, kind: Option<Kind>) -> Vec<Message> {
        reply.messages.iter().filter(|it| self.kind(it) == kind).cloned().collect()
    }

    /// As [`Sorter::failed_checks`], unless that takes an experiment.
    fn known_checks(&self, reply: &Reply) -> Option<Vec<Message>> {
        let has = |kind| reply.messages.iter().any(|it| self.kind(it) == kind);
        // One message of a later phase shows that parsing succeeded, whatever the others are.
        if has(Some(Kind::Later)) {
            let is_check =
                |it: &&Message| !matches!(self.kind(it), Some(Kind::Remark | Kind::Syntax));
            return Some(reply.messages.iter().filter(is_check).cloned().collect());
        }
        if has(Some(Kind::Syntax)) {
            return Some(Vec::new());
        }
        (!has(None)).then(|| self.of_kind(reply, Some(Kind::Check)))
    }

    /// The messages that are not about syntax, or none if any is.
    fn failed_checks(
        &mut self,
        oracle: &mut dyn Oracle,
        input: &str,
        reply: &Reply,
    ) -> Result<Vec<Message>, Stop> {
        if let Some(checks) = self.known_checks(reply) {
            return Ok(checks);
        }
        let unknown = self.of_kind(reply, None);
        if self.experiments == MAX_EXPERIMENTS {
            return Ok(Vec::new());
        }
        self.experiments += 1;
        let (kind, messages) = match self.junk.fate(oracle, &self.kinds, input, &unknown)? {
            Fate::Gone if !is_about_end(oracle, input, reply, &unknown)? => (Kind::Later, unknown),
            Fate::Gone | Fate::Unclear => (Kind::Syntax, unknown),
            Fate::Stayed { messages, .. } => (Kind::Syntax, messages),
        };
        for message in &messages {
            log::debug!("{kind:?}: the message {:?}, on {input:?}", message.line);
            self.kinds.set(message, kind);
        }
        Ok(if kind == Kind::Later { messages } else { Vec::new() })
    }
}

/// Whether empty lines after `input` move a position in `reply`, as in `3: 'end' expected`, or
/// drive out one of its `messages`, such as `end of file in a string`.
fn is_about_end(
    oracle: &mut dyn Oracle,
    input: &str,
    reply: &Reply,
    messages: &[Message],
) -> Result<bool, Stop> {
    let padded = Reply::to(oracle, &format!("{input}{}", "\n".repeat(PADDING)))?;
    // A tool may not count the last, empty line.
    let has_moved = |(before, after): (usize, usize)| {
        after.checked_sub(before).is_some_and(|it| it.abs_diff(PADDING) <= 1)
    };
    Ok(!messages.iter().all(|it| padded.has(it))
        || reply.numbers().zip(padded.numbers()).any(has_moved))
}
